//! What a turn would send, to whom, and at what price.

use serde::Serialize;

use super::brief::Briefing;
use super::call::Prepared;
use super::seat::Input;
use super::{Setup, Subject, TurnOptions, Workspace};
use crate::archive::Discussion;
use crate::error::Result;
use crate::providers::{Role, estimate_tokens};

#[derive(Debug, Clone, Serialize)]
pub struct DryRun {
    pub path: String,
    pub calls: Vec<PlannedCall>,
    /// Dollars with nothing cached, for the models whose price is known.
    pub cost: Option<f64>,
    pub budget: f64,
    /// The repository's files that the prompts hold.
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct PlannedCall {
    pub participant: String,
    pub destination: String,
    pub callout: Option<String>,
    pub input_tokens: u64,
    pub cost: Option<f64>,
    /// What would stop the call.
    pub problem: Option<String>,
    pub messages: Vec<Message>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Message {
    /// `system`, `user` or `assistant`; `stdin` for a program.
    pub role: &'static str,
    pub text: String,
}

impl Workspace {
    /// Sends nothing and writes nothing.
    pub fn dry_run(&self, path: &str, options: &TurnOptions) -> Result<DryRun> {
        self.dry_run_of(&self.preview_turn(path, options.message.as_deref())?.discussion, options)
    }

    /// The same for [`Self::open`].
    pub fn dry_open(&self, subject: &Subject, setup: &Setup) -> Result<DryRun> {
        let plan = self.plan_start(subject, setup)?;
        let options = self.first_turn(&plan, setup)?;
        if plan.exists {
            self.dry_run(&plan.discussion.path, &options)
        } else {
            self.dry_run_of(&plan.discussion, &options)
        }
    }

    fn dry_run_of(&self, discussion: &Discussion, options: &TurnOptions) -> Result<DryRun> {
        let path = &discussion.path;
        let saved = self.saved_replies(discussion);
        let mut calls = self.route(discussion, options)?;
        calls.retain(|call| !saved.iter().any(|said| said.reply.author.name == call.name));
        let briefing = Briefing::new(self, discussion)?;
        let calls = self
            .prepare(&briefing, calls, options.occasion())?
            .iter()
            .map(|call| self.plan(call))
            .collect::<Result<Vec<_>>>()?;
        let cost = calls.iter().filter_map(|call| call.cost).reduce(|a, b| a + b);
        Ok(DryRun {
            path: path.to_owned(),
            calls,
            cost,
            budget: self.session()?.budget,
            files: briefing.files(),
            notes: briefing.notes(),
        })
    }

    fn plan(&self, Prepared { seat, call, input }: &Prepared) -> Result<PlannedCall> {
        let message = |role, text: &str| Message { role, text: text.to_owned() };
        let (messages, cost) = match (input, seat.model()) {
            (Input::Prompt(request), Some(model)) => {
                let blocks = request.blocks.iter().map(|block| {
                    message(if block.role == Role::User { "user" } else { "assistant" }, &block.text)
                });
                (
                    [message("system", &request.system)].into_iter().chain(blocks).collect(),
                    self.session()?.estimate(model, request).cost,
                )
            }
            (Input::Markdown { markdown, .. }, _) => (vec![message("stdin", markdown)], None),
            (Input::Prompt(_), None) => (Vec::new(), None),
        };
        Ok(PlannedCall {
            participant: seat.name().to_owned(),
            destination: seat.destination(),
            callout: call.callout(),
            input_tokens: messages.iter().map(|message| estimate_tokens(&message.text)).sum(),
            cost,
            problem: seat
                .model()
                .and_then(|model| self.session().ok()?.models.preflight(model).err())
                .map(|error| error.to_string()),
            messages,
        })
    }
}
