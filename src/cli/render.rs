//! How reports, lists and outcomes look on a terminal.

use std::time::Duration;

use anstyle::Style;

use super::output::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::actions::{Report, Response};
use crate::archive::Listing;
use crate::archive::status::ConcernStatus;
use crate::document::{Entry, Event, Vote, short_revision};
use crate::repo::Repo;
use crate::rules::concerns::CONCERN;
use crate::rules::outcome::Outcome;
use crate::text::{columns, one_line};

/// In a turn's summary. A debate's replies are shown whole.
const REPLY_LINES: usize = 24;

pub fn vote_style(vote: Option<Vote>) -> Style {
    match vote {
        Some(Vote::Ready) => GREEN,
        Some(Vote::Changes) => YELLOW,
        Some(Vote::Reject) => RED,
        None => DIM,
    }
}

/// What a command recorded: the replies as a table, and anything else a line each.
pub fn entries<'p>(page: &'p mut Page, report: &Report) -> &'p mut Page {
    let phase = report.entries.first().map_or(&report.phase, |entry| &entry.phase);
    let step = report
        .entries
        .iter()
        .find_map(|entry| entry.turn.filter(|_| entry.round.is_none()))
        .map(|turn| format!(", turn {turn}"));
    page.add(BOLD, &report.path).line(PLAIN, format_args!("  {phase}{}", step.unwrap_or_default())).gap();
    let named = report.entries.iter().filter(|entry| entry.is_reply()).map(|entry| &entry.author.name);
    let width = named
        .chain(report.failures.iter().map(|failure| &failure.participant))
        .map(|name| columns(name))
        .max()
        .unwrap_or(0)
        + 2;
    let is_roomy = report
        .responses
        .iter()
        .any(|response| response.comment.len() > 60 || response.comment.contains('\n'));
    let mut responses = report.responses.iter();
    for entry in &report.entries {
        if !entry.is_reply() {
            event(page, entry);
        } else if let Some(response) = entry.is_comment().then(|| responses.next()).flatten() {
            let vote_width =
                if report.responses.iter().any(|response| response.vote.is_some()) { 9 } else { 0 };
            page.add(PLAIN, "  ").cell(BOLD, &response.participant, width).cell(
                vote_style(response.vote),
                response.vote.map_or("", Vote::word),
                vote_width,
            );
            page.markdown(&reply_text(response, entry.round.is_some()), 2 + width + vote_width);
        } else {
            page.add(PLAIN, "  ").cell(BOLD, &entry.author.name, width).line(DIM, "pass");
        }
        if is_roomy {
            page.gap();
        }
    }
    for failure in &report.failures {
        page.add(PLAIN, "  ").cell(BOLD, &failure.participant, width).line(RED, "failed");
    }
    page
}

fn reply_text(response: &Response, is_whole: bool) -> String {
    let mut text = response.comment.clone();
    if let Some((end, _)) = text.match_indices('\n').nth(REPLY_LINES).filter(|_| !is_whole) {
        text.replace_range(end.., "\n… (`git discuss show` has the rest)");
    }
    for concern in response.concerns.iter().take(20) {
        let (written, shown) =
            (format!("{CONCERN}: {}", concern.text), format!("{}: {}", concern.id, concern.text));
        text = if text.contains(&written) {
            text.replacen(&written, &shown, 1)
        } else {
            format!("{text}\n{shown}")
        };
    }
    text
}

fn event(page: &mut Page, entry: &Entry) {
    match &entry.event {
        Some(Event::Round { .. }) => page.line(BOLD, entry.headline()).gap(),
        Some(Event::Summary | Event::Revised { .. }) => page
            .line(BOLD, format_args!("  {}", entry.headline()))
            .gap()
            .add(PLAIN, "  ")
            .markdown(&entry.body, 2),
        Some(Event::Decided(_)) => page.line(GREEN, format_args!("  {}", entry.headline())),
        None if entry.vote.is_none() => {
            page.line(PLAIN, format_args!("  {} · {}", entry.author.name, one_line(&entry.body, 70)))
        }
        _ => page.line(
            entry.vote.map_or(PLAIN, |vote| vote_style(Some(vote))),
            format_args!("  {}", entry.headline()),
        ),
    };
}

