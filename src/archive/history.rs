//! A discussion's past: its commits with how the votes moved, and what changed since someone last spoke.

use serde::Serialize;

use super::scan::Archive;
use crate::document::{Author, Entry};
use crate::error::Result;
use crate::repo::history::Commit;
use crate::store::{Discussion, STATUS_TRAILER, VOTES_HEADING};
use crate::text::changes;

#[derive(Debug, Clone, Serialize)]
pub struct Logged {
    #[serde(flatten)]
    pub commit: Commit,
    /// The votes that this commit cast, changed or made stale.
    pub votes: Vec<String>,
    /// None for a commit that someone made by hand.
    pub status: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Since {
    pub path: String,
    /// The entry with which they last spoke; None if they have not.
    pub since: Option<Entry>,
    pub changed: bool,
    /// Of the proposal. None where no commit has the text that they read.
    pub diff: Option<String>,
    pub entries: Vec<Entry>,
}

impl Archive<'_> {
    /// Newest first.
    pub fn log(&self, path: &str, limit: Option<usize>) -> Result<Vec<Logged>> {
        let logged = |commit: Commit| {
            let listed = commit
                .body
                .lines()
                .skip_while(|line| *line != VOTES_HEADING)
                .skip(1)
                .map_while(|line| line.strip_prefix("- "));
            let votes = listed.filter(|line| line.ends_with(')')).map(str::to_owned).collect();
            let status = commit
                .body
                .lines()
                .rev()
                .find_map(|line| line.strip_prefix(STATUS_TRAILER))
                .map(str::to_owned);
            Logged { commit, votes, status }
        };
        Ok(self.repo.commits_of(path)?.into_iter().take(limit.unwrap_or(usize::MAX)).map(logged).collect())
    }

    pub fn since_last_word(&self, discussion: &Discussion, speaker: &Author) -> Result<Since> {
        let entries = &discussion.document.entries;
        let last = entries.iter().rposition(|entry| entry.author.voter() == speaker.voter());
        let since = last.map(|place| &entries[place]);
        let diff = match since {
            Some(entry) => self.changes_since(discussion, entry)?,
            None => Some(changes::unified("", discussion.document.proposal())),
        };
        Ok(Since {
            path: discussion.path.clone(),
            since: since.cloned(),
            changed: since.is_none_or(|entry| entry.revision != discussion.document.revision),
            diff,
            entries: entries[last.map_or(0, |place| place + 1)..].to_vec(),
        })
    }

    /// The diff of the proposal since this entry's author read it; None where no commit has that text.
    pub fn changes_since(&self, discussion: &Discussion, entry: &Entry) -> Result<Option<String>> {
        if entry.revision == discussion.document.revision {
            return Ok(Some(String::new()));
        }
        let read = self.repo.proposal_read_by(&discussion.path, entry)?;
        Ok(read.map(|old| changes::unified(&old, discussion.document.proposal())))
    }
}
