//! `.discuss/ci.yml`: what the base branch asks of a pull request.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet};
use serde::{Deserialize, Deserializer};

use crate::document::front::lower_case_keys;
use crate::error::{Error, Result};
use crate::repo::Snapshot;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::text::path::{GLOB_SIGNS, joined};
use crate::text::yaml;

pub(super) const FILES: [&str; 2] = [".discuss/ci.yml", ".discuss/ci.yaml"];

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Documents that get a discussion when a pull request changes them. The first match applies.
    pub documents: Vec<Documents>,
    /// Whether each decision record that a pull request adds gets a discussion.
    #[serde(deserialize_with = "yaml::switch")]
    pub review_records: bool,
    /// The templates among which a new discussion elsewhere may choose. The first is the default.
    #[serde(deserialize_with = "yaml::words")]
    pub templates: Vec<String>,
    /// Whether the diff gets a discussion too.
    #[serde(deserialize_with = "yaml::switch")]
    pub review_code: bool,
    #[serde(deserialize_with = "yaml::switch")]
    pub author_may_approve: bool,
    /// Dollars for all of one pull request's jobs together.
    pub budget: f64,
    /// Files that only look like discussions, such as test data.
    ignore: Patterns,
    pub push: Push,
    /// The address that each login has in a thread, by which a roster can name them.
    pub people: BTreeMap<String, String>,
    /// The logins that jobs had before the token changed. The default is the one that a
    /// workflow starts with on GitHub, and that no user of any forge can have.
    #[serde(deserialize_with = "yaml::words")]
    pub former_accounts: Vec<String>,
}

/// When a job pushes its commits to the branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Push {
    Decided,
    Always,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Documents {
    paths: Patterns,
    pub template: Option<String>,
    #[serde(default, deserialize_with = "yaml::words")]
    pub participants: Vec<String>,
}

/// One pattern or a list. As in `context`, a folder covers all below it.
#[derive(Debug, Default)]
struct Patterns(GlobSet);

impl<'de> Deserialize<'de> for Patterns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a pattern such as docs/adr/*.md, or a list of them")]
        enum Written {
            One(String),
            List(Vec<String>),
        }
        let written = match Option::<Written>::deserialize(deserializer)? {
            Some(Written::One(pattern)) => vec![pattern],
            Some(Written::List(patterns)) => patterns,
            None => Vec::new(),
        };
        let from_root = written.iter().filter_map(|pattern| joined("", pattern));
        let globs = from_root
            .flat_map(|pattern| {
                [(!pattern.contains(GLOB_SIGNS)).then(|| format!("{pattern}/**")), Some(pattern)]
            })
            .flatten()
            .map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build());
        let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
        set.map(Self).map_err(serde::de::Error::custom)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            documents: Vec::new(),
            review_records: false,
            templates: ["review", "adr", "feature"].map(String::from).into(),
            review_code: false,
            author_may_approve: false,
            budget: 5.0,
            ignore: Patterns::default(),
            push: Push::Decided,
            people: BTreeMap::new(),
            former_accounts: vec!["github-actions[bot]".to_owned()],
        }
    }
}

impl Config {
    pub fn of(base: &Snapshot<'_>) -> Result<Self> {
        let Some(file) = FILES.into_iter().find(|file| base.blob(file).is_some()) else {
            return Ok(Self::default());
        };
        let parse = || {
            let source = base.text(file)?.ok_or_else(|| Error::new("it is not UTF-8 text"))?;
            yaml::parse::<Option<Self>>(&lower_case_keys(source.trim_start_matches('\u{feff}')), 0)
        };
        let mistaken = |error: Error| {
            error.about(format!("{file} on the base branch")).hint("Mend it there, and run the job again.")
        };
        Ok(parse().map_err(mistaken)?.unwrap_or_default())
    }

    pub fn login_of(&self, address: &str) -> Option<&str> {
        let listed = self.people.iter().find(|(_, listed)| listed.eq_ignore_ascii_case(address));
        listed.map(|(login, _)| login.as_str())
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ignore.0.is_match(path)
    }

    pub fn rule_for(&self, path: &str) -> Option<&Documents> {
        self.documents.iter().find(|rule| rule.paths.0.is_match(path))
    }

    /// The template of a discussion that the base does not have, given the one that it asks for.
    pub fn template_for<'a>(&'a self, path: &str, wanted: &str) -> &'a str {
        let pinned = self.rule_for(path).and_then(|rule| rule.template.as_ref());
        let allowed = self.templates.iter().find(|template| template.eq_ignore_ascii_case(wanted));
        pinned.or(allowed).or(self.templates.first()).map_or(DEFAULT_TEMPLATE, String::as_str)
    }
}
