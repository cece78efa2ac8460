//! Which model each participant gets and why, and what is missing for a turn to work.

use serde::Serialize;

use super::runner::Runner;
use crate::archive::Archive;
use crate::catalog::Source;
use crate::error::{Error, Result};
use crate::store::Store;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Profile {
    pub name: String,
    /// `program` or `persona`.
    pub kind: &'static str,
    pub voting: bool,
    pub description: String,
    /// The program's or the persona's file; None if it is built in.
    pub source: Option<String>,
    pub model: Option<String>,
    pub endpoint: Option<String>,
    /// The setting that the model comes from.
    pub reason: Option<String>,
    /// What would stop a call, and how to mend it.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub subject: &'static str,
    pub ok: bool,
    pub detail: String,
}

pub fn profile(runner: &Runner<'_>, name: &str, roster: &[String]) -> Profile {
    let mut profile = Profile { name: name.to_owned(), kind: "persona", ..Profile::default() };
    let mut fill = || {
        let participant = runner.store.catalog.participant(name)?;
        profile.voting = participant.is_voting();
        match &participant.source {
            Source::Program(path) => {
                profile.kind = "program";
                profile.source = Some(path.display().to_string());
            }
            Source::Persona(persona) => {
                profile.description = persona.description.clone();
                profile.source = persona.path.clone();
            }
        }
        let Some(choice) = runner.panel.panelist(name, roster)?.choice else { return Ok(()) };
        profile.model = Some(choice.model.to_string());
        profile.endpoint = crate::providers::Environment::default().endpoint(&choice.model);
        profile.reason = Some(choice.reason.clone());
        runner.panel.runtime()?.models.preflight(&choice.model)?;
        runner.panel.check_downloaded(&choice)
    };
    let problem = fill().err().map(|error: Error| error.to_string());
    Profile { problem, ..profile }
}

/// Everything but the participants. No key's value is read out, and nothing is sent.
pub fn diagnose(runner: &Runner<'_>) -> Vec<Finding> {
    let finding = |subject, result: Result<String>| Finding {
        subject,
        ok: result.is_ok(),
        detail: result.unwrap_or_else(|error| error.to_string()),
    };
    let identity = runner
        .store
        .repo
        .identity()
        .map(|person| format!("{} <{}>", person.name, person.email.unwrap_or_default()));
    let budget = runner.panel.runtime().map(|runtime| {
        format!(
            "${:.2} a command, at prices of {}",
            runtime.budget.dollars(),
            runtime.models.settings().prices.date()
        )
    });
    let mut findings = vec![
        finding("git", runner.store.repo.git_version()),
        finding("identity", identity),
        finding("budget", budget),
    ];
    if !runner.store.is_in_repository() {
        findings.push(finding("repository", Store::discover().map(|_| String::new())));
        return findings;
    }
    let driver = runner.store.repo.config().and_then(|config| {
        let missing = || {
            Error::new("not registered, so git's own merges of a thread will conflict")
                .hint("Run `git discuss init`.")
        };
        config.get("merge.discuss.driver").map(|_| "registered".to_owned()).ok_or_else(missing)
    });
    let templates = runner
        .store
        .catalog
        .template_names()
        .into_iter()
        .try_for_each(|name| runner.store.catalog.template(name).map(drop));
    let discussions = Archive::of(runner.store).list(&Default::default()).and_then(|found| {
        found
            .broken
            .into_iter()
            .next()
            .map_or(Ok(format!("{} sound", found.items.len())), |broken| Err(broken.error))
    });
    findings.extend([
        finding(
            "repository",
            runner.store.repo.check_idle().map(|()| runner.store.repo.root().display().to_string()),
        ),
        finding("merge driver", driver),
        finding("templates", templates.map(|()| "sound".to_owned())),
        finding("discussions", discussions),
    ]);
    findings
}
