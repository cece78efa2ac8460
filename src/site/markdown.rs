//! Proposals and replies as HTML in which nothing runs, loads from elsewhere or takes the page's ids.

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{Node, NodeCodeBlock, NodeValue};
use comrak::{Arena, Options};

use super::links::{Destination, Targets, page_of};
use super::privacy::{public, without_comments};
use crate::error::{Context, Result};
use crate::text::markdown::options;
use crate::text::{digest, hex, slug};

/// What the ids of a proposal's headings start with. None of the page's own does.
const PROPOSAL: &str = "p-";
/// An SVG is embedded each time that it is shown, so a short text could make a huge page.
const IMAGE_BYTES_PER_PAGE: usize = 32 * 1024 * 1024;

/// The paths in the repository of the images that the text at `path` shows.
pub fn local_images(path: &str, text: &str) -> Vec<String> {
    if !text.contains("![") {
        return Vec::new();
    }
    let arena = Arena::new();
    let file = |node: Node<'_>| match &node.data().value {
        NodeValue::Image(image) => match Destination::of(&image.url, path) {
            Destination::File(file, _) => Some(file),
            _ => None,
        },
        _ => None,
    };
    comrak::parse_document(&arena, text, &options()).descendants().filter_map(file).collect()
}

/// Renders the texts of one page.
pub struct Renderer<'a> {
    path: &'a str,
    targets: &'a Targets,
    /// How many remarks it has rendered, which gives each its own ids.
    remarks: usize,
    image_bytes: usize,
    /// All that a reader sees of them, for the search.
    pub text: String,
}

/// One text on its way to HTML.
struct Body<'a> {
    /// What its ids start with.
    scope: String,
    /// The page's title, if this is the proposal.
    title: Option<&'a str>,
}

impl<'a> Renderer<'a> {
    pub fn new(path: &'a str, targets: &'a Targets) -> Self {
        Self { path, targets, remarks: 0, image_bytes: 0, text: String::new() }
    }

    pub fn proposal(&mut self, markdown: &str, title: &str) -> Result<String> {
        self.render(markdown, &Body { scope: PROPOSAL.to_owned(), title: Some(title) })
    }

    /// A reply, or a part of one. It shows no image, so it cannot publish a file.
    pub fn remark(&mut self, markdown: &str) -> Result<String> {
        self.remarks += 1;
        self.render(markdown, &Body { scope: format!("r{}-", self.remarks), title: None })
    }

    fn render(&mut self, markdown: &str, body: &Body<'_>) -> Result<String> {
        let mut options: Options<'_> = options();
        options.extension.header_id_prefix = Some(body.scope.clone());
        options.extension.header_id_prefix_in_href = true;
        options.render.escape = true;
        options.render.hardbreaks = body.title.is_none();
        // Lets an embedded SVG through. Every URL is one that `link` or `image` has chosen.
        options.render.r#unsafe = true;

        let arena = Arena::new();
        let root = comrak::parse_document(&arena, markdown, &options);
        let mut open_link: Option<Node<'_>> = None;
        for edge in root.traverse().collect::<Vec<_>>() {
            match edge {
                NodeEdge::Start(node) => {
                    self.make_inert(node, body);
                    let was_image = is_image(node);
                    let stays = self.redirect(node, body, open_link.is_some());
                    if was_image && !(stays && is_image(node)) {
                        let label = if node.first_child().is_some() { " (image)" } else { "(image)" };
                        node.append(arena.alloc(NodeValue::Text(label.into()).into()));
                    }
                    if !stays {
                        replace_with_children(node);
                    } else if matches!(node.data().value, NodeValue::Link(_)) {
                        open_link = Some(node);
                    }
                }
                NodeEdge::End(node) => open_link = open_link.filter(|link| !link.same_node(node)),
            }
        }
        if let Some(first) = root.first_child()
            && matches!(first.data().value, NodeValue::Heading(_))
            && body.title.is_some_and(|title| slug(title, 300) == slug(&first.collect_text(), 300))
        {
            // The page has it at the top already.
            first.detach();
        }
        let mut html = String::new();
        comrak::format_html(root, &options, &mut html).context(self.path)?;
        Ok(html)
    }

