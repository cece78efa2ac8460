//! Commands, each on a thread of its own. None depends on the page that sent it staying open.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::form::{Form, basis_of};
use super::voices::Voices;
use super::wording::sentence_on;
use crate::actions::{Listener, Runner, Target};
use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::panel::CallOptions;
use crate::store::Store;

/// How many that have ended are remembered, for a page that comes back to ask.
const REMEMBERED: usize = 100;

pub struct Jobs {
    options: CallOptions,
    all: Mutex<Vec<Job>>,
}

struct Job {
    key: String,
    path: String,
    runs_alone: bool,
    cancel: CancellationToken,
    course: Arc<Mutex<Course>>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Course {
    voices: Voices,
    end: Option<Result<Done>>,
}

#[derive(Serialize)]
struct Done {
    notes: Vec<String>,
    failures: Vec<String>,
    cost: Option<String>,
    /// Of a preview: what it would change, what the editor says of that, and what it was made from.
    diff: Option<String>,
    account: Option<String>,
    basis: String,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Jobs {
    pub fn new(options: CallOptions) -> Self {
        Self { options, all: Mutex::default() }
    }

    pub fn start(&self, path: &str, form: Form) -> Result<()> {
        let mut all = locked(&self.all);
        all.retain(|job| job.key != form.key || !matches!(locked(&job.course).end, Some(Err(_))));
        if all.iter().any(|job| job.key == form.key) {
            return Ok(());
        }
        let runs_alone = form.runs_alone();
        if runs_alone && all.iter().any(|job| job.runs_alone && job.path == path && job.is_running()) {
            return Err(Error::busy("the reviewers are still at work").hint("Wait for them, or stop them."));
        }
        let surplus = all.len().saturating_sub(REMEMBERED);
        all.extract_if(..surplus, |job| !job.is_running()).for_each(drop);

        let (key, cancel, course) =
            (form.key.clone(), CancellationToken::new(), Arc::<Mutex<Course>>::default());
        let thread = std::thread::spawn({
            let (path, options, cancel, course) =
                (path.to_owned(), self.options.clone(), cancel.clone(), course.clone());
            move || {
                let hearer = course.clone();
                let progress = Arc::new(move |progress| locked(&hearer).voices.hear(progress));
                let listener = Listener { progress, cancel, ..Listener::default() };
                let end = catch_unwind(AssertUnwindSafe(|| run(&path, form, options, listener)));
                locked(&course).end =
                    Some(end.unwrap_or_else(|_| Err(Error::new("the command stopped on a fault"))));
            }
        });
        all.push(Job { key, path: path.to_owned(), runs_alone, cancel, course, thread });
        Ok(())
    }

    /// Ends the calls that are under way for this discussion.
    pub fn cancel(&self, path: &str) {
        locked(&self.all).iter().filter(|job| job.path == path).for_each(|job| job.cancel.cancel());
    }

    /// Ends all calls, and waits until what has arrived is saved.
    pub fn finish(&self) {
        let all = std::mem::take(&mut *locked(&self.all));
        all.iter().for_each(|job| job.cancel.cancel());
        all.into_iter().for_each(|job| drop(job.thread.join()));
    }

    /// This discussion's, oldest first.
    pub fn view(&self, path: &str) -> Vec<Value> {
        let view = |job: &Job| {
            let course = locked(&job.course);
            let mut view = json!({"key": job.key, "runs_alone": job.runs_alone});
            match &course.end {
                None => view["voices"] = course.voices.view(),
                Some(Ok(done)) => view["done"] = json!(done),
                Some(Err(error)) => view["error"] = json!(sentence_on(path, error)),
            }
            view
        };
        locked(&self.all).iter().filter(|job| job.path == path).map(view).collect()
    }
}

impl Job {
    fn is_running(&self) -> bool {
        locked(&self.course).end.is_none()
    }
}

fn run(path: &str, form: Form, options: CallOptions, listener: Listener) -> Result<Done> {
    let began = Instant::now();
    let store = Store::discover()?;
    let discussion = Archive::of(&store).load_or_record(path)?;
    let command = form.command(&store.repo, &discussion)?;
    let report = Runner::new(&store, options, listener).run(Target::Path(path), &command)?;
    let failures: Vec<String> =
        report.failures.iter().map(|failure| format!("{}: {}", failure.participant, failure.error)).collect();
    if report.all_failed() {
        return Err(Error::new(format!("every call failed\n{}", failures.join("\n"))));
    }
    let cost = report.cost(began.elapsed());
    // A preview's note speaks of a flag.
    let notes = if report.diff.is_some() { Vec::new() } else { report.notes };
    let account = report.entries.last().filter(|_| report.diff.is_some()).map(|entry| entry.body.clone());
    Ok(Done { notes, failures, cost, account, diff: report.diff, basis: basis_of(&discussion.document) })
}
