//! Seeded property tests of the format, the merge and the rules.

mod format;
mod history;
mod masking;
mod merge;
mod play;
mod rules;
#[path = "../support/mod.rs"]
mod support;
mod unread;
mod wrapping;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
