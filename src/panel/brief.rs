//! Working out what each participant is sent: the markdown for a program, a prompt for a persona.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;

use super::ask::Input;
use super::background::{Background, Subject};
use super::changes::changes_since;
use super::context::{content_at, covered_files, not_sent};
use super::decisions::Decisions;
use super::departures::duties;
use super::diff::FileDiff;
use super::grounds::Division;
use super::panelist::Panelist;
use super::prompt::{Material, Shared, View};
use super::reply::Reply;
use super::setup::Panel;
use super::tags::tagged;
use super::task::{Occasion, Task, addressed};
use crate::archive::Archive;
use crate::archive::scope::scopes;
use crate::error::{Error, Result};
use crate::providers::{ModelId, Provider, cut, estimate_tokens};
use crate::repo::corpus::Corpus;
use crate::repo::{Repo, Snapshot};
use crate::rules::State;
use crate::rules::route::Call;
use crate::store::Discussion;
use crate::text::safe::fenced;
use crate::text::{digest, hex, one_line};

/// A model with a smaller window is told its grounds without their methods.
const WINDOW_FOR_METHODS: u64 = 16_000;
const CHANGES_TOKENS: u64 = 12_000;

/// One input of a call. All calls have one, but those about a diff that is too large for that.
#[derive(Debug, Clone)]
pub struct Part {
    pub input: Input,
    /// The same for the same question about the same code, whatever other participants have said since.
    pub question: String,
}

/// What one participant is sent for a reply.
#[derive(Debug, Clone)]
pub struct Sent {
    pub parts: Vec<Part>,
    /// The changed and linked files that no part holds whole.
    pub unread: Vec<String>,
}

