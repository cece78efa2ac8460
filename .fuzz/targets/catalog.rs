//! Fuzzes `invariants::catalog`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| git_discuss_fuzz::invariants::catalog(text));
