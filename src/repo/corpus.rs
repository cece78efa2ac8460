//! Reading all of a commit's files on all cores, as a search does.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use git2::{Odb, Oid};
use rayon::prelude::*;

use super::snapshot::Snapshot;
use crate::error::Result;

/// Unpacking costs more than searching, so this much is kept for the next search.
const KEPT_BYTES: usize = 128 << 20;

pub struct Corpus<'r> {
    objects: Odb<'r>,
    /// In git's order.
    pub files: Vec<File>,
    kept_bytes: AtomicUsize,
}

pub struct File {
    pub path: String,
    blob: Oid,
    kept: OnceLock<Box<[u8]>>,
}

pub enum Read<T> {
    Done(T),
    TooLarge,
    /// A partial clone has not fetched it.
    Missing,
}

impl<'r> Corpus<'r> {
    pub fn of(snapshot: &Snapshot<'r>) -> Result<Self> {
        let (paths, blobs) = snapshot.all_with_blobs();
        let file =
            |(path, blob): (&String, &Oid)| File { path: path.clone(), blob: *blob, kept: OnceLock::new() };
        let files = paths.iter().zip(blobs).map(file).collect();
        Ok(Self { objects: snapshot.repo().git.odb()?, files, kept_bytes: AtomicUsize::new(0) })
    }

    /// What `work` makes of each of these files that has `largest` bytes at most.
    pub fn read<T: Send>(
        &self,
        files: &[&File],
        largest: usize,
        work: impl Fn(&str, &[u8]) -> T + Sync,
    ) -> Vec<Read<T>> {
        let read = |file: &&File| {
            let kept = file.kept.get();
            let size = kept.map_or_else(
                || self.objects.read_header(file.blob).map(|(size, _)| size),
                |kept| Ok(kept.len()),
            );
            match (size, kept) {
                (Err(_), _) => Read::Missing,
                (Ok(size), _) if size > largest => Read::TooLarge,
                (_, Some(kept)) => Read::Done(work(&file.path, kept)),
                (Ok(size), None) => self.objects.read(file.blob).map_or(Read::Missing, |object| {
                    if self.kept_bytes.fetch_add(size, Ordering::Relaxed) + size <= KEPT_BYTES {
                        file.kept.get_or_init(|| object.data().into());
                    }
                    Read::Done(work(&file.path, object.data()))
                }),
            }
        };
        files.par_iter().map(read).collect()
    }
}
