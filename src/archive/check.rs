//! Is a discussion sound, its status backed by its log, and every entry of a base still there?

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::scan::Archive;
use crate::document::{Document, Entry, short_revision};
use crate::error::{Error, Result};
use crate::repo::is_markdown;
use crate::rules::count::count;
use crate::store::Discussion;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Findings {
    pub ok: bool,
    pub checked: usize,
    /// Each starts with its file's path.
    pub problems: Vec<String>,
}

struct Examined<'a> {
    path: String,
    /// Its path in the base.
    base: Option<&'a str>,
    found: Vec<String>,
    /// A review that has the required status, unless its merge shows otherwise.
    may_be_merged: bool,
}

impl Examined<'_> {
    fn problems(&self) -> impl Iterator<Item = String> {
        self.found.iter().map(|problem| format!("{}: {problem}", self.path))
    }
}

/// What is wrong with one discussion.
pub fn problems(discussion: &Discussion, required: Option<&str>) -> Vec<String> {
    let mut problems = match discussion.clone().derive_header() {
        Ok(differences) => differences
            .into_iter()
            .map(|difference| format!("{difference}. `git discuss turn` sets it right."))
            .collect(),
        Err(error) => vec![error.to_string()],
    };
    let typed = discussion.document.typed.iter();
    problems.extend(typed.map(|typed| {
        format!("the text typed at line {} is no comment yet. `git discuss turn` records it.", typed.line)
    }));
    problems.extend(required.and_then(|status| lacks_status(discussion, &status.to_lowercase())));
    problems
}

/// Why the discussion does not have this status, if it does not. A status that it has moved on from counts.
fn lacks_status(discussion: &Discussion, required: &str) -> Option<String> {
    let state = discussion.state();
    let earned =
        state.promotions().filter(|(_, decision)| decision.status == required && !state.is_closed()).last();
    if earned.is_none() && state.status() != required {
        return Some(format!("it is {}, not {required}. {}", state.status(), count(&state).consensus.reason));
    }
    if discussion.is_code_unknown {
        let range = &discussion.document.settings.range;
        return Some(format!(
            "this clone cannot tell whether {range} has changed since. Fetch its base, with history."
        ));
    }
    // The last vote binds the text, also where phases without a vote follow it.
    let (last, _) = state.promotions().last().filter(|_| earned.is_some())?;
    let is_final = !discussion.template.phases_after(&last.phase).any(|phase| phase.voting)
        || state.decision().is_some();
    (is_final && !state.is_current(&last.revision)).then(|| {
        let (revision, status) = (short_revision(&last.revision), state.status());
        let hint = "Vote again, or `git discuss reaffirm` an editorial edit.";
        format!("it has changed since revision {revision} was {status}. {hint}")
    })
}

impl Archive<'_> {
    /// Checks these files, or all discussions if there are none.
    pub fn check(&self, paths: &[String], required: Option<&str>, base: Option<&str>) -> Result<Findings> {
        let bases = base.map(|base| self.discussions_at(base)).transpose()?.unwrap_or_default();
        let by_path: HashMap<&str, &Document> =
            bases.iter().map(|(path, document)| (path.as_str(), document)).collect();
        let moved: Vec<&(String, Document)> =
            bases.iter().filter(|(path, _)| !self.repo.exists(path)).collect();
        let examine = |discussion: Discussion, source: &str| {
            let renamed = || {
                moved
                    .iter()
                    .find(|(_, old)| old.settings.thread == discussion.document.settings.thread)
                    .map(|(path, old)| (path.as_str(), old))
            };
            let base = by_path
                .get_key_value(discussion.path.as_str())
                .map(|(path, old)| (*path, *old))
                .or_else(renamed);
            let mut found = problems(&discussion, required);
            found.extend(base.into_iter().flat_map(|(_, old)| changed_entries(old, source)));
            let is_review = !discussion.document.settings.range.is_empty();
            let may_be_merged = required.is_some() && is_review && found.is_empty();
            Some(Examined { path: discussion.path, base: base.map(|(path, _)| path), found, may_be_merged })
        };
        let (mut results, mut broken) = (Vec::new(), Vec::new());
        if paths.is_empty() {
            let found = self.scan(|_| true, examine)?;
            let continued = found.items.iter().filter_map(|examined| examined.base);
            let continued: HashSet<&str> =
                continued.chain(found.broken.iter().map(|file| &*file.path)).collect();
            let lost =
                bases.iter().filter(|(path, _)| !continued.contains(path.as_str())).map(|(path, _)| {
                    Error::new("the base's discussion is gone")
                        .about(path)
                        .hint("Restore it, and `git discuss close` it instead.")
                });
            broken = found.broken.iter().map(|file| file.error.clone()).chain(lost).collect();
            results = found.items;
        }
        for path in paths {
            match self.repo.read(path).and_then(|source| Ok(examine(self.parse(path, &source)?, &source))) {
                Ok(result) => results.extend(result),
                Err(error) => broken.push(error),
            }
        }
        for Examined { path, found, .. } in results.iter_mut().filter(|examined| examined.may_be_merged) {
            let hint = "Review what was added: `git discuss review BASE..HEAD` takes any range.";
            found.extend(self.merged_otherwise(path)?.map(|problem| format!("{problem} {hint}")));
        }
        let checked = results.len() + broken.len();
        let mut problems: Vec<String> =
            broken.iter().map(Error::to_string).chain(results.iter().flat_map(Examined::problems)).collect();
        problems.extend(
            required
                .filter(|_| checked == 0)
                .map(|status| format!("there is no discussion, so none is {status}.")),
        );
        Ok(Findings { ok: problems.is_empty(), checked, problems })
    }

    /// The discussions that have changed since HEAD left `base`, as they were then. What the base has
    /// gained since is not missing here.
    fn discussions_at(&self, base: &str) -> Result<Vec<(String, Document)>> {
        let tip = self.repo.commit_id(base)?;
        let fork =
            self.repo.commit_id("HEAD").and_then(|head| self.repo.fork_point(tip, head)).unwrap_or(tip);
        let snapshot = self.repo.snapshot(Some(fork))?;
        let mut documents = Vec::new();
        for path in self.repo.changed_since(fork)?.iter().filter(|path| is_markdown(path)) {
            documents.extend(
                snapshot
                    .text(path)?
                    .and_then(|text| Document::parse(&text).ok())
                    .map(|document| (path.clone(), document)),
            );
        }
        Ok(documents)
    }
}

/// Compares the entries as they are written, before `.mailmap` has its say.
fn changed_entries(base: &Document, source: &str) -> Vec<String> {
    let departures =
        Document::parse(source).map(|now| now.departures_from(&base.entries)).unwrap_or_default();
    let problem = |(old, fate): (&Entry, &str)| {
        format!(
            "the base's entry {} ({}) {fate}. Restore it: the thread is only ever appended to.",
            old.id,
            old.headline()
        )
    };
    departures.into_iter().map(problem).collect()
}
