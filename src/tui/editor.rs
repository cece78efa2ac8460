//! The text being typed, and the lines typed before.

use unicode_segmentation::UnicodeSegmentation;

use super::wrap::{Row, rows};
use crate::text::columns;
use crate::text::safe::without_controls;

#[derive(Default)]
pub struct Editor {
    text: String,
    cursor: usize,
    /// Oldest first.
    earlier: Vec<String>,
    /// The place in `earlier` of the line that was last brought back.
    recalled: Option<usize>,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    pub fn insert(&mut self, text: &str) {
        // A terminal sends a pasted line end as CR.
        let text = without_controls(&text.replace("\r\n", "\n").replace('\r', "\n"));
        self.text.insert_str(self.cursor, &text);
        self.cursor += text.len();
    }

    /// Empties the editor. What it held can be recalled.
    pub fn take(&mut self) -> String {
        let text = std::mem::take(&mut self.text);
        (self.cursor, self.recalled) = (0, None);
        self.remember(&text);
        text
    }

    pub fn remember(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.earlier.retain(|line| line != text);
            self.earlier.push(text.to_owned());
        }
    }

    /// Steps back through the earlier lines, and round again to the one that was being typed.
    pub fn recall(&mut self) {
        let place = match self.recalled.filter(|place| self.earlier.get(*place) == Some(&self.text)) {
            Some(place) => place,
            None => {
                let is_draft = !self.take().trim().is_empty();
                self.earlier.len() - usize::from(is_draft)
            }
        };
        self.recalled = place.checked_sub(1).or(self.earlier.len().checked_sub(1));
        self.text = self.recalled.map(|place| self.earlier[place].clone()).unwrap_or_default();
        self.cursor = self.text.len();
    }

    pub fn move_to(&mut self, place: fn(&Self) -> usize) {
        self.cursor = place(self);
    }

    pub fn delete_to(&mut self, place: fn(&Self) -> usize) {
        let place = place(self);
        self.text.replace_range(place.min(self.cursor)..place.max(self.cursor), "");
        self.cursor = self.cursor.min(place);
    }

    pub fn left(&self) -> usize {
        self.cursor - self.before_cursor().graphemes(true).next_back().map_or(0, str::len)
    }

    pub fn right(&self) -> usize {
        self.cursor + self.text[self.cursor..].graphemes(true).next().map_or(0, str::len)
    }

    pub fn word_start(&self) -> usize {
        self.before_cursor().trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len()
    }

    pub fn word_end(&self) -> usize {
        self.text.len()
            - self.text[self.cursor..].trim_start().trim_start_matches(|c: char| !c.is_whitespace()).len()
    }

    pub fn line_start(&self) -> usize {
        self.before_cursor().rfind('\n').map_or(0, |end| end + 1)
    }

    pub fn line_end(&self) -> usize {
        self.text[self.cursor..].find('\n').map_or(self.text.len(), |end| self.cursor + end)
    }

    /// The rows around the cursor, `height` at most, and the cursor's column and row among them.
    pub fn lay_out(&self, width: usize, height: usize) -> (Vec<Row>, (usize, usize)) {
        // Of a long paste, only this much on each side of the cursor is wrapped.
        const REACH: usize = 4096;
        let start = self.text.floor_char_boundary((self.cursor / REACH).saturating_sub(1) * REACH);
        let near = self.text[start..self.text.ceil_char_boundary(self.cursor + REACH)].replace('\t', " ");
        // The last column is kept for the cursor.
        let (width, cursor) = (width.saturating_sub(1).max(2), self.cursor - start);
        let rows = rows(&near, width);
        let row = rows.partition_point(|row| row.start <= cursor) - 1;
        let first = (row + 1).saturating_sub(height);
        let in_sight = rows[first..].iter().take(height).map(|row| Row::from(near[row.clone()].to_owned()));
        (in_sight.collect(), (columns(&near[rows[row].start..cursor]).min(width), row - first))
    }
}
