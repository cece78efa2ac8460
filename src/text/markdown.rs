//! What needs a real markdown parser: links, prose and code.

use comrak::nodes::{Node, NodeValue};
use comrak::{Arena, Options};

/// Markdown as forges read it.
pub fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.extension.tasklist = true;
    options.extension.autolink = true;
    options.extension.footnotes = true;
    options
}

fn with_tree<T>(text: &str, read: impl for<'a> FnOnce(Node<'a>) -> T) -> T {
    let arena = Arena::new();
    read(comrak::parse_document(&arena, text, &options()))
}

/// The destinations of all links.
pub fn links(text: &str) -> Vec<String> {
    if !text.contains("](") && !text.contains("]:") {
        return Vec::new();
    }
    with_tree(text, |root| {
        let destination = |node: Node<'_>| match &node.data().value {
            NodeValue::Link(link) => Some(link.url.clone()),
            _ => None,
        };
        root.descendants().filter_map(destination).collect()
    })
}

/// The contents of all code spans and fenced blocks. MDX does not take indented lines for code.
pub fn marked_code(text: &str) -> Vec<String> {
    with_tree(text, |root| {
        let literal = |node: Node<'_>| match &node.data().value {
            NodeValue::Code(code) => Some(code.literal.clone()),
            NodeValue::CodeBlock(block) if block.fenced => Some(block.literal.clone()),
            _ => None,
        };
        root.descendants().filter_map(literal).collect()
    })
}

/// Whether it has raw HTML or defines a footnote, either of which reaches beyond a quote.
pub fn has_live_markup(text: &str) -> bool {
    use NodeValue::{FootnoteDefinition, HtmlBlock, HtmlInline};
    let mut options = options();
    options.parse.leave_footnote_definitions = true;
    let arena = Arena::new();
    let mut nodes = comrak::parse_document(&arena, text, &options).descendants();
    nodes.any(|node| matches!(node.data().value, HtmlBlock(_) | HtmlInline(_) | FootnoteDefinition(_)))
}

/// Whose words stand at a place in a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    Own,
    /// In a quote, also one that only runs on from the line above, or in raw HTML.
    Quoted,
    /// In code or in a comment.
    Silent,
}

/// The voice at each of these rising offsets, which lie inside or at the start of words.
pub fn voices(text: &str, offsets: &[usize]) -> Vec<Voice> {
    const PROBE: char = '\u{f8f1}';
    // The same length, so that the offsets hold.
    let text = text.replace(PROBE, "\u{f8f2}");
    let mut probed = String::with_capacity(text.len());
    let mut copied = 0;
    for (place, at) in offsets.iter().enumerate() {
        probed.push_str(&format!("{}{PROBE}{place}{PROBE}", &text[copied..*at]));
        copied = *at;
    }
    probed.push_str(&text[copied..]);
    let mut voices = vec![Voice::Silent; offsets.len()];
    let mut hear = |words: &str, voice: Voice| {
        for place in words.split(PROBE).skip(1).step_by(2).filter_map(|number| number.parse::<usize>().ok()) {
            voices.get_mut(place).into_iter().for_each(|heard| *heard = voice);
        }
    };
    with_tree(&probed, |root| {
        let mut pending = vec![(root, Voice::Own)];
        while let Some((node, mut voice)) = pending.pop() {
            match &node.data().value {
                NodeValue::BlockQuote => voice = Voice::Quoted,
                NodeValue::Text(words) => hear(words, voice),
                NodeValue::HtmlBlock(block) => {
                    let mut parts = block.literal.split("<!--");
                    let after_comments =
                        parts.clone().skip(1).filter_map(|part| Some(part.split_once("-->")?.1));
                    parts
                        .next()
                        .into_iter()
                        .chain(after_comments)
                        .for_each(|shown| hear(shown, Voice::Quoted));
                }
                _ => {}
            }
            pending.extend(node.children().map(|child| (child, voice)));
        }
    });
    voices
}

/// A paragraph's words.
#[derive(Debug, Default)]
pub struct Prose {
    pub text: String,
    /// The parts of `text` that are code or an address.
    pub verbatim: Vec<std::ops::Range<usize>>,
}

/// The writer's own paragraphs: no quotes and no code blocks.
pub fn prose(text: &str) -> Vec<Prose> {
    with_tree(text, |root| {
        let mut paragraphs: Vec<Prose> = Vec::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let data = node.data();
            let (words, verbatim): (&str, bool) = match &data.value {
                // The parser moves a footnote out of the quote that it stood in.
                NodeValue::BlockQuote | NodeValue::FootnoteDefinition(_) => continue,
                NodeValue::Paragraph | NodeValue::Heading(_) | NodeValue::TableCell => {
                    paragraphs.push(Prose::default());
                    ("", false)
                }
                NodeValue::Text(words) => (words, false),
                NodeValue::SoftBreak | NodeValue::LineBreak => (" ", false),
                NodeValue::Code(code) => (&code.literal, true),
                NodeValue::HtmlInline(html) => (html, true),
                NodeValue::Link(link) => (link.url.trim_start_matches("mailto:"), true),
                _ => ("", false),
            };
            if let Some(paragraph) = paragraphs.last_mut() {
                let start = paragraph.text.len();
                paragraph.text.push_str(words);
                paragraph.verbatim.extend(verbatim.then_some(start..paragraph.text.len()));
            }
            if !verbatim {
                pending.extend(node.reverse_children());
            }
        }
        paragraphs
    })
}

/// What would end a code fence or raw HTML block that the text leaves open.
pub fn closer(text: &str) -> Option<String> {
    const PROBE: &str = "end-of-proposal-probe";
    with_tree(&format!("{text}\n\n<!-- -->\n\n{PROBE}\n"), |root| match &root.last_child()?.data().value {
        NodeValue::CodeBlock(block) if block.fenced && block.literal.contains(PROBE) => {
            Some(char::from(block.fence_char).to_string().repeat(block.fence_length))
        }
        NodeValue::HtmlBlock(block) if block.literal.contains(PROBE) => {
            let start = block.literal.trim_start().to_ascii_lowercase();
            let ends = [
                ("<pre", "</pre>"),
                ("<script", "</script>"),
                ("<style", "</style>"),
                ("<textarea", "</textarea>"),
                ("<?", "?>"),
                ("<![", "]]>"),
            ];
            ends.iter().find(|(opening, _)| start.starts_with(opening)).map(|(_, end)| (*end).to_owned())
        }
        _ => None,
    })
}

/// Whether two texts differ in layout alone, as before and after a formatter.
pub fn renders_alike(one: &str, other: &str) -> bool {
    let mut options = options();
    options.render.escape = true;
    let [one, other] = [one, other].map(|text| comrak::markdown_to_html(text, &options));
    one.split_whitespace().eq(other.split_whitespace())
}
