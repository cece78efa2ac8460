//! Where a discussion stands, on a terminal.

use super::output::{BOLD, DIM, PLAIN, Page, YELLOW};
use super::{concerns, render};
use crate::archive::concerns::ProblemStatus;
use crate::archive::status::{Status, will_supersede};
use crate::document::{Author, short_revision};
use crate::rules::debate::DebateState;
use crate::text::columns;

/// `is_below_thread` says that each concern stands in full above.
pub fn write(page: &mut Page, status: &Status, is_below_thread: bool) {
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
    let outcome = status.outcome.as_ref().filter(|outcome| !outcome.outdated);
    // The outcome lists as dissent what was open when it was settled.
    let is_dissent = |problem: &&ProblemStatus| {
        outcome
            .iter()
            .flat_map(|outcome| &outcome.dissent)
            .any(|dissent| dissent.kind.ends_with(&problem.lead.id))
    };
    for (place, problem) in status.problems.iter().filter(|problem| !is_dissent(problem)).enumerate() {
        if place == 0 {
            page.gap().line(BOLD, "Open concerns:");
        }
        if is_below_thread {
            concerns::headline(page, problem)
        } else {
            concerns::in_full(page, problem).gap()
        };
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
    match outcome {
        Some(outcome) => render::outcome(page, outcome, 0),
        None => {
            render::unread(page, &status.unread).line(PLAIN, &status.consensus.reason);
            if let Some(note) = will_supersede(&about.supersedes) {
                page.line(PLAIN, note);
            }
        }
    }
    render::unanswered(page, &status.awaited);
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
    let about = |author: &Author| match &author.email {
        Some(email) if *email != author.name => format!("person, {email}"),
        _ => author.kind.word().to_owned(),
    };
    let cast = status.votes.iter().map(|vote| {
        let remark = match (vote.overruled, vote.stale) {
            (true, _) => "overruled  ",
            (_, true) => "stale  ",
            _ => "",
        };
        let style = render::vote_style(Some(vote.vote).filter(|_| remark.is_empty()));
        (&vote.author.name, style, vote.vote.word(), remark.to_owned() + &about(&vote.author))
    });
    let participants = status.silent_participants().map(|name| (name, String::new()));
    let people = status.silent_people().map(|person| (&person.name, about(&person.author())));
    let silent = participants.chain(people).map(|(name, about)| (name, DIM, "no vote", about));
    let rows: Vec<_> = cast.chain(silent).collect();
    let width = rows.iter().map(|(name, ..)| columns(name)).max().unwrap_or(0) + 2;
    for (name, style, vote, about) in rows {
        page.add(PLAIN, "  ").cell(PLAIN, name, width).cell(style, vote, 9).line(DIM, about);
    }
}