/// Prepares the inputs of one round of calls. What they share is built once.
pub struct Briefing<'a> {
    panel: &'a Panel<'a>,
    pub discussion: &'a Discussion,
    pub state: State<'a>,
    /// The commit that participants read.
    pub snapshot: Snapshot<'a>,
    /// With the files that it lacks.
    markdown: OnceCell<Result<(Arc<str>, Vec<String>)>>,
    diff: OnceCell<Result<Rc<[FileDiff]>>>,
    linked: OnceCell<Result<Vec<String>>>,
    material: OnceCell<Result<Material<'a>>>,
    corpus: OnceCell<Result<Corpus<'a>>>,
    background: OnceCell<Result<Background>>,
    shared: RefCell<HashMap<View<'a>, Vec<Shared>>>,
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
            diff: OnceCell::new(),
            linked: OnceCell::new(),
            material: OnceCell::new(),
            corpus: OnceCell::new(),
            background: OnceCell::new(),
            shared: RefCell::default(),
            changes: RefCell::default(),
            notes: RefCell::default(),
        })
    }

    /// For prompts that are only checked. The background is slow to gather, and takes only the room that is left.
    pub fn without_background(self) -> Self {
        Self { background: OnceCell::from(Ok(Background::default())), ..self }
    }

    /// What was left out of any prompt.
    pub fn notes(&self) -> Vec<String> {
        self.notes.borrow().clone()
    }

    /// The repository's files that any prompt holds.
    pub fn files(&self) -> Vec<String> {
        let shared = self.shared.borrow();
        let diff = self.diff.get().into_iter().flatten().flat_map(|diff| diff.iter());
        let changed = diff.filter(|file| !file.is_unread).map(|file| &file.path);
        let others = shared.values().flatten().flat_map(|shared| shared.files.union(&shared.quoted));
        changed.chain(others).collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// The input for a comment and a vote.
    pub(super) fn for_reply(&self, panelist: &Panelist, call: &Call, occasion: Occasion) -> Result<Sent> {
        let callout = call.callout();
        let (Some(persona), Some(model)) = (panelist.participant.persona(), panelist.model()) else {
            return self.for_program(callout);
        };
        let has_news =
            call.answers.iter().any(|id| self.state.entry(*id).is_some_and(|entry| entry.author.is_caller()));
        // Each lookup would take the embedded engine another minute.
        let with_lookups = model.provider != Provider::Local;
        let window = self.panel.runtime()?.models.input_limit(model);
        let with_methods = with_lookups && window >= WINDOW_FOR_METHODS;
        let division = Division::of(&self.state, &self.panel.store.catalog, self.discussion.range.is_some());
        let task = Task {
            grounds: division.instructions(panelist.name(), persona, with_methods),
            name: panelist.name(),
            persona,
            occasion,
            callout: callout.as_deref(),
            has_news,
            duties: duties(self.discussion, panelist.name(), self.material()?.decisions.are_any()),
            changes: self.changes_for(panelist.name(), window)?,
        };
        let own = self
            .state
            .log
            .entries
            .iter()
            .map(|entry| entry.author.name.as_str())
            .find(|name| *name == panelist.name());
        // The engine's cache does not depend on the schema, so there the schema can demand a vote, which
        // small models otherwise leave out.
        let schema = Reply::schema(
            with_lookups,
            !with_lookups && task.is_vote_due(&self.state),
            self.discussion.range.is_some(),
        );
        let view = View {
            room: 0,
            with_lookups,
            with_votes: false,
            speaker: own.filter(|_| matches!(occasion, Occasion::Debate { .. })),
        };
        self.prompt(model, view, task.write(&self.state), schema)
            .map_err(|error| error.about(format!("@{} ({model})", panelist.name())))
    }

    /// The input for something other than a reply, such as the moderator's summary. That is about the
    /// thread, so a large diff's first part will do.
    pub(super) fn for_assignment(&self, panelist: &Panelist, task: &str, schema: Value) -> Result<Input> {
        let mut sent = match (panelist.participant.persona(), panelist.model()) {
            (Some(persona), Some(model)) => {
                let view = View { room: 0, with_lookups: false, with_votes: true, speaker: None };
                self.prompt(model, view, addressed(panelist.name(), persona, task), schema)
                    .map_err(|error| error.about(format!("@{} ({model})", panelist.name())))?
            }
            _ => self.for_program(Some(task.to_owned()))?,
        };
        let mut input = sent.parts.swap_remove(0).input;
        if let Input::Prompt(request) = &mut input {
            // No other call has this schema, so nothing would read what the vendor charges to keep.
            request.cache_marks.clear();
        }
        Ok(input)
    }

    fn prompt(&self, model: &ModelId, view: View<'a>, task: String, schema: Value) -> Result<Sent> {
        let limit = self.panel.runtime()?.models.input_limit(model);
        // The same room for all tasks of ordinary size keeps their prefix the same.
        let for_task = (limit / 8).max(estimate_tokens(&task) + 200);
        let view = View { room: limit.saturating_sub(for_task), ..view };
        let mut built = self.shared.borrow_mut();
        if let Entry::Vacant(slot) = built.entry(view) {
            // Those who see the votes work on the thread, and review nothing.
            let background = (!view.with_votes).then(|| self.background()).transpose()?;
            let parts = Shared::build(self.material()?, background, &self.state, view)?;
            let divided = (parts.len() > 1).then(|| format!("the diff is sent in {} parts.", parts.len()));
            let left_out: BTreeSet<&String> = parts.iter().flat_map(|shared| &shared.notes).collect();
            let mut notes = self.notes.borrow_mut();
            notes.extend(divided.iter().chain(left_out).map(|note| format!("For {model}: {note}")));
            notes.dedup();
            slot.insert(parts);
        }
        let shared = &built[&view];
        let schema = Arc::new(schema);
        let part = |(number, part): (usize, &Shared)| {
            let task = about_part(number, shared.len()) + &task;
            let question = hex(&digest(&[&task, &part.diff]));
            Part { input: Input::Prompt(part.with_task(task, schema.clone())), question }
        };
        let is_sent = |path: &&String| shared.iter().any(|part| part.files.contains(*path));
        Ok(Sent {
            parts: (1..).zip(shared).map(part).collect(),
            unread: self.unread(self.linked()?.iter().filter(|path| !is_sent(path)))?,
        })
    }

    /// These linked files, and those that the diff does not show.
    fn unread<'p>(&self, linked: impl Iterator<Item = &'p String>) -> Result<Vec<String>> {
        let diff = self.diff()?;
        let changed = diff.iter().filter(|file| file.is_unread).map(|file| file.path.clone());
        Ok(changed.chain(linked.cloned()).collect::<BTreeSet<_>>().into_iter().collect())
    }

    fn for_program(&self, callout: Option<String>) -> Result<Sent> {
        let (markdown, unread) = self.markdown.get_or_init(|| self.markdown()).clone()?;
        Ok(Sent {
            parts: vec![Part { input: Input::Markdown { markdown, callout }, question: String::new() }],
            unread,
        })
    }

    /// A program reads linked files for itself, and is told of those that have no text to read.
    fn markdown(&self) -> Result<(Arc<str>, Vec<String>)> {
        let file = |path: &str, text: &str| format!("=== {}\n{text}", one_line(path, 4096));
        let diff: String = self.diff()?.iter().map(|diff| file(&diff.path, &diff.text)).collect();
        let mut unreadable = Vec::new();
        for path in self.linked()? {
            unreadable.extend(content_at(&self.snapshot, path)?.err().map(|reason| (path, reason)));
        }
        let named: String = unreadable.iter().map(|(path, reason)| file(path, &not_sent(reason))).collect();
        let sections = [("Diff", diff, "diff"), ("Linked files", named, "text")];
        let sections = sections.iter().filter(|(_, text, _)| !text.is_empty());
        let added: String = sections
            .map(|(title, text, language)| format!("## {title}\n\n{}\n\n", fenced(text, language)))
            .collect();

        let mut document = self.discussion.document.clone();
        document.set_aside.clear();
        if !added.is_empty() {
            document.set_proposal(&format!(
                "{}{}\n",
                self.discussion.document.proposal(),
                added.trim_end()
            ))?;
        }
        Ok((document.render()?.into(), self.unread(unreadable.into_iter().map(|(path, _)| path))?))
    }

    fn diff(&self) -> Result<Rc<[FileDiff]>> {
        self.diff.get_or_init(|| self.panel.diff(self.discussion)).clone()
    }

    /// The files that the discussion names or links to.
    fn linked(&self) -> Result<&Vec<String>> {
        let Discussion { path, document, .. } = self.discussion;
        let gather = || {
            let scopes = scopes(path, document).map_err(|error| error.about(path))?;
            let (files, notes) = covered_files(&self.snapshot, &scopes, path);
            self.notes.borrow_mut().extend(notes);
            Ok(files)
        };
        self.linked.get_or_init(gather).as_ref().map_err(Error::clone)
    }

    fn material(&self) -> Result<&Material<'a>> {
        let gather = || {
            let Discussion { path, document, range, .. } = self.discussion;
            let files = self.linked()?.clone();
            let changed = range.iter().flat_map(|range| &range.changes).map(|change| change.path.clone());
            let decisions = self.decisions(&changed.chain(files.clone()).collect::<Vec<_>>())?;
            self.notes.borrow_mut().extend(decisions.notes());
            Ok(Material {
                path,
                document,
                proposal: self.panel.proposal(document),
                snapshot: self.snapshot.clone(),
                diff: self.diff()?,
                files,
                decisions,
            })
        };
        self.material.get_or_init(gather).as_ref().map_err(Error::clone)
    }

    pub(super) fn corpus(&self) -> Result<&Corpus<'a>> {
        self.corpus.get_or_init(|| Corpus::of(&self.snapshot)).as_ref().map_err(Error::clone)
    }

    fn background(&self) -> Result<&Background> {
        let gather = || {
            let proposal = &self.panel.proposal(&self.discussion.document);
            let subject = Subject {
                discussion: self.discussion,
                proposal,
                diff: &self.diff()?,
                linked: self.linked()?,
            };
            Background::gather(&subject, &self.snapshot, self.corpus()?)
        };
        self.background.get_or_init(gather).as_ref().map_err(Error::clone)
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

    /// What has changed since this participant last read, if anything has, in a share of `window`.
    fn changes_for(&self, name: &str, window: u64) -> Result<Option<String>> {
        let last_reply =
            self.state.log.entries.iter().rfind(|entry| entry.is_reply() && entry.author.name == name);
        let Some(read) = last_reply.filter(|reply| reply.revision != self.state.log.revision) else {
            return Ok(None);
        };
        let mut known = self.changes.borrow_mut();
        let changes = match known.entry(&read.revision) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(changes_since(self.panel.store, self.discussion, read)?),
        };
        Ok(Some(cut(changes, CHANGES_TOKENS.min(window / 16))))
    }
}

/// What stands before the task where the diff has several parts.
fn about_part(number: usize, count: usize) -> String {
    if count == 1 {
        return String::new();
    }
    let note = format!(
        "The diff above is part {number} of {count}. You are asked about each part separately, and your \
         strictest vote counts. Judge and vote on this part alone, and list a concern as resolved only if \
         this part shows that it is met."
    );
    tagged("omitted", &[], &note) + "\n"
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
