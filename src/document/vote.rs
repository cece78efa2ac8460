//! The three votes.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Vote {
    Ready,
    Changes,
    Reject,
}

impl Vote {
    pub const ALL: [Self; 3] = [Self::Ready, Self::Changes, Self::Reject];

    pub fn word(self) -> &'static str {
        match self {
            Self::Ready => "READY",
            Self::Changes => "CHANGES",
            Self::Reject => "REJECT",
        }
    }
}

impl Display for Vote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl FromStr for Vote {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|vote| vote.word().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
            Error::new(format!("`{}` is not a vote", text::one_line(word, 40))).hint(
                if word.trim().contains(' ') {
                    "Put -m before a text."
                } else {
                    "The votes are READY, CHANGES and REJECT."
                },
            )
        })
    }
}
