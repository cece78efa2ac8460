//! Fuzzes `invariants::body`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| git_discuss_fuzz::invariants::body(text));
