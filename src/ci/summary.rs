//! The summary, as the pull request's comment and the job's page show it.

use std::collections::HashMap;

use super::cards;
use super::config::Push;
use super::defuse::{self, for_comment};
use super::gate::{Details, Gate, OpenProblem, Speaker, Verdict};
use super::inline::Placer;
use super::marker::{SUMMARY, marked};
use super::post::LIMIT;
use super::record;
use super::workflows::Target;
use crate::document::{Id, Kind as Voice};
use crate::error::Result;
use crate::forge::{Conversation, Forge, Kind, State};
use crate::text::plural;

const WORDS: usize = 600;
const LISTED: usize = 50;
const HELP: &str =
    "<sub>Mention a reviewer by name to ask it something. Comment `/help` for all commands.</sub>";

pub struct Summary<'a> {
    pub gate: &'a Gate,
    /// The page under which each discussion can be read in full.
    pub copies_url: Option<String>,
    pub url_of: &'a dyn Fn(&str) -> Option<String>,
    /// Whether an entry's words are in a comment of their own.
    pub is_posted: &'a dyn Fn(Id) -> bool,
    pub login_of: &'a dyn Fn(&str) -> Option<String>,
    /// By a concern's id.
    pub conversations: HashMap<&'a str, &'a Conversation>,
    pub may_revise: bool,
    /// The last paragraphs, as markdown.
    pub notes: Vec<String>,
}

/// What a reader should know of the branch and the forge.
pub fn notes(
    Placer { job, branch, commit }: &Placer<'_>,
    forge: &dyn Forge,
    gate: &Gate,
    may_push: bool,
) -> Result<Vec<String>> {
    let is_success = gate.outcome().0 == State::Success;
    let pushing = match (may_push, is_success) {
        _ if gate.verdicts.is_empty() => None,
        (false, _) => Some(format!(
            "The job cannot push to this branch. The discussion is kept in `{}`.",
            record::reference(job.number)
        )),
        (true, true) => Some(
            "The discussion is on this branch now, so pull before you push. If that push has cost an \
            approval, approve again: that adds no commit."
                .to_owned(),
        ),
        (true, false) => (branch.config.push == Push::Decided).then(|| {
            "The discussion is pushed to this branch once it is decided. `git discuss sync` gets it sooner.".to_owned()
        }),
    };
    let has_workflow =
        |commit| Result::<_>::Ok(!branch.scratch.tree_entry(commit, Target::Gitea.path())?.is_empty());
    // Where the branch needs an approval, the forge itself holds the merge after a dismissal.
    let needs_approval = || forge.protection(&branch.base_name).is_ok_and(|rules| rules.approvals > 0);
    let jobless = match job.kind {
        Kind::Gitea if has_workflow(branch.base)? && !has_workflow(*commit)? => Some(
            "**This branch is older than the workflow, so a review starts no job.** Comment `/run` after \
            yours, or merge the base branch into this one.",
        ),
        Kind::Gitea if is_success && !needs_approval() => {
            Some("Dismissing an approval starts no job here. Comment `/run` after that.")
        }
        Kind::GitLab => {
            Some("Comments and approvals start no pipeline. Run the job again, and it reads them.")
        }
        _ => None,
    };
    Ok(jobless.map(str::to_owned).into_iter().chain(pushing).collect())
}

impl<'a> Summary<'a> {
    /// With no links.
    pub fn plain(gate: &'a Gate, notes: Vec<String>) -> Self {
        Self {
            gate,
            copies_url: None,
            url_of: &|_| None,
            is_posted: &|_| false,
            login_of: &|_| None,
            conversations: HashMap::new(),
            may_revise: false,
            notes,
        }
    }

