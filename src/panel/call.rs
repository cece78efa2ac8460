//! Calling participants in parallel, and turning each reply into entries.

use futures_util::future::join_all;
use serde::Serialize;

use super::brief::{Briefing, Sent};
use super::findings::pending_reply;
use super::panelist::Panelist;
use super::setup::Panel;
use super::task::Occasion;
use crate::archive::citations::Checker;
use crate::catalog::aliases::reveal_vendors;
use crate::document::Entry;
use crate::error::Result;
use crate::rules::route::Call;
use crate::store::PendingReply;
use crate::text::clean;

/// A call that is ready to be made.
pub struct Prepared {
    pub panelist: Panelist,
    pub call: Call,
    pub sent: Sent,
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
            Ok(Prepared { sent: briefing.for_reply(&panelist, &call, occasion)?, panelist, call, occasion })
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
        Prepared { panelist, call, sent, occasion }: &Prepared,
        turn: u32,
    ) -> Result<PendingReply> {
        let (blank, mut reply) = self.reply(briefing, panelist, &sent.parts, &call.answers).await?;
        let state = &briefing.state;
        let round = match *occasion {
            Occasion::Debate { round, .. } => Some(round),
            _ => None,
        };
        let blank = Entry {
            answers: call.answers.clone(),
            turn: Some(turn),
            round,
            unread: sent.unread.clone(),
            ..blank
        };
        let is_persona = panelist.model().is_some();
        let mut checker = Checker::new(&briefing.snapshot, &briefing.discussion.path);
        let mut tidy =
            |text: &String| checker.mark(&if is_persona { reveal_vendors(text) } else { text.clone() });
        let in_concerns = reply
            .concerns
            .iter_mut()
            .flat_map(|concern| [&mut concern.text, &mut concern.detail, &mut concern.fix]);
        in_concerns.chain([&mut reply.comment]).for_each(|text| *text = tidy(text));
        let may_vote = panelist.participant.is_voting() && (!is_persona || state.is_voting());
        pending_reply(briefing.discussion, state, &briefing.snapshot, blank, reply, may_vote)
    }
}
