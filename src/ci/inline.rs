//! Placing concerns on the lines of the pull request's diff.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::branch::Branch;
use super::cards;
use super::gate::{Gate, OpenProblem};
use super::marker::{CONCERN, Posted, UNPLACED, marked};
use crate::document::Concern;
use crate::error::Result;
use crate::forge::{Inline, Job, Kind, Place, Talk};
use crate::repo::Oid;
use crate::text::hunks::{Hunk, hunks};
use crate::text::passage::{Words, line_holding};
use crate::text::secrets::MASK;

/// The unchanged lines that a forge shows on each side of a change.
const CONTEXT: usize = 3;
/// Of all open concerns, so many of the worst get a comment.
const MOST: usize = 100;

/// A changed file, as the forge shows it. Lines count from 1.
struct Shown {
    text: String,
    line_count: usize,
    old_path: String,
    hunks: Vec<Hunk>,
}

impl Shown {
    fn has(&self, line: usize) -> bool {
        let is_near = |hunk: &Hunk| line + CONTEXT > hunk.new.start && line <= hunk.new.end + CONTEXT;
        (1..=self.line_count).contains(&line) && self.hunks.iter().any(is_near)
    }

    /// None for a line that is new.
    fn old_line(&self, line: usize) -> Option<usize> {
        match self.hunks.iter().rfind(|hunk| hunk.new.start < line) {
            Some(hunk) if line <= hunk.new.end => None,
            Some(hunk) => Some(line - hunk.new.end + hunk.old.end),
            None => Some(line),
        }
    }

    fn text_of(&self, lines: &RangeInclusive<usize>) -> String {
        self.text.lines().skip(lines.start() - 1).take(lines.clone().count()).collect::<Vec<_>>().join("\n")
    }
}

pub struct Placer<'a> {
    pub job: &'a Job,
    pub branch: &'a Branch<'a>,
    /// The head that the forge shows.
    pub commit: Oid,
}

