//! Telling a persona which grounds of a review are its own, and which the others cover.

use crate::catalog::aliases::alias;
use crate::catalog::{Catalog, Ground, Persona, divide};
use crate::rules::State;

/// Who covers what. It follows from the roster alone, so it is the same whoever a turn calls.
pub struct Division<'a> {
    shares: Vec<(&'a str, Vec<Ground>)>,
    is_code_review: bool,
}

impl<'a> Division<'a> {
    /// Only personas that vote take a ground: nothing says what a program or a person looks at.
    pub fn of(state: &State<'a>, catalog: &Catalog, is_code_review: bool) -> Self {
        let wish_of = |name: &str| Some(catalog.participant(name).ok()?.persona()?.grounds.clone());
        let voters = state.log.roster.iter().filter(|member| member.voting);
        let (names, wishes): (Vec<&str>, Vec<Vec<Ground>>) =
            voters.filter_map(|member| Some((member.name.as_str(), wish_of(&member.name)?))).unzip();
        let shares = divide(&wishes.iter().map(Vec::as_slice).collect::<Vec<_>>(), is_code_review);
        Self { shares: names.into_iter().zip(shares).collect(), is_code_review }
    }

    /// The part of a task that says so. A small window has no room for the methods.
    pub fn instructions(&self, name: &str, persona: &Persona, with_methods: bool) -> String {
        let others = self.shares.iter().filter(|(other, share)| *other != name && !share.is_empty());
        let others: Vec<String> =
            others.map(|(other, share)| format!("{} ({})", alias(other), titles(share))).collect();
        let all = || Ground::all(self.is_code_review);
        let share = self.shares.iter().find(|(member, share)| *member == name && !share.is_empty());
        let own: Vec<Ground> = match share {
            Some((_, share)) => share.clone(),
            // With no role to go by, it gives a second opinion on everything.
            None if others.is_empty() || persona.instructions.trim().is_empty() => all().collect(),
            None => all().filter(|ground| persona.grounds.contains(ground)).collect(),
        };
        let mut parts = Vec::new();
        if own.is_empty() {
            parts.push("Your ground is what your role names. Go through it item by item.".to_owned());
        } else if with_methods {
            let sole =
                if share.is_some() { " Nobody else covers them, so what you miss is missed." } else { "" };
            parts.push(format!(
                "Besides what your role names, these grounds are yours.{sole} Work through each to its end, \
                 and do not stop at the first faults."
            ));
            let method = |ground: &Ground| {
                format!("Ground: {}. {}", ground.title(), ground.method(self.is_code_review))
            };
            parts.extend(own.iter().map(method));
        } else {
            parts.push(format!("Your grounds: {}.", titles(&own)));
        }
        if !others.is_empty() && own.len() < all().count() {
            parts.push(format!(
                "Others cover the rest: {}. Leave those grounds to them, except for a blocker. A fault that \
                 your own work turns up is yours to raise, whichever ground it touches.",
                others.join(", ")
            ));
        }
        parts.join("\n\n")
    }
}

fn titles(grounds: &[Ground]) -> String {
    grounds.iter().map(|ground| ground.title()).collect::<Vec<_>>().join("; ")
}
