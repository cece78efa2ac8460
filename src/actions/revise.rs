//! The editor meets open objections with exact edits to the proposal: all of them, or none.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::reopen::needs_reopening;
use super::report::Report;
use super::session::Session;
use crate::catalog::aliases::{alias, reveal_vendors};
use crate::document::{Document, Entry, Event, Vote};
use crate::error::{Error, Result};
use crate::panel::mask::MASK;
use crate::panel::reply::{object, object_schema, typed};
use crate::panel::{Assignment, Done};
use crate::rules::{Standing, State};
use crate::text::one_line;
use crate::text::safe::without_controls;

const EDITOR: &str = "editor";
const TASK: &str = include_str!("../../templates/prompts/revise.md");

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Revision {
    edits: Vec<Edit>,
    #[serde(default)]
    comment: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Edit {
    concern: String,
    old: String,
    new: String,
}

/// An open concern, or a vote against whose author has raised none.
struct Objection {
    id: String,
    text: String,
}

pub fn revise(session: &Session<'_>, path: &str) -> Result<Report> {
    session.writer.check_writable(path)?;
    let _lock = session.lock_calls(path)?;
    let discussion = session.writer.draft(path)?.discussion;
    let state = discussion.state();
    let document = &discussion.document;
    let objections = objections(&state);
    let listed: String =
        objections.iter().map(|objection| format!("\n- {}: {}", objection.id, objection.text)).collect();
    let task = format!("{TASK}\nThe objections:{listed}");
    let saved = session.saved_results::<Revision>(&discussion, EDITOR, &task);
    let done = match saved.usable {
        Some(done) => done,
        None => {
            check_revisable(&state, document, &objections).map_err(|error| error.about(path))?;
            let read = |printed: &str| {
                let revision: Revision = typed(object(printed, &["edits"])?)?;
                revision.apply(&mut document.clone()).map(|()| revision)
            };
            session
                .assign(&discussion, Assignment { name: EDITOR, task: &task, schema: schema() }, read)
                .map_err(|error| error.about(format!("{path} is unchanged")))?
        }
    };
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
        saved.overtaken.iter().try_for_each(|old| draft.append(unapplied(old, &objections)))?;
        let document = &mut draft.discussion.document;
        let from = document.revision.clone();
        done.result.apply(document).map_err(|error| {
            error.about(format!("{path} was edited meanwhile")).hint("Run `git discuss revise` again.")
        })?;
        let entry =
            Entry { revision: from, ..done.entry.clone() }.with_body(&done.result.account(&objections));
        let event = Event::Revised { to: document.revision.clone() };
        draft.append(entry.with_event(event))
    })?;
    report.notes = done.notes;
    Ok(report)
}

/// Records edits that were paid for, but written for an earlier text or thread.
fn unapplied(old: &Done<Revision>, objections: &[Objection]) -> Entry {
    let body =
        format!("Not applied, since the discussion had moved on:\n\n{}", old.result.account(objections));
    old.entry.clone().with_body(&body).with_event(Event::Revised { to: old.entry.revision.clone() })
}

fn check_revisable(state: &State<'_>, document: &Document, objections: &[Objection]) -> Result<()> {
    if !document.settings.range.is_empty() {
        return Err(Error::new("the editor changes proposals, not code")
            .hint("Commit the fixes, then run `git discuss review` again."));
    }
    refuse_settled(state)?;
    if objections.is_empty() {
        return Err(Error::new(
            "no concern is open and nobody has asked for changes, so there is nothing to revise",
        )
        .hint("Raise one: git discuss comment -m 'CONCERN: …'"));
    }
    Ok(())
}

fn refuse_settled(state: &State<'_>) -> Result<()> {
    if state.is_over() { Err(needs_reopening(state)) } else { Ok(()) }
}

fn objections(state: &State<'_>) -> Vec<Objection> {
    let concerns = state
        .concerns
        .open()
        .map(|concern| Objection { id: concern.id.clone(), text: concern.text.to_owned() });
    let has_concern = |vote: &Standing<'_>| {
        state.concerns.open().any(|concern| concern.entry.author.voter() == vote.entry.author.voter())
    };
    let against = state
        .standings()
        .into_iter()
        .filter(|vote| vote.counts() && vote.vote != Vote::Ready && !has_concern(vote));
    concerns
        .chain(against.map(|vote| Objection {
            id: alias(&vote.entry.author.name).to_owned(),
            text: one_line(&vote.entry.body, 1000),
        }))
        .collect()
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
        let line = |edit: &Edit| {
            let met =
                objections.iter().find(|objection| objection.id.eq_ignore_ascii_case(edit.concern.trim()));
            let about =
                met.map(|objection| format!(" ({})", one_line(&objection.text, 120))).unwrap_or_default();
            let change = if edit.new.trim().is_empty() {
                format!("removes \"{}\"", one_line(&edit.old, 160))
            } else {
                format!("now \"{}\"", one_line(&edit.new, 160))
            };
            format!("- For {}{about}: {change}\n", one_line(&edit.concern, 40))
        };
        reveal_vendors(&format!(
            "{}\n{}",
            self.edits.iter().map(line).collect::<String>(),
            self.comment.as_deref().unwrap_or_default()
        ))
    }
}
