//! A pull request, as all forges have it.

use jiff::Timestamp;

use crate::error::Result;

/// One pull request on a forge, as seen with the job's token.
pub trait Forge {
    /// The login that the token acts as.
    fn own_login(&self) -> Result<String>;
    fn pull(&self) -> Result<Pull>;
    fn can_write(&self, user: &User) -> Result<bool>;
    /// Oldest first.
    fn comments(&self) -> Result<Vec<Comment>>;
    /// Edits the comment `id`, or posts a new one.
    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()>;
    /// Approvals, requests for changes and dismissed reviews, oldest first.
    fn reviews(&self) -> Result<Vec<Review>>;
    /// Every status that the commit was ever given, in any order.
    fn statuses(&self, commit: &str) -> Result<Vec<PostedStatus>>;
    fn post_status(&self, commit: &str, status: &Status) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct User {
    pub id: i64,
    pub login: String,
}

#[derive(Debug, Clone)]
pub struct Pull {
    pub open: bool,
    pub author: User,
    pub base_branch: String,
    pub default_branch: String,
    /// The branch to push to. `None` where it is not in this repository, as for a fork.
    pub head_branch: Option<String>,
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
    pub id: u64,
    pub author: User,
    pub state: ReviewState,
    pub body: String,
    /// The commit that was reviewed, where the forge still knows it.
    pub commit: Option<String>,
    pub created: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewState {
    Approved,
    ChangesRequested,
    Dismissed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    // From best to worst, so that the maximum of several is the state of the whole.
    Success,
    Pending,
    Failure,
    Error,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub context: String,
    pub state: State,
    pub description: String,
    pub url: Option<String>,
    /// A label for a commit that is on no branch. GitLab takes no status for one without it.
    pub reference: Option<String>,
}

#[derive(Debug, Clone)]
pub struct PostedStatus {
    /// Greater for later statuses of one commit.
    pub id: u64,
    pub creator: Option<String>,
    pub context: String,
    pub success: bool,
    pub description: String,
}
