//! Threads under the real formatters, linters and site generators. `.ci/formatters` says how to run these.

use serde_json::{Value, json};

use crate::support::*;

const AWKWARD: &str = "Use {{< note >}} or {% if x %} in a Map<Key>, with a_b * 2 and {braces}.\n\n\
    * one\n    * two\n\n1) `{{ code }}`\n\n```\n{% raw %} <b> {{< x >}}\n```\n\n# A heading\n\na | b\n-|-\n1 | 2\n\n\
    http://bare.example and <img src=x>";

fn tool(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set: see .ci/formatters"))
}

/// A decided thread with all kinds of entry, each of which holds awkward text.
fn decided(path: &str, proposal: &str) -> Scratch {
    let mut scratch = Scratch::new();
    link(&which::which("node").unwrap(), &scratch.home().join("bin/node"));
    scratch.set_env("FORMATTERS", &tool("FORMATTERS"));
    let sentence = "A `Vec<T>` of {{ items }} grows - without *any* bound, and this sentence is longer than eighty columns.";
    let concern = json!({"text": sentence, "detail": AWKWARD, "fix": sentence, "quote": "sixty seconds",
        "evidence": [{"path": "README.md", "line": 1, "quote": "# Scratch"}], "severity": "blocker"});
    scratch.program_printing(
        "ann",
        &json!({"comment": AWKWARD, "concerns": [concern, "<Second> {x}"], "vote": "CHANGES"}),
    );
    scratch.commit(path, proposal);
    scratch.run(&["open", path, "@ann"]);
    assert_published(&scratch, path);
    let ids = column(&scratch.json(&["status"])["concerns"], "id");
    scratch.run(&["comment", "--on", &ids[0], "-m", AWKWARD]);
    scratch.run(&["comment", "--quote", "All at once", "-m", AWKWARD]);
    scratch.run(&["resolve", &ids[0], &ids[1], "--as", "accepted", "-m", sentence]);
    scratch.run(&["vote", "ready"]);
    scratch.run(&["check", "--require", "accepted"]);
    assert_published(&scratch, path);
    scratch
}

#[track_caller]
fn shell(scratch: &Scratch, script: &str, path: &str) {
    let run = scratch.exec(
        "sh",
        &["-ec", &format!("PATH=$PATH:$FORMATTERS/node_modules/.bin\n{script}"), path],
        "",
    );
    assert_eq!(run.code, 0, "{script}\n{}{}\n{}", run.stdout, run.stderr, scratch.read(path));
}

fn assert_published(scratch: &Scratch, path: &str) {
    let compile = if path.ends_with(".mdx") {
        "const {compile} = await import('@mdx-js/mdx'), front = await import('remark-frontmatter');
        await compile(text, {remarkPlugins: [front.default]});"
    } else {
        "const {Liquid} = await import('liquidjs');
        if (await new Liquid().parseAndRender(text) !== text) throw Error('Liquid has changed it');"
    };
    let node = format!("const text = fs.readFileSync(0, 'utf8'); {compile}");
    let node = format!("(cd $FORMATTERS; node --input-type=module -e {}) < $0", shell_words::quote(&node));
    shell(scratch, &node, path);
    if !scratch.read(path).starts_with('{') {
        shell(scratch, "prettier --check $0; markdownlint $0", path);
    }
}

fn counted(scratch: &Scratch) -> Vec<Value> {
    let status = scratch.json(&["status"]);
    ["concerns", "votes", "metadata", "outcome"].map(|key| status[key].clone()).to_vec()
}

#[test]
#[ignore = "needs Node.js and the formatters"]
fn a_thread_passes_the_linters_and_no_wrapping_changes_it() {
    for path in [DOC, "docs/cache.mdx"] {
        let scratch = decided(path, PROPOSAL);
        let before = counted(&scratch);
        shell(&scratch, "prettier --write --prose-wrap always --print-width 40 $0", path);
        assert_eq!(counted(&scratch), before);
        scratch.run(&["check", "--base", "HEAD", "--require", "accepted"]);
    }
}

/// Other formatters do not know the lines that turn Prettier away.
#[test]
#[ignore = "needs Node.js and the formatters"]
fn concerns_and_votes_outlive_a_formatter_that_rewrites_the_thread() {
    let scratch = decided(DOC, PROPOSAL);
    let essence = || {
        let status = scratch.status();
        let concerns = ["id", "severity", "quote"].map(|key| column(&status["concerns"], key));
        (concerns, scratch.tally(), scratch.state(), column(&status["outcome"]["risks"], "id"))
    };
    let before = essence();
    for flags in ["always --print-width 40", "never", "always --tab-width 4"] {
        scratch.write(DOC, scratch.read(DOC).replace("<!-- prettier-ignore-start -->\n", ""));
        shell(&scratch, &format!("prettier --write --prose-wrap {flags} $0"), DOC);
        assert_eq!(essence(), before, "{flags}");
    }
}

#[test]
#[ignore = "needs Hugo, Node.js and the formatters"]
fn hugo_builds_the_page_under_each_kind_of_front_matter() {
    let page = "content/cache.md";
    for front in [
        "---\ndescription: Own\n---\n",
        "+++\ndescription = \"Own\"\n+++\n",
        "{\n  \"description\": \"Own\"\n}\n",
    ] {
        let scratch = decided(page, &format!("{front}\n{PROPOSAL}"));
        scratch.write("hugo.toml", "");
        scratch.write("layouts/_default/single.html", "{{ .Description }}:{{ .Content }}");
        shell(&scratch, &format!("{} --quiet", tool("HUGO")), page);
        let html = scratch.read("public/cache/index.html");
        assert!(html.starts_with("Own:") && html.contains("Tester"), "{html}");
        assert!(["discuss:", "prettier", "phase=", "<img"].iter().all(|part| !html.contains(part)), "{html}");
    }
}
