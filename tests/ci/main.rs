//! `git discuss ci`, against mocks of GitHub and GitLab and against a real Gitea.
#![cfg(unix)] // The panel is made of shell scripts.

mod commands;
mod decisions;
mod forks;
mod gate;
mod gitea;
mod jobs;
mod rules;
mod support;
mod workflows;
