//! What replies have cost.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::text::{dollars, tokens};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Dollars, where the model's price is known.
    pub cost: Option<f64>,
}

impl std::iter::Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            input_tokens: sum.input_tokens.saturating_add(part.input_tokens),
            cached_tokens: sum.cached_tokens.saturating_add(part.cached_tokens),
            output_tokens: sum.output_tokens.saturating_add(part.output_tokens),
            cost: sum.cost.into_iter().chain(part.cost).reduce(|a, b| a + b),
        })
    }
}

/// "9.1k tokens in (61% cached), 420 out, $0.03".
impl Display for Spend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tokens in", tokens(self.input_tokens))?;
        if self.cached_tokens > 0 {
            write!(f, " ({}% cached)", self.cached_tokens.saturating_mul(100) / self.input_tokens.max(1))?;
        }
        write!(f, ", {} out", tokens(self.output_tokens))?;
        self.cost.filter(|cost| *cost > 0.0).map_or(Ok(()), |cost| write!(f, ", {}", dollars(cost)))
    }
}
