//! A pull request, as all forges have it.

use super::talk::{Conversation, NewReview, Talk, User};
use crate::error::Result;

/// One pull request on a forge, as seen with the job's token.
pub trait Forge {
    /// The login that the token acts as.
    fn own_login(&self) -> Result<String>;
    fn pull(&self) -> Result<Pull>;
    fn can_write(&self, user: &User) -> Result<bool>;
    fn talk(&self) -> Result<Talk>;
    /// Edits the comment `id`, or posts a new one.
    fn write_comment(&self, id: Option<u64>, body: &str) -> Result<()>;
    /// Shows that a comment has been seen.
    fn react(&self, comment: u64, is_inline: bool) -> Result<()>;
    /// False where the forge refuses a comment's place, and has then posted nothing.
    fn post_review(&self, review: &NewReview) -> Result<bool>;
    /// Tells for each whether the forge has taken it.
    fn reply(&self, replies: &[(&Conversation, String)]) -> Result<Vec<bool>>;
    /// Does nothing where the forge's API cannot.
    fn resolve(&self, conversation: &Conversation) -> Result<()>;
    /// Every status that the commit was ever given, in any order.
    fn statuses(&self, commit: &str) -> Result<Vec<PostedStatus>>;
    fn post_status(&self, commit: &str, status: &Status) -> Result<()>;
    fn protection(&self, branch: &str) -> Result<Protection>;
}

#[derive(Debug, Clone)]
pub struct Pull {
    pub open: bool,
    pub is_draft: bool,
    pub author: User,
    pub title: String,
    pub description: String,
    pub base_branch: String,
    pub default_branch: String,
    /// The branch to push to. `None` where it is not in this repository, as for a fork.
    pub head_branch: Option<String>,
}

/// What a branch asks of a pull request before its merge.
#[derive(Debug, Clone, Default)]
pub struct Protection {
    /// The names of the statuses that must succeed, or patterns of them.
    pub statuses: Vec<String>,
    pub approvals: u32,
    /// After a push, an approval has to be given again.
    pub drops_stale_approvals: bool,
    pub needs_signatures: bool,
    pub needs_resolved_conversations: bool,
    pub has_merge_queue: bool,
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
