//! Which `path:line` in a reply is marked as false.

use serde_json::json;

use crate::support::*;

const FILES: [&str; 10] = [
    "pages/[slug].tsx",
    "app/(shop)/[...rest]/page.tsx",
    "routes/$id.edit.tsx",
    "src/my file.py",
    "My Docs/notes (old).md",
    "docs/設計.md",
    "src/größe.rs",
    "src/__init__.py",
    "src/it's,a=b&c#.rs",
    "lib/file.py",
];

/// Each paragraph must come back as it is here, though it is said without its marks.
#[track_caller]
fn assert_stored(paragraphs: &[String]) {
    let scratch = Scratch::new();
    FILES.iter().for_each(|path| scratch.write(path, "a\nb\n"));
    (0..30).for_each(|n| scratch.write(&format!("parts/{n:02}/index.ts"), "a\n".repeat(n)));
    scratch.git(&["add", "-A"]);
    scratch.git(&["commit", "-qm", "Add files"]);
    scratch.start(&["READY"]);
    let said = paragraphs.join("\n\n").replace(" [no such file]", "").replace(" [no such line]", "");
    scratch.program_printing("ann", &json!({"comment": said, "vote": "READY"}));
    scratch.run(&["turn"]);
    let body = scratch.bodies().remove(0);
    assert_eq!(body.split("\n\n").count(), paragraphs.len());
    body.split("\n\n").zip(paragraphs).for_each(|(stored, expected)| assert_eq!(stored, expected));
}

#[test]
fn a_true_citation_is_not_marked_however_it_is_written() {
    let forms =
        ["See `@:2`.", "See @:1-2.", "It is (@:2).", "[@:2](x)", "[x](./@:2)", "**@:2**", "参见@:2。"];
    let whole = FILES.iter().flat_map(|path| forms.map(|form| form.replace('@', path)));
    let others = [
        "`[slug].tsx:2` and my file.py:2",
        "pages/\\[slug\\].tsx:2",
        "[x](src/my%20file.py:2)",
        "`cat lib/file.py:2`, `lib/file.py:1, src/größe.rs:2`",
        "b/lib/file.py:2 and app/.../page.tsx:2",
        "_lib/file.py:2_",
        "index.ts:29",
        "https://example.com/gone.py:3 and example.com:443",
    ];
    assert_stored(&whole.chain(others.map(String::from)).collect::<Vec<_>>());
}

#[test]
fn a_false_citation_is_marked() {
    let past_the_end = FILES.iter().map(|path| format!("See `{path}:3` [no such line]."));
    let others = [
        "`pages/[gone].tsx:1` [no such file]",
        "`src/your file.py:1` [no such file]",
        "app/(gone)/page.tsx:1 [no such file]",
        "routes/$gone.tsx:1 [no such file]",
        "docs/缓存.md:1 [no such file]",
        "gone/file.py:1 [no such file]",
        "See src/my file.py:3 [no such line].",
        "[x](src/gone.py:1) [no such file]",
        "index.ts:30 [no such line]",
    ];
    assert_stored(&past_the_end.chain(others.map(String::from)).collect::<Vec<_>>());
}
