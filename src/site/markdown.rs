//! Proposals and replies as HTML in which nothing runs, loads from elsewhere or takes the page's ids.

use std::borrow::Cow;
use std::collections::BTreeMap;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::{Node, NodeCodeBlock, NodeValue};
use comrak::{Anchorizer, Arena, Options};
use serde::Serialize;

use super::code::{self, Citation, Code};
use super::diagram::Drawing;
use super::host::Site;
use super::links::{Destination, encoded, page_of};
use super::marks::{Note, annotate, raw};
use super::privacy::{code_as_written, public, published, without_comments};
use super::{images, raw_html};
use crate::archive::concerns::Places;
use crate::error::{Context, Result};
use crate::panel::mask::mask;
use crate::repo::Repo;
use crate::text::markdown::options;
use crate::text::{digest, hex, slug};

/// What the ids of a proposal's headings start with. None of the page's own does.
const PROPOSAL: &str = "p-";
/// An SVG is embedded each time that it is shown, so a short text could make a huge page.
const IMAGE_BYTES_PER_PAGE: usize = 32 * 1024 * 1024;
const DIAGRAMS_PER_PAGE: usize = 50;
/// The level of a proposal's largest headings, below the page's own.
const TOP_LEVEL: u8 = 3;

/// Renders the texts of one page.
pub struct Renderer<'a> {
    pub site: &'a Site<'a>,
    repo: &'a Repo,
    pub path: &'a str,
    /// The addresses of those who take part.
    people: &'a [&'a str],
    pub code: Code<'a>,
    /// How many remarks it has rendered, which gives each its own ids.
    remarks: usize,
    image_bytes: usize,
    diagrams: usize,
    /// All that a reader sees of them, for the search.
    pub text: String,
    /// The code that the proposal's links name by its lines, by the id that they lead to.
    pub cited: BTreeMap<String, Citation>,
}

#[derive(Serialize)]
pub struct Proposal {
    html: String,
    /// Its two largest kinds of heading.
    contents: Vec<Heading>,
}

#[derive(Serialize)]
struct Heading {
    id: String,
    text: String,
    is_minor: bool,
}

/// Only a proposal may hold HTML, or publish a file by naming it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Proposal,
    Remark,
}

