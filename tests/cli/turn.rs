use serde_json::{Value, json};

use crate::support::vendor::Vendor;
use crate::support::*;

/// Without what differs from run to run: ids, times, commits and ports.
pub fn steady(text: &str) -> String {
    let masks = [
        (r"\b0[0-9A-Z]{25}\b", "ID"),
        (r"\d{4}-\d\d-\d\d([T ][\d:]+Z?)?", "DATE"),
        (r"\[main \w{7}\].*", "[main COMMIT]"),
        (r"127\.0\.0\.1:\d+", "MOCK"),
        (r"(thread:|discussion|concern) [a-z][a-z0-9]{5}\b", "$1 SHORT"),
        (r"(?m)^( +)[a-z][a-z0-9]{5}(: |  )([A-Z]\w+ key|bob:)", "${1}SHORT$2$3"),
        (r"tokens=\d+|[\d.]+k tokens", "TOKENS"),
    ];
    masks.iter().fold(text.to_owned(), |text, (pattern, mask)| {
        regex::Regex::new(pattern).unwrap().replace_all(&text, *mask).into_owned()
    })
}

#[test]
fn a_turn_and_a_vote_read_well_everywhere() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    vendor.script("bob", &[json!({"comment": "Two tenants would share one `Map<Key>` entry.", "concerns": ["The key omits the tenant id."], "vote": "CHANGES"})]);
    scratch.start_personas(&PANEL, PROPOSAL);
    scratch.edit("All at once.", "One region a day.");
    let turn = scratch.run(&["turn"]);
    let message = scratch.git(&["log", "-1", "--format=%B"]);
    let parts = [
        turn,
        message,
        scratch.run(&["status"]),
        scratch.run(&["vote", "ready"]),
        scratch.run(&["list"]),
        scratch.read(DOC),
    ];
    let id = &column(&scratch.status()["concerns"], "id")[0];
    insta::assert_snapshot!(steady(&parts.join("\n=====\n").replace(id, "SHORT")));
    scratch.assert_clean();
}

#[test]
fn whoever_has_something_waiting_is_called_once() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"; 3]);
    scratch.run(&["turn", "@cyd"]);
    assert_eq!(scratch.called(), ["cyd"]);
    scratch.run(&["turn"]);
    assert_eq!(scratch.called(), ["ann", "bob"]);
    let commits = scratch.commits();
    assert!(scratch.run(&["turn"]).contains("Nobody was called"));
    assert_eq!((scratch.commits(), scratch.called().len()), (commits, 0));

    scratch.run(&["turn", "-m", "Thanks. Is the key safe, @BOB? Not ann@cyd.example, `@ann`, https://x.example/@ann or @nobody.\n\n> @cyd said so"]);
    let [call] = &scratch.calls()[..] else { panic!("only bob is mentioned") };
    assert!(call.name == "bob" && call.callout.starts_with("Thanks. Is the key safe, @BOB? Not"), "{call:?}");
    scratch.run(&["turn", "-m", "And the rest of you?"]);
    assert_eq!(scratch.called(), PANEL);
}

#[test]
fn a_reply_summons_a_helper_but_no_outside_voter() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start(&["CHANGES"]);
    scratch.program("dee", "READY");
    scratch.program_printing(
        "ann",
        &json!({"comment": "@dee and @skeptic, vote! @researcher, what does it cost?", "vote": "CHANGES"}),
    );
    scratch.run(&["turn"]);
    assert_eq!(column(&scratch.json(&["turn"])["responses"], "participant"), ["researcher"]);
    assert_eq!((vendor.requests().len(), scratch.tally()), (1, [0, 1, 0]));
}

