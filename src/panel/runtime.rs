//! What calls need, and a command that calls nobody does not pay for: a runtime, the models, and limits.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::budget::Budget;
use crate::error::{Context, Error, Result};
use crate::providers::{Effort, ModelId, Models, Request, Settings, Usage, tokens_for};
use crate::repo::Config;

const DEFAULT_PROGRAM_SECONDS: u64 = 300;
/// What a reply is taken to cost before it is known, reasoning included.
const EXPECTED_OUTPUT_TOKENS: u64 = 2000;

pub struct Runtime {
    pub models: Models,
    pub budget: Budget,
    /// None leaves it to the vendor.
    pub effort: Option<Effort>,
    pub program_limit: Duration,
    /// None only while it is dropped.
    executor: Option<tokio::runtime::Runtime>,
}

impl Runtime {
    pub fn new(config: &Config, dollars: Option<f64>, effort: Option<Effort>) -> Result<Self> {
        let configured =
            config.get("discuss.effort").filter(|_| effort.is_none()).map(str::parse).transpose();
        let configured = configured.map_err(|error: Error| error.about("git config discuss.effort"))?;
        let program_seconds = config.number("discuss.timeout")?.unwrap_or(DEFAULT_PROGRAM_SECONDS);
        let executor = tokio::runtime::Builder::new_current_thread().enable_all().build();
        Ok(Self {
            models: Models::new(provider_settings(config)?),
            budget: Budget::new(config, dollars)?,
            effort: effort.or(configured),
            program_limit: Duration::from_secs(program_seconds),
            executor: Some(executor.context("the runtime")?),
        })
    }

    /// What a call would cost with nothing cached.
    pub fn estimate(&self, model: &ModelId, request: &Request) -> Usage {
        self.with_reply(
            model,
            Usage { input_tokens: tokens_for(model, request.tokens()), ..Usage::default() },
        )
    }

    /// This usage with a reply of the expected length, and the price of both.
    pub fn with_reply(&self, model: &ModelId, usage: Usage) -> Usage {
        let usage = Usage { output_tokens: usage.output_tokens + EXPECTED_OUTPUT_TOKENS, ..usage };
        Usage { cost: self.models.settings().prices.cost(model, &usage), ..usage }
    }

    /// Runs calls to their end, or until they are cancelled.
    pub fn wait_for<T>(&self, calls: impl Future<Output = T>, cancel: &CancellationToken) -> Result<T> {
        let ended =
            self.executor.as_ref().and_then(|executor| executor.block_on(cancel.run_until_cancelled(calls)));
        ended.ok_or_else(Error::interrupted)
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        // A name lookup that hangs must not hold up the exit.
        if let Some(executor) = self.executor.take() {
            executor.shutdown_background();
        }
    }
}

fn provider_settings(config: &Config) -> Result<Settings> {
    let mut settings = Settings::default();
    settings.max_in_flight = config.number("discuss.maxInFlight")?.unwrap_or(settings.max_in_flight).max(1);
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
    Ok(settings)
}
