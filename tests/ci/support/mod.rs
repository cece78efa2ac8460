//! What the tests share: real git, the real binary, a scripted panel, and mocks of two forges.

pub mod desk;
mod github;
mod gitlab;
pub mod mock;
pub mod pull;

pub const FILE: &str = "discussions/cache.md";
pub const PANEL: [&str; 3] = ["architect", "security", "pragmatist"];

/// A discussion as `new` leaves it.
pub fn discussion(proposal: &str) -> String {
    format!(
        "---\ntitle: Cache\ndiscuss:\n  format: 1\n  thread: abc123\n  template: review\n  \
         participants: [architect, security, pragmatist]\n  phase: review\n  status: open\n---\n\n\
         # Cache\n\n{proposal}\n\n<!-- discussion abc123 -->\n## Discussion\n"
    )
}
