//! Starting a discussion: from a title, a question, a document that exists, or a branch's diff.

use super::{Report, TurnOptions, Workspace};
use crate::archive::Discussion;
use crate::archive::find::no_such_file;
use crate::document::settings::FORMAT;
use crate::document::{Document, Id, Settings};
use crate::error::{Error, Result};
use crate::participants::context::named_scope;
use crate::repo::literal;
use crate::repo::{DISCUSSIONS, is_markdown};
use crate::rules::OPEN;
use crate::rules::mentions::ALL;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::text::safe::escape_markdown;
use crate::text::{self, one_line, slug, yaml};

pub const CODE_REVIEW: &str = "code-review";

#[derive(Debug, Clone, Default)]
pub struct Setup {
    /// The roster; the template's if empty.
    pub names: Vec<String>,
    pub template: Option<String>,
    /// Paths and patterns from the repository's root.
    pub context: Vec<String>,
    /// The document is history, unless it calls itself undecided.
    pub is_import: bool,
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

/// A discussion that may not be written yet.
pub struct Plan {
    pub discussion: Discussion,
    /// The file as it is now.
    source: Option<String>,
    /// The file is this discussion already.
    pub exists: bool,
}

impl Plan {
    /// Says so where adopting a document has changed its own status.
    fn changed_key(&self) -> Option<String> {
        let (key, document) = (self.discussion.template.status_key.as_ref()?, &self.discussion.document);
        let (old, new) = (
            Document::adopt(self.source.as_ref()?, document.settings.clone()).ok()?.key(key)?,
            document.key(key)?,
        );
        (old != new).then(|| format!("Its `{key}` was {old}, and is {new} until a vote decides."))
    }
}

impl Workspace {
    /// Tells a file from text. What looks like a path and names no file is an error.
    pub fn subject(&self, typed: &str, otherwise: fn(String) -> Subject) -> Result<Subject> {
        let words: Vec<&str> = typed.split_whitespace().collect();
        let has_folder = words.first().is_some_and(|word| word.contains(['/', '\\']));
        let looks_like_path = (is_markdown(typed) && (has_folder || words.len() <= 3))
            || (has_folder && words.len() == 1 && !typed.ends_with('?'));
        match self.repo.relative(typed) {
            _ if words.is_empty() => {
                Err(Error::new("the title is empty").hint("Give a title, a question, or a markdown file."))
            }
            Ok(path) if is_markdown(&path) && self.repo.exists(&path) => Ok(Subject::Document(path)),
            Ok(path)
                if self.repo.exists(&path) && (looks_like_path || !self.repo.root().join(&path).is_dir()) =>
            {
                Err(Error::new(format!("{typed} is not a markdown file"))
                    .hint("`git discuss new FOLDER/` adopts a folder's documents. To discuss code, link to it from a proposal, or run `git discuss review`."))
            }
            Ok(path) if looks_like_path => Err(no_such_file(
                typed,
                &path,
                &self.repo.markdown_files()?,
                "Check the path. A title has more than one word.",
            )),
            Err(error) if looks_like_path => Err(error),
            _ => Ok(otherwise(text::clean(typed))),
        }
    }

    /// Starts a discussion, commits it, and calls nobody.
    pub fn start(&self, subject: &Subject, setup: &Setup) -> Result<Report> {
        let plan = self.plan_start(subject, setup)?;
        let path = &plan.discussion.path;
        if plan.exists
            && self.repo.head()?.text(path)?.is_some_and(|committed| Document::is_discussion(&committed))
        {
            return Err(Error::new(format!("{path} is a discussion already"))
                .hint("`git discuss turn` goes on with it. Its roster is in its front matter."));
        }
        let mut report = self.create(&plan)?;
        report.notes.extend(plan.changed_key());
        Ok(report)
    }

    /// Starts a discussion unless it exists, and takes a turn.
    pub fn open(&self, subject: &Subject, setup: &Setup) -> Result<Report> {
        let plan = self.plan_start(subject, setup)?;
        let options = self.first_turn(&plan, setup)?;
        if !plan.exists {
            self.check_calls(&plan.discussion, &options)?;
            self.create(&plan)?;
        }
        let mut report = self.turn(&plan.discussion.path, &options)?;
        report.notes.extend(plan.changed_key());
        Ok(report)
    }

    /// Names set a new discussion's roster, and in one that exists say whom to call.
    pub(super) fn first_turn(&self, plan: &Plan, setup: &Setup) -> Result<TurnOptions> {
        let is_roster = self.known_names(&setup.names)? == plan.discussion.document.settings.participants;
        Ok(TurnOptions {
            names: if is_roster || !plan.exists { Vec::new() } else { setup.names.clone() },
            ..TurnOptions::default()
        })
    }

    /// Writes and commits a planned discussion.
    pub fn create(&self, plan: &Plan) -> Result<Report> {
        let path = &plan.discussion.path;
        if !plan.exists {
            let text = plan.discussion.document.render().map_err(|error| error.about(path))?;
            self.repo.replace(&self.repo.lock()?, path, plan.source.as_deref(), &text)?;
            if !self.commits {
                // Only files that git knows of are listed and found.
                self.repo.git_locked(
                    &self.repo.lock()?,
                    &["add", "--intent-to-add", "--sparse", "--", &literal(path)],
                )?;
            }
        }
        self.write(path, |_| Ok(()))
    }

