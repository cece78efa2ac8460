//! Cancelling a call, and ending the server, while a participant is at work.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::support::{Scratch, column, wait_until};

/// A turn in which ann has answered and bob's child sleeps. Returns the request's id and that child's.
fn stuck_turn(scratch: &Scratch) -> (Client, u64, String) {
    scratch.start(&["READY", "READY"]);
    scratch.program_running("bob", "sleep 300 & echo $! > ~/pid.new; mv ~/pid.new ~/pid; wait");
    let mut client = Client::start(scratch, &[]);
    let (id, pid_file) = (client.begin("turn", json!({"message": "Well?"})), scratch.home().join("pid"));
    // Other calls are answered meanwhile.
    wait_until("ann has answered", || {
        client.call("status", json!({}));
        pid_file.exists() && client.others.iter().any(|message| message["params"]["message"] == "ann: READY")
    });
    (client, id, fs::read_to_string(pid_file).unwrap().trim().to_owned())
}

fn wait_for_the_end_of(scratch: &Scratch, pid: &str) {
    let state = || scratch.exec("ps", &["-o", "stat=", "-p", pid], "").stdout;
    wait_until("the program's child ends", || state().trim().chars().next().is_none_or(|state| state == 'Z'));
}

fn finish_without_asking_ann(scratch: &Scratch, client: &mut Client) {
    scratch.program("bob", "CHANGES");
    scratch.calls();
    let report = client.call("turn", json!({"message": "Well?"}));
    assert_eq!(column(&report["responses"], "vote"), ["READY", "CHANGES"]);
    assert_eq!(scratch.called(), ["bob"]);
    assert_eq!(scratch.bodies(), ["Well?", "Remark by ann.", "Remark by bob."]);
    scratch.assert_clean();
}

#[test]
fn a_cancelled_call_ends_its_programs_and_gets_no_response() {
    let scratch = Scratch::new();
    let (mut client, id, pid) = stuck_turn(&scratch);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    wait_for_the_end_of(&scratch, &pid);
    finish_without_asking_ann(&scratch, &mut client);
    client.hang_up();
    assert!(client.others.iter().all(|message| message["id"] != id), "{:?}", client.others);
}

#[test]
fn the_end_of_stdin_ends_the_server_and_its_programs() {
    let scratch = Scratch::new();
    let (mut client, _, pid) = stuck_turn(&scratch);
    client.hang_up();
    wait_for_the_end_of(&scratch, &pid);
    finish_without_asking_ann(&scratch, &mut Client::start(&scratch, &[]));
}

#[test]
fn a_signal_ends_the_server_and_its_programs() {
    for signal in ["TERM", "INT", "HUP"] {
        let scratch = Scratch::new();
        let (mut client, _, pid) = stuck_turn(&scratch);
        scratch.exec("sh", &["-c", &format!("kill -{signal} {}", client.server.id())], "");
        assert_eq!(client.exit_code(), Some(130));
        wait_for_the_end_of(&scratch, &pid);
    }
}

#[test]
fn a_client_that_never_speaks_is_no_error() {
    assert_eq!(Scratch::new().run(&["mcp"]), "");
}
