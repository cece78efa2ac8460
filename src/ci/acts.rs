//! What has been said on the forge by those who may speak: remarks, commands and reviews, in order.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use super::commands::{self, Asked};
use super::marker::{Posted, is_marked};
use super::record::Record;
use super::writers::Writers;
use crate::actions::{Action, Command};
use crate::document::{Author, Entry, Id, Settlement};
use crate::error::Result;
use crate::forge::{Comment, Conversation, Place, Pull, Review, ReviewState, Talk};
use crate::text::clean;
use crate::text::secrets::mask;

/// Starts the record's key for a conversation that someone has resolved.
const RESOLVED: &str = "resolved";
const NO_REASON: &str = "Resolved its conversation in the pull request.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Description,
    Page,
    Review,
    Inline,
    /// No text: a conversation was marked as resolved.
    Resolution,
}

/// What a conversation is about.
pub struct Subject {
    /// Its first comment's id.
    pub conversation: u64,
    pub place: Place,
    pub concern: Option<String>,
    /// The tool's comment that states the concern. None where a person has raised it there.
    pub card: Option<String>,
}

#[derive(Clone)]
pub struct Said {
    /// Tells it from all else in the pull request.
    pub key: String,
    pub source: Source,
    pub comment: Comment,
    pub subject: Option<Rc<Subject>>,
    pub is_by_writer: bool,
}

/// One that no job has dealt with yet.
pub struct PostedCommand {
    pub said: Said,
    pub asked: Asked,
}

pub enum Act {
    Remark(Said),
    Command(PostedCommand),
    /// A reviewer's latest approval or request for changes.
    Review(Review),
}

#[derive(Default)]
pub struct Acts {
    pub all: Vec<Act>,
    /// The keys of what people without write access have said.
    pub passed_over: BTreeSet<String>,
    /// The conversation under which each concern is discussed, by its id.
    pub concerns: HashMap<String, u64>,
}

pub struct Reader<'r, 'w> {
    pub writers: &'r mut Writers<'w>,
    pub pull: &'r Pull,
    pub record: &'r Record,
    /// The id of someone who may not set others' objections aside.
    pub proposer: Option<i64>,
    pub acts: Acts,
}

impl Said {
    fn new(source: Source, comment: &Comment, subject: Option<&Rc<Subject>>) -> Self {
        let key = format!("{source:?} {}", comment.id).to_lowercase();
        // A secret can be deleted from the pull request, and never from the branch's history.
        let comment = Comment { body: mask(&comment.body), ..comment.clone() };
        Self { key, source, comment, subject: subject.cloned(), is_by_writer: false }
    }

    /// That of its entry. An edit makes it another remark.
    pub fn id(&self) -> Id {
        Id::derived(&["remark", &self.key, &clean(&self.comment.body)])
    }

    /// The record's key for its command.
    pub fn done(&self) -> String {
        format!("{} done", self.key)
    }
}

impl PostedCommand {
    pub fn command(&self) -> Option<&Command> {
        match &self.asked {
            Asked::Command(command, _) => Some(command),
            _ => None,
        }
    }

    pub fn is_written(&self) -> bool {
        self.said.source != Source::Resolution
    }
}

impl Acts {
    pub fn commands(&self) -> impl Iterator<Item = &PostedCommand> {
        self.all.iter().filter_map(|act| if let Act::Command(posted) = act { Some(posted) } else { None })
    }

    pub fn reviews(&self) -> impl Iterator<Item = &Review> {
        self.all.iter().filter_map(|act| if let Act::Review(review) = act { Some(review) } else { None })
    }

    pub fn remarks(&self) -> impl Iterator<Item = &Said> {
        self.all.iter().filter_map(|act| if let Act::Remark(said) = act { Some(said) } else { None })
    }
}

/// Lets a conversation that was opened again be resolved again.
pub fn forget_resolutions(record: &mut Record, talk: &Talk) {
    let open = talk.conversations.iter().filter(|conversation| !conversation.is_resolved);
    let open: BTreeSet<String> = open.map(|conversation| conversation.first.id.to_string()).collect();
    record.heard.retain(|key| {
        !(key.starts_with(RESOLVED) && key.split(' ').nth(1).is_some_and(|id| open.contains(id)))
    });
}

