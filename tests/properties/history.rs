//! Merges, reverts, rebases and cherry-picks, each as the three-way merge that git asks for.

use std::collections::{BTreeMap, BTreeSet};

use git_discuss::document::merge::merge;
use git_discuss::document::{Document, Entry, Event, Id, Severity, Vote};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::play::{Move, moves, play, start, state};

#[derive(Debug, Clone)]
enum Step {
    Play(Vec<Move>),
    Merge,
    Revert(Index),
    CherryPick(Index),
    Rebase,
}

struct Commit {
    text: String,
    /// The first parent.
    parent: usize,
    /// With itself.
    ancestors: BTreeSet<usize>,
}

struct History(Vec<Commit>);

fn ids(text: &str) -> BTreeSet<Id> {
    Document::parse(text).unwrap().entries.iter().map(|entry| entry.id).collect()
}

impl History {
    fn commit(&mut self, text: String, parents: &[usize]) -> usize {
        let inherited = parents.iter().flat_map(|parent| self.0[*parent].ancestors.iter().copied());
        let ancestors = inherited.chain([self.0.len()]).collect();
        self.0.push(Commit { text, parent: parents[0], ancestors });
        self.0.len() - 1
    }

    /// Brings the change from `base` to `theirs` into the first parent. A conflict is given up.
    fn apply(&mut self, base: usize, theirs: usize, parents: &[usize]) -> usize {
        let [base, ours, theirs] = [base, parents[0], theirs].map(|commit| self.0[commit].text.as_str());
        let merged = merge(base, ours, theirs, |_| None).unwrap().unwrap();
        if merged.conflicted {
            return parents[0];
        }
        let text = merged.render().unwrap();
        let [base, ours, theirs] = [base, ours, theirs].map(ids);
        let is_kept = |id: &&Id| !base.contains(id) || (ours.contains(id) && theirs.contains(id));
        assert_eq!(ids(&text), ours.union(&theirs).filter(is_kept).copied().collect());
        self.commit(text, parents)
    }

    fn pick(&mut self, commit: usize, onto: usize) -> usize {
        self.apply(self.0[commit].parent, commit, &[onto])
    }
}

/// What "accepted" needs of the entries that remain, whichever have gone.
fn is_backed(entries: &[Entry]) -> bool {
    let is_settled = |id: &String| {
        entries.iter().any(
            |entry| matches!(&entry.event, Some(Event::Resolved { concerns, .. }) if concerns.contains(id)),
        )
    };
    let is_blocking = |entry: &Entry| {
        entry.concerns.iter().enumerate().any(|(place, concern)| {
            (entry.author.is_person() || concern.severity == Severity::Blocker)
                && !is_settled(&entry.concern_id(place))
        })
    };
    let is_veto = |entry: &Entry| {
        let is_answer = |later: &Entry| match &later.event {
            Some(Event::Overruled { target, .. }) => {
                entry.author.email.as_ref().unwrap_or(&entry.author.name) == target
            }
            _ => later.author == entry.author && later.replaces.iter().flatten().any(|id| *id == entry.id),
        };
        (entry.vote == Some(Vote::Reject) || (entry.is_objection() && entry.author.is_person()))
            && !entries.iter().any(is_answer)
    };
    let has_votes = |entry: &Entry| {
        let Some(Event::Decided(decision)) = &entry.event else { return false };
        let cast: BTreeMap<_, _> = entries
            .iter()
            .filter(|vote| decision.votes.contains(&vote.id))
            .map(|vote| (vote.id, vote))
            .collect();
        let silent =
            decision.roster.iter().filter(|name| cast.values().all(|vote| !vote.author.is_participant(name)));
        let ready: Vec<_> = cast.values().filter(|vote| vote.vote == Some(Vote::Ready)).collect();
        3 * ready.len() >= 2 * (cast.len() + silent.count())
            && ready.iter().any(|vote| vote.author.is_person())
    };
    entries.iter().any(has_votes) && !entries.iter().any(|entry| is_blocking(entry) || is_veto(entry))
}

fn steps() -> impl Strategy<Value = Vec<(bool, Step)>> {
    let one = prop_oneof![
        4 => moves(6).prop_map(Step::Play),
        2 => Just(Step::Merge),
        2 => any::<Index>().prop_map(Step::Revert),
        1 => any::<Index>().prop_map(Step::CherryPick),
        1 => Just(Step::Rebase),
    ];
    prop::collection::vec((any::<bool>(), one), 0..16)
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn what_remains_backs_the_status(steps in steps(), skew in -50..50_i64) {
        let mut history = History(vec![Commit { text: start().render().unwrap(), parent: 0, ancestors: [0].into() }]);
        let mut tips = [0, 0];
        for (branch, step) in steps {
            let (tip, other) = (tips[usize::from(branch)], tips[usize::from(!branch)]);
            let [own, theirs] = [tip, other].map(|commit| history.0[commit].ancestors.clone());
            let choose = |index: &Index, from: &BTreeSet<usize>| *from.iter().nth(index.index(from.len())).unwrap();
            let tip = match step {
                Step::Play(moves) => moves.into_iter().fold(tip, |tip, step| {
                    let mut document = Document::parse(&history.0[tip].text).unwrap();
                    play(&mut document, step, 100 + history.0.len() as i64 + skew * i64::from(branch));
                    history.commit(document.render().unwrap(), &[tip])
                }),
                Step::Merge => history.apply(*own.intersection(&theirs).max().unwrap(), other, &[tip, other]),
                Step::Revert(index) => {
                    let commit = choose(&index, &own);
                    history.apply(commit, history.0[commit].parent, &[tip])
                }
                Step::CherryPick(index) => history.pick(choose(&index, &theirs), tip),
                Step::Rebase => own.difference(&theirs).fold(other, |onto, commit| history.pick(*commit, onto)),
            };
            tips[usize::from(branch)] = tip;
            let document = Document::parse(&history.0[tip].text).unwrap();
            prop_assert!(state(&document).status() != "accepted" || is_backed(&document.entries), "{}", history.0[tip].text);
        }
    }
}
