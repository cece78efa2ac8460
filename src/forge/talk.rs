//! What is said in a pull request, as all forges have it.

use std::ops::RangeInclusive;

use jiff::Timestamp;

#[derive(Debug, Clone, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct User {
    pub id: i64,
    pub login: String,
}

/// Each list is oldest first.
#[derive(Debug, Clone, Default)]
pub struct Talk {
    /// Those on no line.
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub conversations: Vec<Conversation>,
}

#[derive(Debug, Clone)]
pub struct Comment {
    pub id: u64,
    pub author: User,
    pub body: String,
    pub created: Timestamp,
    /// People with write access can edit anyone's comment, so an edited one has no known author.
    pub edited: bool,
}

#[derive(Debug, Clone)]
pub struct Review {
    /// Its `edited` is looked up only where the body starts with a slash.
    pub comment: Comment,
    pub state: ReviewState,
    /// The commit that was reviewed, where the forge still knows it.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewState {
    /// Also where a push has dismissed it, since nobody has changed their mind.
    Approved,
    ChangesRequested,
    /// By a person.
    Dismissed,
    Commented,
}

/// An inline comment with its replies.
#[derive(Debug, Clone)]
pub struct Conversation {
    pub first: Comment,
    pub replies: Vec<Comment>,
    pub place: Place,
    pub url: String,
    pub is_resolved: bool,
    pub resolver: Option<User>,
    /// What the forge's API knows it by.
    pub(super) handle: String,
}

impl Conversation {
    pub fn comments(&self) -> impl DoubleEndedIterator<Item = &Comment> {
        std::iter::once(&self.first).chain(&self.replies)
    }
}

/// Where a conversation began.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    pub commit: Option<String>,
    /// None for the whole file.
    pub line: Option<usize>,
    /// The line is one of the base's version.
    pub is_old: bool,
}

/// A review that neither approves nor requests changes.
#[derive(Debug, Clone)]
pub struct NewReview {
    pub commit: String,
    pub body: String,
    pub comments: Vec<Inline>,
}

/// A new comment on lines of the diff. A forge with no ranges puts it on the last.
#[derive(Debug, Clone)]
pub struct Inline {
    pub path: String,
    pub old_path: String,
    pub lines: RangeInclusive<usize>,
    /// The last line's number in the base's version, unless it is new.
    pub old_line: Option<usize>,
    pub body: String,
}
