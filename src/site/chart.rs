//! How each vote moved: a row for each voter, and a column for each turn, round or revision.

use std::collections::HashMap;

use serde::Serialize;

use super::revisions::Revisions;
use super::wording::lapse;
use crate::document::{Entry, Id, Kind, Vote, Voter};
use crate::rules::{Standing, State};
use crate::text::one_line;

/// The picture shows the latest columns. The text beside it has every vote.
const COLUMNS_DRAWN: usize = 30;

#[derive(Serialize)]
pub struct Chart<'a> {
    columns: Vec<Column<'a>>,
    rows: Vec<Row<'a>>,
    first_drawn: usize,
    has_phases: bool,
}

#[derive(Serialize)]
struct Column<'a> {
    /// "Turn 2" or "Round 1"; the day where people voted outside any.
    label: String,
    revision: usize,
    phase: &'a str,
    short_phase: String,
    #[serde(skip)]
    is_turn: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    kind: Kind,
    marks: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    entry: Id,
    column: usize,
    vote: Vote,
    /// Why a voter's latest vote does not count.
    lapse: Option<&'static str>,
}

impl<'a> Chart<'a> {
    /// None before the first vote.
    pub fn of(state: &State<'a>, revisions: &Revisions<'_>) -> Option<Self> {
        let lapsed = |standing: &Standing<'_>| Some((standing.entry.id, lapse(state, standing)?));
        let lapses: HashMap<Id, &str> = state.standings().iter().filter_map(lapsed).collect();
        let (mut columns, mut rows) = (Vec::<Column<'a>>::new(), Vec::<Row<'a>>::new());
        let mut places: HashMap<Voter<'_>, usize> = HashMap::new();
        for entry in state.log.entries.iter().filter(|entry| entry.is_comment()) {
            let Some(vote) = entry.vote else { continue };
            let place = *places.entry(entry.author.voter()).or_insert_with(|| {
                rows.push(Row { name: &entry.author.name, kind: entry.author.kind, marks: Vec::new() });
                rows.len() - 1
            });
            let (marks, column) = (&mut rows[place].marks, Column::of(entry, revisions));
            let is_free = marks.last().is_none_or(|mark| mark.column + 1 < columns.len());
            if !(is_free && columns.last().is_some_and(|last| last.takes(&column))) {
                columns.push(column);
            }
            let lapse = lapses.get(&entry.id).copied();
            marks.push(Mark { entry: entry.id, column: columns.len() - 1, vote, lapse });
        }
        let revision = revisions.number(state.log.revision);
        if columns.last()?.revision != revision {
            columns.push(Column::new("Now".to_owned(), revision, state.phase_name()));
        }
        let has_phases = columns.iter().any(|column| column.phase != columns[0].phase);
        Some(Self { first_drawn: columns.len().saturating_sub(COLUMNS_DRAWN), has_phases, columns, rows })
    }
}

impl<'a> Column<'a> {
    fn new(label: String, revision: usize, phase: &'a str) -> Self {
        Self { label, revision, phase, short_phase: one_line(phase, 12), is_turn: false }
    }

    fn of(entry: &'a Entry, revisions: &Revisions<'_>) -> Self {
        let round = entry.round.map(|round| format!("Round {round}"));
        let turn = round.or(entry.turn.map(|turn| format!("Turn {turn}"))).filter(|_| entry.is_reply());
        let is_turn = turn.is_some();
        let label = turn.unwrap_or_else(|| entry.at.chars().take(10).collect());
        Self { is_turn, ..Self::new(label, revisions.number(&entry.revision), &entry.phase) }
    }

    /// A person's vote joins the turn before it, if that read the same text.
    fn takes(&self, next: &Self) -> bool {
        let is_same_step = self.label == next.label || (self.is_turn && !next.is_turn);
        is_same_step && (self.revision, self.phase) == (next.revision, next.phase)
    }
}
