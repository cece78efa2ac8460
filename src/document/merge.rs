//! Merging two versions of a discussion: their text and their entries, each three ways.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::entry::Entry;
use super::file::Document;
use super::front::Front;
use super::settings::{FORMAT, Settings};
use super::syntax::Syntax;
use super::typed::Typed;
use crate::error::{Error, Result};
use crate::text::lines::{line_end, lines};

pub struct Merged {
    /// Its header's phase and status, and its outcome, still have to be worked out from the log.
    pub document: Document,
    /// The text above the thread holds conflict markers.
    pub conflicted: bool,
}

impl Merged {
    pub fn render(&self) -> Result<String> {
        if self.conflicted {
            self.document.render_below(self.document.head.clone())
        } else {
            self.document.render()
        }
    }
}

/// Either side may be a plain document that the other has adopted; None if both are.
/// `status_key` names the author's key that a template keeps in step with the status.
pub fn merge(
    base: &str,
    ours: &str,
    theirs: &str,
    status_key: impl Fn(&Settings) -> Option<String>,
) -> Result<Option<Merged>> {
    let read = |source: &str| Document::is_discussion(source).then(|| Document::parse(source)).transpose();
    let (ancestor, sides) = rayon::join(|| read(base), || rayon::join(|| read(ours), || read(theirs)));
    // A broken ancestor must not stop two sound sides from merging.
    let parsed = [ancestor.unwrap_or(None), sides.0?, sides.1?];
    let settings = match &parsed {
        [_, None, None] => return Ok(None),
        [_, Some(only), None] | [_, None, Some(only)] => only.settings.clone(),
        [base, Some(ours), Some(theirs)] => {
            merge_settings(base.as_ref().map(|base| &base.settings), &ours.settings, &theirs.settings)
        }
    };
    let syntax = parsed[1..]
        .iter()
        .flatten()
        .map(|side| side.syntax)
        .find(|syntax| *syntax == Syntax::Mdx)
        .unwrap_or_default();
    let settings = Settings { format: FORMAT, ..settings };
    let status_key = status_key(&settings);
    let mut versions = Vec::new();
    for (source, parsed) in [base, ours, theirs].into_iter().zip(parsed) {
        versions.push(parsed.map_or_else(|| Document::adopt(source, settings.clone()), Ok)?);
    }
    // What the tool derives is made the same in all three, so that it cannot conflict.
    let status = status_key.as_deref().and_then(|key| {
        Some((key, pick(versions[0].key(key).as_ref(), versions[1].key(key)?, versions[2].key(key)?)))
    });
    for version in &mut versions {
        if let Some((key, value)) = &status {
            version.set_key(key, value)?;
        }
        version.syntax = syntax;
        version.head = version.upgraded_head(&settings)?;
    }
    let sides = [1, 2].map(|side| std::mem::take(&mut versions[side].entries));
    let [base, ours, theirs] = [&versions[0], &versions[1], &versions[2]];
    let (head, conflicted) = merge_text(&base.head, &ours.head, &theirs.head)?;
    let front = Front::find(&head)?;
    let document = Document {
        entries: merge_entries(&base.entries, sides),
        typed: merge_typed(base, ours, theirs),
        syntax,
        ..Document::with_head(head, front, settings)
    };
    Ok(Some(Merged { document, conflicted }))
}

/// Three-way, blind to line ends; the result has ours, and tells whether it has conflicts.
fn merge_text(base: &str, ours: &str, theirs: &str) -> Result<(String, bool)> {
    if let Some(changed) = [(base, ours, theirs), (base, theirs, ours), (ours, theirs, ours)]
        .iter()
        .find(|(one, other, _)| one == other)
    {
        return Ok((changed.2.to_owned(), false));
    }
    if [base, ours, theirs].iter().any(|text| text.contains('\0')) {
        return Err(Error::new("its proposal holds a NUL byte, so git cannot merge it as text")
            .hint("Remove that byte on both sides."));
    }
    let eol = line_end(ours);
    let alike = [base, ours, theirs].map(|text| {
        if line_end(text) == eol {
            text.to_owned()
        } else {
            lines(text).flat_map(|line| [line.text, eol]).collect()
        }
    });
    let [base, ours, theirs] = alike.each_ref().map(|text| {
        let mut input = git2::MergeFileInput::new();
        input.content(text.as_bytes());
        input
    });
    let mut options = git2::MergeFileOptions::new();
    options.our_label("ours")?.their_label("theirs")?;
    let result = git2::merge_file(&base, &ours, &theirs, Some(&mut options))?;
    Ok((String::from_utf8_lossy(result.content()).into_owned(), !result.is_automergeable()))
}