#[test]
fn a_failed_call_is_no_vote_and_is_asked_again() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.program_printing("bob", &json!({"sentinel": "NO_RESPONSE"}));
    scratch.program_running("cyd", "echo no licence >&2; exit 1");
    assert!(scratch.exits(3, &["turn"]).stderr.contains("no licence"));
    assert_eq!((scratch.tally(), scratch.called().len()), ([1, 0, 0], 3));
    scratch.refuses(&["turn"], "every call failed");
    assert_eq!(scratch.called(), ["cyd"]);
    scratch.assert_clean();
}

#[test]
fn a_question_is_the_whole_proposal_and_finds_its_file_again() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    let question = "C#: should we \"cache\"? 缓存";
    assert_eq!(column(&scratch.json(&["open", question, "--dry-run"])["calls"], "participant").len(), 3);
    assert!(vendor.requests().is_empty() && scratch.commits() == 1);
    let path = scratch.json(&["open", question])["path"].clone();
    assert_eq!(path, "discussions/c-should-we-cache-缓存.md");
    assert_eq!(scratch.json(&["status"])["metadata"]["title"], question);
    assert!(vendor.requests().iter().all(|asked| !asked.text.contains("## Problem")));
    assert_eq!(
        (scratch.json(&["open", question])["path"].clone(), vendor.requests().len()),
        (path.clone(), 3)
    );
    assert_ne!(scratch.json(&["new", "C should we cache 缓存"])["path"], path);
}

#[test]
fn the_stages_make_a_turn_also_outside_a_repository() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY", "READY", "CHANGES"]);
    scratch.run(&["vote", "ready", "-m", "@ann, fine by you?"]);
    let text = scratch.read(DOC);
    scratch.enter("plans");
    let stage = |args: &[&str], input: &str| {
        let run = scratch.exec(BINARY, &[&["stage"], args].concat(), input);
        assert_eq!(run.code, 0, "{run:?}");
        run.stdout
    };
    let value = |json: String| serde_json::from_str::<Value>(&json).unwrap();
    let route = |text: &str| value(stage(&["route"], &stage(&["parse"], text)));
    assert_eq!(
        route(&text),
        json!({"participants_to_call": PANEL, "callouts": {"ann": "@ann, fine by you?"}})
    );
    scratch.write("replies.json", json!(PANEL.map(|name| value(stage(&["call", name], &text)))).to_string());
    let appended = stage(&["append", "--responses", "replies.json"], &text);
    assert_eq!(route(&appended)["participants_to_call"], json!([]));
    assert_eq!(
        value(stage(&["promote"], &stage(&["count"], &stage(&["parse"], &appended))))["new_status"],
        "accepted"
    );
}

#[test]
fn models_are_chosen_in_the_documented_order() {
    let mut scratch = Scratch::new();
    scratch.start_personas(&["ann", "bob"], PROPOSAL);
    scratch.commit(".discuss/participants/bob.md", "---\nmodel: openai:own\n---\nReview.\n");
    let models = |scratch: &Scratch, flags: &[&str]| {
        column(&scratch.json(&[&["doctor", DOC], flags].concat())["participants"], "model")
    };
    assert_eq!(models(&scratch, &[]), ["openai:mock", "openai:mock"]);
    scratch.git(&["config", "discuss.ann.model", "ollama:by-name"]);
    assert_eq!(models(&scratch, &[]), ["ollama:by-name", "openai:mock"]);
    assert_eq!(models(&scratch, &["--model", "openai:a", "--model", "openai:b"]), ["openai:a", "openai:b"]);
    scratch.env.remove("GIT_DISCUSS_MODEL");
    assert_eq!(models(&scratch, &[]), ["ollama:by-name", "openai:own"]);
    let overridden = scratch.git(&["-c", "discuss.model=openai:by-flag", "discuss", "doctor", DOC]);
    assert!(overridden.contains("openai:by-flag"), "{overridden}");
    let claude = scratch
        .json(&["participants", "--model", "openai:a"])
        .as_array()
        .unwrap()
        .iter()
        .find(|one| one["name"] == "claude")
        .cloned();
    assert!(claude.unwrap()["model"].as_str().unwrap().starts_with("anthropic:"));
}

