//! The front page, and the list of words that its search reads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use serde::Serialize;

use super::page::Page;
use super::theme::Theme;
use crate::error::Result;

#[derive(Serialize)]
struct View<'a> {
    pages: &'a [Page],
    /// Each with how many discussions have it.
    statuses: Vec<(&'a str, usize)>,
    broken: usize,
}

pub fn render(pages: &[Page], broken: usize, theme: &Theme) -> Result<String> {
    let mut statuses = BTreeMap::new();
    pages.iter().for_each(|page| *statuses.entry(page.listing.status.as_str()).or_default() += 1);
    theme.render("index.html", &View { pages, statuses: statuses.into_iter().collect(), broken })
}

/// Each word of the text once, between spaces. `search.js` splits a query in the same way.
pub fn distinct_words(text: &str) -> String {
    let text = text.to_lowercase();
    let words: HashSet<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
    words.into_iter().collect::<Vec<_>>().join(" ")
}

/// Each word with the places in the index of the discussions that hold it, each place as its
/// distance from the one before. It is a script because a page from `file://` cannot fetch.
pub fn words_script(discussions: &[String]) -> String {
    let mut places: HashMap<&str, (usize, String)> = HashMap::new();
    for (place, words) in discussions.iter().enumerate() {
        for word in words.split_whitespace() {
            let (last, gaps) = places.entry(word).or_default();
            let _ = write!(gaps, "{}{}", if gaps.is_empty() { "" } else { " " }, place - *last);
            *last = place;
        }
    }
    let mut words: Vec<(&str, String)> = places.into_iter().map(|(word, (_, gaps))| (word, gaps)).collect();
    words.sort_unstable();
    // Letters and digits need no escaping.
    let lines: String = words.iter().map(|(word, gaps)| format!("[\"{word}\",\"{gaps}\"],\n")).collect();
    format!("document.dispatchEvent(new CustomEvent(\"words\", {{detail: [\n{lines}]}}));")
}
