//! Where a discussion stands, on a terminal.

use super::output::{BOLD, DIM, PLAIN, Page, YELLOW};
use super::{concerns, render};
use crate::archive::status::{Status, will_supersede};
use crate::document::short_revision;
use crate::rules::debate::DebateState;
use crate::text::columns;

pub fn write(page: &mut Page, status: &Status) {
    let about = &status.metadata;
    page.line(BOLD, &about.title);
    page.line(
        PLAIN,
        format_args!(
            "{}  {}, phase {}, turn {}, revision {}",
            status.path,
            about.status,
            about.phase,
            status.turn,
            short_revision(&about.revision)
        ),
    )
    .gap();
    write_votes(page, status);
    if !status.problems.is_empty() {
        page.gap().line(BOLD, "Open concerns:");
    }
    for problem in &status.problems {
        concerns::in_full(page, problem).gap();
    }
    page.gap();
    for (heading, notes) in [
        ("Questions:", &status.questions),
        ("To do:", &status.todos),
        ("Decisions:", &status.decisions),
        ("Diagrams:", &status.diagrams),
    ] {
        if !notes.is_empty() {
            page.line(BOLD, heading);
            for note in notes {
                page.add(PLAIN, "  ").markdown(&format!("{}: {}", note.author, note.text), 4);
            }
            page.gap();
        }
    }
    if let Some(debate) = status.debate {
        let state = match debate.state {
            DebateState::Running => "running",
            DebateState::Stopped => "stopped",
            DebateState::Complete => "complete",
        };
        page.line(PLAIN, format_args!("Debate: round {} of {}, {state}.", debate.round, debate.limit));
    }
    match status.outcome.as_ref().filter(|outcome| !outcome.outdated) {
        Some(outcome) => render::outcome(page, outcome, 0),
        None => {
            render::unread(page, &status.unread).line(PLAIN, &status.consensus.reason);
            if let Some(note) = will_supersede(&about.supersedes) {
                page.line(PLAIN, note);
            }
        }
    }
    if status.typed {
        page.line(
            YELLOW,
            "Text is typed into the thread. It becomes a comment, and its vote counts, at the next write.",
        );
    }
    if !status.waiting.is_empty() {
        page.line(PLAIN, format_args!("A turn would call {}.", status.waiting.join(", ")));
    }
    if status.usage.input_tokens > 0 {
        page.line(DIM, format_args!("So far {}", status.usage));
    }
    render::next_step(page, status.next.as_ref(), &status.problems);
}

fn write_votes(page: &mut Page, status: &Status) {
    let width = status
        .votes
        .iter()
        .map(|vote| &vote.author.name)
        .chain(&status.silent)
        .map(|name| columns(name))
        .max()
        .unwrap_or(0)
        + 2;
    for vote in &status.votes {
        let remark = if vote.overruled {
            "overruled"
        } else if vote.stale {
            "stale"
        } else {
            ""
        };
        page.add(PLAIN, "  ").cell(PLAIN, &vote.author.name, width).cell(
            render::vote_style(Some(vote.vote).filter(|_| remark.is_empty())),
            vote.vote.word(),
            9,
        );
        page.line(DIM, format!("{remark}  {}", vote.author.email.as_deref().unwrap_or_default()).trim());
    }
    for name in
        status.silent.iter().filter(|name| !status.votes.iter().any(|vote| vote.author.is_participant(name)))
    {
        page.add(PLAIN, "  ").cell(PLAIN, name, width).line(DIM, "no vote");
    }
}