    pub fn write(&self) -> String {
        let gate = self.gate;
        let (state, reason) = gate.outcome();
        let mut blocks = vec![format!("## git-discuss: {}", heading(state))];
        if gate.halted || gate.verdicts.is_empty() {
            blocks.push(format!("**Gate:** {}", defuse::sentence(&reason, WORDS)));
        }
        let changes = gate.unapproved.iter().map(|change| format!("It {change}."));
        blocks
            .extend(list("Needs the approval of someone with write access, other than the author", changes));
        // Each discussion's votes come before any one's details, if not all fits.
        let sections: Vec<[Vec<String>; 2]> =
            gate.verdicts.iter().map(|verdict| self.section(verdict)).collect();
        let size = |blocks: &[String]| blocks.iter().map(|block| block.len() + 2).sum::<usize>();
        let mut room = LIMIT
            .saturating_sub(size(&blocks) + sections.iter().map(|[first, _]| size(first)).sum::<usize>());
        let mut is_cut = false;
        for [first, rest] in sections {
            blocks.extend(first);
            for block in rest {
                let left = room.checked_sub(block.len() + 2);
                (room, is_cut) = (left.unwrap_or(0), is_cut || left.is_none());
                blocks.extend(left.map(|_| block));
            }
        }
        let mut total = 0;
        blocks.retain(|block| {
            total += block.len() + 2;
            total <= LIMIT
        });
        blocks.extend(
            (is_cut || total > LIMIT)
                .then(|| "The rest does not fit in a comment. The files have it all.".to_owned()),
        );
        blocks.extend(self.notes.iter().cloned().chain([HELP.to_owned()]));
        marked(&[SUMMARY.to_owned()], &blocks.join("\n\n"))
    }

    /// How it stands, and then its concerns and the reviewers' words.
    fn section(&self, verdict: &Verdict) -> [Vec<String>; 2] {
        let details = &verdict.details;
        let is_read = !details.revision.is_empty();
        let name = match self.copies_url.as_ref().filter(|_| is_read) {
            Some(url) => cards::link(url, &verdict.path, None),
            None => for_comment(&verdict.path, 200),
        };
        let reason = defuse::sentence(&verdict.reason, WORDS);
        let led_by = |place: &str| format!("**Status: {}.** {reason}", for_comment(place, 200));
        // Most discussions have this one phase, and then the reason says it all.
        let standing = match &*verdict.phase {
            _ if !is_read => led_by(heading(verdict.state)),
            "review" => reason.clone(),
            phase => led_by(&format!("{}, {phase} phase", verdict.status)),
        };
        let mut first = vec![format!("### {name}"), standing];
        first.extend(self.next(verdict).map(|next| format!("**Next:** {next}")));
        first.extend(votes(&details.voices));
        first.extend(list("Not read by the reviewers", details.unread.iter().cloned()));
        let failures =
            details.failures.iter().map(|failure| format!("{}: {}", failure.participant, failure.error));
        first.extend(list("Failed calls, which the next job makes again", failures));

        let mut rest = self.concerns(&details.problems);
        rest.extend(
            details
                .summary
                .iter()
                .map(|text| format!("**The moderator's summary**\n\n{}", defuse::quoted(text))),
        );
        let words =
            details.voices.iter().filter(|voice| !voice.author.is_person() && !voice.latest_words.is_empty());
        rest.extend(
            words.filter(|voice| verdict.state != State::Success && !(self.is_posted)(voice.latest)).map(
                |Speaker { author, latest_words, .. }| {
                    format!(
                        "**{}** says:\n\n{}",
                        for_comment(&author.name, 100),
                        defuse::quoted(latest_words)
                    )
                },
            ),
        );
        [first, rest]
    }

    /// One with no conversation of its own is given in full, as far as that leaves room to list all.
    fn concerns(&self, problems: &[OpenProblem]) -> Vec<String> {
        let mut room = LIMIT / 3;
        let item = |(problem, rank): (&OpenProblem, usize)| {
            let status = &problem.status;
            let conversation = status.ids.iter().find_map(|id| self.conversations.get(id.as_str()));
            let mut item = format!("{rank}. {}", cards::headline(&problem.lead, 250));
            if let Some(Conversation { url, .. }) = conversation {
                let names = cards::names(&status.authors);
                return format!("{item} <sub>[conversation]({url}) · {names} · `{}`</sub>", status.lead.id);
            }
            let place =
                status.lead.place().filter(|_| problem.lead.at.is_some() || status.lead.line.is_none());
            let place = place.map(|place| format!("{} · ", for_comment(&place, 200))).unwrap_or_default();
            item += &format!(" <sub>{place}{}</sub>", cards::byline(problem));
            let indent = format!("\n{}", " ".repeat(rank.to_string().len() + 2));
            let details: String =
                cards::details(problem, self.url_of).iter().map(|block| format!("\n\n{block}")).collect();
            if let Some(left) = room.checked_sub(details.len()) {
                room = left;
                item += &details.replace('\n', &indent);
            }
            item
        };
        let order = if problems.len() > 1 { ", the worst first" } else { "" };
        let title =
            (!problems.is_empty()).then(|| format!("**{}{order}**", plural(problems.len(), "open concern")));
        title.into_iter().chain(problems.iter().zip(1..).map(item)).collect()
    }

