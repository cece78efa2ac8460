//! A discussion's commits, with how the thread says that the votes moved in each.

use std::collections::HashSet;
use std::rc::Rc;

use serde::Serialize;

use super::scan::Archive;
use crate::document::{Document, Entry, Vote};
use crate::error::Result;
use crate::repo::Oid;
use crate::repo::history::Commit;
use crate::rules::State;
use crate::rules::moves::{self, Change};
use crate::store::{Discussion, load};

#[derive(Debug, Clone, Serialize)]
pub struct Logged {
    #[serde(flatten)]
    pub commit: Commit,
    /// The votes that this commit cast, changed or made stale.
    pub votes: Vec<String>,
    /// None for a commit that adds nothing to the thread, such as an edit by hand.
    pub status: Option<String>,
}

impl Archive<'_> {
    /// Newest first.
    pub fn log(&self, path: &str, limit: Option<usize>) -> Result<Vec<Logged>> {
        let discussion = self.parse(path, &self.repo.read(path)?)?;
        let commits = self.repo.commits_of(path)?;
        let blob =
            |name: &str, path: &str| self.repo.snapshot(self.repo.commit_id(name).ok()).ok()?.blob(path);
        // What one commit starts from is mostly what the next in the list ends with.
        let mut last_read: Option<(Oid, Rc<Document>)> = None;
        let mut read = |blob: Oid| {
            if last_read.as_ref().is_none_or(|(last, _)| *last != blob) {
                let mut document = Document::parse(&self.repo.blob_text(blob).ok()??).ok()?;
                load::apply_mailmap(self.repo, &mut document);
                last_read = Some((blob, Rc::new(document)));
            }
            last_read.as_ref().map(|(_, document)| document.clone())
        };
        let mut log = Vec::new();
        for (place, commit) in commits.iter().enumerate().take(limit.unwrap_or(usize::MAX)) {
            let after = blob(&commit.commit, &commit.path).and_then(&mut read);
            let parent = format!("{}^", commit.commit);
            let mut names = commits[place..].iter().map(|older| &older.path);
            let before = names.find_map(|name| blob(&parent, name).and_then(&mut read));
            log.push(logged(&discussion, commit.clone(), before.as_deref(), after.as_deref()));
        }
        Ok(log)
    }
}

fn logged(
    discussion: &Discussion,
    commit: Commit,
    before: Option<&Document>,
    after: Option<&Document>,
) -> Logged {
    let known: HashSet<u128> =
        before.iter().flat_map(|old| &old.entries).map(|entry| entry.id.nonce()).collect();
    let is_new = |entry: &Entry| !known.contains(&entry.id.nonce());
    let Some(after) = after.filter(|after| before.is_none() || after.entries.iter().any(is_new)) else {
        return Logged { commit, votes: Vec::new(), status: None };
    };
    let line = |entry: &Entry, vote: Vote, change: Change| {
        format!("{}{} {vote}{change}", entry.author.name, entry.author.mark())
    };
    let cast = moves::casts(&after.entries).filter(|(entry, ..)| is_new(entry));
    let earlier = before.map(|before| state_of(discussion, before));
    let set_aside = moves::standings(earlier.as_ref(), &state_of(discussion, after))
        .filter(|(_, change)| matches!(change, Change::Now(_)))
        .map(|(standing, change)| (standing.entry, standing.vote, change));
    let votes = cast.chain(set_aside).map(|(entry, vote, change)| line(entry, vote, change)).collect();
    Logged { commit, votes, status: Some(after.settings.status.clone()) }
}

/// A version is judged on the text that its last entry read.
fn state_of<'a>(discussion: &'a Discussion, version: &'a Document) -> State<'a> {
    discussion.state_of(&version.entries, version.entries.last().map_or("", Entry::revision_after))
}
