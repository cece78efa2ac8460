//! What an exported page shows of a proposal: its margin, code, HTML, diagrams and earlier revisions.

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::review::Review;
use crate::support::{BINARY, DOC, Scratch};
use crate::{EXPORT, add_discussion, assert_holds, assert_lacks, captures, exported_page, page_name};

const MARKED: &str = "<mark [^>]*>([^<]*)";

fn page_with(proposal: &str) -> String {
    let scratch = Scratch::new();
    add_discussion(&scratch, DOC, proposal);
    exported_page(&scratch, DOC)
}

fn further_page(scratch: &Scratch, path: &str, part: &str) -> String {
    let main = page_name(&scratch.json(&EXPORT), path);
    scratch.read(&format!("site/{}", main.replace(".html", &format!("-{part}.html"))))
}

/// A revision's text, as the page that compares them has it.
fn revision(page: &str, number: u64) -> String {
    let lines: Vec<(String, u64, u64)> =
        serde_json::from_str(&captures("id=\"lines\">([^<]*)", page)[0]).unwrap();
    let held = lines.into_iter().filter(|(_, first, end)| (*first..*end).contains(&number));
    held.map(|(text, ..)| text + "\n").collect()
}

#[test]
fn a_mark_follows_its_passage_until_that_is_gone() {
    let Review { scratch, .. } = Review::after_a_turn();
    let page = exported_page(&scratch, DOC);
    assert_eq!(captures(MARKED, &page), ["sixty seconds", ", keyed by", "its ", "path", " alone"]);
    assert_holds(&page, &["<aside class=\"margin\">", "who model", "Add the tenant's id"]);
    assert_lacks(&page, &["<script", "<button", "<img"]);

    scratch.edit("keyed by", "and keyed only by");
    assert_eq!(captures(MARKED, &exported_page(&scratch, DOC))[1], ", and keyed only by");
    scratch.edit("**sixty seconds**, and keyed only by\nits `path` alone", "a while");
    let page = exported_page(&scratch, DOC);
    assert_lacks(&page, &["<mark"]);
    assert_holds(&page, &["no longer in the text", "Add the tenant's id"]);
}

#[test]
fn passages_are_marked_wherever_they_stand() {
    let scratch = Scratch::new();
    let proposal = "# Title words\n\n## Big heading\n\nred green blue, red green\n\n| a | b |\n|---|---|\n| in cell | <x> |\n\n\
                    ```\nlet code = 1;\n```\n\n> 設計を見直す[^1] by quill@corp.example\n\n[^1]: A footnote.\n";
    scratch.start_with(&["READY"], proposal, &[]);
    for quote in [
        "Title words",
        "Big heading",
        "green blue",
        "blue red",
        "in cell",
        "let code",
        "見直",
        "by quill",
        "A footnote",
    ] {
        scratch.run(&["comment", DOC, "--quote", quote, "-m", "<b>Note</b>"]);
    }
    let page = exported_page(&scratch, DOC);
    assert_eq!(page.matches("class=\"note comment\"").count(), 9);
    let marked = captures(MARKED, &page);
    assert_eq!(marked[..7], ["Big heading", "green ", "blue", ", red", "in cell", "let code", "見直"]);
    assert_eq!(marked.last().unwrap(), "A footnote");
    assert_holds(&page, &["id=\"p-big-heading\""]);
    assert_lacks(&page, &["quill", "<b>Note"]);
}

