//! Reading a merge request's notes as comments, conversations and reviews.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use super::talk::{Comment, Conversation, Place, Review, ReviewState, Talk, User};

const APPROVED: &str = "approved this merge request";
const UNAPPROVED: &str = "unapproved this merge request";
const RESET: [&str; 2] = ["reset approvals from ", " by pushing to the branch"];

#[derive(Clone, Deserialize)]
pub struct WireUser {
    id: i64,
    pub username: String,
}

impl From<WireUser> for User {
    fn from(user: WireUser) -> Self {
        Self { id: user.id, login: user.username }
    }
}

#[derive(Deserialize)]
pub struct Discussion {
    id: String,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    author: WireUser,
    body: String,
    system: bool,
    /// Hidden from those who may only read, and so no part of a public record.
    #[serde(default)]
    internal: bool,
    created_at: Timestamp,
    updated_at: Timestamp,
    position: Option<Position>,
    resolved_by: Option<WireUser>,
}

#[derive(Clone, Deserialize)]
struct Position {
    head_sha: Option<String>,
    new_path: Option<String>,
    old_path: Option<String>,
    new_line: Option<usize>,
    old_line: Option<usize>,
}

#[derive(Deserialize)]
pub struct Approvals {
    approved_by: Vec<Approver>,
}

#[derive(Deserialize)]
struct Approver {
    user: WireUser,
}

#[derive(Deserialize)]
pub struct Version {
    head_commit_sha: Option<String>,
    created_at: Timestamp,
}

impl Note {
    fn read(self) -> Comment {
        Comment {
            id: self.id,
            author: self.author.into(),
            body: self.body,
            created: self.created_at,
            // These times have milliseconds, and saving a new note may touch it again.
            edited: self.updated_at.duration_since(self.created_at) >= SignedDuration::from_secs(1),
        }
    }

    /// Whether it tells of a push that took this user's approval away.
    fn resets(&self, user: &WireUser) -> bool {
        let names = self.body.strip_prefix(RESET[0]).and_then(|rest| rest.strip_suffix(RESET[1]));
        names.is_some_and(|names| {
            names.split([' ', ',']).any(|name| name.strip_prefix('@') == Some(&user.username))
        })
    }
}

/// `page` is the merge request's own.
pub fn read(discussions: Vec<Discussion>, approvals: Approvals, versions: &[Version], page: &str) -> Talk {
    let mut talk = Talk::default();
    let mut events = Vec::new();
    for Discussion { id, notes } in discussions {
        let (system, said): (Vec<Note>, Vec<Note>) = notes.into_iter().partition(|note| note.system);
        events.extend(system);
        let mut said = said.into_iter().filter(|note| !note.internal);
        let Some(first) = said.next() else { continue };
        let Some(position) = first.position.clone() else {
            talk.comments.extend([first].into_iter().chain(said).map(Note::read));
            continue;
        };
        talk.conversations.push(Conversation {
            place: Place {
                path: position.new_path.or(position.old_path).unwrap_or_default(),
                commit: position.head_sha,
                line: position.new_line.or(position.old_line),
                is_old: position.new_line.is_none(),
            },
            url: format!("{page}#note_{}", first.id),
            is_resolved: first.resolved_by.is_some(),
            resolver: first.resolved_by.clone().map(User::from),
            first: first.read(),
            replies: said.map(Note::read).collect(),
            handle: id,
        });
    }
    talk.comments.sort_by_key(|comment| comment.id);
    events.sort_by_key(|note| note.id);
    Talk { reviews: reviews(&events, approvals, versions), ..talk }
}

/// GitLab does not say which commit was approved. Its system notes say when, and the merge
/// request's versions say what the head was then.
fn reviews(events: &[Note], approvals: Approvals, versions: &[Version]) -> Vec<Review> {
    let stands = |user: &WireUser| approvals.approved_by.iter().any(|approver| approver.user.id == user.id);
    let review = |(place, note): (usize, &Note)| {
        let is_about_approver = |later: &&Note| {
            later.resets(&note.author)
                || (later.author.id == note.author.id && [APPROVED, UNAPPROVED].contains(&&*later.body))
        };
        let state = match &*note.body {
            "requested changes" => ReviewState::ChangesRequested,
            APPROVED => match events[place + 1..].iter().find(is_about_approver) {
                Some(later) if later.resets(&note.author) => ReviewState::Approved,
                None if stands(&note.author) => ReviewState::Approved,
                _ => ReviewState::Dismissed,
            },
            _ => return None,
        };
        let earlier = versions.iter().filter(|version| version.created_at < note.created_at);
        let seen = earlier.max_by_key(|version| version.created_at);
        let comment = Comment {
            id: note.id,
            author: note.author.clone().into(),
            body: String::new(),
            created: note.created_at,
            edited: false,
        };
        Some(Review { comment, state, commit: seen.and_then(|version| version.head_commit_sha.clone()) })
    };
    events.iter().enumerate().filter_map(review).collect()
}
