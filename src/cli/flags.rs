//! The flags that many commands share.

use crate::actions::{Setup, Target};
use crate::archive::Archive;
use crate::error::{Error, ErrorKind, Result};
use crate::panel::CallOptions;
use crate::providers::{Effort, ModelId};
use crate::store::Store;
use crate::text::is_short_id;

#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileArg {
    /// A path, or a unique part of a discussion's name [default: the only undecided one]
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: Option<String>,
}

impl FileArg {
    pub fn find(&self, store: &Store) -> Result<String> {
        Archive::of(store).find(self.file.as_deref())
    }

    pub fn target(&self) -> Target<'_> {
        Target::Typed(self.file.as_deref())
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct FileAndNames {
    /// The discussion, and whom to call: @name or @all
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

/// The discussion's path and the concerns' ids, out of `[FILE] [ID…]`. A first word that could be
/// both is the file.
pub fn file_and_ids<'w>(store: &Store, words: &'w [String]) -> Result<(String, &'w [String])> {
    let archive = Archive::of(store);
    let Some((first, rest)) = words.split_first() else { return Ok((archive.find(None)?, words)) };
    match archive.find(Some(first)) {
        Ok(path) => Ok((path, rest)),
        Err(error) if error.kind != ErrorKind::NotFound || first.contains(['/', '.']) => Err(error),
        Err(error) => match archive.holding(first) {
            Some(path) => Ok((path, words)),
            // The command then says which concerns there are.
            None if is_short_id(first) => Ok((archive.find(None).map_err(|_| error)?, words)),
            None => Err(error),
        },
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct SetupFlags {
    /// Its phases and roster [default: `review` for a document, `code-review` for code]
    #[arg(long, short, value_name = "NAME", help_heading = "Setup")]
    pub template: Option<String>,
    /// A file, folder or pattern to send too, from the repository's root; repeatable
    #[arg(help_heading = "Setup", long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    context: Vec<String>,
    /// A person whose READY is needed, by e-mail address; repeatable
    #[arg(help_heading = "Setup", long, value_name = "ADDRESS", value_delimiter = ',')]
    reviewer: Vec<String>,
}

impl SetupFlags {
    pub fn with_names(&self, names: Vec<String>) -> Result<Setup> {
        match names.iter().find(|name| !name.starts_with('@')) {
            Some(word) if word.contains('@') => Err(Error::new(format!("`{word}` is not a participant"))
                .hint(format!("To wait for that person, write --reviewer {word}."))),
            Some(word) => Err(Error::new(format!("`{word}` is not written as a participant")).hint(
                "Put a title in quotes, a template after --template, and @ before a participant. \
                To adopt many files, name their folder.",
            )),
            None => Ok(Setup {
                names,
                template: self.template.clone(),
                context: self.context.clone(),
                reviewers: self.reviewer.clone(),
                ..Setup::default()
            }),
        }
    }
}

/// What `open` and `new` take after their subject.
#[derive(Debug, Clone, clap::Args)]
pub struct StartFlags {
    /// The roster [default: the template's]
    #[arg(value_name = "@NAME")]
    names: Vec<String>,
    #[command(flatten)]
    setup: SetupFlags,
    /// A decision that this one replaces once accepted; repeatable
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    supersedes: Vec<String>,
}

impl StartFlags {
    pub fn setup(self) -> Result<Setup> {
        let mut setup = self.setup.with_names(self.names)?;
        setup.related.supersedes = self.supersedes;
        Ok(setup)
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct CallFlags {
    /// The personas' model, as provider:name; several are spread over the roster
    #[arg(long = "model", value_name = "MODEL", help_heading = "Models")]
    pub models: Vec<ModelId>,
    /// The most to spend [default: git config discuss.budget, or 5]
    #[arg(long, value_name = "DOLLARS", help_heading = "Models")]
    pub budget: Option<f64>,
    /// How long models reason and dig: low, medium or high [default: git config discuss.effort]
    #[arg(long, value_name = "LEVEL", help_heading = "Models")]
    pub effort: Option<Effort>,
}

impl CallFlags {
    pub fn options(&self) -> CallOptions {
        CallOptions { models: self.models.clone(), budget: self.budget, effort: self.effort }
    }
}
