//! What a discussion is about, and the file and first text that follow from that.

use crate::archive::Archive;
use crate::archive::find::no_such_file;
use crate::document::Settings;
use crate::error::{Error, Result};
use crate::repo::range::ends_of;
use crate::repo::{DISCUSSIONS, Repo, is_markdown};
use crate::store::review::first_text;
use crate::store::{Discussion, Store};
use crate::text::{self, one_line, slug, yaml};

const NOT_MARKDOWN: &str = "`git discuss new FOLDER/` adopts a folder's documents. To discuss code, \
    link to it from a proposal, or run `git discuss review`.";

/// What `open` is asked to discuss, as the user gave it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    /// A markdown file, or else a question.
    Text(String),
    /// A range of commits; with None, this branch against the main one.
    Code(Option<String>),
}

impl Topic {
    pub(super) fn subject(&self, repo: &Repo) -> Result<Subject> {
        match self {
            Self::Text(typed) => file_or(repo, typed, Subject::Question),
            Self::Code(range) => repo.lasting_range(range.as_deref()).map(Subject::Range),
        }
    }
}

/// What a discussion is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    /// A markdown file, by its path from the root.
    Document(String),
    /// A new file with the template's skeleton under this title.
    Title(String),
    /// A new file in which this text is the whole proposal. Its first line is the title.
    Question(String),
    /// A new file about the commits of this `base...head`.
    Range(String),
}

impl Subject {
    /// A few words that ask nothing, given where a question belongs.
    pub(super) fn is_bare_title(&self) -> bool {
        matches!(self, Self::Question(text) if text.is_ascii() && text.len() < 60 && !text.contains(['?', '\n']) && !text.ends_with('.'))
    }

    fn text(&self) -> &str {
        let (Self::Document(text) | Self::Title(text) | Self::Question(text) | Self::Range(text)) = self;
        text
    }
}

/// Tells a file from text. What looks like a path and names no file is an error.
pub fn file_or(repo: &Repo, typed: &str, otherwise: fn(String) -> Subject) -> Result<Subject> {
    let words: Vec<&str> = typed.split_whitespace().collect();
    let has_folder = words.first().is_some_and(|word| word.contains(['/', '\\']));
    let looks_like_path = (is_markdown(typed) && (has_folder || words.len() <= 3))
        || (has_folder && words.len() == 1 && !typed.ends_with('?'));
    match repo.relative(typed) {
        _ if words.is_empty() => {
            Err(Error::new("the title is empty").hint("Give a title, a question, or a markdown file."))
        }
        Ok(path) if is_markdown(&path) && repo.exists(&path) => Ok(Subject::Document(path)),
        Ok(path) if repo.exists(&path) && (looks_like_path || !repo.root().join(&path).is_dir()) => {
            Err(Error::new(format!("{typed} is not a markdown file")).hint(NOT_MARKDOWN))
        }
        Ok(path) if looks_like_path => Err(no_such_file(
            typed,
            &path,
            &repo.markdown_files()?,
            "Check the path, or write that file first. `git discuss new TITLE` makes one to fill in.",
        )),
        Err(error) if looks_like_path => Err(error),
        _ => Ok(otherwise(text::clean(typed))),
    }
}

/// The file's path, and a new file's title. The same subject finds its file again.
pub fn place(store: &Store, subject: &Subject) -> Result<(String, String)> {
    let title = match subject {
        Subject::Document(path) => return Ok((path.clone(), String::new())),
        Subject::Title(text) | Subject::Question(text) => {
            one_line(text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']), 200)
        }
        Subject::Range(range) => {
            let (_, head) = ends_of(range)?;
            let is_commit = head.len() >= 40 && head.bytes().all(|byte| byte.is_ascii_hexdigit());
            format!("Review of {}", if is_commit { head[..7].to_owned() } else { one_line(head, 60) })
        }
    };
    let is_review = matches!(subject, Subject::Range(_));
    let name = slug(&title.replacen("Review of ", "review ", usize::from(is_review)), 50);
    let (name, text) = (if name.is_empty() { "discussion" } else { &name }, subject.text());
    let is_the_same = |old: Discussion| match subject {
        Subject::Range(range) => old.document.settings.range == *range && old.range.is_some(),
        _ => {
            old.title() == title
                && text::clean(old.document.proposal())
                    .contains(text.split_once('\n').map_or("", |(_, rest)| rest))
        }
    };
    let suffixes =
        (0..).map(|clash: u32| format!("-{}", text::short_id(&text::digest(&[text, &clash.to_string()]))));
    let mut paths =
        [String::new()].into_iter().chain(suffixes).map(|suffix| format!("{DISCUSSIONS}{name}{suffix}.md"));
    let free = paths.find(|path| {
        !store.repo.exists(path)
            || store
                .repo
                .read(path)
                .and_then(|source| Archive::of(store).parse(path, &source))
                .is_ok_and(is_the_same)
    });
    Ok((free.unwrap_or_default(), title))
}

pub fn new_proposal(store: &Store, subject: &Subject, title: &str, settings: &Settings) -> Result<String> {
    let template = store.catalog.template(&settings.template)?;
    let body = match subject {
        Subject::Question(text) if text.lines().next().is_some_and(|first| first.chars().count() > 200) => {
            text.clone()
        }
        Subject::Question(text) => {
            text.split_once('\n').map_or("", |(_, rest)| rest).trim_start_matches('\n').to_owned()
        }
        Subject::Range(range) => {
            let commits = store.repo.range(range)?;
            if commits.changes.is_empty() {
                return Err(Error::new(format!("{range} has no changes to review"))
                    .hint("Commit them on a branch, or name a range such as HEAD~3..HEAD."));
            }
            first_text(range, &commits, &store.repo.subjects(&commits)?)
        }
        _ => template.skeleton.clone(),
    };
    let status = template
        .status_key
        .as_ref()
        .map(|key| format!("{key}: {}\n", yaml::scalar(&template.status_open)))
        .unwrap_or_default();
    // A branch's name is no markdown, so a review has its title in the front matter alone.
    let has_heading = !body.starts_with("# ") && !matches!(subject, Subject::Range(_));
    // A linter takes the key and a heading for two titles.
    let (key, heading) = if has_heading {
        (String::new(), format!("# {title}\n\n"))
    } else {
        (format!("title: {}\n", yaml::scalar(title)), String::new())
    };
    Ok(format!("---\n{key}{status}---\n\n{heading}{body}").trim_end().to_owned() + "\n")
}
