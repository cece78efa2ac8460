//! Working out what each participant is sent: the markdown for a program, a prompt for a persona.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::ask::Input;
use super::context::{covered_files, patch};
use super::decisions::Decisions;
use super::panelist::Panelist;
use super::prompt::{Material, Shared, View};
use super::reply::Reply;
use super::setup::Panel;
use super::task::{Occasion, Task, addressed};
use crate::archive::Archive;
use crate::archive::scope::scopes;
use crate::error::{Error, Result};
use crate::providers::{ModelId, Provider, estimate_tokens};
use crate::repo::{Repo, Snapshot};
use crate::rules::State;
use crate::rules::route::Call;
use crate::store::Discussion;
use crate::text::safe::fenced;

/// Prepares the inputs of one round of calls. What they share is built once.
pub struct Briefing<'a> {
    panel: &'a Panel<'a>,
    pub discussion: &'a Discussion,
    pub state: State<'a>,
    /// The commit that participants read.
    pub snapshot: Snapshot<'a>,
    markdown: OnceCell<Result<Arc<str>>>,
    material: OnceCell<Result<Material<'a>>>,
    shared: RefCell<HashMap<View<'a>, Shared>>,
    changes: RefCell<HashMap<&'a str, String>>,
    notes: RefCell<Vec<String>>,
}

impl<'a> Briefing<'a> {
    pub fn new(panel: &'a Panel<'a>, discussion: &'a Discussion) -> Result<Self> {
        Ok(Self {
            snapshot: snapshot_of(&panel.store.repo, discussion)?,
            panel,
            discussion,
            state: discussion.state(),
            markdown: OnceCell::new(),
            material: OnceCell::new(),
            shared: RefCell::default(),
            changes: RefCell::default(),
            notes: RefCell::default(),
        })
    }

