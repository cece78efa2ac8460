//! A record's text, taken apart.

use super::fields::Fields;
use super::inline;
use super::outline::Outline;

const DECIDERS: [&str; 6] =
    ["deciders", "decider", "decision makers", "decided by", "approvers", "approved by"];

/// A record's text, split far enough to answer each question about it quickly.
pub struct Record<'a> {
    pub(super) path: &'a str,
    pub(super) outline: Outline<'a>,
    pub(super) fields: Fields<'a>,
}

impl<'a> Record<'a> {
    /// `text` is the file without any thread, and `beside` the file that [`super::place::beside`] names.
    pub fn read(path: &'a str, text: &'a str, beside: Option<&'a str>) -> Self {
        let mut fields = Fields::default();
        let body = fields.read_front_matter(text);
        if let Some(yaml) = beside {
            fields.read_beside(yaml);
        }
        let outline = Outline::of(text, body);
        fields.read_opening(&outline);
        Self { path, outline, fields }
    }

    /// Those whom it names as having decided.
    pub fn deciders(&self) -> Vec<String> {
        let in_section = || {
            let lines = self.outline.lines(self.outline.section(&DECIDERS)?.body.clone());
            Some(lines.map(|line| line.text).collect::<Vec<_>>().join("\n"))
        };
        let written = self.fields.value(&DECIDERS).or_else(in_section).unwrap_or_default();
        let name = |item: &str| {
            let name = inline::plain(item.split(" #").next().unwrap_or_default());
            name.trim_matches(|c: char| c.is_whitespace() || "[]\"'“”".contains(c)).to_owned()
        };
        written.split([',', ';', '\n']).map(name).filter(|name| !inline::is_placeholder(name)).collect()
    }
}