#[test]
fn only_cited_lines_of_code_are_published_and_masked() {
    let Review { scratch, .. } = Review::after_a_turn();
    scratch.edit(
        "## Rollout",
        "[token](../src/cache.rs#L5) [file](../src/cache.rs) [no](../src/cache.rs#L99)\n\n## Rollout",
    );
    scratch.run(&["comment", DOC, "-m", "[below](../src/cache.rs#L6)"]);
    let page = exported_page(&scratch, DOC);
    assert_holds(
        &page,
        &["cache.rs:3", "request.path.clone()", "const TOKEN", "[masked]", "token</a> file no"],
    );
    assert_lacks(&page, &["// above", "fn key", "far below", "ghp_0123"]);

    for (remote, start) in [
        ("git@github.com:acme/shop.git", "https://github.com/acme/shop/blob/HEAD"),
        (
            "https://ci:hunter2@gitlab.acme.invalid:8443/a/b",
            "https://gitlab.acme.invalid:8443/a/b/-/blob/HEAD",
        ),
        ("ssh://git@codeberg.org:22/acme/shop", "https://codeberg.org/acme/shop/src/branch/main"),
    ] {
        scratch.git(&["config", "remote.origin.url", remote]);
        let page = exported_page(&scratch, DOC);
        assert_holds(
            &page,
            &[&format!("\"{start}/src/cache.rs\">file"), &format!("\"{start}/src/cache.rs#L6\">below")],
        );
        assert_lacks(&page, &["hunter2"]);
    }
}

#[test]
fn a_proposals_html_is_shown_as_a_forge_shows_it() {
    let scratch = Scratch::new();
    scratch.commit("docs/a.png", "pixels");
    let proposal = "<details open onclick=x>\n<summary>More</summary>\n\n**Inside**<br>next <kbd>K</kbd> Vec<T>\n\n</details>\n\n\
         <img src=\"a.png\" width=\"300\" style=\"position:fixed\"> <img src=\"https://example.invalid/t.png\">\n\n\
         > [!WARNING]\n> Careful.\n\n<a href=\"javascript:x\" id=\"thread\" class=\"note\">link</a> <b>open\n\n\
         </div></section></main><form><input></form>\n\n<div title='\n\n\"x\" *y*\n\n<p>'>end</div>\n";
    add_discussion(&scratch, DOC, proposal);
    let page = exported_page(&scratch, DOC);
    assert_holds(
        &page,
        &["<details open=\"\">", "<strong>Inside</strong><br>next <kbd>K</kbd> Vec&lt;T&gt;"],
    );
    assert_holds(
        &page,
        &[".png\" width=\"300\">", "markdown-alert-warning", "<a id=\"p-thread\">link</a> <b>open</b></p>"],
    );
    assert_lacks(
        &page,
        &["onclick", "position", "example.invalid", "javascript", "<form", "<input", "<em>y"],
    );
    for tag in ["div", "section", "main", "details"] {
        assert_eq!(
            page.matches(&format!("<{tag}")).count(),
            page.matches(&format!("</{tag}>")).count(),
            "{tag}"
        );
    }
}

#[test]
fn mermaid_is_drawn_or_shown_as_its_source() {
    let large: String = (0..60).map(|number| format!("N{number} --> N{}\n", number + 1)).collect();
    let page = page_with(&format!(
        "```mermaid\nsequenceDiagram\n  A->>B: <script>x</script> to quill@corp.example\n```\n\n\
         ```mermaid\nno <such> diagram\n```\n\n```mermaid\nflowchart LR\n{large}```\n\n\
         ```mermaid\nblock-beta\ncolumns 999999999\na b\n```\n"
    ));
    let pictures = captures("<img src=\"data:image/svg\\+xml,([^\"]*)", &page);
    assert_eq!(pictures.len(), 1);
    let svg = percent_decode_str(&pictures[0]).decode_utf8().unwrap();
    assert_holds(&svg, &["<svg", "&lt;script&gt;"]);
    assert_lacks(&svg, &["<script", "git-discuss-font"]);
    assert_eq!(page.matches("could not be drawn").count(), 3);
    assert_holds(&page, &["no &lt;such&gt; diagram"]);
}

#[test]
fn headings_keep_their_levels_and_are_listed() {
    let page = page_with("# Cache keys\n\n## One\n\n### Two\n\n#### Three\n\n## One\n\n<hr>\n");
    assert_eq!(captures("<(h\\d) id=\"p-", &page), ["h3", "h4", "h5", "h3"]);
    assert_eq!(captures("heading\"><a href=\"#([^\"]*)", &page)[..3], ["p-one", "p-two", "p-one-1"]);
    // A heading above all others is a title, also where the front matter gives another.
    let page = page_with("---\ntitle: other\n---\n\n# Cache keys\n\n## One\n\n### Two\n");
    assert_eq!(captures("heading\"><a href=\"#([^\"]*)", &page)[..2], ["p-one", "p-two"]);
}

