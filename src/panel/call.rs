//! Calling participants in parallel, and turning each reply into entries that are saved at once.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Workspace;
use super::brief::Briefing;
use super::report::Failure;
use super::seat::{Input, Reading, Seat};
use crate::archive::Discussion;
use crate::document::{Entry, Event, MAX_BODY};
use crate::error::{Error, Result};
use crate::participants::aliases::reveal_vendors;
use crate::participants::reply::Reply;
use crate::participants::task::Occasion;
use crate::participants::{citations, lookups};
use crate::repo::journal::Journal;
use crate::rules::State;
use crate::rules::concerns::{CONCERN, labelled_lines};
use crate::rules::route::Call;
use crate::text::markdown;

/// One participant's reply, as the journal keeps it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Said {
    /// The header of the debate round that it opens.
    #[serde(default)]
    pub opens: Option<Entry>,
    pub reply: Entry,
    /// The event that closes those of its concerns that it resolves.
    #[serde(default)]
    pub resolves: Option<Entry>,
}

impl Said {
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.opens.iter().chain([&self.reply]).chain(&self.resolves).cloned()
    }

    /// `blank` says who replied, and to what.
    pub fn new(state: &State<'_>, blank: Entry, reply: Reply, may_vote: bool) -> Result<Self> {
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
        Ok(Self { opens: None, reply: if is_pass { reply.with_event(Event::Pass) } else { reply }, resolves })
    }
}

/// A call that is ready to be made.
pub struct Prepared {
    pub seat: Seat,
    pub call: Call,
    pub input: Input,
}

/// What the replies of one round of calls have in common.
pub struct Sitting {
    pub occasion: Occasion,
    pub turn: u32,
    /// See [`Said::opens`].
    pub opens: Option<Entry>,
    pub journal: Option<Journal>,
}

impl Workspace {
    /// The replies that an unfinished command has left in the journal, oldest first.
    pub(super) fn saved_replies(&self, discussion: &Discussion) -> Vec<Said> {
        let mut saved: Vec<Said> = Journal::of(&self.repo, &discussion.path, &discussion.document).saved();
        saved.sort_by_key(|said| said.reply.id);
        saved
    }

    pub fn prepare(
        &self,
        briefing: &Briefing<'_>,
        calls: Vec<Call>,
        occasion: Occasion,
    ) -> Result<Vec<Prepared>> {
        let roster = &briefing.discussion.document.settings.participants;
        let seats = calls.iter().map(|call| self.seat(&call.name, roster)).collect::<Result<Vec<_>>>()?;
        let prepare = |(seat, call): (Seat, Call)| {
            Ok(Prepared { input: briefing.for_reply(&seat, &call, occasion)?, seat, call })
        };
        seats.into_iter().zip(calls).map(prepare).collect()
    }

    /// Each is blind to the others. The replies come back in the order called.
    pub fn call(
        &self,
        briefing: &Briefing<'_>,
        calls: &[Prepared],
        sitting: &Sitting,
    ) -> Result<(Vec<Said>, Vec<Failure>)> {
        if calls.is_empty() {
            return Ok(Default::default());
        }
        self.clear(calls.iter().map(|call| &call.seat))?;
        self.announce(calls.iter().map(|call| &call.seat));
        let results = self.wait_for(join_all(calls.iter().map(async |call| {
            let result = self.call_one(briefing, call, sitting).await;
            let word = result.as_ref().map_or(Some("failed".to_owned()), |said| said.reply.label());
            self.answered(&call.seat, word.as_deref().unwrap_or("replied"));
            result
        })))?;
        let (mut replies, mut failures) = (Vec::new(), Vec::new());
        for (call, result) in calls.iter().zip(results) {
            match result {
                Ok(said) => replies.push(said),
                Err(error) => failures.push(Failure::new(call.seat.name(), &error)),
            }
        }
        Ok((replies, failures))
    }

    async fn call_one(
        &self,
        briefing: &Briefing<'_>,
        Prepared { seat, call, input }: &Prepared,
        sitting: &Sitting,
    ) -> Result<Said> {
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
            let found = lookups::answer(&briefing.snapshot, &reply.lookups, room as usize);
            Ok(match steps {
                lookups::MAX_STEPS => Reading::Supply(
                    found + "\nThat was your last lookup. Reply now.",
                    Some(Reply::schema(false, false)),
                ),
                _ => Reading::Supply(found, None),
            })
        };
        let answer = self.ask(seat, input, read).await?;
        let state = &briefing.state;
        let round = match sitting.occasion {
            Occasion::Debate { round, .. } => Some(round),
            _ => None,
        };
        let blank = Entry {
            answers: call.answers.clone(),
            turn: Some(sitting.turn),
            round,
            ..answer.entry(seat.name(), state.phase_name(), state.log.revision)
        };
        let is_persona = seat.model().is_some();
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
        let may_vote = seat.participant.is_voting() && (!is_persona || state.is_voting());
        let said = Said { opens: sitting.opens.clone(), ..Said::new(state, blank, reply, may_vote)? };
        // If it cannot be saved it can still be appended, and that write reports a full disk.
        let _ = sitting.journal.as_ref().map(|journal| journal.save(&said.reply, &said));
        Ok(said)
    }
}
