use crate::support::*;

#[test]
fn slips_name_their_cause_and_cost_nothing() {
    let scratch = Scratch::new();
    scratch.start(&["READY"; 3]);
    scratch.commit("src/main.rs", "fn main() {}\n");
    scratch.commit("latin.md", b"# Caf\xe9\n");
    scratch.commit(".gitignore", "private/\n");
    scratch.write("private/plan.md", PROPOSAL);
    let (commits, text) = (scratch.commits(), scratch.read(DOC));
    for (args, cause) in [
        (&["turn", "@ann", "@bobb", "-m", "Kept out."][..], "Did you mean @bob?"),
        (&["turn", "docs/cahce.md"], "Did you mean docs/cache.md?"),
        (&["open", "docs/missing.md"], "docs/missing.md"),
        (&["open", "A title", "@nobody"], "@nobody"),
        (&["open", "Two", "words"], "in quotes"),
        (&["open", "A question?", "--model", "anthropic"], "ANTHROPIC_API_KEY"),
        (&["new", "src/main.rs"], "not a markdown file"),
        (&["new", "latin.md"], "latin.md: it is not UTF-8"),
        (&["new", "private/plan.md"], "ignored"),
        (&["new", "../outside.md"], "outside the repository"),
        (&["new", DOC], "a discussion already"),
        (&["new", "A title", "--template", "rfc"], "Choose from review"),
        (&["turn", "README.md"], "git discuss new"),
        (&["vote", DOC, "maybe"], "READY, CHANGES and REJECT"),
        (&["comment", DOC], "empty"),
        (&["turn", "--push"], "no remote"),
    ] {
        scratch.refuses(args, cause);
    }
    assert_eq!((scratch.commits(), scratch.read(DOC), scratch.called().len()), (commits, text, 0));
    scratch.assert_clean();
}

#[test]
fn outside_a_repository_the_error_is_json_too() {
    let mut scratch = Scratch::new();
    scratch.enter("plans");
    let run = scratch.exits(2, &["list", "--json"]);
    assert!(
        run.stderr.contains("git init")
            && serde_json::from_str::<serde_json::Value>(&run.stdout).unwrap()["error"].is_string()
    );
}

#[test]
fn a_damaged_file_is_named_and_stops_no_listing() {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.run(&["turn"]);
    scratch.run(&["new", "Another one", "@ann"]);
    scratch.calls();
    let sound = scratch.read(DOC);
    for (old, new, cause) in [
        ("participants: [ann]", "participants: [ann", "block is broken"),
        ("participants:", "participant:", "unknown field `participant`"),
        ("format: 2", "format: 3", "Upgrade"),
        ("  thread:", "  # thread:", "lost its `thread`"),
        ("<!-- discussion", "<!-- discussed", "starts the thread is missing"),
        ("> Remark", "Remark", "the entry at line"),
        ("ann · CHANGES", "ann · MAYBE", "not a vote"),
        ("All at once.", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> side", "git discuss merge"),
    ] {
        scratch.write(DOC, &sound);
        scratch.edit(old, new);
        let damaged = scratch.read(DOC);
        scratch.refuses(&["turn", DOC, "@ann"], cause);
        let listed = scratch.exits(0, &["list"]);
        assert!(listed.stderr.contains(DOC) && listed.stdout.contains("Another one"), "{listed:?}");
        scratch.exits(1, &["check", DOC]);
        assert_eq!((scratch.read(DOC), scratch.called().len()), (damaged, 0));
    }
}

#[test]
fn a_program_that_hangs_or_prints_nonsense_fails_alone() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.git(&["config", "discuss.timeout", "1"]);
    let text = scratch.read(DOC);
    for (shell, cause) in [
        ("sleep 60", "timed out"),
        ("echo I vote READY", "no JSON object"),
        (r#"echo '{"comment": "x", "vote": "LGTM"}'"#, "`LGTM` is not a vote"),
        (r#"echo '{"comment": 7}'"#, "wrong shape"),
        (r#"echo '{"vote": "READY"} {"vote": "REJECT"}'"#, "several different answers"),
        ("yes", "printed more than"),
    ] {
        scratch.program_running("ann", shell);
        scratch.refuses(&["turn"], cause);
    }
    assert_eq!(scratch.read(DOC), text);
}

#[test]
fn limits_hold_under_a_cap_on_memory_and_time() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    let sound = scratch.read(DOC);
    let aliases: String = (1..30).map(|n| format!("  a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let crowd = (0..65).map(|n| format!("p{n}")).collect::<Vec<_>>().join(", ");
    for (old, new, cause) in [
        ("All at once.", "word ".repeat(4 << 20), "16 MiB"),
        ("discuss:", format!("note: {}\ndiscuss:", "x".repeat(300_000)), "256 KiB"),
        ("  phase:", format!("  a0: &a0 [x]\n{aliases}  phase:"), "aliases"),
        ("[ann]", "[".repeat(100_000), "nested"),
        ("[ann]", format!("\n    {}x", "- ".repeat(100_000)), "broken"),
        ("ann]", format!("{crowd}]"), "the limit is 64"),
    ] {
        scratch.write(DOC, sound.replacen(old, &new, 1));
        let run = scratch.exec(
            "sh",
            &["-c", r#"ulimit -d 400000 && ulimit -t 10 && exec "$0" turn docs/cache.md"#, BINARY],
            "",
        );
        assert!(run.code == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
    }
    scratch.write(DOC, sound);
    scratch.write("long.txt", "x".repeat((1 << 20) + 1));
    scratch.refuses(&["comment", "-F", "long.txt"], "1 MiB");
    assert!(scratch.called().is_empty());
}

#[test]
fn a_mistake_in_a_template_or_persona_names_file_key_and_choices() {
    let scratch = Scratch::new();
    for (phase, cause) in [
        ("name: a, votin: true", "expected one of `name`, `goal`"),
        ("name: a, voting: often", "phases[0].voting"),
        ("name: a, threshold: 150%", "such as 2/3"),
        ("name: a, voting: false, promote_to: done", "`promote_to` needs"),
        ("goal: x", "missing field `name`"),
    ] {
        scratch.write(".discuss/templates/own.md", format!("---\nphases:\n  - {{{phase}}}\n---\n"));
        scratch.refuses(&["new", "A title", "--template", "own"], cause);
        scratch.refuses(&["templates", "own"], ".discuss/templates/own.md");
    }
    for (line, cause) in [("modle: x", "expected one of `description`"), ("model: gpt", "provider:name")] {
        scratch.write(".discuss/participants/ann.md", format!("---\n{line}\n---\n"));
        scratch.refuses(&["new", "A title", "@ann"], cause);
        scratch.refuses(&["new", "A title", "@ann"], ".discuss/participants/ann.md");
    }
}

#[test]
fn nothing_is_read_or_written_through_a_link() {
    let scratch = Scratch::new();
    scratch.write("../outside/secret.md", "# Secret\n");
    link(&scratch.home().join("outside"), &scratch.repo.join("discussions"));
    link(&scratch.home().join("outside"), &scratch.repo.join(".discuss"));
    scratch.write("../outside/participants/ann.md", "Secret instructions.\n");
    scratch.refuses(&["new", "A title"], "symbolic link");
    scratch.refuses(&["new", "discussions/secret.md"], "symbolic link");
    scratch.refuses(&["new", "README.md", "@ann"], "symbolic link");
    assert_eq!(scratch.read("../outside/secret.md"), "# Secret\n");
}