#[test]
fn logins_in_code_are_left_as_written() {
    let code = ["ssh deploy@bastion.example.com", "getty@tty1.service", "postgres://app@db.example.com/shop"];
    let page = page_with(&format!(
        "`{}` `{}`\n\n```\n{}\nAuthor: Q <quill@corp.example>\n```\n",
        code[0], code[1], code[2]
    ));
    assert_holds(&page, &code);
    assert_lacks(&page, &["quill"]);
}

#[test]
fn every_committed_revision_can_be_compared_also_after_a_move() {
    let scratch = Scratch::new();
    let texts = ["one\ntwo\nthree", "one\n</script>2\nthree\nfour", "two\nfour", "zero\ntwo\nthree"];
    scratch.start_with(&["CHANGES"], &format!("# T\n\n{}\n", texts[0]), &[]);
    for pair in texts.windows(2) {
        scratch.run(&["turn", DOC]);
        scratch.edit(pair[0], pair[1]);
    }
    let expected = texts.map(|text| format!("# T\n\n{text}\n"));
    let all = |path: &str| {
        let page = further_page(&scratch, path, "changes");
        [1, 2, 3, 4].map(|number| revision(&page, number).trim_start().to_owned())
    };
    assert_eq!(all(DOC), expected);
    scratch.git(&["mv", DOC, "moved.md"]);
    scratch.git(&["commit", "--quiet", "--all", "--message", "Move"]);
    assert_eq!(all("moved.md"), expected);
}

#[test]
fn revisions_are_read_from_the_start_of_large_files_however_git_stores_them() {
    let scratch = Scratch::new();
    // The first is longer than one read.
    let first = format!("# T\n\n{}zero\n", "Wörds and words.\n".repeat(2000));
    scratch.start_with(&["CHANGES"], &first, &[]);
    scratch.exec(BINARY, &["comment", DOC, "-F", "-"], &"A long remark.\n".repeat(45_000));
    assert!(scratch.read(DOC).len() > 600_000);
    let endings = ["zero", "one", "two", "three"];
    for pair in endings.windows(2) {
        scratch.edit(&format!("\n{}\n", pair[0]), "\nunread\n");
        scratch.git(&["commit", "--quiet", "--all", "--message", "A text that nobody reads"]);
        scratch.edit("\nunread\n", &format!("\n{}\n", pair[1]));
        scratch.run(&["comment", DOC, "-m", "Read."]);
    }
    for packing in ["count-objects", "repack -adf --window=0", "repack -adf"] {
        scratch.git(&packing.split(' ').collect::<Vec<_>>());
        let page = further_page(&scratch, DOC, "changes");
        for (number, ending) in (1..).zip(endings) {
            assert!(
                revision(&page, number).trim_start() == first.replace("zero", ending),
                "{packing}: {number}"
            );
        }
    }
}

#[test]
fn a_secret_in_a_proposal_or_its_thread_is_not_published() {
    let scratch = Scratch::new();
    let url = "postgres://app:Zr8qLm2vXk9@db/shop";
    scratch.start_with(&["READY"], &format!("# T\n\nConnect to {url} für all.\n\nRetry three times.\n"), &[]);
    scratch.run(&["comment", DOC, "--quote", "three times", "-m", &format!("Not with {url} though.")]);
    scratch.run(&["comment", DOC, "--quote", &format!("{url} für"), "--concern", "-m", "A secret."]);
    let page = exported_page(&scratch, DOC);
    assert_holds(
        &page,
        &[">three times</mark>", ">Connect to postgres://app:[masked]@db/shop für all</mark>"],
    );
    let holders = scratch.exec("grep", &["-rli", "Zr8qLm2vXk9", "site"], "");
    assert_eq!((holders.code, holders.stdout.as_str()), (1, ""));
}

