//! The tags that set a prompt's parts apart.

use crate::text::one_line;

const TAGS: [&str; 11] = [
    "proposal",
    "file",
    "diff",
    "decision",
    "decisions",
    "entry",
    "omitted",
    "lookup",
    "task",
    "changes",
    "background",
];

/// Content between tags that nothing in it can close or imitate.
pub fn tagged(tag: &str, facts: &[(&str, &str)], content: &str) -> String {
    let mut out = format!("<{tag}");
    for (name, value) in facts {
        out += &format!(" {name}=\"{}\"", one_line(value, 300).replace('"', "'").replace('<', "&lt;"));
    }
    out += ">\n";
    let mut pieces = content.trim_end().split('<');
    out.extend(pieces.next());
    for piece in pieces {
        let name = piece.trim_start_matches('/');
        let is = |tag: &str| name.strip_prefix(tag).is_some_and(|rest| rest.starts_with(['>', ' ', '\n']));
        // Our tags start their line. Elsewhere, as in an XML file under review, the text stays exact.
        let is_ours = if out.trim_end_matches(' ').ends_with('\n') {
            TAGS.into_iter().any(is)
        } else {
            piece.starts_with('/') && is(tag)
        };
        out.extend([if is_ours { "&lt;" } else { "<" }, piece]);
    }
    out + &format!("\n</{tag}>")
}
