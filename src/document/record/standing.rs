//! What the words of a status mean.

use super::inline::{is_among, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Open,
    InForce,
    /// As `rejected`, `withdrawn`, `superseded`, `deprecated` or `closed`.
    Ended(&'static str),
    /// It has a status, in words that mean none of the others for sure.
    Unknown,
}

use Standing::{Ended, InForce, Open, Unknown};

pub const SUPERSEDED: Standing = Ended("superseded");

const MEANINGS: [(Standing, &str); 7] = [
    (
        Open,
        "proposed proposal proposing draft drafted drafting open provisional review reviewing pending wip progress \
         discussion discussing consideration undecided deferred postponed hold stagnant idea ideation new \
         submitted rfc tbd todo awaiting waiting evaluation prediscussion last",
    ),
    (
        InForce,
        "accepted accept approved adopted agreed decided implemented implementable implementing final finalized \
         active done complete completed committed published ratified merged released shipped living recorded \
         amended current valid enacted force effect",
    ),
    (Ended("rejected"), "rejected reject declined denied refused dismissed disapproved wontfix"),
    (
        Ended("withdrawn"),
        "withdrawn abandoned cancelled canceled retracted revoked reverted reversed dropped discarded",
    ),
    (SUPERSEDED, "superseded superceded replaced obsoleted overridden supplanted"),
    (Ended("deprecated"), "deprecated obsolete retired outdated removed discontinued sunset"),
    (Ended("closed"), "closed archived expired inactive void"),
];

/// What may stand before the word that matters, as in "Note: this ADR has since been withdrawn".
const FILLERS: &str = "this the it adr kep record decision document design status note warning important update \
    is was has been now then later since and but in under on for ready work currently previously originally \
    fully mostly largely x";
/// A record that has ended only in part still holds.
const IN_PART: &str = "partly partially partial part parts";

impl Standing {
    pub fn has_ended(self) -> bool {
        matches!(self, Ended(_))
    }

    /// What a status such as "Accepted (2019), superseded by ADR 7" comes to.
    pub fn of(status: &str) -> Self {
        let said: Vec<Self> = clauses(status).filter_map(clause).collect();
        let is_choice =
            said.len() > 1 && status.contains(['|', '{', '[']) && !status.contains(char::is_numeric);
        if is_choice || is_menu(&said) {
            return Unknown;
        }
        let is_history = status.contains(['→', '>']) || words(status).any(|word| is_among(word, "then now"));
        let current = if is_history { said.last() } else { said.first() };
        let ended =
            said.iter().skip_while(|standing| **standing == Unknown).find(|standing| standing.has_ended());
        *ended.or(current).unwrap_or(&Unknown)
    }

    /// The end that a sentence such as "This RFC was approved, but later withdrawn" announces.
    pub fn announced(line: &str) -> Option<Self> {
        const SUBJECTS: &str = "adr rfc kep record decision document design proposal";
        let mut rest = words(line).skip_while(|word| is_among(word, "note warning important update caution"));
        let first = rest.next()?;
        if !first.eq_ignore_ascii_case("this") {
            // A notice such as "DEPRECATED" or "Superseded by …", and not "Deprecated options are …".
            let stands_alone = clauses(line).any(|clause| words(clause).eq([first]));
            let names_successor = rest.next().is_some_and(|next| is_among(next, "by"));
            let is_notice = first.starts_with(char::is_uppercase) && (stands_alone || names_successor);
            return meaning(first).filter(|standing| is_notice && standing.has_ended() && !is_in_part(line));
        }
        rest.next().filter(|subject| is_among(subject, SUBJECTS))?;
        rest.next().filter(|verb| is_among(verb, "is was has"))?;
        let is_lead_in = |word: &&str| {
            is_among(word, FILLERS) || is_among(word, "never not") || meaning(word) == Some(InForce)
        };
        let ending = rest.find(|word| !is_lead_in(word)).and_then(meaning)?;
        let is_denied = line.contains(" not ") && !line.contains("not implemented");
        (ending.has_ended() && !is_denied && !is_in_part(line)).then_some(ending)
    }
}

/// A template's list of the statuses to choose from.
pub fn is_menu(said: &[Standing]) -> bool {
    let has = |wanted: Standing| said.contains(&wanted);
    has(Open) && has(InForce) && said.iter().filter(|standing| standing.has_ended()).count() > 1
}

fn clauses(status: &str) -> impl Iterator<Item = &str> {
    let parts = status.split([',', ';', ':', '(', ')', '|', '/', '→', '>', '—', '–']);
    parts.flat_map(|part| part.split(". ")).flat_map(|part| part.split(" - "))
}

/// None for a clause that says nothing, such as a date.
fn clause(text: &str) -> Option<Standing> {
    let is_filler = |word: &&str| {
        is_among(word, FILLERS) || is_among(word, IN_PART) || word.starts_with(char::is_numeric)
    };
    let mut rest = words(text).filter(|word| !is_filler(word));
    let first = rest.next()?;
    let standing = if is_among(first, "not no won wont will never") {
        denial(&rest.collect::<Vec<_>>().join(" ").to_lowercase())
    } else {
        meaning(first).or_else(|| misspelt(first)).unwrap_or(Unknown)
    };
    // "Accepted and later superseded by ADR 7" has no comma.
    let later = [" and ", " but ", " then "].iter().find_map(|joint| text.split_once(joint));
    let later = later.and_then(|(_, rest)| words(rest).find(|word| !is_filler(word))).and_then(meaning);
    let standing = later.filter(|later| standing == InForce && later.has_ended()).unwrap_or(standing);
    Some(if standing.has_ended() && is_in_part(text) { InForce } else { standing })
}

/// The meaning of what follows "not", "no" or "won't".
fn denial(rest: &str) -> Standing {
    let starts = |openings: &[&str]| openings.iter().any(|opening| rest.starts_with(opening));
    if starts(&["longer"]) {
        Ended("deprecated")
    } else if starts(&["yet", "decided", "started"]) || rest.ends_with("yet") {
        Open
    } else if starts(&["accepted", "approved", "adopted", "pursued", "planned", "t ", "not ", "do", "fix"]) {
        Ended("rejected")
    } else {
        Unknown
    }
}

fn is_in_part(text: &str) -> bool {
    // Past "by" stands the successor's title, which may hold any word.
    words(text).take_while(|word| !is_among(word, "by")).any(|word| is_among(word, IN_PART))
}

fn meaning(word: &str) -> Option<Standing> {
    MEANINGS.iter().find(|(_, list)| is_among(word, list)).map(|(standing, _)| *standing)
}

/// One slip is forgiven, but not in the ending: "supersedes" says the opposite of "superseded".
fn misspelt(word: &str) -> Option<Standing> {
    let word = word.to_lowercase();
    let is_near = |known: &str| {
        known.len() >= 8
            && known.bytes().last() == word.bytes().last()
            && word.len() <= known.len() + 1
            && strsim::damerau_levenshtein(known, &word) == 1
    };
    MEANINGS.iter().find(|(_, list)| list.split(' ').any(is_near)).map(|(standing, _)| *standing)
}
