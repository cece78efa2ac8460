//! Every text that a discussion's proposal has had, without reading its thread again for each.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use git2::Oid;

use super::open::Repo;
use crate::document::{Document, MAX_FILE};
use crate::error::{Context, Result};

/// Up to this size, unpacking a whole file is quicker than starting a process.
const SMALL_FILE: usize = 512 * 1024;
const FIRST_READ: usize = 16 * 1024;

struct Search<'a> {
    repo: &'a Repo,
    /// The place of each wanted revision among all, oldest first.
    ranks: HashMap<&'a str, usize>,
    found: HashMap<usize, String>,
    /// The rank of each version that was read. None where nobody has read its text.
    probed: HashMap<Oid, Option<usize>>,
    batch: Option<Batch>,
}

impl Repo {
    /// The text of each of these revisions, given oldest first, where a commit has it. `today` is one with its text.
    /// `known` are versions of the file, newest first. Its history is walked only for what they lack.
    pub fn proposals(
        &self,
        path: &str,
        known: &[Oid],
        revisions: &[&str],
        today: (&str, &str),
    ) -> Result<Vec<Option<String>>> {
        let ranks: HashMap<&str, usize> = revisions.iter().copied().zip(0..revisions.len()).rev().collect();
        let found = ranks.get(today.0).map(|rank| (*rank, today.1.to_owned())).into_iter().collect();
        let mut search = Search { repo: self, ranks, found, probed: HashMap::new(), batch: None };
        search.among(known)?;
        if !search.is_done() && self.commit_id("HEAD").is_ok() {
            search.among(&self.versions_of(path)?.collect::<Vec<_>>())?;
        }
        Ok(revisions.iter().map(|revision| search.found.get(&search.ranks[revision]).cloned()).collect())
    }
}

impl Search<'_> {
    fn is_done(&self) -> bool {
        self.found.len() == self.ranks.len()
    }

    /// Halving finds nearly all. A merge or a revert may have put some out of order.
    fn among(&mut self, versions: &[Oid]) -> Result<()> {
        for wanted in self.ranks.values().copied().collect::<Vec<_>>() {
            let mut rest = versions;
            while !rest.is_empty() && !self.found.contains_key(&wanted) {
                let (newer, older) = rest.split_at(rest.len() / 2);
                let rank = older.iter().find_map(|version| self.probe(*version).transpose()).transpose()?;
                rest = if rank.is_some_and(|rank| rank > wanted) { &older[1..] } else { newer };
            }
        }
        for version in versions {
            if !self.is_done() {
                self.probe(*version)?;
            }
        }
        Ok(())
    }

    fn probe(&mut self, version: Oid) -> Result<Option<usize>> {
        if let Some(rank) = self.probed.get(&version) {
            return Ok(*rank);
        }
        let recognise = |start: &str| {
            let rank = self.ranks.get(Document::revision_in(start)?.as_str())?;
            Some((*rank, Document::proposal_in(start)?.to_owned()))
        };
        let size = self.repo.git.odb()?.read_header(version).map_or(0, |(size, _)| size);
        let read = if (SMALL_FILE..=MAX_FILE).contains(&size) {
            let batch = self.batch.take().map_or_else(|| Batch::start(self.repo), Ok);
            let read = batch.and_then(|batch| batch.read_until(version, size, recognise));
            let (read, batch) = read.context("git cat-file")?;
            self.batch = batch;
            read
        } else {
            self.repo.blob_text(version).ok().flatten().and_then(|text| recognise(&text))
        };
        let rank = read.as_ref().map(|(rank, _)| *rank);
        self.probed.insert(version, rank);
        if let Some((rank, text)) = read {
            self.found.entry(rank).or_insert(text);
        }
        Ok(rank)
    }
}

/// `git cat-file`, which unlike libgit2 can give the start of a packed file before it has unpacked the rest.
struct Batch {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Batch {
    fn start(repo: &Repo) -> io::Result<Self> {
        let mut command = repo.command();
        command.args(["-c", "core.bigFileThreshold=1", "cat-file", "--batch=%(deltabase)"]);
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, output })
    }

    /// Reads ever longer starts of a blob until one is recognised. Returns itself if it is worth keeping.
    fn read_until<T>(
        mut self,
        blob: Oid,
        size: usize,
        recognise: impl Fn(&str) -> Option<T>,
    ) -> io::Result<(Option<T>, Option<Self>)> {
        writeln!(self.process.stdin.as_ref().ok_or(io::ErrorKind::BrokenPipe)?, "{blob}")?;
        let mut base = String::new();
        self.output.read_line(&mut base)?;
        if base.contains("missing") {
            return Ok((None, Some(self)));
        }
        let mut rest = self.output.by_ref().take(size as u64 + 1);
        let (mut start, mut found) = (Vec::new(), None);
        while found.is_none()
            && rest.by_ref().take(start.len().max(FIRST_READ) as u64).read_to_end(&mut start)? > 0
        {
            found = recognise(&String::from_utf8_lossy(&start));
        }
        // A delta is unpacked whole already, and git keeps its base for the next.
        let is_delta = base.trim_end().contains(|digit| digit != '0');
        if is_delta {
            io::copy(&mut rest, &mut io::sink())?;
        }
        Ok((found, is_delta.then_some(self)))
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
