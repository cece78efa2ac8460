//! The interface's state, and how typed lines and the other threads' messages change it.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::editor::Editor;
use super::list::{Item, List};
use super::live::Live;
use super::message::Message;
use super::notice;
use super::pane::Pane;
use super::queue::{Queue, Sent};
use super::reader::{Opener, Reader};
use super::request::{Request, runs_alone};
use super::shown::{Shown, Words};
use super::stepper::Stepper;
use super::style::{DIM, WARNING};
use super::wrap::Styled;
use crate::actions::{Command, Progress, Report};
use crate::document::Vote;
use crate::error::{Error, Result};
use crate::panel::CallOptions;
use crate::rules::next::Step;
use crate::text::one_line;

/// A page that covers the discussion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sheet {
    Help,
    Status,
    /// What a READY would accept. It takes the keys until the user says yes or no.
    Ready,
}

/// The search for a discussion, while it takes the keys.
pub struct Search {
    pub editor: Editor,
    /// Where Esc goes back to.
    pub origin: Option<String>,
}

pub struct App {
    pub(super) list: List,
    pub(super) words: Words,
    /// The file that was last read, which may lag a moment behind the list's selection.
    pub(super) loaded: Option<(String, Result<Box<Shown>>)>,
    pub(super) thread: Pane,
    pub(super) sheet: Option<(Sheet, Pane)>,
    pub(super) stepper: Option<Stepper>,
    pub(super) search: Option<Search>,
    pub(super) editor: Editor,
    pub(super) queue: Queue,
    pub(super) live: Option<Live>,
    /// Since the last line was sent.
    pub(super) notices: Vec<Styled>,
    pub(super) question: Option<(String, Sender<bool>)>,
    pub(super) has_colour: bool,
    pub(super) is_quitting: bool,
    pub(super) wants_repaint: bool,
    pub(super) post: Sender<Message>,
    inbox: Receiver<Message>,
    reader: Reader,
    /// Lines that failed while the editor was in use.
    failed: Vec<String>,
}

impl App {
    /// Shows `path`, or else the first discussion of the list.
    pub fn new(open: Opener, options: CallOptions, path: Option<String>, has_colour: bool) -> Self {
        let (post, inbox) = mpsc::channel();
        let mut app = Self {
            list: List::default(),
            words: Words::default(),
            loaded: None,
            thread: Pane::default(),
            sheet: None,
            stepper: None,
            search: None,
            editor: Editor::default(),
            reader: Reader::start(&open, &post),
            queue: Queue::new(open, options, post.clone()),
            live: None,
            notices: Vec::new(),
            question: None,
            has_colour,
            is_quitting: false,
            wants_repaint: false,
            post,
            inbox,
            failed: Vec::new(),
        };
        app.select(path);
        app
    }

    /// Takes in messages for `limit` at most, and tells whether the screen needs drawing.
    pub fn wait(&mut self, limit: Duration) -> std::io::Result<bool> {
        let (deadline, mut is_urgent) = (Instant::now() + limit, false);
        while let Some(left) = deadline.checked_duration_since(Instant::now()).filter(|_| !self.is_quitting) {
            let Ok(message) = self.inbox.recv_timeout(if is_urgent { Duration::ZERO } else { left }) else {
                break;
            };
            // Streamed text can wait for the next tick.
            is_urgent |= !matches!(message, Message::Progress(Progress::Call(_)));
            self.receive(message)?;
        }
        Ok(is_urgent || !self.queue.all.is_empty())
    }

    /// Ends the calls under way, and waits for the comments and votes that were sent.
    pub fn close(&mut self) {
        self.is_quitting = true;
        self.stop(|_| true);
        while !self.queue.all.is_empty() {
            self.question = None;
            match self.inbox.recv() {
                Ok(Message::Terminal(_)) => {}
                Ok(message) => drop(self.receive(message)),
                Err(_) => break,
            }
        }
    }

    /// The user's words that are in no file.
    pub fn unsent(&self) -> Vec<&str> {
        let mut lines: Vec<&str> = self.failed.iter().map(String::as_str).collect();
        lines.retain(|line| *line != self.editor.text());
        lines.extend(Some(self.editor.text()).filter(|text| has_own_words(text)));
        lines
    }

    pub(super) fn shown(&self) -> Option<&Shown> {
        self.loaded.as_ref()?.1.as_deref().ok()
    }

