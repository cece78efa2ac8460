//! Starting a discussion: from a title, a question, a document that exists, or a branch's diff.

use super::{Report, Subject, TurnOptions, Workspace};
use crate::archive::Discussion;
use crate::document::settings::FORMAT;
use crate::document::{Document, Id, OPEN, Settings};
use crate::error::{Error, Result};
use crate::participants::context::named_scope;
use crate::repo::literal;
use crate::rules::mentions::ALL;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::text;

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
            self.started.borrow_mut().insert(path.clone());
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
        let (path, title) = self.place(subject)?;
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

    /// The branch that a review is about to be committed on, unless it is the reviewed one.
    fn kept_on(&self, range: &str) -> String {
        let here = self.repo.branch().unwrap_or_else(|| "HEAD".to_owned());
        if range.is_empty() || range.ends_with(&format!("...{here}")) { String::new() } else { here }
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
            kept_on: self.kept_on(&range),
            range,
            phase,
            status,
        }
        .normalised()
    }
}
