//! A document together with its template and roster: what the rules need.

use std::sync::Arc;

use super::review::Code;
use crate::catalog::Catalog;
use crate::document::record::Record;
use crate::document::{Document, Entry, OutcomeBlock, Syntax};
use crate::error::Result;
use crate::repo::range::Range;
use crate::rules::outcome::outcome;
use crate::rules::route::{Call, route};
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::rules::{Log, Member, Own, State, Template};

#[derive(Debug, Clone)]
pub struct Discussion {
    /// From the repository's root.
    pub path: String,
    pub document: Document,
    pub template: Arc<Template>,
    pub roster: Arc<Vec<Member>>,
    /// See [`Log::reviewers`].
    pub reviewers: Vec<String>,
    /// The code under review, while its branch is there and unmerged.
    pub range: Option<Range>,
    /// See [`Code::Unknown`].
    pub is_code_unknown: bool,
    /// See [`Log::proposer`].
    pub proposer: Option<String>,
    /// None unless it is a decision record: by its place, its template or its adoption as history.
    pub as_record: Option<AsRecord>,
}

/// What is known of a discussion that is a decision record.
#[derive(Debug, Clone, Default)]
pub struct AsRecord {
    /// The text of the `kep.yaml` beside it.
    pub beside: Option<String>,
    /// See [`crate::rules::Own`].
    pub status: Option<&'static str>,
    pub date: Option<String>,
}

impl Discussion {
    pub(super) fn new(path: &str, mut document: Document, code: Code, catalog: &Catalog) -> Result<Self> {
        document.syntax = Syntax::of_path(path);
        let settings = &document.settings;
        let template = catalog.template(if settings.template.is_empty() {
            DEFAULT_TEMPLATE
        } else {
            &settings.template
        });
        let roster = catalog.roster(&settings.participants)?;
        let discussion = Self {
            path: path.to_owned(),
            template: template.clone().unwrap_or_default(),
            document,
            roster,
            reviewers: Vec::new(),
            is_code_unknown: matches!(code, Code::Unknown),
            range: if let Code::Unmerged(range) = code { Some(range) } else { None },
            proposer: None,
            as_record: None,
        };
        match template {
            // A decision records its own rule, so it outlives its template.
            Err(error) if !discussion.state().is_settled() => Err(error.about(path)),
            _ => Ok(discussion),
        }
    }

    pub fn title(&self) -> String {
        if self.as_record.is_some() { self.record().title() } else { self.document.title(&self.path) }
    }

    pub fn record(&self) -> Record<'_> {
        let beside = self.as_record.as_ref().and_then(|record| record.beside.as_deref());
        Record::read(&self.path, self.document.head(), beside)
    }

    /// False for a record that merely lies among others, and has no thread.
    pub fn is_adopted(&self) -> bool {
        !self.document.settings.thread.is_empty()
    }

    pub fn state(&self) -> State<'_> {
        self.state_of(&self.document.entries, &self.document.revision)
    }

    /// Where it would stand with these entries and this text.
    pub fn state_of<'a>(&'a self, entries: &'a [Entry], revision: &'a str) -> State<'a> {
        State::of(Log {
            entries,
            revision,
            template: &self.template,
            roster: &self.roster,
            reviewers: &self.reviewers,
            proposer: self.proposer.as_deref(),
            own: self.as_record.as_ref().map_or_else(Own::default, |record| Own {
                status: record.status,
                date: record.date.as_deref(),
            }),
        })
    }

    /// The decisions that it supersedes, or will once it is accepted. One that is turned down replaces none.
    pub fn replaces(&self, state: &State<'_>) -> &[String] {
        let is_turned_down = state.decision().is_none() && state.is_turned_down();
        if is_turned_down { &[] } else { &self.document.settings.supersedes }
    }

    /// Whom a turn would call; `named` are the names on its command line.
    pub fn calls(&self, state: &State<'_>, named: &[String], catalog: &Catalog) -> Vec<Call> {
        route(state, named, &|name| catalog.votes(name))
    }

    /// Brings what the file derives from its log in step with it: phase, status, the outcome and
    /// the record's own status. Returns each difference that it found.
    pub fn derive_header(&mut self) -> Result<Vec<String>> {
        let whole_log: Vec<Entry>;
        let state = if self.document.set_aside.is_empty() {
            self.state()
        } else {
            whole_log = self.document.all_entries().into_iter().cloned().collect();
            self.state_of(&whole_log, &self.document.revision)
        };
        let phase = state.phase_name().to_owned();
        let status = state.logged_status().to_owned();
        let open_concerns = (!state.is_settled()).then(|| state.concerns.overview()).flatten();
        let block =
            outcome(&state).map(|outcome| outcome.block(&self.title(), &self.path, self.replaces(&state)));
        let mut differences = self.keep_own_status(&status)?;
        let document = &mut self.document;
        for (name, shown, derived) in [
            ("status", &mut document.settings.status, status),
            ("phase", &mut document.settings.phase, phase),
        ] {
            if *shown != derived {
                differences.push(format!("its header's {name} is {shown}, but its log says {derived}"));
                *shown = derived;
            }
        }
        let words = |block: &OutcomeBlock| {
            (
                block.entry.clone(),
                block
                    .text
                    .split(|c: char| !c.is_alphanumeric())
                    .filter(|word| !word.is_empty())
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        };
        if document.outcome.as_ref().map(words) != block.as_ref().map(words) {
            differences.push("the outcome above its thread is not what its log says".to_owned());
        }
        document.outcome = block;
        document.open_concerns = open_concerns;
        Ok(differences)
    }
}