    fn next(&self, Verdict { state, details, .. }: &Verdict) -> Option<String> {
        let Details { problems, objectors, awaited, .. } = details;
        let weighty = problems.iter().find(|problem| problem.status.is_weighty());
        let or_revise = if self.may_revise && !details.is_code_review {
            ", or comment `/revise` to have it edited"
        } else {
            ""
        };
        Some(match (weighty, objectors.first()) {
            _ if *state == State::Success || details.revision.is_empty() || details.is_unasked => {
                return None;
            }
            _ if !details.failures.is_empty() => "Comment `/run` to make the failed calls again.".to_owned(),
            _ if details.is_debating => {
                "Comment `/next` for another round of the debate, or `/stop`.".to_owned()
            }
            (Some(OpenProblem { status, .. }), _) => {
                let id = &status.lead.id;
                let has_conversation =
                    status.ids.iter().any(|id| self.conversations.contains_key(id.as_str()));
                let answer = if has_conversation {
                    "reply under it".to_owned()
                } else {
                    format!("comment `/comment --on {id} TEXT`")
                };
                format!(
                    "Push a fix{or_revise}. If a concern is mistaken, {answer}, and its reviewer answers. Someone with \
                    write access, other than the author, can settle one: `/resolve {id} --as wrong REASON`, or `--as accepted` for a risk worth taking."
                )
            }
            (_, Some(objector)) if objector.is_person() => {
                format!("Push a fix or answer {}, who then approves.", for_comment(&objector.name, 100))
            }
            (_, Some(objector)) => format!(
                "Push a fix{or_revise}. Someone with write access, other than the author, can also comment {}.",
                defuse::code(&format!("/overrule @{} REASON", objector.name), 200)
            ),
            _ if !awaited.is_empty() => self.awaiting(awaited),
            _ if details.voices.iter().any(|voice| voice.vote.as_deref() == Some("CHANGES")) => {
                format!(
                    "Push the changes that were asked for{or_revise}. Then someone with write access approves."
                )
            }
            _ => {
                "Someone with write access approves this pull request, or comments `/vote ready`.".to_owned()
            }
        })
    }

    fn awaiting(&self, addresses: &[String]) -> String {
        let logins: Option<Vec<String>> = addresses.iter().map(|address| (self.login_of)(address)).collect();
        let names = for_comment(&logins.as_deref().unwrap_or(addresses).join(", "), WORDS);
        let unlisted =
            " Under `people`, .discuss/ci.yml on the base branch has to say which login has each address.";
        format!("It waits for the approval of {names}.{}", if logins.is_some() { "" } else { unlisted })
    }
}

fn heading(state: State) -> &'static str {
    match state {
        State::Success => "ready to merge",
        State::Pending => "waiting",
        State::Failure => "blocked",
        State::Error => "could not finish",
    }
}

/// A line for the people who have voted, one for the models and one for the programs.
fn votes(voices: &[Speaker]) -> Option<String> {
    let line = |(kind, title): (Voice, &str)| {
        let vote = |Speaker { author, vote, .. }: &Speaker| {
            format!("{} ({})", for_comment(&author.name, 100), vote.as_deref().unwrap_or("no vote"))
        };
        let of_kind: Vec<String> = voices
            .iter()
            .filter(|voice| voice.author.kind == kind && (kind != Voice::Person || voice.vote.is_some()))
            .take(LISTED)
            .map(vote)
            .collect();
        (!of_kind.is_empty()).then(|| format!("- **{title}:** {}", of_kind.join(", ")))
    };
    let kinds = [(Voice::Person, "People"), (Voice::Model, "Models"), (Voice::Program, "Programs")];
    Some(kinds.into_iter().filter_map(line).collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
}

fn list(title: &str, items: impl ExactSizeIterator<Item = String>) -> Option<String> {
    let more = items.len().saturating_sub(LISTED);
    let mut list: String =
        items.take(LISTED).map(|item| format!("\n- {}", for_comment(&item, WORDS))).collect();
    list.extend((more > 0).then(|| format!("\n- and {more} more")));
    (!list.is_empty()).then(|| format!("**{title}**\n{list}"))
}
