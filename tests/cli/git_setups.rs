use crate::support::*;

/// A turn, a vote and the reading commands, with another change staged that must stay out.
#[track_caller]
fn works(scratch: &Scratch, path: &str) {
    scratch.write("staged.txt", "staged\n");
    scratch.git(&["add", "--sparse", "staged.txt"]);
    scratch.program("ann", "READY");
    let opened = scratch.json(&["open", path, "@ann"]);
    scratch.run(&["vote", path, "ready"]);
    scratch.run(&["check", path, "--require", "accepted", "--base", "HEAD~1"]);
    assert_eq!(
        scratch.git(&["show", "--format=", "--name-only", "-z"]).trim_end_matches('\0'),
        opened["path"]
    );
    assert_eq!(column(&scratch.json(&["list"]), "status"), ["accepted"]);
    assert_eq!(column(&scratch.json(&["log", path]), "status")[..3], ["accepted", "open", "open"]);
    assert!(
        scratch
            .git(&["status", "--porcelain"])
            .lines()
            .all(|line| line.starts_with("A ") && line.ends_with("staged.txt"))
    );
}

/// In a repository made by `git init FLAGS`, after `git COMMAND`.
#[track_caller]
fn works_in_new_repository(flags: &[&str], command: &[&str]) {
    let mut scratch = Scratch::new();
    scratch.init("other", flags);
    scratch.commit("src/lib.rs", "// code\n");
    scratch.commit(DOC, format!("{PROPOSAL}\n[code](../src/lib.rs)\n"));
    scratch.git(command);
    works(&scratch, DOC);
    scratch.git(&["commit", "-qm", "Stage"]);
    assert!(scratch.run(&["review", "HEAD~1", "@ann"]).contains("READY"), "{command:?}");
    scratch.run(&["new", "Outside the cone", "@ann"]);
}

#[test]
fn object_formats_indexes_and_heads() {
    works_in_new_repository(&["--object-format=sha256"], &["status"]);
    works_in_new_repository(&[], &["update-index", "--split-index"]);
    works_in_new_repository(&[], &["config", "feature.manyFiles", "true"]);
    works_in_new_repository(&[], &["sparse-checkout", "set", "--sparse-index", "docs"]);
    works_in_new_repository(&[], &["checkout", "-q", "--detach"]);
    works_in_new_repository(&[], &["config", "commit.cleanup", "scissors"]);
}

#[test]
#[ignore = "needs git 2.45 or later"]
fn reftable() {
    works_in_new_repository(&["--ref-format=reftable"], &["status"]);
}

#[test]
#[ignore = "needs git 2.34 or older"]
fn a_git_that_is_too_old_is_named_as_the_cause() {
    let scratch = Scratch::new();
    scratch.refuses(&["list"], "unknown option `sparse'");
    scratch.refuses(&["list"], "Install git 2.35 or later.");
    assert!(scratch.run(&["doctor"]).contains("is too old"));
}

#[test]
fn an_unborn_branch_and_odd_paths() {
    for path in ["a b/[x]*?.md", ":(icase)x.md", "ünï/缓存.MD"] {
        let mut scratch = Scratch::new();
        scratch.git(&["init", "-q", "../unborn"]);
        scratch.enter("unborn");
        scratch.write(path, PROPOSAL);
        works(&scratch, path);
        assert_eq!(scratch.git(&["log", "-1", "--format=%(trailers:key=Discussion,valueonly)"]), path);
    }
}

#[test]
fn linked_work_trees_submodules_and_thin_clones_from_a_subfolder() {
    let setups: [(&[&str], &str); 5] = [
        (&["worktree", "add", "-q", "../linked"], "linked"),
        (&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "URL", "inner"], "repo/inner"),
        (&["clone", "-q", "--depth=1", "URL", "../shallow"], "shallow"),
        (&["clone", "-q", "--filter=blob:none", "URL", "../partial"], "partial"),
        (&["clone", "-q", "--config", "core.autocrlf=true", "URL", "../windows"], "windows"),
    ];
    for (command, folder) in setups {
        let mut scratch = Scratch::new();
        scratch.commit(DOC, PROPOSAL);
        scratch.git(&["config", "uploadpack.allowFilter", "true"]);
        let url = format!("file://{}", scratch.repo.display());
        scratch
            .git(&command.iter().map(|word| if *word == "URL" { &url } else { *word }).collect::<Vec<_>>());
        scratch.enter(&format!("{folder}/docs"));
        works(&scratch, "cache.md");
        assert_eq!(scratch.read("cache.md").contains("Remark by ann.\r\n"), folder == "windows");
    }
}

