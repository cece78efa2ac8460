//! Concerns as blocks of text: a headline, all that one says, and its passage and code.

use ratatui::style::Style;

use super::markdown;
use super::style::{ACCENT, BAD, BOLD, DIM, PLAIN, WARNING};
use super::wrap::{Block, Margin, Styled};
use crate::archive::concern_detail::{ConcernDetail, Excerpt};
use crate::archive::concerns::{Caution, ProblemStatus};
use crate::document::Severity;
use crate::text::one_line;

/// Of a line of code or of the proposal, in characters.
const LONGEST_LINE: usize = 2000;

pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Blocker => BAD.patch(BOLD),
        Severity::Major => WARNING,
        Severity::Minor => DIM,
    }
}

/// "BLOCKER p19gav", and then its sentence and who raised it.
pub fn headline(problem: &ProblemStatus) -> Styled {
    let lead = &problem.lead;
    let (label, text) = if lead.open { (style_of(lead.severity), PLAIN) } else { (DIM, DIM) };
    Styled::new(label, lead.severity.word().to_uppercase())
        .with(text.patch(BOLD), format!(" {} ", lead.id))
        .with(text, &lead.text)
        .with(DIM, format!(" ({})", problem.names()))
}

/// A headline whose later rows are set in.
pub fn item(problem: &ProblemStatus) -> Block {
    let margin = Margin { first: Styled::default(), rest: Styled::new(PLAIN, "  ") };
    Block { margin, ..headline(problem).into() }
}

fn facts(problem: &ProblemStatus, indent: &str) -> Vec<Block> {
    let margin = || Margin::default().hanging(PLAIN, indent);
    let blocks = problem.facts().into_iter().flat_map(|fact| match fact.is_aside {
        true => vec![Block::labelled(PLAIN, indent, Styled::new(DIM, fact.text))],
        false => markdown::comment(&fact.text, margin()),
    });
    blocks.collect()
}

/// In the thread, after the turn that raised it. A settled or minor one takes only its headline.
pub fn in_thread(problem: &ProblemStatus) -> Vec<Block> {
    let below = match &problem.lead.settled {
        Some(settled) => {
            vec![Block::labelled(PLAIN, "  ", Styled::new(DIM, one_line(&settled.to_string(), 600)))]
        }
        None if problem.is_weighty() => facts(problem, "  "),
        None => Vec::new(),
    };
    [vec![Block::default(), item(problem)], below].concat()
}

/// What it says, what the others of its group say, and the replies.
pub fn said(detail: &ConcernDetail) -> Vec<Block> {
    let problem = &detail.problem;
    let mut blocks = vec![headline(problem).into(), Block::default()];
    blocks.extend(facts(problem, ""));
    for other in detail.duplicates.iter().filter(|other| other.text != problem.lead.text) {
        let also = format!("Also {} by {}: {}", other.id, other.author.name, other.text);
        blocks.push(Styled::new(DIM, also).into());
    }
    for reply in &detail.replies {
        let style = if reply.author.is_person() { ACCENT.patch(BOLD) } else { BOLD };
        let heading = Styled::new(style, reply.headline()).with(DIM, format!("  {}", reply.minute()));
        blocks.extend([Block::default(), heading.into()]);
        blocks.extend(markdown::comment(&reply.remark(), Margin::default().barred(DIM)));
    }
    blocks
}

/// Its passage and its code, with the lines that are meant marked.
pub fn excerpts(detail: &ConcernDetail) -> Vec<Block> {
    let blocks = detail.excerpts.iter().flat_map(|one| [Block::default()].into_iter().chain(excerpt(one)));
    blocks.skip(1).collect()
}

fn excerpt(excerpt: &Excerpt) -> Vec<Block> {
    let digits = (excerpt.start + excerpt.lines.len()).to_string().len();
    let lines = excerpt.numbered().map(|(number, line, is_meant)| {
        let (mark, label, style) = if is_meant { ('>', WARNING, BOLD) } else { (' ', DIM, DIM) };
        let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
        Block::labelled(label, &format!("{mark}{number:digits$} "), Styled::new(style, line))
    });
    [Styled::new(ACCENT, &excerpt.path).into()].into_iter().chain(lines).collect()
}

/// What a READY leaves standing, and what it accepts.
pub fn before_ready(cautions: &[Caution]) -> Vec<Block> {
    let blocks = cautions.iter().flat_map(|caution| {
        let heading: Block = Styled::new(BOLD, &caution.heading).into();
        [heading].into_iter().chain(caution.problems.iter().map(item)).chain([Block::default()])
    });
    blocks.collect()
}
