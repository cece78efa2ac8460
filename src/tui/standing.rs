//! Where a discussion stands: votes, concerns and what is missing, in full or in a few rows.

use ratatui::style::Style;

use super::style::{ACCENT, BOLD, DIM, GOOD, PLAIN, WARNING, of_vote};
use super::wrap::{Block, Row, Styled};
use crate::archive::Decision;
use crate::archive::concerns::ConcernStatus;
use crate::archive::status::Status;
use crate::rules::debate::DebateState;
use crate::text::{columns, one_line, plural};

/// The thread has the rest of a longer concern.
const MAX_CHARS: usize = 600;

/// Each voter with their vote in words, in the roster's order, so that no name moves during a debate.
fn votes(status: &Status) -> impl Iterator<Item = (&str, String, Style)> {
    let cast = status.votes.iter().map(|vote| {
        let name = vote.author.name.as_str();
        match (vote.overruled, vote.stale) {
            (true, _) => (name, format!("{} (overruled)", vote.vote), DIM),
            (_, true) => (name, format!("{} (stale)", vote.vote), DIM),
            _ => (name, vote.vote.to_string(), of_vote(vote.vote)),
        }
    });
    let silent =
        status.silent.iter().filter(|name| !status.votes.iter().any(|vote| vote.author.is_participant(name)));
    let mut all: Vec<_> = cast.chain(silent.map(|name| (name.as_str(), "no vote".to_owned(), DIM))).collect();
    let roster = &status.metadata.participants;
    all.sort_by_key(|(name, ..)| {
        (roster.iter().position(|member| member == name).unwrap_or(usize::MAX), *name)
    });
    all.into_iter()
}

fn open_concerns(status: &Status) -> impl Iterator<Item = &ConcernStatus> {
    status.concerns.iter().filter(|concern| concern.open)
}

fn concern_text(concern: &ConcernStatus) -> String {
    format!("{}: {}", concern.author.name, one_line(&concern.text, MAX_CHARS))
}

/// The outcome and its dissent, or else what consensus lacks.
fn verdict(status: &Status) -> (Styled, Vec<String>) {
    match status.outcome.as_ref().filter(|outcome| !outcome.outdated) {
        Some(outcome) => (Styled::new(GOOD, outcome.headline()), outcome.remarks().collect()),
        None => (Styled::new(PLAIN, &status.consensus.reason), Vec::new()),
    }
}

/// The phase, and the debate while one runs.
pub fn stage(status: &Status) -> String {
    match status.debate.filter(|debate| debate.state == DebateState::Running) {
        Some(debate) => format!("round {} of {}", debate.round, debate.limit),
        None => status.metadata.phase.clone(),
    }
}

pub fn in_full(status: &Status, decision: &Decision) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut section = |heading: &str, body: Vec<Block>| {
        if !body.is_empty() {
            blocks.push(Styled::new(BOLD, heading).into());
            blocks.extend(body.into_iter().chain([Block::default()]));
        }
    };
    if decision.listing.settled || !decision.listing.adopted {
        let facts = [Some(decision.status_in_full()), decision.date.clone()];
        let facts = Styled::new(DIM, facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        section("Decision", vec![Styled::new(PLAIN, &decision.summary).into(), facts.into()]);
    }
    let listed = |text: String| Block::labelled(DIM, "• ", Styled::new(PLAIN, text));
    section("Supersedes", decision.supersedes.iter().cloned().map(listed).collect());
    section("Exceptions", decision.exceptions.iter().map(ToString::to_string).map(listed).collect());
    if !decision.listing.adopted {
        let hint = format!("A record with no thread. /open {} starts one.", status.path);
        return [blocks, vec![Styled::new(DIM, hint).into()]].concat();
    }
    let width = votes(status).map(|(name, ..)| columns(name)).max().unwrap_or(0).min(16);
    let vote = |(name, vote, style): (&str, String, Style)| {
        let fill = " ".repeat(width.saturating_sub(columns(name)) + 2);
        Styled::new(PLAIN, name).with(PLAIN, fill).with(style, vote).into()
    };
    section("Votes", votes(status).map(vote).collect());
    let (headline, remarks) = verdict(status);
    let remarks = remarks.iter().map(|remark| Styled::new(PLAIN, one_line(remark, MAX_CHARS)));
    section("Consensus", [headline].into_iter().chain(remarks).map(Block::from).collect());
    let concern = |concern: &ConcernStatus| {
        Block::labelled(WARNING, &format!("{} ", concern.id), Styled::new(PLAIN, concern_text(concern)))
    };
    section("Open concerns", open_concerns(status).map(concern).collect());
    for (heading, notes) in
        [("Questions", &status.questions), ("To do", &status.todos), ("Decisions", &status.decisions)]
    {
        let texts = notes.iter().map(|note| format!("{}: {}", note.author, one_line(&note.text, MAX_CHARS)));
        section(heading, texts.map(|text| Block::labelled(DIM, "• ", Styled::new(PLAIN, text))).collect());
    }
    let spent = (status.usage.input_tokens > 0).then(|| status.usage.to_string());
    section("So far", spent.into_iter().map(|spent| Styled::new(DIM, spent).into()).collect());
    blocks.push(Styled::new(DIM, &status.path).into());
    blocks
}

/// For a screen with no room at the side. What is left out is counted.
pub fn at_a_glance(status: &Status, width: usize) -> Vec<Row> {
    const CONCERNS: usize = 2;
    let more = |what: String| Styled::new(DIM, what).with(ACCENT, " F2").cut(width);
    let mut lines: Vec<Styled> = Vec::new();
    for (name, vote, style) in votes(status) {
        match lines.last_mut().filter(|line| line.width() + columns(name) + vote.len() + 3 <= width) {
            Some(line) => line.push(PLAIN, format!("  {name} ")),
            None => lines.push(Styled::new(PLAIN, format!("{name} "))),
        }
        lines.last_mut().into_iter().for_each(|line| line.push(style, &vote));
    }
    let mut rows: Vec<Row> = lines.iter().map(|line| line.cut(width)).collect();
    if rows.len() > 2 {
        rows = vec![more(format!("{}: {}", plural(votes(status).count(), "voter"), status.vote_summary))];
    }
    let open = open_concerns(status).count();
    let listed = open_concerns(status).take(if open > CONCERNS { CONCERNS - 1 } else { CONCERNS });
    rows.extend(listed.map(|concern| {
        Styled::new(WARNING, format!("{} ", concern.id)).with(PLAIN, concern_text(concern)).cut(width)
    }));
    rows.extend((open > CONCERNS).then(|| more(format!("and {} more open concerns", open + 1 - CONCERNS))));
    let verdict = verdict(status).0;
    rows.extend(
        Some(verdict.wrap(width)).filter(|rows| rows.len() <= 2).unwrap_or_else(|| vec![verdict.cut(width)]),
    );
    rows
}
