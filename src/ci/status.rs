//! The commit status that holds the merge.

use crate::error::Result;
use crate::forge::{Forge, Job, PostedStatus, Pull, State, Status};
use crate::repo::Oid;
use crate::text::one_line;

pub const CONTEXT: &str = "git-discuss";
const DESCRIPTION_LIMIT: usize = 140;

/// A status belongs to a commit. One earned against a lax base must not open another's gate.
fn context(pull: &Pull) -> String {
    let base = &pull.base_branch;
    if *base == pull.default_branch { CONTEXT.to_owned() } else { format!("{CONTEXT}/into/{base}") }
}

pub fn latest(forge: &dyn Forge, pull: &Pull, commit: Oid) -> Result<Option<PostedStatus>> {
    let (posted, context) = (forge.statuses(&commit.to_string())?, context(pull));
    Ok(posted.into_iter().filter(|status| status.context == context).max_by_key(|status| status.id))
}

/// Posts it unless it is there. `before` runs ahead of that write.
pub fn set(
    job: &Job,
    forge: &dyn Forge,
    pull: &Pull,
    commit: Oid,
    (state, reason): (State, &str),
    before: impl Fn() -> Result<()>,
) -> Result<()> {
    // GitHub refuses a description with a character of four bytes.
    let description = one_line(&reason.replace(|c: char| c.len_utf8() == 4, ""), DESCRIPTION_LIMIT);
    let last = latest(forge, pull, commit)?;
    if last.is_some_and(|last| last.description == description && last.success == (state == State::Success)) {
        return Ok(());
    }
    before()?;
    let status =
        Status { context: context(pull), state, description, url: job.run_url.clone(), reference: None };
    forge.post_status(&commit.to_string(), &status)
}
