//! Working out a new discussion: from a title, a question, a document that exists, or a branch's diff.

use super::calls::TurnOptions;
use super::people;
use super::related::Related;
use super::report::Report;
use super::session::Session;
use super::subject::{Subject, new_proposal, place};
use crate::archive::scope::named_scope;
use crate::document::record::Record;
use crate::document::settings::FORMAT;
use crate::document::{Document, Entry, Id, OPEN, Settings};
use crate::error::Result;
use crate::rules::mentions::ALL;
use crate::rules::template::DEFAULT_TEMPLATE;
use crate::store::Discussion;
use crate::text;

pub const CODE_REVIEW: &str = "code-review";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setup {
    /// The roster; the template's if empty.
    pub names: Vec<String>,
    pub template: Option<String>,
    /// Paths and patterns from the repository's root.
    pub context: Vec<String>,
    pub related: Related,
    /// The addresses of people who join the roster.
    pub reviewers: Vec<String>,
}

impl Setup {
    /// The reviewers, with the addresses among the names.
    pub(super) fn people(&self) -> Vec<String> {
        [people::apart(&self.names).1, self.reviewers.clone()].concat()
    }
}

/// A discussion that may not be written yet.
pub struct Plan {
    pub discussion: Discussion,
    /// The file as it is now.
    pub source: Option<String>,
    /// The file is this discussion already.
    pub exists: bool,
    /// It exists, and its file lacks a decision that the command has named.
    pub is_amended: bool,
}

impl Plan {
    /// Says so where adopting a document has changed its own status.
    pub fn changed_key(&self) -> Option<String> {
        let Discussion { path, document, template, .. } = &self.discussion;
        let before = Document::adopt(self.source.as_ref()?, document.settings.clone()).ok()?;
        let key = template.status_key.as_ref()?;
        let in_text = |document: &Document| Some(Record::read(path, document.head(), None).status()?.words);
        let [old, new] = [&before, document].map(|document| document.key(key).or_else(|| in_text(document)));
        let (old, new) = old.zip(new)?;
        (old != new).then(|| format!("Its `{key}` was {old}, and is {new} until a vote decides."))
    }
}

/// Names set a new discussion's roster, and in one that exists say whom to call.
pub fn first_turn(session: &Session<'_>, plan: &Plan, setup: &Setup) -> Result<TurnOptions> {
    let names = session.store.catalog.known_names(&people::apart(&setup.names).0)?;
    if plan.is_amended && names.is_empty() {
        // Nobody has been asked about that decision yet.
        return Ok(TurnOptions { names: vec![ALL.to_owned()], ..TurnOptions::default() });
    }
    let is_roster = names.iter().eq(plan.discussion.roster.iter().map(|member| &member.name));
    Ok(TurnOptions {
        names: if (is_roster && !plan.is_amended) || !plan.exists { Vec::new() } else { names },
        ..TurnOptions::default()
    })
}

/// Writes and commits a planned discussion.
pub fn create(session: &Session<'_>, plan: &Plan) -> Result<Report> {
    if !plan.exists {
        session.writer.create(&plan.discussion, plan.source.as_deref())?;
    }
    session.conclude(&plan.discussion.path)
}

/// Works out the file, and checks all that could stop it from being committed.
pub fn plan(session: &Session<'_>, subject: &Subject, setup: &Setup) -> Result<Plan> {
    plan_with(session, subject, setup, |_| Ok(None))
}

/// The same, where the new thread may start with an entry.
pub fn plan_with(
    session: &Session<'_>,
    subject: &Subject,
    setup: &Setup,
    first_entry: impl Fn(&Discussion) -> Result<Option<Entry>>,
) -> Result<Plan> {
    session.writer.check_writable(&place(session.store, subject)?.0)?;
    work_out(session, subject, setup, first_entry)
}