    /// What was left out of any prompt.
    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    /// The repository's files that any prompt holds.
    pub fn files(&self) -> Vec<String> {
        let shared = self.shared.borrow();
        shared.values().flat_map(|shared| shared.files.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The input for a comment and a vote.
    pub(super) fn for_reply(&self, panelist: &Panelist, call: &Call, occasion: Occasion) -> Result<Input> {
        let callout = call.callout();
        let (Some(persona), Some(model)) = (panelist.participant.persona(), panelist.model()) else {
            return self.for_program(callout);
        };
        let has_news =
            call.answers.iter().any(|id| self.state.entry(*id).is_some_and(|entry| entry.author.is_caller()));
        let task = Task {
            name: panelist.name(),
            persona,
            occasion,
            callout: callout.as_deref(),
            has_news,
            changes: self.changes_for(panelist.name())?,
        };
        let own = self
            .state
            .log
            .entries
            .iter()
            .map(|entry| entry.author.name.as_str())
            .find(|name| *name == panelist.name());
        // Each lookup would take the embedded engine another minute. Its cache does not depend on the
        // schema, so there the schema can demand a vote, which small models otherwise leave out.
        let with_lookups = model.provider != Provider::Local;
        let schema = Reply::schema(with_lookups, !with_lookups && task.is_vote_due(&self.state));
        let view = View {
            room: 0,
            with_lookups,
            with_votes: false,
            speaker: own.filter(|_| matches!(occasion, Occasion::Debate { .. })),
        };
        self.prompt(model, view, task.write(&self.state), schema)
            .map_err(|error| error.about(format!("@{} ({model})", panelist.name())))
    }

    /// The input for something other than a reply, such as the moderator's summary.
    pub(super) fn for_assignment(&self, panelist: &Panelist, task: &str, schema: Value) -> Result<Input> {
        let (Some(persona), Some(model)) = (panelist.participant.persona(), panelist.model()) else {
            return self.for_program(Some(task.to_owned()));
        };
        let view = View { room: 0, with_lookups: false, with_votes: true, speaker: None };
        self.prompt(model, view, addressed(panelist.name(), persona, task), schema)
            .map_err(|error| error.about(format!("@{} ({model})", panelist.name())))
    }

    fn prompt(&self, model: &ModelId, view: View<'a>, task: String, schema: Value) -> Result<Input> {
        let limit = self.panel.runtime()?.models.input_limit(model);
        // The same room for all tasks of ordinary size keeps their prefix the same.
        let for_task = (limit / 8).max(estimate_tokens(&task) + 100);
        let view = View { room: limit.saturating_sub(for_task), ..view };
        let mut built = self.shared.borrow_mut();
        if let Entry::Vacant(slot) = built.entry(view) {
            let shared = Shared::build(self.material()?, &self.state, view)?;
            let mut notes = self.notes.borrow_mut();
            notes.extend(shared.notes.iter().map(|note| format!("For {model}: {note}")));
            notes.dedup();
            slot.insert(shared);
        }
        Ok(Input::Prompt(built[&view].with_task(task, Arc::new(schema))))
    }

    fn for_program(&self, callout: Option<String>) -> Result<Input> {
        let render = || {
            let mut document = self.discussion.document.clone();
            document.set_aside.clear();
            if let Some(range) = &self.discussion.range {
                let parts = range.changes.iter().map(|change| {
                    Ok(format!("=== {}\n{}", change.path, patch(&self.panel.store.repo, range, change)?))
                });
                let diff = fenced(&parts.collect::<Result<String>>()?, "diff");
                document
                    .set_proposal(&format!("{}## Diff\n\n{diff}\n", self.discussion.document.proposal()))?;
            }
            Ok(document.render()?.into())
        };
        Ok(Input::Markdown { markdown: self.markdown.get_or_init(render).clone()?, callout })
    }

    fn material(&self) -> Result<&Material<'a>> {
        let gather = || {
            let Discussion { path, document, range, .. } = self.discussion;
            let (files, notes) = covered_files(
                &self.snapshot,
                &scopes(path, document).map_err(|error| error.about(path))?,
                path,
            );
            self.notes.borrow_mut().extend(notes);
            let changed = range.iter().flat_map(|range| &range.changes).map(|change| change.path.clone());
            let decisions = self.decisions(&changed.chain(files.clone()).collect::<Vec<_>>())?;
            self.notes.borrow_mut().extend(decisions.notes());
            Ok(Material {
                path,
                document,
                snapshot: snapshot_of(&self.panel.store.repo, self.discussion)?,
                range: range.clone(),
                files,
                decisions,
            })
        };
        self.material.get_or_init(gather).as_ref().map_err(Error::clone)
    }

    fn decisions(&self, files: &[String]) -> Result<Rc<Decisions>> {
        let Discussion { path, document, .. } = self.discussion;
        match self.panel.decisions.borrow_mut().entry([path.clone(), document.revision.clone()]) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(slot) => {
                let archive = Archive::of(self.panel.store);
                let candidates = archive.candidates(self.discussion, files, &self.snapshot)?;
                Ok(slot.insert(Rc::new(Decisions::read(candidates, &archive)?)).clone())
            }
        }
    }

    /// The answer to the lookup `decisions`.
    pub(super) fn look_up_decisions(&self, argument: &str, bytes: usize) -> String {
        let archive = Archive::of(self.panel.store);
        let found =
            self.material().and_then(|material| material.decisions.look_up(&archive, argument, bytes));
        found.unwrap_or_else(|error| error.message)
    }

    /// The proposal's diff since this participant last read it, if it has changed.
    fn changes_for(&self, name: &str) -> Result<Option<String>> {
        let last_reply =
            self.state.log.entries.iter().rfind(|entry| entry.is_reply() && entry.author.name == name);
        let Some(read) = last_reply.filter(|reply| reply.revision != self.state.log.revision) else {
            return Ok(None);
        };
        let mut known = self.changes.borrow_mut();
        if !known.contains_key(read.revision.as_str()) {
            known.insert(
                &read.revision,
                Archive::of(self.panel.store).changes_since(self.discussion, read)?.unwrap_or_default(),
            );
        }
        Ok(known.get(read.revision.as_str()).cloned())
    }
}

fn snapshot_of<'a>(repo: &'a Repo, discussion: &Discussion) -> Result<Snapshot<'a>> {
    match (&discussion.range, discussion.document.settings.range.as_str()) {
        (Some(range), _) => repo.snapshot(Some(range.head)),
        (None, "") => repo.head(),
        (None, range) => {
            Err(Error::new(format!("{}: {range} has no changes left to review here", discussion.path))
                .hint("Fetch its branch, or `git discuss close` the review."))
        }
    }
}