    /// Works out the file, and checks all that could stop it from being committed.
    pub fn plan_start(&self, subject: &Subject, setup: &Setup) -> Result<Plan> {
        let thread = text::short_id(&Id::random().nonce().to_le_bytes());
        let (path, title) = self.place(subject, &thread)?;
        self.check_writable(&path)?;
        let source = self.repo.read_if_there(&path)?;
        if let Some(source) = source.as_ref().filter(|source| Document::is_discussion(source)) {
            return Ok(Plan { discussion: self.parse(&path, source)?, source: None, exists: true });
        }
        let preset = source
            .as_deref()
            .map(Document::preset)
            .transpose()
            .map_err(|error| error.about(&path))?
            .unwrap_or_default();
        let settings = self
            .settings(subject, setup, Settings { thread, ..preset })
            .map_err(|error| error.about(&path))?;
        let text = match &source {
            Some(source) => source.clone(),
            None => self.new_proposal(subject, &title, &settings)?,
        };
        let document = Document::adopt(&text, settings).map_err(|error| error.about(&path))?;
        let mut discussion =
            Discussion { proposer: self.proposer.clone(), ..self.archive().resolve(&path, document)? };
        if setup.is_import
            && let Some(record) = self.record_of(&discussion.document, &discussion.state())?
        {
            discussion.document.append(record, jiff::Timestamp::now())?;
        }
        discussion.derive_header()?;
        Ok(Plan { discussion, source, exists: false })
    }

    /// The file's path, and a new file's title. The same subject finds its file again.
    fn place(&self, subject: &Subject, thread: &str) -> Result<(String, String)> {
        let title = match subject {
            Subject::Document(path) => return Ok((path.clone(), String::new())),
            Subject::Title(text) | Subject::Question(text) => {
                one_line(text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']), 200)
            }
            Subject::Range(range) => format!(
                "Review of {}",
                range.rsplit("...").next().map(|head| one_line(head, 60)).unwrap_or_default()
            ),
        };
        let name = Some(slug(
            &title.replacen("Review of ", "review ", usize::from(matches!(subject, Subject::Range(_)))),
            50,
        ))
        .filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| "discussion".to_owned());
        let (Subject::Title(text) | Subject::Question(text) | Subject::Range(text) | Subject::Document(text)) =
            subject;
        let is_the_same = |old: Discussion| match subject {
            Subject::Range(range) => old.document.settings.range == *range,
            _ => {
                old.title() == title
                    && text::clean(old.document.proposal())
                        .contains(text.split_once('\n').map_or("", |(_, rest)| rest))
            }
        };
        let suffixes = [String::new(), format!("-{}", text::short_id(&text::digest(&[text])))];
        let mut paths = suffixes.iter().map(|suffix| format!("{DISCUSSIONS}{name}{suffix}.md"));
        let free =
            paths.find(|path| !self.repo.exists(path) || self.archive().load(path).is_ok_and(is_the_same));
        Ok((free.unwrap_or_else(|| format!("{DISCUSSIONS}{name}-{thread}.md")), title))
    }

    fn settings(&self, subject: &Subject, setup: &Setup, preset: Settings) -> Result<Settings> {
        let range = if let Subject::Range(range) = subject { range.clone() } else { preset.range };
        let usual = if range.is_empty() { DEFAULT_TEMPLATE } else { CODE_REVIEW };
        let name = setup
            .template
            .as_deref()
            .or(Some(preset.template.as_str()).filter(|name| !name.is_empty()))
            .unwrap_or(usual)
            .to_lowercase();
        let template = self.catalog.template(&name)?;
        let usual_roster =
            if preset.participants.is_empty() { &template.participants } else { &preset.participants };
        let named = self.known_names(if setup.names.is_empty() { usual_roster } else { &setup.names })?;
        let participants = named
            .into_iter()
            .flat_map(|name| if name == ALL { usual_roster.clone() } else { vec![name] })
            .collect();
        let context = [preset.context, setup.context.clone()].concat();
        context.iter().try_for_each(|pattern| named_scope(pattern).map(drop))?;
        let (phase, status) = (template.phases[0].name.clone(), OPEN.to_owned());
        Settings {
            format: FORMAT,
            thread: preset.thread,
            template: name,
            participants,
            context,
            range,
            phase,
            status,
        }
        .normalised()
    }

    fn new_proposal(&self, subject: &Subject, title: &str, settings: &Settings) -> Result<String> {
        let template = self.catalog.template(&settings.template)?;
        let body = match subject {
            Subject::Question(text)
                if text.lines().next().is_some_and(|first| first.chars().count() > 200) =>
            {
                text.clone()
            }
            Subject::Question(text) => {
                text.split_once('\n').map_or("", |(_, rest)| rest).trim_start_matches('\n').to_owned()
            }
            Subject::Range(range) => {
                let nothing = || {
                    Error::new(format!("{range} has no changes to review"))
                        .hint("Commit them on a branch, or name a range such as HEAD~3..HEAD.")
                };
                let commits = self
                    .repo
                    .range(range)?
                    .filter(|commits| !commits.changes.is_empty())
                    .ok_or_else(nothing)?;
                let subjects: String = self
                    .repo
                    .subjects(&commits)?
                    .iter()
                    .take(100)
                    .map(|line| format!("\n- {}", escape_markdown(&one_line(line, 200))))
                    .collect();
                format!(
                    "The changes of {}. When the review began, their commits were:\n{subjects}",
                    escape_markdown(range)
                )
            }
            _ => template.skeleton.clone(),
        };
        let status = template
            .status_key
            .as_ref()
            .map(|key| format!("{key}: {}\n", yaml::scalar(&template.status_open)))
            .unwrap_or_default();
        let heading = if body.starts_with("# ") { String::new() } else { format!("# {title}\n\n") };
        Ok(format!("---\ntitle: {}\n{status}---\n\n{heading}{body}", yaml::scalar(title))
            .trim_end()
            .to_owned()
            + "\n")
    }
}
