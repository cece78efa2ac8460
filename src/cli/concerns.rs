//! Concerns on a terminal: one ranked list, with each problem once.

use anstyle::Style;

use super::ask::{can_ask, confirm};
use super::output::{BOLD, CYAN, DIM, PLAIN, Page, RED, YELLOW};
use crate::archive::concern_detail::ConcernDetail;
use crate::archive::concerns::{Places, ProblemStatus};
use crate::document::Severity;
use crate::error::{Error, Result};
use crate::store::Store;
use crate::text::{columns, plural};

/// Below the id, and below the text.
const DETAILS: usize = 11;
const TEXT: usize = 19;

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Blocker => RED.bold(),
        Severity::Major => YELLOW,
        Severity::Minor => DIM,
    }
}

/// What is open after a turn. Those that `is_new` picks are shown in full, and the minor ones are
/// only counted while worse ones are open.
pub fn after_turn(page: &mut Page, problems: &[ProblemStatus], is_new: impl Fn(&ProblemStatus) -> bool) {
    let (weighty, minor): (Vec<_>, Vec<_>) = problems.iter().partition(|problem| problem.is_weighty());
    for problem in if weighty.is_empty() { &minor } else { &weighty } {
        if is_new(problem) {
            in_full(page.gap(), problem).gap()
        } else {
            headline(page, problem)
        };
    }
    if !weighty.is_empty() && !minor.is_empty() {
        let them = if minor.len() == 1 { "it" } else { "them" };
        page.gap().line(
            DIM,
            format_args!("  {}: `git discuss status` lists {them}.", plural(minor.len(), "minor concern")),
        );
    }
    page.gap();
}

/// A line each, under a heading.
pub fn briefly<'a>(page: &mut Page, heading: &str, problems: impl IntoIterator<Item = &'a ProblemStatus>) {
    for (place, problem) in problems.into_iter().enumerate() {
        if place == 0 {
            page.line(BOLD, heading);
        }
        headline(page, problem);
    }
    page.gap();
}

/// Its severity, id and sentence, and who raised it.
pub fn headline<'p>(page: &'p mut Page, problem: &ProblemStatus) -> &'p mut Page {
    let lead = &problem.lead;
    let names = problem.names();
    page.add(PLAIN, "  ")
        .cell(severity_style(lead.severity), &lead.severity.word().to_uppercase(), 9)
        .cell(BOLD, &lead.id, 8);
    let room = page.width.map(|width| width.saturating_sub(TEXT + columns(&names)));
    match room {
        Some(room) if columns(&lead.text) + 2 <= room => page.cell(PLAIN, &lead.text, room).line(DIM, names),
        _ => page.wrapped(PLAIN, &format!("{} ({names})", lead.text), TEXT),
    }
}

pub fn in_full<'p>(page: &'p mut Page, problem: &ProblemStatus) -> &'p mut Page {
    headline(page, problem);
    for fact in problem.facts() {
        page.cell(PLAIN, "", DETAILS).wrapped(if fact.is_aside { DIM } else { PLAIN }, &fact.text, DETAILS);
    }
    page
}

/// One concern with its passage, its code, its replies and how it ended.
pub fn detail(page: &mut Page, detail: &ConcernDetail) {
    in_full(page, &detail.problem).gap();
    for other in detail.duplicates.iter().filter(|other| other.text != detail.problem.lead.text) {
        page.add(PLAIN, "  ").wrapped(
            PLAIN,
            &format!("Also {} by {}: {}", other.id, other.author.name, other.text),
            2,
        );
    }
    for excerpt in &detail.excerpts {
        page.gap().line(BOLD, format_args!("  {}", excerpt.path));
        for (number, line, is_meant) in excerpt.numbered() {
            let (style, mark) = if is_meant { (PLAIN, '>') } else { (DIM, ' ') };
            page.line(style, format_args!("  {mark}{number:>5}  {line}"));
        }
    }
    for reply in &detail.replies {
        page.gap()
            .add(BOLD, format_args!("  {}", reply.headline()))
            .line(DIM, format_args!("  {}", reply.minute()));
        page.add(PLAIN, "    ").markdown(&reply.remark(), 4);
    }
    let lead = &detail.problem.lead;
    match &lead.settled {
        Some(settled) => page.gap().wrapped(PLAIN, &settled.to_string(), 0),
        None => page
            .gap()
            .add(PLAIN, "Answer: ")
            .line(CYAN, format_args!("git discuss comment --on {} -m TEXT", lead.id))
            .add(PLAIN, "Settle: ")
            .line(CYAN, format_args!("git discuss resolve {} --as fixed|wrong|accepted -m REASON", lead.id)),
    };
}

/// On a terminal, shows what a READY would accept, and fails unless the user goes ahead.
pub fn confirm_ready(store: &Store, path: &str) -> Result<()> {
    if !can_ask() {
        return Ok(());
    }
    let discussion = store.load(path)?;
    let cautions = Places::new(&store.repo, &discussion).before_ready(&discussion.state());
    let Some(first) = cautions.first() else { return Ok(()) };
    let mut page = Page::new(Some(&store.repo));
    for caution in &cautions {
        page.wrapped(BOLD, &caution.heading, 0);
        for problem in &caution.problems {
            headline(&mut page, problem);
        }
        page.gap();
    }
    page.print_to_stderr();
    if confirm("Vote READY?") {
        return Ok(());
    }
    Err(Error::refused(format!("{path}: your vote was not recorded")).hint(match first.problems.first() {
        Some(worst) => format!("Read a concern with `git discuss show {}`.", worst.lead.id),
        None => "`git discuss turn` completes the review.".to_owned(),
    }))
}
