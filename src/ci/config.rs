//! `.discuss/ci.yml`: what the base branch asks of a pull request.

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;

use crate::error::Result;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::text::yaml;

pub const FILE: &str = ".discuss/ci.yml";

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Documents that get a discussion when a pull request changes them. The first match applies.
    pub documents: Vec<Documents>,
    /// The templates among which a new discussion elsewhere may choose. The first is the default.
    pub templates: Vec<String>,
    /// Whether the diff gets a discussion too.
    pub review_code: bool,
    pub author_may_approve: bool,
    /// Dollars for all of one pull request's jobs together.
    pub budget: f64,
    /// Files that only look like discussions, such as test data.
    ignore: Vec<Pattern>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Documents {
    paths: Pattern,
    pub template: Option<String>,
    #[serde(default, deserialize_with = "yaml::words")]
    pub participants: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct Pattern(GlobMatcher);

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(pattern: String) -> Result<Self, Self::Error> {
        let glob = GlobBuilder::new(&pattern).literal_separator(true).case_insensitive(true).build()?;
        Ok(Self(glob.compile_matcher()))
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            documents: Vec::new(),
            templates: ["review", "adr", "feature"].map(String::from).into(),
            review_code: false,
            author_may_approve: false,
            budget: 5.0,
            ignore: Vec::new(),
        }
    }
}

impl Config {
    pub fn parse(source: &str) -> Result<Self> {
        let config: Option<Self> =
            yaml::parse(source, 0).map_err(|error| error.about(format!("{FILE} on the base branch")))?;
        Ok(config.unwrap_or_default())
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ignore.iter().any(|pattern| pattern.0.is_match(path))
    }

    pub fn rule_for(&self, path: &str) -> Option<&Documents> {
        self.documents.iter().find(|rule| rule.paths.0.is_match(path))
    }

    /// The template of a discussion that the base does not have, given the one that it asks for.
    pub fn template_for<'a>(&'a self, path: &str, wanted: &str) -> &'a str {
        let pinned = self.rule_for(path).and_then(|rule| rule.template.as_ref());
        let allowed = self.templates.iter().find(|template| *template == wanted);
        pinned.or(allowed).or(self.templates.first()).map_or(DEFAULT_TEMPLATE, String::as_str)
    }
}