/// The side that changed; where both did, the same one in either direction.
fn pick<T: Ord>(base: Option<&T>, ours: T, theirs: T) -> T {
    match base {
        Some(base) if *base == ours => theirs,
        Some(base) if *base == theirs => ours,
        _ => ours.min(theirs),
    }
}

fn merge_settings(base: Option<&Settings>, ours: &Settings, theirs: &Settings) -> Settings {
    let word =
        |field: fn(&Settings) -> &String| pick(base.map(field), field(ours).clone(), field(theirs).clone());
    let list = |field: fn(&Settings) -> &Vec<String>| {
        merge_list(base.map_or(&[], |base| field(base)), field(ours), field(theirs))
    };
    Settings {
        format: FORMAT,
        thread: word(|settings| &settings.thread),
        template: word(|settings| &settings.template),
        participants: list(|settings| &settings.participants),
        context: list(|settings| &settings.context),
        supersedes: list(|settings| &settings.supersedes),
        against: list(|settings| &settings.against),
        range: word(|settings| &settings.range),
        kept_on: word(|settings| &settings.kept_on),
        subject: word(|settings| &settings.subject),
        phase: word(|settings| &settings.phase),
        status: word(|settings| &settings.status),
        // One that is written stays, and a side that has none yet has not changed it.
        status_hashed_as: ours.status_hashed_as.clone().max(theirs.status_hashed_as.clone()),
    }
}

/// Keeps what either side added, and drops what either removed.
fn merge_list(base: &[String], ours: &[String], theirs: &[String]) -> Vec<String> {
    if ours == theirs || base == theirs {
        return ours.to_vec();
    }
    if base == ours {
        return theirs.to_vec();
    }
    let [old, ours, theirs] = [base, ours, theirs].map(|list| list.iter().collect::<BTreeSet<_>>());
    let kept = base.iter().filter(|item| ours.contains(item) && theirs.contains(item));
    kept.chain(ours.union(&theirs).copied().filter(|item| !old.contains(item))).cloned().collect()
}

/// An entry that both sides wrote, such as the same typed text, has one nonce and is kept once.
/// One that a side has left out, as a revert or a cherry-pick does, stays out.
fn merge_entries(base: &[Entry], [mut entries, theirs]: [Vec<Entry>; 2]) -> Vec<Entry> {
    let nonces = |log: &[Entry]| log.iter().map(|entry| entry.id.nonce()).collect::<HashSet<_>>();
    let [old, on_ours, on_theirs] = [base, &entries, &theirs].map(nonces);
    let is_kept =
        |nonce: u128| !old.contains(&nonce) || (on_ours.contains(&nonce) && on_theirs.contains(&nonce));
    let original: HashMap<_, _> = base.iter().map(|entry| (entry.id, entry)).collect();
    // Of two versions, one that was tampered with loses; else the one whose layout changed wins.
    let rank = |entry: &'_ Entry| {
        let old = original.get(&entry.id);
        let tampered = old.is_some_and(|old| !old.is_unchanged_in(entry));
        (entry.id, tampered, old.is_some_and(|old| old.raw == entry.raw))
    };
    entries.extend(theirs);
    entries.retain(|entry| is_kept(entry.id.nonce()));
    entries.sort_by_cached_key(|entry| entry.id.nonce());
    entries.dedup_by(|other, kept| {
        let is_same = other.id.nonce() == kept.id.nonce();
        if is_same && other.raw != kept.raw && (rank(other), &other.raw) < (rank(kept), &kept.raw) {
            std::mem::swap(other, kept);
        }
        is_same
    });
    entries.sort_by_cached_key(|entry| entry.id);
    entries
}

/// Text that one side has turned into an entry is not typed any more.
fn merge_typed(base: &Document, ours: &Document, theirs: &Document) -> Vec<Typed> {
    let [base, ours, theirs] = [base, ours, theirs]
        .map(|version| version.typed.iter().map(|typed| typed.text.clone()).collect::<Vec<_>>());
    merge_list(&base, &ours, &theirs).into_iter().map(|text| Typed { line: 0, text }).collect()
}
