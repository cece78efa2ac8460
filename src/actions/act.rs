//! What a person says or decides. Each is one entry, after which the votes are counted.

use super::{Report, Workspace};
use crate::document::{Author, Entry, Event, Id, Vote, Voter, short_revision};
use crate::error::{Error, Result};
use crate::providers::mask_keys;
use crate::rules::State;
use crate::rules::count::count;
use crate::rules::next::REASON;
use crate::rules::template::CLOSED_STATUSES;
use crate::text::closest;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Comment(Option<Vote>),
    Advance,
    /// A concern's id, or the start of one.
    Resolve(String),
    /// A participant's name, or a person's name or address.
    Overrule(String),
    Reaffirm,
    /// With one of [`CLOSED_STATUSES`].
    Close(String),
    Reopen,
}

impl Workspace {
    /// `text` is the comment, or the reason; it may be empty where none is needed.
    pub fn act(&self, path: &str, action: &Action, text: &str) -> Result<Report> {
        let mut report = self.write(path, |draft| {
            if matches!(action, Action::Comment(Some(_))) {
                draft.lapse()?;
            }
            draft.act(|state, caller| entry_for(action, state, caller, text))
        })?;
        if matches!(action, Action::Comment(Some(_))) && !report.voting {
            report.notes.push("Your vote is recorded, but counts only in a phase that votes.".to_owned());
        }
        Ok(report)
    }

    /// The caller's vote on the revision that they saw, such as a pull request's review. The same
    /// `id` is recorded once.
    pub fn vote_on(&self, path: &str, vote: Vote, text: &str, revision: &str, id: Id) -> Result<Report> {
        self.write(path, |draft| {
            if revision == draft.discussion.document.revision {
                draft.lapse()?;
            }
            let entry = comment(&draft.discussion.state(), self.caller()?, text, Some(vote))?;
            draft.append(Entry { id, revision: revision.to_owned(), ..entry })
        })
    }
}

/// The entry that records an action, or why it is not possible.
pub fn entry_for(action: &Action, state: &State<'_>, caller: Author, text: &str) -> Result<Entry> {
    if let Action::Comment(vote) = action {
        return comment(state, caller, text, *vote);
    }
    if !caller.is_person() && !matches!(action, Action::Resolve(_)) {
        return Err(Error::new("only a person can decide that").hint("Ask one to run the command."));
    }
    if text == REASON {
        return Err(Error::new(format!("{REASON} is only a placeholder"))
            .hint("Put your own words in its place: they go on the record."));
    }
    let entry = state.entry_by(caller).with_body(&mask_keys(text));
    let with_reason = |entry: Entry, what: &str| {
        if entry.body.is_empty() {
            Err(Error::new(format!("{what} needs a reason")).hint("Give it with -m REASON."))
        } else {
            Ok(entry)
        }
    };
    match action {
        Action::Comment(_) => Ok(entry),
        Action::Advance => Ok(entry.with_event(advance(state)?)),
        Action::Resolve(id) => resolve(state, entry, id),
        Action::Overrule(name) => with_reason(overrule(state, entry, name)?, "overruling a voter"),
        Action::Reaffirm => with_reason(entry.with_event(reaffirm(state)?), "calling an edit editorial"),
        Action::Close(status)
            if !CLOSED_STATUSES.contains(&status.as_str())
                || state.log.template.earned_statuses().any(|earned| earned == status) =>
        {
            Err(Error::new(format!("it cannot be closed as {status}"))
                .hint(format!("Choose from {}.", CLOSED_STATUSES.join(", "))))
        }
        Action::Close(_) if state.closed.is_some() => {
            Err(Error::new(format!("it is {} already", state.status()))
                .hint("`git discuss reopen` takes it up again."))
        }
        Action::Close(status) => Ok(entry.with_event(Event::Closed { status: status.clone() })),
        Action::Reopen if !state.is_settled() => {
            Err(Error::new("it is not decided or closed, so there is nothing to reopen")
                .hint("`git discuss status` shows where it stands."))
        }
        Action::Reopen => Ok(entry.with_event(Event::Reopened)),
    }
}

pub(super) fn comment(state: &State<'_>, caller: Author, text: &str, vote: Option<Vote>) -> Result<Entry> {
    let entry = state.entry_by(caller).with_body(&mask_keys(text)).with_vote(vote);
    if entry.body.is_empty() && vote.is_none() {
        return Err(Error::new("the comment is empty").hint("Give its text with -m TEXT."));
    }
    Ok(entry)
}

pub(super) fn needs_reopening(state: &State<'_>) -> Error {
    Error::new(format!("it is {}", state.status())).hint("`git discuss reopen` takes it up again.")
}

pub(super) fn advance(state: &State<'_>) -> Result<Event> {
    let phase = state.phase_name();
    match state.next_phase() {
        _ if state.is_settled() => Err(needs_reopening(state)),
        _ if state.is_voting() => {
            Err(Error::new(format!("the {phase} phase ends by a vote, which cannot be skipped"))
                .hint(count(state).consensus.reason))
        }
        Some(next) => Ok(Event::Advanced { to: next.name.clone() }),
        None => Err(Error::new(format!("{phase} is the last phase"))
            .hint("End the discussion with `git discuss close`.")),
    }
}

