use std::process::Stdio;

use crate::support::*;

fn saved_replies(scratch: &Scratch) -> usize {
    std::fs::read_dir(scratch.repo.join(".git/discuss/journal")).map_or(0, Iterator::count)
}

/// A turn in which ann and bob have answered, and cyd's child process is still asleep.
fn stalled_turn(scratch: &Scratch, args: &[&str]) -> (std::process::Child, String) {
    scratch.program_running("cyd", "sleep 30 & echo $! > ../sleeper.new; mv ../sleeper.new ../sleeper; wait");
    let turn = scratch.command(BINARY, args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until("two saved replies", || {
        saved_replies(scratch) == 2 && scratch.home().join("sleeper").exists()
    });
    (turn, scratch.read("../sleeper").trim().to_owned())
}

#[test]
fn ctrl_c_ends_the_programs_and_the_same_command_finishes() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    let args = ["turn", "@all", "-m", "Well?"];
    let (mut turn, sleeper) = stalled_turn(&scratch, &args);
    scratch.exec("sh", &["-c", &format!("kill -INT {}", turn.id())], "");
    assert_eq!(turn.wait().unwrap().code(), Some(130));
    wait_until("the program's child ends", || {
        !scratch.exec("ps", &["-o", "stat=", "-p", &sleeper], "").stdout.trim().starts_with('S')
    });
    scratch.calls();
    scratch.program("cyd", "READY");
    scratch.run(&args);
    assert_eq!(
        (scratch.called(), scratch.bodies().len(), saved_replies(&scratch)),
        (vec!["cyd".to_owned()], 4, 0)
    );
    scratch.assert_clean();
}

#[test]
fn a_saved_reply_keeps_its_revision_and_its_branch() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    let (mut turn, sleeper) = stalled_turn(&scratch, &["turn"]);
    scratch.edit("sixty", "ninety");
    scratch.run(&["vote", "changes"]);
    turn.kill().unwrap();
    turn.wait().unwrap();
    scratch.exec("sh", &["-c", &format!("kill {sleeper}")], "");
    scratch.program("cyd", "READY");
    scratch.git(&["checkout", "-qb", "side"]);
    scratch.calls();
    scratch.run(&["turn"]);
    assert_eq!(scratch.called(), PANEL);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.run(&["turn"]);
    assert_eq!((scratch.called(), scratch.tally()), (PANEL.map(String::from).to_vec(), [3, 1, 0]));
    assert_eq!(scratch.bodies().len(), 6);
}

#[test]
fn after_a_refusing_hook_every_command_is_finished_not_repeated() {
    let scratch = Scratch::new();
    PANEL.iter().for_each(|name| scratch.program(name, "READY"));
    scratch.program_printing("moderator", &serde_json::json!({"agreements": ["All"]}));
    scratch.program_printing(
        "editor",
        &serde_json::json!({"edits": [{"concern": "x", "old": "sixty", "new": "ninety"}]}),
    );
    scratch.commit(DOC, PROPOSAL);
    let commands: [(&[&str], usize, usize); 9] = [
        (&["new", DOC, "@ann", "@bob", "--template", "feature"], 0, 0),
        (&["turn", "@ann", "-m", "Well?"], 1, 2),
        (&["advance"], 0, 1),
        (&["comment", "-m", "CONCERN: cost"], 0, 1),
        (&["consensus"], 1, 1),
        (&["revise"], 1, 1),
        (&["run"], 2, 2),
        (&["overrule", "@bob", "-m", "Away."], 0, 1),
        (&["close"], 0, 1),
    ];
    let mut entries = 0;
    for (args, calls, added) in commands {
        scratch.script(".git/hooks/pre-commit", "echo lint says no >&2; exit 1");
        scratch.refuses(args, "lint says no");
        scratch.script(".git/hooks/pre-commit", "exit 0");
        scratch.run(args);
        entries += added;
        assert_eq!(
            (scratch.called().len(), scratch.read(DOC).matches("<!-- entry").count()),
            (calls, entries),
            "{args:?}"
        );
        scratch.assert_clean();
    }
}

#[test]
fn a_full_disk_leaves_the_file_whole_and_the_replies_saved() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], &format!("{PROPOSAL}{}", "More text.\n".repeat(5000)), &[]);
    scratch
        .script("../bin/discussion-ann", r#"echo >> ../asked; echo '{"comment": "Fine.", "vote": "READY"}'"#);
    let text = scratch.read(DOC);
    // Past this file size a write fails as it does on a full disk.
    let run = scratch.exec("sh", &["-c", r#"trap '' XFSZ; ulimit -f 16; exec "$0" turn"#, BINARY], "");
    assert!(
        run.code == 2 && run.stderr.contains("cannot write docs/cache.md") && scratch.read(DOC) == text,
        "{run:?}"
    );
    scratch.run(&["turn"]);
    assert_eq!((scratch.read("../asked").len(), scratch.tally()), (1, [1, 0, 0]));
    scratch.assert_clean();
}

#[test]
fn a_git_that_is_killed_with_us_neither_blocks_nor_reverts_the_turn() {
    for (hook, when) in [("pre-commit", "true"), ("reference-transaction", r#"[ "$1" = committed ]"#)] {
        let scratch = Scratch::new();
        scratch.start(&["READY"]);
        scratch.script(
            &format!(".git/hooks/{hook}"),
            &format!(r#"if {when}; then rm "$0"; kill -9 $(ps -o ppid= -p $PPID) $PPID; fi"#),
        );
        scratch.exits(-1, &["turn", "-m", "Well?"]);
        assert!(scratch.repo.join(".git/index.lock").exists());
        scratch.run(&["turn", "-m", "Well?"]);
        assert_eq!((scratch.called().len(), scratch.bodies().len()), (1, 2));
        scratch.assert_clean();
    }
}

#[test]
fn replies_never_land_on_a_branch_that_was_checked_out_meanwhile() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.program_running("ann", r#"git checkout -qb other; echo '{"comment": "Fine.", "vote": "READY"}'"#);
    scratch.refuses(&["turn"], "began on main");
    assert!(scratch.bodies().is_empty());
    scratch.git(&["checkout", "-q", "main"]);
    scratch.run(&["turn"]);
    assert_eq!((scratch.called().len(), scratch.tally()), (1, [1, 0, 0]));
}
