//! A concern as the markdown of a comment.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::defuse::{self, for_comment};
use super::gate::OpenProblem;
use crate::document::{Author, Concern, Evidence};

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');
const EVIDENCE: usize = 5;

/// A link to a file below `files_url`, which is a commit's page.
pub fn link(files_url: &str, path: &str, line: Option<usize>) -> String {
    let (shown, anchor) = line.map(|line| (format!(":{line}"), format!("#L{line}"))).unwrap_or_default();
    format!("[{}{shown}]({files_url}{}{anchor})", for_comment(path, 200), utf8_percent_encode(path, PATH))
}

pub fn headline(concern: &Concern, limit: usize) -> String {
    let older = if concern.older { ", older than this change" } else { "" };
    format!("**{}{older}:** {}", concern.severity.title(), defuse::sentence(&concern.text, limit))
}

/// Whether a comment opens with this concern, as it did before any writer could edit it.
pub fn states(comment: &str, concern: &Concern) -> bool {
    comment.lines().nth(1).map(str::trim) == Some(headline(concern, Concern::MAX_LINE).trim())
}

/// "ann, bob (models), cyd (person)".
pub fn names(authors: &[Author]) -> String {
    for_comment(&Author::by_kind(&Vec::from_iter(authors)), 300)
}

/// The paragraphs below its headline. `url_of` gives the page of a commit that has a file.
pub fn details(problem: &OpenProblem, url_of: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let concern = &problem.lead;
    let place = |path: &str, line: Option<usize>| match url_of(path) {
        Some(url) => link(&url, path, line),
        None => for_comment(path, 200),
    };
    let cited = |Evidence { path, line, quote, verified }: &Evidence| {
        let quote = Some(quote)
            .filter(|quote| !quote.is_empty())
            .map(|quote| format!(" {}", defuse::code(quote, 200)));
        let mark = if *verified { "" } else { " (not found there)" };
        format!("{}{}{mark}", place(path, line.filter(|_| *verified)), quote.unwrap_or_default())
    };
    let labelled = |label: &str, text: &str| match text {
        "" => String::new(),
        _ if text.contains('\n') => format!("{label}\n\n{}", defuse::quoted(text)),
        _ => format!("{label}{}", defuse::sentence(text, 2000)),
    };
    // The decision's own words stand beside its name.
    let mut evidence: Vec<&Evidence> = concern.evidence.iter().take(EVIDENCE).collect();
    let departure = concern.decision.as_ref().map(|path| {
        let quoted = evidence.iter().position(|item| item.path == *path).map(|at| evidence.remove(at));
        format!("**Departs from the decision** {}", quoted.map_or_else(|| place(path, None), cited))
    });
    let paragraphs = [
        labelled(defuse::NO_MARKUP, &concern.detail),
        departure.unwrap_or_default(),
        evidence.into_iter().map(|item| format!("- {}", cited(item))).collect::<Vec<_>>().join("\n"),
        labelled("**Fix:** ", &concern.fix),
        labelled("**The moderator doubts it:** ", problem.status.lead.doubt.as_deref().unwrap_or_default()),
    ];
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect()
}

/// Who raised it, about which words, and its id.
pub fn byline(problem: &OpenProblem) -> String {
    let about =
        problem.lead.passage.as_ref().map(|passage| format!(" on “{}”", for_comment(&passage.quote, 120)));
    format!("{}{} · `{}`", names(&problem.status.authors), about.unwrap_or_default(), problem.status.lead.id)
}
