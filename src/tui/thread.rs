//! The proposal and the entries below it, as the items of a pane.

use ratatui::style::Style;

use super::markdown;
use super::shown::Shown;
use super::style::{ACCENT, BOLD, DIM, GOOD, PLAIN, WARNING, of_vote};
use super::wrap::{Margin, Row, Styled};
use crate::document::{Author, Entry, Event, in_full};

impl Shown {
    pub fn item_count(&self) -> usize {
        self.proposal.len() + 1 + self.entries.len() + self.typed.len()
    }

    pub fn lay_out(&self, item: usize, width: usize) -> Vec<Row> {
        let Some(place) = item.checked_sub(self.proposal.len() + 1) else {
            return match self.proposal.get(item) {
                Some(block) => block.lay_out(width),
                None => divider(DIM, "Discussion", width),
            };
        };
        match self.entries.get(place) {
            Some(entry) => lay_out_entry(entry, width),
            None => {
                let heading = Styled::new(WARNING, "Typed into the file; a comment at the next write");
                speech(&heading, &self.typed[place - self.entries.len()], WARNING, width)
            }
        }
    }
}

fn lay_out_entry(entry: &Entry, width: usize) -> Vec<Row> {
    if entry.author.is_participant(Author::TOOL) {
        let style = if matches!(entry.event, Some(Event::Decided(_))) { GOOD } else { ACCENT };
        return [divider(style, &entry.headline(), width), body(&entry.body, DIM, width)].concat();
    }
    let mut heading =
        Styled::new(if entry.author.is_person() { ACCENT.patch(BOLD) } else { BOLD }, &entry.author.name);
    if let Some(label) = entry.label() {
        heading = heading.with(DIM, " · ").with(entry.vote.map_or(PLAIN, of_vote), label);
    }
    let time = entry.minute();
    heading.push(DIM, format!("  {time}  {}", entry.model.as_deref().unwrap_or_default()).trim_end());
    speech(&heading, &in_full(entry), entry.vote.map_or(DIM, of_vote), width)
}

/// A heading, and a text behind a bar, so that no text can pass for a heading.
pub fn speech(heading: &Styled, text: &str, bar: Style, width: usize) -> Vec<Row> {
    [Row::default(), heading.cut(width)].into_iter().chain(body(text, bar, width)).collect()
}

fn body(text: &str, bar: Style, width: usize) -> Vec<Row> {
    markdown::comment(text, Margin::default().barred(bar))
        .iter()
        .flat_map(|block| block.lay_out(width))
        .collect()
}

fn divider(style: Style, label: &str, width: usize) -> Vec<Row> {
    let start = Styled::new(DIM, "── ").with(style, label).with(DIM, " ");
    let rest = "─".repeat(width.saturating_sub(start.width()));
    vec![Row::default(), start.with(DIM, rest).cut(width)]
}
