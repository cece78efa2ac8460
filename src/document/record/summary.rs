//! What a record decided, in its own words.

use super::fields::Field;
use super::inline::{is_named, is_placeholder, plain, without_bullet};
use super::outline::Section;
use super::read::Record;
use super::standing::Standing;
use crate::text::lines::Line;
use crate::text::one_line;

/// The sections that say it, the best first.
const SECTIONS: [&[&str]; 4] = [
    &["decision outcome", "decision", "decisions", "the decision", "decision and rationale", "resolution"],
    &["proposed decision", "chosen option", "chosen solution", "outcome", "verdict", "recommendation"],
    &["summary", "simple summary", "executive summary", "abstract", "tl dr", "tldr", "what"],
    &["proposal", "proposed solution", "solution", "proposed design", "design", "conclusion"],
];
/// Sections that are about the record, and not about its subject.
const ASIDES: [&str; 9] = [
    "status",
    "changelog",
    "authors",
    "author",
    "deciders",
    "date",
    "table of contents",
    "contents",
    "release signoff checklist",
];
/// A shorter opening, such as "We choose option B.", needs what follows it.
const ENOUGH: usize = 120;
const LONGEST: usize = 400;

impl Record<'_> {
    /// The opening of its Decision section, else of its summary, else of its text.
    pub fn summary(&self) -> String {
        let outline = &self.outline;
        let of_section = |names: &&[&str]| self.opening(outline.with_subsections(outline.section(names)?));
        let summary = SECTIONS
            .iter()
            .find_map(of_section)
            .or_else(|| self.fields.value(&["decision", "summary", "description"]))
            .or_else(|| {
                let mut sections = outline.sections.chunks(1);
                sections.find_map(|one| self.opening(one).filter(|_| !is_named(one[0].heading.text, &ASIDES)))
            });
        one_line(&summary.unwrap_or_default(), LONGEST)
    }

    fn opening(&self, sections: &[Section<'_>]) -> Option<String> {
        let mut opening = String::new();
        for section in sections {
            let is_top = section.level <= 1 && section.body.start <= self.top_end();
            for line in self.outline.lines(section.body.clone()) {
                let is_whole = opening.len() >= ENOUGH && !opening.ends_with(':');
                if opening.len() > LONGEST || (is_whole && line.is_blank()) {
                    return Some(opening);
                }
                if is_prose(line) && !(is_top && is_about_the_record(line)) {
                    let is_item = without_bullet(line.text).len() < line.text.len();
                    let joint = if is_item
                        && opening.ends_with(|c: char| !".:;,".contains(c))
                        && !opening.ends_with("because")
                    {
                        "; "
                    } else {
                        " "
                    };
                    let words = plain(line.text);
                    opening.extend([if opening.is_empty() || words.is_empty() { "" } else { joint }, &words]);
                }
            }
            // What a later subsection says is a detail.
            if !opening.is_empty() && !opening.ends_with(':') {
                break;
            }
        }
        (!is_placeholder(&opening)).then_some(opening)
    }

    /// Where the text below the title starts.
    fn top_end(&self) -> usize {
        self.outline.sections.iter().take(2).map(|section| section.body.start).max().unwrap_or_default()
    }
}

/// Not a table, a quotation, a rule, HTML, a link's definition or an entry of a table of contents.
fn is_prose(line: Line<'_>) -> bool {
    let text = without_bullet(line.text);
    let is_reference =
        text.starts_with('[') && (text.contains("]: ") || (text.contains("](#") && text.ends_with(')')));
    text.contains(char::is_alphanumeric) && !line.text.starts_with(['|', '>', '<']) && !is_reference
}

fn is_about_the_record(line: Line<'_>) -> bool {
    Field::labelled(line).is_some() || Standing::announced(line.text).is_some()
}
