//! Changes that no panel judges, and that would weaken the gate or the record once merged.
//! Each needs the approval of a writer who saw it.

use std::collections::BTreeSet;

use clap::ValueEnum;

use super::branch::Branch;
use super::trust::{Ledger, Trusted, nobody};
use super::workflows::Target;
use crate::document::Document;
use crate::error::Result;
use crate::repo::Oid;
use crate::text::{clean, digest, hex};

#[derive(Debug, Clone)]
pub struct Change {
    /// What the pull request does, as in "It removes a.md".
    pub what: String,
    /// The same for the same change in another commit.
    pub identity: String,
}

impl Change {
    fn new(what: String, content: &str) -> Self {
        Self { identity: hex(&digest(&[&what, content])[..16]), what }
    }
}

pub struct Guard<'a> {
    pub branch: &'a Branch<'a>,
    pub ledger: &'a Ledger,
    pub paths: &'a BTreeSet<String>,
    /// The discussions that no vote will decide: closed ones, and those with no vote left.
    pub unvoted: BTreeSet<String>,
}

impl Guard<'_> {
    pub fn changes(&self, commit: Oid) -> Result<Vec<Change>> {
        let changed = self.branch.changed_paths(commit)?;
        let mut changes = Vec::new();
        for path in changed.iter().filter(|path| is_rule(path)) {
            changes.push(Change::new(
                format!("changes the gate's rules in {path}"),
                &self.branch.scratch.tree_entry(commit, path)?,
            ));
        }
        for path in self.branch.subjects(commit)?.ended.difference(self.paths) {
            let content = self.branch.scratch.tree_entry(commit, path)?;
            changes.push(Change::new(format!("marks {path} as no longer in force"), &content));
        }
        let successions = self.ledger.successions();
        for path in self.paths {
            match self.branch.document(commit, path) {
                Ok(Some(mut document)) => {
                    // A writer has asked for these links.
                    let is_asked = |old: &String| successions.contains(&(old.clone(), path.clone()));
                    document.settings.supersedes.retain(|old| !is_asked(old));
                    changes.extend(
                        self.ledger
                            .with(path, |trusted| self.departures(commit, path, trusted, &document))
                            .unwrap_or_default(),
                    );
                }
                // A commit from before the base got the file does not remove it.
                Ok(None) if changed.contains(path) || self.branch.on_base(path)?.is_none() => {
                    changes.push(Change::new(format!("removes {path} with its votes"), ""));
                }
                // A file that cannot be read holds the gate by itself.
                Ok(None) | Err(_) => {}
            }
        }
        Ok(changes)
    }

    /// How the file differs from what the gate counts.
    fn departures(&self, commit: Oid, path: &str, trusted: &Trusted, document: &Document) -> Vec<Change> {
        let mut changes = Vec::new();
        if let Some(old) = &trusted.thread.moved_from {
            changes.push(Change::new(format!("moves {old} to {path}"), ""));
        }
        if self.unvoted.contains(path) {
            let entries = trusted.is_code_review().then(|| Vec::from_iter(trusted.entries().into_values()));
            let revision = self.branch.revision(commit, path, entries.as_deref()).unwrap_or_default();
            changes.push(Change::new(format!("changes {path}, which no vote decides"), &revision));
        }
        let wanted = &document.settings;
        // No revision covers this setting, so a vote on the text is none on it.
        let agreed =
            self.branch.on_base(path).ok().flatten().map(|base| base.settings.supersedes).unwrap_or_default();
        for old in wanted.supersedes.iter().filter(|old| !agreed.contains(old)) {
            changes.push(Change::new(format!("has {path} supersede {old}"), ""));
        }
        // A document that is adopted here has no template yet.
        if !wanted.template.is_empty() && trusted.settings(wanted) != *wanted {
            let asked =
                format!("{:?}", (&wanted.template, &wanted.participants, &wanted.context, &wanted.range));
            changes.push(Change::new(format!("has other settings in {path} than the base allows"), &asked));
        }
        let present: BTreeSet<_> = document.entries.iter().map(|entry| entry.id).collect();
        for entry in trusted.base_entries().iter().filter(|entry| !present.contains(&entry.id)) {
            changes
                .push(Change::new(format!("deletes entries of the base from {path}"), &entry.id.to_string()));
        }
        let known = trusted.entries();
        let foreign = document
            .entries
            .iter()
            .filter(|entry| !known.get(&entry.id).is_some_and(|known| known.is_unchanged_in(entry)));
        // Typed text keeps its identity when it is made an entry.
        let said = foreign
            .map(|entry| if entry.author == nobody() { entry.body.clone() } else { entry.raw.clone() });
        for text in said.chain(document.typed.iter().map(|typed| typed.text.clone())) {
            changes.push(Change::new(
                format!("adds entries to {path} that count for nothing here"),
                &clean(&text),
            ));
        }
        changes
    }
}

fn is_rule(path: &str) -> bool {
    path.split('/').next().is_some_and(|top| top.eq_ignore_ascii_case(".discuss"))
        || Target::value_variants().iter().any(|target| target.path() == path)
}
