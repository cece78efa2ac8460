//! Completing commands, names, votes, concerns and files.

use super::app::App;
use super::request::commands;
use crate::actions::slash;
use crate::document::Settlement;
use crate::document::settings::is_address;
use crate::rules::mentions::ALL;
use crate::rules::template::CLOSED_STATUSES;
use crate::text::is_short_id;

impl App {
    /// The word before the cursor, and what it could become.
    pub(super) fn completions(&self) -> (&str, Vec<String>) {
        let typed = self.editor.before_cursor();
        let (before, word) = typed.split_at(typed.trim_end_matches(|c: char| !c.is_whitespace()).len());
        let mut options: Vec<String> = match before {
            "" if word.starts_with('/') => commands().map(|(name, ..)| name.to_owned()).collect(),
            _ if word.starts_with('@') => self.names().into_iter().map(|name| format!("@{name}")).collect(),
            _ if before.starts_with('/') => {
                self.arguments(&before.split_whitespace().collect::<Vec<_>>(), word)
            }
            _ => Vec::new(),
        };
        options.retain(|option| option.starts_with(word));
        (word, options)
    }

    /// The roster's participants first, then the people, then the other participants.
    fn names(&self) -> Vec<&str> {
        let (roster, people) = self
            .shown()
            .map_or((&[][..], &[][..]), |shown| (&shown.status.metadata.participants, &shown.people));
        let others =
            self.words.participants.iter().filter(|name| !roster.contains(name) && !people.contains(name));
        let participants = roster.iter().filter(|name| !is_address(name));
        participants.chain(people).chain(others).map(String::as_str).chain([ALL]).collect()
    }

    /// What may follow these words of a command. Flags are offered once `word` starts like one.
    fn arguments(&self, before: &[&str], word: &str) -> Vec<String> {
        let owned = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect();
        let problems = self.shown().into_iter().flat_map(|shown| &shown.status.problems);
        let ids = problems.map(|problem| problem.lead.id.clone()).filter(|id| !before.contains(&id.as_str()));
        let are_ids = |words: &[&str]| words.iter().all(|word| is_short_id(word));
        let is_flag = word.starts_with('-');
        match before {
            ["/vote"] => owned(&["ready", "changes", "reject"]),
            ["/close"] => owned(&CLOSED_STATUSES),
            ["/resolve", .., "--as"] => owned(&Settlement::ALL.map(Settlement::word)),
            ["/resolve", named @ ..] if is_flag && are_ids(named) => owned(&["--as"]),
            ["/resolve" | "/revise" | "/concerns"] | ["/comment", .., "--on"] => ids.collect(),
            ["/resolve" | "/revise", named @ ..] if !word.is_empty() && are_ids(named) => ids.collect(),
            ["/comment", ..] if is_flag => owned(&["--on", "--concern", "--line", "--quote"]),
            ["/open", ..] if is_flag => owned(&["--reviewer", "--supersedes"]),
            ["/close", ..] if is_flag => owned(&["--by"]),
            ["/open"] => self.words.documents.clone(),
            _ => Vec::new(),
        }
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
