//! The size and the seeded choices of a run, and what must hold at its end.

use std::collections::BTreeMap;

use git_discuss::text::digest;
use serde_json::{Value, json};

use crate::support::{DOC, Scratch};

pub fn size(quick: usize, full: usize) -> usize {
    if std::env::var("STRESS").is_ok_and(|size| size == "full") { full } else { quick }
}

pub fn seed() -> String {
    std::env::var("STRESS_SEED").unwrap_or_else(|_| "1".to_owned())
}

/// A number in 0..1 that depends only on the seed, the step and what it is for.
pub fn draw(step: usize, purpose: &str) -> f64 {
    let [a, b, c, d, ..] = digest(&[&seed(), &step.to_string(), purpose]);
    f64::from(u32::from_le_bytes([a, b, c, d])) / (f64::from(u32::MAX) + 1.0)
}

pub fn choose<T: Copy>(step: usize, purpose: &str, choices: &[T]) -> T {
    choices[(draw(step, purpose) * choices.len() as f64) as usize]
}

/// A reply that keeps the discussion open.
pub fn objection(comment: &str) -> Value {
    json!({"comment": comment, "vote": "CHANGES"})
}

/// The thread holds exactly these comments, each as often as it is listed, and all is committed.
#[track_caller]
pub fn assert_settled(scratch: &Scratch, expected: &[String], context: &str) {
    let mut surplus: BTreeMap<String, i32> = BTreeMap::new();
    scratch.bodies().into_iter().for_each(|body| *surplus.entry(body).or_default() += 1);
    expected.iter().for_each(|body| *surplus.entry(body.clone()).or_default() -= 1);
    surplus.retain(|_, count| *count != 0);
    assert!(surplus.is_empty(), "{context}: lost (-) or doubled (+): {surplus:?}");
    assert_eq!(scratch.git(&["status", "--porcelain"]), "", "{context}");
    scratch.run(&["check", DOC]);
}
