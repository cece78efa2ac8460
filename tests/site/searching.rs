//! The site as a reader uses it, from `file://`.

use serde_json::json;

use crate::chromium::Chromium;
use crate::firefox::Firefox;
use crate::support::{DOC, Scratch};
use crate::tab::{Key, Tab};
use crate::{EXPORT, write_discussion};

const TITLES: &str = "[...document.querySelectorAll('#discussions a')].map(link => link.textContent)";
const ROWS: &str = "document.querySelectorAll('#discussions li').length";
const COUNT: &str = "document.getElementById('count').textContent";
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

#[test]
#[ignore = "needs Chromium"]
fn search_and_filters_work_in_chromium() {
    let scratch = exported();
    let mut browser = Chromium::start(&scratch.home().join("profile"));
    let site = search_and_filter(&mut browser, &scratch);
    let backgrounds = ["light", "dark"].map(|scheme| {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        browser.call("Emulation.setEmulatedMedia", features);
        browser.evaluate("getComputedStyle(document.body).backgroundColor")
    });
    assert_ne!(backgrounds[0], backgrounds[1]);

    assert!(browser.errors.is_empty(), "{:#?}", browser.errors);
    assert!(browser.requests.contains(&format!("{site}words.js")));
    let is_local = |url: &String| url.starts_with(&site) || url.starts_with("data:");
    assert!(browser.requests.iter().all(is_local), "{:#?}", browser.requests);
}

#[test]
#[ignore = "needs Firefox"]
fn search_and_filters_work_in_firefox() {
    let scratch = exported();
    search_and_filter(&mut Firefox::start(&scratch.home().join("profile")), &scratch);
}

fn exported() -> Scratch {
    let scratch = Scratch::new();
    scratch.commit("docs/dot.gif", GIF);
    scratch.commit("docs/box.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9"/>"#);
    let proposal = format!(
        "# Cache\n\nIt spares the queue. ![](dot.gif) ![](box.svg) ![](https://example.invalid/a.png)\n\n\
         <script>document.title = 'ran'</script>\n\n{long}\n\n    {long}\n",
        long = "x".repeat(300)
    );
    scratch.start_with(&["READY"], &proposal, &[]);
    scratch.run(&["turn", DOC, "-m", "Mind the **Zeppelin** fleet."]);
    scratch.run(&["vote", DOC, "ready"]);
    write_discussion(
        &scratch,
        "queue.md",
        "# Queue\n\nРешение: 設計を見直す. Żółć, SES and C++. See [the cache](docs/cache.md).\n",
    );
    (0..150).for_each(|number| {
        write_discussion(&scratch, &format!("{number}.md"), "# Filler\n\nIt uses C sessions.\n")
    });
    scratch.git(&["add", "."]);
    scratch.run(&EXPORT);
    scratch
}

/// Returns the URL of the site's folder.
fn search_and_filter(browser: &mut dyn Tab, scratch: &Scratch) -> String {
    let site = format!("file://{}/site/", scratch.repo.display());
    browser.narrow();
    browser.visit(&format!("{site}index.html"));
    browser.expect(ROWS, json!(100));
    browser.evaluate("document.getElementById('more').focus()");
    browser.press(Key::Enter);
    browser.expect(ROWS, json!(152));
    browser.expect("document.activeElement == document.querySelectorAll('#discussions a')[100]", json!(true));
    let place = browser.evaluate("scrollY");
    browser.press(Key::Enter);
    browser.click(".back");
    browser.expect(&format!("[{ROWS}, scrollY]"), json!([152, place]));

    for (text, titles) in [
        ("zeppel FLEET", json!(["Cache"])),
        ("РЕШЕНИЕ", json!(["Queue"])),
        ("見直", json!(["Queue"])),
        ("zeppelin решение", json!([])),
        ("C++", json!(["Queue"])),
        ("SES", json!(["Queue"])),
        ("zolc", json!(["Queue"])),
        ("\"spares the\"", json!(["Cache"])),
        ("\"the spares\"", json!([])),
        ("eppelin", json!(["Cache"])),
        ("queue", json!(["Queue", "Cache"])),
    ] {
        browser.search(text);
        browser.expect(TITLES, titles);
    }
    browser.expect_text(".excerpt", "It spares the queue.");
    browser.expect_text(".statuses", "all 2");
    browser.click("[value=accepted]");
    browser.expect(TITLES, json!(["Cache"]));
    browser.expect(COUNT, json!("1 of 152 discussions"));
    browser.click("[value=open]");
    browser.evaluate("document.body.id = 'old', location.reload()");
    browser.expect(&format!("!document.body.id && {COUNT}"), json!("1 of 152 discussions"));
    browser.expect(TITLES, json!(["Queue"]));

    browser.click("#discussions a");
    browser.expect("document.readyState == 'complete' && document.title", json!("Queue · Decision log"));
    browser.click(".back");
    browser.expect(
        &format!("[document.getElementById('query').value, {COUNT}]"),
        json!(["queue", "1 of 152 discussions"]),
    );
    browser.click("#discussions a");
    browser.click("#proposal p a");
    browser.expect("document.readyState == 'complete' && document.title", json!("Cache · Decision log"));
    browser.expect("[...document.images].map(image => image.naturalWidth)", json!([1, 900]));
    browser.expect("document.documentElement.scrollWidth <= innerWidth", json!(true));
    site
}