    pub(super) fn next_step(&self) -> Option<&Step> {
        Some(&self.shown()?.status.next.as_ref()?.step).filter(|_| self.queue.speaker().is_none())
    }

    pub(super) fn select(&mut self, path: Option<String>) {
        if let Some(path) = path {
            self.reader.follow(&path);
            self.list.selected = Some(path);
        }
    }

    pub(super) fn is_showing(&self, sheet: Sheet) -> bool {
        self.sheet.as_ref().is_some_and(|(open, _)| *open == sheet)
    }

    pub(super) fn toggle(&mut self, sheet: Sheet) {
        self.sheet = (!self.is_showing(sheet)).then(|| (sheet, Pane::page()));
    }

    /// Starts at the concern whose id starts so.
    pub(super) fn step_through(&mut self, id: &str) -> Result<()> {
        let open = &self.shown().ok_or_else(none_shown)?.open;
        let place = open.iter().position(|detail| detail.problem.ids.iter().any(|own| own.starts_with(id)));
        let unknown = || {
            Error::new(format!("no open concern has the id {}", one_line(id, 40)))
                .hint("/concerns shows them all.")
        };
        let place = place.or(id.is_empty().then_some(0)).ok_or_else(unknown)?;
        (self.stepper, self.sheet) = (Some(Stepper::at(open, place)), None);
        Ok(())
    }

    fn receive(&mut self, message: Message) -> std::io::Result<()> {
        match message {
            Message::Terminal(event) => self.handle(event?),
            Message::Listed(Ok(overview)) => {
                self.words = overview.words;
                self.list.replace(overview.items, self.shown().map(|shown| shown.item.clone()));
                if self.list.selected.is_none() {
                    self.select(self.list.neighbour(0));
                }
            }
            Message::Listed(Err(error)) => self.notices.push(notice::of_error(&error)),
            Message::Loaded(path, loaded) => self.show(path, loaded),
            Message::Progress(Progress::Opened(path)) => {
                self.live = Some(Live::new(Some(path.clone())));
                self.select(Some(path));
            }
            Message::Progress(progress) => {
                if let Some(live) = &mut self.live {
                    live.report(progress);
                }
            }
            Message::Asked(question, answer) => {
                let is_wanted = self.queue.speaker().is_some_and(|sent| !sent.cancel.is_cancelled());
                self.question = is_wanted.then_some((question, answer));
            }
            Message::Done(id, result) => {
                if let Some(sent) = self.queue.remove(id) {
                    self.finish(sent, result);
                }
            }
        }
        Ok(())
    }

    fn show(&mut self, path: String, loaded: Result<Box<Shown>>) {
        if self.list.selected.as_ref() != Some(&path) {
            return;
        }
        self.live.take_if(|live| live.is_over);
        let live = self.live.as_mut().filter(|live| live.path.as_ref() == Some(&path));
        let is_unread = live.is_none() && loaded.as_ref().is_ok_and(|shown| shown.entries.is_empty());
        if let (Some(live), Ok(shown)) = (live, &loaded) {
            live.catch_up(&shown.entries);
        }
        match (&mut self.stepper, &loaded) {
            (Some(stepper), Ok(shown)) => stepper.follow(&shown.open),
            _ => self.stepper = None,
        }
        if self.loaded.as_ref().is_none_or(|(before, _)| *before != path) {
            // The question was about another discussion.
            self.sheet.take_if(|(sheet, _)| *sheet == Sheet::Ready);
            self.thread = if is_unread { Pane::at_start() } else { Pane::default() };
        }
        self.thread.forget_from(0);
        self.list.update(loaded.as_ref().map_or_else(|_| Item::broken(&path), |shown| shown.item.clone()));
        self.loaded = Some((path, loaded));
    }

    pub(super) fn send(&mut self) {
        let line = self.editor.text().trim_end().to_owned();
        if line.is_empty() {
            return;
        }
        self.notices.clear();
        let is = |words: [&str; 2]| words.iter().any(|word| word.eq_ignore_ascii_case(&line));
        if let Some((_, answer)) = self.question.take_if(|_| is(["y", "yes"]) || is(["n", "no"])) {
            let _ = answer.send(is(["y", "yes"]));
        } else {
            match Request::parse(&line).and_then(|request| self.obey(request, &line)) {
                Err(error) => return self.notices.push(notice::of_error(&error)),
                // The line waits in the editor for the answer.
                Ok(()) if self.is_showing(Sheet::Ready) => return,
                Ok(()) => {}
            }
        }
        self.failed.retain(|failed| *failed != line);
        self.editor.take();
    }

