//! The decisions in force as a prompt has them: a line for each, and the whole of those that bear on it.

use super::mask::mask;
use super::room::take;
use super::tags::tagged;
use crate::archive::in_force::{Bearing, Binding, Candidate, Candidates};
use crate::archive::{Archive, Decision};
use crate::error::Result;
use crate::providers::estimate_tokens;
use crate::text::{one_line, plural};

/// The lines take this many tokens at most, which is about 130 of them.
const LINES_TOKENS: u64 = 8_000;
/// The same for the whole texts.
const TEXTS_TOKENS: u64 = 40_000;
/// How many are sent whole for their words alone.
const BY_WORDS: usize = 3;
/// The one that a proposal breaks may share few words with it. Among this few records the next ones are
/// likely to hold it, so they are sent too, in this many tokens.
const FEW_RECORDS: usize = 40;
const FURTHER_TOKENS: u64 = 8_000;
/// How many exceptions follow a decision's line, and how many its whole text.
const EXCEPTIONS_IN_LINE: usize = 3;
const MOST_EXCEPTIONS: usize = 30;
/// For the tags, and the sentence that says what is left out.
const FRAME_TOKENS: u64 = 120;

pub struct Decisions {
    candidates: Candidates,
    /// The best-ranked, as far as their lines fit.
    first: Vec<Known>,
    /// Whether any other is in force.
    has_more: bool,
}

struct Known {
    path: String,
    line: String,
    /// In its tags, if it is to be sent whole.
    whole: Option<String>,
    /// Its text is sent only where there is room to spare.
    is_further: bool,
}

/// A prompt's part for one model.
#[derive(Default)]
pub struct Part {
    pub text: String,
    /// Those that it has whole.
    pub paths: Vec<String>,
    /// What was left out, for the user.
    pub notes: Vec<String>,
}

impl Decisions {
    pub fn read(candidates: Candidates, archive: &Archive<'_>) -> Result<Self> {
        let mut first = Vec::new();
        let mut has_more = false;
        let mut size = 0;
        let mut by_words = 0;
        let mut for_further = if candidates.ranked.len() <= FEW_RECORDS { FURTHER_TOKENS } else { 0 };
        for read in candidates.in_force(archive) {
            let (candidate, binding) = read?;
            let line = line(&binding);
            size += estimate_tokens(&line) + 1;
            if size > LINES_TOKENS {
                has_more = true;
                break;
            }
            by_words += usize::from(candidate.bearing == Bearing::SharesWords);
            let is_further = by_words > BY_WORDS;
            let is_wanted =
                candidate.bearing != Bearing::None && (!is_further || take(&mut for_further, &binding.text));
            let whole = is_wanted.then(|| whole(candidate, &binding));
            first.push(Known { path: candidate.path.clone(), line, whole, is_further });
        }
        Ok(Self { candidates, first, has_more })
    }

    pub fn are_any(&self) -> bool {
        !self.first.is_empty()
    }