impl Reader<'_, '_> {
    pub fn read(mut self, number: u64, talk: &Talk, posted: &Posted<'_>) -> Result<Acts> {
        let Pull { author, description, .. } = self.pull.clone();
        let created = jiff::Timestamp::MIN;
        let description = Comment { id: number, author, body: description, created, edited: false };
        self.hear(Said::new(Source::Description, &description, None), true)?;
        for comment in &talk.comments {
            self.hear(Said::new(Source::Page, comment, None), true)?;
        }
        for conversation in &talk.conversations {
            self.read_conversation(conversation, posted)?;
        }
        let votes = talk.reviews.iter().filter(|review| review.state != ReviewState::Commented);
        let latest: BTreeMap<i64, &Review> = votes.map(|review| (review.comment.author.id, review)).collect();
        for review in &talk.reviews {
            let is_latest = latest
                .get(&review.comment.author.id)
                .is_some_and(|last| last.comment.id == review.comment.id);
            let is_vote = is_latest && review.state != ReviewState::Dismissed;
            // An approval's words stand or fall with it.
            let is_remark =
                !is_vote && matches!(review.state, ReviewState::Commented | ReviewState::ChangesRequested);
            self.hear(Said::new(Source::Review, &review.comment, None), is_remark)?;
            if is_vote && self.writers.include(&review.comment.author)? {
                self.acts.all.push(Act::Review(review.clone()));
            }
        }
        // The sort is stable: within a second, a review's inline comments stay ahead of its vote.
        self.acts.all.sort_by_key(|act| match act {
            Act::Remark(said) | Act::Command(PostedCommand { said, .. }) => said.comment.created,
            Act::Review(review) => review.comment.created,
        });
        Ok(self.acts)
    }

    fn read_conversation(&mut self, conversation: &Conversation, posted: &Posted<'_>) -> Result<()> {
        let stated = posted.concerns.get(&conversation.first.id);
        let raised = || {
            let first = Said::new(Source::Inline, &conversation.first, None);
            let entry = Entry { id: first.id(), ..Entry::new(Author::tool(), "", "") };
            let entry = entry.with_body(&first.comment.body).with_typed_concerns();
            (entry.concerns.len() == 1).then(|| entry.concern_id(0))
        };
        let subject = Rc::new(Subject {
            conversation: conversation.first.id,
            place: conversation.place.clone(),
            concern: stated.map(|(id, _)| (*id).to_owned()).or_else(raised),
            card: stated.map(|(_, card)| card.body.clone()),
        });
        self.acts.concerns.extend(subject.concern.clone().map(|id| (id, subject.conversation)));
        for comment in conversation.comments() {
            self.hear(Said::new(Source::Inline, comment, Some(&subject)), true)?;
        }
        let resolver = conversation.resolver.as_ref().filter(|_| conversation.is_resolved);
        let (Some(resolver), Some(concern)) = (resolver, &subject.concern) else { return Ok(()) };
        let last = conversation.replies.last().unwrap_or(&conversation.first);
        let said = Said {
            key: format!("{RESOLVED} {} {}", subject.conversation, resolver.id),
            is_by_writer: true,
            ..Said::new(
                Source::Resolution,
                &Comment { author: resolver.clone(), ..last.clone() },
                Some(&subject),
            )
        };
        if self.record.heard.contains(&said.done()) || !self.writers.include(resolver)? {
            return Ok(());
        }
        let is_reason = |reply: &&Comment| {
            reply.author.id == resolver.id
                && !is_marked(&reply.body)
                && !reply.body.trim_start().starts_with('/')
        };
        let reason = match conversation.replies.iter().rfind(is_reason) {
            // Without a reason, only one's own concern can be resolved.
            _ if self.proposer == Some(resolver.id) => "",
            reply => reply.map_or(NO_REASON, |reply| &reply.body),
        };
        let command = Command::Act(Action::Resolve(vec![concern.clone()], Settlement::Fixed), mask(reason));
        self.acts
            .all
            .push(Act::Command(PostedCommand { said, asked: Asked::Command(Box::new(command), None) }));
        Ok(())
    }

    fn hear(&mut self, mut said: Said, may_be_remark: bool) -> Result<()> {
        let Comment { id, author, body, edited, .. } = &said.comment;
        if clean(body).is_empty() || is_marked(body) || self.record.heard.contains(&said.key) {
            return Ok(());
        }
        let concern = said.subject.as_ref().and_then(|subject| subject.concern.as_deref());
        let asked = commands::read(body, concern).filter(|_| said.source != Source::Description);
        let is_remark = may_be_remark && matches!(asked, None | Some(Asked::Misplaced(_)));
        let is_done = match said.source {
            Source::Page => *id <= self.record.last_comment,
            _ => self.record.heard.contains(&said.done()),
        };
        let asked = asked.filter(|_| !is_done);
        if asked.is_none() && !is_remark {
            return Ok(());
        }
        said.is_by_writer = self.writers.include(author)?;
        let is_reply = said.subject.as_ref().is_some_and(|subject| subject.conversation != *id);
        let is_authors = author.id == self.pull.author.id && (is_reply || said.source == Source::Description);
        if is_remark && (said.is_by_writer || is_authors) {
            self.acts.all.push(Act::Remark(said.clone()));
        } else if !said.is_by_writer {
            self.acts.passed_over.insert(said.key.clone());
        }
        if let Some(asked) = asked.filter(|_| said.is_by_writer) {
            let asked = commands::allow(asked, *edited, self.proposer == Some(author.id));
            self.acts.all.push(Act::Command(PostedCommand { said, asked }));
        }
        Ok(())
    }
}
