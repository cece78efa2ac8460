//! Calling participants in parallel, and turning each reply into entries.

use futures_util::future::join_all;
use serde::Serialize;

use super::ask::{Input, Reading};
use super::brief::Briefing;
use super::lookups;
use super::panelist::Panelist;
use super::reply::Reply;
use super::setup::Panel;
use super::task::Occasion;
use crate::archive::citations;
use crate::catalog::aliases::reveal_vendors;
use crate::document::{Entry, Event, MAX_BODY};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::rules::concerns::{CONCERN, labelled_lines};
use crate::rules::route::Call;
use crate::store::PendingReply;
use crate::text::{clean, markdown};

/// A call that is ready to be made.
pub struct Prepared {
    pub panelist: Panelist,
    pub call: Call,
    pub input: Input,
    occasion: Occasion,
}

/// What a round of calls has come to.
#[derive(Default)]
pub struct Replies {
    /// In the order called.
    pub answered: Vec<PendingReply>,
    pub failures: Vec<Failure>,
    /// What was left out of any prompt.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Failure {
    pub participant: String,
    pub error: String,
}

/// `blank` says who replied, and to what.
pub fn pending_reply(state: &State<'_>, blank: Entry, reply: Reply, may_vote: bool) -> Result<PendingReply> {
    let name = blank.author.name.clone();
    let is_met = |id: &str| reply.resolved.iter().any(|resolved| resolved.eq_ignore_ascii_case(id));
    let (met, kept): (Vec<_>, Vec<_>) =
        state.concerns.open_by(&name).partition(|concern| is_met(&concern.id));
    let mut body = reply.comment.clone();
    let is_known = |text: &&String| {
        kept.iter().any(|concern| concern.text == *text)
            || labelled_lines(&reply.comment, CONCERN).any(|line| line == *text)
    };
    let raised: Vec<String> = reply
        .concerns
        .iter()
        .filter(|text| !is_known(text))
        .map(|text| format!("{CONCERN}: {text}"))
        .collect();
    if !raised.is_empty() {
        // Below a fence that the comment leaves open, a concern would be code.
        let closer = markdown::closer(&body).map(|closer| format!("\n{closer}")).unwrap_or_default();
        body = format!("{body}{closer}\n\n{}", raised.join("\n\n"));
    }
    if body.len() > MAX_BODY {
        return Err(Error::new("its reply is larger than 1 MiB"));
    }
    let resolves = (!met.is_empty()).then(|| {
        let texts: Vec<String> =
            met.iter().map(|concern| format!("{}: {}", concern.id, concern.text)).collect();
        let event = Event::Resolved { concerns: met.iter().map(|concern| concern.id.clone()).collect() };
        Entry {
            model: blank.model.clone(),
            ..Entry::new(blank.author.clone(), &blank.phase, &blank.revision)
        }
        .with_event(event)
        .with_body(&texts.join("\n\n"))
    });
    let reply = blank.with_body(&body).with_vote(reply.vote.filter(|_| may_vote));
    let is_pass = reply.body.is_empty() && reply.vote.is_none();
    Ok(PendingReply {
        opens: None,
        reply: if is_pass { reply.with_event(Event::Pass) } else { reply },
        resolves,
    })
}

impl Panel<'_> {
    pub fn prepare(
        &self,
        briefing: &Briefing<'_>,
        calls: Vec<Call>,
        occasion: Occasion,
    ) -> Result<Vec<Prepared>> {
        let roster = &briefing.discussion.document.settings.participants;
        let panelists =
            calls.iter().map(|call| self.panelist(&call.name, roster)).collect::<Result<Vec<_>>>()?;
        let prepare = |(panelist, call): (Panelist, Call)| {
            Ok(Prepared { input: briefing.for_reply(&panelist, &call, occasion)?, panelist, call, occasion })
        };
        panelists.into_iter().zip(calls).map(prepare).collect()
    }

    /// Makes the calls of this turn, each blind to the others. `on_reply` gets each reply as it arrives.
    pub fn call(
        &self,
        briefing: &Briefing<'_>,
        calls: &[Prepared],
        turn: u32,
        on_reply: impl Fn(&mut PendingReply),
    ) -> Result<Replies> {
        let mut replies = Replies { notes: briefing.notes(), ..Replies::default() };
        if calls.is_empty() {
            return Ok(replies);
        }
        let panelists: Vec<&Panelist> = calls.iter().map(|call| &call.panelist).collect();
        self.check_callable(&panelists)?;
        self.announce(&panelists);
        let results = self.wait_for(join_all(calls.iter().map(async |call| {
            let mut result = self.call_one(briefing, call, turn).await;
            result.iter_mut().for_each(&on_reply);
            let word = result.as_ref().map_or(Some("failed".to_owned()), |pending| pending.reply.label());
            self.announce_answer(&call.panelist, word.as_deref().unwrap_or("replied"));
            result
        })))?;
        for (panelist, result) in panelists.iter().zip(results) {
            match result {
                Ok(pending) => replies.answered.push(pending),
                Err(error) => replies.failures.push(Failure {
                    participant: panelist.name().to_owned(),
                    error: clean(&error.to_string()),
                }),
            }
        }
        Ok(replies)
    }

    async fn call_one(
        &self,
        briefing: &Briefing<'_>,
        Prepared { panelist, call, input, occasion }: &Prepared,
        turn: u32,
    ) -> Result<PendingReply> {
        let mut steps = 0;
        let read = |printed: &str, room: u64| {
            let reply = Reply::parse(printed)?;
            if !reply.is_lookup() || (steps == lookups::MAX_STEPS && !reply.comment.is_empty()) {
                return Ok(Reading::Done(reply));
            }
            if steps == lookups::MAX_STEPS {
                return Err(Error::new("it asks for more lookups than it may"));
            }
            steps += 1;
            // A token is two bytes or more, and later steps need room too.
            let found = lookups::answer(briefing, &reply.lookups, room as usize);
            Ok(match steps {
                lookups::MAX_STEPS => Reading::Supply(
                    found + "\nThat was your last lookup. Reply now.",
                    Some(Reply::schema(false, false)),
                ),
                _ => Reading::Supply(found, None),
            })
        };
        let answer = self.ask(panelist, input, read).await?;
        let state = &briefing.state;
        let round = match *occasion {
            Occasion::Debate { round, .. } => Some(round),
            _ => None,
        };
        let blank = Entry {
            answers: call.answers.clone(),
            turn: Some(turn),
            round,
            ..answer.entry(panelist.name(), state.phase_name(), state.log.revision)
        };
        let is_persona = panelist.model().is_some();
        let tidy = |text: &String| {
            citations::mark(
                &if is_persona { reveal_vendors(text) } else { text.clone() },
                &briefing.snapshot,
                &briefing.discussion.path,
            )
        };
        let reply = Reply {
            comment: tidy(&answer.value.comment),
            concerns: answer.value.concerns.iter().map(tidy).collect(),
            ..answer.value
        };
        let may_vote = panelist.participant.is_voting() && (!is_persona || state.is_voting());
        pending_reply(state, blank, reply, may_vote)
    }
}
