//! The rules beside a second, naive statement of them.

use std::collections::{BTreeMap, BTreeSet};

use git_discuss::document::{Document, Event, Settlement, Severity, Vote};
use proptest::prelude::*;

use crate::play::{Move, moves, play, start, state};

struct Raised {
    who: usize,
    blocks: bool,
    text: u8,
    group: usize,
    /// Who settled it, and whether as wrong or accepted.
    settled: Option<(usize, bool)>,
    /// It was settled before its author's latest vote.
    is_past: bool,
}

#[derive(Default)]
struct Naive {
    /// Each speaker's latest vote, and the revisions on which it holds.
    votes: BTreeMap<usize, (Vote, Vec<String>)>,
    overruled: Vec<usize>,
    /// The models whose concerns a person has all dismissed.
    excused: Vec<usize>,
    concerns: Vec<Raised>,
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
            .filter(|who| !self.overruled.contains(who) && !self.excused.contains(who))
            .map(|who| (who, counts(&who)))
            .filter(|(who, vote)| *who < 3 || vote.is_some())
            .collect();
        let cast = |wanted: Vote, from: usize| {
            voters.iter().filter(|(who, vote)| *who >= from && *vote == Some(wanted)).count()
        };
        3 * cast(Vote::Ready, 0) >= 2 * voters.len()
            && cast(Vote::Ready, 4) > 0
            && cast(Vote::Reject, 0) + cast(Vote::Changes, 4) == 0
            && self.concerns.iter().all(|concern| !concern.blocks || concern.settled.is_some())
    }

    fn follow(&mut self, step: Move, event: Option<Event>, revision: &String) {
        match (step, event) {
            (Move::Vote(who, vote), _) => {
                self.votes.insert(who, (vote, vec![revision.clone()]));
                self.overruled.retain(|other| *other != who);
                self.excused.retain(|other| *other != who || vote == Vote::Changes);
                for own in self.concerns.iter_mut().filter(|concern| concern.who == who) {
                    own.is_past = own.settled.is_some();
                }
                let is_veto = vote == Vote::Reject || (vote == Vote::Changes && who >= 4);
                self.decided.take_if(|on| is_veto || (!self.closed && !on.contains(revision)));
            }
            (Move::Concern(who, severity, text), _) => {
                let twin = self.concerns.iter().rfind(|earlier| earlier.text == text);
                let twin = twin.filter(|twin| twin.settled.is_none());
                let group = twin.map_or(self.concerns.len(), |twin| twin.group);
                let blocks = who >= 4 || severity == Severity::Blocker;
                self.concerns.push(Raised { who, blocks, text, group, settled: None, is_past: false });
                self.decided.take_if(|_| blocks);
            }
            (Move::Group, _) => {
                let last = self.concerns.last().unwrap().group;
                self.concerns
                    .iter_mut()
                    .filter(|concern| concern.group == last)
                    .for_each(|concern| concern.group = 0);
            }
            (Move::Settle(how), _) => self.settle(Some(how != Settlement::Fixed)),
            (Move::Withdraw, _) => self.settle(None),
            (Move::Overrule(who), _) => {
                self.overruled.push(who);
                self.excused.retain(|other| *other != who);
            }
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

    /// The oldest open concern's group: all of it by a person, or with None its author's own part.
    fn settle(&mut self, is_dismissal: Option<bool>) {
        let oldest = self.concerns.iter().find(|concern| concern.settled.is_none()).unwrap();
        let (group, by) = (oldest.group, is_dismissal.map_or(oldest.who, |_| 5));
        let mut authors = Vec::new();
        for concern in
            self.concerns.iter_mut().filter(|concern| concern.group == group && concern.settled.is_none())
        {
            if is_dismissal.is_some() || concern.who == by {
                concern.settled = Some((by, is_dismissal == Some(true)));
                authors.push(concern.who);
            }
        }
        for who in authors.into_iter().filter(|who| *who < 4 && is_dismissal == Some(true)) {
            let mut own = self.concerns.iter().filter(|concern| concern.who == who && !concern.is_past);
            if own.all(|concern| concern.settled.is_some_and(|(by, is_dismissed)| is_dismissed || by == who))
                && self.votes.get(&who).is_some_and(|(vote, _)| *vote == Vote::Changes)
                && !self.overruled.contains(&who)
            {
                self.excused.push(who);
            }
        }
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
            let now = state(&document);
            let open: Vec<bool> = now.concerns.all().iter().map(|concern| concern.is_open()).collect();
            prop_assert!(open.into_iter().eq(naive.concerns.iter().map(|concern| concern.settled.is_none())));
            let groups = naive.concerns.iter().filter(|concern| concern.settled.is_none());
            prop_assert_eq!(now.concerns.open_problems().len(), groups.map(|concern| concern.group).collect::<BTreeSet<_>>().len());
        }
        let read = Document::parse(&document.render().unwrap()).unwrap();
        prop_assert_eq!(read.entries, document.entries);
    }
}
