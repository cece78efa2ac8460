//! What the tests share: real git, the real binary, a scripted panel, and mocks of two forges.

pub mod desk;
mod github;
mod gitlab;
pub mod mock;
pub mod pull;

pub const FILE: &str = "discussions/cache.md";
pub const SUMMARY: &str = "<!-- git-discuss summary -->";
pub const PANEL: [&str; 3] = ["architect", "security", "pragmatist"];

/// A discussion as `new` leaves it.
pub fn discussion(proposal: &str) -> String {
    format!(
        "---\ntitle: Cache\ndiscuss:\n  format: 1\n  thread: abc123\n  template: review\n  \
         participants: [architect, security, pragmatist]\n  phase: review\n  status: open\n---\n\n\
         # Cache\n\n{proposal}\n\n<!-- discussion abc123 -->\n## Discussion\n"
    )
}

pub const PROPOSAL: &str =
    "Cache responses for a minute.\n\nThe key is the path\nof the request.\n\nNothing is ever evicted.";

/// A reply with a blocker that has an exact edit, and a minor concern.
pub fn objection() -> serde_json::Value {
    serde_json::json!({ "vote": "CHANGES", "concerns": [
        { "text": "Memory grows without bound.", "quote": "Nothing is ever evicted", "severity": "minor" },
        { "text": "One tenant gets another's `Response`.", "severity": "blocker", "quote": "the path of the request",
          "detail": "Two tenants ask for the same path.", "fix": "Add the tenant to the key.",
          "replacement": "the tenant and the path" },
    ] })
}
