use git_discuss::document::merge::merge;
use git_discuss::document::{Document, Vote};
use proptest::prelude::*;

use crate::play::{Move, moves, play, start, state};

fn played(mut document: Document, steps: &[Move], seconds: impl Iterator<Item = i64>) -> Document {
    for (step, second) in steps.iter().zip(seconds) {
        play(&mut document, *step, second);
    }
    document
}

#[test]
fn a_reopen_undoes_a_decision_that_had_not_seen_it_whichever_clock_was_ahead() {
    let all_ready = [0, 1, 2, 4].map(|who| Move::Vote(who, Vote::Ready));
    let base = played(start(), &all_ready, 100..);
    let decided_again = played(base.clone(), &[&[Move::Reopen], &all_ready[..]].concat(), 500..);
    assert_eq!(state(&decided_again).status(), "accepted");
    for clock in [0, 200, 900] {
        let reopened = played(base.clone(), &[Move::Reopen], clock..);
        let [old, ours, theirs] = [&base, &reopened, &decided_again].map(|side| side.render().unwrap());
        let merged = merge(&old, &ours, &theirs, |_| None).unwrap().unwrap().render().unwrap();
        let merged = Document::parse(&merged).unwrap();
        assert_eq!(state(&merged).status(), "open", "at {clock}");
        assert_eq!(state(&played(merged, &all_ready, 1000..)).status(), "accepted", "at {clock}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn merging_is_the_same_in_either_direction_and_loses_no_entry(
        shared in moves(15),
        one in moves(15),
        other in moves(15),
        skew in -120..40_i64,
    ) {
        let base = played(start(), &shared, 200..);
        let sides = [
            played(base.clone(), &one, (300..).step_by(2)),
            played(base.clone(), &other, (300 + skew..).step_by(3)),
        ];
        let [old, ours, theirs] = [&base, &sides[0], &sides[1]].map(|version| version.render().unwrap());
        let [there, back] = [(&ours, &theirs), (&theirs, &ours)]
            .map(|(ours, theirs)| merge(&old, ours, theirs, |_| None).unwrap().unwrap());
        prop_assert_eq!(
            (&there.document.entries, there.conflicted),
            (&back.document.entries, back.conflicted)
        );
        prop_assert_eq!(
            there.document.entries.len(),
            sides[0].entries.len() + sides[1].entries.len() - base.entries.len()
        );
        prop_assert!(
            sides.iter().flat_map(|side| &side.entries).all(|entry| there.document.entries.contains(entry))
        );
        if !there.conflicted {
            let text = there.render().unwrap();
            prop_assert_eq!(&text, &back.render().unwrap());
            prop_assert_eq!(
                &text,
                &merge(&theirs, &text, &theirs, |_| None).unwrap().unwrap().render().unwrap()
            );
            let merged = Document::parse(&text).unwrap();
            let merged = state(&merged);
            let is_blocked = merged.standings().iter().any(|vote| vote.blocks())
                || merged.concerns.blocking().next().is_some();
            prop_assert!(!(merged.status() == "accepted" && is_blocked));
        }
    }
}
