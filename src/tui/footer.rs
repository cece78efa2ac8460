//! The screen's last row: what helps most just now.

use super::app::{App, Sheet};
use super::live::spinner;
use super::request::commands;
use super::stepper::{CHOICES, Stepper};
use super::style::{ACCENT, DIM, PLAIN, WARNING};
use super::wrap::Styled;
use crate::actions::slash;
use crate::text::one_line;

fn keys(start: Styled, keys: &[(&str, &str)]) -> Styled {
    keys.iter().fold(start, |line, (key, what)| line.with(PLAIN, key).with(DIM, format!(" {what}  ")))
}

impl App {
    /// A question, completions, the running command, or the next step and keys.
    pub(super) fn footer(&self, width: usize) -> Styled {
        if self.search.is_some() {
            return keys(Styled::default(), &[("Up, Down", "choose"), ("Enter", "show"), ("Esc", "back")]);
        }
        if self.is_showing(Sheet::Ready) {
            return keys(Styled::new(WARNING, "Vote READY?  "), &[("y", "yes"), ("n", "no")]);
        }
        let stepper = self.stepper.as_ref().filter(|_| self.sheet.is_none());
        let id = stepper.and_then(Stepper::id);
        let typed = self.editor.text();
        if let Some(choice) =
            id.and_then(|id| CHOICES.iter().find(|choice| typed.starts_with(&choice.line(id))))
        {
            return keys(
                Styled::new(ACCENT, format!("{}  ", choice.prompt)),
                &[("Enter", "send"), ("Esc", "cancel")],
            );
        }
        if let Some(help) = self.typing_help() {
            return help;
        }
        if self.sheet.is_some() {
            return keys(Styled::default(), &[("Esc", "back"), ("Up, Down, PgUp, PgDn", "scroll")]);
        }
        if let Some((sent, began)) = self.queue.all.iter().find_map(|sent| Some((sent, sent.began?))) {
            let waiting = self.queue.all.iter().filter(|sent| sent.began.is_none()).count();
            let waiting = if waiting > 0 { format!(", {waiting} waiting") } else { String::new() };
            let running = Styled::new(ACCENT, format!("{} {}", spinner(began), one_line(&sent.typed, 24)))
                .with(DIM, format!(" {} s{waiting}  ", began.elapsed().as_secs()));
            let can_stop = sent.runs_alone() && stepper.is_none();
            return keys(running, if can_stop { &[("Esc", "stop")] } else { &[] });
        }
        match stepper {
            Some(_) if !typed.is_empty() => keys(Styled::default(), &[("Enter", "send"), ("Esc", "clear")]),
            Some(_) if id.is_some() => stepper_keys(width),
            Some(_) => keys(self.next_step_key(), &[("Esc", "back")]),
            None => {
                let has_concerns = self.shown().is_some_and(|shown| !shown.open.is_empty());
                let third = if has_concerns { ("F3", "concerns") } else { ("Ctrl+O", "find") };
                keys(self.next_step_key(), &[("F1", "help"), ("F2", "status"), third, ("Ctrl+C", "quit")])
            }
        }
    }

    /// The options for the word being typed, or else the command's usage.
    fn typing_help(&self) -> Option<Styled> {
        let (_, options) = self.completions();
        let command = match &options[..] {
            [only] if only.starts_with('/') => only,
            [] => self.editor.text().split(' ').next().unwrap_or_default(),
            _ => "",
        };
        if let Some((_, usage, about)) = commands().find(|(name, ..)| *name == command) {
            return Some(Styled::new(ACCENT, usage).with(DIM, format!("  {about}")));
        }
        let listed = options[..options.len().min(50)].join(" ");
        (!options.is_empty()).then(|| Styled::new(PLAIN, "Tab ").with(ACCENT, listed))
    }

    fn next_step_key(&self) -> Styled {
        let next =
            self.next_step().and_then(|step| Some(slash::typed(step)? + step.text.unwrap_or_default()));
        next.map(|next| Styled::new(PLAIN, "Tab ").with(ACCENT, format!("{next}  "))).unwrap_or_default()
    }
}

/// A narrow screen gets them closely set.
fn stepper_keys(width: usize) -> Styled {
    let choices = |gap: &str| {
        CHOICES.iter().fold(Styled::default(), |line, choice| {
            line.with(PLAIN, choice.key.to_string()).with(DIM, format!(" {}{gap}", choice.name))
        })
    };
    let all = keys(choices("  "), &[("t", "turn"), ("←→", "step"), ("Esc", "back")]);
    if all.width() <= width { all } else { choices(" ").with(PLAIN, "←→ Esc") }
}
