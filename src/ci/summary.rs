//! The summary, as the pull request's comment and the job's page show it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::defuse::for_comment;
use super::gate::{Gate, Verdict};
use crate::document::short_revision;
use crate::forge::State;
use crate::text::safe::unescape_markdown;

/// Starts the comment. It identifies the comment only together with its author.
pub const MARKER: &str = "<!-- git-discuss summary -->";
/// In bytes, with room for the last lines. GitHub's limit, the lowest, is 65,536 characters.
const LIMIT: usize = 60_000;
const WORDS: usize = 600;
const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');
const COMMANDS: &str = "With write access, approve or request changes, or comment `/vote ready`, \
    `/turn @name TEXT`, `/run`, `/discuss`, `/next`, `/stop`, `/consensus`, `/revise`, `/resolve ID REASON`, \
    `/overrule @name REASON`, `/reaffirm REASON`, `/close` or `/reopen`.";

/// `files_url` is the page under which each discussion can be read in full.
pub fn write(gate: &Gate, files_url: Option<&str>, footer: Option<&str>) -> String {
    let (state, reason) = gate.outcome();
    let mut lines = vec![MARKER.to_owned(), format!("## git-discuss: {}", heading(state))];
    if gate.halted || gate.verdicts.is_empty() {
        lines.push(format!("\n**Gate:** {}", for_comment(&reason, WORDS)));
    }
    lines.extend(list("Commands", gate.notes.iter()));
    let changes: Vec<String> = gate.unapproved.iter().map(|change| format!("It {change}.")).collect();
    lines.extend(list("Needs the approval of a writer other than the author", changes.iter()));
    lines.extend(gate.verdicts.iter().flat_map(|verdict| section(verdict, files_url)));

    let mut text = String::new();
    for line in lines {
        if text.len() + line.len() > LIMIT {
            text.push_str("\nThe rest does not fit in a comment. The files have it all.\n");
            break;
        }
        text.extend([&line, "\n"]);
    }
    text.extend(footer.map(|footer| format!("\n{footer}\n")));
    format!("{text}\n<sub>{COMMANDS}</sub>")
}

fn heading(state: State) -> &'static str {
    match state {
        State::Success => "ready to merge",
        State::Pending => "waiting",
        State::Failure => "blocked",
        State::Error => "could not finish",
    }
}

fn section(verdict: &Verdict, files_url: Option<&str>) -> Vec<String> {
    let (details, name) = (&verdict.details, for_comment(&verdict.path, 200));
    let link = files_url.filter(|_| !details.revision.is_empty());
    let link = link.map(|url| format!("[{name}]({url}{})", utf8_percent_encode(&verdict.path, PATH)));
    let place = if details.revision.is_empty() {
        heading(verdict.state).to_owned()
    } else {
        format!("{}, {} phase, revision {}", verdict.status, verdict.phase, short_revision(&details.revision))
    };
    let mut lines = vec![
        format!("\n### {}", link.unwrap_or(name)),
        format!("\n**{}.** {}", for_comment(&place, 200), for_comment(&verdict.reason, WORDS)),
    ];
    if !details.voices.is_empty() {
        lines.push("\n| Who | Vote | Latest words |\n|---|---|---|".to_owned());
    }
    for voice in &details.voices {
        lines.push(format!("| {} |", voice.each_ref().map(|cell| for_comment(cell, WORDS)).join(" | ")));
    }
    lines.extend(list("Open concerns", details.concerns.iter()));
    lines.extend(list("Not read by the reviewers", details.unread.iter()));
    let points =
        details.summary.iter().flat_map(|summary| summary.lines()).filter(|line| !line.trim().is_empty());
    let points: Vec<String> = points
        .map(|line| unescape_markdown(line.trim_start_matches(['-', '#', ' ']).replace("**", "").as_str()))
        .collect();
    lines.extend(list("The moderator's summary", points.iter()));
    let failures: Vec<String> = details
        .failures
        .iter()
        .map(|failure| format!("{}: {}", failure.participant, failure.error))
        .collect();
    lines.extend(list("Failed calls, which the next job makes again", failures.iter()));
    lines
}

fn list<'a>(title: &str, items: impl Iterator<Item = &'a String>) -> Vec<String> {
    let items: Vec<String> = items.map(|item| format!("- {}", for_comment(item, WORDS))).collect();
    (!items.is_empty()).then(|| format!("\n**{title}**\n")).into_iter().chain(items).collect()
}
