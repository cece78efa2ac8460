//! Reviewing a diff in several prompts, and making one reply of their answers.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::ask::{Answer, Input};
use super::brief::{Briefing, Part};
use super::budget::Budget;
use super::investigation::Question;
use super::panelist::Panelist;
use super::reply::Reply;
use super::setup::Panel;
use crate::document::{Entry, Id, Vote};
use crate::error::{Error, Result};
use crate::providers::{Signal, Usage};
use crate::store::Journal;
use crate::text::{digest, hex, markdown};

/// A part's answer, as the journal keeps it until all parts have one.
#[derive(Serialize, Deserialize)]
struct Answered {
    question: String,
    /// An empty entry by whoever answered.
    entry: Entry,
    printed: String,
}

impl Panel<'_> {
    /// One participant's reply, and an empty entry that says who gave it and at what cost.
    /// It fails unless every part is answered. `answers` are the entries that called them.
    pub(super) async fn reply(
        &self,
        briefing: &Briefing<'_>,
        panelist: &Panelist,
        parts: &[Part],
        answers: &[Id],
    ) -> Result<(Entry, Reply)> {
        let state = &briefing.state;
        let blank =
            |answer: &Answer<_>| answer.entry(panelist.name(), state.phase_name(), state.log.revision);
        let occasion = format!("{} {} {answers:?}", panelist.destination(), state.log.revision);
        let question_of = |part: &Part| hex(&digest(&[&occasion, &part.question]));
        if let [whole] = parts {
            let answer = self.converse(briefing, panelist, &whole.input, &question_of(whole)).await?;
            return Ok((blank(&answer), answer.value.0));
        }
        let journal = Journal::of(&self.store.repo, &briefing.discussion.path, &briefing.discussion.document);
        let mut saved: Vec<Answered> = journal.saved();
        let mut steps = Vec::new();
        for part in parts {
            let question = question_of(part);
            let known = saved.iter().position(|answered| answered.question == question);
            steps.push((part, question, known.map(|place| saved.swap_remove(place))));
        }
        // A review that the budget cannot finish is not begun, and others cannot spend what it needs.
        let unpaid = steps.iter().filter(|(.., known)| known.is_none()).map(|(part, ..)| &part.input);
        let mut reserved = self.reserve(panelist, unpaid)?;

        let mut done = Vec::new();
        for (number, (part, question, known)) in (1..).zip(steps) {
            if let Some(known) = known {
                done.push(known);
                continue;
            }
            let step = format!("part {number} of {}", parts.len());
            self.signal(panelist, Signal::Retrying { wait: std::time::Duration::ZERO, reason: step.clone() });
            reserved.release_next();
            let answer = self
                .converse(briefing, panelist, &part.input, &question)
                .await
                .map_err(|error| error.about(&step))?;
            let answered = Answered { question, entry: blank(&answer), printed: answer.value.1 };
            journal.save(&answered.entry, &answered);
            done.push(answered);
        }
        done.iter().for_each(|answered| journal.discard(&answered.entry));
        let replies = done.iter().map(|answered| Reply::parse(&answered.printed)).collect::<Result<_>>()?;
        let usage = done.iter().filter_map(|answered| answered.entry.usage).sum();
        let last = done.pop().ok_or_else(|| Error::new("there is nothing to send"))?.entry;
        let entry = Entry::new(last.author, &last.phase, &last.revision);
        Ok((Entry { usage: Some(usage), model: last.model, at: last.at, ..entry }, joined(replies)))
    }

    fn reserve<'a>(
        &self,
        panelist: &Panelist,
        inputs: impl Iterator<Item = &'a Input>,
    ) -> Result<Reserved<'_>> {
        let runtime = self.runtime()?;
        let estimate = |input: &Input| match (input, panelist.model()) {
            (Input::Prompt(request), Some(model)) => runtime.estimate(model, request),
            _ => Usage::default(),
        };
        let amounts: Vec<Usage> = inputs.map(estimate).collect();
        let mut total = Usage::default();
        amounts.iter().for_each(|amount| total += *amount);
        runtime.budget.reserve(total).map_err(|error| error.about(format!("{} parts", amounts.len())))?;
        Ok(Reserved { budget: &runtime.budget, amounts: amounts.into_iter() })
    }

    /// The reply to one input after any lookups, and its text.
    async fn converse(
        &self,
        briefing: &Briefing<'_>,
        panelist: &Panelist,
        input: &Input,
        id: &str,
    ) -> Result<Answer<(Reply, String)>> {
        if let (Input::Prompt(request), Some(model)) = (input, panelist.model()) {
            return self.investigate(briefing, Question { panelist, model, request, id }).await;
        }
        let read = |printed: &str| match Reply::parse(printed)? {
            reply if reply.is_lookup() => Err(Error::new("only a persona can ask for lookups")),
            reply => Ok((reply, printed.to_owned())),
        };
        self.ask(panelist, input, read).await
    }
}

/// What is set aside for the parts still to come.
struct Reserved<'a> {
    budget: &'a Budget,
    amounts: std::vec::IntoIter<Usage>,
}

impl Reserved<'_> {
    /// Just before that part's call, which sets its own cost aside.
    fn release_next(&mut self) {
        if let Some(amount) = self.amounts.next() {
            self.budget.settle(amount, []);
        }
    }
}

impl Drop for Reserved<'_> {
    fn drop(&mut self) {
        self.amounts.by_ref().for_each(|amount| self.budget.settle(amount, []));
    }
}

/// The strictest vote counts, and a part without a vote is stricter than READY.
fn joined(replies: Vec<Reply>) -> Reply {
    let strictest = [Some(Vote::Reject), Some(Vote::Changes), None, Some(Vote::Ready)];
    let vote = strictest.into_iter().find(|vote| replies.iter().any(|reply| reply.vote == *vote));
    let mut whole = Reply { vote: vote.flatten(), ..Reply::default() };
    let count = replies.len();
    let mut comments = Vec::new();
    let mut said = HashSet::new();
    for (number, reply) in (1..).zip(replies) {
        if !reply.comment.is_empty() && said.insert(reply.comment.clone()) {
            // A fence that one part leaves open would make code of the next.
            let closer = markdown::closer(&reply.comment).map(|closer| format!("\n{closer}"));
            comments.push(format!(
                "Part {number} of {count}:\n\n{}{}",
                reply.comment,
                closer.unwrap_or_default()
            ));
        }
        for concern in reply.concerns {
            if !whole.concerns.contains(&concern) {
                whole.concerns.push(concern);
            }
        }
        whole.resolved.extend(reply.resolved);
    }
    Reply { comment: comments.join("\n\n"), ..whole }
}
