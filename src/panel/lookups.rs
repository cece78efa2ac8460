//! A persona's requests to read, search or list more of the repository, under the rules of context.

use std::collections::BTreeSet;

use super::brief::Briefing;
use super::context::{not_sent, numbered, readable};
use super::tags::tagged;
use crate::repo::Snapshot;
use crate::text::path::joined;
use crate::text::{lines, one_line};

pub const MAX_STEPS: usize = 3;
const MAX_REQUESTS: usize = 5;
const MAX_MATCHES: usize = 40;
const MAX_BYTES: usize = 24_000;

/// The answers to one step's requests, in `room` bytes at most.
pub fn answer(briefing: &Briefing<'_>, requests: &[String], room: usize) -> String {
    let snapshot = &briefing.snapshot;
    let each = (room / requests.len().clamp(1, MAX_REQUESTS)).min(MAX_BYTES);
    let answers = requests.iter().take(MAX_REQUESTS).map(|request| {
        let request = one_line(request, 300);
        let (verb, argument) = request.split_once(' ').unwrap_or((&request, ""));
        let argument = argument.trim_matches(['"', '`']);
        let mut found = match verb.to_lowercase().as_str() {
            "read" => read(snapshot, argument),
            "search" if !argument.is_empty() => search(snapshot, argument),
            "list" => list(snapshot, argument),
            "decisions" => briefing.look_up_decisions(argument, each),
            _ => "Not understood. Write: read PATH, read PATH:FIRST-LAST, search TEXT, list FOLDER, or decisions."
                .to_owned(),
        };
        if found.len() > each {
            found.truncate(found[..found.floor_char_boundary(each)].rfind('\n').unwrap_or(0));
            found.push_str("\n(The rest is left out. Ask for a narrower part.)");
        }
        tagged("lookup", &[("request", &request)], &found)
    });
    answers.collect::<Vec<_>>().join("\n")
}

fn read(snapshot: &Snapshot<'_>, argument: &str) -> String {
    let range = argument.rsplit_once(':').and_then(|(path, range)| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some((path, first.parse().ok()?..=last.parse().ok()?))
    });
    let (path, wanted) = range.unwrap_or((argument, 1..=usize::MAX));
    let tracked = joined("", path).filter(|path| snapshot.blob(path).is_some());
    match tracked.and_then(|path| readable(snapshot, &path).ok()) {
        Some(Ok(text)) => numbered(&text, wanted),
        Some(Err(reason)) => not_sent(reason),
        None => "There is no such tracked text file.".to_owned(),
    }
}

/// It matches masked text, so that no search can spell out a credential.
fn search(snapshot: &Snapshot<'_>, wanted: &str) -> String {
    let lowered = wanted.to_lowercase();
    let mut matches = Vec::new();
    for path in snapshot.files_holding(wanted) {
        let text = readable(snapshot, &path).ok().and_then(Result::ok).unwrap_or_default();
        for (number, line) in
            (1..).zip(lines(&text)).filter(|(_, line)| line.text.to_lowercase().contains(&lowered))
        {
            if matches.len() == MAX_MATCHES {
                return matches.join("\n") + "\n(More matches are left out.)";
            }
            matches.push(format!("{path}:{number}: {}", one_line(line.text, 200)));
        }
    }
    if matches.is_empty() { "No match.".to_owned() } else { matches.join("\n") }
}

fn list(snapshot: &Snapshot<'_>, folder: &str) -> String {
    let folder = joined("", folder).unwrap_or_default();
    let files = snapshot.files_under(&folder);
    let depth = folder.len() + usize::from(!folder.is_empty());
    let names: BTreeSet<&str> = files
        .iter()
        .map(|path| path[depth..].find('/').map_or(path.as_str(), |end| &path[..=depth + end]))
        .collect();
    if names.is_empty() {
        "There is no such folder.".to_owned()
    } else {
        names.into_iter().collect::<Vec<_>>().join("\n")
    }
}
