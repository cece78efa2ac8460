//! `git discuss new`

use crate::cli::flags::SetupFlags;
use crate::cli::writing::{Outcome, WriteFlags};
use crate::cli::{Exit, Output};
use crate::error::Result;
use crate::turn::Subject;

/// Start a discussion, or adopt documents, without calling anyone
#[derive(clap::Args)]
#[command(
    alias = "adopt",
    after_help = "Examples:
  git discuss new \"Cache API responses\"
  git discuss new docs/adr/0007-queue.md @architect @operator --template adr
  git discuss new docs/adr/ --template adr"
)]
pub struct Args {
    /// A title for a new file in discussions/, a markdown file, or a folder of them such as docs/adr/
    #[arg(value_name = "TITLE|FILE|FOLDER", value_hint = clap::ValueHint::FilePath)]
    subject: String,
    /// The roster [default: the template's]
    #[arg(value_name = "@NAME")]
    names: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let setup = self.setup.with_names(self.names)?;
        self.write.perform(out, None, |workspace| {
            if let Some(folder) = workspace.folder(&self.subject) {
                return Ok(Outcome { is_shown: true, ..workspace.import(&folder, &setup)?.into() });
            }
            let subject = workspace.subject(&self.subject, Subject::Title)?;
            let mut report = workspace.start(&subject, &setup)?;
            let discussion = workspace.load(&report.path)?;
            let status = workspace.archive().status(&discussion);
            let write_first = if matches!(subject, Subject::Title(_)) {
                " Write the proposal into the file first."
            } else {
                ""
            };
            report
                .notes
                .push(format!("Started, with {}.{write_first}", status.metadata.participants.join(", ")));
            Ok(Outcome { extra: serde_json::json!(status.with_log(&discussion)), ..report.into() })
        })
    }
}
