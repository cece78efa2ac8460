//! The flags that many commands share, and the frame around every command that writes.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Instant;

use super::progress::{Live, confirm};
use super::{Exit, Output, Page, interrupt, render};
use crate::error::{Error, Result};
use crate::providers::ModelId;
use crate::turn::decide::Action;
use crate::turn::start::Setup;
use crate::turn::{Report, Workspace};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileArg {
    /// A path, or a unique part of a discussion's name [default: the only undecided one]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: Option<String>,
}

impl FileArg {
    pub fn find(&self, workspace: &Workspace) -> Result<String> {
        workspace.archive().find(self.file.as_deref())
    }

    /// With nothing typed, a running debate is what is meant.
    pub fn find_debate(&self, workspace: &Workspace) -> Result<String> {
        let running = workspace.archive().find_where(self.file.as_deref(), |state| {
            state.debate.as_ref().is_some_and(|debate| debate.is_running())
        });
        running.or_else(|_| self.find(workspace))
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileAndNames {
    /// The discussion [default: the only undecided one], and participants as @name or @all
    #[arg(value_name = "FILE|@NAME", value_hint = clap::ValueHint::FilePath)]
    words: Vec<String>,
}

impl FileAndNames {
    pub fn split(&self) -> Result<(FileArg, Vec<String>)> {
        let (names, files): (Vec<String>, Vec<String>) =
            self.words.iter().cloned().partition(|word| word.starts_with('@'));
        match &files[..] {
            [_, extra, ..] => Err(Error::new(format!("`{extra}` is one file too many"))
                .hint(format!("A participant is written @{extra}, and text goes after -m."))),
            _ => Ok((FileArg { file: files.into_iter().next() }, names)),
        }
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct SetupFlags {
    /// The template of a new discussion; `git discuss templates` lists them
    #[arg(long, short)]
    pub template: Option<String>,
    /// A file, folder or pattern from the repository's root that participants are sent; repeatable
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    context: Vec<String>,
}

impl SetupFlags {
    pub fn with_names(&self, names: Vec<String>) -> Result<Setup> {
        match names.iter().find(|name| !name.starts_with('@')) {
            Some(word) => Err(Error::new(format!("`{word}` is not written as a participant"))
                .hint("Put a title in quotes, and write participants as @name. To adopt many files, name their folder.")),
            None => Ok(Setup { names, template: self.template.clone(), context: self.context.clone(), is_import: false }),
        }
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct CallFlags {
    /// The personas' model, as provider:name; repeated, the models are spread over the roster
    #[arg(long = "model", value_name = "MODEL")]
    pub models: Vec<ModelId>,
    /// The most that this command may spend [default: git config discuss.budget, or 5]
    #[arg(long, value_name = "DOLLARS")]
    pub budget: Option<f64>,
}

impl CallFlags {
    pub fn apply(&self, workspace: &mut Workspace) {
        (workspace.models, workspace.budget) = (self.models.clone(), self.budget);
    }

    /// Also shows progress, asks before a download, and listens for Ctrl-C.
    pub(super) fn attend(&self, workspace: &mut Workspace, out: &Output) -> Result<Arc<Live>> {
        self.apply(workspace);
        let live = Arc::new(Live::new((!out.json).then(|| Page::new(Some(&workspace.repo)))));
        let listener = live.clone();
        workspace.progress = Arc::new(move |progress| listener.report(progress));
        if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
            workspace.consent = Some(Box::new(confirm));
        }
        interrupt::cancel_on_signal(workspace.cancel.clone())?;
        Ok(live)
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct WriteFlags {
    /// Write the file, and leave the commit to you
    #[arg(long, conflicts_with = "push")]
    no_commit: bool,
    /// Push afterwards, merging what others have pushed meanwhile
    #[arg(long)]
    push: bool,
}

/// What a writing command prints.
pub struct Outcome {
    pub report: Report,
    /// More keys for its JSON.
    pub extra: serde_json::Value,
    /// Its entries have been printed as they came.
    pub is_shown: bool,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self { report, extra: serde_json::json!({}), is_shown: false }
    }
}

impl WriteFlags {
    /// Runs a command that writes, pushes if asked to, and prints the result.
    pub fn perform<T: Into<Outcome>>(
        &self,
        out: &Output,
        calls: Option<&CallFlags>,
        command: impl FnOnce(&Workspace) -> Result<T>,
    ) -> Result<Exit> {
        let (began, mut workspace) = (Instant::now(), Workspace::discover()?);
        workspace.commits = !self.no_commit;
        let upstream = self.push.then(|| workspace.repo.upstream()).transpose()?;
        let live = calls.map(|calls| calls.attend(&mut workspace, out)).transpose()?;
        let result = command(&workspace);
        live.inspect(|live| live.finish());
        let mut outcome: Outcome = result?.into();
        let pushed = upstream.map(|upstream| workspace.push(&upstream)).transpose();
        outcome
            .report
            .notes
            .extend(pushed.iter().flatten().map(|pushed| format!("Pushed to {}.", pushed.upstream)));
        let exit = outcome.print(out, &workspace, began)?;
        pushed.map(|_| exit)
    }
}

impl Outcome {
    pub fn print(&self, out: &Output, workspace: &Workspace, began: Instant) -> Result<Exit> {
        let report = &self.report;
        if out.json {
            let mut json = serde_json::json!(report);
            self.extra.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone());
            out.print_json(&json)?;
        } else if !report.all_failed() || report.commit.is_some() {
            let mut page = Page::new(Some(&workspace.repo));
            if !self.is_shown {
                render::entries(&mut page, report);
            }
            render::result(page.gap(), report, &workspace.repo, began.elapsed()).print()?;
        }
        // Those who failed for the same reason share a line.
        let failures = report.failures.chunk_by(|a, b| a.error == b.error).map(|same| {
            let names: Vec<String> = same.iter().map(|failure| format!("@{}", failure.participant)).collect();
            Error::new(format!("{}: {}", names.join(" "), same[0].error))
        });
        if report.all_failed() {
            let causes: String = failures.map(|failure| format!("\n  {}", failure.message)).collect();
            return Err(Error::new(format!("{}: every call failed{causes}", report.path)));
        }
        failures.for_each(|failure| out.warn(&failure));
        Ok(if report.failures.is_empty() { Exit::Done } else { Exit::Partial })
    }
}

/// What each of a person's decisions takes.
#[derive(Debug, Clone, clap::Args)]
pub struct DecisionFlags {
    #[command(flatten)]
    pub file: FileArg,
    /// Why, for the record
    #[arg(long, short, value_name = "REASON", allow_hyphen_values = true)]
    message: Option<String>,
    #[command(flatten)]
    write: WriteFlags,
}

impl DecisionFlags {
    pub fn decide(&self, out: &Output, action: &Action) -> Result<Exit> {
        self.write.perform(out, None, |workspace| {
            let path = match action {
                Action::Reopen => {
                    workspace.archive().find_where(self.file.file.as_deref(), |state| state.is_settled())?
                }
                _ => self.file.find(workspace)?,
            };
            workspace.act(&path, action, self.message.as_deref().unwrap_or_default())
        })
    }
}
