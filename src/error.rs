//! The one error type: what went wrong, and what to do next.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose move it is, for a way in that answers each differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// What was typed, or what a file holds, is wrong.
    Invalid,
    /// There is no such file, discussion, participant or concern.
    NotFound,
    /// The rules or the budget do not allow it now.
    Refused,
    /// Another program holds a lock, or keeps changing a file. The same command may work later.
    Busy,
    Git,
    /// A model, a program or a forge failed.
    Call,
    /// The machine failed, as with a full disk.
    System,
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// The next step, as a sentence or a command.
    pub hint: Option<String>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into(), hint: None }
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(message).of_kind(ErrorKind::NotFound)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(message).of_kind(ErrorKind::Refused)
    }

    pub fn busy(message: impl Into<String>) -> Self {
        Self::new(message).of_kind(ErrorKind::Busy)
    }

    pub fn interrupted() -> Self {
        Self::new("interrupted")
            .of_kind(ErrorKind::Interrupted)
            .hint("Replies that had arrived are saved. Run the same command to finish.")
    }

    pub fn is_interrupted(&self) -> bool {
        self.kind == ErrorKind::Interrupted
    }

    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Names the file, participant or step that the error is about.
    pub fn about(mut self, subject: impl Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hint {
            Some(hint) => write!(f, "{}. {hint}", self.message.trim_end_matches('.')),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::new(format!("git: {}", error.message())).of_kind(ErrorKind::Git)
    }
}

/// Turns another library's error into ours, naming what was being done.
pub trait Context<T> {
    fn context(self, subject: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn context(self, subject: impl Display) -> Result<T> {
        self.map_err(|error| Error::new(format!("{subject}: {error}")).of_kind(ErrorKind::System))
    }
}