    /// Records that could not be read, for the user.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.candidates.broken.iter().take(5).map(|broken| broken.error.to_string())
    }

    /// No text is cut: one that does not fit into `room` tokens is named.
    pub fn part(&self, room: u64, with_lookups: bool) -> Part {
        let mut part = Part::default();
        if self.first.is_empty() {
            return part;
        }
        let room = room.saturating_sub(FRAME_TOKENS);
        let mut spent = 0;
        let mut fits = |text: &str, limit: u64| {
            let with_it = spent + estimate_tokens(text) + 1;
            spent = if with_it <= limit { with_it } else { spent };
            with_it <= limit
        };
        let mut lines: Vec<String> = self
            .first
            .iter()
            .map(|known| known.line.clone())
            .take_while(|line| fits(line, room / 2))
            .collect();
        let shown = lines.len();
        let mut texts = Vec::new();
        let mut too_long = Vec::new();
        // The embedded engine, which has no lookups, takes long to read.
        for Known { path, whole, is_further, .. } in
            self.first.iter().filter(|known| with_lookups || !known.is_further)
        {
            let Some(whole) = whole else { continue };
            if fits(whole, if *is_further { room / 2 } else { room }.min(LINES_TOKENS + TEXTS_TOKENS)) {
                texts.push(whole.as_str());
                part.paths.push(path.clone());
            } else if !is_further {
                too_long.push(path.as_str());
            }
        }
        if self.has_more || shown < self.first.len() {
            let rest = format!(" The lookup \"decisions {}\" lists the rest.", shown + 1);
            part.notes
                .push(format!("More decisions are in force than fit: these are the {shown} best-ranked."));
            lines.push(format!("{}{}", part.notes[0], if with_lookups { &rest } else { "" }));
        }
        if !too_long.is_empty() {
            let count = plural(too_long.len(), "decision");
            let note =
                format!("The whole text of {count} did not fit: {}", one_line(&too_long.join(", "), 200));
            lines.push(note.clone());
            part.notes.push(note);
        }
        let list = tagged("decisions", &[], &lines.join("\n"));
        part.text = [list.as_str()].into_iter().chain(texts).collect::<Vec<_>>().join("\n");
        part
    }

    /// The answer to the lookup `decisions`, in about `bytes`: the lines from a number on, or those with some words.
    pub fn look_up(&self, archive: &Archive<'_>, argument: &str, bytes: usize) -> Result<String> {
        let from = argument.parse::<usize>().ok();
        let words = if from.is_some() { String::new() } else { argument.to_lowercase() };
        let is_wanted = |binding: &Binding| {
            // Masked, so that no search can spell out a credential.
            let text =
                || mask(&format!("{} {}", binding.decision.listing.title, binding.text)).to_lowercase();
            words.is_empty()
                || Some(text()).is_some_and(|text| words.split(' ').all(|word| text.contains(word)))
        };
        let mut found = String::new();
        for (number, read) in (1..).zip(self.candidates.in_force(archive)) {
            let (_, binding) = read?;
            if number < from.unwrap_or(1) || !is_wanted(&binding) {
                continue;
            }
            let line = line(&binding);
            if found.len() + line.len() + 80 > bytes {
                let next = if words.is_empty() {
                    format!("\"decisions {number}\"")
                } else {
                    "more words".to_owned()
                };
                return Ok(format!("{found}(There are more. Ask with {next}.)"));
            }
            found.extend([&line, "\n"]);
        }
        Ok(if found.is_empty() { "No such decision is in force.".to_owned() } else { found })
    }
}

fn line(Binding { decision, .. }: &Binding) -> String {
    let doubt =
        if decision.in_force { String::new() } else { format!(" Status: {}.", decision.status_in_full()) };
    // Masking comes first, since a secret that is cut short is no longer recognised.
    let [title, summary] =
        [&decision.listing.title, &decision.summary].map(|text| one_line(&mask(text), 140));
    let exceptions = exceptions(decision, EXCEPTIONS_IN_LINE, "\n  ");
    format!("- {}: {title}.{} {summary}{exceptions}", one_line(&decision.listing.path, 300), mask(&doubt))
}

/// The latest ones, each after `lead`.
fn exceptions(decision: &Decision, most: usize, lead: &str) -> String {
    let shown =
        decision.exceptions.iter().take(most).map(|exception| one_line(&mask(&exception.to_string()), 600));
    let left_out = decision.exceptions.len().saturating_sub(most);
    let more = (left_out > 0).then(|| format!("And {}.", plural(left_out, "earlier exception")));
    shown.chain(more).map(|line| format!("{lead}{line}")).collect()
}

fn whole(candidate: &Candidate, Binding { decision, text }: &Binding) -> String {
    let reason = match candidate.bearing {
        Bearing::Against => "to go through point by point",
        Bearing::Replaced => "to be superseded by this",
        Bearing::Named => "named or changed here",
        Bearing::CoversFile | Bearing::CoversFolder => "covers these files",
        Bearing::SharesWords | Bearing::None => "may be related",
    };
    let status = mask(&decision.status_in_full());
    let mut facts = vec![("path", candidate.path.as_str()), ("status", &status), ("why", reason)];
    facts.extend(decision.date.as_deref().map(|date| ("date", date)));
    let dissent = decision.outcome.iter().flat_map(|outcome| &outcome.dissent);
    let dissent = dissent.filter(|dissent| !dissent.text.is_empty()).take(10);
    let dissent: String = dissent.map(|dissent| format!("\nDissent: {}", dissent.text)).collect();
    // Its line has the first few.
    let has_more = decision.exceptions.len() > EXCEPTIONS_IN_LINE;
    let exceptions = if has_more { exceptions(decision, MOST_EXCEPTIONS, "\n") } else { String::new() };
    tagged("decision", &facts, &(mask(&format!("{text}\n{dissent}")) + &exceptions))
}
