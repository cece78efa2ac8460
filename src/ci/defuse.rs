//! Keeps text from a branch or a model from acting in a job's log or a forge's comment.

use crate::text::{self, safe};

/// Text in which a runner finds no workflow command: `::` counts after any blanks, `##[` anywhere.
pub fn for_log(text: &str) -> String {
    let defuse = |line: &str| {
        let opening = line.split(|c: char| c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let guard = if opening.contains(':') { "| " } else { "" };
        // The runner's search skips invisible characters, so the signs need not be adjacent.
        let line =
            if line.contains('#') { line.replace('[', "(").replace(']', ")") } else { line.to_owned() };
        format!("{guard}{line}")
    };
    text::clean(text).lines().map(defuse).collect::<Vec<_>>().join("\n")
}

/// The value on one line that starts with a bracket, and with each `#` as its escape.
pub fn json_for_log(value: &serde_json::Value) -> String {
    let escape =
        |c: char| if c == '#' || c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    value.to_string().chars().map(escape).collect::<String>() + "\n"
}

/// One line of markdown, of `limit` characters' text at most, that pings nobody and refers to no
/// issue. It must not start a line: GitLab runs a line that starts with `/` as a quick action.
pub fn for_comment(text: &str, limit: usize) -> String {
    // Forges look for mentions after they have undone backslashes, so a zero-width space follows.
    let mut defused = String::new();
    for c in safe::escape_markdown(&text::one_line(text, limit)).chars() {
        defused.push(c);
        defused.extend(matches!(c, '@' | '#' | '!').then_some('\u{200b}'));
    }
    defused
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_workflow_command_reaches_the_log() {
        let log = for_log("a\r::error::x\n \u{a0}::add-mask::y\nsee ###[group]z\nstd::fs");
        assert_eq!(log, "a\n| ::error::x\n|  \u{a0}::add-mask::y\nsee ###(group)z\nstd::fs");
    }

    #[test]
    fn a_comment_pings_nobody_and_stays_on_its_line() {
        let defused = for_comment("@team &#64;x\n/merge | <img> #1", 99);
        assert_eq!(defused.replace('\u{200b}', "^"), r"@^team \&\#^64;x /merge \| &lt;img\> \#^1");
    }
}
