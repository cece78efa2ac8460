//! One quick pass over all discussions and records, which ranks them.

use git2::Oid;

use super::identifiers::Identifiers;
use super::targets::{Cover, Named, Targets};
use super::words::{Searcher, Strengths, Words};
use crate::archive::exceptions::may_grant_one;
use crate::archive::files::Files;
use crate::archive::scan::{Archive, Broken, Found};
use crate::document::Document;
use crate::document::record::place;
use crate::error::{Error, Result};
use crate::rules::maps::HashMap;
use crate::store::review;
use crate::text::one_line;

/// The files whose identifiers are looked for. Any others count by their paths alone.
pub const MOST_SOURCES: usize = 50;

pub struct Question<'a> {
    /// Files and folders from the root.
    pub paths: &'a [String],
    /// The texts of those files.
    pub sources: Vec<String>,
    pub words: Words,
    /// Where a file is read that the work tree lacks, as all do in a CI job.
    pub commits: &'a [Oid],
    /// Files that only those commits have.
    pub elsewhere: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Ranked {
    pub path: String,
    pub cover: Option<Cover>,
    /// By its words, from 0 to about 2.
    pub score: f32,
    pub is_code_review: bool,
    pub may_grant_exception: bool,
}

/// What the pass finds in one text.
struct Seen<'a> {
    path: String,
    named: Named,
    identifiers: Vec<&'a str>,
    strengths: Strengths,
    is_code_review: bool,
    may_grant_exception: bool,
}

impl Archive<'_> {
    /// All discussions and records: first those that cover a file, the nearest on top, then by their words.
    pub fn rank(&self, question: &Question<'_>, files: &Files) -> Result<Found<Ranked>> {
        let names = self.repo.names();
        let targets = Targets::new(question.paths, files, &names);
        let identifiers = Identifiers::of(question.sources.iter().map(String::as_str));
        let searcher = Searcher::new(&question.words)?;
        let all = files.all.iter().chain(&question.elsewhere);
        let Found { items: mut seen, mut broken } =
            self.scan_texts_in(all, question.commits, |archive, path, source| {
                let text = Text::of(path, source, archive)?;
                Some(Ok(Seen {
                    path: path.to_owned(),
                    named: text.naming(&targets),
                    identifiers: identifiers.named_in(text.proposal),
                    strengths: searcher.strengths(&text.title(), text.proposal),
                    is_code_review: text.is_code_review,
                    may_grant_exception: text.proposal.len() < source.len() && may_grant_one(source),
                }))
            })?;
        match self.follow_renames(&mut seen, question.paths, files, &names) {
            Err(error) if error.is_interrupted() => return Err(error),
            // A clone that lacks part of its history can still answer for today's names.
            Err(error) => broken.push(Broken {
                path: question.paths.first().cloned().unwrap_or_default(),
                error: Error::new(format!("renames are not followed: {}", one_line(&error.message, 100)))
                    .hint("Fetch the whole history."),
            }),
            Ok(()) => {}
        }
        let unsure = seen.iter().filter(|seen| seen.named.cover.is_none_or(|cover| cover.distance > 0));
        let named = unsure.flat_map(|seen| &seen.identifiers).copied().collect();
        let distinctive = identifiers.distinctive(
            &named,
            question.paths,
            &self.repo.snapshots(question.commits)?,
            self.repo,
            files,
        );
        let scores = searcher.scores(&seen.iter().map(|seen| &seen.strengths).collect::<Vec<_>>());
        let ranked = |(seen, score): (Seen<'_>, f32)| {
            let by_identifier = seen.identifiers.iter().any(|name| distinctive.contains(name));
            let by_identifier = by_identifier.then_some(Cover { via: "identifier", distance: 0 });
            let cover =
                [seen.named.cover, by_identifier].into_iter().flatten().min_by_key(|cover| cover.distance);
            Ranked {
                path: seen.path,
                cover,
                score,
                is_code_review: seen.is_code_review,
                may_grant_exception: seen.may_grant_exception,
            }
        };
        let mut items: Vec<Ranked> = seen.into_iter().zip(scores).map(ranked).collect();
        let distance = |ranked: &Ranked| ranked.cover.map_or(usize::MAX, |cover| cover.distance);
        items.sort_by(|one, other| {
            distance(one).cmp(&distance(other)).then(other.score.total_cmp(&one.score))
        });
        Ok(Found { items, broken })
    }

    /// History is slow to search, so that waits until some text names a path that is gone.
    fn follow_renames(
        &self,
        seen: &mut [Seen<'_>],
        paths: &[String],
        files: &Files,
        names: &[String],
    ) -> Result<()> {
        let mut unsure: HashMap<String, &mut Named> = seen
            .iter_mut()
            .filter(|seen| {
                seen.named.has_lost_path && seen.named.cover.is_none_or(|cover| cover.distance > 0)
            })
            .map(|seen| (seen.path.clone(), &mut seen.named))
            .collect();
        if unsure.is_empty() {
            return Ok(());
        }
        let mut former = self.repo.former_names(paths)?;
        former.retain(|path| !files.has(path));
        if former.is_empty() {
            return Ok(());
        }
        let targets = Targets::new(&former, files, names);
        let again: Vec<String> = unsure.keys().cloned().collect();
        let found = self.scan_texts(&again, |archive, path, source| {
            Some(Ok((path.to_owned(), Text::of(path, source, archive)?.naming(&targets).cover?)))
        })?;
        for (path, cover) in found.items {
            if let Some(named) = unsure.get_mut(&path) {
                named.add(cover.via, Some(cover.distance));
            }
        }
        Ok(())
    }
}

/// A discussion or a record, split no further than the pass needs.
struct Text<'a> {
    path: &'a str,
    source: &'a str,
    proposal: &'a str,
    context: Vec<String>,
    is_code_review: bool,
}

impl<'a> Text<'a> {
    fn of(path: &'a str, source: &'a str, archive: Archive<'_>) -> Option<Self> {
        let whole = Self { path, source, proposal: source, context: Vec::new(), is_code_review: false };
        match Document::outline_of(source) {
            Some((settings, proposal)) => Some(Self {
                proposal,
                is_code_review: !settings.range.is_empty(),
                context: settings.context,
                ..whole
            }),
            // A broken discussion is named if it turns out to matter.
            None => (archive.repo.is_record(path) || Document::is_discussion(source)).then_some(whole),
        }
    }

    fn naming(&self, targets: &Targets<'_>) -> Named {
        if self.context.iter().any(|pattern| targets.is_matched_by(pattern)) {
            return Named { cover: Some(Cover { via: "context", distance: 0 }), has_lost_path: false };
        }
        let mut named = targets.named_in(self.path, self.proposal);
        named.has_lost_path |= self.context.iter().any(|pattern| targets.is_lost(pattern));
        if let Some(cover) = named.cover.as_mut().filter(|cover| self.is_code_review && cover.via == "path") {
            cover.via = "diff";
        }
        for path in self.is_code_review.then(|| review::paths_in(self.proposal)).into_iter().flatten() {
            named.add("diff", targets.distance(path.trim_end_matches('/')));
        }
        if named.cover.is_none_or(|cover| cover.distance > 0) && targets.is_cited_in(self.source) {
            named.add("citation", Some(0));
        }
        named
    }

    /// Its file's name and the line on top, which are near enough to its title and far quicker to find.
    fn title(&self) -> String {
        let top = self.proposal.trim_start().lines().next().filter(|line| line.starts_with("# "));
        format!("{} {}", place::own_name(self.path), top.unwrap_or_default())
    }
}
