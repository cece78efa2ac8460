//! What people with write access have said on the forge: commands in comments, and reviews.

use std::collections::{BTreeMap, BTreeSet};

use crate::actions::{Action, Command, slash};
use crate::error::{Error, Result};
use crate::forge::{Comment, Forge, Review, ReviewState, User};
use crate::repo::is_markdown;

/// A command that no job has dealt with yet.
pub struct PostedCommand {
    pub comment: Comment,
    /// The end of a path, where it is for one discussion only.
    file: Option<String>,
    /// An error where it is refused.
    pub command: Result<Command>,
}

pub struct Acts {
    pub commands: Vec<PostedCommand>,
    /// Each reviewer's latest review.
    pub reviews: Vec<Review>,
}

/// Asks the forge once for each user.
pub struct Writers<'a> {
    forge: &'a dyn Forge,
    known: BTreeMap<i64, bool>,
}

impl<'a> Writers<'a> {
    pub fn new(forge: &'a dyn Forge) -> Self {
        Self { forge, known: BTreeMap::new() }
    }

    pub fn include(&mut self, user: &User) -> Result<bool> {
        if !self.known.contains_key(&user.id) {
            self.known.insert(user.id, self.forge.can_write(user)?);
        }
        Ok(self.known[&user.id])
    }
}

impl Acts {
    /// `proposer` is the id of someone who may not set others' objections aside.
    pub fn read(
        writers: &mut Writers<'_>,
        comments: &[Comment],
        after: u64,
        proposer: Option<i64>,
    ) -> Result<Self> {
        let mut commands = Vec::new();
        for comment in comments.iter().filter(|comment| comment.id > after) {
            let (file, text) = split_file(&comment.body);
            if let Some(command) = slash::parse(&text)
                && writers.include(&comment.author)?
            {
                let command = command.and_then(|command| allow(command, comment, proposer));
                commands.push(PostedCommand { comment: comment.clone(), file, command });
            }
        }
        let latest: BTreeMap<i64, Review> =
            writers.forge.reviews()?.into_iter().map(|review| (review.author.id, review)).collect();
        let mut reviews = Vec::new();
        for review in latest.into_values() {
            if writers.include(&review.author)? {
                reviews.push(review);
            }
        }
        reviews.sort_by_key(|review| review.id);
        Ok(Self { commands, reviews })
    }

    /// The reviewers whose latest review is neither dismissed nor deleted.
    pub fn standing(&self) -> BTreeSet<i64> {
        self.reviews
            .iter()
            .filter(|review| review.state != ReviewState::Dismissed)
            .map(|review| review.author.id)
            .collect()
    }
}

impl PostedCommand {
    pub fn is_for(&self, path: &str) -> bool {
        self.file.as_ref().is_none_or(|file| std::path::Path::new(path).ends_with(file))
    }
}

/// Takes the file out of `/vote docs/a.md ready`.
fn split_file(body: &str) -> (Option<String>, String) {
    match body.trim().splitn(3, char::is_whitespace).collect::<Vec<_>>()[..] {
        [verb, file, ref rest @ ..] if is_markdown(file) => {
            (Some(file.to_owned()), format!("{verb} {}", rest.concat()))
        }
        _ => (None, body.to_owned()),
    }
}

fn allow(command: Command, comment: &Comment, proposer: Option<i64>) -> Result<Command> {
    let by_proposer = proposer == Some(comment.author.id);
    let someone_else = |what: &str| {
        Error::new(format!("the pull request's author cannot {what}")).hint("Ask another writer to.")
    };
    match &command {
        _ if comment.edited => {
            Err(Error::new("the comment was edited, which others can do too").hint("Post it anew."))
        }
        Command::Open { .. } | Command::Draft { .. } => {
            Err(Error::new("a comment cannot start a discussion").hint("Commit one to the branch."))
        }
        Command::Act(Action::Overrule(_), _) if by_proposer => Err(someone_else("overrule a voter")),
        Command::Act(Action::Reaffirm, _) if by_proposer => Err(someone_else("call an edit editorial")),
        Command::Act(Action::Close(_) | Action::Supersede(_), _) if by_proposer => {
            Err(someone_else("end a discussion without a vote"))
        }
        // Without a reason, only one's own concern can be resolved.
        Command::Act(Action::Resolve(..), reason) if by_proposer && !reason.is_empty() => {
            Err(someone_else("resolve another's concern"))
        }
        _ => Ok(command),
    }
}
