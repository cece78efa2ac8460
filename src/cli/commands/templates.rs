//! `git discuss templates`

use serde_json::json;

use crate::cli::exit::Exit;
use crate::cli::output::{BOLD, DIM, Output, PLAIN, RED};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::text::columns;

/// List the templates, or print one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss templates
  git discuss templates feature > .discuss/templates/ours.md")]
pub struct Args {
    name: Option<String>,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let store = Store::anywhere()?;
        let catalog = &store.catalog;
        let describe = |name: &str| {
            let (mut described, (source, path)) =
                (json!(*catalog.template(name)?), catalog.template_source(name)?);
            (described["name"], described["path"], described["source"]) =
                (json!(name), json!(path), json!(source));
            Ok(described)
        };
        if let Some(name) = &self.name {
            let (described, (source, _)) = (describe(name)?, catalog.template_source(name)?);
            return out.show(&store.repo, &described, |page| {
                page.add(PLAIN, source);
            });
        }
        let names = catalog.template_names();
        let broken = |name: &str, error: Error| json!({"name": name, "error": error.to_string()});
        let all: Vec<_> =
            names.iter().map(|name| describe(name).unwrap_or_else(|error| broken(name, error))).collect();
        out.show(&store.repo, &all, |page| {
            let width = names.iter().map(|name| columns(name)).max().unwrap_or(0) + 2;
            for name in &names {
                match catalog.template(name) {
                    Err(error) => page.cell(BOLD, name, width).line(RED, error),
                    Ok(template) => {
                        let phases: Vec<String> = template
                            .phases
                            .iter()
                            .map(|phase| {
                                format!("{}{}", phase.name, if phase.voting { " (vote)" } else { "" })
                            })
                            .collect();
                        page.cell(BOLD, name, width)
                            .line(PLAIN, &template.description)
                            .cell(PLAIN, "", width)
                            .line(DIM, phases.join(", "))
                    }
                };
            }
        })
    }
}
