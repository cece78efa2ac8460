//! The engine, on tiny models with random weights, a mock hub and the real test model.
#![cfg(feature = "local")]

mod calls;
mod concerns;
mod download;
mod llama_cpp;
mod logits;
mod prompts;
mod real_model;
mod replies;
mod tiny;
