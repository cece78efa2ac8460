//! The values of a Kubernetes Secret, whatever their names.

use std::ops::Range;

use super::scan::is_word_or;
use super::shape::is_placeholder;
use crate::text::lines::lines;

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !text.contains("kind:") {
        return found;
    }
    // `kind` may follow the data, so a document's values wait for it.
    let mut values = Vec::new();
    let mut is_secret = false;
    let mut data_depth = None;
    for line in lines(text).filter(|line| !line.is_blank()) {
        let entry = line.text.trim();
        let depth = line.text.len() - line.text.trim_start().len();
        data_depth = data_depth.filter(|data| depth > *data);
        let (name, rest) = entry.split_once(':').unwrap_or(("", entry));
        let value = rest.split(" #").next().unwrap_or(rest).trim().trim_matches(['"', '\'']);
        if entry.starts_with("---") || entry.starts_with("```") {
            is_secret = false;
            values.clear();
        } else if data_depth.is_some() {
            let is_literal = value.len() >= 8 && value.bytes().all(|byte| is_word_or(byte, "+/=_-!@#%^*"));
            let start = line.text.rfind(value).filter(|_| is_literal && !is_placeholder(value));
            values.extend(start.map(|start| line.start + start..line.start + start + value.len()));
        } else if name == "kind" {
            is_secret |= value.eq_ignore_ascii_case("secret");
        } else if matches!(name, "data" | "stringData") {
            data_depth = Some(depth);
        }
        if is_secret {
            found.append(&mut values);
        }
    }
    found
}
