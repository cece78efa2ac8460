//! The hidden first line by which a job knows what the tool has posted already.

use std::collections::{HashMap, HashSet};

use crate::forge::{Comment, Conversation, Talk};

const START: &str = "<!-- git-discuss ";
pub const SUMMARY: &str = "summary";
/// Each of these is followed by a concern's id: its own comment, a reply under it, and a place that was refused.
pub const CONCERN: &str = "concern=";
pub const ON: &str = "on=";
pub const UNPLACED: &str = "unplaced=";

pub fn marked(keys: &[String], text: &str) -> String {
    format!("{START}{} -->\n{text}", keys.join(" "))
}

/// Whoever wrote it, such a comment is not a person's word.
pub fn is_marked(body: &str) -> bool {
    body.trim_start().starts_with(START)
}

/// What the tool's own accounts have posted. A marker means nothing in another's comment.
#[derive(Default)]
pub struct Posted<'a> {
    /// The one that this job can edit.
    pub summary: Option<&'a Comment>,
    keys: HashSet<&'a str>,
    /// By a concern's id.
    pub conversations: HashMap<&'a str, &'a Conversation>,
    /// By a conversation's first comment: the id of its concern, and the comment that states it.
    pub concerns: HashMap<u64, (&'a str, &'a Comment)>,
}

impl<'a> Posted<'a> {
    /// `accounts` are the job's own, then the earlier ones.
    pub fn of(talk: &'a Talk, accounts: &[String]) -> Self {
        let keys = |comment: &'a Comment| {
            let is_own = accounts.iter().any(|login| login.eq_ignore_ascii_case(&comment.author.login));
            let marker = comment.body.strip_prefix(START).and_then(|rest| rest.split_once(" -->"));
            marker.filter(|_| is_own).into_iter().flat_map(|(keys, _)| keys.split(' '))
        };
        let is_summary = |comment: &&'a Comment| {
            Some(&comment.author.login) == accounts.first() && keys(comment).eq([SUMMARY])
        };
        let mut posted = Self { summary: talk.comments.iter().find(is_summary), ..Self::default() };
        let reviews = talk.reviews.iter().map(|review| &review.comment);
        let inline = talk.conversations.iter().flat_map(Conversation::comments);
        posted.keys = talk.comments.iter().chain(reviews).chain(inline).flat_map(keys).collect();
        // Gitea starts a new conversation for a reply to a line that has changed, so replies count too.
        for kind in [CONCERN, ON] {
            for conversation in &talk.conversations {
                let named = |comment: &'a Comment| {
                    Some((keys(comment).find_map(|key| key.strip_prefix(kind))?, comment))
                };
                let Some((id, comment)) = conversation.comments().find_map(named) else { continue };
                let first = posted.conversations.entry(id).or_insert(conversation).first.id;
                let stated = posted.concerns.get(&first).map_or((id, comment), |stated| *stated);
                posted.concerns.entry(conversation.first.id).or_insert(stated);
            }
        }
        posted
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains(key)
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }
}
