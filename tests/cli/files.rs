use serde_json::json;

use crate::support::*;

const HEADER: &str = "---\n# who decides\ntitle: 'Cache: v2'   # short\nauthors: [@someone\n---\n";

/// The same text as editors and people save it.
fn saved_forms(text: &str) -> [String; 6] {
    [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\n \n{text}"),
        text.replace('\n', "  \n"),
        text.trim_end().to_owned(),
    ]
}

#[test]
fn a_document_in_any_form_keeps_its_bytes_and_its_revision() {
    let block = regex::Regex::new(r"(?s)# prettier-ignore.*?status: open(\r\n|\n|\r)").unwrap();
    let mut revisions = std::collections::BTreeSet::new();
    for form in saved_forms(&format!("{HEADER}{PROPOSAL}")) {
        let scratch = Scratch::new();
        scratch.start_with(&["READY"], &form, &[]);
        scratch.run(&["turn"]);
        let (text, about) = (scratch.read(DOC), scratch.status()["metadata"].clone());

        assert!(block.replace(&text, "").starts_with(&form), "{form:?} became {text:?}");
        assert_eq!((about["title"].as_str(), scratch.tally()), (Some("Cache: v2"), [1, 0, 0]));
        revisions.insert(about["revision"].to_string());
    }
    assert_eq!(revisions.len(), 1);
}

#[test]
fn a_discussion_a_template_and_a_persona_in_any_form_read_the_same() {
    let scratch = Scratch::new();
    let (template, persona) = (
        "---\nPhases:\n  - Name: Ballot\n    Voting: Yes\n    Promote_To: Agreed\n---\n",
        "---\nVoting: No\n---\nΓράφε σύντομα.\n",
    );
    scratch.write(".discuss/templates/Own.MD", template);
    scratch.write(".discuss/participants/Δοκιμή.md", persona);
    scratch.start_with(&["READY"], PROPOSAL, &["--template", "OWN"]);
    scratch.edit("[ann]", "['@Ann', ΔΟΚΙΜΉ]");
    scratch.run(&["turn", "@ann"]);
    scratch.run(&["vote", "ready", "-m", "First line.\n\nSecond."]);
    let (text, status) = (scratch.read(DOC), scratch.status());
    assert_eq!(status["metadata"]["status"], "agreed");
    for ((text, template), persona) in
        saved_forms(&text).iter().zip(saved_forms(template)).zip(saved_forms(persona))
    {
        scratch.write(DOC, text);
        scratch.write(".discuss/templates/Own.MD", template);
        scratch.write(".discuss/participants/Δοκιμή.md", persona);
        assert_eq!(scratch.status(), status, "{text:?}");
        scratch.run(&["check", "--require", "agreed"]);
    }
}

#[test]
fn what_only_looks_like_a_front_matter_is_left_alone() {
    const OURS: &str = "---\n# prettier-ignore\ndiscuss:";
    for (text, start, title) in [
        ("---\n\nA rule above.\n\n---\n\nSetext\n======\n", OURS, "Setext"),
        ("+++\ntitle = 'x'\n+++\n# Hugo #\n", "+++\ntitle = 'x'\n+++\n\n<!--", "x"),
        ("<!--\n# No\n-->\n```\n# No\n", OURS, "cache"),
        ("", OURS, "cache"),
    ] {
        let scratch = Scratch::new();
        scratch.start_with(&["READY"], text, &[]);
        scratch.run(&["turn"]);
        let file = scratch.read(DOC);
        assert!(
            file.starts_with(start)
                && comrak::markdown_to_html(&file, &Default::default()).contains("<h3>ann · READY</h3>"),
            "{file}"
        );
        assert_eq!(scratch.status()["metadata"]["title"], title);
    }
}

#[test]
fn a_proposal_may_quote_its_own_file_and_settings_keep_their_comments() {
    let scratch = Scratch::new();
    scratch.start(&["REJECT"]);
    scratch.run(&["turn"]);
    scratch.edit("All at once.", &format!("````\n{}````", scratch.read(DOC).replace("REJECT", "READY")));
    scratch.edit("participants: [ann]", "participants: # who\n    - ann");
    scratch.edit("status: open", "status: open # derived");
    scratch.run(&["close"]);
    assert_eq!((scratch.tally(), scratch.bodies().len()), ([0, 0, 1], 1));
    assert!(scratch.read(DOC).contains("# who\n    - ann\n  phase: review\n  status: closed # derived\n"));
}

