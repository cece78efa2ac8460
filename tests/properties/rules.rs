//! The rules beside a second, naive statement of them.

use std::collections::BTreeMap;

use git_discuss::document::{Document, Event, Vote};
use proptest::prelude::*;

use crate::play::{Move, moves, play, start, state};

#[derive(Default)]
struct Naive {
    /// Each speaker's latest vote, and the revisions on which it holds.
    votes: BTreeMap<usize, (Vote, Vec<String>)>,
    overruled: Vec<usize>,
    /// The raisers of the open concerns, oldest first.
    concerns: Vec<usize>,
    /// The revisions on which the decision holds.
    decided: Option<Vec<String>>,
    closed: bool,
    /// Pairs of revisions that were reaffirmed.
    alike: Vec<[String; 2]>,
}

impl Naive {
    fn has_consensus(&self, revision: &String) -> bool {
        let counts = |who: &usize| {
            self.votes
                .get(who)
                .filter(|(vote, on)| *vote != Vote::Ready || on.contains(revision))
                .map(|(vote, _)| *vote)
        };
        let voters: Vec<(usize, Option<Vote>)> = (0..6)
            .filter(|who| !self.overruled.contains(who))
            .map(|who| (who, counts(&who)))
            .filter(|(who, vote)| *who < 3 || vote.is_some())
            .collect();
        let cast = |wanted: Vote, from: usize| {
            voters.iter().filter(|(who, vote)| *who >= from && *vote == Some(wanted)).count()
        };
        3 * cast(Vote::Ready, 0) >= 2 * voters.len()
            && cast(Vote::Ready, 4) > 0
            && cast(Vote::Reject, 0) + cast(Vote::Changes, 4) == 0
            && self.concerns.iter().all(|who| *who < 4)
    }

    fn follow(&mut self, step: Move, event: Option<Event>, revision: &String) {
        match (step, event) {
            (Move::Vote(who, vote), _) => {
                self.votes.insert(who, (vote, vec![revision.clone()]));
                self.overruled.retain(|other| *other != who);
                let is_veto = vote == Vote::Reject || (vote == Vote::Changes && who >= 4);
                self.decided.take_if(|on| is_veto || (!self.closed && !on.contains(revision)));
            }
            (Move::Concern(who), _) => {
                self.concerns.push(who);
                self.decided.take_if(|_| who >= 4);
            }
            (Move::ResolveOldest, _) => drop(self.concerns.remove(0)),
            (Move::Overrule(who), _) => self.overruled.push(who),
            (_, Some(Event::Reaffirmed { from })) => self.alike.push([from, revision.clone()]),
            (Move::Reopen, _) => {
                (self.decided, self.closed) = (None, false);
                self.votes.values_mut().for_each(|(_, on)| on.clear());
            }
            _ => self.closed = true,
        }
        self.spread();
        if !self.closed && self.decided.is_none() && self.has_consensus(revision) {
            self.decided = Some(vec![revision.clone()]);
        }
        self.spread();
    }

    fn spread(&mut self) {
        for on in self.votes.values_mut().map(|(_, on)| on).chain(&mut self.decided) {
            for pair in self.alike.iter().chain(&self.alike) {
                if pair.iter().filter(|revision| on.contains(revision)).count() == 1 {
                    on.extend(pair.clone());
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn no_status_that_the_rules_do_not_back(steps in moves(60)) {
        let (mut document, mut naive) = (start(), Naive::default());
        for (second, step) in (0..).zip(steps) {
            if let Some(entry) = play(&mut document, step, second) {
                naive.follow(step, entry.event, &document.revision);
            }
            let expected = if naive.closed {
                "closed"
            } else if naive.decided.is_some() {
                "accepted"
            } else {
                "open"
            };
            let is_outdated =
                !naive.closed && naive.decided.as_ref().is_some_and(|on| !on.contains(&document.revision));
            prop_assert_eq!(
                (state(&document).status(), state(&document).is_outdated()),
                (expected, is_outdated),
                "after {:?}",
                step
            );
        }
        let read = Document::parse(&document.render().unwrap()).unwrap();
        prop_assert_eq!(read.entries, document.entries);
    }
}
