//! One call in which the moderator groups the concerns that repeat each other.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::ask::Input;
use super::json::{object, object_schema, typed};
use super::mask::mask;
use super::panelist::Panelist;
use super::setup::Panel;
use super::tags::tagged;
use crate::document::{Entry, Event, Kind};
use crate::error::{Error, Result};
use crate::providers::{Block, ModelId, Provider, Request, cut};
use crate::rules::State;
use crate::rules::concerns::{DOUBT, Problem};
use crate::store::Discussion;
use crate::text::one_line;

pub const MODERATOR: &str = "moderator";
const RULES: &str = include_str!("../../templates/prompts/grouping.md");
/// The concerns matter more than the proposal, of which a long one is sent only the start.
const PROPOSAL_TOKENS: u64 = 12_000;

#[derive(Deserialize)]
struct Grouping {
    groups: Vec<Vec<String>>,
    #[serde(default)]
    doubts: Vec<Doubt>,
}

#[derive(Deserialize)]
struct Doubt {
    id: String,
    reason: String,
}

impl Panel<'_> {
    /// The event that groups the concerns of `replies`, which the discussion holds already.
    /// None, and no call, where there is nothing to group.
    pub fn group(&self, discussion: &Discussion, replies: &[&Entry]) -> Result<Option<Entry>> {
        let state = discussion.state();
        let is_new = |entry: &Entry| {
            entry.author.kind == Kind::Model
                && replies.iter().any(|reply| reply.id.nonce() == entry.id.nonce())
        };
        let problems = state.concerns.problems(|concern| concern.is_open() || concern.is_dismissed());
        let fresh: Vec<&Problem<'_, '_>> = problems
            .iter()
            .filter(|problem| problem.concerns.iter().all(|concern| is_new(concern.entry)))
            .collect();
        // One reply's own concerns do not repeat each other.
        let is_apart = |new: &Problem<'_, '_>, other: &Problem<'_, '_>| {
            other.concerns.iter().all(|one| new.concerns.iter().all(|two| one.entry.id != two.entry.id))
        };
        let Some(first) = fresh.iter().find(|new| problems.iter().any(|other| is_apart(new, other))) else {
            return Ok(None);
        };
        let Some((moderator, model)) = self.moderator(discussion, &first.lead.entry.author.name)? else {
            return Ok(None);
        };

        let room = self.runtime()?.models.input_limit(&model);
        let listed: Vec<String> =
            problems.iter().map(|problem| describe(problem, is_new(problem.lead.entry))).collect();
        let proposal = cut(&self.proposal(&discussion.document), PROPOSAL_TOKENS.min(room / 4));
        let material = [
            tagged("proposal", &[], &proposal),
            tagged("task", &[], &cut(&mask(&listed.join("\n\n")), room / 2)),
        ];
        let request = Request {
            system: RULES.into(),
            blocks: vec![Block::user(material.join("\n"))],
            cache_marks: Vec::new(),
            schema: Arc::new(schema()),
            effort: None,
        };
        self.check_callable(&[&moderator])?;
        self.announce(&[&moderator]);
        // A reply that cannot be used is not worth a second call.
        let read = |printed: &str| Ok(object(printed, &["groups"]).and_then(typed::<Grouping>));
        let answer = self.wait_for(self.ask(&moderator, &Input::Prompt(request), read))?;
        let is_usable = answer.as_ref().is_ok_and(|answer| answer.value.is_ok());
        self.announce_answer(&moderator, if is_usable { "done" } else { "failed" });
        let answer = answer?;
        let blank = answer.entry(MODERATOR, state.phase_name(), state.log.revision);
        let grouping = answer
            .value
            .map_err(|error| Error::new(format!("its reply cannot be used: {}", error.message)))?;
        Ok(Some(grouping.recorded_in(blank, &state)))
    }

    /// The moderator with its own model if it has one by name, else with this reviewer's, which has
    /// the text already. None where that is no model that could be trusted to merge findings.
    fn moderator(&self, discussion: &Discussion, reviewer: &str) -> Result<Option<(Panelist, ModelId)>> {
        let roster = &discussion.document.settings.participants;
        let participant = self.store.catalog.participant(MODERATOR)?;
        let Some(persona) = participant.persona() else { return Ok(None) };
        let by_name = self.store.repo.config()?.get(&format!("discuss.{MODERATOR}.model")).is_some()
            || persona.model.is_some();
        let choice = self.panelist(if by_name { MODERATOR } else { reviewer }, roster)?.choice;
        let choice = choice.filter(|choice| by_name || choice.model.provider != Provider::Local);
        Ok(choice
            .map(|choice| (choice.model.clone(), choice))
            .map(|(model, choice)| (Panelist { participant, choice: Some(choice) }, model)))
    }
}

fn describe(problem: &Problem<'_, '_>, is_new: bool) -> String {
    let lead = problem.lead;
    let standing = match lead.settlement() {
        Some(settlement) => {
            format!("settled as {settlement}: {}", one_line(&lead.reason().unwrap_or_default(), 300))
        }
        None => if is_new { "new" } else { "open" }.to_owned(),
    };
    let place = lead
        .at
        .as_ref()
        .map(|at| at.place())
        .or_else(|| lead.passage.as_ref().map(|passage| passage.quote.clone()));
    let fields =
        [("Where", place.unwrap_or_default()), ("Detail", lead.detail.clone()), ("Fix", lead.fix.clone())];
    let fields = fields
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("\n{name}: {}", one_line(value, 600)));
    format!("{} ({standing}): {}{}", lead.id, lead.text, fields.collect::<String>())
}

fn schema() -> Value {
    let text = || json!({"type": "string"});
    let list = |items: Value| json!({"type": "array", "items": items});
    object_schema(&[
        ("groups", list(list(text()))),
        ("doubts", list(object_schema(&[("id", text()), ("reason", text())]))),
    ])
}

impl Grouping {
    /// Ids that name no concern are left out.
    fn recorded_in(self, blank: Entry, state: &State<'_>) -> Entry {
        let known =
            |id: &String| state.concerns.get(&id.trim().to_lowercase()).map(|concern| concern.id.clone());
        let mut seen = HashSet::new();
        let mut distinct = |group: &Vec<String>| {
            group.iter().filter_map(known).filter(|id| seen.insert(id.clone())).collect::<Vec<_>>()
        };
        let groups: Vec<Vec<String>> =
            self.groups.iter().map(&mut distinct).filter(|group| group.len() > 1).collect();
        let joined = groups.iter().map(|group| format!("One problem: {}.", group.join(", ")));
        let doubts = self.doubts.iter().filter_map(|doubt| {
            Some(format!("{DOUBT}{}: {}", known(&doubt.id)?, one_line(&doubt.reason, 600)))
        });
        let mut paragraphs: Vec<String> = joined.chain(doubts).collect();
        paragraphs.extend(groups.is_empty().then(|| "None repeats another.".to_owned()));
        blank.with_body(&paragraphs.join("\n\n")).with_event(Event::Grouped { groups })
    }
}
