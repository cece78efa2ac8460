//! The flags that many commands share.

use std::io::IsTerminal;
use std::sync::Arc;

use super::progress::{Live, confirm};
use super::{Output, Page, interrupt};
use crate::error::{Error, Result};
use crate::providers::ModelId;
use crate::turn::{Setup, Workspace};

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
            Some(word) => Err(Error::new(format!("`{word}` is not written as a participant")).hint(
                "Put a title in quotes, and write participants as @name. \
                To adopt many files, name their folder.",
            )),
            None => Ok(Setup {
                names,
                template: self.template.clone(),
                context: self.context.clone(),
                is_import: false,
            }),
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
