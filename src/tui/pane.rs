//! Scrolling through many items while laying out only those in sight.

use std::collections::HashMap;

use ratatui::layout::Rect;

use super::wrap::Row;

/// An item, and a row of it.
type Place = (usize, usize);

#[derive(Default)]
pub struct Pane {
    /// None follows the end.
    top: Option<Place>,
    /// It stays where it is when its end is in sight, as a page does and a chat does not.
    is_page: bool,
    is_at_end: bool,
    /// Rows to move by at the next draw, which knows the width.
    pending: isize,
    size: (usize, usize),
    laid_out: HashMap<usize, Vec<Row>>,
}

impl Pane {
    pub fn at_start() -> Self {
        Self { top: Some((0, 0)), ..Self::default() }
    }

    pub fn page() -> Self {
        Self { is_page: true, ..Self::at_start() }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.pending += rows;
    }

    pub fn turn_pages(&mut self, pages: isize) {
        self.scroll(pages * self.size.1.saturating_sub(2).max(1).cast_signed());
    }

    pub fn go_to_start(&mut self) {
        (self.top, self.pending) = (Some((0, 0)), 0);
    }

    pub fn go_to_end(&mut self) {
        (self.top, self.pending) = (None, 0);
    }

    /// As it was last drawn.
    pub fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// The items from this one on have changed.
    pub fn forget_from(&mut self, item: usize) {
        self.laid_out.retain(|known, _| *known < item);
    }

    /// The rows in sight. `lay_out` is given an item's number and the width.
    pub fn rows(&mut self, area: Rect, count: usize, lay_out: impl Fn(usize, usize) -> Vec<Row>) -> Vec<Row> {
        let (width, height) = (usize::from(area.width), usize::from(area.height));
        if self.size.0 != width {
            self.laid_out.clear();
        }
        self.size = (width, height);
        let mut items = Items { count, laid_out: &mut self.laid_out, lay_out: &|item| lay_out(item, width) };
        let (end, moved) = (items.back((count, 0), height), std::mem::take(&mut self.pending));
        let (item, row) = self.top.map_or(end, |top| top.min(end));
        let top = (item, row.min(items.rows(item).len().saturating_sub(1)));
        let top = match usize::try_from(moved) {
            Ok(down) => items.forward(top, down).min(end),
            Err(_) => items.back(top, moved.unsigned_abs()),
        };
        self.is_at_end = top >= end;
        self.top = (self.is_page || !self.is_at_end).then_some(top);

        let (mut rows, (mut item, mut skipped)) = (Vec::new(), top);
        while item < count && rows.len() < height {
            let room = height - rows.len();
            rows.extend(items.rows(item).iter().skip(skipped).take(room).cloned());
            (item, skipped) = (item + 1, 0);
        }
        rows
    }
}

struct Items<'a> {
    count: usize,
    laid_out: &'a mut HashMap<usize, Vec<Row>>,
    lay_out: &'a dyn Fn(usize) -> Vec<Row>,
}

impl Items<'_> {
    fn rows(&mut self, item: usize) -> &[Row] {
        if item >= self.count {
            return &[];
        }
        self.laid_out.entry(item).or_insert_with(|| (self.lay_out)(item))
    }

    fn back(&mut self, (mut item, mut row): Place, by: usize) -> Place {
        while row < by && item > 0 {
            item -= 1;
            row += self.rows(item).len();
        }
        (item, row.saturating_sub(by))
    }

    fn forward(&mut self, (mut item, row): Place, by: usize) -> Place {
        let mut row = row + by;
        while item < self.count && row >= self.rows(item).len() {
            row -= self.rows(item).len();
            item += 1;
        }
        (item, row)
    }
}
