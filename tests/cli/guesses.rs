//! A newcomer's wrong guesses: each does the obvious thing, or names the command that does.

use serde_json::json;

use crate::support::*;

/// A discussion with one open concern of ann's, and its id.
fn disputed() -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.start(&["CHANGES"]);
    scratch.program_printing("ann", &json!({"concerns": ["No rollback."], "vote": "CHANGES"}));
    let id = column(&scratch.json(&["turn"])["open_concerns"], "id").remove(0);
    scratch.calls();
    (scratch, id)
}

#[test]
fn a_guess_that_is_refused_names_the_command_and_costs_nothing() {
    let (scratch, id) = disputed();
    scratch.commit("docs/plan.md", PROPOSAL);
    scratch.commit("src/main.rs", "fn main() {}\n");
    let (commits, resolve) = (scratch.commits(), format!("git discuss resolve {id} "));
    for (args, named) in [
        (&["approve"][..], "git discuss vote ready"),
        (&["accept", DOC], "git discuss vote ready"),
        (&["reject"], "git discuss vote reject"),
        (&["reply", &id, "No."], "git discuss comment --on ID"),
        (&["start", "docs/plan.md"], "git discuss open FILE"),
        (&["ask", "ann"], "git discuss turn @NAME"),
        (&["supersede", DOC], "--supersedes OLD"),
        (&["docs/plan.md"], "git discuss open docs/plan.md"),
        (&["Postgres or SQLite?"], "git discuss open 'Postgres or SQLite?'"),
        (&["stauts"], "'status'"),
        (&["frobnicate"], "git discuss help"),
        (&["open", "docs/missing.md"], "git discuss new TITLE"),
        (&["open", "plan"], "Did you mean docs/plan.md?"),
        (&["new", DOC], "git discuss turn"),
        (&["new", "review"], "`git discuss review` a branch's code"),
        (&["new", "adr"], "git discuss new TITLE --template adr"),
        (&["new", "adr", "Use a queue"], "after --template"),
        (&["review", "docs/plam.md"], "Did you mean docs/plan.md?"),
        (&["review", "src/main.rs"], "all that this branch has changed"),
        (&["review", "Is it safe?"], "git discuss open"),
        (&["next"], "git discuss turn"),
        (&["stop"], "git discuss close"),
        (&["turn", "architect"], "git discuss turn @architect"),
        (&["resolve", "ann"], &resolve),
        (&["resolve", "@ann", "-m", "Wrong."], "git discuss overrule @ann"),
        (&["overrule", &id, "-m", "Wrong."], &resolve),
        (&["comment", "It has one."], "put -m before it"),
        (&["comment", &id, "It has one."], "put -m before it"),
        (&["turn", "It has one."], "put -m before it"),
        (&["resolve", &id, "It has one.", "-m", "Why."], "put -m before it"),
        (&["resolve", &id, "It has one."], "-m"),
        (&["overrule", "@ann", "It has one."], "put -m before it"),
        (&["overrule", "@ann"], "-m REASON"),
        (&["close", DOC, "It is over."], "put -m before it"),
        (&["vote", "ready", "Looks good."], "Put -m before"),
    ] {
        scratch.refuses(args, named);
    }
    assert_eq!((scratch.commits(), scratch.called().len()), (commits, 0));
    scratch.assert_clean();
    assert!(scratch.exits(2, &["approve", "--json"]).stdout.contains("\"hint\""));
    assert!(scratch.run(&["init"]).contains("git discuss open FILE"));
}

#[test]
fn review_of_a_document_opens_it_and_of_this_branch_reviews_that() {
    let scratch = Scratch::new();
    scratch.program("ann", "READY");
    scratch.commit(DOC, PROPOSAL);
    assert_eq!(scratch.json(&["review", DOC, "@ann"])["path"], DOC);
    assert_eq!(scratch.status()["metadata"]["template"], "review");
    // A branch may be named like a document.
    scratch.git(&["checkout", "-qb", "notes.md"]);
    scratch.commit("src/main.rs", "fn main() {}\n");
    let named = scratch.json(&["review", "notes.md", "@ann"]);
    assert_eq!(named["path"], scratch.json(&["review"])["path"]);
    assert_eq!(scratch.called(), ["ann", "ann"]);
}

#[test]
fn open_takes_a_discussions_name_and_says_when_a_title_was_all_it_had() {
    let (scratch, _) = disputed();
    assert_eq!(scratch.json(&["open", "cache"])["path"], DOC);
    assert!(scratch.called().is_empty());
    assert!(scratch.run(&["open", "Use a queue", "@ann"]).contains("git discuss new TITLE"));
    assert!(!scratch.run(&["open", "A queue or a log?", "@ann"]).contains("git discuss new"));
    scratch.commit("docs/plan.md", PROPOSAL);
    assert!(scratch.run(&["new", "docs/plan.md", "@ann"]).contains("Next: git discuss turn docs/plan.md"));
    scratch.run(&["new", "adr", "@ann", "--template", "adr"]);
}

#[test]
fn a_comment_to_an_id_answers_that_concern() {
    let (scratch, id) = disputed();
    assert_eq!(scratch.json(&["comment", &id, "-m", "It has one."])["path"], DOC);
    assert_eq!(column(&scratch.status()["comments"], "on").last(), Some(&id));
}
