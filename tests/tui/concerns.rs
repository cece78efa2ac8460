//! Concerns in the thread, stepping through them, and the question before a READY.

use ratatui::crossterm::event::KeyCode;
use serde_json::json;

use crate::bench::Bench;
use crate::support::{DOC, Scratch, column};

const LEAK: &str = "Tenants share entries.";

/// A blocker that two have raised, a major concern and a minor one.
fn reviewed() -> Scratch {
    let scratch = Scratch::new();
    scratch.commit("src/cache.py", "def key(request):\n    return request.path\n");
    scratch.start(&["READY"; 3]);
    let leak = json!({"text": LEAK, "severity": "blocker", "quote": "sixty seconds", "fix": "Add the tenant.",
        "evidence": [{"path": "src/cache.py", "line": 2, "quote": "request.path"}]});
    let typo = json!({"text": "A typo.", "severity": "minor"});
    scratch.program_printing("bob", &json!({"concerns": [typo, "No rollback.", leak], "vote": "CHANGES"}));
    scratch.program_printing("cyd", &json!({"concerns": [leak], "vote": "CHANGES"}));
    scratch.run(&["turn"]);
    scratch
}

#[test]
fn the_thread_has_each_problem_once_and_the_worst_first() {
    let scratch = reviewed();
    let screen = Bench::new(&scratch, 70, 60).showing("A typo.");
    let thread = screen.split_once("── Discussion").unwrap().1;
    let places =
        [LEAK, "(bob, cyd)", "Fix: Add", "No rollback.", "A typo."].map(|text| thread.find(text).unwrap());
    assert!(places.is_sorted() && thread.matches(LEAK).count() == 1, "{screen}");
}

#[test]
fn the_passage_and_the_code_stand_beside_a_concern_or_below_it() {
    let scratch = reviewed();
    for (width, is_beside) in [(120, true), (50, false)] {
        let mut bench = Bench::new(&scratch, width, 32);
        bench.showing("A typo.");
        bench.press(KeyCode::F(3));
        let screen = bench.showing("Concern 1 of 3");
        assert!(
            screen.contains("Keep each response") && screen.contains(">2     return request.path"),
            "{screen}"
        );
        assert_eq!(screen.lines().any(|row| row.contains("BLOCKER") && row.contains(DOC)), is_beside);
        for (width, height) in [(20, 5), (21, 9), (102, 6), (300, 80)] {
            bench.terminal.backend_mut().resize(width, height);
            let screen = bench.screen();
            assert!(screen.contains("Concern 1 of 3") && screen.contains("BLOCKER"), "{screen}");
        }
    }
}

#[test]
fn each_concern_is_answered_and_settled_with_a_key() {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 120, 30);
    bench.showing("A typo.");
    bench.send("/concerns");
    bench.send("cThe gateway adds it.");
    assert!(bench.showing("│ The gateway adds it.").contains("Concern 1 of 3"));

    bench.send("w");
    bench.showing("needs a reason");
    bench.press(KeyCode::Esc);
    bench.type_text("xr");
    assert!(bench.screen().contains("> /revise "));
    bench.press(KeyCode::Esc);
    bench.press(KeyCode::Right);
    bench.send("aOne flag turns it off.");
    assert!(bench.showing("Concern 2 of 2").contains("A typo."));
    bench.send("fMended.");
    assert!(bench.showing("Concern 1 of 1").contains(LEAK));
    bench.send("wThere is one tenant.");
    bench.showing("No concern is open.");
    bench.press(KeyCode::Esc);
    bench.showing("settled");
    bench.app.close();

    let status = scratch.status();
    let settled: Vec<_> = status["concerns"].as_array().unwrap().iter().map(|one| &one["settled"]).collect();
    assert_eq!(column(&json!(settled), "as"), ["fixed", "accepted", "wrong", "wrong"]);
    assert_eq!(settled[1]["reason"], "One flag turns it off.");
    scratch.assert_clean();
}

#[test]
fn a_ready_shows_what_it_accepts_and_waits_for_a_yes() {
    let scratch = reviewed();
    let mut bench = Bench::new(&scratch, 80, 24);
    bench.showing("A typo.");
    bench.send("/vote ready Ship it.");
    let screen = bench.showing("Vote READY?");
    let places =
        ["hold the decision", LEAK, "you accept", "No rollback."].map(|text| screen.find(text).unwrap());
    assert!(places.is_sorted(), "{screen}");
    bench.press(KeyCode::Enter);
    bench.type_text("n");
    assert!(bench.screen().contains("> /vote ready Ship it.") && scratch.tally() == [1, 2, 0]);
    bench.press(KeyCode::Enter);
    bench.type_text("y");
    bench.showing("Tester (person) READY");
    bench.app.close();
    assert_eq!(scratch.tally(), [2, 2, 0]);
}
