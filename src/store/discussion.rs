//! A document together with its template and roster: what the rules need.

use std::sync::Arc;

use super::review::Code;
use crate::catalog::Catalog;
use crate::document::{Document, Entry, OPEN, OutcomeBlock};
use crate::error::Result;
use crate::repo::range::Range;
use crate::rules::outcome::outcome;
use crate::rules::route::{Call, route};
use crate::rules::template::{DEFAULT_TEMPLATE, RECORDED};
use crate::rules::{Log, Member, State, Template};

#[derive(Debug, Clone)]
pub struct Discussion {
    /// From the repository's root.
    pub path: String,
    pub document: Document,
    pub template: Arc<Template>,
    pub roster: Arc<Vec<Member>>,
    /// The code under review, while its branch is there and unmerged.
    pub range: Option<Range>,
    /// See [`Code::Unknown`].
    pub is_code_unknown: bool,
    /// See [`Log::proposer`].
    pub proposer: Option<String>,
}

impl Discussion {
    pub(super) fn new(path: &str, document: Document, code: Code, catalog: &Catalog) -> Result<Self> {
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
            is_code_unknown: matches!(code, Code::Unknown),
            range: if let Code::Unmerged(range) = code { Some(range) } else { None },
            proposer: None,
        };
        match template {
            // A decision records its own rule, so it outlives its template.
            Err(error) if !discussion.state().is_settled() => Err(error.about(path)),
            _ => Ok(discussion),
        }
    }

    pub fn title(&self) -> String {
        self.document.title(&self.path)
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
            proposer: self.proposer.as_deref(),
        })
    }

    /// Whom a turn would call; `named` are the names on its command line.
    pub fn calls(&self, state: &State<'_>, named: &[String], catalog: &Catalog) -> Vec<Call> {
        route(state, named, &|name| catalog.votes(name))
    }

    /// Brings what the file derives from its log in step with it: phase, status, the outcome and
    /// the template's `status_key`. Returns each difference that it found.
    pub fn derive_header(&mut self) -> Result<Vec<String>> {
        let whole_log: Vec<Entry>;
        let state = if self.document.set_aside.is_empty() {
            self.state()
        } else {
            whole_log = self.document.all_entries().into_iter().cloned().collect();
            self.state_of(&whole_log, &self.document.revision)
        };
        let (phase, status) = (state.phase_name().to_owned(), state.status().to_owned());
        let is_closed = state.closed.is_some();
        let block = outcome(&state).map(|outcome| outcome.block(&self.title()));
        let (document, mut differences) = (&mut self.document, Vec::new());

        // What an adopted record says of itself is history, and stays.
        if let Some(key) = self.template.status_key.as_ref().filter(|_| status != RECORDED) {
            let shown = document.key(key).unwrap_or_default().to_lowercase();
            // While it is open, the author's own word, such as "draft", may stay.
            let claims_more = self.template.earned_statuses().any(|earned| earned == shown)
                || (shown != OPEN && shown == document.settings.status);
            let wanted = if status == OPEN { &self.template.status_open } else { &status };
            // "superseded by ADR-7" says more than the status, and stays.
            let says_it =
                shown.eq_ignore_ascii_case(wanted) || (is_closed && shown.starts_with(wanted.as_str()));
            if !says_it && (status != OPEN || claims_more) {
                differences.push(format!("its `{key}` key says {shown}, but its log says {status}"));
                document.set_key(key, wanted)?;
            }
        }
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
        Ok(differences)
    }
}
