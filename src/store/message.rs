//! The commit message: a conventional subject, the diff summary, and trailers.

use super::draft::Draft;
use crate::document::record::place::own_name;
use crate::document::{Author, Entry, Event};
use crate::error::Result;
use crate::rules::count::count;
use crate::rules::{State, moves};
use crate::text::changes::by_section;
use crate::text::safe::inert;
use crate::text::{one_line, plural, slug};

const SUBJECT_WIDTH: usize = 72;
const LINE_WIDTH: usize = 72;
/// What commitlint allows, in the UTF-16 units that it counts.
const LONGEST_LINE: usize = 100;
/// Lines per list. The message is one argument of git's command line.
const LIST_LIMIT: usize = 70;

pub fn commit_message(draft: &Draft<'_>) -> Result<String> {
    let (discussion, counted) = (&draft.discussion, draft.counted_state());
    let status = inert(discussion.state().status(), 60);
    let is_edit = |entry: &&Entry| entry.revision_after() != entry.revision;
    let edits = draft.new_entries().into_iter().filter(is_edit);
    let edits = edits.flat_map(|entry| entry.body.lines()).filter_map(|line| line.strip_prefix("- "));
    let consensus = count(&counted).consensus;
    let verdict = match consensus.reached {
        _ if counted.closed.is_some() => "",
        true => "Consensus reached. ",
        false => "Consensus not reached. ",
    };
    let paragraphs = [
        subject(draft, &counted, &status),
        list("Votes:", vote_lines(draft, &counted)),
        list("Edits:", edits.map(|edit| inert(edit, 90)).collect()),
        list("Also changed:", draft.others.iter().map(|other| slug(own_name(&other.path), 60)).collect()),
        list("Proposal:", section_lines(draft)?),
        wrapped(&format!("{verdict}{}", inert_reason(&consensus.reason))),
        path_trailer(&discussion.path) + "\n" + &folded(&format!("Discussion-Status: {status}")),
    ];
    Ok(paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n\n"))
}

/// For a folder's adoption. `skipped` are paths, each with the reason.
pub fn adoption_message(folder: &str, adopted: usize, skipped: &[(String, String)]) -> String {
    // Far more than a list of votes, and still well within one argument's size.
    const NAMED: usize = 400;
    let line = |(path, reason): &(String, String)| format!("\n- {}: {}", inert(path, 160), inert(reason, 80));
    let mut lines: String = skipped.iter().take(NAMED).map(line).collect();
    if skipped.len() > NAMED {
        lines += &format!("\n- and {} more", skipped.len() - NAMED);
    }
    let skipped = if lines.is_empty() { lines } else { format!("Skipped:{lines}\n\n") };
    format!(
        "docs(discuss): adopt {}\n\n{skipped}{}",
        plural(adopted, "record"),
        path_trailer(&format!("{folder}/"))
    )
}

/// For a record that has no thread, which leaves the commit as the only place for the reason.
pub fn succession_message(old: &str, new: &str, reason: &str) -> String {
    let [old_name, new_name] = [old, new].map(|path| slug(own_name(path), 40));
    let body = wrapped(&format!("Superseded by {new_name}. {}", inert(reason, 2000)));
    format!(
        "docs(discuss): {old_name} superseded\n\n{body}\n\n{}\nDiscussion-Status: superseded",
        path_trailer(old)
    )
}

fn subject(draft: &Draft<'_>, counted: &State<'_>, status: &str) -> String {
    let entries = draft.new_entries();
    let tally = Some(count(counted).vote_summary.to_string()).filter(|tally| !tally.is_empty());
    let replies: Vec<&&Entry> = entries.iter().filter(|entry| entry.is_reply()).collect();
    let last_word =
        entries.iter().rfind(|entry| !entry.author.is_participant(Author::TOOL)).or(entries.last());
    // A comment in the middle of a debate's round takes the replies so far with it.
    let is_mid_round = counted.debate.as_ref().is_some_and(|debate| !debate.waiting.is_empty())
        && last_word.is_some_and(|entry| entry.author.is_caller());
    let what = match (replies.last().filter(|_| !is_mid_round), last_word) {
        (Some(reply), _) => {
            let step = reply
                .round
                .map_or(format!("turn {}", counted.log.turn().max(1)), |round| format!("round {round}"));
            format!("{step}: {}", tally.unwrap_or_else(|| plural(replies.len(), "response")))
        }
        (None, _) if draft.committed.is_none() => "start".to_owned(),
        (None, Some(entry)) => match (entry.vote, &entry.event) {
            (Some(vote), _) => format!("vote: {vote}"),
            (None, Some(Event::Overruled { .. })) => "overrule".to_owned(),
            (None, Some(Event::Decided(_))) => "consensus".to_owned(),
            (None, _) => inert(&entry.label().unwrap_or_else(|| "comment".to_owned()), 30).to_lowercase(),
        },
        (None, None) => "update".to_owned(),
    };
    let has_moved = draft.committed.as_ref().is_some_and(|old| inert(&old.settings.status, 60) != status)
        && !what.contains(status);
    let what = match has_moved {
        true if what.len() + status.len() < 38 => format!("{what}, now {status}"),
        true => one_line(&format!("{}: now {status}", what.split(':').next().unwrap_or_default()), 48),
        false => what,
    };
    let name = draft
        .discussion
        .path
        .rsplit('/')
        .next()
        .and_then(|name| name.rsplit_once('.'))
        .map_or("", |(stem, _)| stem);
    let room = SUBJECT_WIDTH.saturating_sub("docs(discuss): ".len() + 1 + what.chars().count()).max(8);
    let room = room / name.chars().map(char::len_utf16).max().unwrap_or(1);
    format!("docs(discuss): {}", format!("{} {what}", slug(name, room)).trim())
}

/// Each vote, with how it has changed since the last commit.
fn vote_lines(draft: &Draft<'_>, counted: &State<'_>) -> Vec<String> {
    // The last commit is judged on the text that its last entry read, so an edit since shows here.
    let old = draft.old_entries();
    let old = old.last().map(|last| draft.discussion.state_of(old, last.revision_after()));
    moves::standings(old.as_ref(), counted)
        .map(|(vote, change)| {
            let voter = &vote.entry.author;
            format!("{}{} {}{change}", inert(&voter.name, 40), voter.mark(), vote.vote)
        })
        .collect()
}

/// The proposal's changes since the last committed entry was written, whoever committed them.
fn section_lines(draft: &Draft<'_>) -> Result<Vec<String>> {
    let Some(committed) = &draft.committed else { return Ok(Vec::new()) };
    let is_summed_up = |last: &&Entry| last.revision_after().starts_with(&committed.revision);
    // The editor's commit shows its own edits alone.
    let is_revision =
        draft.new_entries().iter().any(|entry| matches!(entry.event, Some(Event::Revised { .. })));
    let read = draft
        .old_entries()
        .last()
        .filter(|last| !is_summed_up(last) && !is_revision)
        .map(|last| draft.store.repo.proposal_read_by(draft.path_in_head().unwrap_or_default(), last));
    let read = read.transpose()?.flatten();
    let (old, new) = (read.as_deref().unwrap_or(committed.proposal()), draft.discussion.document.proposal());
    // A status line that is kept in step is no edit.
    let is_same = old == new || (read.is_none() && committed.revision == draft.discussion.document.revision);
    let changes = if is_same { Vec::new() } else { by_section(old, new)? };
    let name = |heading: &str| {
        Some(inert(heading, 50)).filter(|name| !name.is_empty()).unwrap_or_else(|| "(top)".to_owned())
    };
    Ok(changes
        .iter()
        .map(|change| format!("{} +{} -{}", name(&change.heading), change.added, change.removed))
        .collect())
}

fn list(heading: &str, lines: Vec<String>) -> String {
    let more = (lines.len() > LIST_LIMIT).then(|| format!("and {} more", lines.len() - LIST_LIMIT));
    let items: String = lines
        .into_iter()
        .take(LIST_LIMIT)
        .chain(more)
        .map(|line| format!("\n{}", folded(&format!("- {line}"))))
        .collect();
    if items.is_empty() { items } else { format!("{heading}{items}") }
}

/// A reason holds people's names and addresses, and a fraction that should stay one.
fn inert_reason(reason: &str) -> String {
    let is_fraction = |word: &str| word.chars().all(|c| c.is_ascii_digit() || "(/".contains(c));
    one_line(
        &reason
            .replace('@', " at ")
            .split(' ')
            .map(|word| if is_fraction(word) { word.to_owned() } else { inert(word, 60) })
            .collect::<Vec<_>>()
            .join(" "),
        1000,
    )
}

fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < LINE_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| folded(line)).collect::<Vec<_>>().join("\n")
}

/// A line that is too long goes on in indented ones, as git allows for a trailer.
fn folded(line: &str) -> String {
    let mut folded = String::new();
    let mut width = 0;
    for c in line.chars() {
        if width + c.len_utf16() > LONGEST_LINE {
            folded.push_str("\n ");
            width = 1;
        }
        folded.push(c);
        width += c.len_utf16();
    }
    folded
}

/// The path as it is, unless a forge would read a command in it, or its spaces could pass for folds.
fn path_trailer(path: &str) -> String {
    const KEPT: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'/').remove(b'.');
    let trailer = |path: &str| folded(&format!("Discussion: {path}"));
    let lowered = path.to_lowercase();
    let is_marker = ["skip", "no ci", "no_ci"].iter().any(|word| lowered.contains(word))
        && path.contains(['[', '*', ':']);
    let has_gaps = path.contains(' ') || trailer(path).contains('\n');
    let is_reference = path.contains('#') || (has_gaps && lowered.contains("gh-"));
    let is_ambiguous = path.contains(' ') && trailer(path).contains('\n');
    if is_marker || is_reference || is_ambiguous || path.contains(char::is_control) {
        return trailer(&percent_encoding::utf8_percent_encode(path, KEPT).to_string());
    }
    trailer(path)
}
