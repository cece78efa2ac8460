//! A reviewed proposal, with replies laid out as models write them.

use serde_json::json;

use crate::support::vendor::Vendor;
use crate::support::{DOC, Scratch, column};

pub const TEXT: &str = "# Cache API responses

Keep each response for **sixty seconds**, keyed by
its `path` alone.

## Rollout

1. It is safe to retry.
2. Switch it on for [everyone](https://example.invalid/plan) at once. It is safe to retry.
";

pub struct Review {
    pub scratch: Scratch,
    pub vendor: Vendor,
}

impl Review {
    /// Before its first turn.
    pub fn start() -> Self {
        let mut scratch = Scratch::new();
        let vendor = Vendor::start(&mut scratch);
        scratch.commit(
            "src/cache.rs",
            "// above\nfn key(request: &Request) -> String {\n    request.path.clone()\n}\n\
             const TOKEN: &str = \"ghp_0123456789abcdefghijABCDEFGHIJ012345\";\n// far below\n",
        );
        scratch.start_personas(&["ann"], TEXT);
        let reply = json!({
            "concerns": [{
                "text": "One tenant's response is served to another, since the key of `HashMap<String, Vec<u8>>` has no tenant.",
                "detail": "**What happens**\n\n1. Tenant A asks for `/orders`.\n2. Tenant B asks within a minute.\n\n\
                           ```rust\nlet hit = cache.get(&key(&request));\n```\n\n<img src=x onerror=\"document.title='ran'\">",
                "evidence": [{"path": "src/cache.rs", "line": 2, "quote": "request.path.clone()"}],
                "quote": "sixty seconds, keyed by its path alone",
                "fix": "Add the tenant's id to the key.",
                "severity": "blocker",
            }],
            "comment": "### Summary\n\nThe idea is sound — *but* see the concern.\n\n| Case | Result |\n|---|---|\n| Two tenants | leak |",
            "vote": "CHANGES",
        });
        vendor.script("ann", &[json!(format!("```json\n{reply:#}\n```"))]);
        let edit = json!({"concern": "", "old": "its `path` alone", "new": "its `path` and <b>tenant</b>"});
        vendor.script("editor", &[json!({"edits": [edit], "comment": "Keyed by tenant."})]);
        Self { scratch, vendor }
    }

    pub fn after_a_turn() -> Self {
        let review = Self::start();
        review.scratch.run(&["turn", DOC]);
        review
    }

    pub fn concern_ids(&self) -> Vec<String> {
        column(&self.scratch.status()["concerns"], "id")
    }
}
