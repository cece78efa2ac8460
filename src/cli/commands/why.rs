//! `git discuss why`

use crate::archive::Archive;
use crate::archive::why::{BY_WORDS, Reason};
use crate::cli::exit::Exit;
use crate::cli::output::{DIM, Output, PLAIN, Page, YELLOW};
use crate::cli::render;
use crate::error::Result;
use crate::store::Store;

/// Show the decisions behind files, with their dissent
#[derive(clap::Args)]
#[command(after_help = "Example:\n  git discuss why src/cache.rs")]
pub struct Args {
    /// Files or folders
    #[arg(required = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::discover()?;
        let paths = self.paths.iter().map(|path| store.repo.relative(path)).collect::<Result<Vec<_>>>()?;
        let found = Archive::of(&store).why(&paths)?;
        found.broken.iter().for_each(|broken| out.warn(&broken.error));
        out.show(&store.repo, &found.items, |page| {
            let (by_words, covering): (Vec<_>, Vec<_>) =
                found.items.iter().partition(|reason| reason.via == BY_WORDS);
            if covering.is_empty() {
                let is_missing = !paths.iter().any(|path| store.repo.exists(path));
                let missing = if is_missing { ", and there is no such file" } else { "" };
                page.line(
                    PLAIN,
                    format_args!("No discussion or record names {}{missing}.", self.paths.join(" or ")),
                );
            }
            // Beside a real answer, a guess gets one line.
            let (in_full, briefly) =
                if covering.is_empty() { (by_words, Vec::new()) } else { (covering, by_words) };
            in_full.iter().for_each(|found| reason(page.gap(), found, &in_full));
            if !briefly.is_empty() {
                page.gap().line(DIM, "These only share its words:");
            }
            let listings = || briefly.iter().map(|found| &found.decision.listing);
            let widths = render::widths(listings());
            for listing in listings() {
                render::listing(page, listing, widths);
            }
        })
    }
}

fn reason(
    page: &mut Page,
    Reason { decision, via, merged_otherwise, in_its_place }: &Reason,
    shown: &[&Reason],
) {
    let listing = &decision.listing;
    render::listing(page, listing, [listing.status.len(), 0]);
    if !decision.summary.is_empty() {
        page.add(PLAIN, "  ").markdown(&decision.summary, 2);
    }
    let is_in_outcome = decision.outcome.as_ref().is_some_and(|outcome| outcome.superseded.is_some());
    let status = Some(decision.status_in_full())
        .filter(|status| *status != listing.status && !listing.outdated && !is_in_outcome);
    let facts = [
        Some(if *via == BY_WORDS {
            "only shares its words".to_owned()
        } else {
            format!("covers it by {via}")
        }),
        decision.date.clone().filter(|_| decision.outcome.is_none()),
        status,
    ];
    page.line(DIM, format_args!("  {}", facts.into_iter().flatten().collect::<Vec<_>>().join(", ")));
    decision.outcome.iter().for_each(|outcome| render::outcome(page, outcome, 2));
    let is_shown = |path: &str| shown.iter().any(|other| other.decision.listing.path == path);
    if let Some(now) = in_its_place.as_ref().filter(|now| !is_shown(&now.listing.path)) {
        page.add(PLAIN, "  ").markdown(&format!("In force now, {}: {}", now.listing.path, now.summary), 4);
    }
    for old in &decision.supersedes {
        page.line(
            DIM,
            format_args!("  {} {old}", if listing.settled { "Supersedes" } else { "Is to supersede" }),
        );
    }
    for exception in &decision.exceptions {
        page.add(PLAIN, "  ").wrapped(YELLOW, &exception.to_string(), 4);
    }
    if let Some(problem) = merged_otherwise {
        page.line(YELLOW, format_args!("  But {problem}"));
    }
}