/// The same, for a discussion that need not be written.
pub fn work_out(
    session: &Session<'_>,
    subject: &Subject,
    setup: &Setup,
    first_entry: impl Fn(&Discussion) -> Result<Option<Entry>>,
) -> Result<Plan> {
    let thread = text::short_id(&Id::random().nonce().to_le_bytes());
    let (path, title) = place(session.store, subject)?;
    let source = session.store.repo.read_if_there(&path)?;
    if let Some(source) = source.as_ref().filter(|source| Document::is_discussion(source)) {
        match session.store.parse(&path, source) {
            Ok(mut discussion) => {
                let is_amended = setup.related.add_to(session, &mut discussion)?;
                return Ok(Plan { discussion, source: None, exists: true, is_amended });
            }
            Err(_) if is_copy_without_thread(session, &path, source)? => {}
            Err(error) => return Err(error),
        }
    }
    let preset = source
        .as_deref()
        .map(Document::preset)
        .transpose()
        .map_err(|error| error.about(&path))?
        .unwrap_or_default();
    let claimed = preset.status.clone();
    let settings = settings(session, subject, setup, Settings { thread, ..preset })
        .map_err(|error| error.about(&path))?;
    let text = match &source {
        Some(source) => source.clone(),
        None => new_proposal(session.store, subject, &title, &settings)?,
    };
    let mut document = Document::adopt(&text, settings).map_err(|error| error.about(&path))?;
    // A copy's own status key may repeat the original's status, and is set right together with it.
    document.settings.status = claimed;
    let mut discussion = session.store.resolve_unvetted(&path, document)?;
    if let Some(entry) = first_entry(&discussion)? {
        discussion.document.append(entry, jiff::Timestamp::now())?;
        // That entry may make it a record.
        discussion = session.store.resolve_unvetted(&path, discussion.document)?;
    }
    setup.related.add_to(session, &mut discussion)?;
    discussion.derive_header()?;
    Ok(Plan { discussion, source, exists: false, is_amended: false })
}

/// Whether this text has another file's settings, and nothing of its thread.
fn is_copy_without_thread(session: &Session<'_>, path: &str, source: &str) -> Result<bool> {
    let Ok(Settings { thread, .. }) = Document::preset(source) else { return Ok(false) };
    let head = session.store.repo.head()?;
    let has_it = |path: &str| {
        let text = head.text(path).ok().flatten();
        text.and_then(|text| Document::parse(&text).ok()).is_some_and(|other| other.settings.thread == thread)
    };
    let is_original = |other: &String| other != path && has_it(other) && session.store.repo.exists(other);
    Ok(!thread.is_empty()
        && source.matches(&thread).count() == 1
        && !source.contains("<!-- entry ")
        && head.files_holding(&thread).iter().any(is_original))
}

/// The branch that a review is about to be committed on, unless it is the reviewed one.
fn kept_on(session: &Session<'_>, range: &str) -> String {
    let here = session.store.repo.branch().unwrap_or_else(|| "HEAD".to_owned());
    if range.is_empty() || range.ends_with(&format!("...{here}")) { String::new() } else { here }
}

fn settings(session: &Session<'_>, subject: &Subject, setup: &Setup, preset: Settings) -> Result<Settings> {
    let range = if let Subject::Range(range) = subject { range.clone() } else { preset.range };
    let usual = if range.is_empty() { DEFAULT_TEMPLATE } else { CODE_REVIEW };
    let name = setup
        .template
        .as_deref()
        .or(Some(preset.template.as_str()).filter(|name| !name.is_empty()))
        .unwrap_or(usual)
        .to_lowercase();
    let template = session.store.catalog.template(&name)?;
    let usual_roster =
        if preset.participants.is_empty() { &template.participants } else { &preset.participants };
    let (named, people) = people::apart(if setup.names.is_empty() { usual_roster } else { &setup.names });
    // Names choose the panel. The people whom the template or the file asks for stay.
    let people = [people::apart(usual_roster).1, people, setup.reviewers.clone()].concat();
    let participants = session
        .store
        .catalog
        .known_names(&named)?
        .into_iter()
        .flat_map(|name| if name == ALL { usual_roster.clone() } else { vec![name] })
        .chain(people::addresses(&people)?)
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
        supersedes: preset.supersedes,
        against: preset.against,
        kept_on: kept_on(session, &range),
        subject: preset.subject,
        range,
        phase,
        status,
        status_hashed_as: String::new(),
    }
    .normalised()
}
