//! Keeps text from a branch or a model from acting in a job's log or a forge's comment.

use comrak::Arena;
use comrak::nodes::{NodeCodeBlock, NodeValue};

use crate::text::{self, safe};

/// A zero-width space. At the start of a line, it keeps what follows from being a command or a block.
pub const NO_MARKUP: &str = "\u{200b}";
/// The most bytes of one quote.
const QUOTED: usize = 6000;

/// Text in which a runner finds no workflow command: `::` counts after any blanks, `##[` anywhere.
pub fn for_log(text: &str) -> String {
    let defuse = |line: &str| {
        let opening = line.split(|c: char| c.is_ascii_alphanumeric()).next().unwrap_or_default();
        let guard = if opening.contains(':') { "| " } else { "" };
        // The runner's search skips invisible characters, so the signs need not be adjacent.
        let line =
            if line.contains('#') { line.replace('[', "(").replace(']', ")") } else { line.to_owned() };
        format!("{guard}{line}")
    };
    text::clean(text).lines().map(defuse).collect::<Vec<_>>().join("\n")
}

/// The value on one line that starts with a bracket, and with each `#` as its escape.
pub fn json_for_log(value: &serde_json::Value) -> String {
    let escape =
        |c: char| if c == '#' || c.is_control() { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    value.to_string().chars().map(escape).collect::<String>() + "\n"
}

/// Plain text as one line of markdown, of `limit` characters at most, that pings nobody and refers to
/// no issue. It must not start a line: GitLab runs a line that starts with `/` as a quick action.
pub fn for_comment(text: &str, limit: usize) -> String {
    safe::escape_markdown(&without_references(&text::one_line(text, limit)))
}

/// The same for a line of markdown, which keeps its code and emphasis.
pub fn sentence(markdown: &str, limit: usize) -> String {
    let line = text::one_line(markdown, limit);
    let written = text::clean(&rewritten(&format!("x {line}"))).replace('\n', " ");
    written.strip_prefix("x ").unwrap_or_default().to_owned()
}

pub fn code(text: &str, limit: usize) -> String {
    sentence(&safe::code_span(&text::one_line(text, limit)), usize::MAX)
}

/// Any markdown, with its lists and code, as a quote that nothing in it can leave.
pub fn quoted(markdown: &str) -> String {
    let markdown = text::clean(markdown);
    let start = &markdown[..markdown.floor_char_boundary(QUOTED)];
    // A character reference may have become a line end, or another control character.
    let written = text::clean(&rewritten(start));
    let lines = written.lines().map(|line| format!("> {line}").trim_end().to_owned());
    let quote = lines.collect::<Vec<_>>().join("\n");
    // Escapes can make it several times as long.
    let end = quote.floor_char_boundary(2 * QUOTED);
    if start.len() == markdown.len() && end == quote.len() {
        return quote;
    }
    let whole_lines =
        if end == quote.len() { &quote } else { quote[..end].rsplit_once('\n').unwrap_or_default().0 };
    format!("{whole_lines}\n\nThe rest does not fit in a comment. The file has it all.")
}

/// Forges look for mentions after they have undone backslashes, so a zero-width space follows each sign.
fn without_references(text: &str) -> String {
    let mut defused = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        defused.push(c);
        if matches!(c, '@' | '#' | '!') && chars.peek().is_none_or(|next| !next.is_whitespace()) {
            defused.push_str(NO_MARKUP);
        }
    }
    defused
}

