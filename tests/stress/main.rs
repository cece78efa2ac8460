//! Nothing is lost or doubled under kills, many writers and racing clones.
//!
//! A quick form runs by default. The full size, with its figures:
//!
//! ```sh
//! STRESS=full cargo test --release --test stress -- --nocapture --test-threads 1
//! ```
//!
//! `STRESS_SEED` picks other moments and other commands.

#[path = "../support/mod.rs"]
mod support;

mod clones;
mod fuzzed;
mod invariants;
#[cfg(unix)]
mod kills;
mod plan;
mod writers;
