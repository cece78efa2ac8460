//! One discussion's page: what the rules say of it, laid out for the template.

use std::collections::HashMap;

use serde::Serialize;

use super::chart::{Chart, Revisions};
use super::links::{Targets, page_of};
use super::markdown::Renderer;
use super::privacy::{public, without_comments};
use super::theme::Theme;
use crate::archive::{Decision, Exceptions, Files, Listing};
use crate::document::{Author, Entry, Event, Id, Kind, Vote, in_full};
use crate::error::Result;
use crate::rules::State;
use crate::rules::count::count;
use crate::rules::outcome::{Outcome, outcome};
use crate::store::Discussion;
use crate::text::path::file_name;

#[derive(Debug, Serialize)]
pub struct Page {
    #[serde(flatten)]
    pub listing: Listing,
    pub page: String,
    /// Settled without a vote, and not in force.
    pub closed: bool,
}

pub struct Rendered {
    pub page: Page,
    pub html: String,
    /// What the search looks through.
    pub text: String,
}

#[derive(Serialize)]
struct View<'a> {
    page: &'a Page,
    revision: usize,
    /// Its reason and the texts of its dissent are HTML here.
    outcome: Option<Outcome>,
    /// Whether the outcome is a `close`, and no vote.
    is_closed: bool,
    decided: Decided,
    /// What consensus still lacks.
    standing: String,
    proposal_html: String,
    thread: Vec<Post<'a>>,
    concerns: Vec<OpenConcern<'a>>,
    chart: Option<Chart<'a>>,
}

/// What was decided, as `why` says it.
#[derive(Serialize)]
struct Decided {
    summary_html: String,
    date: Option<String>,
    own_status: Option<String>,
    successor: Option<String>,
    /// From the folder of the pages.
    successor_page: Option<String>,
}

impl Decided {
    fn of(decision: &Decision, targets: &Targets, renderer: &mut Renderer<'_>) -> Result<Self> {
        let shown = |text: &String| public(&without_comments(text));
        let successor = decision.superseded_by.as_ref();
        let with_page = successor.filter(|path| targets.discussions.contains(*path));
        Ok(Self {
            summary_html: renderer.remark(&without_comments(&decision.summary))?,
            date: decision.date.clone(),
            own_status: decision.own_status.as_ref().map(shown),
            successor: successor.map(shown),
            successor_page: with_page.map(|path| file_name(&page_of(path)).to_owned()),
        })
    }
}

#[derive(Serialize)]
struct Post<'a> {
    id: Id,
    /// None for what the rules brought about.
    author: Option<&'a str>,
    kind: Kind,
    model: Option<&'a str>,
    vote: Option<Vote>,
    event: Option<String>,
    at: &'a str,
    turn: Option<u32>,
    revision: usize,
    html: String,
}

#[derive(Serialize)]
struct OpenConcern<'a> {
    id: &'a str,
    entry: Id,
    author: String,
    severity: &'static str,
    html: String,
}

pub fn render(
    discussion: &Discussion,
    files: &Files,
    exceptions: &Exceptions,
    targets: &Targets,
    theme: &Theme,
) -> Result<Rendered> {
    let (path, state) = (&discussion.path, discussion.state());
    let decision = Decision::of(discussion, files, exceptions);
    let mut listing = decision.listing.clone();
    listing.title = public(without_comments(&listing.title).trim());
    if listing.title.is_empty() {
        listing.title = public(path);
    }
    let page = Page { listing, page: page_of(path), closed: state.is_closed() && !decision.in_force };
    let (revisions, mut renderer) = (Revisions::of(&state.log), Renderer::new(path, targets));
    let view = View {
        page: &page,
        revision: revisions.number(state.log.revision),
        proposal_html: renderer.proposal(discussion.document.proposal(), &page.listing.title)?,
        thread: thread(&state, &revisions, &mut renderer)?,
        outcome: outcome(&state).map(|outcome| with_html(outcome, &mut renderer)).transpose()?,
        is_closed: state.closed.is_some(),
        decided: Decided::of(&decision, targets, &mut renderer)?,
        standing: count(&state).consensus.reason,
        concerns: open_concerns(&state, &mut renderer)?,
        chart: Chart::of(&state, &revisions),
    };
    let authors: Vec<&str> = view.thread.iter().filter_map(|post| post.author).collect();
    let text = public(&format!("{} {} {path} {}", renderer.text, page.listing.title, authors.join(" ")));
    let html = theme.render("discussion.html", &view).map_err(|error| error.about(path))?;
    Ok(Rendered { page, html, text })
}

fn thread<'a>(
    state: &State<'a>,
    revisions: &Revisions<'_>,
    renderer: &mut Renderer<'_>,
) -> Result<Vec<Post<'a>>> {
    let authors = state.log.entries.iter().map(|entry| &entry.author);
    let names: HashMap<&str, &str> =
        authors.filter_map(|author| Some((author.email.as_deref()?, author.name.as_str()))).collect();
    let event = |entry: &Entry| match entry.event.as_ref()? {
        Event::Overruled { target, person: true } => {
            Some(format!("overruled {}", names.get(target.as_str()).unwrap_or(&"a person")))
        }
        _ => entry.label(),
    };
    let post = |entry: &'a Entry| {
        Ok(Post {
            id: entry.id,
            author: (!entry.author.is_participant(Author::TOOL)).then_some(&entry.author.name),
            kind: entry.author.kind,
            model: entry.model.as_deref(),
            vote: entry.vote,
            event: event(entry),
            at: &entry.at,
            turn: entry.turn,
            revision: revisions.number(&entry.revision),
            html: renderer.remark(&in_full(entry))?,
        })
    };
    state.log.entries.iter().map(post).collect()
}

/// Its texts are cut short, maybe inside a comment that markdown would then no longer see as one.
fn with_html(mut outcome: Outcome, renderer: &mut Renderer<'_>) -> Result<Outcome> {
    for dissent in &mut outcome.dissent {
        dissent.kind = without_comments(&dissent.kind).into_owned();
        dissent.text = renderer.remark(&without_comments(&dissent.text))?;
    }
    outcome.reason = outcome.reason.map(|reason| renderer.remark(&without_comments(&reason))).transpose()?;
    Ok(outcome)
}

fn open_concerns<'a>(state: &'a State<'_>, renderer: &mut Renderer<'_>) -> Result<Vec<OpenConcern<'a>>> {
    let concerns = state.concerns.open_problems().into_iter().map(|problem| {
        let lead = problem.lead;
        let html = renderer.remark(&lead.text)?;
        Ok(OpenConcern {
            id: &lead.id,
            entry: lead.entry.id,
            author: problem.names(),
            severity: lead.severity.word(),
            html,
        })
    });
    concerns.collect()
}