/// Where the command has left the discussion, what it cost, and what to type next.
pub fn result<'p>(page: &'p mut Page, report: &Report, repo: &Repo, took: Duration) -> &'p mut Page {
    let accepts =
        report.entries.iter().any(|entry| entry.author.is_person() && entry.vote == Some(Vote::Ready));
    let raised = |concern: &&ConcernStatus| {
        report.entries.iter().any(|entry| {
            entry.author.is_caller() && entry.author == concern.author && entry.body.contains(&concern.text)
        })
    };
    // A person's concern blocks, which the count says.
    let (own, accepted): (Vec<_>, Vec<_>) = report.open_concerns.iter().partition(raised);
    let accepted: Vec<_> =
        accepted.into_iter().filter(|concern| accepts && !concern.author.is_person()).collect();
    concerns(page, "With READY you accept these open concerns:", &accepted);
    concerns(page, "Open until resolved:", &own);
    if report.voting && (report.turn > 0 || !report.entries.is_empty()) {
        page.line(PLAIN, &report.consensus.reason);
    }
    for note in &report.notes {
        page.line(PLAIN, note);
    }
    if let Some(commit) = &report.commit {
        page.add(
            DIM,
            format_args!("[{} {}]", repo.branch().as_deref().unwrap_or("detached HEAD"), &commit[..7]),
        );
        page.line(DIM, report.cost(took).map(|cost| format!(" {cost}")).unwrap_or_default());
    } else if let Some(cost) = report.cost(took) {
        page.line(DIM, cost);
    }
    next(page, report.next.as_ref().map(|next| &*next.line))
}

pub fn next<'p>(page: &'p mut Page, command: Option<&str>) -> &'p mut Page {
    match command {
        Some(command) => page.add(PLAIN, "Next: ").line(CYAN, command),
        None => page,
    }
}

pub fn concerns(page: &mut Page, heading: &str, concerns: &[&ConcernStatus]) {
    if !concerns.is_empty() {
        page.line(BOLD, heading);
        for concern in concerns {
            page.add(YELLOW, format_args!("  {}  ", concern.id))
                .markdown(&format!("{}: {}", concern.author.name, concern.text), 10);
        }
        page.gap();
    }
}

/// One line for a discussion, in columns of these widths.
pub fn listing<'p>(
    page: &'p mut Page,
    listing: &Listing,
    [status_width, path_width]: [usize; 2],
) -> &'p mut Page {
    let comma = if listing.vote_summary == Default::default() { "" } else { ": " };
    let (style, remark) = match listing.settled {
        _ if listing.outdated => (RED, "  (edited since)".to_owned()),
        true => (PLAIN, String::new()),
        false if !listing.adopted => (PLAIN, String::new()),
        false => (DIM, format!("  ({}{comma}{})", listing.phase, listing.vote_summary)),
    };
    let taken = status_width + path_width.max(columns(&listing.path)) + remark.len() + 4;
    let room = page.width.map_or(usize::MAX, |width| width.saturating_sub(taken).max(20));
    page.cell(if listing.settled { GREEN } else { YELLOW }, &listing.status, status_width + 2)
        .cell(BOLD, &listing.path, path_width)
        .add(PLAIN, "  ")
        .add(PLAIN, one_line(&listing.title, room))
        .line(style, remark)
}

pub fn widths<'l>(listings: impl Iterator<Item = &'l Listing>) -> [usize; 2] {
    listings.fold([0, 0], |[status, path], listing| {
        [status.max(columns(&listing.status)), path.max(columns(&listing.path)).min(60)]
    })
}

pub fn outcome(page: &mut Page, outcome: &Outcome, indent: usize) {
    page.cell(PLAIN, "", indent).line(PLAIN, outcome.headline());
    for line in outcome.remarks() {
        page.cell(PLAIN, "", indent).markdown(&line, indent + 2);
    }
}

/// An entry in full, as `show` and `diff` print it.
pub fn entry(page: &mut Page, entry: &Entry) {
    page.gap().add(entry.vote.map_or(BOLD, |vote| vote_style(Some(vote)).bold()), entry.headline());
    let facts = [
        Some(entry.minute()),
        Some(format!("revision {}", short_revision(&entry.revision))),
        entry.model.clone(),
        entry.usage.map(|spent| spent.to_string()),
    ];
    page.line(DIM, format_args!("  {}", facts.into_iter().flatten().collect::<Vec<String>>().join(", ")));
    if !entry.body.is_empty() {
        page.add(PLAIN, "  ").markdown(&entry.body, 2);
    }
}
