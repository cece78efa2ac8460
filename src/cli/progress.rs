//! What is shown while participants think: where the text goes, and on a terminal a live line each.

use std::collections::{HashMap, HashSet};
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::ask::{can_ask, confirm};
use super::output::{DIM, Page};
use super::{interrupt, render};
use crate::actions::{Listener, Progress};
use crate::error::Result;
use crate::panel::{Arriving, CallEvent, Callee, Consent};
use crate::providers::Signal;
use crate::repo::Repo;
use crate::text::one_line;

pub struct Live {
    /// An empty page for stdout; None with `--json`.
    page: Option<Page>,
    /// None off a terminal.
    bars: Option<MultiProgress>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    destinations: HashSet<String>,
    /// Each participant's line, and its reply so far.
    lines: HashMap<String, (ProgressBar, Arriving)>,
    ended: Vec<ProgressBar>,
}

impl Live {
    pub fn new(page: Option<Page>) -> Self {
        Self { page, bars: std::io::stderr().is_terminal().then(MultiProgress::new), seen: Mutex::default() }
    }

    pub fn report(&self, progress: Progress) {
        let Ok(mut seen) = self.seen.lock() else { return };
        match progress {
            Progress::Waiting => drop(self.bars.as_ref().map(|bars| bars.println(Progress::WAITING))),
            Progress::Call(CallEvent::Calling(callees)) => self.begin(&mut seen, &callees),
            Progress::Call(CallEvent::Signal { participant, signal }) => {
                if let Some((bar, reply)) = seen.lines.get_mut(&participant) {
                    reply.hear(&signal);
                    bar.set_message(one_line(&latest_words(&signal, reply), 200));
                }
            }
            Progress::Call(CallEvent::Answered { participant, result }) => {
                if let Some((bar, _)) = seen.lines.remove(&participant) {
                    bar.finish_with_message(result);
                    seen.ended.push(bar);
                }
                if seen.lines.is_empty() {
                    self.clear(&mut seen);
                }
            }
            Progress::Opened(_) => {}
            Progress::Step(report) => self.print(|page| render::entries(page, &report).gap()),
        }
    }

    fn begin(&self, seen: &mut Seen, callees: &[Callee]) {
        // A program is the user's own, and needs no announcing.
        for destination in callees.iter().filter(|callee| callee.is_model).map(|callee| &callee.destination) {
            if seen.destinations.insert(destination.clone()) {
                let line = format!("Sending to {}", one_line(destination, 300));
                match &self.bars {
                    Some(bars) => {
                        let _ = bars.println(line);
                    }
                    None => self.print(|page| page.line(DIM, line)),
                }
            }
        }
        let Some(bars) = &self.bars else { return };
        let width = callees.iter().map(|callee| callee.participant.chars().count()).max().unwrap_or(0);
        let style = ProgressStyle::with_template("{spinner} {prefix}  {elapsed:>3}  {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        for Callee { participant, .. } in callees {
            let bar = bars.add(
                ProgressBar::new_spinner()
                    .with_style(style.clone())
                    .with_prefix(format!("{participant:width$}"))
                    .with_message("thinking"),
            );
            bar.enable_steady_tick(Duration::from_millis(120));
            seen.lines.insert(participant.clone(), (bar, Arriving::default()));
        }
    }

    fn clear(&self, seen: &mut Seen) {
        for bar in seen.lines.drain().map(|(_, (bar, _))| bar).chain(seen.ended.drain(..)) {
            bar.finish_and_clear();
        }
        let _ = self.bars.as_ref().map(MultiProgress::clear);
    }

    /// Takes the live lines away, also those of calls that were cut short.
    pub fn finish(&self) {
        let _ = self.seen.lock().map(|mut seen| self.clear(&mut seen));
    }

    fn print(&self, write: impl FnOnce(&mut Page) -> &mut Page) {
        // A failure to print shows again when the result is printed.
        let _ = self.page.clone().map(|mut page| write(&mut page).print());
    }
}

/// The end of the reply so far, or what else the call is doing.
fn latest_words(signal: &Signal, reply: &Arriving) -> String {
    let comment = reply.comment();
    match &comment[comment.ceil_char_boundary(comment.len().saturating_sub(56))..] {
        end if matches!(signal, Signal::Text(_)) && !end.is_empty() => end.to_owned(),
        _ => signal.to_string(),
    }
}

/// Shows progress, asks before a download, and listens for Ctrl-C. `is_quiet` keeps stdout free.
pub fn attend(repo: &Repo, is_quiet: bool) -> Result<(Listener, Arc<Live>)> {
    let live = Arc::new(Live::new((!is_quiet).then(|| Page::new(Some(repo)))));
    let shown = live.clone();
    let listener = Listener {
        progress: Arc::new(move |progress| shown.report(progress)),
        consent: can_ask().then(|| Box::new(confirm) as Consent),
        ..Listener::default()
    };
    interrupt::cancel_on_signal(listener.cancel.clone())?;
    Ok((listener, live))
}
