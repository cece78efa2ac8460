//! What a job has to say: the answers to commands, and the entries that it has added.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::acts::{Acts, PostedCommand};
use super::commands::{self, Asked};
use super::defuse::{self, for_comment};
use super::record::Post;
use super::remarks::is_put_to;
use crate::actions::slash::in_slash_words;
use crate::actions::{Action, Command, Comment};
use crate::document::{Entry, Event, Id, Settlement};
use crate::error::{Error, Result};
use crate::rules::State;
use crate::text::{digest, hex, plural};

const WORDS: usize = 1500;

pub fn key(about: &str, under: Option<u64>) -> String {
    hex(&digest(&[about, &under.unwrap_or(0).to_string()])[..6])
}

fn post(about: &str, under: Option<u64>, text: String) -> Post {
    Post { key: key(about, under), under, text, on: None, resolves: false }
}

/// What came of a command, in plain words. One that fits any of the discussions is not an error.
pub fn result(posted: &PostedCommand, results: Vec<Result<String>>) -> Result<String> {
    let said = match &posted.asked {
        Asked::Refused(error) | Asked::Misplaced(error) => Err(error.clone()),
        Asked::Help => Ok(String::new()),
        Asked::Command(command, file) => results
            .into_iter()
            .reduce(Result::or)
            .unwrap_or_else(|| for_no_discussion(command, file.as_deref())),
    };
    said.map(|said| if said.is_empty() { "Done.".to_owned() } else { said })
}

fn for_no_discussion(command: &Command, file: Option<&str>) -> Result<String> {
    let foreign = |file| Error::new(format!("{file} is no discussion of this pull request"));
    match (command, file) {
        (Command::Act(Action::Supersede(by), _), Some(file)) => Err(foreign(file).hint(format!(
            "To have it closed when its successor is accepted, list it under `supersedes` in the `discuss:` front matter of {by}."
        ))),
        (_, Some(file)) => Err(foreign(file).hint("Name one that the summary lists, or none.")),
        // It counts for the guarded changes.
        (Command::Act(Action::Comment(Comment { vote: Some(_), .. }), _), None) => Ok(String::new()),
        _ => Ok("It applies to no discussion.".to_owned()),
    }
}

pub fn in_words(result: &Result<String>) -> String {
    in_slash_words(&result.clone().unwrap_or_else(|error| format!("Refused: {error}")))
}

pub fn to_command(posted: &PostedCommand, result: &Result<String>) -> Post {
    let said = &posted.said;
    let answer = match posted.asked {
        Asked::Help => commands::help(),
        _ => format!("{}{}", defuse::NO_MARKUP, defuse::sentence(&in_words(result), WORDS)),
    };
    let who = for_comment(&said.comment.author.login, 100);
    let text = match posted.is_written() {
        true => format!("> **{who}:** {}\n\n{answer}", for_comment(&said.comment.body, 100)),
        false => {
            format!("**This concern is still open**, though {who} has resolved the conversation.\n\n{answer}")
        }
    };
    let subject = said.subject.as_deref();
    // The same conversation can be resolved more than once.
    let about = if posted.is_written() { said.key.clone() } else { Id::random().to_string() };
    Post {
        on: subject.and_then(|subject| subject.concern.clone()),
        ..post(&about, subject.map(|subject| subject.conversation), text)
    }
}

pub struct News<'a> {
    pub acts: &'a Acts,
    pub state: &'a State<'a>,
    /// The discussion's path, where there are several.
    pub path: Option<&'a str>,
    /// False where the first summary is about to say it all.
    pub reports_turns: bool,
}

