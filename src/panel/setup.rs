//! A panel: whom it calls with which model, and who hears of it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::choice::choose;
use super::decisions::Decisions;
use super::diff::{FileDiff, diff};
use super::events::{CallEvent, Callee};
use super::mask::mask;
use super::panelist::Panelist;
use super::runtime::Runtime;
use crate::document::Document;
use crate::error::Result;
use crate::providers::{Effort, ModelId, Signal, Usage};
use crate::repo::range::Change;
use crate::store::{Discussion, Store};
use crate::text::clean;

/// What the user has chosen for a command's calls.
#[derive(Debug, Clone, Default)]
pub struct CallOptions {
    /// From `--model`.
    pub models: Vec<ModelId>,
    /// Dollars for all of the panel's calls; from git config if None.
    pub budget: Option<f64>,
    /// From `--effort`; from git config if None.
    pub effort: Option<Effort>,
}

/// Puts a yes-or-no question to the user.
pub type Consent = Box<dyn Fn(&str) -> bool>;

type Changed = (Vec<Change>, Vec<String>);

pub struct Panel<'s> {
    pub(super) store: &'s Store,
    options: CallOptions,
    pub(super) listener: Arc<dyn Fn(CallEvent) + Send + Sync>,
    /// Asked before a download, and on a first run. Without it, only a model that the user named is downloaded.
    pub(super) consent: Option<Consent>,
    cancel: CancellationToken,
    runtime: OnceCell<Runtime>,
    /// The downloads that the user has agreed to.
    pub(super) agreed: RefCell<Vec<ModelId>>,
    /// What the user took of the programs that a first run offered.
    pub(super) accepted: OnceCell<Option<ModelId>>,
    /// By path and revision. Finding them takes a scan of all discussions, and a command may brief participants many times.
    pub(super) decisions: RefCell<HashMap<[String; 2], Rc<Decisions>>>,
    /// The last proposal that was sent, as written and masked.
    masked: RefCell<(String, Rc<str>)>,
    /// The same for the changes of a code review, and the other files that it names.
    diff: RefCell<(Changed, Rc<[FileDiff]>)>,
}

impl<'s> Panel<'s> {
    pub fn new(
        store: &'s Store,
        options: CallOptions,
        listener: Arc<dyn Fn(CallEvent) + Send + Sync>,
        consent: Option<Consent>,
        cancel: CancellationToken,
    ) -> Self {
        Self {
            store,
            options,
            listener,
            consent,
            cancel,
            runtime: OnceCell::new(),
            agreed: RefCell::default(),
            accepted: OnceCell::new(),
            decisions: RefCell::default(),
            masked: RefCell::default(),
            diff: RefCell::default(),
        }
    }

    pub fn has_named_models(&self) -> bool {
        !self.options.models.is_empty()
    }

    /// `roster` decides which of several `--model`s a member gets.
    pub fn panelist(&self, name: &str, roster: &[String]) -> Result<Panelist> {
        let catalog = &self.store.catalog;
        let participant = catalog.participant(name)?;
        let is_persona =
            |member: &&String| catalog.participant(member).is_ok_and(|member| member.persona().is_some());
        let place = roster.iter().filter(is_persona).position(|member| member == name).unwrap_or(0);
        let choice = participant
            .persona()
            .map(|persona| choose(name, persona, place, &self.options.models, self.store.repo.config()?))
            .transpose()?;
        Ok(Panelist { participant, choice: choice.map(|choice| self.offer_instead(choice)).transpose()? })
    }

    /// As a model may see it.
    pub(super) fn proposal(&self, document: &Document) -> Rc<str> {
        let mut known = self.masked.borrow_mut();
        if known.0 != document.proposal() {
            *known = (document.proposal().to_owned(), mask(&clean(document.proposal())).into());
        }
        known.1.clone()
    }

    /// Empty unless it is a code review.
    pub(super) fn diff(&self, Discussion { path, range, .. }: &Discussion) -> Result<Rc<[FileDiff]>> {
        let Some(range) = range else { return Ok(Rc::default()) };
        let others = range.records.iter().filter(|record| *record != path).cloned().collect();
        let changed = (range.changes.clone(), others);
        let mut known = self.diff.borrow_mut();
        if known.0 != changed {
            *known = (changed, diff(&self.store.repo, range, path)?.into());
        }
        Ok(known.1.clone())
    }

    pub fn runtime(&self) -> Result<&Runtime> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let runtime = Runtime::new(self.store.repo.config()?, self.options.budget, self.options.effort)?;
        Ok(self.runtime.get_or_init(|| runtime))
    }

    /// Runs calls to their end, or until the panel is cancelled.
    pub fn wait_for<T>(&self, calls: impl Future<Output = T>) -> Result<T> {
        self.runtime()?.wait_for(calls, &self.cancel)
    }

    /// How many requests have gone to models.
    pub fn requests(&self) -> usize {
        self.runtime.get().map_or(0, |runtime| runtime.budget.requests())
    }

    /// What the requests after the first `skipped` have used, also those that failed.
    pub fn spent_after(&self, skipped: usize) -> Usage {
        self.runtime.get().map(|runtime| runtime.budget.spent_after(skipped)).unwrap_or_default()
    }

    /// Says where the text goes, before it is sent.
    pub(super) fn announce(&self, panelists: &[&Panelist]) {
        let callee = |panelist: &&Panelist| Callee {
            participant: panelist.name().to_owned(),
            destination: panelist.destination(),
            is_model: panelist.model().is_some(),
        };
        (self.listener)(CallEvent::Calling(panelists.iter().map(callee).collect()));
    }

    pub(super) fn signal(&self, panelist: &Panelist, signal: Signal) {
        (self.listener)(CallEvent::Signal { participant: panelist.name().to_owned(), signal });
    }

    pub(super) fn announce_answer(&self, panelist: &Panelist, result: &str) {
        (self.listener)(CallEvent::Answered {
            participant: panelist.name().to_owned(),
            result: result.to_owned(),
        });
    }
}
