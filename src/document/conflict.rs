//! Git's conflict markers: finding them, and taking the two sides apart again.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::error::{Error, Result};
use crate::text::lines::{Fences, line_number, lines};

fn is_marker(line: &str, sign: char) -> bool {
    let rest = line.trim_start_matches(sign);
    line.len() - rest.len() == 7 && (rest.is_empty() || (sign != '=' && rest.starts_with(' ')))
}

/// The offset of the first conflict. One inside a code fence is an example.
pub fn find(source: &str) -> Option<usize> {
    static START: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("<<<<<<<"));
    START.find(source.as_bytes())?;
    let mut fences = Fences::default();
    let mut lines = lines(source);
    let start = lines.find(|line| !fences.is_code(line.text) && is_marker(line.text, '<'))?;
    lines.find(|line| is_marker(line.text, '>')).map(|_| start.start)
}

pub fn refuse(source: &str) -> Result<()> {
    match find(source) {
        Some(at) => Err(Error::new(format!("line {} starts a merge conflict", line_number(source, at)))
            .hint("Mend it with `git discuss merge`.")),
        None => Ok(()),
    }
}

/// The file as each side had it, with everything that merged cleanly.
pub fn sides(source: &str) -> [String; 2] {
    #[derive(PartialEq, Clone, Copy)]
    enum Part {
        Both,
        Ours,
        Base,
        Theirs,
    }
    let [mut ours, mut theirs] = [String::new(), String::new()];
    let (mut part, mut fences) = (Part::Both, Fences::default());
    for line in lines(source) {
        let whole = &source[line.start..line.next];
        match part {
            Part::Both if !fences.is_open() && is_marker(line.text, '<') => part = Part::Ours,
            Part::Ours if is_marker(line.text, '|') => part = Part::Base,
            Part::Ours | Part::Base if is_marker(line.text, '=') => part = Part::Theirs,
            Part::Theirs if is_marker(line.text, '>') => part = Part::Both,
            Part::Base => {}
            Part::Theirs => theirs.push_str(whole),
            Part::Both | Part::Ours => {
                fences.is_code(line.text);
                ours.push_str(whole);
                theirs.extend((part == Part::Both).then_some(whole));
            }
        }
    }
    [ours, theirs]
}