#[test]
fn typed_text_is_its_authors_and_on_the_revision_it_was_typed_under() {
    let mut scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    let append = |scratch: &Scratch, text: &str| scratch.write(DOC, scratch.read(DOC) + text);
    append(&scratch, "\nFine.\n\n**Vote：**\u{a0}ready\n");
    scratch.git(&["commit", "-qam", "Agree", "--author", "Early <early@example.com>"]);
    scratch.edit("sixty", "ninety");
    append(&scratch, "\n### My heading\n\n> VOTE: READY\n\nvote: reject\n\n```\nVOTE: READY\n```\n");
    scratch.git(&["commit", "-qam", "Object", "--author", "Late <late@example.com>"]);
    scratch.git(&["clone", "-q", "--depth=1", &format!("file://{}", scratch.repo.display()), "../shallow"]);
    append(&scratch, "\nVOTE: REDY\n");
    scratch.refuses(&["turn"], "`REDY` is not a vote");
    scratch.edit("REDY", "CHANGES");
    scratch.run(&["turn"]);
    let votes: Vec<_> = scratch.status()["votes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|vote| json!([vote["author"], vote["vote"], vote["stale"]]))
        .collect();
    assert_eq!(
        json!(votes),
        json!([
            ["Early", "READY", true],
            ["Late", "REJECT", false],
            ["Tester", "CHANGES", false],
            ["ann", "CHANGES", false]
        ])
    );
    scratch.enter("shallow");
    scratch.refuses(&["vote", "ready"], "--unshallow");
}

#[test]
fn the_editor_and_stdin_supply_a_comment_that_outlives_a_failure() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.script("../bin/typist", r#"printf '# Typed with care\n' >> "$1"; cp docs/cache.md ../sound.md; echo '<!-- entry x' >> docs/cache.md"#);
    scratch.set_env("GIT_EDITOR", "typist");
    scratch.refuses(&["comment"], "Your text is kept");
    scratch.write(DOC, scratch.read("../sound.md"));
    scratch.set_env("GIT_EDITOR", "true");
    scratch.run(&["comment"]);
    assert_eq!(scratch.exec(BINARY, &["comment", "-F", "-"], "\u{feff}Piped.\r\nVOTE: READY\r\n").code, 0);
    assert_eq!(
        (scratch.bodies(), scratch.tally()),
        (vec!["# Typed with care".to_owned(), "Piped.\nVOTE: READY".to_owned()], [0, 0, 0])
    );
}

#[test]
fn a_folder_of_adrs_is_adopted_without_rewriting_history() {
    let scratch = Scratch::new();
    scratch.commit("src/db.rs", "// code\n");
    let decided = "---\nstatus: accepted\n---\n# Use Postgres\n\nSee [db](../src/db.rs).\n";
    let others = [
        ("2-nygard", "# B\n\n## Status\n\n**Proposed**\n"),
        ("3-line", "# C\n\n* Status: superseded by 1\n"),
        ("4-key", "---\nstatus: superseded by 1\n---\n# D\n"),
        ("README", "# ADRs\n"),
        ("adr-template", "# T\n"),
    ];
    others
        .iter()
        .chain(&[("1-postgres", decided)])
        .for_each(|(name, text)| scratch.commit(&format!("adr/{name}.md"), text));
    scratch.run(&["new", "adr/", "--template", "adr"]);
    assert_eq!(column(&scratch.json(&["list"]), "status"), ["recorded", "open", "superseded", "superseded"]);
    assert!(scratch.read("adr/4-key.md").starts_with("---\nstatus: superseded by 1\n"));
    assert!(!scratch.read("adr/1-postgres.md").contains("dissent"));
    assert!(scratch.read("adr/1-postgres.md").starts_with("---\nstatus: accepted\n"));
    assert!(scratch.run(&["why", "src/db.rs"]).contains("Its own status: accepted"));
    assert!(
        scratch
            .run(&["open", "Drop it?", "--context", "src", "--dry-run", "--json"])
            .contains("Use Postgres")
    );
    scratch.run(&["check"]);
    scratch.exits(1, &["check", "1-postgres", "--require", "accepted"]);
    scratch.refuses(&["new", "adr/"], "left to adopt");
    scratch.commit("again.md", decided);
    assert!(
        scratch
            .run(&["new", "again.md", "--template", "adr"])
            .contains("`status` was accepted, and is proposed")
    );
}
