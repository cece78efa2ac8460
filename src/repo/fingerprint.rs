//! The hash of a patch, to which a code review's votes are bound.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::open::Repo;
use super::range::{Change, Range};
use crate::error::Result;
use crate::text::hunks::{Hunk, hunks};
use crate::text::{digest, hex};

/// The lines on each side of a change that say where it is.
const CONTEXT: usize = 3;
/// In hex digits: the hash of the changes in their places, which that of the changes alone follows.
const PLACED_DIGITS: usize = 32;

/// The part of a fingerprint that a clean merge leaves as it is, whatever the base has gained.
/// None for one of release 0.1.0.
pub fn lasting_part(fingerprint: &str) -> Option<&str> {
    fingerprint.get(PLACED_DIGITS..).filter(|part| !part.is_empty())
}

impl Range {
    /// As release 0.1.0 wrote it: a hash of whole files, which a rebase changes.
    pub fn fingerprint_of_files(&self) -> String {
        let identity = |Change { old, new, authored, .. }: &Change| {
            authored.clone().unwrap_or_else(|| format!("{} {} {:?}", old.id, new.id, new.mode))
        };
        let parts: Vec<String> =
            self.changes.iter().flat_map(|change| [change.path.clone(), identity(change)]).collect();
        hex(&digest(&parts.iter().map(String::as_str).collect::<Vec<_>>())[..16])
    }
}

impl Repo {
    /// Changes with the patch. Line numbers, the rest of each file and discussions' threads are no part of it.
    pub fn fingerprint(&self, range: &Range) -> Result<String> {
        let changes = format!("{:?}", range.changes);
        let mut last = self.last_fingerprint.borrow_mut();
        if last.0 != changes {
            *last = (changes, self.hash_patch(range)?);
        }
        Ok(last.1.clone())
    }

    fn hash_patch(&self, range: &Range) -> Result<String> {
        let mut hashes = Hashes::default();
        for change in &range.changes {
            let Change { old, new, .. } = change;
            hashes.add(&[b"file", &change.name]);
            if let Some(authored) = &change.authored {
                hashes.add(&[b"discussion", authored.as_bytes()]);
                continue;
            }
            if old.mode != new.mode {
                hashes.add(&[b"mode", &i32::from(new.mode).to_le_bytes()]);
            }
            if let Some(other) = change.moved {
                hashes.add(&[b"moved", &range.changes[other].name]);
            } else if old.id != new.id {
                match self.both_versions(change)? {
                    Some([old, new]) => hashes.add_patch(&old, &new)?,
                    None => hashes.add(&[b"whole", old.id.as_bytes(), new.id.as_bytes()]),
                }
            }
        }
        let placed = hex(&hashes.placed.finalize()[..PLACED_DIGITS / 2]);
        Ok(placed + &hex(&hashes.lasting.finalize()[..12]))
    }

    /// None unless it is a regular file before and after, within the size limit.
    fn both_versions(&self, change: &Change) -> Result<Option<[Vec<u8>; 2]>> {
        let (Some(old), Some(new)) = (change.old.regular(), change.new.regular()) else { return Ok(None) };
        Ok(self.blob_bytes(old)?.zip(self.blob_bytes(new)?).map(Into::into))
    }
}

#[derive(Default)]
struct Hashes {
    placed: Sha256,
    lasting: Sha256,
}

impl Hashes {
    fn add(&mut self, parts: &[&[u8]]) {
        feed(&mut self.placed, parts);
        feed(&mut self.lasting, parts);
    }

    fn add_patch(&mut self, old: &[u8], new: &[u8]) -> Result<()> {
        let hunks = hunks(old, new)?;
        let [old, new] =
            [old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
        for (hunk, twins) in hunks.iter().zip(twins_above(&old, &hunks)) {
            // Git merges no change to a line that touches this one, so one line on each side lasts.
            self.add(above(&old, hunk.old.start, 1));
            self.add(&old[hunk.old.clone()]);
            self.add(&new[hunk.new.clone()]);
            self.add(below(&old, hunk.old.end, 1));
            feed(&mut self.placed, above(&old, hunk.old.start, CONTEXT));
            feed(&mut self.placed, below(&old, hunk.old.end, CONTEXT));
            self.placed.update(twins.to_le_bytes());
        }
        Ok(())
    }
}

fn feed(hasher: &mut Sha256, parts: &[&[u8]]) {
    hasher.update((parts.len() as u64).to_le_bytes());
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
}

fn above<'a>(lines: &'a [&'a [u8]], place: usize, count: usize) -> &'a [&'a [u8]] {
    &lines[place.saturating_sub(count)..place]
}

fn below<'a>(lines: &'a [&'a [u8]], place: usize, count: usize) -> &'a [&'a [u8]] {
    &lines[place..lines.len().min(place + count)]
}

/// For each hunk, how many earlier places look like its own. Without that, a change could move unseen
/// from one of two similar functions to the other.
fn twins_above(lines: &[&[u8]], hunks: &[Hunk]) -> Vec<u64> {
    let look = |place| (above(lines, place, CONTEXT), below(lines, place, CONTEXT));
    let mut seen: HashMap<_, u64> = hunks.iter().map(|hunk| (look(hunk.old.start), 0)).collect();
    let mut counted = 0;
    let count = |hunk: &Hunk| {
        for place in counted..hunk.old.start {
            seen.entry(look(place)).and_modify(|times| *times += 1);
        }
        counted = hunk.old.start;
        seen[&look(counted)]
    };
    hunks.iter().map(count).collect()
}
