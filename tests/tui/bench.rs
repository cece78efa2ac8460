//! The interface on a test backend, over a real repository with a fixed discussion.

use std::sync::Arc;
use std::time::Duration;

use git_discuss::document::{Author, Document, Entry, Id, Kind, Settings, Vote};
use git_discuss::repo::Repo;
use git_discuss::store::{Policy, Store};
use git_discuss::tui::{App, Opener};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use crate::support::{DOC, PROPOSAL, Scratch, wait_until};

pub type Reply<'a> = (&'a str, Option<Vote>, &'a str);

pub const REPLIES: [Reply<'static>; 3] = [
    ("architect", Some(Vote::Ready), "The layering is **sound**, and `Cache` stays behind one trait."),
    (
        "security",
        Some(Vote::Changes),
        "One tenant could read another's.\n\nCONCERN: The key omits the tenant id.",
    ),
    ("pragmatist", Some(Vote::Ready), "Smallest thing that works."),
];

/// A discussion whose ids and times are the same in every run.
pub fn discussion(proposal: &str, replies: &[Reply<'_>]) -> String {
    let participants = REPLIES.map(|(name, ..)| name.to_owned()).to_vec();
    let settings = Settings {
        format: 2,
        thread: "t4read".into(),
        template: "review".into(),
        participants,
        ..Settings::default()
    };
    let mut document = Document::adopt(proposal, settings).unwrap();
    for (place, (name, vote, body)) in replies.iter().enumerate() {
        let entry = Entry::new(Author::participant(name, Kind::Model), "review", &document.revision);
        let entry = Entry {
            id: Id::derived(&[&place.to_string()]),
            model: Some("openai:mock".into()),
            turn: Some(1),
            ..entry
        };
        document
            .append(entry.with_body(body).with_vote(*vote), "2020-01-02T10:00:00Z".parse().unwrap())
            .unwrap();
    }
    document.render().unwrap()
}

pub fn reviewed() -> Scratch {
    let scratch = Scratch::new();
    scratch.commit(DOC, discussion(PROPOSAL, &REPLIES));
    scratch
}

/// Workspaces that take nothing from the machine's own git settings. Only `turns.rs` calls anyone.
pub fn opener(scratch: &Scratch) -> Opener {
    scratch.git(&["config", "user.name", "Tester"]);
    scratch.git(&["config", "user.email", "tester@example.com"]);
    let (root, env) = (scratch.repo.clone(), scratch.env.clone());
    Arc::new(move || {
        let mut repo = Repo::open(&root)?;
        repo.env.extend(env.iter().map(|(name, value)| (name.into(), Some(value.into()))));
        Ok(Store::with_policy(
            repo,
            Policy { caller: Some(Author::person("Tester", "tester@example.com")), ..Policy::default() },
        ))
    })
}

pub struct Bench {
    pub app: App,
    pub terminal: Terminal<TestBackend>,
}

impl Bench {
    pub fn new(scratch: &Scratch, width: u16, height: u16) -> Self {
        Self {
            app: App::new(opener(scratch), Default::default(), None, true),
            terminal: Terminal::new(TestBackend::new(width, height)).unwrap(),
        }
    }

    pub fn screen(&mut self) -> String {
        self.terminal.draw(|frame| self.app.draw(frame)).unwrap();
        self.terminal.backend().to_string()
    }

    /// The screen, once it holds this text.
    #[track_caller]
    pub fn showing(&mut self, text: &str) -> String {
        let mut screen = String::new();
        wait_until(text, || {
            self.app.wait(Duration::from_millis(1)).unwrap();
            let before = std::mem::replace(&mut screen, self.screen());
            if before != screen {
                println!("{screen}");
            }
            screen.contains(text)
        });
        screen
    }

    pub fn press(&mut self, code: KeyCode) {
        self.app.handle(Event::Key(code.into()));
    }

    pub fn control(&mut self, letter: char) {
        self.app.handle(Event::Key(KeyEvent::new(KeyCode::Char(letter), KeyModifiers::CONTROL)));
    }

    pub fn type_text(&mut self, text: &str) {
        text.chars().for_each(|letter| self.press(KeyCode::Char(letter)));
    }

    pub fn send(&mut self, line: &str) {
        self.type_text(line);
        self.press(KeyCode::Enter);
    }
}
