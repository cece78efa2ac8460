//! Markdown as blocks of styled text. Nothing is hidden: HTML and a link's address are shown as written.

use comrak::Arena;
use comrak::nodes::{ListType, Node, NodeList, NodeValue};
use ratatui::backend::IntoCrossterm;
use ratatui::style::Style;

use super::style::{ACCENT, BOLD, DIM, PLAIN, WARNING};
use super::wrap::{Block, Content, Margin, Styled};
use crate::document::labels::CONCERN;
use crate::text::{lines, markdown};

/// Below this nesting, text loses its structure, so that no document can exhaust the stack.
const MAX_DEPTH: usize = 24;

pub fn proposal(text: &str) -> Vec<Block> {
    Writer { soft_break: " ", ..Writer::default() }.read(text)
}

/// A comment keeps its line breaks, as on a forge.
pub fn comment(text: &str, margin: Margin) -> Vec<Block> {
    Writer { soft_break: "\n", margin, ..Writer::default() }.read(text)
}

/// Laid out as a comment is, for a command to print.
pub fn printed_markdown(text: &str, width: usize, has_colour: bool) -> String {
    let mut printed = String::new();
    for row in comment(text, Margin::default()).iter().flat_map(|block| block.lay_out(width)) {
        for span in row.spans {
            let style = if has_colour { span.style } else { PLAIN };
            printed += &style.into_crossterm().apply(span.content).to_string();
        }
        printed.push('\n');
    }
    printed
}

#[derive(Default)]
struct Writer {
    blocks: Vec<Block>,
    /// That of the next block.
    margin: Margin,
    soft_break: &'static str,
}

impl Writer {
    fn read(mut self, text: &str) -> Vec<Block> {
        let (arena, mut options) = (Arena::new(), markdown::options());
        // The parser would drop a footnote that nothing refers to.
        options.extension.footnotes = false;
        self.children(comrak::parse_document(&arena, text, &options), 0, false);
        self.blocks
    }

    fn add(&mut self, content: Content) {
        self.blocks.push(Block { margin: self.margin.clone(), content });
        self.margin.first = self.margin.rest.clone();
    }

    fn within(&mut self, margin: Margin, write: impl FnOnce(&mut Self)) {
        let (outer, before) = (std::mem::replace(&mut self.margin, margin).rest, self.blocks.len());
        write(self);
        if self.blocks.len() == before {
            self.add(Content::Blank);
        }
        self.margin = Margin { first: outer.clone(), rest: outer };
    }

    fn children(&mut self, parent: Node<'_>, depth: usize, is_tight: bool) {
        for (place, child) in parent.children().enumerate() {
            if place > 0 && !is_tight {
                self.add(Content::Blank);
            }
            self.block(child, depth + 1);
        }
    }

    fn block(&mut self, node: Node<'_>, depth: usize) {
        match &node.data().value {
            NodeValue::BlockQuote if depth < MAX_DEPTH => {
                self.within(self.margin.clone().barred(DIM), |inner| inner.children(node, depth, false));
            }
            NodeValue::List(list) if depth < MAX_DEPTH => self.list(node, list, depth),
            NodeValue::Heading(heading) => {
                let style = if heading.level <= 2 { ACCENT.patch(BOLD) } else { BOLD };
                self.add(Content::Text(self.words(node, style)));
            }
            NodeValue::CodeBlock(code) => self.within(self.margin.clone().hanging(PLAIN, "  "), |inner| {
                inner.verbatim(&code.literal, ACCENT);
            }),
            NodeValue::HtmlBlock(html) => self.verbatim(&html.literal, DIM),
            NodeValue::ThematicBreak(_) => self.add(Content::Rule),
            NodeValue::Table(_) => self.table(node),
            _ => self.add(Content::Text(self.words(node, PLAIN))),
        }
    }

    fn verbatim(&mut self, text: &str, style: Style) {
        lines(text).for_each(|line| self.add(Content::Text(Styled::new(style, line.text))));
    }

    fn list(&mut self, node: Node<'_>, list: &NodeList, depth: usize) {
        for (place, item) in node.children().enumerate() {
            if place > 0 && !list.tight {
                self.add(Content::Blank);
            }
            let bullet = match &item.data().value {
                NodeValue::TaskItem(task) => format!("[{}] ", task.symbol.unwrap_or(' ')),
                _ if list.list_type == ListType::Ordered => format!("{}. ", list.start + place),
                _ => "• ".to_owned(),
            };
            self.within(self.margin.clone().hanging(DIM, &bullet), |inner| {
                inner.children(item, depth + 1, list.tight);
            });
        }
    }

    fn table(&mut self, node: Node<'_>) {
        let cells = |(place, row): (usize, Node<'_>)| {
            row.children().map(|cell| self.words(cell, if place == 0 { BOLD } else { PLAIN })).collect()
        };
        let rows: Vec<Vec<Styled>> = node.children().enumerate().map(cells).collect();
        let widest = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(Styled::width).max();
        let wanted: Vec<usize> = (0..).map_while(widest).collect();
        rows.into_iter().for_each(|row| self.add(Content::Cells(row, wanted.clone())));
    }

    fn words(&self, node: Node<'_>, style: Style) -> Styled {
        enum Step<'a> {
            Enter(Node<'a>, Style),
            Address(String),
        }
        let (mut words, mut pending) = (Styled::default(), vec![Step::Enter(node, style)]);
        while let Some(step) = pending.pop() {
            let (node, mut style) = match step {
                Step::Enter(node, style) => (node, style),
                Step::Address(url) => {
                    words.push(DIM, format!(" ({url})"));
                    continue;
                }
            };
            match &node.data().value {
                NodeValue::Text(text) => {
                    match text.strip_prefix(CONCERN).filter(|rest| rest.starts_with(':')) {
                        Some(rest) => words = words.with(WARNING, CONCERN).with(style, rest),
                        None => words.push(style, text),
                    }
                }
                NodeValue::Code(code) => words.push(style.patch(ACCENT), &code.literal),
                NodeValue::CodeBlock(code) => words.push(ACCENT, &code.literal),
                NodeValue::HtmlInline(html) => words.push(DIM, html),
                NodeValue::HtmlBlock(html) => words.push(DIM, &html.literal),
                NodeValue::SoftBreak => words.push(style, self.soft_break),
                NodeValue::LineBreak => words.push(style, "\n"),
                NodeValue::Emph(_) => style = style.italic(),
                NodeValue::Strong(_) => style = style.bold(),
                NodeValue::Strikethrough(_) => style = style.crossed_out(),
                NodeValue::Link(link) | NodeValue::Image(link) => {
                    let is_bare = node.first_child().is_some_and(|label| {
                        let address = link.url.trim_start_matches("mailto:");
                        matches!(&label.data().value, NodeValue::Text(text) if text == address)
                    });
                    pending.extend((!is_bare).then(|| Step::Address(link.url.clone())));
                    style = style.underlined();
                }
                _ => {}
            }
            pending.extend(node.reverse_children().map(|child| Step::Enter(child, style)));
        }
        words
    }
}
