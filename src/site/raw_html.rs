//! A proposal's own HTML, such as `<details>` and `<img width>`, with all that could do harm taken out.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use comrak::Arena;
use comrak::nodes::{Node, NodeValue};

use super::marks::raw;
use crate::error::Result;

const INLINE: &str =
    "a abbr b br cite code del dfn em i img ins kbd q s samp small span strike strong sub sup tt u var";
/// The page holds a proposal in none of these, so no end tag of an author's can lead out of it.
const BLOCK: &str = "blockquote caption center dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 hr li ol p \
                     pre summary table tbody td tfoot th thead tr ul";
/// Dropped, for the `img` inside.
const PICTURE: [&str; 2] = ["picture", "source"];
const ATTRIBUTES: [(&str, &str); 8] = [
    ("a", "href name id"),
    ("img", "src alt width height"),
    ("details", "open"),
    ("ol", "start"),
    ("td", "colspan rowspan align"),
    ("th", "colspan rowspan align"),
    ("p", "align"),
    ("div", "align"),
];
/// With a number and `">`, it keeps the place of what markdown has made between the author's tags.
const GAP: &str = "<wbr title=\"";

/// Whether the sanitiser knows its first tag. Other HTML is shown as text, since it may be `Vec<T>`.
pub fn is_known(html: &str, is_block: bool) -> bool {
    let Some(tag) = html.trim_start().strip_prefix('<') else { return false };
    let name = tag.trim_start_matches('/').split(|c: char| !c.is_ascii_alphanumeric()).next();
    tags(is_block).chain(PICTURE).any(|known| name.is_some_and(|name| known.eq_ignore_ascii_case(name)))
}

fn tags(is_block: bool) -> impl Iterator<Item = &'static str> {
    INLINE.split(' ').chain(BLOCK.split(' ').filter(move |_| is_block))
}

/// Sanitises the HTML among a node's children as one piece, so that each tag is closed inside that node.
/// `redirect` is given each `href` or `src` with its URL, and says where it may lead. Returns the text.
pub fn sanitise<'a>(
    arena: &'a Arena<'a>,
    parent: Node<'a>,
    id_prefix: &'static str,
    mut redirect: impl FnMut(&str, &str) -> Result<Option<String>>,
) -> Result<String> {
    let mut children: Vec<Option<Node<'a>>> = Vec::new();
    let (mut outline, mut is_block) = (String::new(), false);
    while let Some(child) = parent.first_child() {
        child.detach();
        match &child.data().value {
            NodeValue::HtmlInline(html) => outline += html,
            NodeValue::HtmlBlock(block) => {
                outline += &block.literal;
                is_block = true;
            }
            _ => {
                outline += &format!("{GAP}{}\">", children.len());
                children.push(Some(child));
            }
        }
    }
    // The filter cannot borrow, so a first pass only learns the URLs.
    let asked = Arc::new(Mutex::new(Vec::new()));
    let note = asked.clone();
    let mut html = clean(&outline, is_block, id_prefix, move |link| {
        note.lock().unwrap_or_else(PoisonError::into_inner).push(link);
        None
    });
    let mut urls = HashMap::new();
    for link in std::mem::take(&mut *asked.lock().unwrap_or_else(PoisonError::into_inner)) {
        let url = redirect(&link.0, &link.1)?;
        urls.insert(link, url);
    }
    if !urls.is_empty() {
        html = clean(&outline, is_block, id_prefix, move |link| urls.get(&link).cloned().flatten());
    }
    let mut parts = html.split(GAP);
    parts
        .next()
        .filter(|start| !start.is_empty())
        .into_iter()
        .for_each(|start| parent.append(raw(arena, start.to_owned())));
    for (place, rest) in parts.filter_map(|part| part.split_once("\">")) {
        let child = place.parse().ok().and_then(|place: usize| children.get_mut(place)?.take());
        child.into_iter().chain([raw(arena, rest.to_owned())]).for_each(|node| parent.append(node));
    }
    Ok(ammonia::Builder::empty().clean(&outline.replace('<', " <")).to_string())
}

fn clean(
    html: &str,
    is_block: bool,
    id_prefix: &'static str,
    redirect: impl Fn((String, String)) -> Option<String> + Send + Sync + 'static,
) -> String {
    let attributes = ATTRIBUTES.map(|(tag, names)| (tag, names.split(' ').collect::<HashSet<_>>()));
    ammonia::Builder::default()
        .tags(tags(is_block).chain(["wbr"]).collect())
        .tag_attributes(attributes.into())
        .link_rel(None)
        .attribute_filter(move |_, name, value| match name {
            "href" | "src" => redirect((name.to_owned(), value.to_owned())).map(Into::into),
            "id" | "name" => Some(format!("{id_prefix}{}", value.to_lowercase()).into()),
            _ => Some(value.into()),
        })
        .clean(html)
        .to_string()
}
