//! One discussion's pages, laid out for the templates.

use std::cell::OnceCell;

use serde::Serialize;
use serde_json::{Value, json};

use super::chart::Chart;
use super::code::{self, masked_lines};
use super::host::Site;
use super::links::{Part, page_of};
use super::markdown::Renderer;
use super::outcome::Top;
use super::privacy::{public, published, without_comments};
use super::revisions::{Revisions, decided_otherwise, of_text, weave};
use super::theme::Theme;
use super::{notes, thread};
use crate::archive::concerns::Places;
use crate::archive::why::BY_WORDS;
use crate::archive::{Archive, Decision, Listing};
use crate::error::{Error, Result};
use crate::panel::diff::{FileDiff, diff};
use crate::panel::mask::mask;
use crate::repo::Repo;
use crate::rules::State;
use crate::store::Discussion;
use crate::text::path::file_name;

#[derive(Debug, Serialize)]
pub struct Page {
    #[serde(flatten)]
    pub listing: Listing,
    pub page: String,
    /// Settled without a vote, and not in force.
    pub closed: bool,
    pub superseded_by: Option<String>,
}

impl Page {
    fn of(decision: &Decision) -> Self {
        let mut listing = decision.listing.clone();
        listing.title = public(without_comments(&mask(&listing.title)).trim());
        if listing.title.is_empty() {
            listing.title = public(&listing.path);
        }
        Self {
            page: page_of(&listing.path),
            closed: listing.settled && !decision.in_force,
            superseded_by: decision.superseded_by.as_deref().map(|name| without_comments(name).into_owned()),
            listing,
        }
    }
}

/// A discussion, read once for any of its pages.
pub struct Pages<'a> {
    site: &'a Site<'a>,
    repo: &'a Repo,
    discussion: &'a Discussion,
    state: State<'a>,
    decision: Decision,
    revisions: Revisions<'a>,
    texts: OnceCell<Result<Vec<Option<String>>>>,
    pub page: Page,
}

/// The pages that a discussion has beside its main one.
pub fn further_parts(state: &State<'_>) -> Vec<Part> {
    let changes = Revisions::of(&state.log).differ_in_text().then_some(Part::Changes);
    changes.into_iter().chain(decided_otherwise(state).map(|_| Part::Decided)).collect()
}

impl<'a> Pages<'a> {
    pub fn of(site: &'a Site<'a>, repo: &'a Repo, discussion: &'a Discussion) -> Self {
        let state = discussion.state();
        let decision = Decision::of(discussion, site.files, site.exceptions);
        let page = Page::of(&decision);
        let revisions = Revisions::of(&state.log);
        Self { site, repo, discussion, state, decision, revisions, texts: OnceCell::new(), page }
    }

    /// `controls` is what a server's buttons need to know.
    pub fn render(&self, part: Part, controls: &Value) -> Result<String> {
        let (template, view) = match part {
            Part::Main => ("discussion.html", self.main(true)?.0),
            Part::Changes => ("changes.html", self.changes()?),
            Part::Decided => ("decided.html", self.decided()?),
            Part::Diff => ("diff.html", self.diff()?),
        };
        self.fill(template, view, controls)
    }

    /// The main page, and the text that the search looks through.
    pub(super) fn with_text(&self) -> Result<(String, String)> {
        let (view, text) = self.main(true)?;
        Ok((self.fill("discussion.html", view, &Value::Null)?, text))
    }

    pub fn text(&self) -> Result<String> {
        Ok(self.main(false)?.1)
    }

    fn fill(&self, template: &str, view: Value, controls: &Value) -> Result<String> {
        let name = |part: Part| file_name(&part.beside(&self.page.page)).to_owned();
        let further = |part: Part| self.site.host.has_revisions().then(|| name(part));
        let mut whole = json!({
            "page": self.page,
            "revision": self.revisions.number(self.state.log.revision),
            "main_url": name(Part::Main),
            "changes_url": further(Part::Changes).filter(|_| self.revisions.differ_in_text()),
            "decided_url": decided_otherwise(&self.state).and(further(Part::Decided)),
            "diff_url": (self.site.host.is_live() && self.discussion.range.is_some()).then(|| name(Part::Diff)),
            "is_code_review": !self.discussion.document.settings.range.is_empty(),
            "controls": controls,
        });
        whole["view"] = view;
        self.site.theme.render(template, &whole).map_err(|error| error.about(&self.discussion.path))
    }

    fn with_renderer<T>(
        &self,
        render: impl FnOnce(&mut Renderer<'_>, &Places<'_>) -> Result<T>,
    ) -> Result<T> {
        let places = Places::new(self.repo, self.discussion);
        let spoken = self.state.log.entries.iter().filter_map(|entry| entry.author.email.as_deref());
        let mut people: Vec<&str> =
            spoken.chain(self.state.log.reviewers.iter().map(String::as_str)).collect();
        people.sort_unstable();
        people.dedup();
        render(&mut Renderer::new(self.site, self.repo, &self.discussion.path, &places, &people), &places)
    }

