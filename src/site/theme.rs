//! The built-in templates, style sheet and script.

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::privacy::public;
use crate::error::{Context, Result};

macro_rules! built_in {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!("../../templates/site/", $name)))),+]
    };
}

pub const ASSETS: [(&str, &str); 2] = built_in!("site.css", "search.js");
/// Their ending turns on escaping.
const TEMPLATES: [(&str, &str); 5] =
    built_in!("base.html", "parts.html", "index.html", "discussion.html", "chart.html");

pub struct Theme(Environment<'static>);

impl Theme {
    pub fn new(site_title: &str) -> Result<Self> {
        let mut templates = Environment::new();
        let syntax = minijinja::syntax::SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
        templates.set_syntax(syntax.context("the site's templates")?);
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_global("site_title", site_title.to_owned());
        TEMPLATES
            .into_iter()
            .try_for_each(|(name, text)| templates.add_template(name, text).context(name))?;
        Ok(Self(templates))
    }

    /// Addresses are hidden in the whole page, since a name, title or path may hold one too.
    pub fn render(&self, name: &str, view: &impl Serialize) -> Result<String> {
        let html = self.0.get_template(name).and_then(|template| template.render(Serde(view)));
        Ok(public(&html.context(name)?))
    }
}