#[test]
fn a_secret_in_a_title_is_not_published() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], "# Move postgres://app:Zr8qLm2vXk9@db/shop\n\nOn Friday.\n", &[]);
    assert_holds(&exported_page(&scratch, DOC), &["[masked]@db"]);
    let holders = scratch.exec("grep", &["-rli", "Zr8qLm2vXk9", "site"], "");
    assert_eq!((holders.code, holders.stdout.as_str()), (1, ""));
}

#[test]
fn words_that_were_taken_out_can_be_kept_off_the_site() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], "# T\n\nWe will buy Acme.\n", &[]);
    scratch.run(&["turn", DOC]);
    scratch.run(&["vote", DOC, "ready"]);
    scratch.edit("We will buy Acme.", "We will grow.");
    scratch.run(&["reaffirm", DOC, "-m", "Less detail."]);
    assert_holds(&further_page(&scratch, DOC, "changes"), &["Acme"]);

    let main = page_name(&scratch.json(&[&EXPORT[..], &["--no-revisions"]].concat()), DOC);
    assert_lacks(&scratch.read(&format!("site/{main}")), &["-changes.html", "-decided.html"]);
    let holders = scratch.exec("grep", &["-rl", "Acme", "site"], "");
    assert_eq!((holders.code, holders.stdout.as_str()), (1, ""));
}

#[test]
fn what_was_decided_stays_in_sight() {
    let scratch = Scratch::new();
    let private = "<!-- hush -->\n\n[//]: # (hush)\n\nAsk quill@corp.example for ghp_0123456789abcdefghijABCDEFGHIJ012345.";
    scratch.start_with(&["READY"], &format!("# T\n\nSixty seconds.\n\n{private}\n"), &[]);
    scratch.run(&["turn", DOC]);
    scratch.run(&["vote", DOC, "ready"]);
    scratch.edit(&format!("Sixty seconds.\n\n{private}"), "Ninety seconds.");
    for part in ["decided", "changes"] {
        let page = further_page(&scratch, DOC, part);
        assert_holds(&page, &["Sixty seconds."]);
        assert_lacks(&page, &["hush", "quill", "ghp_0123"]);
    }

    scratch.commit("docs/next.md", "# Next\n\nBetter.\n");
    scratch.run(&["new", "docs/next.md", "@ann"]);
    scratch.run(&["close", DOC, "--as", "superseded", "--by", "docs/next.md", "-m", "Outgrown."]);
    let report: Value = scratch.json(&EXPORT);
    let page = exported_page(&scratch, DOC);
    let outcome = page.split_once("id=\"outcome\"").unwrap().1.split_once("id=\"proposal\"").unwrap().0;
    assert_holds(
        outcome,
        &["Replaced by", &page_name(&report, "docs/next.md")[12..], "Accepted on", "<bdi>ann", "<bdi>Tester"],
    );
    assert_holds(outcome, &["Outgrown."]);
    assert_eq!(outcome.matches("Accepted on").count(), 1);
    assert_eq!(report["pages"][0]["path"], "docs/next.md", "one that has just begun comes first");
    assert_eq!(
        report["pages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|page| page["superseded_by"] == json!("docs/next.md"))
            .count(),
        1
    );
}

#[test]
fn a_code_reviews_concern_shows_its_line() {
    let scratch = Scratch::new();
    let concern = json!({"text": "It never ends.", "at": "a.rs:2", "severity": "blocker"});
    scratch.program_printing("ann", &json!({"concerns": [concern], "vote": "CHANGES"}));
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch.commit("a.rs", "fn uncited() {\n    loop {}\n}\n");
    let path = scratch.json(&["review", "@ann"])["path"].as_str().unwrap().to_owned();
    let page = exported_page(&scratch, &path);
    assert_holds(&page, &["a.rs:2", "class=\"cited\">    loop {}"]);
    assert_lacks(&page, &["uncited"]);
}
