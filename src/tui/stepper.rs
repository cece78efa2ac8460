//! Stepping through the open concerns, each beside its passage and code. A key types the command that
//! settles or answers the one in sight, and the user adds their words.

use ratatui::layout::Rect;

use super::concerns::{self, style_of};
use super::pane::Pane;
use super::style::{BOLD, DIM, GOOD, PLAIN};
use super::wrap::{Block, Row, Styled};
use crate::archive::concern_detail::ConcernDetail;
use crate::archive::status::Status;

/// The width from which the passage and the code stand beside the concern.
const BESIDE_FROM: usize = 100;
const BAR: &str = " │ ";

pub struct Choice {
    pub key: char,
    pub name: &'static str,
    /// What it types, with ID for the concern's.
    line: &'static str,
    /// What the user is to add.
    pub prompt: &'static str,
}

pub static CHOICES: [Choice; 5] = [
    Choice { key: 'f', name: "fixed", line: "/resolve ID --as fixed ", prompt: "How was it fixed?" },
    Choice { key: 'w', name: "wrong", line: "/resolve ID --as wrong ", prompt: "Why is it wrong?" },
    Choice { key: 'a', name: "accept", line: "/resolve ID --as accepted ", prompt: "Why take the risk?" },
    Choice {
        key: 'c',
        name: "answer",
        line: "/comment --on ID ",
        prompt: "Your answer; t then asks for theirs.",
    },
    Choice { key: 'r', name: "revise", line: "/revise ID -m ", prompt: "Guidance for the editor, if any." },
];

impl Choice {
    pub fn line(&self, id: &str) -> String {
        self.line.replace("ID", id)
    }
}

pub struct Stepper {
    /// Among the open problems, the worst first.
    place: usize,
    /// The concern in sight, which stays there while others come and go.
    id: Option<String>,
    pub pane: Pane,
}

impl Stepper {
    pub fn at(open: &[ConcernDetail], place: usize) -> Self {
        let place = place.min(open.len().saturating_sub(1));
        Self { place, id: open.get(place).map(|detail| detail.problem.lead.id.clone()), pane: Pane::page() }
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Goes round at both ends.
    pub fn step(&mut self, open: &[ConcernDetail], by: isize) {
        let place = (self.place.cast_signed() + by).rem_euclid(open.len().max(1).cast_signed());
        *self = Self::at(open, place.cast_unsigned());
    }

    /// After the file has changed. Where its concern is settled, the next one takes its place.
    pub fn follow(&mut self, open: &[ConcernDetail]) {
        let holds_it =
            |detail: &ConcernDetail| self.id.as_ref().is_some_and(|id| detail.problem.ids.contains(id));
        match open.iter().position(holds_it) {
            Some(place) => self.place = place,
            None => *self = Self::at(open, self.place),
        }
        self.pane.forget_from(0);
    }

    /// "Concern 2 of 5", and a mark for each in its severity's colour.
    pub fn header(&self, open: &[ConcernDetail], title: &str) -> Styled {
        const MARKS: usize = 20;
        if open.is_empty() {
            return Styled::new(BOLD, title);
        }
        let mut header = Styled::new(BOLD, format!("Concern {} of {}  ", self.place + 1, open.len()));
        for (place, detail) in open.iter().enumerate().filter(|_| open.len() <= MARKS) {
            header.push(style_of(detail.problem.lead.severity), if place == self.place { "●" } else { "○" });
        }
        header.with(DIM, format!("  {title}"))
    }

    pub fn rows(&mut self, area: Rect, open: &[ConcernDetail], status: &Status) -> Vec<Row> {
        let detail = open.get(self.place);
        self.pane.rows(area, 1, |_, width| match detail {
            Some(detail) => lay_out(detail, width),
            None => {
                Styled::new(GOOD, "No concern is open.\n\n").with(PLAIN, &status.consensus.reason).wrap(width)
            }
        })
    }
}

fn lay_out(detail: &ConcernDetail, width: usize) -> Vec<Row> {
    let rows = |blocks: &[Block], width: usize| -> Vec<Row> {
        blocks.iter().flat_map(|block| block.lay_out(width)).collect()
    };
    let (said, excerpts) = (concerns::said(detail), concerns::excerpts(detail));
    if width < BESIDE_FROM || excerpts.is_empty() {
        return rows(&[said, vec![Block::default()], excerpts].concat(), width);
    }
    let left_width = width * 2 / 5;
    let (left, right) = (rows(&said, left_width), rows(&excerpts, width - left_width - BAR.chars().count()));
    let join = |place: usize| {
        let mut row = left.get(place).cloned().unwrap_or_default();
        let fill = " ".repeat(left_width.saturating_sub(row.width()));
        row.spans.extend(Styled::new(DIM, fill + BAR).spans());
        row.spans.extend(right.get(place).cloned().unwrap_or_default().spans);
        row
    };
    (0..left.len().max(right.len())).map(join).collect()
}
