//! The editor meets open objections with exact edits to the proposal: all of them, or none.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::objections::{Objection, nothing_to_revise, objections};
use super::reopen::needs_reopening;
use super::report::Report;
use super::session::Session;
use crate::catalog::aliases::reveal_vendors;
use crate::document::{Document, Entry, Event, quoted};
use crate::error::{Error, Result};
use crate::panel::json::{object, object_schema, typed};
use crate::panel::mask::MASK;
use crate::panel::{Assignment, Done};
use crate::providers::mask_keys;
use crate::rules::State;
use crate::store::{Draft, Written};
use crate::text::changes::unified;
use crate::text::safe::without_controls;
use crate::text::{clean, one_line};

/// How much of an edit the thread repeats, in characters. The commit has all of it.
const EXCERPT: usize = 70;
const EDITOR: &str = "editor";
const TASK: &str = include_str!("../../templates/prompts/revise.md");

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Revision {
    edits: Vec<Edit>,
    #[serde(default)]
    comment: Option<String>,
    /// Nobody asked to have it applied, so the thread need not say that it was not.
    #[serde(default)]
    is_preview: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Edit {
    concern: String,
    old: String,
    new: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ReviseOptions {
    /// The concerns to meet; with none, all that no person disputes.
    pub ids: Vec<String>,
    /// How the caller wants it done.
    pub guidance: Option<String>,
    /// The edits are shown and saved. The same command without this applies them, with no call.
    pub is_preview: bool,
}

pub fn revise(session: &Session<'_>, path: &str, options: &ReviseOptions) -> Result<Report> {
    session.writer.check_writable(path)?;
    let _lock = session.lock_calls(path)?;
    let discussion = session.writer.draft(path)?.discussion;
    let state = discussion.state();
    let document = &discussion.document;
    let guidance =
        options.guidance.as_deref().map(|text| clean(&mask_keys(text))).filter(|text| !text.is_empty());
    let objections = objections(&state, &options.ids).map_err(|error| error.about(path))?;
    let task = task(&objections, guidance.as_deref());
    let saved = session.saved_results::<Revision>(&discussion, EDITOR, &task);
    let done = match saved.usable {
        Some(done) => done,
        None => {
            check_revisable(&state, document).map_err(|error| error.about(path))?;
            if objections.is_empty() && guidance.is_none() {
                return Err(nothing_to_revise(&state).about(path));
            }
            let read = |printed: &str| {
                let revision =
                    Revision { is_preview: options.is_preview, ..typed(object(printed, &["edits"])?)? };
                revision.apply(&mut document.clone()).map(|()| revision)
            };
            session
                .assign(&discussion, Assignment { name: EDITOR, task: &task, schema: schema() }, read)
                .map_err(|error| error.about(format!("{path} is unchanged")))?
        }
    };
    let (previews, overtaken): (Vec<_>, Vec<_>) =
        saved.overtaken.into_iter().partition(|old| old.result.is_preview);
    let asked = guidance.map(|text| format!("Asked for:\n\n{}\n\n", quoted(&text))).unwrap_or_default();
    let apply = |draft: &mut Draft<'_>| {
        let document = &mut draft.discussion.document;
        let from = document.revision.clone();
        done.result.apply(document).map_err(|error| {
            error.about(format!("{path} was edited meanwhile")).hint("Run `git discuss revise` again.")
        })?;
        let body = format!("{asked}{}", done.result.account(&objections));
        let entry = Entry { revision: from, ..done.entry.clone() }.with_body(&body);
        let event = Event::Revised { to: document.revision.clone() };
        draft.append(entry.with_event(event))
    };
    if options.is_preview {
        let mut draft = Draft::unwritten(session.store, discussion.clone())?;
        if !document.holds(&done.entry) {
            apply(&mut draft)?;
        }
        let diff = unified(document.proposal(), draft.discussion.document.proposal())?;
        let mut report = Report::of(Written { draft, commit: None }).after_calls(Vec::new(), done.notes);
        report.notes.push(
            "Nothing was written. Without --dry-run, these edits are applied with no new call.".to_owned(),
        );
        return Ok(Report { draft: true, diff: Some(diff), next: None, ..report });
    }
    previews.iter().for_each(|old| session.journal(&discussion).discard(&old.entry));
    if !document.holds(&done.entry) {
        // The author's own edits get a commit of their own first.
        session.write(path, |draft| {
            draft.is_edited = true;
            Ok(())
        })?;
    }
    let mut report = session.write(path, |draft| {
        if draft.discussion.document.holds(&done.entry) {
            return Ok(());
        }
        refuse_settled(&draft.discussion.state())
            .map_err(|error| error.about(format!("{path} is unchanged")))?;
        overtaken.iter().try_for_each(|old| draft.append(unapplied(old, &objections)))?;
        apply(draft)
    })?;
    report.notes = done.notes;
    Ok(report)
}

fn task(objections: &[Objection], guidance: Option<&str>) -> String {
    let listed: String =
        objections.iter().map(|objection| format!("\n- {}: {}", objection.id, objection.text)).collect();
    let guidance = guidance.map(|text| format!("\nThe author's guidance, which comes first:\n{text}"));
    format!("{TASK}\nThe objections:{listed}{}", guidance.unwrap_or_default())
}

/// Records edits that were paid for, but written for an earlier text or thread.
fn unapplied(old: &Done<Revision>, objections: &[Objection]) -> Entry {
    let body =
        format!("Not applied, since the discussion had moved on:\n\n{}", old.result.account(objections));
    old.entry.clone().with_body(&body).with_event(Event::Revised { to: old.entry.revision.clone() })
}

fn check_revisable(state: &State<'_>, document: &Document) -> Result<()> {
    if !document.settings.range.is_empty() {
        return Err(Error::new("the editor changes proposals, not code")
            .hint("Commit the fixes, then run `git discuss review` again."));
    }
    refuse_settled(state)
}

fn refuse_settled(state: &State<'_>) -> Result<()> {
    if state.is_over() { Err(needs_reopening(state)) } else { Ok(()) }
}

fn schema() -> Value {
    let text = || json!({"type": "string"});
    let edit = object_schema(&[("concern", text()), ("old", text()), ("new", text())]);
    object_schema(&[("edits", json!({"type": "array", "items": edit})), ("comment", text())])
}

impl Revision {
    fn apply(&self, document: &mut Document) -> Result<()> {
        let (proposal, eol) = (document.proposal(), document.line_end());
        let as_in_file = |text: &str| without_controls(text).replace('\n', eol);
        let mut spans = Vec::new();
        for edit in &self.edits {
            let (old, shown) = (as_in_file(&edit.old), one_line(&edit.old, 60));
            // The embedded engine marks a string that it had to cut short.
            let is_damaged = (edit.new.ends_with('…') && !edit.old.ends_with('…'))
                || (edit.new.contains(MASK) && !edit.old.contains(MASK));
            match (proposal.find(&old), proposal.rfind(&old)) {
                _ if is_damaged => {
                    return Err(Error::new(format!("the new text for \"{shown}\" is cut short or masked")));
                }
                (Some(first), Some(last)) if first == last && !old.is_empty() => {
                    spans.push((first..first + old.len(), as_in_file(&edit.new)))
                }
                (None, _) => {
                    return Err(Error::new(format!("the proposal does not hold \"{shown}\" exactly")));
                }
                _ => return Err(Error::new(format!("the proposal holds \"{shown}\" more than once"))),
            }
        }
        spans.sort_by_key(|(span, _)| span.start);
        if spans.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
            return Err(Error::new("two edits overlap"));
        }
        let mut revised = proposal.to_owned();
        spans.into_iter().rev().for_each(|(span, new)| revised.replace_range(span, &new));
        document.set_proposal(&revised)
    }

    /// Which objection each edit meets, as markdown.
    fn account(&self, objections: &[Objection]) -> String {
        let mut met: Vec<(String, Vec<String>)> = Vec::new();
        for edit in &self.edits {
            let id = one_line(&edit.concern, 40).trim().to_lowercase();
            let change = match edit.new.trim() {
                "" => format!("removes \"{}\"", one_line(&edit.old, EXCERPT)),
                new => format!("now \"{}\"", one_line(new, EXCERPT)),
            };
            match met.iter_mut().find(|(known, _)| *known == id) {
                Some((_, changes)) => changes.push(change),
                None => met.push((id, vec![change])),
            }
        }
        let line = |(id, changes): &(String, Vec<String>)| {
            let objection = objections.iter().find(|objection| objection.id.eq_ignore_ascii_case(id));
            let about = objection.map(|objection| format!(" ({})", one_line(&objection.text, 120)));
            format!("- For {id}{}: {}\n", about.unwrap_or_default(), changes.join("; "))
        };
        let lines: String = met.iter().map(line).collect();
        reveal_vendors(&format!("{lines}\n{}", self.comment.as_deref().unwrap_or_default()))
    }
}
