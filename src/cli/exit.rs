//! The exit codes.

/// The exit codes that `docs/commands.md` promises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// `check` says no.
    No = 1,
    Error = 2,
    /// Some participants failed, and the other replies are committed.
    Partial = 3,
    Interrupted = 130,
}

impl Exit {
    /// For the man page and the command reference.
    pub const MEANINGS: [(Self, &str); 5] = [
        (Self::Done, "Done."),
        (Self::No, "A check says no."),
        (Self::Error, "An error, also when every call failed."),
        (Self::Partial, "Some participants failed, and the other replies are committed."),
        (Self::Interrupted, "Interrupted. The same command finishes the turn."),
    ];
}
