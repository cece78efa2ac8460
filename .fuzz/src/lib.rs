//! The invariants live with the tests, which replay what the fuzzer has found.

#[path = "../../tests/stress/invariants/mod.rs"]
pub mod invariants;
