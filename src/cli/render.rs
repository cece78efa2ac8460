//! How reports, lists and outcomes look on a terminal.

use std::time::Duration;

use anstyle::Style;

use super::concerns;
use super::output::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::actions::Report;
use crate::archive::Listing;
use crate::archive::concerns::{ACCEPTED, ProblemStatus};
use crate::archive::status::Next;
use crate::document::{Entry, Event, Vote, in_full, short_revision};
use crate::repo::Repo;
use crate::rules::concerns::is_idle_grouping;
use crate::rules::outcome::{Outcome, not_read};
use crate::rules::people::Awaited;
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
    let is_said = |entry: &&Entry| !entry.is_reply() || !entry.remark().is_empty() || entry.round.is_some();
    let is_withdrawal =
        |entry: &&Entry| matches!(entry.event, Some(Event::Resolved { .. })) && !entry.author.is_caller();
    let rows: Vec<&Entry> =
        report.entries.iter().filter(|entry| is_said(entry) && !is_withdrawal(entry)).collect();
    let speakers = || rows.iter().filter(|entry| entry.is_reply());
    let width = speakers().map(|entry| columns(&entry.author.name)).max().unwrap_or(0) + 2;
    let vote_width = if speakers().any(|entry| entry.vote.is_some()) { 9 } else { 0 };
    let is_roomy = speakers().any(|entry| entry.body.len() > 60 || entry.body.contains('\n'));
    for entry in &rows {
        if entry.is_reply() {
            page.add(PLAIN, "  ").cell(BOLD, &entry.author.name, width);
            page.cell(vote_style(entry.vote), &entry.label().unwrap_or_default(), vote_width);
            page.markdown(&reply_text(entry), 2 + width + vote_width);
        } else {
            event(page, entry);
        }
        if is_roomy {
            page.gap();
        }
    }
    if !report.met.is_empty() {
        page.gap().add(PLAIN, "  ").wrapped(
            GREEN,
            &format!("Met or withdrawn: {}", report.met.join(", ")),
            2,
        );
    }
    if report.draft && report.diff.is_none() {
        // No later command can show what is left out here.
        for problem in &report.problems {
            concerns::in_full(page.gap(), problem).gap();
        }
    } else if report.entries.iter().any(Entry::is_reply) {
        let is_new =
            |problem: &ProblemStatus| report.entries.iter().any(|entry| entry.id == problem.lead.entry);
        concerns::after_turn(page.gap(), &report.problems, is_new);
    }
    if !report.entries.iter().all(|entry| is_said(&entry)) || !report.failures.is_empty() {
        votes(page.gap(), report);
    }
    page
}

/// "architect CHANGES, security READY, pragmatist failed".
fn votes(page: &mut Page, report: &Report) {
    let replies = report.entries.iter().filter(|entry| entry.is_reply());
    let answered = replies.map(|entry| {
        (&entry.author.name, entry.label().unwrap_or_else(|| "replied".to_owned()), vote_style(entry.vote))
    });
    let failed = report.failures.iter().map(|failure| (&failure.participant, "failed".to_owned(), RED));
    for (place, (name, word, style)) in answered.chain(failed).enumerate() {
        page.add(PLAIN, format_args!("{}{name} ", if place == 0 { "" } else { ", " })).add(style, word);
    }
    page.end();
}

fn reply_text(entry: &Entry) -> String {
    let mut text = entry.remark();
    if let Some((end, _)) = text.match_indices('\n').nth(REPLY_LINES).filter(|_| entry.round.is_none()) {
        text.replace_range(end.., "\n… (`git discuss show` has the rest)");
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
        // The list of concerns shows what came of it.
        Some(Event::Grouped { .. }) => page,
        Some(Event::Decided(_)) => page.line(GREEN, format_args!("  {}", entry.headline())),
        None if entry.vote.is_none() => {
            let said = Some(one_line(&entry.remark(), 70)).filter(|said| !said.is_empty());
            page.line(
                PLAIN,
                format_args!("  {} · {}", entry.author.name, said.as_deref().unwrap_or("raised a concern")),
            )
        }
        None => page.line(
            vote_style(entry.vote),
            format_args!(
                "  {}{} · {}",
                entry.author.name,
                entry.author.mark(),
                entry.label().unwrap_or_default()
            ),
        ),
        Some(_) => page.line(PLAIN, format_args!("  {}", entry.headline())),
    };
}