impl Placer<'_> {
    /// The page of a commit that has this file. A decision may be newer than the branch.
    pub fn url_of(&self, path: &str) -> Option<String> {
        let has_it = |commit: &Oid| {
            self.branch.repo().snapshot(Some(*commit)).is_ok_and(|files| files.blob(path).is_some())
        };
        [self.commit, self.branch.base]
            .into_iter()
            .find(has_it)
            .map(|commit| self.job.files_url(&commit.to_string()))
    }

    /// Whether a reply would stand below the lines that its conversation is about. Gitea has no
    /// replies, and shows a new comment below whatever has that line's number now.
    pub fn takes_replies(&self, place: &Place) -> bool {
        if self.job.kind != Kind::Gitea || place.is_old {
            return true;
        }
        let shown = |commit: Oid| {
            let (text, line) = (self.branch.text(commit, &place.path).ok()??, place.line?);
            let lines = text.lines().take(line).skip(line.saturating_sub(CONTEXT + 1));
            Some(lines.collect::<Vec<_>>().join("\n"))
        };
        self.branch.version_at(place).and_then(shown).is_some_and(|then| Some(then) == shown(self.commit))
    }

    /// A comment for each open concern that has none yet and lies in the diff, with the concern's id.
    pub fn comments(&self, gate: &Gate, talk: &Talk, posted: &Posted<'_>) -> Result<Vec<(String, Inline)>> {
        let mut problems: Vec<(&str, &OpenProblem)> = gate.problems().collect();
        problems.sort_by_key(|(_, problem)| std::cmp::Reverse(problem.lead.severity));
        problems.truncate(MOST);
        let is_posted =
            |id: &String| [CONCERN, UNPLACED].iter().any(|kind| posted.has(&format!("{kind}{id}")));
        problems.retain(|(_, OpenProblem { lead, status })| {
            (lead.at.is_some() || lead.passage.is_some())
                && !status.ids.iter().any(is_posted)
                && !status.lead.author.is_person()
        });
        if problems.is_empty() {
            return Ok(Vec::new());
        }
        let start = self.branch.diff(self.commit)?.start.to_string();
        let renames = self.branch.scratch.renames(&start, self.commit)?;
        let mut files: HashMap<&str, Option<Shown>> = HashMap::new();
        let places =
            talk.conversations.iter().map(|conversation| &conversation.place).filter(|place| !place.is_old);
        let mut taken: HashSet<(&str, usize)> =
            places.filter_map(|place| Some((&*place.path, place.line?))).collect();
        let mut comments = Vec::new();
        for (discussion, problem) in problems {
            let path = problem.lead.at.as_ref().map_or(discussion, |at| &at.path);
            let Some(file) = files.entry(path).or_insert_with(|| self.shown(path, &start, &renames)) else {
                continue;
            };
            let Some(passage) = self.lines_of(&problem.lead, path, file) else { continue };
            let Some(lines) = self.place(&passage, file, |line| !taken.contains(&(path, line))) else {
                continue;
            };
            taken.insert((path, *lines.end()));
            let is_applicable = lines == passage || self.job.kind == Kind::Gitea;
            let suggestion = is_applicable.then(|| self.suggestion(&problem.lead, file, &passage)).flatten();
            let body = self.body(problem, suggestion);
            let (old_path, old_line) = (file.old_path.clone(), file.old_line(*lines.end()));
            comments.push((
                problem.status.lead.id.clone(),
                Inline { path: path.to_owned(), old_path, lines, old_line, body },
            ));
        }
        Ok(comments)
    }

    fn shown(&self, path: &str, start: &str, renames: &BTreeMap<String, String>) -> Option<Shown> {
        let scratch = self.branch.scratch;
        let old_path = renames.get(path).map_or(path, String::as_str).to_owned();
        let old = scratch.repo.file_in(scratch.repo.commit_id(start).ok()?, &old_path).unwrap_or_default();
        // A forge shows no lines of what git takes for binary, such as UTF-16.
        let text = scratch.repo.file_in(self.commit, path).ok().filter(|text| !text.contains('\0'))?;
        let hunks = hunks(old.as_bytes(), text.as_bytes()).ok()?;
        Some(Shown { line_count: text.lines().count(), text, old_path, hunks })
    }

    /// The branch's file may lack the front matter that the job's copy has, so the lines are found anew.
    fn lines_of(&self, concern: &Concern, path: &str, file: &Shown) -> Option<RangeInclusive<usize>> {
        if let Some(at) = &concern.at {
            let near = at.line.filter(|_| at.verified)?;
            let quote = at.quote.split(MASK).max_by_key(|part| part.len()).filter(|part| !part.is_empty());
            let line = quote.map_or(Some(near), |quote| line_holding(&file.text, quote, near))?;
            return Some(line..=line);
        }
        let passage = concern.passage.as_ref()?;
        let document = self.branch.as_written(self.commit, path)?;
        let (words, first) = (Words::of(document.proposal()), document.first_line_of_proposal());
        let within = words.lines(&words.follow(&passage.quote, passage.near.as_ref()?)?);
        Some(first + within.start..=first + within.end - 1)
    }

    /// The lines of the diff that a comment on this passage goes on.
    fn place(
        &self,
        passage: &RangeInclusive<usize>,
        file: &Shown,
        is_free: impl Fn(usize) -> bool,
    ) -> Option<RangeInclusive<usize>> {
        let last = passage.clone().rfind(|line| file.has(*line))?;
        if self.job.kind != Kind::Gitea {
            return Some(if passage.clone().all(|line| file.has(line)) {
                passage.clone()
            } else {
                last..=last
            });
        }
        // Gitea has one conversation for each line, and a comment shows the lines above it.
        let mut near = (last..=last + CONTEXT).chain((last.saturating_sub(CONTEXT)..last).rev());
        near.find(|line| file.has(*line) && is_free(*line)).map(|line| line..=line)
    }

    /// None unless the fix is an exact edit of these lines as they are now.
    fn suggestion(&self, concern: &Concern, file: &Shown, lines: &RangeInclusive<usize>) -> Option<String> {
        let replacement =
            concern.replacement.as_ref().filter(|words| !words.contains(MASK) && !words.ends_with('…'))?;
        let old = file.text_of(lines);
        let new = if concern.at.is_some() {
            format!("{}{replacement}", &old[..old.len() - old.trim_start().len()])
        } else {
            let words: Vec<String> =
                concern.passage.as_ref()?.quote.split_whitespace().map(regex::escape).collect();
            let wrapped = regex::Regex::new(&words.join(r"\s+")).ok()?;
            let [only] = wrapped.find_iter(&old).collect::<Vec<_>>()[..] else { return None };
            [&old[..only.start()], replacement, &old[only.end()..]].concat()
        };
        // Nothing in it may end the fence, or look like one of GitLab's quick actions.
        let is_action =
            |line: &str| line.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_unsafe =
            |text: &String| text.contains("```") || text.contains(['\r', '\u{fffd}']) || text.len() > 8000;
        if new == old || is_unsafe(&old) || is_unsafe(&new) || new.lines().any(is_action) {
            return None;
        }
        let signed =
            |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
        Some(match self.job.kind {
            Kind::GitHub => format!("```suggestion\n{new}\n```"),
            Kind::GitLab => format!("```suggestion:-{}+0\n{new}\n```", lines.end() - lines.start()),
            Kind::Gitea => format!("```diff\n{}{}```", signed('-', &old), signed('+', &new)),
        })
    }

    fn body(&self, problem: &OpenProblem, suggestion: Option<String>) -> String {
        let mut paragraphs = vec![cards::headline(&problem.lead, Concern::MAX_LINE)];
        paragraphs.extend(cards::details(problem, &|path| self.url_of(path)));
        paragraphs.extend(suggestion);
        paragraphs.push(format!("<sub>{}</sub>", cards::byline(problem)));
        marked(&[format!("{CONCERN}{}", problem.status.lead.id)], &paragraphs.join("\n\n"))
    }
}
