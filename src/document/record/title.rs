//! A record's title.

use super::fields::{Field, Source};
use super::inline::{is_among, is_named, is_placeholder, is_section_name, plain};
use super::place::{number, own_name};
use super::read::Record;
use super::standing::Standing;
use super::status;
use crate::text::one_line;

impl Record<'_> {
    /// Its `title` key, else the heading on top unless that is a section's, else its file's name in words.
    pub fn title(&self) -> String {
        self.title_on_top().unwrap_or_else(|| {
            let below_heading = || {
                let lines = self.outline.lines(self.outline.section(&["title"])?.body.clone());
                let mut lines = lines.filter(|line| !line.is_blank());
                lines.next().filter(|_| lines.next().is_none()).map(|line| line.text)
            };
            let mut filled = self.fields.named(&["title"]).filter(|field| !is_placeholder(&field.value));
            let in_text = filled.next().map(|field| &*field.value).or_else(below_heading).map(plain);
            one_line(&in_text.unwrap_or_else(|| name_in_words(self.path)), 300)
        })
    }

    /// The title that a key or a heading gives. A record's first lines are enough to find it.
    pub fn title_on_top(&self) -> Option<String> {
        let filled = || self.fields.named(&["title"]).filter(|field| !is_placeholder(&field.value));
        let key = filled().find(|field| field.source != Source::Text).map(|field| field.value.to_string());
        // Some templates ask for the file's name there.
        let is_slug =
            |key: &String| key.contains('-') && !key.contains(|c: char| c == ' ' || c.is_uppercase());
        key.filter(|key| !is_slug(key)).or_else(|| self.top_heading()).map(|title| one_line(&title, 300))
    }

    fn top_heading(&self) -> Option<String> {
        let is_title = |heading: &str| {
            let is_notice = heading.starts_with("This ") && heading.contains(" was ");
            !is_section_name(heading)
                && !is_placeholder(heading)
                && !is_notice
                && Standing::announced(heading).is_none()
        };
        let first = self.outline.sections.get(1)?;
        // A table of contents or a notice may stand above the title, at a lower level.
        let higher = self.outline.sections.get(2).filter(|second| second.level < first.level);
        let heading =
            [Some(first), higher].into_iter().flatten().map(|section| section.heading).find(|heading| {
                let is_field =
                    Field::labelled(*heading).is_some_and(|field| is_named(field.name, &status::NAMES));
                is_title(heading.text) && !is_field
            })?;
        Some(plain(heading.text)).filter(|title| !title.is_empty())
    }
}

/// "One queue" for `adr-001-one-queue.md`. A name with no number stays as it is.
fn name_in_words(path: &str) -> String {
    let name = own_name(path);
    if number(path).is_none() {
        return name.to_owned();
    }
    let mut parts = name.split(['-', '_', ' ']).peekable();
    parts.next_if(|first| is_among(first, "adr rfc kep"));
    let words: Vec<&str> = parts.skip_while(|part| part.chars().all(|c| c.is_ascii_digit())).collect();
    let words = words.join(" ");
    let mut letters = words.chars();
    letters.next().map_or(name.to_owned(), |first| first.to_uppercase().chain(letters).collect())
}