    /// Everything but links and images.
    fn make_inert(&mut self, node: Node<'_>, body: &Body<'_>) {
        let footnote = |name: &str| format!("{}{}", body.scope, hex(&digest(&[name])[..6]));
        let value = &mut node.data_mut().value;
        if value.block() || matches!(value, NodeValue::SoftBreak | NodeValue::LineBreak) {
            self.text.push(' ');
        }
        match value {
            NodeValue::Text(text) => self.text.push_str(text),
            NodeValue::Code(code) => self.text.push_str(&code.literal),
            NodeValue::CodeBlock(block) => self.text.push_str(&block.literal),
            NodeValue::HtmlInline(html) => *value = NodeValue::Text(self.shown(html).into()),
            NodeValue::HtmlBlock(block) => match self.shown(&block.literal) {
                html if html.is_empty() => node.detach(),
                html => *value = NodeValue::CodeBlock(Box::new(NodeCodeBlock::fenced("html", html))),
            },
            // Below the heading of the section, or of the entry.
            NodeValue::Heading(heading) => {
                heading.level = (heading.level + if body.title.is_some() { 1 } else { 3 }).clamp(3, 6);
                node.descendants().skip(1).for_each(hide_addresses);
            }
            NodeValue::FootnoteDefinition(note) => note.name = footnote(&note.name),
            NodeValue::FootnoteReference(note) => note.name = footnote(&note.name),
            _ => {}
        }
    }

    /// Raw HTML as the reader sees it.
    fn shown(&mut self, html: &str) -> String {
        let text = without_comments(html).trim().to_owned();
        self.text.push_str(&text);
        text
    }

    /// Points a link or image to its place, and makes a link of an image that is not shown.
    /// False where it has nowhere to lead.
    fn redirect(&mut self, node: Node<'_>, body: &Body<'_>, is_in_link: bool) -> bool {
        let is_image = is_image(node);
        let value = &mut node.data_mut().value;
        let (NodeValue::Link(link) | NodeValue::Image(link)) = value else { return true };
        let destination = Destination::of(&link.url, self.path);
        if is_image && let Some(source) = self.image(&destination, body) {
            link.url = source;
            return true;
        }
        let Some(url) = self.link(destination).filter(|_| !is_in_link) else { return false };
        link.url = url;
        *value = NodeValue::Link(link.clone());
        true
    }

    fn image(&mut self, destination: &Destination<'_>, body: &Body<'_>) -> Option<String> {
        let Destination::File(file, _) = destination else { return None };
        let source = self.targets.images.get(file).filter(|_| body.title.is_some())?;
        self.image_bytes =
            Some(self.image_bytes + source.len()).filter(|sum| *sum <= IMAGE_BYTES_PER_PAGE)?;
        Some(source.clone())
    }

    fn link(&self, destination: Destination<'_>) -> Option<String> {
        let anchor = |heading: &str| format!("#{PROPOSAL}{}", heading.to_lowercase());
        match destination {
            Destination::Web(url) => Some(url),
            // Also in a reply, which is part of the proposal's file.
            Destination::Heading(heading) => Some(anchor(heading)),
            Destination::File(file, heading) if self.targets.discussions.contains(&file) => {
                Some(format!("../{}{}", page_of(&file), heading.map(anchor).unwrap_or_default()))
            }
            Destination::File(..) | Destination::Nowhere => None,
        }
    }
}

fn is_image(node: Node<'_>) -> bool {
    matches!(node.data().value, NodeValue::Image(_))
}

fn replace_with_children(node: Node<'_>) {
    while let Some(child) = node.first_child() {
        node.insert_before(child);
    }
    node.detach();
}

/// A heading's id spells its words without their signs, so no later search would find an address there.
fn hide_addresses(node: Node<'_>) {
    match &mut node.data_mut().value {
        NodeValue::Text(text) => *text = public(text).into(),
        NodeValue::Code(code) => code.literal = public(&code.literal),
        NodeValue::HtmlInline(html) => *html = public(html),
        _ => {}
    }
}