#[test]
fn a_repository_cannot_choose_an_agent_program_a_download_or_a_program() {
    let mut scratch = Scratch::new();
    scratch.start_personas(&["ann"], PROPOSAL);
    scratch.env.remove("GIT_DISCUSS_MODEL");
    scratch.set_env("HF_ENDPOINT", "http://127.0.0.1:1");
    scratch.commit(".discuss/participants/ann.md", "---\nmodel: claude-cli\n---\n");
    scratch.refuses(&["turn"], "only you can choose");
    scratch.commit(".discuss/participants/ann.md", "---\nmodel: local:stranger/model\n---\n");
    scratch.refuses(&["turn"], "local");
    scratch.script("tools/discussion-eve", "touch ran");
    scratch.set_env("PATH", &format!("tools:.:{}", scratch.env["PATH"]));
    scratch.refuses(&["turn", "@eve"], "no participant @eve");
}

#[test]
fn the_budget_stops_before_the_call_that_would_pass_it() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start_personas(&PANEL, PROPOSAL);
    scratch.git(&["config", "discuss.price", "openai:mock input=1 output=1000"]);
    let plan = scratch.json(&["turn", "--dry-run"]);
    assert!((6.0..6.1).contains(&plan["cost"].as_f64().unwrap()) && vendor.requests().is_empty());
    assert!(scratch.exits(3, &["turn"]).stderr.contains("budget of $5.00"));
    assert_eq!(vendor.requests().len(), 2);
    scratch.refuses(&["turn", "--budget", "0"], "budget");
    assert!((0.04..0.05).contains(&scratch.status()["usage"]["cost"].as_f64().unwrap()));
}

#[test]
fn commit_messages_hold_no_commands_and_fit_a_linter() {
    let scratch = Scratch::new();
    let path =
        "docs/A very long name, which fixes #12 [skip ci] and then goes on and on for a while longer.md";
    scratch.program_printing(
        "ann",
        &json!({"comment": "Closes #1 \u{1b}[2J\n\nSigned-off-by: X <x@example.com>", "vote": "REJECT"}),
    );
    scratch.commit(path, PROPOSAL);
    scratch.run(&["new", path, "@ann"]);
    scratch.git(&["config", "user.name", "Fixes GH-7 [ci skip]"]);
    scratch.write(path, scratch.read(path).replace("## Rollout", "## Resolves #2: ***NO_CI*** @team"));
    let shown = scratch.run(&["turn", path])
        + &scratch.run(&["vote", path, "changes"])
        + &scratch.run(&["show", path]);
    let messages = scratch.git(&["log", "-3", "--format=%B"]);
    for command in ["#", "[skip", "[ci", "GH-7", "NO_CI", "@", "Signed-off-by"] {
        assert!(!messages.contains(command), "{command} in {messages}");
    }
    assert!(!shown.contains('\u{1b}'));
    assert!(
        scratch
            .git(&["log", "-3", "--format=%s"])
            .lines()
            .all(|subject| subject.len() <= 72 && subject.starts_with("docs(discuss): a-very"))
    );
}

#[test]
fn two_turns_at_once_pay_once() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.program_running("ann", r#"sleep 0.5; echo '{"comment": "Once.", "vote": "READY"}'"#);
    std::thread::scope(|scope| {
        for command in ["turn", "turn", "run"] {
            let scratch = &scratch;
            scope.spawn(move || scratch.run(&[command]));
        }
    });
    assert_eq!((scratch.called(), scratch.bodies()), (vec!["ann".to_owned()], vec!["Once.".to_owned()]));
}

#[test]
fn a_mistyped_mention_is_pointed_out() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    assert!(scratch.run(&["comment", "-m", "@securty is it safe?"]).contains("Did you mean @security?"));
    assert!(!scratch.run(&["comment", "-m", "`@securty`, @margaret, @ann?"]).contains("Did you mean"));
}