impl<'a> Renderer<'a> {
    pub fn new(
        site: &'a Site<'a>,
        repo: &'a Repo,
        path: &'a str,
        places: &'a Places<'a>,
        people: &'a [&'a str],
    ) -> Self {
        let code = Code::new(repo, places, people, site.host.is_live());
        let (text, cited) = Default::default();
        Self { site, repo, path, people, code, remarks: 0, image_bytes: 0, diagrams: 0, text, cited }
    }

    /// An export's readers may not have the repository, so it shows no secret.
    pub fn shown_to_readers<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.site.host.is_live() { text.into() } else { mask(text).into() }
    }

    /// For texts that only the search will read.
    pub fn draw_nothing(&mut self) {
        self.diagrams = DIAGRAMS_PER_PAGE;
    }

    pub fn proposal(&mut self, markdown: &str, title: &str, notes: &[Note]) -> Result<Proposal> {
        let mut options = options_in(PROPOSAL);
        // A selection is traced to its line by this.
        options.render.sourcepos = self.site.host.is_live();
        let arena = Arena::new();
        let root = comrak::parse_document(&arena, markdown, &options);
        self.make_safe(&arena, root, PROPOSAL, Kind::Proposal)?;
        if let Some(first) = root.first_child()
            && matches!(first.data().value, NodeValue::Heading(_))
            && slug(title, 300) == slug(&first.collect_text(), 300)
        {
            // The page has it at the top already.
            first.detach();
        }
        let contents = level_headings(root);
        annotate(&arena, root, markdown, notes);
        for node in root.descendants().filter(|node| !node.data().value.block()) {
            node.data_mut().sourcepos.start.line = 0;
        }
        Ok(Proposal { html: self.format(root, &options)?, contents })
    }

    /// A reply, or a part of one.
    pub fn remark(&mut self, markdown: &str) -> Result<String> {
        if markdown.is_empty() {
            return Ok(String::new());
        }
        self.remarks += 1;
        let scope = format!("r{}-", self.remarks);
        let mut options = options_in(&scope);
        options.render.hardbreaks = true;
        let arena = Arena::new();
        let root = comrak::parse_document(&arena, &self.shown_to_readers(markdown), &options);
        self.make_safe(&arena, root, &scope, Kind::Remark)?;
        self.format(root, &options)
    }

    /// One that was cut short, maybe inside a comment that markdown would then no longer see as one.
    pub fn shortened(&mut self, markdown: &str) -> Result<String> {
        self.remark(&without_comments(markdown))
    }

    /// The page of a discussion, or of any other tracked file if there is one.
    pub fn url_of(&self, file: &str, line: Option<usize>) -> Option<String> {
        if self.site.host.has_page(self.repo, file) {
            return Some(format!("../{}", page_of(file)));
        }
        let start = if self.site.host.is_live() { "code.html?" } else { self.site.forge.as_ref()? };
        let line = line.map(|line| format!("#L{line}")).unwrap_or_default();
        let is_shown = self.site.files.has(file) && public(file) == file;
        is_shown.then(|| format!("{start}{}{line}", encoded(file)))
    }

    fn format(&self, root: Node<'_>, options: &Options<'_>) -> Result<String> {
        let mut html = String::new();
        comrak::format_html_with_plugins(root, options, &mut html, &Default::default()).context(self.path)?;
        Ok(html)
    }

    fn make_safe<'t>(&mut self, arena: &'t Arena<'t>, root: Node<'t>, scope: &str, kind: Kind) -> Result<()> {
        let mut open_link: Option<Node<'_>> = None;
        let mut with_html = Vec::new();
        for edge in root.traverse().collect::<Vec<_>>() {
            let node = match edge {
                NodeEdge::Start(node) => node,
                NodeEdge::End(node) => {
                    open_link = open_link.filter(|link| !link.same_node(node));
                    continue;
                }
            };
            self.make_inert(node, scope, kind);
            self.draw(arena, node);
            with_html.extend(is_html(node).then_some(node));
            let was_image = is_image(node);
            let stays = self.redirect(node, kind, open_link.is_some())?;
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
        // Sanitising takes all HTML out of its parent, so each parent comes up once.
        for parent in with_html.into_iter().filter_map(|node| node.parent()) {
            let text = raw_html::sanitise(arena, parent, PROPOSAL, |attribute, url| {
                let destination = Destination::of(url, self.path);
                if attribute == "src" { self.image(&destination) } else { Ok(self.link(destination, kind)) }
            })?;
            self.text.push_str(&text);
        }
        Ok(())
    }

    /// Everything but links, images and the HTML that is to be sanitised.
    fn make_inert(&mut self, node: Node<'_>, scope: &str, kind: Kind) {
        let footnote = |name: &str| format!("{scope}{}", hex(&digest(&[name])[..6]));
        let is_kept = |html: &str, is_block| kind == Kind::Proposal && raw_html::is_known(html, is_block);
        let value = &mut node.data_mut().value;
        if value.block() || matches!(value, NodeValue::SoftBreak | NodeValue::LineBreak) {
            self.text.push(' ');
        }
        match value {
            NodeValue::Text(text) => self.text.push_str(text),
            NodeValue::Code(code) => code.literal = self.written(&code.literal),
            NodeValue::CodeBlock(block) => block.literal = self.written(&block.literal),
            NodeValue::HtmlInline(html) if !is_kept(html, false) => {
                *value = NodeValue::Text(self.shown(html).into());
            }
            NodeValue::HtmlBlock(block) if !is_kept(&without_comments(&block.literal), true) => {
                match self.shown(&block.literal) {
                    html if html.is_empty() => node.detach(),
                    html => *value = NodeValue::CodeBlock(Box::new(NodeCodeBlock::fenced("html", html))),
                }
            }
            NodeValue::Heading(heading) => {
                if kind == Kind::Remark {
                    heading.level = (heading.level + TOP_LEVEL).min(6);
                }
                node.descendants().skip(1).for_each(hide_addresses);
            }
            NodeValue::FootnoteDefinition(note) => note.name = footnote(&note.name),
            NodeValue::FootnoteReference(note) => note.name = footnote(&note.name),
            _ => {}
        }
    }

    fn written(&mut self, code: &str) -> String {
        let code = code_as_written(code, self.people);
        self.text.push_str(&code);
        code
    }

    /// Raw HTML as text for the reader.
    fn shown(&mut self, html: &str) -> String {
        let text = public(without_comments(html).trim());
        self.text.push_str(&text);
        text
    }

    /// Puts a picture above a block of Mermaid, and folds its source away.
    fn draw<'t>(&mut self, arena: &'t Arena<'t>, node: Node<'t>) {
        let source = match &node.data().value {
            NodeValue::CodeBlock(block) if block.info.split(' ').next() == Some("mermaid") => {
                published(&block.literal)
            }
            _ => return,
        };
        self.diagrams += 1;
        let drawing = if self.diagrams > DIAGRAMS_PER_PAGE {
            Drawing::Impossible
        } else {
            self.site.host.diagram(&source)
        };
        let (picture, state, caption) = match drawing {
            Drawing::Drawn(src) => {
                (format!("<img src=\"{src}\" alt=\"A diagram\">"), "", "The diagram as text")
            }
            Drawing::UnderWay => (String::new(), " open", "This diagram is being drawn"),
            Drawing::Impossible => (String::new(), " open", "This diagram could not be drawn"),
        };
        let figure = raw(arena, String::new());
        node.insert_before(figure);
        let start =
            format!("<figure class=\"diagram\">{picture}<details{state}><summary>{caption}</summary>");
        let parts = [raw(arena, start), node, raw(arena, "</details></figure>".to_owned())];
        parts.into_iter().for_each(|part| figure.append(part));
    }

    /// Points a link or image to its place, and makes a link of an image that is not shown.
    /// False where it has nowhere to lead.
    fn redirect(&mut self, node: Node<'_>, kind: Kind, is_in_link: bool) -> Result<bool> {
        let may_be_shown = is_image(node) && kind == Kind::Proposal;
        let value = &mut node.data_mut().value;
        let (NodeValue::Link(link) | NodeValue::Image(link)) = value else { return Ok(true) };
        let destination = Destination::of(&link.url, self.path);
        if may_be_shown && let Some(source) = self.image(&destination)? {
            link.url = source;
            return Ok(true);
        }
        let Some(url) = self.link(destination, kind).filter(|_| !is_in_link) else { return Ok(false) };
        link.url = url;
        *value = NodeValue::Link(link.clone());
        Ok(true)
    }

    fn image(&mut self, destination: &Destination<'_>) -> Result<Option<String>> {
        let Destination::File(file, _) = destination else { return Ok(None) };
        if self.image_bytes > IMAGE_BYTES_PER_PAGE {
            return Ok(None);
        }
        let Some((ending, bytes)) = images::committed(self.repo, file)? else { return Ok(None) };
        let source = match &*ending {
            images::SVG => images::embedded(&bytes),
            _ => self.site.host.image(file, &ending, &bytes)?,
        };
        self.image_bytes += source.len();
        Ok(Some(source).filter(|_| self.image_bytes <= IMAGE_BYTES_PER_PAGE))
    }

    fn link(&mut self, destination: Destination<'_>, kind: Kind) -> Option<String> {
        let anchor = |heading: &str| format!("#{PROPOSAL}{}", heading.to_lowercase());
        match destination {
            Destination::Web(url) => Some(url),
            // Also in a reply, which is part of the proposal's file.
            Destination::Heading(heading) => Some(anchor(heading)),
            Destination::File(file, heading) if self.site.host.has_page(self.repo, &file) => {
                Some(format!("../{}{}", page_of(&file), heading.map(anchor).unwrap_or_default()))
            }
            Destination::File(file, anchor) => {
                let lines = anchor.and_then(code::lines_named);
                let url = self.url_of(&file, lines.as_ref().map(|lines| lines.start));
                let cited = lines.filter(|_| kind == Kind::Proposal);
                let found = cited.and_then(|lines| Some((self.code.lines(&file, &lines)?, lines)));
                let Some((citation, lines)) = found else { return url };
                let id = code::id_of(&file, &lines);
                self.cited.insert(id.clone(), Citation { url, ..citation });
                Some(format!("#{id}"))
            }
            Destination::Nowhere => None,
        }
    }
}

