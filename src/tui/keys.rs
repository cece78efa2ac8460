//! What each key does.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::app::{App, Search, Sheet};
use super::editor::Editor;
use super::notice;
use super::stepper::CHOICES;

const NONE: KeyModifiers = KeyModifiers::NONE;
const CONTROL: KeyModifiers = KeyModifiers::CONTROL;
const ALT: KeyModifiers = KeyModifiers::ALT;

impl App {
    pub fn handle(&mut self, event: Event) {
        match (event, &mut self.search) {
            (Event::Key(key), _) if key.kind == KeyEventKind::Release => {}
            (Event::Key(key), Some(_)) => self.press_in_search(key),
            (Event::Key(key), None) => self.press_anywhere(key),
            (Event::Paste(text), Some(search)) => {
                search.editor.insert(&text);
                self.narrow();
            }
            (Event::Paste(text), None) => {
                self.sheet.take_if(|(sheet, _)| *sheet == Sheet::Ready);
                self.editor.insert(&text);
            }
            _ => {}
        }
    }

    fn press_anywhere(&mut self, key: KeyEvent) {
        let is_taken = if self.is_showing(Sheet::Ready) {
            self.press_before_ready(key)
        } else {
            self.sheet.is_none() && self.press_in_stepper(key)
        };
        if !is_taken {
            self.press(key);
        }
    }

    /// Takes all keys but those that scroll.
    fn press_before_ready(&mut self, key: KeyEvent) -> bool {
        match (key.code, key.modifiers - KeyModifiers::SHIFT) {
            (KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown, NONE) => return false,
            (KeyCode::Char('y' | 'Y'), NONE) => self.send(),
            (KeyCode::Char('n' | 'N') | KeyCode::Esc, NONE) | (KeyCode::Char('c'), CONTROL) => {
                self.sheet = None
            }
            _ => {}
        }
        true
    }

    /// Tells whether the key was the stepper's. Letters are, until a line is begun.
    fn press_in_stepper(&mut self, key: KeyEvent) -> bool {
        let (Some(stepper), Some((_, Ok(shown)))) = (&mut self.stepper, &self.loaded) else { return false };
        let is_empty = self.editor.text().is_empty();
        match (key.code, key.modifiers) {
            (KeyCode::Esc, _) | (KeyCode::Char('c'), CONTROL) if !is_empty => drop(self.editor.take()),
            (KeyCode::Esc | KeyCode::F(3), _) | (KeyCode::Char('c'), CONTROL) => self.stepper = None,
            _ if !is_empty || self.question.is_some() => return false,
            (KeyCode::Right | KeyCode::Char('n' | ' '), NONE) => stepper.step(&shown.open, 1),
            (KeyCode::Left | KeyCode::Char('p'), NONE) => stepper.step(&shown.open, -1),
            (KeyCode::Char('t'), NONE) => self.editor.insert("/turn "),
            (KeyCode::Char(typed), NONE | KeyModifiers::SHIFT) if typed.is_alphanumeric() => {
                let choice = CHOICES.iter().find(|choice| choice.key == typed).zip(stepper.id());
                self.editor.insert(&choice.map(|(choice, id)| choice.line(id)).unwrap_or_default());
            }
            _ => return false,
        }
        true
    }

