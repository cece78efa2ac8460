//! Where a discussion stands: votes, concerns and what is missing, in full or in a few rows.

use ratatui::style::Style;

use super::concerns;
use super::style::{ACCENT, BOLD, DIM, GOOD, PLAIN, WARNING, of_vote};
use super::wrap::{Block, Row, Styled};
use crate::archive::Decision;
use crate::archive::status::Status;
use crate::document::Author;
use crate::rules::debate::DebateState;
use crate::rules::people::Awaited;
use crate::text::{columns, one_line, plural};

/// The thread has the rest of a longer remark.
const MAX_CHARS: usize = 600;

/// Each voter with their vote in words, in the roster's order, so that no name moves during a debate.
fn votes(status: &Status) -> impl Iterator<Item = (String, String, Style)> {
    let cast = status.votes.iter().map(|vote| {
        let name = format!("{}{}", vote.author.name, vote.author.mark());
        match (vote.overruled, vote.stale) {
            (true, _) => (name, format!("{} (overruled)", vote.vote), DIM),
            (_, true) => (name, format!("{} (stale)", vote.vote), DIM),
            _ => (name, vote.vote.to_string(), of_vote(vote.vote)),
        }
    });
    let people = status.silent_people().map(|person| format!("{}{}", person.name, Author::PERSON));
    let silent =
        status.silent_participants().cloned().chain(people).map(|name| (name, "no vote".to_owned(), DIM));
    let mut all: Vec<_> = cast.chain(silent).collect();
    let roster = &status.metadata.participants;
    all.sort_by_cached_key(|(name, ..)| {
        (roster.iter().position(|member| member == name).unwrap_or(usize::MAX), name.clone())
    });
    all.into_iter()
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
    let width = votes(status).map(|(name, ..)| columns(&name)).max().unwrap_or(0).min(18);
    let vote = |(name, vote, style): (String, String, Style)| {
        let fill = match width.checked_sub(columns(&name)) {
            Some(rest) => " ".repeat(rest + 2),
            None => format!("\n{}", " ".repeat(width + 2)),
        };
        Styled::new(PLAIN, name).with(PLAIN, fill).with(style, vote).into()
    };
    section("Votes", votes(status).map(vote).collect());
    let (headline, remarks) = verdict(status);
    let remarks = remarks.iter().map(|remark| Styled::new(PLAIN, one_line(remark, MAX_CHARS)));
    section("Consensus", [headline].into_iter().chain(remarks).map(Block::from).collect());
    let questions = status.awaited.iter().filter_map(Awaited::unanswered);
    section("People", questions.map(|line| Styled::new(PLAIN, line).into()).collect());
    section("Open concerns", status.problems.iter().map(concerns::item).collect());
    let unread = status.unread.iter().map(|path| Styled::new(WARNING, path).into());
    section("Not read by the reviewers", unread.collect());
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
    let more = |what: String, key: &str| Styled::new(DIM, what).with(ACCENT, format!(" {key}")).cut(width);
    let mut lines: Vec<Styled> = Vec::new();
    for (name, vote, style) in votes(status) {
        match lines.last_mut().filter(|line| line.width() + columns(&name) + vote.len() + 3 <= width) {
            Some(line) => line.push(PLAIN, format!("  {name} ")),
            None => lines.push(Styled::new(PLAIN, format!("{name} "))),
        }
        lines.last_mut().into_iter().for_each(|line| line.push(style, &vote));
    }
    let mut rows: Vec<Row> = lines.iter().map(|line| line.cut(width)).collect();
    if rows.len() > 2 {
        rows =
            vec![more(format!("{}: {}", plural(votes(status).count(), "voter"), status.vote_summary), "F2")];
    }
    let open = status.problems.len();
    let listed = status.problems.iter().take(if open > CONCERNS { CONCERNS - 1 } else { CONCERNS });
    rows.extend(listed.map(|problem| concerns::headline(problem).cut(width)));
    rows.extend(
        (open > CONCERNS).then(|| more(format!("and {} more open concerns", open + 1 - CONCERNS), "F3")),
    );
    let verdict = verdict(status).0;
    rows.extend(
        Some(verdict.wrap(width)).filter(|rows| rows.len() <= 2).unwrap_or_else(|| vec![verdict.cut(width)]),
    );
    rows
}