/// Where the command has left the discussion, what it cost, and what to type next.
pub fn result<'p>(page: &'p mut Page, report: &Report, repo: &Repo, took: Duration) -> &'p mut Page {
    let was_over = report.outcome.is_some() && !report.should_promote;
    let accepts = !was_over
        && report.entries.iter().any(|entry| entry.author.is_person() && entry.vote == Some(Vote::Ready));
    let is_own = |problem: &&ProblemStatus| {
        report.entries.iter().any(|entry| entry.author.is_caller() && entry.id == problem.lead.entry)
    };
    // What blocks is not accepted, and the count says so.
    let accepted = report.problems.iter().filter(|problem| accepts && !problem.blocks);
    concerns::briefly(page, ACCEPTED, accepted);
    if !report.entries.iter().any(Entry::is_reply) {
        concerns::briefly(page, "Open until resolved:", report.problems.iter().filter(is_own));
    }
    if accepts || report.entries.iter().any(Entry::is_reply) {
        unread(page, &report.unread);
    }
    report.diff.iter().for_each(|diff| changes(page, diff));
    if report.voting && report.diff.is_none() && (report.turn > 0 || !report.entries.is_empty()) {
        page.line(PLAIN, &report.consensus.reason);
    }
    unanswered(page, &report.awaited);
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
    next_step(page, report.next.as_ref(), &report.problems)
}

/// The questions that wait for people.
pub fn unanswered(page: &mut Page, awaited: &[Awaited]) {
    for line in awaited.iter().filter_map(Awaited::unanswered) {
        page.wrapped(PLAIN, &line, 0);
    }
}

pub fn unread<'p>(page: &'p mut Page, paths: &[String]) -> &'p mut Page {
    match not_read(paths) {
        Some(line) => page.wrapped(YELLOW, &line, 0),
        None => page,
    }
}

/// A unified diff.
pub fn changes(page: &mut Page, diff: &str) {
    for line in diff.lines() {
        let style = match line.as_bytes().first() {
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            Some(b'@') => CYAN,
            _ => PLAIN,
        };
        page.line(style, line);
    }
    page.gap();
}

/// A concern can be met or disputed, so beside either step it offers the other.
pub fn next_step<'p>(page: &'p mut Page, step: Option<&Next>, problems: &[ProblemStatus]) -> &'p mut Page {
    next(page, step.map(|step| &*step.line));
    let Some((Next { step, file, .. }, worst)) = step.zip(problems.first()) else { return page };
    if step.command == "revise" {
        page.add(PLAIN, "  or answer one: ")
            .line(CYAN, format_args!("git discuss comment --on {} -m TEXT", worst.lead.id))
    } else if step.arguments.contains(&worst.lead.id) && step.command == "comment" {
        page.add(PLAIN, "  or commit a fix, then: ")
            .line(CYAN, format_args!("git discuss turn {}", shell_words::quote(file)))
    } else {
        page
    }
}

pub fn next<'p>(page: &'p mut Page, command: Option<&str>) -> &'p mut Page {
    match command {
        Some(command) => page.add(PLAIN, "Next: ").line(CYAN, command),
        None => page,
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
    if is_idle_grouping(entry) {
        return;
    }
    page.gap().add(entry.vote.map_or(BOLD, |vote| vote_style(Some(vote)).bold()), entry.headline());
    let facts = [
        Some(entry.minute()),
        Some(format!("revision {}", short_revision(&entry.revision))),
        entry.model.clone(),
        entry.usage.map(|spent| spent.to_string()),
    ];
    page.line(DIM, format_args!("  {}", facts.into_iter().flatten().collect::<Vec<String>>().join(", ")));
    let said = in_full(entry);
    if !said.is_empty() {
        page.add(PLAIN, "  ").markdown(&said, 2);
    }
}
