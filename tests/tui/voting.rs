//! The command line's question before a READY, which needs a terminal.

use serde_json::json;

use crate::support::*;
use crate::tmux::Tmux;

#[test]
#[ignore = "needs tmux"]
fn ready_shows_what_it_accepts_and_asks_first() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.program_printing("ann", &json!({"concerns": ["No rollback."], "vote": "READY"}));
    scratch.run(&["turn"]);
    let tmux = Tmux::start(&scratch, 80, 30);
    tmux.send("git discuss vote ready");
    assert!(tmux.showing("Vote READY? [y/N]").contains("No rollback."));
    tmux.send("n");
    tmux.showing("your vote was not recorded");
    assert_eq!(scratch.state(), "open");
    tmux.send("git discuss vote ready --yes");
    tmux.showing("Consensus in review: accepted");
}

#[test]
#[ignore = "needs tmux"]
fn ready_asks_first_where_a_reviewer_has_failed() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.program_running("cyd", "exit 1");
    scratch.exits(3, &["turn"]);
    let tmux = Tmux::start(&scratch, 80, 30);
    tmux.send("git discuss vote ready");
    assert!(tmux.showing("Vote READY? [y/N]").contains("Not reviewed by cyd."));
    tmux.send("n");
    tmux.showing("`git discuss turn` completes the review.");
    assert_eq!(scratch.state(), "open");
}