impl News<'_> {
    /// Each goes under what it answers, or else on the page.
    pub fn posts(&self, entries: &[Entry]) -> Vec<Post> {
        let inline =
            self.acts.remarks().filter_map(|said| Some((said.id().nonce(), said.subject.as_deref()?)));
        let subjects: HashMap<u128, _> = inline.collect();
        let mut posts = Vec::new();
        let mut votes = HashMap::new();
        for entry in entries {
            let key = entry.id.to_string();
            let Some(text) = words_of(entry) else { continue };
            let mut under: Vec<(u64, Option<String>)> = Vec::new();
            for asking in entry.answers.iter().filter_map(|id| self.state.entry(*id)) {
                let on_concern = || Some((self.conversation_of(asking.on.as_ref()?)?, asking.on.clone()));
                let subject =
                    subjects.get(&asking.id.nonce()).filter(|_| is_put_to(asking, &entry.author.name));
                under.extend(
                    subject
                        .map(|subject| (subject.conversation, subject.concern.clone()))
                        .or_else(on_concern),
                );
            }
            under.sort();
            under.dedup_by_key(|(conversation, _)| *conversation);
            // A split panel answers each other, often with nothing but the same vote again.
            let is_repeated = entry.is_reply()
                && votes.insert(&entry.author.name, entry.vote) == Some(entry.vote)
                && !entry.says_something();
            if under.is_empty() && self.reports_turns && !is_repeated {
                let file = self.path.map(|path| format!("{}: ", defuse::code(path, 200))).unwrap_or_default();
                posts.push(post(&key, None, format!("{file}{text}")));
            }
            // The vote is on the whole proposal, and would seem to be on this one concern.
            let answer = Some(entry.remark()).filter(|words| entry.event.is_none() && !words.is_empty());
            let answer =
                answer.map_or(text, |words| format!("{}:\n\n{}", speaker(entry), defuse::quoted(&words)));
            posts.extend(
                under.into_iter().map(|(under, on)| Post { on, ..post(&key, Some(under), answer.clone()) }),
            );
        }
        posts.extend(self.settled(entries));
        posts
    }

    /// That of any concern in this one's group.
    fn conversation_of(&self, id: &str) -> Option<u64> {
        let group = self.state.concerns.group_of(self.state.concerns.get(id)?);
        let ids = [id].into_iter().chain(group.map(|concern| concern.id.as_str()));
        ids.filter_map(|id| self.acts.concerns.get(id).copied()).next()
    }

    /// One notice for each conversation whose concern these entries settle or withdraw.
    fn settled(&self, entries: &[Entry]) -> Vec<Post> {
        let resolutions = self.acts.commands().filter(|posted| !posted.is_written());
        let by_hand: Vec<u64> =
            resolutions.filter_map(|posted| Some(posted.said.subject.as_ref()?.conversation)).collect();
        let mut settlers: BTreeMap<u64, Vec<(&Entry, &String, Settlement)>> = BTreeMap::new();
        for entry in entries {
            let Some(Event::Resolved { concerns, settlement }) = &entry.event else { continue };
            for id in concerns {
                if let Some(under) = self.conversation_of(id)
                    && !(entry.author.is_person() && by_hand.contains(&under))
                {
                    settlers.entry(under).or_default().push((entry, id, *settlement));
                }
            }
        }
        let notice = |(under, all): (&u64, &Vec<(&Entry, &String, Settlement)>)| {
            let (last, id, settlement) = *all.last()?;
            let mut group = self.state.concerns.group_of(self.state.concerns.get(id)?);
            let resolves = !group.any(|concern| concern.is_open());
            let alike = all.iter().filter(|(by, ..)| by.author.is_person() == last.author.is_person());
            let names: BTreeSet<&str> = alike.map(|(by, ..)| by.author.name.as_str()).collect();
            let has = if names.len() == 1 { "has" } else { "have" };
            let who = for_comment(&Vec::from_iter(names).join(" and "), 300);
            let text = match (last.author.is_person(), resolves) {
                (true, _) => format!("**Settled as {settlement}** by {who}."),
                (false, true) => format!("**Settled:** {who} {has} withdrawn this concern."),
                (false, false) => {
                    format!("**{who}** {has} withdrawn this concern, which another reviewer still holds.")
                }
            };
            Some(Post { on: Some(id.clone()), resolves, ..post(&last.id.to_string(), Some(*under), text) })
        };
        settlers.iter().filter_map(notice).collect()
    }
}

fn speaker(entry: &Entry) -> String {
    format!("**{}** ({})", for_comment(&entry.author.name, 100), entry.author.kind.word())
}

/// None for what people have said, which the pull request shows already.
fn words_of(entry: &Entry) -> Option<String> {
    let who = speaker(entry);
    let (opening, words) = match &entry.event {
        _ if entry.author.is_caller() => return None,
        None => {
            let vote = entry.vote.map(|vote| format!(" votes {vote}"));
            let raised = (!entry.concerns.is_empty())
                .then(|| format!(" raises {}", plural(entry.concerns.len(), "concern")));
            let did = vote.into_iter().chain(raised).collect::<Vec<_>>().join(" and");
            (format!("{who}{}", if did.is_empty() { " says" } else { &did }), entry.remark())
        }
        Some(Event::Pass) => (format!("{who} has nothing to add"), String::new()),
        Some(Event::Summary) => (format!("{who} sums up"), entry.body.clone()),
        Some(Event::Revised { .. }) => (format!("{who} {}", entry.label()?), entry.body.clone()),
        Some(Event::Decided(_)) => (format!("**{}**", for_comment(&entry.label()?, 200)), entry.body.clone()),
        Some(_) => return None,
    };
    Some(if words.is_empty() {
        format!("{opening}.")
    } else {
        format!("{opening}:\n\n{}", defuse::quoted(&words))
    })
}
