//! A persona's steps of lookups, up to its reply.

use serde::{Deserialize, Serialize};

use super::ask::{Answer, as_failed_call};
use super::brief::Briefing;
use super::budget::Held;
use super::conversation::Conversation;
use super::lookups;
use super::panelist::Panelist;
use super::reply::Reply;
use super::setup::Panel;
use crate::document::Entry;
use crate::error::{Error, Result};
use crate::providers::{Effort, ModelId, Request, Usage, estimate_tokens};
use crate::store::Journal;
use crate::text::one_line;

/// The answers of one step take this many tokens at most, and are not worth a call below the least.
const MOST_TOKENS: u64 = 32_000;
const LEAST_TOKENS: u64 = 1000;
const TOKENS_A_LINE: u64 = 20;
/// Kept free in the window for the model's request, and for asking once more.
const SPARE_TOKENS: u64 = 1500;
/// Kept free in the budget, since a step may reason for longer than a call is expected to.
const SPARE_OUTPUT_TOKENS: u64 = 4000;
const CONCLUDE: &str =
    "No more lookups can be answered. Conclude now from what you have read, with \"lookups\": [].";

fn most_steps(effort: Effort) -> usize {
    match effort {
        Effort::Low => 5,
        Effort::Medium => 20,
        Effort::High => 40,
    }
}

/// A step that is paid for, as the journal keeps it until the reply has come. Its lookups are answered
/// anew, from the commit as it is then.
#[derive(Serialize, Deserialize)]
struct Step {
    investigation: String,
    number: usize,
    /// Names its file in the journal.
    key: Entry,
    said: String,
    /// Up to and with this step.
    usage: Usage,
}

/// One prompt for one model.
pub struct Question<'a> {
    pub panelist: &'a Panelist,
    pub model: &'a ModelId,
    pub request: &'a Request,
    /// The same when a later command asks it again.
    pub id: &'a str,
}

impl Panel<'_> {
    /// The reply after any lookups, and its text.
    pub(super) async fn investigate(
        &self,
        briefing: &Briefing<'_>,
        question: Question<'_>,
    ) -> Result<Answer<(Reply, String)>> {
        let Question { panelist, model, request, id } = question;
        let journal = Journal::of(&self.store.repo, &briefing.discussion.path, &briefing.discussion.document);
        let mut steps: Vec<Step> = journal.saved();
        steps.retain(|step| step.investigation == id);
        steps.sort_by_key(|step| step.number);
        let mut conversation = self.conversation(panelist.name(), model, request)?;
        conversation.usage = steps.last().map(|step| step.usage).unwrap_or_default();
        let has_lookups = request.schema["properties"].get("lookups").is_some();
        let most = if has_lookups { most_steps(conversation.runtime.effort.unwrap_or_default()) } else { 0 };

        let mut number = 0;
        let value = loop {
            let saved = steps.get(number).map(|step| step.said.clone());
            let next_step = if number < most { room_for_a_step(&conversation).await } else { None };
            match &next_step {
                // Until then the last mark is the prefix that all personas share.
                Some(_) if number > 0 => conversation.mark_for_cache(),
                None if has_lookups => conversation.add(CONCLUDE),
                _ => {}
            }
            let (reply, said) = match saved.filter(|_| next_step.is_some()) {
                Some(said) => (Reply::parse(&said)?, said),
                None => {
                    let read = |said: &str| Ok((read(said, next_step.is_some())?, said.to_owned()));
                    conversation.next(read).await.map_err(as_failed_call)?
                }
            };
            // Whoever asks for more has not finished, whatever it votes.
            let Some((room, _held)) = next_step.filter(|_| !reply.lookups.is_empty()) else {
                break (reply, said);
            };
            if number == steps.len() {
                let key = Answer::of(&conversation, ()).entry(panelist.name(), "", "");
                let usage = conversation.usage;
                let step = Step { investigation: id.to_owned(), number, key, said: said.clone(), usage };
                journal.save(&step.key, &step);
                steps.push(step);
            }
            number += 1;
            conversation.show(format!("step {number}: {}", one_line(&reply.lookups.join(", "), 160)));
            let room =
                room.min(conversation.room().saturating_sub(estimate_tokens(&said) + SPARE_TOKENS / 2));
            let found = lookups::answer(briefing, &reply.lookups, room).await;
            let warning = warning(most - number, conversation.room().saturating_sub(estimate_tokens(&found)));
            conversation.add_answer(&said, found + &warning);
        };
        steps.iter().for_each(|step| journal.discard(&step.key));
        Ok(Answer::of(&conversation, value))
    }
}

/// The tokens that another step's answers may take, with the call after them set aside in the budget.
/// None if the window or the budget is too near its end, so that the next call must be the last.
async fn room_for_a_step<'a>(conversation: &Conversation<'a>) -> Option<(u64, Held<'a>)> {
    let budget = &conversation.runtime.budget;
    let _next_call = budget.hold(conversation.expected(0, 0)).ok()?;
    // Each persona's next call is set aside before anyone's call after that.
    tokio::task::yield_now().await;
    let most = MOST_TOKENS.min(conversation.room().saturating_sub(SPARE_TOKENS) * 2 / 3);
    let mut sizes =
        [most, most / 4, LEAST_TOKENS].into_iter().filter(|size| (LEAST_TOKENS..=most).contains(size));
    sizes.find_map(|size| {
        Some((size, budget.hold(conversation.expected(size + SPARE_TOKENS, SPARE_OUTPUT_TOKENS)).ok()?))
    })
}

/// Lets it spend what is left on what matters most.
fn warning(steps: usize, tokens: u64) -> String {
    match steps {
        1 => "\nOne step of lookups is left.".to_owned(),
        2.. if tokens < MOST_TOKENS => {
            format!("\nThere is room for about {} more lines in all.", tokens / TOKENS_A_LINE)
        }
        _ => String::new(),
    }
}

fn read(said: &str, may_look_up: bool) -> Result<Reply> {
    let reply = Reply::parse(said)?;
    if reply.is_lookup() && !may_look_up && reply.comment.is_empty() && reply.concerns.is_empty() {
        return Err(Error::new("it asks for more lookups than it may"));
    }
    Ok(reply)
}
