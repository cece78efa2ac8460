//! The text of a comment: from `-m`, a file or the editor. What was typed outlives a failed command.

use std::io::Read;
use std::path::PathBuf;

use super::concerns;
use super::flags::FileArg;
use crate::actions::{Action, Command, Comment, Report, Runner, Target};
use crate::archive::Archive;
use crate::document::{MAX_BODY, Vote};
use crate::error::{Context, Error, Result};
use crate::repo::{Repo, read_text};
use crate::store::Writer;
use crate::text::slug;

const HELP: &str = "<!-- Write your comment above this line. A line CONCERN: … blocks until it is \
    resolved, and @name asks a participant. -->";

#[derive(Debug, Clone, clap::Args)]
pub struct TextFlags {
    /// The text, as markdown; repeated, a paragraph each
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Vec<String>,
    /// Read the text from a file, or with - from stdin
    #[arg(long = "file", short = 'F', value_name = "PATH", conflicts_with = "message")]
    from_file: Option<PathBuf>,
    /// Write the text in git's editor
    #[arg(long, short, conflicts_with_all = ["message", "from_file"])]
    edit: bool,
    /// Vote READY over open concerns without being asked
    #[arg(long, short)]
    yes: bool,
}

impl TextFlags {
    /// Records the caller's comment, or vote, or both. With `may_ask`, a READY over open concerns is
    /// confirmed first, where there is a terminal.
    pub fn speak(
        &self,
        runner: &Runner<'_>,
        file: &FileArg,
        comment: Comment,
        may_ask: bool,
    ) -> Result<Report> {
        let store = runner.store;
        let path = &Archive::of(store).find_with(file.file.as_deref(), comment.on.as_ref())?;
        let vote = comment.vote;
        if vote == Some(Vote::Ready) && may_ask && !self.yes {
            concerns::confirm_ready(store, path)?;
        }
        let is_placed = comment != Comment { vote, is_concern: comment.is_concern, ..Comment::default() };
        let action = Action::Comment(comment);
        let say = |text: String| runner.run(Target::Path(path), &Command::Act(action.clone(), text));
        let kept = store.repo.state_dir().join(format!("COMMENT-{}.md", slug(path, 80)));
        let keep = |text: &str| {
            std::fs::create_dir_all(store.repo.state_dir())
                .and_then(|()| std::fs::write(&kept, text))
                .context(kept.display())
        };
        let earlier = || without_help(&read_text(&kept).unwrap_or_default());
        let keep_too = |text: &str| match earlier() {
            earlier if earlier.contains(text.trim()) => Ok(()),
            earlier => keep(format!("{earlier}\n\n{text}\n").trim_start()),
        };
        let text = match &self.from_file {
            Some(file) if file.as_os_str() == "-" => {
                read_stdin(MAX_BODY).and_then(|text| keep(&text).map(|()| text))?
            }
            Some(file) => {
                return say(read_text(file).map_err(|error| error.about(file.display()))?);
            }
            None if self.edit || (self.message.is_empty() && vote.is_none()) => {
                Writer::new(store, None).check_writable(path)?;
                store.load(path)?;
                keep(&format!("{}\n\n{HELP}\n", earlier()))?;
                edit(&store.repo, &kept)?
            }
            // It may name a passage or a concern that is not there.
            None if is_placed => self.message.join("\n\n"),
            None => return say(self.message.join("\n\n")),
        };
        let report = say(text.clone()).map_err(|error| match text.trim() {
            "" => error,
            _ if !self.message.is_empty() && keep_too(&text).is_err() => error,
            _ => {
                let hint = format!(
                    "{} Your text is kept in {}, and `git discuss comment` opens it again.",
                    error.hint.as_deref().unwrap_or_default(),
                    kept.display()
                );
                error.hint(hint.trim_start())
            }
        })?;
        if self.message.is_empty() || earlier() == text.trim() {
            let _ = std::fs::remove_file(&kept);
        }
        Ok(report)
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
