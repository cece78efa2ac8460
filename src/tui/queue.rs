//! Running commands, each on a thread of its own. Those that call participants take turns; a
//! person's comments and votes keep their order and wait for no call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::message::{Message, Ticket};
use super::reader::Opener;
use super::request::runs_alone;
use crate::actions::{Command, Listener, Report, Runner, Target};
use crate::error::{Error, Result};
use crate::panel::CallOptions;
use crate::store::Store;

/// A command that was typed, until it ends.
#[derive(Clone)]
pub struct Sent {
    id: Ticket,
    pub command: Command,
    pub typed: String,
    /// The discussion that was shown when it was typed.
    pub path: Option<String>,
    pub began: Option<Instant>,
    pub cancel: CancellationToken,
}

pub struct Queue {
    /// In the order typed, until they end.
    pub all: Vec<Sent>,
    last_id: Ticket,
    open: Opener,
    options: CallOptions,
    post: Sender<Message>,
}

impl Queue {
    pub fn new(open: Opener, options: CallOptions, post: Sender<Message>) -> Self {
        Self { all: Vec::new(), last_id: 0, open, options, post }
    }

    pub fn add(&mut self, command: Command, typed: String, path: Option<String>) {
        self.last_id += 1;
        self.all.push(Sent {
            id: self.last_id,
            command,
            typed,
            path,
            began: None,
            cancel: CancellationToken::new(),
        });
    }

    pub fn remove(&mut self, id: Ticket) -> Option<Sent> {
        self.all.extract_if(.., |sent| sent.id == id).next()
    }

    /// The command that runs alone now, or is next to.
    pub fn speaker(&self) -> Option<&Sent> {
        self.all.iter().find(|sent| sent.runs_alone())
    }

    /// Cancels the chosen ones among those that run alone, and returns the ones that had not begun.
    pub fn cancel(&mut self, is_chosen: impl Fn(&Sent) -> bool) -> Vec<Sent> {
        self.all
            .iter()
            .filter(|sent| sent.runs_alone() && is_chosen(sent))
            .for_each(|sent| sent.cancel.cancel());
        self.all.extract_if(.., |sent| sent.began.is_none() && sent.cancel.is_cancelled()).collect()
    }

    /// Starts what no earlier command holds up, and returns the one that has just begun to run alone.
    pub fn start_due(&mut self) -> Option<Sent> {
        let mut speaker = None;
        let mut is_one_running = false;
        for sent in &mut self.all {
            let runs_alone = sent.runs_alone();
            if sent.began.is_none() && !(runs_alone && is_one_running) {
                sent.began = Some(Instant::now());
                speaker = speaker.or_else(|| runs_alone.then(|| sent.clone()));
                let sent = sent.clone();
                let open = self.open.clone();
                let options = self.options.clone();
                let post = self.post.clone();
                std::thread::spawn(move || {
                    let result = catch_unwind(AssertUnwindSafe(|| sent.run(&open()?, options, &post)));
                    let result = result.unwrap_or_else(|_| Err(Error::new("the command stopped on a fault")));
                    let _ = post.send(Message::Done(sent.id, result.map(Box::new)));
                });
            }
            if !runs_alone {
                break;
            }
            is_one_running = true;
        }
        speaker
    }
}

impl Sent {
    pub fn runs_alone(&self) -> bool {
        runs_alone(&self.command)
    }

    pub fn is_open(&self) -> bool {
        matches!(self.command, Command::Open { .. })
    }

    fn run(&self, store: &Store, options: CallOptions, post: &Sender<Message>) -> Result<Report> {
        let progress = post.clone();
        let questions = post.clone();
        let listener = Listener {
            progress: Arc::new(move |step| drop(progress.send(Message::Progress(step)))),
            consent: Some(Box::new(move |question| {
                let (answer, answered) = mpsc::channel();
                questions.send(Message::Asked(question.to_owned(), answer)).is_ok()
                    && answered.recv() == Ok(true)
            })),
            cancel: self.cancel.clone(),
        };
        Runner::new(store, options, listener)
            .run(Target::Path(self.path.as_deref().unwrap_or_default()), &self.command)
    }
}
