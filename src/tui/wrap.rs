//! Styled text without control characters, and breaking it into rows.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;

use crate::text::columns;
use crate::text::safe::without_controls;

pub type Row = Line<'static>;

/// Breaks at line ends, after spaces and between wide characters, and inside a word that is too
/// long. Spaces at a break stay on the row before it, and may pass its end.
pub fn rows(text: &str, width: usize) -> Vec<Range<usize>> {
    let mut rows = Vec::new();
    let (mut start, mut used, mut last_break, mut has_word) = (0, 0, None, false);
    for (at, grapheme) in text.grapheme_indices(true) {
        let size = columns(grapheme);
        if grapheme == "\n" {
            rows.push(start..at);
            (start, used, last_break, has_word) = (at + 1, 0, None, false);
            continue;
        }
        if grapheme == " " {
            last_break = has_word.then_some(at + 1);
        } else {
            if used + size > width && at > start {
                let cut = last_break.take().filter(|_| size < 2).unwrap_or(at);
                rows.push(start..cut);
                (start, used) = (cut, columns(&text[cut..at]));
            }
            (last_break, has_word) = (if size < 2 { last_break } else { Some(at + grapheme.len()) }, true);
        }
        used += size;
    }
    rows.push(start..text.len());
    rows
}

#[derive(Debug, Clone, Default)]
pub struct Styled {
    text: String,
    /// Where each style ends.
    runs: Vec<(usize, Style)>,
}

impl Styled {
    pub fn new(style: Style, text: impl AsRef<str>) -> Self {
        Self::default().with(style, text)
    }

    pub fn with(mut self, style: Style, text: impl AsRef<str>) -> Self {
        self.push(style, text);
        self
    }

    pub fn push(&mut self, style: Style, text: impl AsRef<str>) {
        self.text.push_str(&without_controls(text.as_ref()).replace('\t', "    "));
        self.runs.push((self.text.len(), style));
    }

    pub fn width(&self) -> usize {
        columns(&self.text)
    }

    pub fn spans(&self) -> Vec<Span<'static>> {
        self.slice(0..self.text.len())
    }

    pub fn wrap(&self, width: usize) -> Vec<Row> {
        let trimmed = |row: Range<usize>| row.start..row.start + self.text[row].trim_end_matches(' ').len();
        rows(&self.text, width).into_iter().map(|row| self.slice(trimmed(row)).into()).collect()
    }

    /// One row, which ends in `…` if there is more.
    pub fn cut(&self, width: usize) -> Row {
        let (mut used, mut fits) = (0, 0);
        for (at, grapheme) in self.text.grapheme_indices(true) {
            fits = if used < width { at } else { fits };
            used += columns(grapheme);
            if used > width || grapheme == "\n" {
                let mut row = Row::from(self.slice(0..fits));
                row.push_span(Span::styled("…", row.spans.last().map(|span| span.style).unwrap_or_default()));
                return row;
            }
        }
        self.spans().into()
    }

    fn slice(&self, range: Range<usize>) -> Vec<Span<'static>> {
        let (mut spans, mut at) = (Vec::new(), range.start);
        for (end, style) in &self.runs[self.runs.partition_point(|(end, _)| *end <= range.start)..] {
            if at == range.end {
                break;
            }
            let end = range.end.min(*end);
            spans.push(Span::styled(self.text[at..end].to_owned(), *style));
            at = end;
        }
        spans
    }
}

/// What stands left of a block: `first` on its first row, and `rest` on the others.
#[derive(Debug, Clone, Default)]
pub struct Margin {
    pub first: Styled,
    pub rest: Styled,
}

impl Margin {
    /// With a bullet or label that the later rows hang under.
    pub fn hanging(mut self, style: Style, label: &str) -> Self {
        self.first.push(style, label);
        self.rest.push(style, " ".repeat(columns(label)));
        self
    }

    /// With a bar on every row.
    pub fn barred(self, style: Style) -> Self {
        Self { first: self.first.with(style, "│ "), rest: self.rest.with(style, "│ ") }
    }
}

/// A paragraph or the like, ready to be laid out at any width.
#[derive(Debug, Clone, Default)]
pub struct Block {
    pub margin: Margin,
    pub content: Content,
}

#[derive(Debug, Clone, Default)]
pub enum Content {
    #[default]
    Blank,
    Rule,
    Text(Styled),
    /// A table's row, and the width that each column would like.
    Cells(Vec<Styled>, Vec<usize>),
}

impl From<Styled> for Block {
    fn from(text: Styled) -> Self {
        Self { margin: Margin::default(), content: Content::Text(text) }
    }
}

impl Block {
    pub fn labelled(style: Style, label: &str, text: Styled) -> Self {
        Self { margin: Margin::default().hanging(style, label), content: Content::Text(text) }
    }

    pub fn lay_out(&self, width: usize) -> Vec<Row> {
        let width = width.saturating_sub(self.margin.first.width().max(self.margin.rest.width())).max(4);
        let mut rows = match &self.content {
            Content::Blank => vec![Row::default()],
            Content::Rule => vec![Span::styled("─".repeat(width), super::style::DIM).into()],
            Content::Text(text) => text.wrap(width),
            Content::Cells(cells, wanted) => table_row(cells, wanted, width),
        };
        for (place, row) in rows.iter_mut().enumerate() {
            row.spans.splice(0..0, if place == 0 { &self.margin.first } else { &self.margin.rest }.spans());
        }
        rows
    }
}

fn table_row(cells: &[Styled], wanted: &[usize], width: usize) -> Vec<Row> {
    const BAR: &str = " │ ";
    let room = width.saturating_sub(columns(BAR) * wanted.len().saturating_sub(1));
    let fits = |cap: &usize| wanted.iter().map(|wanted| wanted.min(cap)).sum::<usize>() <= room;
    // Where the columns do not fit side by side, the cells stand below each other.
    let Some(cap) = (4..=room).rev().find(fits) else {
        return cells.iter().flat_map(|cell| cell.wrap(width)).chain([Row::default()]).collect();
    };
    let cells: Vec<Vec<Row>> = cells.iter().map(|cell| cell.wrap(cap)).collect();
    let join = |place: usize| {
        let mut row = Row::default();
        for (column, (cell, wanted)) in cells.iter().zip(wanted).enumerate() {
            let part = cell.get(place).cloned().unwrap_or_default();
            let fill = " ".repeat(cap.min(*wanted).saturating_sub(part.width()));
            row.spans.extend((column > 0).then(|| Span::styled(BAR, super::style::DIM)));
            row.spans.extend(part.spans.into_iter().chain([fill.into()]));
        }
        row
    };
    (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(join).collect()
}
