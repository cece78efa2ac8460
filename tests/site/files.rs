//! Which files an export writes, keeps and removes.

use std::collections::HashSet;
use std::fs;

use serde_json::json;

use crate::support::{DOC, PROPOSAL, Scratch, column, link};
use crate::{EXPORT, add_discussion, assert_holds, assert_lacks, captures, exported_page, page_name};

fn with_one_discussion() -> Scratch {
    let scratch = Scratch::new();
    add_discussion(&scratch, DOC, PROPOSAL);
    scratch
}

#[test]
fn an_empty_repository_has_an_index() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.json(&EXPORT)["written"],
        json!(["compare.js", "diff.js", "index.html", "search.js", "site.css", "words.js"])
    );
    assert_holds(&scratch.read("site/index.html"), &["0 discussions"]);
}

#[test]
fn any_file_name_gets_its_own_page() {
    let scratch = Scratch::new();
    let long = format!("{}.md", "長".repeat(80));
    let paths = [
        "index.md",
        "a/x.md",
        "b/x.md",
        "a/x.markdown",
        "a b.md",
        "a-b.md",
        "c#?%20.md",
        "設計/решение.md",
        "+.md",
        ".hidden/_x.md",
        &long,
    ];
    for (place, path) in paths.iter().enumerate() {
        add_discussion(&scratch, path, &format!("# Title\n\nText number {place}.\n"));
    }
    let report = scratch.json(&EXPORT);
    for (place, path) in paths.iter().enumerate() {
        assert_holds(
            &scratch.read(&format!("site/{}", page_name(&report, path))),
            &[&format!("number {place}.")],
        );
    }
    let linked: HashSet<String> =
        captures("<a href=\"([^\"]*)", &scratch.read("site/index.html")).into_iter().collect();
    assert_eq!(linked, column(&report["pages"], "page").into_iter().collect());
    assert!(linked.iter().all(|url| !url.contains(['#', '?', '%', ' '])), "{linked:?}");
}

#[test]
fn discussions_link_to_each_other() {
    let scratch = Scratch::new();
    add_discussion(&scratch, "rfc/a #1.md", "# A\n\n## Café plan\n");
    add_discussion(
        &scratch,
        DOC,
        "# B\n\n[one](../rfc/a%20%231.md#café-plan) [two](</rfc/a %231.md>) [gone](gone.md)\n",
    );
    let target = page_name(&scratch.json(&EXPORT), "rfc/a #1.md");
    let links =
        [format!("\"../{target}#p-caf%C3%A9-plan\">one</a>"), format!("\"../{target}\">two</a> gone")];
    assert_holds(&exported_page(&scratch, DOC), &[&links[0], &links[1]]);
    assert_holds(&exported_page(&scratch, "rfc/a #1.md"), &["id=\"p-café-plan\""]);
}

#[test]
fn only_a_proposals_committed_images_are_copied() {
    let scratch = Scratch::new();
    scratch.commit("docs/a b.png", b"\x89PNG\r\n\0committed");
    scratch.commit("docs/in-reply.png", "reply");
    scratch.commit("docs/plan.svg", "<svg><script>x</script></svg>");
    scratch.commit("docs/large.png", "version https://git-lfs.github.com/spec/v1\n");
    scratch.commit("docs/page.html", "<script>x</script>");
    link(&scratch.home().join(".gitconfig"), &scratch.repo.join("docs/link.png"));
    scratch.git(&["add", "docs/link.png"]);
    let images =
        ["a%20b.png", "plan.svg", "large.png", "page.html", "link.png", "untracked.png", "../../.gitconfig"];
    scratch.start_with(&["READY"], &images.map(|image| format!("![alt]({image})\n")).concat(), &[]);
    scratch.run(&["comment", DOC, "-m", "![alt](in-reply.png)"]);
    scratch.write("docs/untracked.png", "private");
    scratch.write("docs/a b.png", "edited");

    let sources = captures("<img src=\"([^\"]*)", &exported_page(&scratch, DOC));
    assert_eq!(sources.len(), 2, "{sources:?}");
    assert_eq!(
        fs::read(scratch.repo.join("site/discussions").join(&sources[0])).unwrap(),
        b"\x89PNG\r\n\0committed"
    );
    assert!(sources[1].starts_with("data:image/svg+xml,%3Csvg"));
    assert_eq!(fs::read_dir(scratch.repo.join("site/images")).unwrap().count(), 1);

    scratch.edit("a%20b.png", "none.png");
    assert_eq!(scratch.json(&EXPORT)["removed"], json!([&sources[0][3..]]));
}

