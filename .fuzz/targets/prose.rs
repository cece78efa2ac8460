//! Fuzzes `invariants::prose`.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| git_discuss_fuzz::invariants::prose(text));
