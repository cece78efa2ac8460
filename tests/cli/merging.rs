use crate::support::*;

/// `side` has a turn and a decision; `main` has a comment and an edit elsewhere.
fn diverged(with_driver: bool) -> Scratch {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"; 2], PROPOSAL, &["--template", "adr"]);
    if with_driver {
        scratch.run(&["init"]);
        scratch.commit(".gitattributes", scratch.read(".gitattributes"));
    }
    scratch.git(&["checkout", "-qb", "side"]);
    scratch.run(&["turn"]);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.edit("All at once.", "One region a day.");
    scratch.run(&["comment", "-m", "From main."]);
    scratch.calls();
    scratch
}

#[test]
fn merge_rebase_and_cherry_pick_keep_every_entry_with_or_without_the_driver() {
    for (operation, with_driver) in ["merge", "rebase", "cherry-pick"]
        .into_iter()
        .flat_map(|operation| [(operation, true), (operation, false)])
    {
        let scratch = diverged(with_driver);
        assert_eq!(scratch.exec("git", &[operation, "side"], "").code == 0, with_driver, "{operation}");
        if !with_driver {
            scratch.exits(2, &["turn", DOC]);
            assert!(scratch.run(&["merge"]).contains(&format!("git {operation} --continue")));
            scratch.git(&[operation, "--continue"]);
        }
        assert_eq!(scratch.bodies(), ["Remark by ann.", "Remark by bob.", "From main."], "{operation}");
        assert!(scratch.read(DOC).contains("One region a day.") && scratch.called().is_empty());
        scratch.run(&["check", "--base", "side"]);
    }
}

#[test]
fn a_merged_reject_reopens_a_decision_in_either_direction() {
    let scratch = diverged(true);
    scratch.git(&["-c", "user.email=other@example.com", "discuss", "vote", "reject"]);
    scratch.git(&["checkout", "-q", "side"]);
    scratch.run(&["vote", "ready"]);
    assert!(scratch.read(DOC).contains("\nstatus: accepted\n"));
    let merged = [("main", "side"), ("side", "main")].map(|(ours, theirs)| {
        scratch.git(&["checkout", "-q", "--detach", ours]);
        scratch.git(&["merge", "-q", theirs]);
        scratch.run(&["check"]);
        scratch.read(DOC)
    });
    assert!(
        merged[0] == merged[1] && merged[0].contains("\nstatus: proposed\n") && scratch.state() == "open",
        "{}",
        merged[0]
    );
}

#[test]
fn a_conflict_in_the_proposal_is_left_to_a_person_who_cannot_lose_entries() {
    let scratch = diverged(false);
    scratch.git(&["checkout", "-q", "side"]);
    scratch.edit("All at once.", "Never.");
    scratch.git(&["commit", "-qam", "Edit"]);
    assert_ne!(scratch.exec("git", &["merge", "main"], "").code, 0);
    scratch.refuses(&["merge"], "same lines of the proposal");
    assert_eq!(scratch.read(DOC).matches("<<<<<<<").count(), 1);
    scratch.git(&["checkout", "--theirs", DOC]);
    scratch.run(&["merge"]);
    assert!(scratch.bodies().len() == 3 && scratch.read(DOC).contains("One region a day."));
}

#[test]
fn other_markdown_merges_as_git_would() {
    let scratch = diverged(true);
    for (branch, text) in [("side", "# Side\n"), ("main", "# Main\n")] {
        scratch.git(&["checkout", "-q", branch]);
        scratch.commit("README.md", text);
    }
    assert_ne!(scratch.exec("git", &["merge", "side"], "").code, 0);
    assert!(scratch.run(&["merge"]).contains("No discussion is in conflict"));
    assert_eq!(scratch.read("README.md"), "<<<<<<< ours\n# Main\n=======\n# Side\n>>>>>>> theirs\n");
}

#[test]
fn push_and_sync_merge_a_lost_race_and_undo_what_needs_a_person() {
    let mut scratch = Scratch::new();
    scratch.start(&["CHANGES"; 2]);
    scratch.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    ["../one", "../two"].iter().for_each(|clone| drop(scratch.git(&["clone", "-q", "../origin.git", clone])));
    for (clone, name) in [("one", "@ann"), ("two", "@bob")] {
        scratch.enter(clone);
        scratch.write("README.md", "Unfinished.\n");
        scratch.run(&["turn", name, "--push"]);
    }
    scratch.enter("one");
    scratch.run(&["sync"]);
    assert_eq!((scratch.bodies().len(), scratch.called().len()), (2, 2));
    scratch.edit("sixty", "ninety");
    scratch.run(&["comment", "-m", "Longer.", "--push"]);
    scratch.enter("two");
    scratch.edit("sixty", "thirty");
    scratch.refuses(&["comment", "-m", "Shorter.", "--push"], "the same lines of docs/cache.md");
    assert_eq!(
        (scratch.git(&["status", "--porcelain"]).as_str(), scratch.bodies().pop().unwrap().as_str()),
        ("M README.md", "Shorter.")
    );
    scratch.git(&["checkout", "-qb", "topic", "--track", "origin/main"]);
    scratch.run(&["comment", "-m", "On a branch.", "--push"]);
    assert_ne!(scratch.git(&["rev-parse", "origin/topic"]), scratch.git(&["rev-parse", "origin/main"]));
}

#[test]
fn a_push_that_loses_several_races_adds_one_merge() {
    let mut scratch = Scratch::new();
    scratch.start(&["READY"]);
    scratch.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    ["../one", "../rival"]
        .iter()
        .for_each(|clone| drop(scratch.git(&["clone", "-q", "../origin.git", clone])));
    scratch.enter("one");
    let rival = r#"cd ../rival; n=$(git rev-list --count HEAD); [ $n -ge 6 ] || git discuss comment -m "Rival $n" --push"#;
    scratch.script(".git/hooks/pre-push", rival);
    scratch.run(&["turn", "--push"]);
    assert_eq!(
        (scratch.bodies().len(), scratch.git(&["rev-list", "--count", "--merges", "origin/main"])),
        (4, "1".to_owned())
    );
}
