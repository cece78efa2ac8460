//! Marking passages in a proposal, and setting each note beside the block that holds its passage.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use comrak::Arena;
use comrak::nodes::{Node, NodeValue};

use crate::text::lines;
use crate::text::passage::Words;

/// A concern or a comment, for the margin.
pub struct Note {
    /// Of its element. It needs no escaping.
    pub id: String,
    /// The bytes of the proposal that it is about.
    pub span: Range<usize>,
    /// The class of its marks.
    pub tone: &'static str,
    pub html: String,
}

impl Note {
    /// Moves its span from a text to the same text masked. It takes in all of a line that has changed.
    pub fn follow_masking(&mut self, written: &str, masked: &str) {
        let Range { start, end } = self.span;
        for (old, new) in lines(written).zip(lines(masked)) {
            let moved = |at: usize| (old.text == new.text).then(|| new.start + at - old.start);
            if (old.start..old.next).contains(&start) {
                self.span.start = moved(start).unwrap_or(new.start);
            }
            if (old.start..old.next).contains(&(end - 1)) {
                self.span.end = moved(end).unwrap_or(new.next);
            }
        }
    }
}

/// A block that has words of its own, with its lines counted from 1.
struct Leaf<'a> {
    node: Node<'a>,
    lines: Range<usize>,
}

