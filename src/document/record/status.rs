//! A record's own status: where it stands in the file, what it comes to, and who succeeds the record.

use std::ops::Range;

use super::fields::{Field, Source, is_opening};
use super::inline::{is_among, is_named, is_placeholder, link, plain, without_bullet, words};
use super::outline::narrowed;
use super::read::Record;
use super::standing::{SUPERSEDED, Standing, is_menu};
use crate::text::lines::Line;
use crate::text::one_line;

pub const NAMES: [&str; 10] = [
    "status",
    "decision status",
    "adr status",
    "statut",
    "estado",
    "stato",
    "Статус",
    "状态",
    "ステータス",
    "상태",
];
const SUCCESSOR: [&str; 5] =
    ["superseded by", "superceded by", "supersededby", "replaced by", "obsoleted by"];
/// What the templates of Kubernetes and OpenShift give as a successor, and authors leave there.
const SAMPLE_SUCCESSORS: [&str; 2] = ["KEP-100", "our-past-effort"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Status {
    pub standing: Standing,
    /// As the record puts it.
    pub words: String,
    /// A link's destination, or a name such as "ADR 7".
    pub successor: Option<String>,
}

/// One place where a record states its status.
#[derive(Debug, Clone)]
pub struct StatusLine {
    pub standing: Standing,
    /// Where the value stands. None in the file beside it.
    pub at: Option<Range<usize>>,
    pub is_front_matter: bool,
    pub(super) written: String,
}

impl StatusLine {
    fn of(field: &Field<'_>) -> Self {
        Self {
            at: (field.source != Source::Beside).then(|| field.at.clone()),
            is_front_matter: field.source == Source::FrontMatter,
            ..Self::notice(Standing::of(&plain(&field.value)), &field.value)
        }
    }

    fn notice(standing: Standing, written: &str) -> Self {
        Self { standing, at: None, is_front_matter: false, written: written.to_owned() }
    }
}

impl Record<'_> {
    /// None if it states none. Where it says several things, an end outranks the others.
    pub fn status(&self) -> Option<Status> {
        let mut said = self.status_lines();
        said.extend(self.notices());
        let named = self.fields.value(&SUCCESSOR);
        let named = named.filter(|name| !SAMPLE_SUCCESSORS.iter().any(|sample| name.contains(sample)));
        said.extend(named.map(|name| {
            StatusLine::notice(SUPERSEDED, &format!("Superseded by {}", without_bullet(name.trim())))
        }));
        if said.is_empty() {
            said.extend(self.told_by_folder());
        }
        let ended = || said.iter().filter(|line| line.standing.has_ended());
        let readable = || said.iter().find(|line| line.standing != Standing::Unknown);
        let line = ended().next().or_else(readable).or(said.first())?;
        Some(Status {
            standing: line.standing,
            words: one_line(&plain(&line.written), 120),
            successor: ended().find_map(|line| self.successor_in(&line.written)),
        })
    }

    /// The keys, the Status section, and the bullets or cells that state it, in that order.
    pub fn status_lines(&self) -> Vec<StatusLine> {
        let filled = |field: &&Field<'_>| field.value.contains(char::is_alphanumeric);
        let (in_text, keys): (Vec<_>, Vec<_>) =
            self.fields.named(&NAMES).filter(filled).partition(|field| field.source == Source::Text);
        let mut said: Vec<StatusLine> = keys.into_iter().map(StatusLine::of).collect();
        match in_text.first() {
            Some(field) => said.push(StatusLine::of(field)),
            None => said.extend(self.in_status_section()),
        }
        if !in_text.is_empty() {
            said.extend(self.in_status_section().filter(|line| line.standing.has_ended()));
        }
        if said.is_empty() {
            // These may be about something else, so they count only where they read as a status.
            let states = self.fields.named(&["state"]).map(StatusLine::of);
            let further_down =
                self.outline.lines(self.outline.sections[0].body.start..self.outline.text.len());
            let further_down = further_down
                .filter(|line| line.text.trim_start_matches(['*', '_', '#', ' ']).starts_with("Status"))
                .filter_map(Field::labelled)
                .filter(|field| words(field.name).count() == 1)
                .map(|field| StatusLine::of(&field));
            said.extend(states.chain(further_down).find(|line| line.standing != Standing::Unknown));
        }
        said
    }

    fn in_status_section(&self) -> Option<StatusLine> {
        let section = self.outline.section(&NAMES)?;
        // A box that is not ticked, and a template's advice, state nothing.
        let states = |line: &Line<'_>| {
            let is_advice = line.text.starts_with('>')
                && Standing::of(&plain(line.text)) != Standing::InForce
                && Standing::announced(line.text).is_none()
                && words(line.text).nth(3).is_some();
            line.text.contains(char::is_alphabetic)
                && !without_bullet(line.text).starts_with("[ ]")
                && !is_advice
        };
        let mut lines = self.outline.lines(section.body.clone()).filter(states).take(12).filter_map(|line| {
            let value = narrowed(line, without_bullet(line.text));
            let written = Some(plain(value.text)).filter(|written| !written.is_empty())?;
            let at = Some(value.start..value.start + value.text.len());
            Some(StatusLine { at, ..StatusLine::notice(Standing::of(&written), value.text) })
        });
        let first = lines.next()?;
        // A line that starts in lower case goes on with the sentence above it.
        let is_own_sentence = |line: &StatusLine| {
            let opening = words(&line.written).next().unwrap_or_default();
            !opening.starts_with(char::is_lowercase)
                || line.written.contains(" by ")
                || words(&line.written).count() == 1
        };
        let later: Vec<StatusLine> = lines.filter(is_own_sentence).collect();
        let all: Vec<Standing> = [&first].into_iter().chain(&later).map(|line| line.standing).collect();
        if is_menu(&all) {
            return Some(StatusLine { standing: Standing::Unknown, ..first });
        }
        let opens_with_status = |line: &&StatusLine| {
            words(&line.written).next().is_some_and(|word| !is_among(word, "was partly partially it the"))
        };
        let ended = later.iter().find(|line| line.standing.has_ended());
        let accepted = later.iter().filter(opens_with_status).find(|line| line.standing == Standing::InForce);
        Some(match first.standing {
            Standing::Ended(_) => first,
            Standing::InForce => ended.cloned().unwrap_or(first),
            Standing::Open | Standing::Unknown => ended.or(accepted).cloned().unwrap_or(first),
        })
    }

    /// What was put on top of it when it ended: a notice, or a mark in its title.
    fn notices(&self) -> impl Iterator<Item = StatusLine> {
        let outline = &self.outline;
        let lines = outline.sections.iter().enumerate().take(3).flat_map(move |(place, section)| {
            let mut is_first = true;
            let starts_paragraph = move |line: &Line<'_>| {
                std::mem::replace(&mut is_first, !line.text.contains(char::is_alphanumeric))
            };
            let body = outline.lines(section.body.clone()).take(30).filter(starts_paragraph);
            let heading = Some(section.heading).filter(|heading| words(heading.text).nth(1).is_some());
            let is_opening = is_opening(outline, place);
            let speaks_of_itself =
                |line: &Line<'_>| words(line.text).take(2).any(|word| is_among(word, "this"));
            heading.into_iter().chain(body).filter(move |line| is_opening || speaks_of_itself(line))
        });
        // Cells and named values were read as such, and a table of contents says nothing.
        let is_sentence = |line: &Line<'_>| {
            !line.text.starts_with('|')
                && !line.text.contains("](#")
                && Field::labelled(*line).is_none_or(|field| !is_named(field.name, &SUCCESSOR))
        };
        let notices = lines
            .filter(is_sentence)
            .filter_map(|line| Some(StatusLine::notice(Standing::announced(line.text)?, line.text)));
        let title = outline.sections.get(1).map_or("", |section| section.heading.text);
        let marks = title.split(['[', '(']).skip(1).filter_map(|rest| Some(rest.split_once([']', ')'])?.0));
        let marks = marks.filter(|mark| words(mark).nth(1).is_none_or(|next| next == "by"));
        let marks = marks.map(|mark| StatusLine::notice(Standing::of(mark), mark));
        notices.chain(marks.filter(|mark| mark.standing.has_ended()))
    }

    /// Some teams move a record to a folder such as `rejected/`.
    fn told_by_folder(&self) -> Option<StatusLine> {
        let folder = self.path.rsplit('/').nth(1)?;
        let folders = "proposed draft rejected withdrawn superseded deprecated obsolete archived";
        is_among(folder, folders).then(|| StatusLine::notice(Standing::of(folder), folder))
    }

    fn successor_in(&self, written: &str) -> Option<String> {
        let lower = written.to_ascii_lowercase();
        let leads = [
            "seded by",
            "ceded by",
            "laced by",
            "leted by",
            "cated by",
            "superseded [",
            "favour of",
            "favor of",
        ];
        let start =
            leads.iter().find_map(|lead| Some(lower.find(lead)? + lead.trim_end_matches('[').len()))?;
        let rest = written[start..].trim_start_matches([':', ' ', '*', '_']);
        let linked = rest.find('[').and_then(|at| link(&rest[at..]));
        let name = match linked {
            Some(link) if link.is_label => self.outline.destination(link.target).unwrap_or(link.text),
            Some(link) => link.target,
            None => rest.split(". ").next()?.split(['\n', ',', '(']).next()?,
        };
        let name = name.trim().trim_end_matches('.').trim_matches(['*', '`', '"', '\'']);
        (!is_placeholder(name) && !name.starts_with('#')).then(|| one_line(name, 300))
    }
}
