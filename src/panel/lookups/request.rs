//! Reading one request as a model wrote it.

use std::ops::RangeInclusive;

const MOST_LINES_AROUND: usize = 40;

pub enum Lookup<'a> {
    Read(Place<'a>),
    /// The version before the change under review.
    Base(Place<'a>),
    Search(Query<'a>),
    List(&'a str),
    History(&'a str),
    Decisions(&'a str),
    Unknown,
}

pub struct Place<'a> {
    pub path: &'a str,
    pub lines: RangeInclusive<usize>,
}

pub struct Query<'a> {
    pub pattern: &'a str,
    pub is_regex: bool,
    pub ignores_case: bool,
    pub lines_around: usize,
    /// Folders, files and globs; everything if it is empty.
    pub within: &'a str,
}

impl<'a> Lookup<'a> {
    pub fn parse(request: &'a str) -> Self {
        let (verb, rest) = request.split_once(' ').unwrap_or((request, ""));
        let argument = unquoted(rest);
        match verb.to_lowercase().as_str() {
            "read" => Self::Read(Place::parse(argument)),
            "base" => Self::Base(Place::parse(argument)),
            "search" => Query::parse(rest, false).map_or(Self::Unknown, Self::Search),
            "grep" => Query::parse(rest, true).map_or(Self::Unknown, Self::Search),
            "list" => Self::List(argument),
            "history" => Self::History(argument),
            "decisions" => Self::Decisions(argument),
            _ => Self::Unknown,
        }
    }
}

impl<'a> Place<'a> {
    fn parse(argument: &'a str) -> Self {
        let with_lines = argument.rsplit_once(':').and_then(|(path, range)| {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let last = if last.is_empty() { usize::MAX } else { last.parse().ok()? };
            Some(Self { path, lines: first.parse().ok()?..=last })
        });
        with_lines.unwrap_or(Self { path: argument, lines: 1..=usize::MAX })
    }
}

impl<'a> Query<'a> {
    fn parse(argument: &'a str, is_regex: bool) -> Option<Self> {
        let (pattern, within) = argument.rsplit_once(" -- ").unwrap_or((argument, ""));
        let mut query = Self { pattern, is_regex, ignores_case: !is_regex, lines_around: 0, within };
        while let Some(rest) = query.take_option() {
            query.pattern = rest;
        }
        query.pattern = unquoted(query.pattern);
        (!query.pattern.is_empty()).then_some(query)
    }

    /// What follows the option that the pattern starts with, if it does.
    fn take_option(&mut self) -> Option<&'a str> {
        let (option, rest) = self.pattern.split_once(' ')?;
        match option.split_at_checked(2)? {
            ("-i", "") => self.ignores_case = true,
            // Models add these from habit.
            ("-n" | "-r" | "-E", "" | "n") => {}
            ("-A" | "-B" | "-C", attached) => {
                let (count, rest) =
                    if attached.is_empty() { rest.split_once(' ')? } else { (attached, rest) };
                self.lines_around = count.parse::<usize>().ok()?.clamp(self.lines_around, MOST_LINES_AROUND);
                return Some(rest);
            }
            _ => return None,
        }
        Some(rest)
    }
}

fn unquoted(text: &str) -> &str {
    let inside = |mark| text.strip_prefix(mark)?.strip_suffix(mark).filter(|inside| !inside.contains(mark));
    ['"', '`', '\''].into_iter().find_map(inside).unwrap_or(text)
}
