//! The templates and participants that a repository can name: its own, programs, and built-in ones.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, RwLock};

use super::participant::{Participant, Source};
use super::persona::Persona;
use super::programs;
use crate::document::{Author, settings};
use crate::error::{Error, ErrorKind, Result};
use crate::repo::{Oid, Repo, is_markdown};
use crate::rules::mentions::{ALL, is_name_char};
use crate::rules::{Member, Template};
use crate::text::{self, closest};

const TEMPLATES: &str = ".discuss/templates";
const PERSONAS: &str = ".discuss/participants";

macro_rules! built_in {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../templates/", $folder, $name, ".md")))),+]
    };
}
const BUILT_IN_TEMPLATES: &[(&str, &str)] =
    built_in!("": "review", "feature", "brainstorm", "adr", "code-review", "question");
const BUILT_IN_PERSONAS: &[(&str, &str)] = built_in!("participants/": "architect", "security", "pragmatist",
    "skeptic", "operator", "moderator", "editor", "researcher", "visualizer", "claude", "gpt", "gemini");

/// The repository's files of one kind by name: each one's path and text.
type Files = BTreeMap<String, (String, Result<String>)>;
type Memo<T> = RwLock<BTreeMap<String, Result<Arc<T>>>>;

#[derive(Default)]
pub struct Catalog {
    own_templates: Files,
    own_personas: Files,
    templates: Memo<Template>,
    participants: Memo<Participant>,
    rosters: Memo<Vec<Member>>,
}

impl Catalog {
    pub fn of_work_tree(repo: &Repo) -> Self {
        Self::of_files(|folder| {
            let names = std::fs::read_dir(repo.root().join(folder)).into_iter().flatten().flatten();
            let paths = names.map(|file| format!("{folder}/{}", file.file_name().to_string_lossy()));
            paths.filter(|path| is_markdown(path)).map(|path| (repo.read(&path), path)).collect()
        })
    }

    pub fn at_commit(repo: &Repo, commit: Oid) -> Result<Self> {
        let snapshot = repo.snapshot(Some(commit))?;
        let read =
            |path: &str| snapshot.text(path)?.ok_or_else(|| Error::new(format!("{path} is not UTF-8 text")));
        let is_listed =
            |path: &String, folder: &str| is_markdown(path) && !path[folder.len() + 1..].contains('/');
        Ok(Self::of_files(|folder| {
            snapshot
                .files_under(folder)
                .into_iter()
                .filter(|path| is_listed(path, folder))
                .map(|path| (read(&path), path))
                .collect()
        }))
    }

    fn of_files(in_folder: impl Fn(&str) -> Vec<(Result<String>, String)>) -> Self {
        let [own_templates, own_personas] = [TEMPLATES, PERSONAS].map(|folder| {
            let name =
                |path: &str| path[folder.len() + 1..path.rfind('.').unwrap_or(path.len())].to_lowercase();
            in_folder(folder).into_iter().map(|(text, path)| (name(&path), (path, text))).collect()
        });
        Self { own_templates, own_personas, ..Self::default() }
    }

    pub fn template_names(&self) -> Vec<&str> {
        names(BUILT_IN_TEMPLATES, &self.own_templates)
    }

    /// A template's text, and its path if it is the repository's own.
    pub fn template_source(&self, name: &str) -> Result<(&str, Option<&str>)> {
        find(BUILT_IN_TEMPLATES, &self.own_templates, &name.to_lowercase()).unwrap_or_else(|| {
            Err(Error::not_found(format!("there is no template `{}`", text::one_line(name, 60))).hint(
                format!("Choose from {}, or write {TEMPLATES}/NAME.md.", self.template_names().join(", ")),
            ))
        })
    }

    pub fn template(&self, name: &str) -> Result<Arc<Template>> {
        remembered(&self.templates, name, || {
            let (source, path) = self.template_source(name)?;
            Template::parse(source).map_err(|error| {
                mistake_in(path, error, "`git discuss templates review` prints a sound one.")
            })
        })
    }

    pub fn participant_names(&self) -> Vec<String> {
        let personas = names(BUILT_IN_PERSONAS, &self.own_personas).into_iter().map(str::to_owned);
        let mut seen = BTreeSet::new();
        personas.chain(programs::names()).filter(|name| seen.insert(name.clone())).collect()
    }

