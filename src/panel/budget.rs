//! The calls of one command: their runtime, their limits and their budget. Built at the first call.

use std::cell::Cell;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::Workspace;
use crate::error::{Context, Error, Result};
use crate::providers::{ModelId, Models, Request, Settings, Usage};
use crate::repo::Config;

const DEFAULT_BUDGET: f64 = 5.0;
/// Bounds the models whose price is unknown.
const DEFAULT_TOKEN_BUDGET: u64 = 5_000_000;
const DEFAULT_PROGRAM_SECONDS: u64 = 300;
/// What a reply is taken to cost before it is known, reasoning included.
pub const EXPECTED_OUTPUT_TOKENS: u64 = 2000;

pub struct Session {
    pub models: Models,
    pub program_limit: Duration,
    pub budget: f64,
    token_budget: u64,
    /// Dollars and unpriced tokens: what is spent, and what the calls under way are expected to spend.
    committed: Cell<(f64, u64)>,
    /// Since the last report.
    unreported: Cell<Usage>,
    runtime: Option<Runtime>,
}

impl Session {
    fn new(config: &Config, budget: Option<f64>) -> Result<Self> {
        let mut settings = Settings::default();
        settings.max_in_flight =
            config.number("discuss.maxInFlight")?.unwrap_or(settings.max_in_flight).max(1);
        settings.max_output_tokens =
            config.number("discuss.maxOutputTokens")?.unwrap_or(settings.max_output_tokens);
        settings.silence = config.number("discuss.silence")?.map_or(settings.silence, Duration::from_secs);
        for model in config.all("discuss.fallback") {
            settings
                .fallbacks
                .push(model.parse().map_err(|error: Error| error.about("git config discuss.fallback"))?);
        }
        for price in config.all("discuss.price") {
            settings.prices.add_override(price).map_err(|error| error.about("git config discuss.price"))?;
        }
        let budget = budget
            .map_or_else(|| config.number("discuss.budget"), |budget| Ok(Some(budget)))?
            .unwrap_or(DEFAULT_BUDGET);
        if budget.is_nan() || budget < 0.0 {
            return Err(
                Error::new(format!("a budget cannot be {budget}")).hint("Give it in dollars, such as 2.50.")
            );
        }
        Ok(Self {
            models: Models::new(settings),
            program_limit: Duration::from_secs(
                config.number("discuss.timeout")?.unwrap_or(DEFAULT_PROGRAM_SECONDS),
            ),
            budget,
            token_budget: config.number("discuss.tokenBudget")?.unwrap_or(DEFAULT_TOKEN_BUDGET),
            committed: Cell::default(),
            unreported: Cell::default(),
            runtime: Some(
                tokio::runtime::Builder::new_current_thread().enable_all().build().context("the runtime")?,
            ),
        })
    }

    /// What a call would cost with nothing cached.
    pub fn estimate(&self, model: &ModelId, request: &Request) -> Usage {
        let usage = Usage {
            input_tokens: request.tokens(),
            output_tokens: EXPECTED_OUTPUT_TOKENS,
            ..Usage::default()
        };
        Usage { cost: self.models.settings().prices.cost(model, &usage), ..usage }
    }

    /// Sets a call's expected cost aside, or refuses the call.
    pub fn reserve(&self, expected: Usage) -> Result<()> {
        let ((dollars, tokens), (more_dollars, more_tokens)) = (self.committed.get(), charge(expected));
        if more_dollars > 0.0 && dollars + more_dollars > self.budget {
            return Err(Error::new(format!(
                "not called: about ${more_dollars:.3} more would pass this command's budget of ${:.2}",
                self.budget
            ))
            .hint("Raise it with --budget DOLLARS or `git config discuss.budget DOLLARS`."));
        }
        if tokens + more_tokens > self.token_budget {
            return Err(Error::new(format!(
                "not called: it would pass this command's budget of {} tokens for models of unknown price",
                self.token_budget
            ))
            .hint("Raise it with `git config discuss.tokenBudget TOKENS`."));
        }
        self.committed.set((dollars + more_dollars, tokens + more_tokens));
        Ok(())
    }

    /// Replaces what was set aside by what was spent, on an answer and on calls that failed.
    pub fn settle(&self, expected: Usage, answered: Option<Usage>) {
        let ((mut dollars, mut tokens), mut unreported) = (self.committed.get(), self.unreported.get());
        for spent in self.models.take_lost().into_iter().chain(answered) {
            (dollars, tokens) = (dollars + charge(spent).0, tokens + charge(spent).1);
            unreported += spent;
        }
        self.committed.set((dollars - charge(expected).0, tokens - charge(expected).1));
        self.unreported.set(unreported);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // A name lookup that hangs must not hold up the exit.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

fn charge(usage: Usage) -> (f64, u64) {
    usage.cost.map_or((0.0, usage.input_tokens + usage.output_tokens), |cost| (cost, 0))
}

impl Workspace {
    pub fn session(&self) -> Result<&Session> {
        if let Some(session) = self.session.get() {
            return Ok(session);
        }
        let session = Session::new(self.repo.config()?, self.budget)?;
        Ok(self.session.get_or_init(|| session))
    }

    /// Runs calls to their end, or until the workspace is cancelled.
    pub fn wait_for<T>(&self, calls: impl Future<Output = T>) -> Result<T> {
        let runtime = self.session()?.runtime.as_ref().ok_or_else(Error::interrupted)?;
        runtime.block_on(self.cancel.run_until_cancelled(calls)).ok_or_else(Error::interrupted)
    }

    /// What the calls have used since this was last asked, also those that failed.
    pub(super) fn take_usage(&self) -> Usage {
        self.session.get().map(|session| session.unreported.take()).unwrap_or_default()
    }
}
