//! What a page sends, as the command that the command line would make of it.

use serde::Deserialize;

use crate::actions::{Action, Command, Comment, DebateOptions, ReviseOptions, Setup, TurnOptions};
use crate::document::{Document, Settlement, Vote};
use crate::error::{Error, Result};
use crate::repo::{Repo, is_markdown};
use crate::store::Discussion;
use crate::text::passage::Words;
use crate::text::{digest, hex};

/// So many words of a selection are tried, where the source has others between them.
const LEADING_WORDS: usize = 60;

#[derive(Debug, Deserialize)]
pub struct Form {
    /// The same key is carried out once, however often a lost connection makes the page send it.
    pub key: String,
    #[serde(default)]
    text: String,
    #[serde(flatten)]
    request: Request,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Request {
    Comment {
        selection: Option<Selection>,
        #[serde(default)]
        is_concern: bool,
    },
    Reply {
        concern: String,
    },
    Settle {
        concern: String,
        settlement: Settlement,
    },
    /// `revision` is the one that the page showed.
    Vote {
        vote: Vote,
        revision: String,
    },
    Reaffirm {
        revision: String,
    },
    Overrule {
        voter: String,
    },
    Close {
        status: String,
    },
    /// `successor` is a path from the root.
    Supersede {
        successor: String,
    },
    Reopen,
    /// Makes a discussion of a record.
    Adopt,
    Advance,
    Turn,
    Debate,
    Next,
    Stop,
    Consensus,
    Preview {
        concern: Option<String>,
    },
    /// `basis` is what the preview was made from.
    Apply {
        concern: Option<String>,
        basis: String,
    },
}

#[derive(Debug, Deserialize)]
struct Selection {
    words: String,
    /// The proposal's line on which their block starts, and that block's text before them.
    line: usize,
    before: String,
}

/// Changes with whatever would make a previewed revision be asked for anew.
pub fn basis_of(document: &Document) -> String {
    let typed = format!("{:?}", document.typed);
    let said = document.entries.iter().map(|entry| entry.raw.as_str());
    let all: Vec<&str> = said.chain([document.revision.as_str(), &typed]).collect();
    hex(&digest(&all)[..16])
}

impl Form {
    /// Whether it calls participants, or must not come between their replies.
    pub fn runs_alone(&self) -> bool {
        use Request::{Apply, Consensus, Debate, Next, Preview, Stop, Turn};
        matches!(self.request, Turn | Debate | Next | Stop | Consensus | Preview { .. } | Apply { .. })
    }

    pub fn command(self, repo: &Repo, discussion: &Discussion) -> Result<Command> {
        let Self { text, request, .. } = self;
        let message = Some(text.clone()).filter(|text| !text.trim().is_empty());
        let revise = |concern: Option<String>, is_preview| {
            Command::Revise(ReviseOptions {
                ids: concern.into_iter().collect(),
                guidance: message.clone(),
                is_preview,
            })
        };
        // The server may have been started in any folder.
        let from_root = |path: &str| repo.root().join(path).to_string_lossy().into_owned();
        let act = |action| Command::Act(action, text.clone());
        Ok(match request {
            Request::Comment { selection, is_concern } => {
                let (quote, line) = selection.map(|selection| selection.place(&discussion.document)).unzip();
                act(Action::Comment(Comment {
                    quote,
                    line: line.flatten(),
                    is_concern,
                    ..Comment::default()
                }))
            }
            Request::Reply { concern } => {
                act(Action::Comment(Comment { on: Some(concern), ..Comment::default() }))
            }
            Request::Settle { concern, settlement } => act(Action::Resolve(vec![concern], settlement)),
            Request::Vote { vote, revision } => {
                Command::ActOnSeen { revision, action: Action::Comment(Comment::voting(vote)), text }
            }
            Request::Reaffirm { revision } => Command::ActOnSeen { revision, action: Action::Reaffirm, text },
            Request::Overrule { voter } => act(Action::Overrule(voter)),
            Request::Close { status } => act(Action::Close(status)),
            Request::Supersede { successor }
                if repo.exists(successor.trim()) && is_markdown(successor.trim()) =>
            {
                act(Action::Supersede(from_root(successor.trim())))
            }
            Request::Supersede { successor } => {
                return Err(Error::not_found(format!("there is no markdown file \"{successor}\""))
                    .hint("Give its path as the top of its page shows it."));
            }
            Request::Adopt => Command::New { subject: from_root(&discussion.path), setup: Setup::default() },
            Request::Reopen => act(Action::Reopen),
            Request::Advance => act(Action::Advance),
            Request::Turn => Command::Turn(TurnOptions { message, ..TurnOptions::default() }),
            Request::Debate => {
                Command::Debate(DebateOptions { question: message, ..DebateOptions::default() })
            }
            Request::Next => Command::Next,
            Request::Stop => Command::Stop,
            Request::Consensus => Command::Consensus,
            Request::Preview { concern } => revise(concern, true),
            Request::Apply { concern, basis } if basis == basis_of(&discussion.document) => {
                revise(concern, false)
            }
            Request::Apply { .. } => {
                return Err(Error::refused(
                    "the discussion has changed since this preview, so it was not applied",
                )
                .hint("Preview it again."));
            }
        })
    }
}

impl Selection {
    /// The quote and the file's line. The page shows words that the source lacks, such as a footnote's
    /// number, and hides others, so the longest start that the source has counts.
    fn place(self, document: &Document) -> (String, Option<usize>) {
        let words = Words::of(document.proposal());
        let ends = self.words.match_indices(char::is_whitespace).map(|(at, _)| at).take(LEADING_WORDS);
        let ends: Vec<usize> = ends.chain([self.words.len()]).collect();
        let found = ends.iter().rev().find_map(|end| {
            let quote = &self.words[..*end];
            let lines: Vec<usize> = words.find(quote).iter().map(|run| words.lines(run).start).collect();
            let block = lines.partition_point(|line| line + 1 < self.line);
            let earlier = Words::of(&self.before).find(quote).len();
            let line = lines.get(block + earlier).or(lines.last())?;
            // The first few words of a passage that has been edited away would be found anywhere.
            let is_in_block = line.abs_diff(self.line) <= self.before.lines().count() + 1;
            (*end == self.words.len() || is_in_block).then(|| (quote.to_owned(), *line))
        });
        found.map_or((self.words.clone(), None), |(quote, line)| {
            (quote, Some(document.first_line_of_proposal() + line))
        })
    }
}
