//! What one command's calls may spend, and what they have spent.

use std::cell::{Cell, RefCell};

use crate::error::{Error, Result};
use crate::providers::Usage;
use crate::repo::Config;

const DEFAULT_DOLLARS: f64 = 5.0;
/// Bounds the models whose price is unknown.
const DEFAULT_TOKENS: u64 = 5_000_000;

/// Dollars for the models whose price is known, and tokens for the others.
#[derive(Debug, Clone, Copy, Default)]
struct Amount {
    dollars: f64,
    tokens: u64,
}

impl Amount {
    fn of(usage: Usage) -> Self {
        match usage.cost {
            Some(dollars) => Self { dollars, tokens: 0 },
            None => Self { dollars: 0.0, tokens: usage.input_tokens + usage.output_tokens },
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { dollars: self.dollars + other.dollars, tokens: self.tokens + other.tokens }
    }

    fn minus(self, other: Self) -> Self {
        Self { dollars: self.dollars - other.dollars, tokens: self.tokens - other.tokens }
    }
}

pub struct Budget {
    limit: Amount,
    /// What is spent, and what the calls under way are expected to spend.
    taken: Cell<Amount>,
    /// Each request so far, also those that failed.
    spent: RefCell<Vec<Usage>>,
}

impl Budget {
    /// `dollars` outranks git's configuration.
    pub fn new(config: &Config, dollars: Option<f64>) -> Result<Self> {
        let dollars = dollars
            .map_or_else(|| config.number("discuss.budget"), |dollars| Ok(Some(dollars)))?
            .unwrap_or(DEFAULT_DOLLARS);
        if dollars.is_nan() || dollars < 0.0 {
            return Err(
                Error::new(format!("a budget cannot be {dollars}")).hint("Give it in dollars, such as 2.50.")
            );
        }
        let tokens = config.number("discuss.tokenBudget")?.unwrap_or(DEFAULT_TOKENS);
        Ok(Self { limit: Amount { dollars, tokens }, taken: Cell::default(), spent: RefCell::default() })
    }

    pub fn dollars(&self) -> f64 {
        self.limit.dollars
    }

    /// Sets a call's expected cost aside, or refuses the call.
    pub fn reserve(&self, expected: Usage) -> Result<()> {
        let more = Amount::of(expected);
        let total = self.taken.get().plus(more);
        if more.dollars > 0.0 && total.dollars > self.limit.dollars {
            return Err(Error::refused(format!(
                "not called: about ${:.3} more would pass this command's budget of ${:.2}",
                more.dollars, self.limit.dollars
            ))
            .hint("Raise it with --budget DOLLARS or `git config discuss.budget DOLLARS`."));
        }
        if total.tokens > self.limit.tokens {
            return Err(Error::refused(format!(
                "not called: it would pass this command's budget of {} tokens for models of unknown price",
                self.limit.tokens
            ))
            .hint("Raise it with `git config discuss.tokenBudget TOKENS`."));
        }
        self.taken.set(total);
        Ok(())
    }

    /// The same until the result is dropped.
    pub fn hold(&self, amount: Usage) -> Result<Held<'_>> {
        self.reserve(amount).map(|()| Held { budget: self, amount })
    }

    /// Replaces what was set aside by what was spent.
    pub fn settle(&self, expected: Usage, spent: impl IntoIterator<Item = Usage>) {
        for usage in spent {
            self.taken.update(|taken| taken.plus(Amount::of(usage)));
            self.spent.borrow_mut().push(usage);
        }
        self.taken.update(|taken| taken.minus(Amount::of(expected)));
    }

    pub fn requests(&self) -> usize {
        self.spent.borrow().len()
    }

    /// What the requests after the first `skipped` have used.
    pub fn spent_after(&self, skipped: usize) -> Usage {
        let mut total = Usage::default();
        self.spent.borrow().iter().skip(skipped).for_each(|usage| total += *usage);
        total
    }
}

/// What is set aside for a later call.
pub struct Held<'a> {
    budget: &'a Budget,
    amount: Usage,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.budget.settle(self.amount, []);
    }
}
