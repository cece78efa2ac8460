//! The day that a record gives for itself, in any of the ways that people write one.

use jiff::civil::Date;

use super::inline::{is_among, words};
use super::read::Record;

const DECIDED: [&str; 7] =
    ["date", "decision date", "date decided", "decided", "decided on", "accepted", "date accepted"];
const CREATED: [&str; 7] =
    ["created", "creation date", "date created", "created at", "start date", "date proposed", "datum"];
const UPDATED: [&str; 4] = ["last updated", "updated", "last modified", "lastmod"];
const HISTORY: [&str; 5] = ["changelog", "change log", "history", "revision history", "revisions"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

impl Record<'_> {
    /// Its own date, else that of its status, of its first version, in its name, or of its last change.
    pub fn date(&self) -> Option<Date> {
        let field = |names: &[&str]| self.fields.named(names).find_map(|field| earliest([&*field.value]));
        let section = |names: &[&str]| {
            earliest(self.outline.lines(self.outline.section(names)?.body.clone()).map(|line| line.text))
        };
        let in_headings = || {
            let versions = self.outline.with_subsections(self.outline.section(&HISTORY)?);
            earliest(versions.iter().map(|version| version.heading.text))
        };
        let of_status = || self.status_lines().iter().find_map(|line| earliest([line.written.as_str()]));
        field(&DECIDED)
            .or_else(|| section(&DECIDED))
            .or_else(|| field(&CREATED))
            .or_else(of_status)
            .or_else(|| section(&HISTORY))
            .or_else(in_headings)
            .or_else(|| self.in_other_words())
            .or_else(|| in_name(self.path.rsplit('/').next()?))
            .or_else(|| field(&UPDATED))
    }

    /// From lines on top such as "Date started: …", or "Date …" with no colon.
    fn in_other_words(&self) -> Option<Date> {
        let top =
            self.outline.sections.iter().take(2).flat_map(|section| self.outline.lines(section.body.clone()));
        let is_about_a_date =
            |line: &&str| words(line).next().is_some_and(|word| is_among(word, "date created"));
        earliest(top.take(30).map(|line| line.text).filter(is_about_a_date))
    }
}

/// A date as it was written, which may leave open whether the day or the month comes first.
#[derive(Clone, Copy)]
enum Written {
    Sure(Date),
    Numbers { day_first: Option<Date>, month_first: Option<Date>, has_slashes: bool },
}

/// The earliest of the dates that these lines begin with. One such as 25/03/2020 tells the order of all.
fn earliest<'a>(lines: impl IntoIterator<Item = &'a str>) -> Option<Date> {
    let written: Vec<Written> = lines.into_iter().filter_map(first_in).collect();
    let is_day_first = written.iter().find_map(|date| match date {
        Written::Numbers { day_first, month_first, .. } if day_first.is_some() != month_first.is_some() => {
            Some(day_first.is_some())
        }
        _ => None,
    });
    let settle = |date: &Written| match *date {
        Written::Sure(date) => Some(date),
        Written::Numbers { day_first, month_first, has_slashes } => match is_day_first {
            Some(false) => month_first,
            // Slashes are used in both orders, and no date is better than a wrong one.
            None if has_slashes && day_first != month_first => None,
            _ => day_first,
        },
    };
    written.iter().filter_map(settle).min()
}

fn first_in(line: &str) -> Option<Written> {
    let line = line.split("](").next()?;
    let parts: Vec<&str> = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|part| !part.is_empty() && !is_among(part, "of"))
        .take(12)
        .collect();
    parts.windows(3).find_map(|three| {
        let after_first = &line[three[0].as_ptr().addr() - line.as_ptr().addr() + three[0].len()..];
        date_of([three[0], three[1], three[2]], after_first.chars().next()?)
    })
}

fn date_of(parts: [&str; 3], separator: char) -> Option<Written> {
    let [first, second, third] = parts;
    if let Some(year) = year(first) {
        return day_in(year, month(second).or(number(second)), number(third)).map(Written::Sure);
    }
    if let Some(month) = month(first) {
        return day_in(year(third)?, Some(month), number(second)).map(Written::Sure);
    }
    if let Some(month) = month(second) {
        return day_in(year(third)?, Some(month), number(first)).map(Written::Sure);
    }
    // Two digits for each part tell a date from a version's number.
    let short_year = || number(third).filter(|_| parts.iter().all(|part| part.len() == 2));
    let year = year(third).or_else(|| Some(2000 + i16::from(short_year()?)))?;
    let day_first = day_in(year, number(second), number(first));
    let month_first = day_in(year, number(first), number(second));
    (separator != ' ' && day_first.or(month_first).is_some()).then_some(Written::Numbers {
        day_first,
        month_first,
        has_slashes: separator == '/',
    })
}

fn day_in(year: i16, month: Option<i8>, day: Option<i8>) -> Option<Date> {
    Date::new(year, month?, day?).ok()
}

fn year(part: &str) -> Option<i16> {
    part.parse().ok().filter(|year| (1970..2200).contains(year))
}

/// Also "5th", and the "04T10" of a timestamp.
fn number(part: &str) -> Option<i8> {
    let (digits, rest) = part.split_at(part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len()));
    digits.parse().ok().filter(|_| rest.is_empty() || rest.starts_with('T') || is_among(rest, "st nd rd th"))
}

fn month(part: &str) -> Option<i8> {
    let is_meant = |name: &str| name.get(..part.len()).is_some_and(|start| start.eq_ignore_ascii_case(part));
    (1..).zip(MONTHS).find(|(_, name)| part.len() >= 3 && is_meant(name)).map(|(number, _)| number)
}

/// `2020-09-24-name.md` or `20200924-name.md`.
fn in_name(name: &str) -> Option<Date> {
    let digits = name.split(|c: char| !c.is_ascii_digit()).find(|digits| digits.len() == 8);
    let dashed = name.get(..10).filter(|start| start.matches('-').count() == 2);
    digits.or(dashed)?.parse().ok().filter(|date: &Date| year(&date.year().to_string()).is_some())
}
