//! The built-in templates, style sheets and scripts.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::privacy::published;
use crate::error::{Context, Result};

macro_rules! built_in {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../templates/site/", $name)))),+]
    };
}

pub const ASSETS: [(&str, &str); 4] = built_in!("site.css", "search.js", "diff.js", "compare.js");
/// Only a server has these.
pub const LIVE_ASSETS: [(&str, &str); 5] =
    built_in!("live.css", "live.js", "composer.js", "passage.js", "server.js");
/// Their ending turns on escaping.
const TEMPLATES: [(&str, &str); 13] = built_in!(
    "base.html",
    "parts.html",
    "index.html",
    "discussion.html",
    "outcome.html",
    "note.html",
    "chart.html",
    "controls.html",
    "changes.html",
    "decided.html",
    "code.html",
    "diff.html",
    "error.html"
);

pub struct Theme(Environment<'static>);

impl Theme {
    pub fn new(site_title: &str, is_live: bool) -> Result<Self> {
        let mut templates = Environment::new();
        let syntax = minijinja::syntax::SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        templates.set_syntax(syntax.context("the site's templates")?);
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_global("site_title", site_title.to_owned());
        templates.add_global("live", is_live);
        TEMPLATES
            .into_iter()
            .try_for_each(|(name, text)| templates.add_template(name, text).context(name))?;
        Ok(Self(templates))
    }

    /// Addresses are hidden in the whole page, since a name, title or path may hold one too.
    pub fn render(&self, name: &str, view: &impl Serialize) -> Result<String> {
        Ok(published(&self.fragment(name, view)?))
    }

    /// What goes into a page.
    pub(super) fn fragment(&self, name: &str, view: &impl Serialize) -> Result<String> {
        self.0.get_template(name).and_then(|template| template.render(Serde(view))).context(name)
    }
}
