//! Plays random moves on a discussion in memory, through the functions that the commands use.

use std::sync::LazyLock;

use git_discuss::actions::Comment;
use git_discuss::actions::act::{Action, entry_for};
use git_discuss::document::{
    Author, Concern, Document, Entry, Event, Kind, Settings, Settlement, Severity, Vote,
};
use git_discuss::rules::count::count;
use git_discuss::rules::route::route;
use git_discuss::rules::{Log, Member, State, Template, promote};
use proptest::prelude::*;

pub const ROSTER: [&str; 3] = ["ann", "bob", "cyd"];
static MEMBERS: LazyLock<Vec<Member>> =
    LazyLock::new(|| ROSTER.map(|name| Member { name: name.to_owned(), voting: true }).to_vec());
static TEMPLATE: LazyLock<Template> =
    LazyLock::new(|| Template::parse(include_str!("../../templates/review.md")).unwrap());

pub fn settings() -> Settings {
    let [thread, template, phase, status] = ["k7m2xq", "review", "review", "open"].map(str::to_owned);
    Settings {
        format: 2,
        thread,
        template,
        participants: ROSTER.map(str::to_owned).to_vec(),
        phase,
        status,
        ..Settings::default()
    }
}

/// Speakers 0 to 2 are the roster, 3 is a model from outside, and 4 and 5 are people.
pub fn speaker(number: usize) -> Author {
    match number {
        0..3 => Author::participant(ROSTER[number], Kind::Program),
        3 => Author::participant("guest", Kind::Program),
        _ => Author::person("ann", &format!("person{number}@example.com")),
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Move {
    Vote(usize, Vote),
    /// Concerns with the same number have the same text.
    Concern(usize, Severity, u8),
    /// The moderator joins the first and the last of all concerns.
    Group,
    /// A person settles the oldest open concern.
    Settle(Settlement),
    /// Its author withdraws that concern.
    Withdraw,
    Overrule(usize),
    /// To one of a few texts, so that an earlier one comes back.
    Edit(u8),
    Reaffirm,
    Reopen,
    Close,
}

pub fn moves(most: usize) -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        20 => (0..6_usize).prop_map(|who| Move::Vote(who, Vote::Ready)),
        6 => (0..6_usize, prop::sample::select(&[Vote::Changes, Vote::Changes, Vote::Reject][..])).prop_map(|(who, vote)| Move::Vote(who, vote)),
        4 => (0..6_usize, prop::sample::select(&Severity::ALL[..]), 0..3_u8).prop_map(|(who, severity, text)| Move::Concern(who, severity, text)),
        4 => prop::sample::select(&Settlement::ALL[..]).prop_map(Move::Settle),
        2 => prop::sample::select(&[Move::Group, Move::Withdraw][..]),
        2 => (0..5_usize).prop_map(Move::Overrule),
        2 => (0..3_u8).prop_map(Move::Edit),
        2 => prop::sample::select(&[Move::Reaffirm, Move::Reaffirm, Move::Reopen, Move::Reopen, Move::Close][..]),
    ];
    prop::collection::vec(one, 0..most)
}

pub fn start() -> Document {
    Document::adopt("# Plan\n\nText 0.\n", settings()).unwrap()
}

pub fn state(document: &Document) -> State<'_> {
    State::of(Log {
        entries: &document.entries,
        revision: &document.revision,
        template: &TEMPLATE,
        roster: &MEMBERS,
        reviewers: &[],
        proposer: None,
        own: Default::default(),
    })
}

/// Makes a move as its command would, and returns its entry; None for an edit or a refused move.
pub fn play(document: &mut Document, step: Move, second: i64) -> Option<Entry> {
    let append = |document: &mut Document, entry: Option<Entry>| {
        Some(document.append(entry?, jiff::Timestamp::from_second(second).unwrap()).unwrap().clone())
    };
    if let Move::Vote(..) = step {
        let lapse = promote::lapse(&state(document));
        append(document, lapse);
    }
    let now = state(document);
    let (who, action, text) = match step {
        Move::Edit(text) => {
            return document.set_proposal(&format!("\n# Plan\n\nText {text}.\n")).ok().and(None);
        }
        Move::Vote(who, vote) => (who, Action::Comment(Comment::voting(vote)), ""),
        Move::Concern(who, ..) => (who, Action::Comment(Comment::default()), "See the concern."),
        Move::Group => (3, Action::Comment(Comment::default()), "One problem."),
        Move::Settle(how) => {
            (5, Action::Resolve(vec![now.concerns.open().next()?.id.clone()], how), "Known.")
        }
        Move::Withdraw => {
            let oldest = now.concerns.open().next()?;
            let author = (0..6).find(|who| speaker(*who) == oldest.entry.author)?;
            (author, Action::Resolve(vec![oldest.id.clone()], Settlement::Fixed), "")
        }
        Move::Overrule(who) => {
            (5, Action::Overrule(speaker(who).email.unwrap_or(speaker(who).name)), "Known.")
        }
        Move::Reaffirm => (5, Action::Reaffirm, "A typo."),
        Move::Reopen => (5, Action::Reopen, ""),
        Move::Close => (5, Action::Close("closed".to_owned()), ""),
    };
    let mut entry = entry_for(&action, &now, speaker(who), text).ok()?;
    match step {
        Move::Concern(_, severity, text) => {
            entry.concerns.push(Concern { severity, ..Concern::plain(&format!("Problem {text}.")) })
        }
        Move::Group => {
            let ends = [now.concerns.all().first()?, now.concerns.all().last()?];
            entry.event =
                Some(Event::Grouped { groups: vec![ends.map(|concern| concern.id.clone()).to_vec()] });
        }
        _ => {}
    }
    if entry.is_reply() {
        entry.answers = route(&now, &[entry.author.name.clone()], &|_| Some(true)).pop()?.answers;
    }
    let entry = append(document, Some(entry));
    let now = state(document);
    let promotion = promote::promote(&count(&now)).decision.map(|decision| promote::record(&now, decision));
    append(document, promotion);
    entry
}
