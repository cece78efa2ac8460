//! The text of a comment: from `-m`, a file or the editor. What was typed outlives a failed command.

use std::io::Read;
use std::path::PathBuf;

use super::concerns;
use crate::actions::{Action, Command, Comment, Report, Runner, Target};
use crate::document::{MAX_BODY, Vote};
use crate::error::{Context, Error, Result};
use crate::repo::{Repo, read_text};
use crate::store::{Store, Writer};
use crate::text::slug;

const HELP: &str = "<!-- Write your comment above this line. A line CONCERN: … blocks until it is \
    resolved, and @name asks a participant. -->";

#[derive(Debug, Clone, clap::Args)]
pub struct TextFlags {
    /// Markdown; repeated, a paragraph each
    #[arg(help_heading = "Text", long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Vec<String>,
    /// Read it from a file; - is stdin
    #[arg(
        help_heading = "Text",
        long = "file",
        short = 'F',
        value_name = "PATH",
        conflicts_with = "message"
    )]
    from_file: Option<PathBuf>,
    /// Write it in git's editor
    #[arg(help_heading = "Text", long, short, conflicts_with_all = ["message", "from_file"])]
    edit: bool,
    /// Do not ask before a READY
    #[arg(long, short)]
    yes: bool,
}

impl TextFlags {
    /// Records the caller's comment, or vote, or both. With `may_ask`, a READY is confirmed first.
    pub fn speak(&self, runner: &Runner<'_>, path: &str, comment: Comment, may_ask: bool) -> Result<Report> {
        if comment.vote == Some(Vote::Ready) && may_ask && !self.yes {
            concerns::confirm_ready(runner.store, path)?;
        }
        let kept = Kept::of(&runner.store.repo, path);
        let text = self.text(runner.store, path, &comment, &kept)?;
        let is_typed_once =
            self.from_file.as_ref().map_or(self.message.is_empty(), |file| file.as_os_str() == "-");
        // The shell's history has a text from -m, but its passage or concern may be what is wrong.
        let is_worth_keeping = is_typed_once || (comment.is_placed() && !self.message.is_empty());
        let said = runner.run(Target::Path(path), &Command::Act(Action::Comment(comment), text.clone()));
        match said {
            _ if !is_worth_keeping => said,
            Ok(report) => {
                kept.forget(&text);
                Ok(report)
            }
            Err(error) => Err(kept.after_failure(&text, error)),
        }
    }

    fn text(&self, store: &Store, path: &str, comment: &Comment, kept: &Kept) -> Result<String> {
        match &self.from_file {
            Some(file) if file.as_os_str() == "-" => {
                read_stdin(MAX_BODY).and_then(|text| kept.write(&text).map(|()| text))
            }
            Some(file) => read_text(file).map_err(|error| error.about(file.display())),
            None if self.edit || (self.message.is_empty() && comment.vote.is_none()) => {
                Writer::new(store, None).check_writable(path)?;
                store.load(path)?;
                kept.write(&format!("{}\n\n{HELP}\n", kept.read()))?;
                edit(&store.repo, &kept.file)
            }
            None => Ok(self.message.join("\n\n")),
        }
    }
}

/// What was typed for one discussion and is not recorded yet.
struct Kept {
    file: PathBuf,
}

impl Kept {
    fn of(repo: &Repo, path: &str) -> Self {
        Self { file: repo.state_dir().join(format!("COMMENT-{}.md", slug(path, 80))) }
    }

    fn read(&self) -> String {
        without_help(&read_text(&self.file).unwrap_or_default())
    }

    fn write(&self, text: &str) -> Result<()> {
        let folder = self.file.parent().map_or(Ok(()), std::fs::create_dir_all);
        folder.and_then(|()| std::fs::write(&self.file, text)).context(self.file.display())
    }

    /// Any other text stays.
    fn forget(&self, recorded: &str) {
        if self.read() == recorded.trim() {
            let _ = std::fs::remove_file(&self.file);
        }
    }

    /// Keeps the text beside any earlier one, and says so in the error.
    fn after_failure(&self, text: &str, error: Error) -> Error {
        let (earlier, text) = (self.read(), text.trim());
        let is_kept =
            earlier.contains(text) || self.write(format!("{earlier}\n\n{text}\n").trim_start()).is_ok();
        if text.is_empty() || !is_kept {
            return error;
        }
        let hint = format!(
            "{} Your text is kept in {}, and `git discuss comment` opens it again.",
            error.hint.as_deref().unwrap_or_default(),
            self.file.display()
        );
        error.hint(hint.trim_start())
    }
}

/// One byte past `limit` is read, so that the caller's own check refuses it.
pub fn read_stdin(limit: usize) -> Result<String> {
    let mut text = String::new();
    std::io::stdin().take(limit as u64 + 1).read_to_string(&mut text).context("stdin")?;
    Ok(text)
}

fn edit(repo: &Repo, file: &std::path::Path) -> Result<String> {
    let editor = repo.editor().map_err(|_| {
        Error::new("no editor is set").hint("Give the text with -m TEXT, or set core.editor.")
    })?;
    let status = std::process::Command::new("sh")
        .args(["-c", &format!("{editor} \"$@\""), "editor"])
        .arg(file)
        .status()
        .context("the editor")?;
    if !status.success() {
        return Err(Error::new(format!("the editor ended with {status}"))
            .hint(format!("What you saved is in {}, and the same command opens it again.", file.display())));
    }
    Ok(without_help(&read_text(file).map_err(|error| error.about(file.display()))?))
}

/// Only our own line goes: text below it is the user's too.
fn without_help(text: &str) -> String {
    text.replace(HELP, "").trim().to_owned()
}
