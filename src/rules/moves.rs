//! How votes have moved, as a commit message and `log` say it.

use std::fmt::{self, Display};

use super::maps::HashMap;
use super::state::{Standing, State};
use crate::document::{Entry, Vote};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    New,
    Was(Vote),
    Again,
    /// It has just become stale or been overruled.
    Now(&'static str),
    Still(&'static str),
}

impl Change {
    fn of_cast(earlier: Option<Vote>, now: Vote) -> Self {
        earlier.map_or(Self::New, |earlier| if earlier == now { Self::Again } else { Self::Was(earlier) })
    }
}

/// What follows the vote on its line.
impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::New => f.write_str(" (new)"),
            Self::Was(vote) => write!(f, " (was {vote})"),
            Self::Again => f.write_str(" (again)"),
            Self::Now(word) => write!(f, " (now {word})"),
            Self::Still(word) => write!(f, ", {word}"),
        }
    }
}

/// Each voter's standing, with how it differs from an earlier state's.
pub fn standings<'a>(
    before: Option<&State<'a>>,
    now: &State<'a>,
) -> impl Iterator<Item = (Standing<'a>, Change)> + use<'a> {
    let before = before.filter(|before| before.phase_name() == now.phase_name());
    let before = before.map(State::standings).unwrap_or_default();
    now.standings().into_iter().map(move |now| {
        let earlier = before.iter().find(|earlier| earlier.entry.author.voter() == now.entry.author.voter());
        let word = if now.overruled { "overruled" } else { "stale" };
        let change = match earlier {
            Some(earlier) if !now.counts() && !earlier.counts() => Change::Still(word),
            _ if !now.counts() => Change::Now(word),
            Some(earlier) if earlier.entry.id == now.entry.id && earlier.counts() => Change::None,
            _ => Change::of_cast(earlier.map(|earlier| earlier.vote), now.vote),
        };
        (now, change)
    })
}

/// Each vote that was cast, with how it differs from that voter's last in the phase.
pub fn casts(entries: &[Entry]) -> impl Iterator<Item = (&Entry, Vote, Change)> {
    let mut latest = HashMap::default();
    entries.iter().filter_map(move |entry| {
        let vote = entry.vote?;
        Some((entry, vote, Change::of_cast(latest.insert((&entry.phase, entry.author.voter()), vote), vote)))
    })
}