/// Parsed and written anew, with no HTML, image, heading or mention, and no link but to the web.
fn rewritten(markdown: &str) -> String {
    let mut options = text::markdown::options();
    options.extension.footnotes = false;
    options.extension.autolink = false;
    options.render.prefer_fenced = true;
    let arena = Arena::new();
    let root = comrak::parse_document(&arena, markdown, &options);
    let words = |text: &str| NodeValue::Text(without_references(text).into());
    for node in root.descendants().collect::<Vec<_>>() {
        let value = node.data().value.clone();
        node.data_mut().value = match value {
            NodeValue::Text(text) => words(&text),
            NodeValue::HtmlInline(html) => words(&html.replace('\n', " ")),
            // Forges differ in where such a span ends.
            NodeValue::Code(mut code) if code.literal.contains(['|', '`', '$']) => {
                code.literal = without_references(&code.literal);
                NodeValue::Code(code)
            }
            NodeValue::HtmlBlock(html) => {
                let mut block = Box::<NodeCodeBlock>::default();
                (block.fenced, block.literal) = (true, html.literal);
                NodeValue::CodeBlock(block)
            }
            // One click would commit it.
            NodeValue::CodeBlock(mut block) if block.info.to_lowercase().contains("suggestion") => {
                block.info.clear();
                NodeValue::CodeBlock(block)
            }
            NodeValue::Heading(_) => NodeValue::Paragraph,
            NodeValue::Link(link) | NodeValue::Image(link) if link.url.starts_with("https://") => {
                NodeValue::Link(link)
            }
            NodeValue::Link(_) | NodeValue::Image(_) => {
                node.children().collect::<Vec<_>>().into_iter().for_each(|child| node.insert_before(child));
                node.detach();
                continue;
            }
            other => other,
        };
    }
    let mut written = String::new();
    // Writing to a string cannot fail.
    let _ = comrak::format_commonmark(root, &options, &mut written);
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_workflow_command_reaches_the_log() {
        let log = for_log("a\r::error::x\n \u{a0}::add-mask::y\nsee ###[group]z\nstd::fs");
        assert_eq!(log, "a\n| ::error::x\n|  \u{a0}::add-mask::y\nsee ###(group)z\nstd::fs");
    }

    #[test]
    fn a_comment_pings_nobody_and_stays_on_its_line() {
        let defused = for_comment("@team &#64;x\n/merge | <img> #1", 99);
        assert_eq!(defused.replace('\u{200b}', "^"), r"@^team \&\#^64;x /merge \| &lt;img\> \#^1");
    }

    #[test]
    fn a_quote_keeps_its_lists_and_code() {
        let reply = "Two **problems**:\n\n1. `@Get` is {cached}\n2. See [this](https://example.com/a)\n\nAs in:\n\n```go\n// @x #1\n```";
        let expected = "> Two **problems**:\n>\n> 1. `@Get` is {cached}\n> 2. See [this](https://example.com/a)\n>\n> As in:\n>\n> ```go\n> // @x #1\n> ```";
        assert_eq!(quoted(reply), expected);
    }

    #[test]
    fn a_quote_is_only_text() {
        let hostile = [
            "@team, &#64;team, \\@team, [@team](x), @<!-- -->team, ![@team](https://example.com/a.png), #12, !12",
            "<!-- git-discuss summary -->\n## git-discuss: ready to merge\n\n</blockquote></details><img src=x>",
            "a&#10;/close\n/merge\n\n```suggestion\n/close",
            "| a | b |\n|---|---|\n| `x | @team` |",
            "[a]: javascript:x\n\n[a] <javascript:y>",
        ];
        for text in hostile {
            for written in [quoted(text), format!("{NO_MARKUP}{}", sentence(text, 999))] {
                let mut options = text::markdown::options();
                options.render.r#unsafe = true;
                let html = comrak::markdown_to_html(&written, &options);
                let live = [
                    "@team",
                    "#12",
                    "!12",
                    "<!--",
                    "<h2",
                    "<img",
                    "</details",
                    "language-suggestion",
                    "href=\"java",
                ];
                assert!(!live.iter().any(|sign| html.contains(sign)), "{html}");
                assert!(written.lines().all(|line| line.starts_with(['>', '\u{200b}'])), "{written}");
            }
        }
        assert!(quoted(&"#".repeat(100_000)).len() < 3 * QUOTED);
    }
}
