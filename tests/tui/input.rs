//! What typed lines do, where nobody is called.

use ratatui::crossterm::event::{Event, KeyCode};

use crate::bench::{Bench, reviewed};
use crate::support::Scratch;

fn started() -> (Scratch, Bench) {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 80, 24);
    bench.showing("Smallest thing");
    (scratch, bench)
}

#[test]
fn comments_and_votes_are_committed_in_order_even_when_quitting() {
    let (scratch, mut bench) = started();
    ["First.", " /etc/hosts is no command", "/vote ready Ship it."]
        .into_iter()
        .for_each(|line| bench.send(line));
    bench.type_text("y");
    bench.send("/quit");
    bench.app.close();
    assert_eq!(scratch.bodies()[3..], ["First.", "/etc/hosts is no command", "Ship it."]);
    assert_eq!(scratch.state(), "accepted");
    scratch.assert_clean();
}

#[test]
fn a_mistaken_command_is_an_error_and_stays_in_the_line() {
    let (scratch, mut bench) = started();
    let commits = scratch.commits();
    for (line, said) in [
        ("/vot ready", "Did you mean /vote?"),
        ("/vote maybe", "Write: /vote ready|changes|reject"),
        ("@securty is it safe?", "Did you mean @security?"),
    ] {
        bench.send(line);
        assert!(bench.showing(said).contains(&format!("> {line}")));
        bench.control('u');
    }
    bench.send("/next");
    bench.showing("Start one with /discuss.");
    assert_eq!(scratch.commits(), commits);
    scratch.assert_clean();
}

#[test]
fn a_comment_that_fails_is_never_lost() {
    let (scratch, mut bench) = started();
    scratch.write(".git/MERGE_HEAD", scratch.git(&["rev-parse", "HEAD"]));
    bench.send("Worth keeping.");
    bench.type_text("The next one");
    assert!(bench.showing("Ctrl+R brings back").contains("merge is under way"));
    assert_eq!(bench.app.unsent(), ["Worth keeping.", "The next one"]);

    std::fs::remove_file(scratch.repo.join(".git/MERGE_HEAD")).unwrap();
    bench.control('r');
    bench.press(KeyCode::Enter);
    bench.app.close();
    assert_eq!(scratch.bodies()[3..], ["Worth keeping."]);
    assert!(bench.app.unsent().is_empty());
}

#[test]
fn a_paste_is_one_comment_and_is_edited_by_whole_characters() {
    let (scratch, mut bench) = started();
    bench.app.handle(Event::Paste("one\r/quit\x1b\r\n\t宽e\u{301}👨‍👩‍👧".to_owned()));
    [KeyCode::Backspace, KeyCode::Left, KeyCode::Char('!')].into_iter().for_each(|key| bench.press(key));
    bench.screen();
    bench.terminal.backend_mut().assert_cursor_position((8, 21));
    bench.press(KeyCode::Enter);
    bench.app.close();
    assert_eq!(scratch.bodies()[3..], ["one\n/quit\n\t宽!e\u{301}"]);
}

#[test]
fn tab_completes() {
    let (scratch, mut bench) = started();
    scratch.run(&["comment", "-m", "From elsewhere."]);
    bench.showing("From elsewhere.");
    let id = scratch.status()["concerns"][0]["id"].as_str().unwrap().to_owned();
    for (typed, completed) in [
        ("", "/turn"),
        ("/cons", "/consensus "),
        ("/st", "/stop "),
        ("/vote ch", "/vote changes "),
        ("What of it, @sec", "What of it, @security "),
        ("Is it, @te", "Is it, @tester "),
        ("/resolve ", &format!("/resolve {id} ")),
        (&format!("/resolve {id} -"), &format!("/resolve {id} --as ")),
        ("/resolve x --as w", "/resolve x --as wrong "),
        ("/revise ", &format!("/revise {id} ")),
        ("/comment --c", "/comment --concern "),
        ("/comment --on ", &format!("/comment --on {id} ")),
        ("/open README.md --r", "/open README.md --reviewer "),
        ("/open R", "/open README.md "),
        ("plain", "plain"),
    ] {
        bench.type_text(typed);
        bench.press(KeyCode::Tab);
        bench.type_text("|");
        assert!(bench.screen().contains(&format!("> {completed}|")), "{}", bench.screen());
        bench.control('u');
    }
}
