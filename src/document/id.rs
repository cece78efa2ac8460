//! An entry's id.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ulid::Ulid;

use crate::error::Error;
use crate::text;

/// A ULID. Its time part orders the log, and is set on appending; its random part, the nonce,
/// is set earlier and tells whether a saved reply is in the file already.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Id(Ulid);

impl Id {
    pub fn random() -> Self {
        Self(Ulid::generate())
    }

    /// An id whose nonce is the same wherever these facts are.
    pub fn derived(facts: &[&str]) -> Self {
        let nonce = text::digest(facts).iter().take(10).fold(0, |nonce, byte| nonce << 8 | u128::from(*byte));
        Self(Ulid::from_parts(0, nonce))
    }

    pub fn nonce(self) -> u128 {
        self.0.random()
    }

    /// The same nonce at `now`, or just after `last` where a clock is behind.
    pub fn placed_after(self, last: Option<Self>, now: jiff::Timestamp) -> Self {
        let now = u64::try_from(now.as_millisecond()).unwrap_or(0);
        Self(Ulid::from_parts(last.map_or(now, |last| now.max(last.0.timestamp_ms() + 1)), self.nonce()))
    }
}

impl Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        // Past the year 6000 the time part would soon overflow.
        let id = Ulid::from_string(text).ok().filter(|_| text.starts_with(['0', '1', '2', '3']));
        id.map(Self).ok_or_else(|| Error::new(format!("`{text}` is not an entry id")))
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
