//! Text that someone typed into the thread, which the next write turns into a comment.

use super::labels;
use super::syntax::Syntax;
use super::vote::Vote;
use crate::error::Result;
use crate::text::lines::{labelled, lines_from};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Typed {
    /// The number of its first line in the file.
    pub line: usize,
    pub text: String,
}

/// Takes the `VOTE:` lines out of typed text. Of several, the last counts.
pub fn split_vote(text: &str) -> Result<(String, Option<Vote>)> {
    let mut body = String::new();
    let mut copied = 0;
    let mut vote = None;
    for found in labels::find(text, "VOTE") {
        let line = lines_from(text, found.span.start).next();
        let Some((line, rest)) = line.and_then(|line| Some((line, labelled(line.text, "vote")?))) else {
            continue;
        };
        let word = rest.trim_matches(['*', '`', '.', '。', '!', ' ']);
        // A sentence that starts with the word is not a vote; one wrong word is a slip.
        if word.is_empty() || word.contains(char::is_whitespace) {
            continue;
        }
        let cast: Vote = word.parse()?;
        // Where it is unclear whose words these are, an objection counts and assent does not.
        let is_own_line = line.start == 0 || text[..line.start].ends_with(['\n', '\r']);
        let [opened, closed] = Syntax::Mdx.signs().map(|sign| text[..line.start].rfind(sign));
        if cast != Vote::Ready || (is_own_line && !found.is_quoted && opened <= closed) {
            vote = Some(cast);
            body.push_str(text[copied..line.start].trim_end());
            body.push('\n');
            copied = line.next;
        }
    }
    Ok((body + &text[copied..], vote))
}
