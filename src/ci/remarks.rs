//! Which discussion a remark belongs to, and its passage there.

use std::collections::BTreeSet;

use super::acts::{Said, Source, Subject};
use super::branch::Branch;
use super::writers::Addresses;
use crate::actions::{Comment, Relayed};
use crate::document::{Entry, Evidence, Passage};
use crate::forge::Place;
use crate::panel::readable;
use crate::rules::State;
use crate::rules::mentions::{ALL, mentions};
use crate::text::{lines, one_line};

/// In bytes. GitLab allows a million characters.
const LONGEST: usize = 64 * 1024;

pub struct Remarks<'a> {
    pub branch: &'a Branch<'a>,
    pub addresses: Addresses<'a>,
    /// The paths of the pull request's discussions.
    pub paths: BTreeSet<String>,
    /// The one among them that is about its code.
    pub code_review: Option<String>,
}

impl Remarks<'_> {
    /// What is said on no line, or on code that has no review, is for every discussion.
    pub fn belongs(&self, said: &Said, path: &str, state: &State<'_>) -> bool {
        match said.subject.as_deref() {
            None => true,
            Some(Subject { card: Some(_), concern: Some(id), .. }) => state.concerns.get(id).is_some(),
            Some(Subject { place, .. }) if self.paths.contains(&place.path) => place.path == path,
            Some(_) => self.code_review.as_ref().is_none_or(|review| review == path),
        }
    }

    pub fn relayed(&self, said: &Said, path: &str) -> Relayed {
        let body = &said.comment.body;
        let mut text = body[..body.floor_char_boundary(LONGEST)].to_owned();
        if text.len() < body.len() {
            text += "\n\n(The rest is in the pull request.)";
        } else if said.comment.edited && said.source == Source::Page {
            text += "\n\n(Edited in the pull request, where other writers can edit it too.)";
        }
        let relayed = Relayed::new(said.id(), self.addresses.person(&said.comment.author), text);
        let Some(subject) = &said.subject else { return relayed };
        if subject.concern.is_some() && said.comment.id != subject.conversation {
            return Relayed { on: subject.concern.clone(), ..relayed };
        }
        match (subject.place.path == path).then(|| self.passage(&subject.place)).flatten() {
            Some(passage) => Relayed { passage: Some(passage), ..relayed },
            None => Relayed { code: Some(self.code(&subject.place)), ..relayed },
        }
    }

    fn passage(&self, place: &Place) -> Option<Passage> {
        let document = self.branch.as_written(self.branch.version_at(place)?, &place.path)?;
        Comment { line: place.line, ..Comment::default() }.passage(&document).ok()?
    }

    fn code(&self, place: &Place) -> Evidence {
        let quote = || {
            let snapshot = self.branch.repo().snapshot(Some(self.branch.version_at(place)?)).ok()?;
            // As for a reviewer, since the quote reaches them.
            let text = readable(&snapshot, &place.path).ok()?.ok()?;
            Some(one_line(lines(&text).nth(place.line?.checked_sub(1)?)?.text, 200))
        };
        let quote = quote().unwrap_or_default();
        Evidence { path: one_line(&place.path, 1000), line: place.line, quote, verified: true }
    }
}

/// Of the remarks that a participant's reply answers: whether this one asked them, or was merely read.
pub fn is_put_to(remark: &Entry, participant: &str) -> bool {
    remark.on.is_some() || !mentions(&remark.body, |name| name == ALL || name == participant).is_empty()
}
