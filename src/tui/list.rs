//! The discussions at the left, and finding one among them.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::style::{BAD, BOLD, DIM, GOOD, PLAIN, SELECTED, WARNING};
use super::wrap::{Row, Styled};
use crate::archive::Listing;

#[derive(Debug, Clone)]
pub struct Item {
    pub path: String,
    pub title: String,
    pub status: String,
    pub style: Style,
    votes: String,
    /// What a search looks at, in lower case.
    searched: String,
}

impl Item {
    fn new(path: &str, title: &str, (status, style): (&str, Style), votes: String) -> Self {
        let searched = format!("{path} {title} {status}").to_lowercase();
        Self {
            path: path.to_owned(),
            title: title.to_owned(),
            status: status.to_owned(),
            style,
            votes,
            searched,
        }
    }

    pub fn of(listing: &Listing) -> Self {
        let status = if listing.outdated {
            format!("{}, edited since", listing.status)
        } else {
            listing.status.clone()
        };
        let (style, votes) =
            if listing.settled { (GOOD, String::new()) } else { (WARNING, listing.vote_summary.to_string()) };
        Self::new(&listing.path, &listing.title, (&status, style), votes)
    }

    pub fn broken(path: &str) -> Self {
        Self::new(path, path, ("broken", BAD), String::new())
    }
}

#[derive(Default)]
pub struct List {
    items: Vec<Item>,
    /// The places of the items that match the search.
    matching: Vec<usize>,
    search: String,
    pub selected: Option<String>,
    /// The first of `matching` in sight.
    top: usize,
    pub is_read: bool,
}

impl List {
    /// `shown` is fresher than any scan, and may be a file that git does not track.
    pub fn replace(&mut self, items: Vec<Item>, shown: Option<Item>) {
        (self.items, self.is_read) = (items, true);
        self.filter();
        shown.into_iter().for_each(|item| self.update(item));
    }

    pub fn update(&mut self, item: Item) {
        match self.items.iter_mut().find(|known| known.path == item.path) {
            Some(known) => *known = item,
            None => {
                self.items.insert(0, item);
                self.filter();
            }
        }
    }

    pub fn search(&mut self, text: &str) {
        self.search = text.to_lowercase();
        self.filter();
    }

    fn filter(&mut self) {
        let words: Vec<&str> = self.search.split_whitespace().collect();
        let matches = |place: &usize| words.iter().all(|word| self.items[*place].searched.contains(word));
        self.matching = (0..self.items.len()).filter(matches).collect();
    }

    fn position(&self) -> Option<usize> {
        self.matching.iter().position(|place| Some(&self.items[*place].path) == self.selected.as_ref())
    }

    /// The path this many places from the selected one, or the first if that is not listed.
    pub fn neighbour(&self, step: isize) -> Option<String> {
        let last = self.matching.len().checked_sub(1)?;
        let position = self.position().map_or(0, |position| position.saturating_add_signed(step).min(last));
        Some(self.items[self.matching[position]].path.clone())
    }

    pub fn rows(&mut self, area: Rect) -> Vec<Row> {
        let (width, room) = (usize::from(area.width), usize::from(area.height.saturating_sub(1) / 2).max(1));
        let position = self.position();
        self.top = self.top.min(self.matching.len().saturating_sub(room));
        if let Some(position) = position {
            self.top = self.top.clamp((position + 1).saturating_sub(room), position);
        }
        let count = match position {
            _ if !self.is_read => "…".to_owned(),
            Some(position) => format!("{}/{}", position + 1, self.matching.len()),
            None => self.matching.len().to_string(),
        };
        let mut rows = vec![Styled::new(BOLD, " Discussions ").with(DIM, count).cut(width)];
        for (number, place) in self.matching.iter().enumerate().skip(self.top).take(room) {
            let item = &self.items[*place];
            let (mark, style) = if Some(number) == position { ("›", SELECTED) } else { (" ", PLAIN) };
            rows.push(Styled::new(PLAIN, mark).with(PLAIN, &item.title).cut(width).style(style));
            let detail = Styled::new(item.style, format!("  {} ", item.status)).with(DIM, &item.votes);
            rows.push(detail.cut(width));
        }
        rows
    }
}
