//! Concerns and comments as cards: beside their passage, or below the proposal if they have none.

use std::ops::Range;

use serde::Serialize;

use super::code::Citation;
use super::markdown::Renderer;
use super::marks::Note;
use super::privacy::without_comments;
use super::thread::{Who, has_note};
use crate::archive::concerns::Places;
use crate::document::{Entry, Evidence, Passage, Settlement, Severity};
use crate::error::Result;
use crate::rules::State;
use crate::rules::concerns::{Problem, Raised};

#[derive(Default)]
pub struct Notes {
    pub placed: Vec<Note>,
    /// The HTML of the others.
    pub unplaced: Vec<String>,
}

#[derive(Serialize)]
struct Card<'a> {
    /// Of its element.
    id: String,
    authors: Vec<Who<'a>>,
    html: String,
    /// The words that it is about, unless they are marked beside it.
    quote: Option<Quote>,
    /// In a code review, the line that it is about.
    at: Option<Citation>,
    /// None for a comment.
    concern: Option<Concern<'a>>,
}

#[derive(Serialize)]
struct Quote {
    text: String,
    /// The proposal once held them.
    is_gone: bool,
}

#[derive(Serialize)]
struct Concern<'a> {
    id: &'a str,
    severity: Severity,
    is_older: bool,
    detail: String,
    evidence: Vec<Citation>,
    fix: String,
    /// The path and the page of a decision that it would break.
    breaks: Option<(&'a str, Option<String>)>,
    doubt: String,
    /// The others of its group, by their ids.
    duplicates: Vec<(&'a str, Said<'a>)>,
    replies: Vec<Said<'a>>,
    settled: Option<(Settlement, Said<'a>)>,
}

#[derive(Serialize)]
struct Said<'a> {
    who: Who<'a>,
    html: String,
}

/// The open concerns come first, the worst at the top.
pub fn of(state: &State<'_>, places: &Places<'_>, renderer: &mut Renderer<'_>) -> Result<Notes> {
    let mut notes = Notes::default();
    let theme = renderer.site.theme;
    let mut add = |card: Card<'_>, span: Option<Range<usize>>, tone: &'static str| {
        let card = Card { quote: card.quote.filter(|_| span.is_none()), ..card };
        let html = theme.fragment("note.html", &card)?;
        match span {
            Some(span) => notes.placed.push(Note { id: card.id, span, tone, html }),
            None => notes.unplaced.push(html),
        }
        Result::<()>::Ok(())
    };
    for problem in
        state.concerns.open_problems().into_iter().chain(state.concerns.problems(|one| !one.is_open()))
    {
        let lead = problem.lead;
        let concerns = [lead].into_iter().chain(problem.concerns.iter().copied());
        let span = concerns.filter_map(|concern| concern.passage.as_ref()).find_map(|at| places.span(at));
        let card = Card {
            id: format!("concern-{}", lead.id),
            authors: problem.authors().into_iter().map(Who::of).collect(),
            html: renderer.remark(&lead.text)?,
            quote: lead.passage.as_ref().map(|passage| Quote::of(passage, renderer)),
            at: lead.at.as_ref().map(|at| citation(at, renderer)),
            concern: Some(Concern::of(&problem, renderer)?),
        };
        add(card, span, if lead.is_open() { lead.severity.word() } else { "settled" })?;
    }
    for entry in state.log.entries.iter().filter(|entry| has_note(entry)) {
        let card = Card {
            id: format!("note-{}", entry.id),
            authors: vec![Who::of(&entry.author)],
            html: renderer.remark(&entry.body)?,
            quote: entry.passage.as_ref().map(|passage| Quote::of(passage, renderer)),
            at: entry.code.as_ref().map(|at| citation(at, renderer)),
            concern: None,
        };
        add(card, entry.passage.as_ref().and_then(|at| places.span(at)), "comment")?;
    }
    Ok(notes)
}

impl Quote {
    fn of(passage: &Passage, renderer: &Renderer<'_>) -> Self {
        let text = without_comments(&renderer.shown_to_readers(&passage.quote)).into_owned();
        Self { text, is_gone: passage.near.is_some() }
    }
}

impl<'a> Said<'a> {
    fn of(entry: &'a Entry, text: &str, renderer: &mut Renderer<'_>) -> Result<Self> {
        Ok(Self { who: Who::of(&entry.author), html: renderer.remark(text)? })
    }
}

impl<'a> Concern<'a> {
    fn of(problem: &Problem<'a, '_>, renderer: &mut Renderer<'_>) -> Result<Self> {
        let lead = problem.lead;
        let duplicate = |other: &&'a Raised<'_>| {
            let text = [&*other.text, &other.detail, &other.fix].join("\n\n");
            Ok((other.id.as_str(), Said::of(other.entry, &text, renderer)?))
        };
        let duplicates = problem
            .concerns
            .iter()
            .filter(|other| other.id != lead.id)
            .map(duplicate)
            .collect::<Result<_>>()?;
        let reply = |entry: &'a Entry| Said::of(entry, &entry.remark(), renderer);
        let replies = problem.answers().into_iter().map(reply).collect::<Result<_>>()?;
        let settled = match lead.settlement().zip(lead.settled_by) {
            Some((how, by)) => Some((how, Said::of(by, &lead.reason().unwrap_or_default(), renderer)?)),
            None => None,
        };
        let mut cited: Vec<&Evidence> = Vec::new();
        for evidence in problem.concerns.iter().flat_map(|concern| &concern.evidence) {
            let is_known =
                cited.iter().copied().chain(&lead.at).any(|known| known.place() == evidence.place());
            cited.extend((!is_known).then_some(evidence));
        }
        let decision = problem.concerns.iter().find_map(|concern| concern.decision.as_deref());
        Ok(Self {
            id: &lead.id,
            severity: lead.severity,
            is_older: lead.older,
            detail: renderer.remark(&lead.detail)?,
            evidence: cited.into_iter().map(|evidence| citation(evidence, renderer)).collect(),
            fix: renderer.remark(&lead.fix)?,
            breaks: decision.map(|path| (path, renderer.url_of(path, None))),
            doubt: renderer.remark(lead.doubt.as_deref().unwrap_or_default())?,
            duplicates,
            replies,
            settled,
        })
    }
}

fn citation(evidence: &Evidence, renderer: &mut Renderer<'_>) -> Citation {
    let citation = renderer.code.evidence(evidence);
    // A discussion's file also holds what is not published, such as its comments and addresses.
    let excerpt = citation.excerpt.filter(|_| evidence.path != renderer.path);
    let url = renderer.url_of(&evidence.path, excerpt.as_ref().map(|excerpt| excerpt.marked.start));
    Citation { url, excerpt, ..citation }
}
