//! Completing commands, names, votes, concerns and files.

use super::app::App;
use super::request::commands;
use crate::actions::slash;
use crate::rules::mentions::ALL;

impl App {
    /// The word before the cursor, and what it could become.
    pub(super) fn completions(&self) -> (&str, Vec<String>) {
        let typed = self.editor.before_cursor();
        let (before, word) = typed.split_at(typed.trim_end_matches(|c: char| !c.is_whitespace()).len());
        let status = self.shown().map(|shown| &shown.status);
        let mut options: Vec<String> = match before {
            "" if word.starts_with('/') => commands().map(|(name, ..)| name.to_owned()).collect(),
            _ if word.starts_with('@') => {
                let roster = status.map_or(&[][..], |status| &status.metadata.participants);
                let others = self.words.participants.iter().filter(|name| !roster.contains(name));
                roster
                    .iter()
                    .chain(others)
                    .map(String::as_str)
                    .chain([ALL])
                    .map(|name| format!("@{name}"))
                    .collect()
            }
            "/vote " => ["ready", "changes", "reject"].map(str::to_owned).to_vec(),
            "/resolve " => {
                let concerns = status.into_iter().flat_map(|status| &status.concerns);
                concerns.filter(|concern| concern.open).map(|concern| concern.id.clone()).collect()
            }
            "/open " => self.words.documents.clone(),
            _ => Vec::new(),
        };
        options.retain(|option| option.starts_with(word));
        (word, options)
    }

    /// Types what the options have in common, or else the first. On an empty line, types the next step.
    pub(super) fn complete(&mut self) {
        let rest = if self.editor.text().is_empty() {
            self.next_step().and_then(slash::typed)
        } else {
            let (word, options) = self.completions();
            options.first().map(|first| {
                let mut ends =
                    (word.len() + 1..=first.len()).rev().filter(|end| first.is_char_boundary(*end));
                match ends.find(|end| options.iter().all(|option| option.starts_with(&first[..*end]))) {
                    Some(end) if options.len() > 1 => first[word.len()..end].to_owned(),
                    _ => format!("{} ", &first[word.len()..]),
                }
            })
        };
        self.editor.insert(&rest.unwrap_or_default());
    }
}