/// `scope` starts the ids of the text's headings.
fn options_in(scope: &str) -> Options<'static> {
    let mut options = options();
    options.extension.alerts = true;
    options.extension.header_id_prefix = Some(scope.to_owned());
    options.extension.header_id_prefix_in_href = true;
    options.render.escape = true;
    // Lets an embedded SVG through. Every URL is one that `link` or `image` has chosen.
    options.render.r#unsafe = true;
    options
}

/// Moves a proposal's headings below the page's own, keeping their levels apart, and lists them.
fn level_headings(root: Node<'_>) -> Vec<Heading> {
    let level = |node: Node<'_>| match &node.data().value {
        NodeValue::Heading(heading) => Some(heading.level),
        _ => None,
    };
    let headings: Vec<_> = root.descendants().filter_map(|node| Some((node, level(node)?))).collect();
    let used: Vec<u8> = (1..=6).filter(|used| headings.iter().any(|(_, level)| level == used)).collect();
    // A first heading that is larger than all others is a title, and not listed.
    let has_title = headings.len() > 1 && headings[1..].iter().all(|(_, level)| *level > headings[0].1);
    let listed = u8::from(has_title)..u8::from(has_title) + 2;
    let mut ids = Anchorizer::new();
    let mut contents = Vec::new();
    for (node, level) in headings {
        let rank = used.iter().filter(|larger| **larger < level).count() as u8;
        if let NodeValue::Heading(heading) = &mut node.data_mut().value {
            heading.level = (TOP_LEVEL + rank).min(6);
        }
        let text = node.collect_text();
        let id = format!("{PROPOSAL}{}", ids.anchorize(&text));
        contents.extend(listed.contains(&rank).then_some(Heading {
            id,
            text,
            is_minor: rank > listed.start,
        }));
    }
    contents
}

fn is_image(node: Node<'_>) -> bool {
    matches!(node.data().value, NodeValue::Image(_))
}

fn is_html(node: Node<'_>) -> bool {
    matches!(node.data().value, NodeValue::HtmlInline(_) | NodeValue::HtmlBlock(_))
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
