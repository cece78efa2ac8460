//! Running commands, each on a thread of its own. Those that call participants take turns; a
//! person's comments and votes keep their order and wait for no call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::request::Work;
use super::{Message, Opener};
use crate::error::{Error, Result};
use crate::turn::slash::Command;
use crate::turn::{Report, Setup, Subject, Workspace};

pub type JobId = u64;

#[derive(Clone)]
pub struct Job {
    id: JobId,
    pub work: Work,
    pub typed: String,
    /// The discussion that was shown when it was typed.
    pub path: Option<String>,
    pub began: Option<Instant>,
    pub cancel: CancellationToken,
}

pub struct Jobs {
    /// In the order typed, until they end.
    pub all: Vec<Job>,
    last_id: JobId,
    open: Opener,
    post: Sender<Message>,
}

impl Jobs {
    pub fn new(open: Opener, post: Sender<Message>) -> Self {
        Self { all: Vec::new(), last_id: 0, open, post }
    }

    pub fn add(&mut self, work: Work, typed: String, path: Option<String>) {
        self.last_id += 1;
        self.all.push(Job {
            id: self.last_id,
            work,
            typed,
            path,
            began: None,
            cancel: CancellationToken::new(),
        });
    }

    pub fn remove(&mut self, id: JobId) -> Option<Job> {
        self.all.extract_if(.., |job| job.id == id).next()
    }

    /// The job that has the floor, or is next to.
    pub fn speaker(&self) -> Option<&Job> {
        self.all.iter().find(|job| job.work.takes_the_floor())
    }

    /// Cancels the chosen jobs among those that take the floor, and returns the ones that had not begun.
    pub fn cancel(&mut self, is_chosen: impl Fn(&Job) -> bool) -> Vec<Job> {
        self.all
            .iter()
            .filter(|job| job.work.takes_the_floor() && is_chosen(job))
            .for_each(|job| job.cancel.cancel());
        self.all.extract_if(.., |job| job.began.is_none() && job.cancel.is_cancelled()).collect()
    }

    /// Starts what no earlier job holds up, and returns the job that has just taken the floor.
    pub fn start_due(&mut self) -> Option<Job> {
        let (mut speaker, mut is_floor_taken) = (None, false);
        for job in &mut self.all {
            let takes_the_floor = job.work.takes_the_floor();
            if job.began.is_none() && !(takes_the_floor && is_floor_taken) {
                job.began = Some(Instant::now());
                speaker = speaker.or_else(|| takes_the_floor.then(|| job.clone()));
                let (job, open, post) = (job.clone(), self.open.clone(), self.post.clone());
                std::thread::spawn(move || {
                    let result = catch_unwind(AssertUnwindSafe(|| job.run(open()?, &post)));
                    let result = result.unwrap_or_else(|_| Err(Error::new("the command stopped on a fault")));
                    let _ = post.send(Message::Done(job.id, result.map(Box::new)));
                });
            }
            if !takes_the_floor {
                break;
            }
            is_floor_taken = true;
        }
        speaker
    }
}

impl Job {
    fn run(&self, mut workspace: Workspace, post: &Sender<Message>) -> Result<Report> {
        let opened = Mutex::new(self.path_to_open(&workspace)?);
        let (progress, questions) = (post.clone(), post.clone());
        workspace.cancel = self.cancel.clone();
        workspace.progress = Arc::new(move |step| {
            // The file exists by the first call.
            let opened = opened.lock().ok().and_then(|mut path| path.take());
            for message in opened.map(Message::Opened).into_iter().chain([Message::Progress(step)]) {
                let _ = progress.send(message);
            }
        });
        workspace.consent = Some(Box::new(move |question| {
            let (answer, answered) = mpsc::channel();
            questions.send(Message::Asked(question.to_owned(), answer)).is_ok() && answered.recv() == Ok(true)
        }));
        self.work.run(&workspace, self.path.as_deref().unwrap_or_default())
    }

    fn path_to_open(&self, workspace: &Workspace) -> Result<Option<String>> {
        let Work::Command(Command::Open { subject, names }) = &self.work else { return Ok(None) };
        let setup = Setup { names: names.clone(), ..Setup::default() };
        Ok(Some(
            workspace.plan_start(&workspace.subject(subject, Subject::Question)?, &setup)?.discussion.path,
        ))
    }
}
