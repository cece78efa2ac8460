//! Setting a voter aside.

use super::reason;
use crate::document::{Entry, Event, Voter};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::people::People;
use crate::text::closest;

pub fn overrule(state: &State<'_>, entry: Entry, typed: &str) -> Result<Entry> {
    let typed = typed.strip_prefix('@').unwrap_or(typed).to_lowercase();
    let standings = state.standings();
    let mut voters: Vec<(Voter<'_>, String)> = standings
        .iter()
        .map(|vote| (vote.entry.author.voter(), vote.entry.author.name.to_lowercase()))
        .collect();
    voters.extend(
        state.log.roster.iter().map(|member| (Voter::Participant(&member.name), member.name.clone())),
    );
    let people = People::of(state);
    let named = state.log.reviewers.iter();
    voters.extend(named.map(|email| (Voter::Person(email), people.name_of(email).to_lowercase())));
    voters.sort();
    voters.dedup_by_key(|(voter, _)| *voter);
    let key = |voter: &Voter<'_>| match voter {
        Voter::Participant(key) | Voter::Person(key) => (*key).to_owned(),
    };
    let loosely = |(voter, name): &&(Voter<'_>, String)| {
        *name == typed
            || name.replace(' ', "-") == typed
            || name.split(' ').next() == Some(&typed)
            || key(voter).split('@').next() == Some(&typed)
    };
    let exact: Vec<_> = voters.iter().filter(|(voter, _)| key(voter) == typed).collect();
    let keys: Vec<String> = voters.iter().map(|(voter, _)| key(voter)).collect();
    let voter = match (&exact[..], &voters.iter().filter(loosely).collect::<Vec<_>>()[..]) {
        ([(voter, _)], _) | (_, [(voter, _)]) => *voter,
        (_, []) if let Ok(concern) = state.concerns.named(&typed) => {
            return Err(Error::not_found(format!("{} is a concern, and no voter", concern.id)).hint(format!(
                "`git discuss resolve {} --as wrong -m REASON` settles it, and `--as accepted` takes the risk.",
                concern.id
            )));
        }
        (_, []) => {
            let guess =
                closest(&typed, keys.iter().map(String::as_str)).map(|near| format!("Did you mean @{near}?"));
            return Err(Error::not_found(format!("@{typed} is no voter here"))
                .hint(guess.unwrap_or_else(|| format!("The voters are {}.", keys.join(", ")))));
        }
        _ => {
            return Err(Error::new(format!("@{typed} names several voters"))
                .hint("Name the person by their e-mail address."));
        }
    };
    if voter == entry.author.voter() {
        return Err(Error::refused("you cannot overrule yourself").hint("Vote again instead."));
    }
    if state.is_overruled(voter) {
        return Err(Error::refused(format!("@{typed} is overruled already"))
            .hint("`git discuss status` shows what still blocks."));
    }
    let answers = state.latest_vote(voter).map(|vote| vote.id).into_iter().collect();
    let event = Event::Overruled { target: key(&voter), person: matches!(voter, Voter::Person(_)) };
    reason::required(Entry { answers, ..entry }.with_event(event), "overruling a voter")
}
