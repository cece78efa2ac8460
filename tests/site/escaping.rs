//! Text from documents and replies stays text, and what is private stays out.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{DOC, Scratch, column};
use crate::{EXPORT, add_discussion, assert_holds, assert_lacks, captures, exported_page};

/// The page of a discussion in which the proposal and a reply both say this.
fn page_saying(text: &str) -> (Scratch, String) {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], &format!("# Title\n\n{text}\n"), &[]);
    scratch.program_printing("ann", &json!({"comment": text, "vote": "CHANGES"}));
    scratch.run(&["turn", DOC]);
    let page = exported_page(&scratch, DOC);
    (scratch, page)
}

fn whole_site(scratch: &Scratch) -> String {
    let pages = column(&scratch.json(&EXPORT)["pages"], "page");
    let names = pages.iter().map(String::as_str).chain(["index.html", "words.js"]);
    names.map(|name| scratch.read(&format!("site/{name}"))).collect()
}

#[test]
fn html_that_could_do_harm_is_dropped_or_shown_as_text() {
    let (_, page) = page_saying(
        "<script>alert(1)</script>\n\nA <img src=x onerror=alert(2)> tag.\n\n</div></main><style>*{}</style>\n\n\
         ```\"><iframe>\ncode\n```\n\nCONCERN: <object data=x> and \u{202e}reversed &#x202e;",
    );
    assert_lacks(&page, &["<script", "<img src", "\" onerror", "<style", "<iframe", "<object", "\u{202e}"]);
    assert_eq!(page.matches("&lt;script&gt;alert(1)&lt;/script&gt;").count(), 2);
    assert_eq!(page.matches("</main>").count(), 1);
    assert_holds(&page, &["default-src 'none'"]);
}

#[test]
fn titles_names_and_reasons_are_text() {
    let scratch = Scratch::new();
    scratch.start_with(&["READY"], "---\ntitle: '</title><script>x</script>\"'\n---\n\nText.\n", &[]);
    scratch.git(&["config", "user.name", "A \"onfocus=\"x &amp; B"]);
    scratch.run(&["vote", DOC, "changes"]);
    scratch.run(&["close", DOC, "-m", "<iframe src=x>"]);
    scratch.run(&[&EXPORT[..], &["--title", "<marquee>"]].concat());
    assert_holds(&scratch.read("site/index.html"), &["<h1>&lt;marquee&gt;</h1>"]);
    let site = whole_site(&scratch);
    assert_lacks(&site, &["<script>x", "<iframe", "\"onfocus="]);
    assert_holds(&site, &["&lt;script&gt;x", "&lt;iframe src=x&gt;", "&amp;amp; B"]);
}

#[test]
fn comments_are_neither_shown_nor_searched() {
    let (scratch, page) = page_saying(
        "<!-- hush1\n\nhush2 -->\n\nBefore <!-- hush3 --> after.\n\n<div><!-- hush4 -->kept</div>\n\n`<!-- code -->`",
    );
    assert_lacks(&whole_site(&scratch), &["hush"]);
    assert_holds(&page, &["Before  after.", "&lt;div&gt;kept", "&lt;!-- code --&gt;"]);
}

#[test]
fn a_comment_stays_hidden_where_the_outcome_cuts_it_short() {
    let (scratch, _) = page_saying(&format!("No. <!-- {}-->", "hush ".repeat(200)));
    scratch.run(&["close", DOC, "-m", &format!("Done. <!-- {}-->", "hush ".repeat(200))]);
    assert_lacks(&whole_site(&scratch), &["hush"]);
}

#[test]
fn links_lead_only_to_the_web_and_the_site() {
    let (_, page) = page_saying(
        "[a](javascript:alert(1)) [b](JaVa&#9;Script:x) <vbscript:x> [c](data:text/html,x) [d](file:///x)\n\
         ![e](data:image/png;base64,AAAA) [f](../../out.md) [*g*](../README.md) [h][ref] [i](\\\\\\\\host)\n\
         ![chart](https://example.invalid/a.png) ![](//example.invalid/b.png)\n\
         [![badge](https://example.invalid/c.svg)](https://example.invalid/ci)\n\n[ref]: javascript:x",
    );
    let is_ours = |url: &String| url.starts_with('#') || url == "../index.html" || url == "../site.css";
    let urls: Vec<String> =
        captures("(?:href|src)=\"([^\"]*)", &page).into_iter().filter(|url| !is_ours(url)).collect();
    let expected = ["a.png", "b.png", "ci"].map(|end| format!("https://example.invalid/{end}"));
    assert_eq!(urls, [expected.clone(), expected].concat());
    assert_lacks(&page, &["<img"]);
    assert_holds(&page, &[">chart (image)</a>", ">(image)</a>", "<p>a b "]);
}

#[test]
fn ids_are_unique_and_every_anchor_has_its_target() {
    let (_, page) = page_saying(
        "## Outcome\n\n## Votes\n\n## Votes\n\n## Mark READY\n\nOne[^A], again[^a], two[^a-2]. See [it](#votes-1).\n\n\
         [^a]: First.\n[^a-2]: Second.",
    );
    let ids = captures(" id=\"([^\"]*)", &page);
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len(), "{ids:?}");
    assert_eq!(ids.iter().filter(|id| id.starts_with("fn-")).count(), 4);
    for anchor in captures("href=\"#([^\"]*)", &page) {
        assert!(ids.contains(&anchor), "{anchor} is not in {ids:?}");
    }
}

#[test]
fn addresses_are_not_published() {
    let (scratch, _) = page_saying(
        "By quill@corp.example, <quill@corp.example>, `quill@corp.example`, quill&#64;corp.example,\n\
         [mail](mailto:quill@corp.example) and [form](https://example.invalid/?to=quill%40corp.example).\n\n\
         ## Ask quill@corp.example\n\nClone git@github.com:a/b for logo@2x.png and left-pad@1.3.0.",
    );
    scratch.git(&["config", "user.name", "Blocker"]);
    scratch.git(&["config", "user.email", "quill@localhost"]);
    scratch.run(&["vote", DOC, "reject"]);
    scratch.git(&["config", "user.name", "quill@corp.example"]);
    scratch.git(&["config", "user.email", "quill@corp.example"]);
    scratch.run(&["overrule", DOC, "@quill@localhost", "-m", "Away."]);
    scratch.run(&["vote", DOC, "ready"]);
    add_discussion(&scratch, "quill@corp.example.md", "No heading.\n");
    let site = whole_site(&scratch);
    assert_lacks(&site, &["quill", "corp"]);
    assert_holds(&site, &["overruled Blocker", "git@github.com:a/b", "logo@2x.png", "left-pad@1.3.0"]);
}

#[test]
fn deep_nesting_is_rendered() {
    let scratch = Scratch::new();
    let (quotes, stars) = (">".repeat(20_000), "*".repeat(20_000));
    add_discussion(&scratch, DOC, &format!("# {stars}head{stars}\n\n{quotes} deep\n"));
    assert_holds(&exported_page(&scratch, DOC), &["head", "deep"]);
}
