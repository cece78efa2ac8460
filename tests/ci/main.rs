//! `git discuss ci`, against mocks of GitHub and GitLab and against a real Gitea.
#![cfg(unix)] // The panel is made of shell scripts.

mod accounts;
mod act;
mod commands;
mod concerns;
mod decisions;
mod doctor;
mod forks;
mod gate;
mod gitea;
mod jobs;
mod limits;
mod pushing;
mod remarks;
mod rules;
mod support;
mod upgrade;
mod workflows;
