//! Text that someone typed into the thread, which the next write turns into a comment.

use super::vote::Vote;
use crate::error::Result;
use crate::text::lines::{labelled, spoken_lines};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Typed {
    /// The number of its first line in the file.
    pub line: usize,
    pub text: String,
}

/// Takes the `VOTE:` lines out of typed text. Of several, the last counts.
pub fn split_vote(text: &str) -> Result<(String, Option<Vote>)> {
    let mut body = String::new();
    let (mut copied, mut vote) = (0, None);
    for line in spoken_lines(text) {
        let word = labelled(line.text, "vote").map(|word| word.trim_matches(['*', '`', '.', '。', '!', ' ']));
        // A sentence that starts with the word is not a vote; one wrong word is a slip.
        if let Some(word) = word.filter(|word| !word.is_empty() && !word.contains(char::is_whitespace)) {
            vote = Some(word.parse()?);
            body.push_str(text[copied..line.start].trim_end());
            body.push('\n');
            copied = line.next;
        }
    }
    Ok((body + &text[copied..], vote))
}
