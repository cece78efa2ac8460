//! The decisions behind a file: those whose context, links, diff or citations cover it.

use std::collections::BTreeSet;

use serde::Serialize;

use super::citations::{NO_FILE, citations, names};
use super::list::Listing;
use super::scan::{Archive, Found};
use super::scope::{Scope, linked_scopes, named_scope};
use crate::document::Document;
use crate::error::{Context, Result};
use crate::providers::cut;
use crate::rules::outcome::{Outcome, outcome};
use crate::rules::template::RECORDED;
use crate::store::{Discussion, review};
use crate::text::path::{GLOB_SIGNS, joined};

#[derive(Debug, Clone, Serialize)]
pub struct Reason {
    #[serde(flatten)]
    pub listing: Listing,
    /// `context`, `link`, `diff` or `citation`.
    pub via: &'static str,
    /// None while it is undecided.
    pub outcome: Option<Outcome>,
}

/// An earlier decision about the same files.
#[derive(Debug, Clone)]
pub struct Precedent {
    pub path: String,
    pub account: String,
}

impl Archive<'_> {
    /// For a file or folder from the root. Settled discussions come first, the newest on top.
    pub fn why(&self, path: &str) -> Result<Found<Reason>> {
        // As replies cite it, with a line.
        let path = path.split_once(':').filter(|_| !self.repo.exists(path)).map_or(path, |(path, _)| path);
        let mut found = self.covering(&[path.to_owned()], |discussion, via| {
            let state = discussion.state();
            Some(Reason { listing: Listing::of(discussion, &state), via, outcome: outcome(&state) })
        })?;
        found.items.sort_by(|a, b| {
            b.outcome
                .as_ref()
                .map(|outcome| &outcome.entry)
                .cmp(&a.outcome.as_ref().map(|outcome| &outcome.entry))
        });
        Ok(found)
    }

    /// The latest decisions that cover any of these files, for a prompt.
    pub fn precedents(&self, files: &[String], own_path: &str) -> Result<Vec<Precedent>> {
        const SHOWN: usize = 5;
        const TOKENS_EACH: u64 = 800;
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let repo_files = &files[..files.len().min(500)];
        let mut found = self.covering(repo_files, |discussion, _| {
            let state = discussion.state();
            let outcome = outcome(&state).filter(|outcome| {
                discussion.path != own_path
                    && (state.closed.is_none() || outcome.status == RECORDED)
                    && !outcome.outdated
            })?;
            let dissent = outcome
                .dissent
                .iter()
                .filter(|dissent| !dissent.text.is_empty())
                .map(|dissent| format!("\nDissent: {}", dissent.text));
            let proposal = cut(discussion.document.proposal().trim(), TOKENS_EACH);
            let account = format!(
                "An earlier decision about these files: {} on {}. {}\n{proposal}{}",
                outcome.status,
                outcome.date,
                outcome.reason.as_deref().unwrap_or_default(),
                cut(&dissent.collect::<String>(), 200)
            );
            Some((outcome.entry, discussion.path.clone(), account))
        })?;
        found.items.sort_by(|a, b| b.cmp(a));
        // Context is what is committed.
        let head = self.repo.head()?;
        let committed = found
            .items
            .into_iter()
            .filter(|(_, path, _)| head.blob(path).is_some() && !self.repo.is_ignored(path));
        Ok(committed.take(SHOWN).map(|(_, path, account)| Precedent { path, account }).collect())
    }

    fn covering<T: Send>(
        &self,
        paths: &[String],
        read: impl Fn(&Discussion, &'static str) -> Option<T> + Sync,
    ) -> Result<Found<T>> {
        let is_folder = |path: &String| self.repo.root().join(path).is_dir();
        // A link ends in the file's name or a folder's, and a citation or a changed file in the file's.
        let names: BTreeSet<String> =
            paths.iter().flat_map(|path| path.split('/')).map(regex::escape).collect();
        let end = if paths.iter().any(is_folder) { "" } else { r#"/?(?:[)#?>`\r\n]|:[0-9]| ["'(])"# };
        let sign = format!(r"(?:{}){end}|\]\([^):]*%", Vec::from_iter(names).join("|"));
        let sign = regex::Regex::new(&sign).context("the path")?;
        // Most discussions have neither that nor a likely `context`, and their threads are not read.
        let may_cover = |source: &str| {
            sign.is_match(source)
                || Document::preset(source)
                    .is_ok_and(|settings| settings.context.iter().any(|pattern| may_match(pattern, paths)))
        };
        self.scan(may_cover, |discussion, source| {
            read(&discussion, how_covered(&discussion, paths, || sign.is_match(source))?)
        })
    }
}

/// Compiling a pattern costs far more than comparing its fixed start.
fn may_match(pattern: &str, paths: &[String]) -> bool {
    let fixed = joined("", pattern.split(GLOB_SIGNS).next().unwrap_or_default()).unwrap_or_default();
    paths.iter().any(|path| path.starts_with(&fixed) || fixed.starts_with(path))
}

fn how_covered(
    discussion: &Discussion,
    paths: &[String],
    has_sign: impl Fn() -> bool,
) -> Option<&'static str> {
    let lies_in = |inner: &str, folder: &str| {
        folder.is_empty() || inner.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    };
    let covers = |scope: Scope| paths.iter().any(|path| scope.covers(path) || lies_in(&scope.written, path));
    let document = &discussion.document;
    let cites = |body: &str| {
        let mut real = citations(body).into_iter().filter(|cited| !body[cited.end..].starts_with(NO_FILE));
        real.any(|cited| paths.iter().any(|path| names(cited.path, path) || lies_in(cited.path, path)))
    };
    let likely = document.settings.context.iter().filter(|pattern| may_match(pattern, paths));
    if likely.filter_map(|pattern| named_scope(pattern).ok()?).any(covers) {
        Some("context")
    } else if !has_sign() {
        None
    } else if paths.iter().any(|path| review::lists(document, path)) {
        Some("diff")
    } else if linked_scopes(&discussion.path, document).into_iter().any(covers) {
        Some("link")
    } else {
        (cites(document.proposal()) || document.entries.iter().any(|entry| cites(&entry.body)))
            .then_some("citation")
    }
}