    fn press(&mut self, key: KeyEvent) {
        let (is_empty, is_covered) = (self.editor.text().is_empty(), self.sheet.is_some());
        let is_calling = self.queue.speaker().is_some_and(|sent| !sent.cancel.is_cancelled());
        let below = self.stepper.as_mut().map_or(&mut self.thread, |stepper| &mut stepper.pane);
        let pane = self.sheet.as_mut().map_or(below, |(_, pane)| pane);
        match (key.code, key.modifiers) {
            (KeyCode::Enter, NONE) => self.send(),
            (KeyCode::Enter, _) | (KeyCode::Char('j'), CONTROL) => self.editor.insert("\n"),
            (KeyCode::Tab, _) => self.complete(),
            (KeyCode::Char('r'), CONTROL) => self.editor.recall(),

            (KeyCode::Char('n'), CONTROL) | (KeyCode::Down, ALT) => self.select(self.list.neighbour(1)),
            (KeyCode::Char('p'), CONTROL) | (KeyCode::Up, ALT) => self.select(self.list.neighbour(-1)),
            (KeyCode::Char('o'), CONTROL) => {
                (self.sheet, self.stepper) = (None, None);
                self.search = Some(Search { editor: Editor::default(), origin: self.list.selected.clone() });
            }

            (KeyCode::Up, _) => pane.scroll(-1),
            (KeyCode::Down, _) => pane.scroll(1),
            (KeyCode::PageUp, _) => pane.turn_pages(-1),
            (KeyCode::PageDown, _) => pane.turn_pages(1),
            (KeyCode::Home, held) if is_empty || held == CONTROL => pane.go_to_start(),
            (KeyCode::End, held) if is_empty || held == CONTROL => pane.go_to_end(),
            (KeyCode::F(1), _) => self.toggle(Sheet::Help),
            (KeyCode::F(2), _) => self.toggle(Sheet::Status),
            (KeyCode::F(3), _) => {
                let failed = self.step_through("").err();
                self.notices.extend(failed.iter().map(notice::of_error));
            }
            (KeyCode::Char('l'), CONTROL) => self.wants_repaint = true,

            (KeyCode::Esc, _) | (KeyCode::Char('c'), CONTROL) if is_covered => self.sheet = None,
            (KeyCode::Esc, _) | (KeyCode::Char('c'), CONTROL) if is_calling => self.stop(|_| true),
            (KeyCode::Esc, _) => self.notices.clear(),
            (KeyCode::Char('c' | 'd'), CONTROL) if is_empty => self.is_quitting = true,
            (KeyCode::Char('c'), CONTROL) => drop(self.editor.take()),
            _ => edit(&mut self.editor, key),
        }
    }

    fn press_in_search(&mut self, key: KeyEvent) {
        match (key.code, key.modifiers) {
            (KeyCode::Down, _) | (KeyCode::Char('n'), CONTROL) => self.select(self.list.neighbour(1)),
            (KeyCode::Up, _) | (KeyCode::Char('p'), CONTROL) => self.select(self.list.neighbour(-1)),
            (KeyCode::PageDown, _) => self.select(self.list.neighbour(10)),
            (KeyCode::PageUp, _) => self.select(self.list.neighbour(-10)),
            (KeyCode::Enter | KeyCode::Esc, _) | (KeyCode::Char('c' | 'o'), CONTROL) => {
                let origin = self.search.take().and_then(|search| search.origin);
                self.list.search("");
                self.select(origin.filter(|_| key.code != KeyCode::Enter));
            }
            _ => {
                self.search.iter_mut().for_each(|search| edit(&mut search.editor, key));
                self.narrow();
            }
        }
    }

    fn narrow(&mut self) {
        self.list.search(self.search.as_ref().map_or("", |search| search.editor.text()));
        self.select(self.list.neighbour(0));
    }
}

fn edit(editor: &mut Editor, key: KeyEvent) {
    match (key.code, key.modifiers - KeyModifiers::SHIFT) {
        (KeyCode::Left, CONTROL | ALT) | (KeyCode::Char('b'), ALT) => editor.move_to(Editor::word_start),
        (KeyCode::Right, CONTROL | ALT) | (KeyCode::Char('f'), ALT) => editor.move_to(Editor::word_end),
        (KeyCode::Left, _) | (KeyCode::Char('b'), CONTROL) => editor.move_to(Editor::left),
        (KeyCode::Right, _) | (KeyCode::Char('f'), CONTROL) => editor.move_to(Editor::right),
        (KeyCode::Home, _) | (KeyCode::Char('a'), CONTROL) => editor.move_to(Editor::line_start),
        (KeyCode::End, _) | (KeyCode::Char('e'), CONTROL) => editor.move_to(Editor::line_end),
        (KeyCode::Backspace, CONTROL | ALT) | (KeyCode::Char('w'), CONTROL) => {
            editor.delete_to(Editor::word_start)
        }
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), CONTROL) => editor.delete_to(Editor::left),
        (KeyCode::Delete, _) | (KeyCode::Char('d'), CONTROL) => editor.delete_to(Editor::right),
        (KeyCode::Char('u'), CONTROL) => editor.delete_to(Editor::line_start),
        (KeyCode::Char('k'), CONTROL) => editor.delete_to(Editor::line_end),
        // Windows reports AltGr, which types `@` on many keyboards, as Ctrl and Alt.
        (KeyCode::Char(typed), held) if held == NONE || held == CONTROL | ALT => {
            editor.insert(typed.encode_utf8(&mut [0; 4]));
        }
        _ => {}
    }
}
