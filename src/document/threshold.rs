//! The share of voters that consensus needs, as an exact fraction.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Threshold {
    numerator: u32,
    denominator: u32,
}

impl Default for Threshold {
    fn default() -> Self {
        Self { numerator: 2, denominator: 3 }
    }
}

impl Threshold {
    /// The fewest READY votes that meet it among this many voters: one at least.
    pub fn needed(self, voters: usize) -> usize {
        (voters * self.numerator as usize).div_ceil(self.denominator as usize).max(1)
    }

    fn reduced(numerator: u32, denominator: u32) -> Option<Self> {
        let (mut divisor, mut rest) = (denominator, numerator);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        (1..=denominator)
            .contains(&numerator)
            .then(|| Self { numerator: numerator / divisor, denominator: denominator / divisor })
    }

    /// `0.67` and `66.7%` are how people write two thirds, which no decimal is.
    fn decimal(text: &str, scale: u32) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let fraction = &fraction[..fraction.floor_char_boundary(6)];
        let numerator: u32 = format!("{whole}{fraction}").parse().ok()?;
        let denominator = scale * 10_u32.pow(u32::try_from(fraction.len()).ok()?);
        let rounded = |thirds: u32| denominator >= 100 && numerator == (thirds * denominator + 1) / 3;
        match [1, 2].into_iter().find(|thirds| rounded(*thirds)) {
            Some(thirds) => Self::reduced(thirds, 3),
            None => Self::reduced(numerator, denominator),
        }
    }
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = || match (text.split_once('/'), text.trim().strip_suffix('%')) {
            (Some((above, below)), _) => {
                Self::reduced(above.trim().parse().ok()?, below.trim().parse().ok()?)
            }
            (None, Some(percent)) => Self::decimal(percent.trim(), 100),
            (None, None) => Self::decimal(text.trim(), 1),
        };
        parsed().ok_or_else(|| {
            Error::new(format!(
                "the threshold `{text}` is not a share above 0 and up to 1, such as 2/3, 0.75 or 50%"
            ))
        })
    }
}

impl Display for Threshold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

impl From<Threshold> for String {
    fn from(threshold: Threshold) -> Self {
        threshold.to_string()
    }
}

impl TryFrom<String> for Threshold {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}