#[test]
fn a_partial_clone_fetches_the_context_that_it_lacks() {
    let mut scratch = Scratch::new();
    scratch.commit("src/lib.rs", "fn far_away() {}\n");
    scratch.start_personas(&["ann"], &format!("{PROPOSAL}\n[code](../src/lib.rs)\n"));
    scratch.git(&["config", "uploadpack.allowFilter", "true"]);
    scratch.git(&[
        "clone",
        "-q",
        "--filter=blob:none",
        "--sparse",
        &format!("file://{}", scratch.repo.display()),
        "../partial",
    ]);
    scratch.enter("partial");
    scratch.git(&["sparse-checkout", "set", "docs", ".discuss"]);
    assert!(scratch.run(&["turn", "--dry-run", "--json"]).contains("fn far_away"));
}

#[test]
fn hooks_run_from_their_path_and_commits_are_signed() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.script(
        "../hooks/commit-msg",
        r#"git ls-files '*.md' | grep -q README && git discuss check && echo "Change-Id: I1" >> "$1""#,
    );
    scratch.script("../hooks/post-commit", "git discuss turn docs/cache.md 2> ../nested");
    scratch.script("../bin/signer", r#"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\n\nx\n-----END PGP SIGNATURE-----\n'"#);
    for (key, value) in
        [("core.hooksPath", "../hooks"), ("gpg.program", "signer"), ("commit.gpgSign", "true")]
    {
        scratch.git(&["config", key, value]);
    }
    scratch.run(&["turn"]);
    let commit = scratch.git(&["cat-file", "commit", "HEAD"]);
    assert!(
        commit.contains("gpgsig")
            && commit.contains("Change-Id: I1")
            && scratch.read("../nested").contains("a hook cannot"),
        "{commit}"
    );
}

#[test]
fn a_hook_that_reformats_loses_no_vote_and_leaves_no_dirt() {
    let reformat = r"sed -i.bak 's/^\* /- /; s/^> \* /> - /' docs/cache.md; cmp -s docs/cache.md docs/cache.md.bak; same=$?; rm docs/cache.md.bak";
    for ending in ["git add docs/cache.md", "exit $same"] {
        let scratch = Scratch::new();
        scratch.start(&["READY"]);
        scratch.program_printing("ann", &serde_json::json!({"comment": "* one\n* two", "vote": "READY"}));
        scratch.script(".git/hooks/pre-commit", &format!("{reformat}; {ending}"));
        scratch.edit("All at once.", "* First\n* Second");
        scratch.run(&["turn"]);
        assert_eq!(
            (scratch.tally(), scratch.bodies()),
            ([1, 0, 0], vec!["- one\n- two".to_owned()]),
            "{ending}"
        );
        scratch.assert_clean();
    }
}

#[test]
fn what_would_stop_the_commit_is_found_before_any_call() {
    let scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.git(&["checkout", "-qb", "side"]);
    scratch.commit("side.txt", "side\n");
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-ff", "--no-commit", "side"]);
    scratch.refuses(&["turn"], "merge is under way");
    scratch.git(&["merge", "--abort"]);
    scratch.write("../.gitconfig", "[user]\nuseConfigOnly = true\n");
    scratch.refuses(&["turn"], "user.email");
    assert!(scratch.called().is_empty());
    assert_eq!(scratch.json(&["turn", "--no-commit"])["commit"], serde_json::Value::Null);
    assert_eq!(scratch.git(&["status", "--porcelain"]), "M docs/cache.md");
    assert_eq!(column(&scratch.json(&["turn", "@ann", "--no-commit"])["responses"], "participant"), ["ann"]);
    scratch.run(&["new", "Not committed", "@ann", "--no-commit"]);
    assert_eq!(column(&scratch.json(&["list"]), "title"), ["Not committed", "Cache API responses"]);
}