#[test]
fn a_second_export_removes_its_own_files_and_no_others() {
    let scratch = with_one_discussion();
    ["gone.md", "edited.md"].iter().for_each(|path| add_discussion(&scratch, path, PROPOSAL));
    let first = scratch.json(&EXPORT);
    let [gone, edited] = ["gone.md", "edited.md"].map(|path| page_name(&first, path));
    assert_eq!(scratch.json(&EXPORT)["written"], json!([]));

    let copy = scratch.read(&format!("site/{gone}"));
    let mine =
        ["CNAME", "discussions/copy.html", "images/logo.png", &edited].map(|name| format!("site/{name}"));
    mine.iter().for_each(|path| scratch.write(path, &copy));
    scratch.git(&["rm", "-qf", "gone.md", "edited.md"]);
    assert_eq!(scratch.json(&EXPORT)["removed"], json!([gone]));
    assert!(!scratch.repo.join("site").join(&gone).exists());
    assert_lacks(&scratch.read("site/index.html"), &[&gone]);
    mine.iter().for_each(|path| assert_eq!(scratch.read(path), copy));
}

#[test]
fn a_file_in_the_way_stops_the_export_before_it_writes() {
    let scratch = with_one_discussion();
    scratch.write("site/index.html", "Mine.");
    scratch.refuses(&EXPORT, "index.html is in the way");
    assert_eq!(scratch.read("site/index.html"), "Mine.");
    assert_eq!(fs::read_dir(scratch.repo.join("site")).unwrap().count(), 1);
}

#[test]
fn its_own_file_is_replaced_with_other_line_ends_but_not_once_edited() {
    let scratch = with_one_discussion();
    scratch.run(&EXPORT);
    let style = scratch.read("site/site.css");
    scratch.write("site/site.css", style.replace('\n', "\r\n"));
    assert_eq!(scratch.json(&EXPORT)["written"], json!(["site.css"]));
    scratch.write("site/site.css", style.replace("system-ui", "serif"));
    scratch.refuses(&EXPORT, "site.css is in the way");
}

#[test]
fn nothing_is_written_through_a_link() {
    let scratch = with_one_discussion();
    let outside = scratch.home().join("outside");
    fs::create_dir(&outside).unwrap();
    for (name, target, output, cause) in [
        ("one", &outside, "one/", "symbolic link"),
        ("two", &outside, "two/below", "symbolic link"),
        ("three/discussions", &outside, "three", "symbolic link"),
        ("four/index.html", &outside.join("new"), "four", "in the way"),
    ] {
        let name = scratch.repo.join(name);
        fs::create_dir_all(name.parent().unwrap()).unwrap();
        link(target, &name);
        scratch.refuses(&["export", "--output", output], cause);
    }
    assert_eq!(fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
fn files_get_the_usual_permissions() {
    let scratch = with_one_discussion();
    scratch.run(&EXPORT);
    let permissions = |path: &str| fs::metadata(scratch.repo.join(path)).unwrap().permissions();
    assert_eq!(permissions("site/index.html"), permissions(DOC));
}

#[test]
fn a_broken_discussion_is_named_and_stops_nothing() {
    let scratch = with_one_discussion();
    scratch.commit("bad.md", scratch.read(DOC).replace("format: 2", "format: 9"));
    assert_holds(&scratch.exits(0, &EXPORT).stderr, &["bad.md"]);
    let report = scratch.json(&EXPORT);
    assert_eq!(column(&report["pages"], "path"), [DOC]);
    assert!(report["broken"][0].as_str().unwrap().starts_with("bad.md: "));
    assert_holds(&scratch.read("site/index.html"), &["1 more could not be read"]);
}