/// Words or code, with the parts of them that notes are about.
struct Piece<'a, 'n> {
    node: Node<'a>,
    marks: Vec<(Range<usize>, &'n Note)>,
}

/// HTML that is written as it is.
pub fn raw<'a>(arena: &'a Arena<'a>, html: String) -> Node<'a> {
    arena.alloc(NodeValue::Raw(html).into())
}

/// `root` is the tree of `proposal`. Where passages overlap, the earlier note gives the colour.
pub fn annotate<'a>(arena: &'a Arena<'a>, root: Node<'a>, proposal: &str, notes: &[Note]) {
    if notes.is_empty() {
        return;
    }
    let mut leaves: Vec<Leaf<'a>> = root.descendants().filter_map(Leaf::of).collect();
    leaves.sort_by_key(|leaf| leaf.lines.start);
    let line_starts: Vec<usize> = lines(proposal).map(|line| line.start).collect();
    let line_of = |offset: usize| line_starts.partition_point(|start| *start <= offset);
    // By the place of the leaf, and of the piece in it.
    let mut pieces: BTreeMap<(usize, usize), Piece<'a, '_>> = BTreeMap::new();
    let mut margins: Vec<(Option<Node<'a>>, &Note)> = Vec::new();
    for note in notes {
        let first = leaves.partition_point(|leaf| leaf.lines.end <= line_of(note.span.start));
        let end = leaves.partition_point(|leaf| leaf.lines.start <= line_of(note.span.end - 1)).max(first);
        if first < end {
            let start = line_starts.get(leaves[first].lines.start - 1).copied().unwrap_or_default();
            let before = &proposal[start.min(note.span.start)..note.span.start];
            mark(&leaves, first..end, (before, &proposal[note.span.clone()]), note, &mut pieces);
        }
        margins.push((leaves.get(first).or(leaves.last()).map(|leaf| outer_block(leaf.node)), note));
    }
    pieces.into_values().for_each(|piece| piece.split(arena));
    margins.sort_by_key(|(_, note)| note.span.start);
    let is_same =
        |one: Option<Node<'a>>, other: Option<Node<'a>>| one.zip(other).is_none_or(|(a, b)| a.same_node(b));
    for beside in margins.chunk_by(|one, other| is_same(one.0, other.0)) {
        let html: String = beside.iter().map(|(_, note)| note.html.as_str()).collect();
        let start = format!("<section class=\"annotated\"><aside class=\"margin\">{html}</aside><section>");
        let [start, end] = [start, "</section></section>".to_owned()].map(|html| raw(arena, html));
        match beside[0].0 {
            Some(block) => {
                block.insert_before(start);
                block.insert_after(end);
            }
            None => [start, end].into_iter().for_each(|node| root.append(node)),
        }
    }
}

impl<'a> Leaf<'a> {
    fn of(node: Node<'a>) -> Option<Self> {
        use NodeValue::{CodeBlock, Heading, Paragraph, TableRow};
        let data = node.data();
        let (start, end) = (data.sourcepos.start.line, data.sourcepos.end.line);
        let has_words = matches!(data.value, Paragraph | Heading(_) | TableRow(_) | CodeBlock(_));
        (has_words && start > 0).then(|| Self { node, lines: start..end.max(start) + 1 })
    }
}

/// Finds the passage in what a reader sees of these leaves. `before` is their source up to the passage.
fn mark<'a, 'n>(
    leaves: &[Leaf<'a>],
    places: Range<usize>,
    (before, passage): (&str, &str),
    note: &'n Note,
    pieces: &mut BTreeMap<(usize, usize), Piece<'a, 'n>>,
) {
    let mut seen = String::new();
    let mut parts = Vec::new();
    for leaf in places {
        for (place, node) in leaves[leaf].node.descendants().enumerate() {
            let start = seen.len();
            match &node.data().value {
                NodeValue::Text(text) => seen += text,
                NodeValue::Code(code) => seen += &code.literal,
                NodeValue::CodeBlock(block) => seen += &block.literal,
                other => {
                    let is_gap =
                        other.block() || matches!(other, NodeValue::SoftBreak | NodeValue::LineBreak);
                    seen.extend((is_gap || matches!(other, NodeValue::TableCell)).then_some(' '));
                    continue;
                }
            }
            parts.push(((leaf, place), node, start..seen.len()));
        }
    }
    let words = Words::of(&seen);
    let runs = words.find(passage);
    let earlier = if runs.len() > 1 { Words::of(before).find(passage).len() } else { 0 };
    let found = runs.get(earlier).or(runs.last()).map_or(0..seen.len(), |run| words.span(run));
    let found = address_at(&seen, found.start).map_or(found.start, |address| address.start)
        ..address_at(&seen, found.end).map_or(found.end, |address| address.end);
    for (key, node, part) in parts {
        let (start, end) = (found.start.max(part.start), found.end.min(part.end));
        if start < end {
            let piece = pieces.entry(key).or_insert(Piece { node, marks: Vec::new() });
            piece.marks.push((start - part.start..end - part.start, note));
        }
    }
}

/// What may be an address around this offset. Cut in two by a mark, it would no longer be hidden.
fn address_at(text: &str, at: usize) -> Option<Range<usize>> {
    let start = text[..at].rfind([' ', '\n']).map_or(0, |gap| gap + 1);
    let end = text[at..].find([' ', '\n']).map_or(text.len(), |gap| at + gap);
    text[start..end].contains('@').then_some(start..end)
}

impl<'a> Piece<'a, '_> {
    /// Puts HTML with the marks in the node's place.
    fn split(self, arena: &'a Arena<'a>) {
        let (open, text, close) = match &self.node.data().value {
            NodeValue::Text(text) => (String::new(), text.to_string(), ""),
            NodeValue::Code(code) => ("<code>".to_owned(), code.literal.clone(), "</code>"),
            NodeValue::CodeBlock(block) => {
                let place = self.node.data().sourcepos;
                (format!("<pre data-sourcepos=\"{place}\"><code>"), block.literal.clone(), "</code></pre>")
            }
            _ => return,
        };
        let ends = self.marks.iter().flat_map(|(part, _)| [part.start, part.end]);
        let cuts: Vec<usize> = ends.chain([0, text.len()]).collect::<BTreeSet<_>>().into_iter().collect();
        let mut parts = vec![raw(arena, open)];
        for cut in cuts.windows(2) {
            let words = arena.alloc(NodeValue::Text(text[cut[0]..cut[1]].to_owned().into()).into());
            let notes: Vec<&Note> =
                self.marks.iter().filter(|(part, _)| part.contains(&cut[0])).map(|(_, note)| *note).collect();
            let ids = notes.iter().map(|note| note.id.as_str()).collect::<Vec<_>>().join(" ");
            match notes.first() {
                Some(note) => {
                    let start = raw(arena, format!("<mark class=\"{}\" data-notes=\"{ids}\">", note.tone));
                    parts.extend([start, words, raw(arena, "</mark>".to_owned())]);
                }
                None => parts.push(words),
            }
        }
        parts.push(raw(arena, close.to_owned()));
        // The node stays, since a margin may be set beside it.
        self.node.data_mut().value = NodeValue::Raw(String::new());
        parts.into_iter().for_each(|part| self.node.append(part));
    }
}

/// The outermost block around a node, where a list's items count each by itself.
fn outer_block(node: Node<'_>) -> Node<'_> {
    use NodeValue::{Document, FootnoteDefinition, Item, List, TaskItem};
    let is_whole = |above: &Node<'_>| {
        !matches!(above.data().value, Document | FootnoteDefinition(_) | List(_) | Item(_) | TaskItem(_))
    };
    node.ancestors().filter(is_whole).last().unwrap_or(node)
}
