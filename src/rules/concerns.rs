//! Concerns, and the other labelled lines of a comment.

use super::maps::HashMap;
use crate::document::Entry;
use crate::text::lines::{labelled, may_have_label, spoken_lines};
use crate::text::{digest, short_id};

pub const CONCERN: &str = "CONCERN";

#[derive(Debug, Clone)]
pub struct Concern<'a> {
    pub id: String,
    pub entry: &'a Entry,
    pub text: &'a str,
    pub resolved_by: Option<&'a Entry>,
}

impl Concern<'_> {
    pub fn is_open(&self) -> bool {
        self.resolved_by.is_none()
    }
}

#[derive(Debug, Clone, Default)]
pub struct Concerns<'a> {
    all: Vec<Concern<'a>>,
    places: HashMap<String, Vec<usize>>,
}

impl<'a> Concerns<'a> {
    /// Takes in a comment's concerns, and tells how many it has.
    pub(super) fn raise(&mut self, entry: &'a Entry) -> usize {
        let before = self.all.len();
        for (place, text) in labelled_lines(&entry.body, CONCERN).enumerate() {
            let id = short_id(&digest(&[&entry.id.nonce().to_string(), &place.to_string()]));
            self.places.entry(id.clone()).or_default().push(self.all.len());
            self.all.push(Concern { id, entry, text, resolved_by: None });
        }
        self.all.len() - before
    }

    /// A person resolves anyone's concern; a model or an agent only its own.
    pub(super) fn resolve(&mut self, by: &'a Entry, ids: &[String]) {
        for place in ids.iter().filter_map(|id| self.places.get(id)).flatten() {
            let concern = &mut self.all[*place];
            if by.author.is_person() || by.author.voter() == concern.entry.author.voter() {
                concern.resolved_by.get_or_insert(by);
            }
        }
    }

    pub fn all(&self) -> &[Concern<'a>] {
        &self.all
    }

    pub fn open(&self) -> impl Iterator<Item = &Concern<'a>> {
        self.all.iter().filter(|concern| concern.is_open())
    }

    /// People's open concerns.
    pub fn blocking(&self) -> impl Iterator<Item = &Concern<'a>> {
        self.open().filter(|concern| concern.entry.author.is_person())
    }

    pub fn open_by<'s>(&'s self, participant: &'s str) -> impl Iterator<Item = &'s Concern<'a>> {
        self.open().filter(move |concern| concern.entry.author.is_participant(participant))
    }
}

/// The text of each line that starts with `LABEL:`, also in a list, but not in a quote or code.
pub fn labelled_lines<'a>(body: &'a str, label: &'a str) -> impl Iterator<Item = &'a str> {
    spoken_lines(if may_have_label(body, label) { body } else { "" }).filter_map(move |line| {
        let line = line.text.trim_start();
        let item = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet));
        labelled(item.unwrap_or(line), label).filter(|text| !text.is_empty())
    })
}
