//! The provider `local`, and the demo on it. The engine's own tests are in `engine/tests`.
#![cfg(feature = "local")]

mod demo;
mod provider;
#[path = "../support/mod.rs"]
mod support;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../engine/tests/engine/tiny.rs"]
mod tiny;
