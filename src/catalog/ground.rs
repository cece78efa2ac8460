//! The grounds that a review is divided into, and which persona takes which.

use serde::Deserialize;

/// In the order in which they are given out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ground {
    Dependents,
    Inputs,
    Plan,
    Failure,
    Decisions,
    Claims,
}

macro_rules! method {
    ($name:literal) => {
        include_str!(concat!("../../templates/prompts/grounds/", $name, ".md"))
    };
}

impl Ground {
    const ALL: [Self; 6] =
        [Self::Dependents, Self::Inputs, Self::Plan, Self::Failure, Self::Decisions, Self::Claims];

    pub fn all(is_code_review: bool) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |ground| !is_code_review || *ground != Self::Plan)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Dependents => "what else depends on it",
            Self::Inputs => "inputs and trust",
            Self::Plan => "arithmetic, rollout and cost",
            Self::Failure => "failure and time",
            Self::Decisions => "the decisions in force",
            Self::Claims => "its claims against the code",
        }
    }

    /// How a reviewer goes about it.
    pub fn method(self, is_code_review: bool) -> &'static str {
        let method = match (self, is_code_review) {
            (Self::Dependents, true) => method!("dependents-code"),
            (Self::Dependents, false) => method!("dependents-proposal"),
            (Self::Inputs, true) => method!("inputs-code"),
            (Self::Inputs, false) => method!("inputs-proposal"),
            (Self::Plan, _) => method!("plan-proposal"),
            (Self::Failure, true) => method!("failure-code"),
            (Self::Failure, false) => method!("failure-proposal"),
            (Self::Decisions, true) => method!("decisions-code"),
            (Self::Decisions, false) => method!("decisions-proposal"),
            (Self::Claims, true) => method!("claims-code"),
            (Self::Claims, false) => method!("claims-proposal"),
        };
        method.trim_end()
    }
}

/// The grounds of each persona, given those that each asks for. A ground goes to whoever has the
/// fewest so far among those who ask for it, or among all if nobody does.
pub fn divide(wishes: &[&[Ground]], is_code_review: bool) -> Vec<Vec<Ground>> {
    let mut shares: Vec<Vec<Ground>> = vec![Vec::new(); wishes.len()];
    let (wanted, unwanted): (Vec<Ground>, Vec<Ground>) =
        Ground::all(is_code_review).partition(|ground| wishes.iter().any(|wish| wish.contains(ground)));
    for ground in wanted.into_iter().chain(unwanted) {
        let owner =
            shares.iter_mut().zip(wishes).min_by_key(|(share, wish)| (!wish.contains(&ground), share.len()));
        if let Some((share, _)) = owner {
            share.push(ground);
        }
    }
    shares
}