    fn main(&self, is_shown: bool) -> Result<(Value, String)> {
        let Self { state, revisions, discussion, .. } = self;
        let title = &self.page.listing.title;
        self.with_renderer(|renderer, places| {
            if !is_shown {
                renderer.draw_nothing();
            }
            let mut notes = notes::of(state, places, renderer)?;
            let of_notes = std::mem::take(&mut renderer.text);
            let written = discussion.document.proposal();
            let shown = renderer.shown_to_readers(written);
            if shown != written {
                notes.placed.iter_mut().for_each(|note| note.follow_masking(written, &shown));
            }
            let proposal = renderer.proposal(&shown, title, &notes.placed)?;
            let thread = thread::posts(state, revisions, renderer)?;
            let mut names: Vec<&str> =
                thread.iter().filter_map(|post| Some(post.who.as_ref()?.name)).collect();
            names.sort_unstable();
            names.dedup();
            let text = [&renderer.text, &of_notes, title, &discussion.path, &names.join(" ")];
            let text = published(&text.map(String::as_str).join(" "));
            let top = Top::of(&self.decision, state, revisions, renderer)?;
            let view = json!({
                "top": top,
                "proposal": proposal,
                "has_margin": !notes.placed.is_empty(),
                "unplaced": notes.unplaced,
                "cited": renderer.cited,
                "thread": thread,
                "chart": Chart::of(state, revisions),
            });
            Ok((view, text))
        })
    }

    /// The proposal at the revision with this number, if a commit or the work tree has it.
    fn text_at(&self, number: usize) -> Result<Option<&str>> {
        let Discussion { path, document, .. } = self.discussion;
        let read = || {
            let revisions: Vec<&str> =
                self.revisions.all.iter().map(|(revision, _)| of_text(revision)).collect();
            let today = (of_text(self.state.log.revision), document.proposal());
            self.repo.proposals(path, self.site.host.known_versions(path), &revisions, today)
        };
        Ok(self.texts.get_or_init(read).as_ref().map_err(Error::clone)?[number - 1].as_deref())
    }

    fn changes(&self) -> Result<Value> {
        let decided = decided_otherwise(&self.state).map(|entry| self.revisions.number(&entry.revision));
        let (mut texts, mut listed) = (Vec::new(), Vec::new());
        for (number, (_, entry)) in (1..).zip(&self.revisions.all) {
            let text = self.text_at(number)?;
            listed.push(json!({
                "number": number,
                "at": entry.map(|entry| &entry.at),
                "is_kept": text.is_some(),
                "is_decided": decided == Some(number),
            }));
            texts.extend(text.map(|text| (number, text)));
        }
        Ok(json!({"revisions": listed, "lines": weave(&texts)?}))
    }

    fn decided(&self) -> Result<Value> {
        let entry = decided_otherwise(&self.state)
            .ok_or_else(|| Error::not_found("no other text than today's has been decided"))?;
        let text = self.text_at(self.revisions.number(&entry.revision))?;
        self.with_renderer(|renderer, _| {
            let proposal = text.map(|text| renderer.proposal(&mask(text), &self.page.listing.title, &[]));
            Ok(json!({
                "proposal": proposal.transpose()?,
                "cited": renderer.cited,
                "at": entry.at,
                "revision": self.revisions.number(&entry.revision),
            }))
        })
    }

    /// As the reviewers are sent it.
    fn diff(&self) -> Result<Value> {
        let Discussion { path, range, .. } = self.discussion;
        let range =
            range.as_ref().ok_or_else(|| Error::not_found("no code of this clone is under review here"))?;
        let view = |file: FileDiff| json!({"path": file.path, "lines": code::of_diff(&file.text)});
        Ok(diff(self.repo, range, path)?.into_iter().map(view).collect())
    }
}

/// A whole file of the last commit, masked, with the decisions that cover it. Only a server shows one.
pub fn of_code(theme: &Theme, archive: Archive<'_>, path: &str) -> Result<String> {
    let text = archive.repo.head()?.text(path)?.filter(|_| !archive.repo.is_ignored(path));
    let text = text.ok_or_else(|| Error::not_found(format!("the last commit has no text file {path}")))?;
    let covering = archive.why(&[path.to_owned()])?.items.into_iter().filter(|reason| reason.via != BY_WORDS);
    let pages: Vec<Page> = covering.map(|reason| Page::of(&reason.decision)).collect();
    theme.render("code.html", &json!({"path": path, "pages": pages, "lines": masked_lines(&text)}))
}
