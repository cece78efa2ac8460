//! How hard a model is asked to think.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::error::Error;

/// The levels that every vendor has, under the same names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effort {
    Low,
    #[default]
    Medium,
    High,
}

impl Effort {
    pub const ALL: [Self; 3] = [Self::Low, Self::Medium, Self::High];

    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

impl FromStr for Effort {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = Self::ALL.into_iter().find(|effort| effort.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| {
            Error::new(format!("`{text}` is not an effort")).hint("Write low, medium or high.")
        })
    }
}

impl Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