    fn obey(&mut self, request: Request, line: &str) -> Result<()> {
        match request {
            Request::Help => self.toggle(Sheet::Help),
            Request::Concerns(id) => self.step_through(&id)?,
            Request::Status => self.toggle(Sheet::Status),
            Request::Quit => self.is_quitting = true,
            Request::Command(command) => {
                let is_open = matches!(command, Command::Open { .. });
                let path = self.list.selected.clone();
                // The line is meant for a discussion that is not on the screen yet.
                let is_opening = self.live.as_ref().is_some_and(|live| live.path.is_none() && !live.is_over);
                let is_ready =
                    matches!(&command, Command::Act(action, _) if action.vote() == Some(Vote::Ready));
                let is_unseen = is_ready && self.loaded.as_ref().map(|(loaded, _)| loaded) != path.as_ref();
                if !is_open && (is_opening || is_unseen || (path.is_none() && !self.list.is_read)) {
                    return Err(Error::new("the discussion is still being opened")
                        .hint("Press Enter again when it shows."));
                }
                if path.is_none() && !is_open {
                    return Err(none_shown());
                }
                let must_ask = is_ready && self.shown().is_some_and(|shown| !shown.before_ready.is_empty());
                if must_ask && !self.is_showing(Sheet::Ready) {
                    self.toggle(Sheet::Ready);
                    return Ok(());
                }
                if command == Command::Stop {
                    self.stop(|sent| {
                        sent.path == path && matches!(sent.command, Command::Debate(_) | Command::Next)
                    });
                }
                self.sheet = None;
                // Replies arrive in the thread.
                self.stepper.take_if(|_| runs_alone(&command));
                self.thread.go_to_end();
                self.queue.add(command, line.to_owned(), path);
                self.start_due();
            }
        }
        Ok(())
    }

    /// Ends the chosen calls, also those that wait.
    pub(super) fn stop(&mut self, is_chosen: impl Fn(&Sent) -> bool) {
        self.queue.cancel(is_chosen).into_iter().for_each(|sent| self.hand_back(sent));
        if self.queue.speaker().is_none_or(|sent| sent.cancel.is_cancelled()) {
            self.question = None;
        }
    }

    fn start_due(&mut self) {
        if let Some(sent) = self.queue.start_due() {
            self.live = Some(Live::new(sent.path.clone().filter(|_| !sent.is_open())));
        }
    }

    fn finish(&mut self, sent: Sent, result: Result<Box<Report>>) {
        let mut has_called = false;
        if let Some(live) = self.live.as_mut().filter(|_| sent.runs_alone()) {
            (live.is_over, has_called) = (true, live.has_called);
        }
        let mut selected = self.list.selected.clone();
        if let Some(path) = sent.path.as_ref().filter(|_| sent.path != selected && !sent.is_open()) {
            self.notices
                .push(Styled::new(DIM, format!("{} has ended in {path}.", one_line(&sent.typed, 30))));
        }
        match result {
            Ok(report) => {
                self.notices.extend(notice::of_report(
                    &report,
                    sent.began.map(|began| began.elapsed()).unwrap_or_default(),
                ));
                if sent.is_open() && !has_called {
                    selected = Some(report.path);
                }
            }
            Err(error) => {
                let is_stopping = self.queue.speaker().is_some_and(|next| next.command == Command::Stop);
                self.notices
                    .extend((!(error.is_interrupted() && is_stopping)).then(|| notice::of_error(&error)));
                if !has_called {
                    self.hand_back(sent);
                }
            }
        }
        self.select(selected);
        self.start_due();
    }

    /// Keeps the words of a line that was not carried out.
    fn hand_back(&mut self, sent: Sent) {
        if !has_own_words(&sent.typed) {
            return;
        }
        if self.editor.text().is_empty() && sent.path == self.list.selected {
            self.editor.insert(&sent.typed);
        } else {
            self.notices
                .push(Styled::new(WARNING, format!("Ctrl+R brings back: {}", one_line(&sent.typed, 50))));
            self.editor.remember(&sent.typed);
            self.failed.push(sent.typed);
        }
    }
}

fn none_shown() -> Error {
    Error::new("no discussion is shown").hint("Start one with /open FILE or /open QUESTION.")
}

/// More than a command's name.
fn has_own_words(line: &str) -> bool {
    line.split_whitespace().nth(usize::from(line.starts_with('/'))).is_some()
}
