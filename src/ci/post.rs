//! Posting what waits, each thing once, in few enough requests for any forge's rate limit.

use std::collections::BTreeMap;

use super::defuse;
use super::inline::Placer;
use super::lock::JobLock;
use super::log::log;
use super::marker::{ON, Posted, UNPLACED, is_marked, marked};
use super::record::Post;
use crate::error::Result;
use crate::forge::{Conversation, Forge, Inline, NewReview, Talk};
use crate::text::plural;

/// In bytes, with room for a marker. GitHub's limit, the lowest, is 65,536 characters.
pub const LIMIT: usize = 60_000;
/// Each may be resolved too, and GitHub takes 80 writes a minute. Further answers go on the page.
const REPLIES: usize = 25;

/// The text of one comment, and the keys of the posts in it.
#[derive(Default)]
struct Batch {
    keys: Vec<String>,
    text: String,
    /// In bytes, with its keys.
    size: usize,
    /// On the page: the conversation that its last post is about.
    about: Option<u64>,
}

impl Batch {
    fn has_room_for(&self, text: &str) -> bool {
        self.size + text.len() < LIMIT
    }

    fn add(&mut self, key: &str, text: &str) {
        self.keys.push(key.to_owned());
        self.text.extend([if self.text.is_empty() { "" } else { "\n\n" }, text]);
        self.size += key.len() + text.len() + 3;
    }

    fn body(&self) -> String {
        marked(&self.keys, &self.text)
    }
}

pub struct Poster<'a> {
    pub forge: &'a dyn Forge,
    pub lock: &'a JobLock<'a>,
    pub talk: &'a Talk,
    pub posted: &'a Posted<'a>,
    pub placer: &'a Placer<'a>,
}

impl Poster<'_> {
    /// `comments` are the new concerns, each with its id. They and the page's posts make one review.
    pub fn post(&self, outbox: &[Post], comments: Vec<(String, Inline)>) -> Result<()> {
        let waiting: Vec<&Post> = outbox.iter().filter(|post| !self.posted.has(&post.key)).collect();
        if waiting.is_empty() && comments.is_empty() {
            return Ok(());
        }
        self.lock.take()?;
        let mut page = self.reply(&waiting)?;
        let review = (!comments.is_empty()).then(|| page.pop().unwrap_or_default());
        page.iter().try_for_each(|batch| self.forge.write_comment(None, &batch.body()))?;
        let Some(mut batch) = review else { return Ok(()) };
        let (ids, comments): (Vec<String>, Vec<Inline>) = comments.into_iter().unzip();
        let concerns = plural(ids.len(), "concern");
        let invitation =
            format!("**{concerns} in this review.** Reply under one, and whoever raised it answers.");
        let body = marked(
            &[batch.keys.clone(), vec!["review".to_owned()]].concat(),
            [&*batch.text, &invitation].join("\n\n").trim(),
        );
        if self.forge.post_review(&NewReview { commit: self.placer.commit.to_string(), body, comments })? {
            return Ok(());
        }
        batch.add(
            "review",
            &format!("The forge has refused the lines of {concerns}. The summary has them in full."),
        );
        batch.keys.extend(ids.iter().map(|id| format!("{UNPLACED}{id}")));
        self.forge.write_comment(None, &batch.body())
    }

    /// Posts those that go under a conversation, and returns the others.
    fn reply(&self, posts: &[&Post]) -> Result<Vec<Batch>> {
        let conversations: BTreeMap<u64, &Conversation> = self
            .talk
            .conversations
            .iter()
            .map(|conversation| (conversation.first.id, conversation))
            .collect();
        let mut replies: BTreeMap<u64, Batch> = BTreeMap::new();
        let mut page: Vec<Batch> = Vec::new();
        for post in posts {
            let conversation = post.under.and_then(|id| conversations.get(&id));
            let has_room = |conversation: &&&Conversation| match replies.get(&conversation.first.id) {
                Some(reply) => reply.has_room_for(&post.text),
                None => replies.len() < REPLIES && self.placer.takes_replies(&conversation.place),
            };
            if let Some(conversation) = conversation.filter(has_room) {
                let reply = replies.entry(conversation.first.id).or_default();
                reply
                    .keys
                    .extend(post.on.iter().filter(|_| reply.text.is_empty()).map(|id| format!("{ON}{id}")));
                reply.add(&post.key, &post.text);
                // First, since the reply is what tells the next job that all this is done.
                if post.resolves && !conversation.is_resolved {
                    self.forge.resolve(conversation).unwrap_or_else(|error| log(&error.to_string()));
                }
                continue;
            }
            put_on_page(&mut page, post, conversation.copied());
        }
        let replies: Vec<_> = replies.iter().map(|(id, reply)| (conversations[id], reply)).collect();
        let bodies: Vec<_> =
            replies.iter().map(|(conversation, reply)| (*conversation, reply.body())).collect();
        let taken = if bodies.is_empty() { Vec::new() } else { self.forge.reply(&bodies)? };
        for ((conversation, reply), _) in replies.iter().zip(taken).filter(|(_, is_taken)| !is_taken) {
            for post in posts.iter().filter(|post| reply.keys.contains(&post.key)) {
                put_on_page(&mut page, post, Some(conversation));
            }
        }
        Ok(page)
    }
}

fn put_on_page(page: &mut Vec<Batch>, post: &Post, conversation: Option<&Conversation>) {
    let lead = |Conversation { url, first, .. }: &Conversation| {
        let opening = first.body.lines().find(|line| !is_marked(line) && !line.trim().is_empty());
        format!("In [this conversation]({url}): {}\n\n", defuse::sentence(opening.unwrap_or_default(), 200))
    };
    let in_full = format!("{}{}", conversation.map(lead).unwrap_or_default(), post.text);
    let mut batch = page.pop_if(|last| last.has_room_for(&in_full)).unwrap_or_default();
    let about = conversation.map(|conversation| conversation.first.id);
    batch.add(&post.key, if batch.about == about { &post.text } else { &in_full });
    batch.about = about;
    page.push(batch);
}
