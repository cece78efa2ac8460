//! The answers to one step's requests.

use std::collections::BTreeSet;

use futures_util::future::{OptionFuture, join_all};
use tokio::task::spawn_blocking;

use super::request::{Lookup, Place, Query};
use super::search::search;
use crate::archive::citations::names;
use crate::archive::scope::named_scope;
use crate::error::{Context, Result};
use crate::panel::brief::Briefing;
use crate::panel::context::{not_sent, numbered, readable};
use crate::panel::mask::mask;
use crate::panel::reply::MAX_LOOKUPS;
use crate::panel::tags::tagged;
use crate::providers::estimate_tokens;
use crate::repo::Snapshot;
use crate::text::path::joined;
use crate::text::{clean, lines, one_line, plural};

/// The most for one answer, which is about 1,200 lines of code.
const MOST_TOKENS: u64 = 16_000;
const MOST_NAMES: usize = 400;
/// For an answer's tags, and the note that it is cut.
const FRAME_TOKENS: u64 = 60;

/// In `room` tokens at most.
pub async fn answer(briefing: &Briefing<'_>, requests: &[String], room: u64) -> String {
    let (requests, extra) = requests.split_at(requests.len().min(MAX_LOOKUPS));
    let room =
        room.saturating_sub(requests.iter().map(|request| estimate_tokens(request) + FRAME_TOKENS).sum());
    let lookups: Vec<Lookup<'_>> = requests.iter().map(|request| Lookup::parse(request)).collect();
    // A token is two bytes or more, and the answers seldom all use their share.
    let bytes = 3 * MOST_TOKENS.min(2 * room / (requests.len() as u64 + 1)) as usize;
    let found = find(briefing, &lookups, bytes).await;
    let each = fair_share(found.iter().map(|text| estimate_tokens(text)).collect(), room).min(MOST_TOKENS);
    let answers = requests.iter().zip(&found);
    let mut answers: Vec<String> = answers
        .map(|(request, text)| tagged("lookup", &[("request", request)], &first_lines(text, each)))
        .collect();
    answers
        .extend((!extra.is_empty()).then(|| format!("Only the first {MAX_LOOKUPS} requests are answered.")));
    answers.join("\n")
}

/// Git reads the histories while all searches share one pass over the files. A long history holds up no
/// other reviewer.
async fn find(briefing: &Briefing<'_>, lookups: &[Lookup<'_>], bytes: usize) -> Vec<String> {
    let snapshot = &briefing.snapshot;
    let mut histories = Vec::new();
    let mut queries: Vec<&Query<'_>> = Vec::new();
    for lookup in lookups {
        match lookup {
            Lookup::History(path) => {
                let path = joined("", path).filter(|path| !snapshot.repo().is_ignored(path));
                let job = snapshot
                    .commit()
                    .zip(path)
                    .map(|(commit, path)| snapshot.repo().messages_job(commit, &path));
                histories.push(OptionFuture::from(job.map(spawn_blocking)));
            }
            Lookup::Search(query) => queries.push(query),
            _ => {}
        }
    }
    let searched = match queries.len() {
        0 => Vec::new(),
        count => briefing.corpus().map_or_else(
            |error| vec![error.message; count],
            |corpus| search(snapshot.repo(), corpus, &queries, bytes),
        ),
    };
    let mut searched = searched.into_iter();
    let mut histories = join_all(histories).await.into_iter();
    let answer = |lookup: &Lookup<'_>| match lookup {
        Lookup::Read(place) => read(snapshot, place),
        Lookup::Base(place) => match &briefing.discussion.range {
            Some(range) => read(&snapshot.repo().snapshot(Some(range.start))?, place),
            None => Ok("Only a code review has a base.".to_owned()),
        },
        Lookup::Search(_) => Ok(searched.next().unwrap_or_default()),
        Lookup::List(folder) => list(snapshot, folder),
        Lookup::History(_) => {
            let read = histories.next().flatten().transpose().context("the history")?;
            let log = read.transpose()?.unwrap_or_default();
            Ok(if log.is_empty() {
                "No commit has changed that path.".to_owned()
            } else {
                clean(&mask(&log))
            })
        }
        Lookup::Decisions(words) => Ok(briefing.look_up_decisions(words, bytes)),
        Lookup::Unknown => {
            Ok("Not understood. Start with read, grep, search, list, history, base or decisions.".to_owned())
        }
    };
    lookups.iter().map(answer).map(|found| found.unwrap_or_else(|error| mask(&error.message))).collect()
}

/// The size to which the largest answers are cut, so that all fit into `room`.
fn fair_share(mut sizes: Vec<u64>, mut room: u64) -> u64 {
    sizes.sort_unstable();
    for (place, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - place) as u64;
        if *size > share {
            return share;
        }
        room -= size;
    }
    u64::MAX
}

fn first_lines(text: &str, tokens: u64) -> String {
    if estimate_tokens(text) <= tokens {
        return text.to_owned();
    }
    let mut spent = 0;
    let fits = |line: &&str| {
        spent += estimate_tokens(line);
        spent <= tokens
    };
    let mut kept: String = text.split_inclusive('\n').take_while(fits).collect();
    let left_out = plural(text[kept.len()..].lines().count(), "line");
    if kept.is_empty() {
        kept = one_line(text, tokens as usize / 3) + "\n";
    }
    format!("{kept}(Left out: {left_out}. Ask for the rest, or for a narrower part.)")
}

fn read(snapshot: &Snapshot<'_>, place: &Place<'_>) -> Result<String> {
    let path = joined("", place.path).unwrap_or_default();
    if snapshot.blob(&path).is_none() {
        let is_meant = |other: &&String| names(&path, other) && !snapshot.repo().is_ignored(other);
        let meant = snapshot.all_files().iter().filter(is_meant).take(5);
        let hints: String = meant.map(|other| format!(" There is {other}.")).collect();
        return Ok(format!("There is no such tracked text file.{hints}"));
    }
    Ok(readable(snapshot, &path)?.map_or_else(not_sent, |text| match numbered(&text, place.lines.clone()) {
        shown if shown.is_empty() => format!("It has {}.", plural(lines(&text).count(), "line")),
        shown => shown,
    }))
}

/// What lies directly in a folder, or all that a glob matches.
fn list(snapshot: &Snapshot<'_>, argument: &str) -> Result<String> {
    let scope = named_scope(argument)?;
    let files = scope.as_ref().map_or_else(|| snapshot.files_under(""), |scope| scope.files(snapshot));
    let depth = match &scope {
        Some(scope) if scope.folder() != scope.written => usize::MAX,
        Some(scope) => scope.written.len() + 1,
        None => 0,
    };
    let entries: BTreeSet<&str> = files
        .iter()
        .map(|path| {
            path.get(depth..)
                .and_then(|rest| rest.find('/'))
                .map_or(path.as_str(), |end| &path[..=depth + end])
        })
        .collect();
    let sendable = entries.iter().copied().filter(|path| !snapshot.repo().is_ignored(path));
    let shown: Vec<&str> = sendable.take(MOST_NAMES).collect();
    Ok(match shown.len() {
        0 => "There is no such folder.".to_owned(),
        MOST_NAMES => format!("{}\n(These are the first of {}.)", shown.join("\n"), entries.len()),
        _ => shown.join("\n"),
    })
}
