//! The one way to call any model: limits, the cache's gate, fallbacks and the bill.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::agents;
use super::environment::Environment;
use super::gate::Gates;
use super::http::{Call, Caller};
#[cfg(feature = "local")]
use super::local;
use super::model::{ModelId, Provider};
use super::prices::Prices;
use super::request::{Completion, Listener, Request, Signal, Stop, Usage};
use super::tokens::{estimate_tokens, estimate_within};
use super::vendor::{Endpoint, with_default_name};
use super::wire::Limits;
use crate::error::{Context, Error, Result};

#[derive(Debug, Clone)]
pub struct Settings {
    pub max_in_flight: usize,
    /// How long a server may send nothing. An agent program says nothing until it is done.
    pub silence: Duration,
    /// Reasoning counts against this, so a small cap can leave no reply.
    pub max_output_tokens: u32,
    /// Tried in order after a call has finally failed.
    pub fallbacks: Vec<ModelId>,
    pub prices: Prices,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_in_flight: 32,
            // OpenAI's models send nothing while they reason, and its SDK waits this long.
            silence: Duration::from_secs(600),
            max_output_tokens: 32_000,
            fallbacks: Vec::new(),
            prices: Prices::default(),
        }
    }
}

/// Shared by all calls of a command. Making one costs nothing.
pub struct Models {
    settings: Settings,
    environment: Environment,
    in_flight: Semaphore,
    gates: Gates,
    caller: Caller,
    lost: Mutex<Vec<Usage>>,
    #[cfg(feature = "local")]
    engine: local::Engine,
}

impl Models {
    pub fn new(settings: Settings) -> Self {
        Self::with_environment(settings, Environment::default())
    }

    /// Takes keys, endpoints and `PATH` from `environment` instead of the process's.
    pub fn with_environment(settings: Settings, environment: Environment) -> Self {
        Self {
            in_flight: Semaphore::new(settings.max_in_flight.clamp(1, Semaphore::MAX_PERMITS)),
            settings,
            environment,
            gates: Gates::default(),
            caller: Caller::default(),
            lost: Mutex::default(),
            #[cfg(feature = "local")]
            engine: local::Engine::default(),
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Finds, without a call, what would keep this model from answering.
    pub fn preflight(&self, model: &ModelId) -> Result<()> {
        let model = with_default_name(model.clone());
        let checked = match agents::find(model.provider) {
            Some(agent) => agent.locate(&self.environment).map(drop),
            None if model.provider != Provider::Local => Endpoint::of(&model, &self.environment).map(drop),
            None if cfg!(feature = "local") => Ok(()),
            None => Err(no_engine()),
        };
        checked.map_err(|error| error.about(&model))
    }

    /// The input tokens that fit by our estimate, with room left for the reply.
    pub fn input_limit(&self, model: &ModelId) -> u64 {
        #[cfg(feature = "local")]
        if model.provider == Provider::Local {
            return estimate_within(model, local::input_limit(model));
        }
        let limits = self.limits(model);
        estimate_within(&with_default_name(model.clone()), limits.window - limits.reply_room())
    }

    /// Calls the model, then each fallback until one answers. Dropping the future cancels the call.
    pub async fn complete(
        &self,
        model: &ModelId,
        request: &Request,
        listener: Listener,
    ) -> Result<Completion> {
        let mut model = with_default_name(model.clone());
        let mut fallbacks = self.settings.fallbacks.iter().cloned().map(with_default_name);
        let mut failed: Vec<(ModelId, Error)> = Vec::new();
        loop {
            let error = match self.call(&model, request, &listener).await {
                Ok(completion) => return Ok(self.finish(completion, request)),
                Err(error) if error.is_interrupted() => return Err(error),
                Err(error) => error.about(&model),
            };
            let reason = error.message.clone();
            failed.push((model, error));
            let Some(next) = fallbacks.find(|next| failed.iter().all(|(tried, _)| tried != next)) else {
                let messages: Vec<_> = failed.iter().map(|(_, error)| error.message.as_str()).collect();
                let message = messages.join("; then the fallback ");
                return Err(Error { message, ..failed.swap_remove(0).1 });
            };
            listener(Signal::Retrying {
                wait: Duration::ZERO,
                reason: format!("trying {next} after {reason}"),
            });
            model = next;
        }
    }

    async fn call(&self, model: &ModelId, request: &Request, listener: &Listener) -> Result<Completion> {
        if model.provider == Provider::Local {
            #[cfg(feature = "local")]
            return self.engine.complete(model, request, listener.clone()).await;
            #[cfg(not(feature = "local"))]
            return Err(no_engine());
        }
        if let Some(agent) = agents::find(model.provider) {
            let _permit = self.in_flight.acquire().await.context("waiting for a free slot")?;
            listener(Signal::Working(format!("running {}", agent.program)));
            return agent.complete(model, request, &self.environment, self.settings.silence).await;
        }
        let endpoint = Endpoint::of(model, &self.environment)?;
        let is_own_server = model.provider == Provider::OpenAi && endpoint.is_custom;
        let is_billed = !is_own_server || self.settings.prices.cost(model, &Default::default()).is_some();
        let lead = self.gates.pass(model, request, is_billed).await;
        let call = Call {
            model,
            request,
            endpoint: &endpoint,
            limits: self.limits(model),
            silence: self.settings.silence,
            environment: &self.environment,
            in_flight: &self.in_flight,
            listener,
        };
        let mut usage = Usage::default();
        self.caller.complete(&call, lead, &mut usage).await.inspect_err(|_| {
            let cost = self.settings.prices.cost(model, &usage).filter(|_| usage != Usage::default());
            self.lost().push(Usage { cost: usage.cost.or(cost), ..usage });
        })
    }

    /// What each call that failed has used, since this was last asked.
    pub fn take_lost(&self) -> Vec<Usage> {
        std::mem::take(&mut self.lost())
    }

    fn lost(&self) -> MutexGuard<'_, Vec<Usage>> {
        self.lost.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn limits(&self, model: &ModelId) -> Limits {
        let assumed = match model.provider {
            // Its window takes the user's own memory.
            Provider::Ollama => 32_768,
            Provider::Anthropic | Provider::ClaudeCli | Provider::CodexCli => 200_000,
            Provider::Gemini | Provider::GeminiCli => 1_000_000,
            _ => 128_000,
        };
        let window = self.settings.prices.context(model).unwrap_or(assumed);
        Limits { window, output: self.settings.max_output_tokens.into() }
    }

    fn finish(&self, mut completion: Completion, request: &Request) -> Completion {
        let usage = &mut completion.usage;
        // A server that reports no usage must not slip under the budget.
        if usage.input_tokens == 0 {
            usage.input_tokens = request.tokens();
        }
        if usage.output_tokens == 0 {
            usage.output_tokens = estimate_tokens(&completion.text);
        }
        usage.cost = usage.cost.or_else(|| self.settings.prices.cost(&completion.model, usage));
        completion.text = self.environment.mask(&completion.text);
        if let Stop::Refused(reason) = &mut completion.stop {
            *reason = self.environment.quote(reason);
        }
        completion
    }
}

fn no_engine() -> Error {
    Error::new("this build has no embedded engine")
        .hint("Install git-discuss with its default features, or choose another model with --model.")
}