    /// Names as typed, each of which is a participant or `all`.
    pub fn known_names(&self, typed: &[String]) -> Result<Vec<String>> {
        let names = settings::names(typed);
        names.iter().filter(|name| *name != ALL).try_for_each(|name| self.participant(name).map(drop))?;
        Ok(names)
    }

    /// A program, else the repository's persona, else a built-in one.
    pub fn participant(&self, name: &str) -> Result<Arc<Participant>> {
        self.lookup(name).unwrap_or_else(|| {
            let known = self.participant_names();
            let guess = closest(name, known.iter().map(String::as_str))
                .map(|near| format!("Did you mean @{near}? "))
                .unwrap_or_default();
            Err(Error::not_found(format!("there is no participant @{}", text::one_line(name, 60))).hint(
                format!(
                    "{guess}`git discuss participants` lists them; a new one is a file {PERSONAS}/NAME.md."
                ),
            ))
        })
    }

    fn lookup(&self, name: &str) -> Option<Result<Arc<Participant>>> {
        let nobody = || Error::not_found(name);
        let is_name = !name.is_empty()
            && name.len() <= 100
            && name.chars().all(is_name_char)
            && ![ALL, Author::AGENT, Author::TOOL].contains(&name)
            && !super::aliases::is_alias(name);
        let found = is_name.then(|| {
            remembered(&self.participants, name, || {
                let source = match programs::find(name) {
                    Some(path) => Source::Program(path),
                    None => {
                        let (source, path) =
                            find(BUILT_IN_PERSONAS, &self.own_personas, name).ok_or_else(nobody)??;
                        let allowed = "A persona's keys are model, voting and description.";
                        Source::Persona(
                            Persona::parse(source, path).map_err(|error| mistake_in(path, error, allowed))?,
                        )
                    }
                };
                Ok(Participant { name: name.to_owned(), source })
            })
        });
        found.filter(|found| !found.as_ref().is_err_and(|error| error.kind == ErrorKind::NotFound))
    }

    /// Whether this name votes; None if it is nobody's. A broken persona fails when it is called.
    pub fn votes(&self, name: &str) -> Option<bool> {
        self.lookup(name)
            .map(|found| found.is_err() || found.is_ok_and(|participant| participant.is_voting()))
    }

    /// The participants among these. One whose program this machine lacks still counts as a voter.
    pub fn roster(&self, names: &[String]) -> Result<Arc<Vec<Member>>> {
        let member = |name: &String| Member { name: name.clone(), voting: self.votes(name).unwrap_or(true) };
        remembered(&self.rosters, &names.join("\n"), || {
            Ok(names.iter().filter(|name| !settings::is_address(name)).map(member).collect())
        })
    }
}

fn names<'a>(built_in: &[(&'a str, &str)], own: &'a Files) -> Vec<&'a str> {
    built_in
        .iter()
        .map(|(name, _)| *name)
        .filter(|name| !own.contains_key(*name))
        .chain(own.keys().map(String::as_str))
        .collect()
}

fn find<'a>(
    built_in: &[(&str, &'a str)],
    own: &'a Files,
    name: &str,
) -> Option<Result<(&'a str, Option<&'a str>)>> {
    match own.get(name) {
        Some((path, text)) => Some(
            text.as_deref()
                .map(|text| (text, Some(path.as_str())))
                .map_err(|error| error.clone().of_kind(ErrorKind::Invalid)),
        ),
        None => built_in.iter().find(|(known, _)| *known == name).map(|(_, text)| Ok((*text, None))),
    }
}

fn mistake_in(path: Option<&str>, error: Error, hint: &str) -> Error {
    Error {
        hint: error.hint.clone().or_else(|| Some(hint.to_owned())),
        ..error.about(path.unwrap_or("built in"))
    }
}

fn remembered<T>(memo: &Memo<T>, name: &str, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
    if let Some(known) = memo.read().ok().and_then(|memo| memo.get(name).cloned()) {
        return known;
    }
    let made = make().map(Arc::new);
    if let Ok(mut memo) = memo.write() {
        memo.insert(name.to_owned(), made.clone());
    }
    made
}
