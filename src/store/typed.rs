//! Turning text that was typed into the thread into comments, each by whoever typed it.

use super::draft::Draft;
use crate::document::typed::split_vote;
use crate::document::{Document, Entry, Id, Typed, timestamp};
use crate::error::Result;
use crate::repo::blame::Origin;
use crate::text::lines;

/// Neighbouring lines by one author.
struct Passage {
    /// Of its vote, else of its last line. None if that is not committed.
    origin: Option<Origin>,
    text: String,
}

pub(super) fn absorb(draft: &mut Draft<'_>) -> Result<()> {
    for typed in std::mem::take(&mut draft.discussion.document.typed) {
        draft.is_edited = true;
        for passage in passages(draft, &typed)? {
            let entry = comment_from(draft, &passage).map_err(|error| {
                error.about(format!("{}: the text typed at line {}", draft.discussion.path, typed.line))
            })?;
            if entry.vote.is_some() && entry.revision == draft.discussion.document.revision {
                draft.lapse()?;
            }
            if entry.vote.is_some() || !entry.body.is_empty() {
                draft.append(entry)?;
            }
        }
    }
    Ok(())
}

fn passages(draft: &Draft<'_>, typed: &Typed) -> Result<Vec<Passage>> {
    // Git can only say who wrote the file on disk, and only HEAD's typed text can be another's.
    let is_on_disk =
        || draft.store.repo.read(&draft.discussion.path).is_ok_and(|on_disk| on_disk == draft.source);
    if draft.committed.as_ref().is_none_or(|committed| committed.typed.is_empty()) || !is_on_disk() {
        return Ok(vec![Passage { origin: None, text: typed.text.clone() }]);
    }
    let origins = draft.store.repo.blame(
        &draft.discussion.path,
        draft.path_in_head().unwrap_or_default(),
        typed.line,
        lines(&typed.text).count(),
    )?;
    let author = |origin: &Option<Origin>| origin.as_ref().map(|origin| origin.author.email.clone());
    let has_vote = |text: &str| split_vote(text).is_ok_and(|(_, vote)| vote.is_some());
    let mut passages: Vec<Passage> = Vec::new();
    let mut voted = false;
    for (line, origin) in lines(&typed.text).zip(origins) {
        match passages.last_mut() {
            Some(last) if line.is_blank() || author(&last.origin) == author(&origin) => {
                last.text.extend(["\n", line.text]);
                if has_vote(line.text) || !(voted || line.is_blank()) {
                    last.origin = origin;
                }
            }
            _ => {
                passages.push(Passage { origin, text: line.text.to_owned() });
                voted = false;
            }
        }
        voted |= has_vote(line.text);
    }
    Ok(passages)
}

fn comment_from(draft: &Draft<'_>, passage: &Passage) -> Result<Entry> {
    let (body, vote) = split_vote(&passage.text)?;
    let Some(origin) = &passage.origin else {
        return Ok(draft.discussion.state().entry_by(draft.caller()?).with_body(&body).with_vote(vote));
    };
    let repo = &draft.store.repo;
    let mut entry = draft
        .discussion
        .state()
        .entry_by(repo.through_mailmap(origin.author.clone()))
        .with_body(&body)
        .with_vote(vote);
    // Where that version cannot be read, a READY must not pass for one on today's text.
    entry.revision = "unknown".to_owned();
    if let Some(then) =
        repo.snapshot(Some(origin.commit))?.text(&origin.path)?.and_then(|text| Document::parse(&text).ok())
    {
        // In a code review, it was typed under the diff that the entry above it read.
        let diff = then
            .entries
            .last()
            .and_then(|above| above.revision.split_once('+'))
            .map(|(_, diff)| format!("+{diff}"));
        entry.revision = then.revision.clone() + &diff.unwrap_or_default();
        entry.phase = then.settings.phase;
    }
    // Two branches that both record this text write one entry.
    entry.id = Id::derived(&[&origin.commit.to_string(), &passage.text]);
    entry.at = origin.time.map(timestamp).unwrap_or_default();
    Ok(entry)
}
