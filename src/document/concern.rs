//! A concern: one problem, with where it lies, what shows it, and what would fix it.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::text::{markdown, one_line};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Minor,
    /// It should be settled first.
    #[default]
    Major,
    /// Lost data, a security hole, or a design that cannot work.
    Blocker,
}

impl Severity {
    pub const ALL: [Self; 3] = [Self::Blocker, Self::Major, Self::Minor];

    pub fn word(self) -> &'static str {
        match self {
            Self::Blocker => "blocker",
            Self::Major => "major",
            Self::Minor => "minor",
        }
    }

    /// At the start of a line.
    pub fn title(self) -> &'static str {
        match self {
            Self::Blocker => "Blocker",
            Self::Major => "Major",
            Self::Minor => "Minor",
        }
    }
}

impl FromStr for Severity {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|known| known.word().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
            Error::new(format!("`{}` is no severity: those are blocker, major and minor", one_line(word, 40)))
        })
    }
}

/// How a concern was closed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Settlement {
    #[default]
    Fixed,
    Wrong,
    /// A risk that is taken knowingly.
    Accepted,
}

impl Settlement {
    pub const ALL: [Self; 3] = [Self::Fixed, Self::Wrong, Self::Accepted];

    pub fn word(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Wrong => "wrong",
            Self::Accepted => "accepted",
        }
    }
}

impl Display for Settlement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl FromStr for Settlement {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|known| known.word().eq_ignore_ascii_case(word)).ok_or_else(|| {
            Error::new(format!("a concern cannot be settled as `{}`", one_line(word, 40)))
                .hint("Choose from fixed, wrong and accepted.")
        })
    }
}

/// Words of the proposal that a concern or a comment is about.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    /// On one line.
    pub quote: String,
    /// Tells this place from others with the same words. None if the proposal did not hold them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
}

/// A line of a file, and words on it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub path: String,
    pub line: Option<usize>,
    pub quote: String,
    /// The commit that was read bears it out.
    pub verified: bool,
}

impl Evidence {
    /// From `path:line`, `path:first-last`, or a path alone.
    pub fn at(place: &str) -> Self {
        let numbered = place
            .rsplit_once(':')
            .and_then(|(path, lines)| Some((path, lines.split('-').next()?.parse().ok()?)));
        let (path, line) = numbered.unzip();
        Self { path: path.unwrap_or(place).to_owned(), line, ..Self::default() }
    }

    /// "path:line".
    pub fn place(&self) -> String {
        self.line.map_or_else(|| self.path.clone(), |line| format!("{}:{line}", self.path))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Concern {
    /// One sentence that stands alone, on one line.
    pub text: String,
    pub severity: Severity,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fix: String,
    /// Where the fix is an exact edit: one line to put in place of the quote, or of the line of code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
    #[serde(flatten)]
    pub passage: Option<Passage>,
    /// In a code review, the line that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Evidence>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The path of a decision that it would break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
    /// In a code review, the problem was there before the change.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub older: bool,
}

impl Concern {
    /// Of its sentence and of a quote, in characters.
    pub const MAX_LINE: usize = 1000;

    /// What a person raises: the first paragraph is its sentence, and the rest its detail.
    pub fn written(text: &str) -> Self {
        let (sentence, detail) = text.trim_start().split_once("\n\n").unwrap_or((text, ""));
        Self::stated(sentence, detail.trim_start_matches('\n'))
    }

    /// A sentence that is too long is cut, and opens the detail in full.
    pub fn stated(sentence: &str, detail: &str) -> Self {
        let sentence = one_line(sentence, usize::MAX);
        let is_cut = sentence.chars().count() > Self::MAX_LINE;
        let detail =
            if is_cut { format!("{sentence}\n\n{detail}").trim_end().to_owned() } else { detail.to_owned() };
        Self { text: one_line(&sentence, Self::MAX_LINE), detail, ..Self::default() }
    }

    /// What a plain string or a `CONCERN:` line raises.
    pub fn plain(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }

    /// The same concern, however a formatter has laid it out.
    pub(super) fn is_unchanged_in(&self, other: &Self) -> bool {
        let words = |concern: &Self| {
            let quote = concern.passage.as_ref().map_or("", |passage| &passage.quote);
            [&concern.text, &concern.detail, &concern.fix, quote].join("\n\n")
        };
        let rest = |concern: &Self| Self {
            text: String::new(),
            detail: String::new(),
            fix: String::new(),
            passage: concern.passage.clone().map(|passage| Passage { quote: String::new(), ..passage }),
            ..concern.clone()
        };
        self == other || (rest(self) == rest(other) && markdown::renders_alike(&words(self), &words(other)))
    }
}