fn resolve(state: &State<'_>, entry: Entry, typed: &str) -> Result<Entry> {
    let typed = typed.to_lowercase();
    let named: Vec<_> = state
        .concerns
        .all()
        .iter()
        .filter(|concern| typed.len() >= 3 && concern.id.starts_with(&typed))
        .collect();
    let open =
        || state.concerns.open().map(|concern| concern.id.as_str()).take(20).collect::<Vec<_>>().join(", ");
    let refuse = |cause: String| {
        Err(Error::new(cause).hint(if open().is_empty() {
            "No concern is open.".to_owned()
        } else {
            format!("Open are: {}.", open())
        }))
    };
    let concern = match named[..] {
        [concern] if concern.is_open() => concern,
        [concern] => return refuse(format!("the concern {} is resolved already", concern.id)),
        [] => return refuse(format!("there is no concern `{typed}`")),
        _ => return refuse(format!("`{typed}` starts the id of several concerns")),
    };
    let owner = &concern.entry.author;
    if owner.voter() != entry.author.voter() && (entry.body.is_empty() || !entry.author.is_person()) {
        return Err(Error::new(format!("the concern {} is {}'s", concern.id, owner.name))
            .hint("A person can resolve another's concern with -m REASON."));
    }
    let body = format!("> {}\n\n{}", concern.text, entry.body);
    Ok(entry.with_body(&body).with_event(Event::Resolved { concerns: vec![concern.id.clone()] }))
}

fn overrule(state: &State<'_>, entry: Entry, typed: &str) -> Result<Entry> {
    let typed = typed.strip_prefix('@').unwrap_or(typed).to_lowercase();
    let standings = state.standings();
    let mut voters: Vec<(Voter<'_>, String)> = standings
        .iter()
        .map(|vote| (vote.entry.author.voter(), vote.entry.author.name.to_lowercase()))
        .collect();
    voters.extend(
        state.log.roster.iter().map(|member| (Voter::Participant(&member.name), member.name.clone())),
    );
    voters.sort();
    voters.dedup_by_key(|(voter, _)| *voter);
    let key = |voter: &Voter<'_>| match voter {
        Voter::Participant(key) | Voter::Person(key) => (*key).to_owned(),
    };
    let loosely = |(voter, name): &&(Voter<'_>, String)| {
        *name == typed
            || name.split(' ').next() == Some(&typed)
            || key(voter).split('@').next() == Some(&typed)
    };
    let exact: Vec<_> = voters.iter().filter(|(voter, _)| key(voter) == typed).collect();
    let keys: Vec<String> = voters.iter().map(|(voter, _)| key(voter)).collect();
    let voter = match (&exact[..], &voters.iter().filter(loosely).collect::<Vec<_>>()[..]) {
        ([(voter, _)], _) | (_, [(voter, _)]) => *voter,
        (_, []) => {
            let guess =
                closest(&typed, keys.iter().map(String::as_str)).map(|near| format!("Did you mean @{near}?"));
            return Err(Error::new(format!("@{typed} is no voter here"))
                .hint(guess.unwrap_or_else(|| format!("The voters are {}.", keys.join(", ")))));
        }
        _ => {
            return Err(Error::new(format!("@{typed} names several voters"))
                .hint("Name the person by their e-mail address."));
        }
    };
    if voter == entry.author.voter() {
        return Err(Error::new("you cannot overrule yourself").hint("Vote again instead."));
    }
    if state.is_overruled(voter) {
        return Err(Error::new(format!("@{typed} is overruled already"))
            .hint("`git discuss status` shows what still blocks."));
    }
    let answers = state.latest_vote(voter).map(|vote| vote.id).into_iter().collect();
    Ok(Entry { answers, ..entry }
        .with_event(Event::Overruled { target: key(&voter), person: matches!(voter, Voter::Person(_)) }))
}

/// Carries over the last edit: from the latest other revision that anyone voted on or answered.
fn reaffirm(state: &State<'_>) -> Result<Event> {
    let is_position = |entry: &&Entry| {
        entry.vote.is_some()
            || entry.is_reply()
            || matches!(entry.event, Some(Event::Reaffirmed { .. } | Event::Decided(_)))
    };
    let last = state.log.entries.iter().filter(is_position).rfind(|entry| !state.is_current(&entry.revision));
    let is_stale =
        state.is_outdated() || state.standings().iter().any(|vote| !state.is_current(&vote.entry.revision));
    let unchanged = || {
        Error::new(format!("no vote is on another revision than {}", short_revision(state.log.revision)))
            .hint("There is nothing to reaffirm.")
    };
    last.filter(|_| is_stale || state.standings().is_empty())
        .map(|entry| Event::Reaffirmed { from: entry.revision.clone() })
        .ok_or_else(unchanged)
}
