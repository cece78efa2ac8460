//! The proposal and the entries below it, as the items of a pane.

use ratatui::style::Style;

use super::shown::Shown;
use super::style::{ACCENT, BOLD, DIM, GOOD, PLAIN, WARNING, of_vote};
use super::wrap::{Block, Margin, Row, Styled};
use super::{concerns, markdown};
use crate::document::{Author, Entry, Event};
use crate::rules::concerns::is_idle_grouping;
use crate::text::{one_line, plural};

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
            Some(entry) => {
                let raised = self.raised.get(&place).into_iter().flatten().flat_map(concerns::in_thread);
                lay_out_entry(entry, width)
                    .into_iter()
                    .chain(raised.flat_map(|block| block.lay_out(width)))
                    .collect()
            }
            None => {
                let heading = Styled::new(WARNING, "Typed into the file; a comment at the next write");
                speech(&heading, &self.typed[place - self.entries.len()], WARNING, width)
            }
        }
    }
}

fn lay_out_entry(entry: &Entry, width: usize) -> Vec<Row> {
    if is_idle_grouping(entry) {
        return Vec::new();
    }
    if entry.author.is_participant(Author::TOOL) {
        let style = if matches!(entry.event, Some(Event::Decided(_))) { GOOD } else { ACCENT };
        return [divider(style, &entry.headline(), width), body(&entry.body, DIM, width)].concat();
    }
    let mut heading =
        Styled::new(if entry.author.is_person() { ACCENT.patch(BOLD) } else { BOLD }, &entry.author.name);
    heading.push(DIM, if entry.vote.is_some() { entry.author.mark() } else { "" });
    if let Some(label) = entry.label() {
        heading = heading.with(DIM, " · ").with(entry.vote.map_or(PLAIN, of_vote), label);
    }
    let time = entry.minute();
    heading.push(DIM, format!("  {time}  {}", entry.model.as_deref().unwrap_or_default()).trim_end());
    let bar = entry.vote.map_or(DIM, of_vote);
    let aside = |text: String| {
        Block { margin: Margin::default().barred(bar), ..Styled::new(DIM, text).into() }.lay_out(width)
    };
    let on = entry.on.as_ref().map(|id| format!("On {id}"));
    let passage = entry.passage.as_ref().map(|passage| format!("On \"{}\"", one_line(&passage.quote, 200)));
    // They follow the turn, each problem once.
    let raised =
        (!entry.concerns.is_empty()).then(|| format!("Raised {}.", plural(entry.concerns.len(), "concern")));
    let mut rows = speech(&heading, "", bar, width);
    rows.extend(on.into_iter().chain(passage).flat_map(aside));
    rows.extend(body(&entry.remark(), bar, width));
    rows.extend(raised.into_iter().flat_map(aside));
    rows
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
