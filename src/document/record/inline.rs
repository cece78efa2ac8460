//! The words of a line, without the markup around them.

const PLACEHOLDERS: [&str; 8] = ["", "n a", "na", "none", "null", "tbd", "todo", "title"];

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn is_among(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a heading or a label is one of these names, whatever its case, numbering and markup.
pub fn is_named(label: &str, names: &[&str]) -> bool {
    let label = label.trim_start_matches(|c: char| !c.is_alphabetic());
    let begins = |name: &&&str| {
        let first = name.as_bytes().first().zip(label.as_bytes().first());
        first.is_none_or(|(one, other)| one.eq_ignore_ascii_case(other))
    };
    names.iter().filter(begins).any(|name| {
        let mut written = words(label);
        words(name).all(|word| written.next().is_some_and(|next| next.eq_ignore_ascii_case(word)))
            && written.next().is_none()
    })
}

/// Whether a value was left empty, or as a template had it.
pub fn is_placeholder(value: &str) -> bool {
    let value = value.trim_matches(|c: char| c.is_whitespace() || "-*_\"'>".contains(c));
    let is_blank_number = |word: &str| is_among(word, "nnn nnnn xxx xxxx");
    !value.contains(char::is_alphanumeric)
        || (!value.contains(char::is_numeric) && is_named(value, &PLACEHOLDERS))
        || (value.starts_with('{') && value.ends_with('}'))
        || words(value).take(2).any(is_blank_number)
}

/// A line without its bullet or its marks of quotation.
pub fn without_bullet(line: &str) -> &str {
    let line = line.trim_start_matches(['>', ' ', '\t']);
    ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line).trim_start()
}

/// A link in a line.
pub struct Link<'a> {
    pub text: &'a str,
    /// Its destination, or the label that stands for one.
    pub target: &'a str,
    pub is_label: bool,
    /// What follows it.
    pub rest: &'a str,
}

/// The link that this text starts with.
pub fn link(text: &str) -> Option<Link<'_>> {
    let inside = text.strip_prefix('[')?;
    // A bounded search keeps a line full of brackets from taking quadratic time.
    let until = |text: &str, end: u8| text.bytes().take(500).position(|byte| byte == end);
    let (text, rest) = inside.split_at(until(inside, b']')?);
    let rest = &rest[1..];
    let closer = match rest.bytes().next() {
        Some(b'(') => b')',
        Some(b'[') => b']',
        _ => return Some(Link { text, target: text, is_label: true, rest }),
    };
    let end = until(rest, closer)?;
    let target = Some(&rest[1..end]).filter(|target| !target.is_empty()).unwrap_or(text);
    Some(Link { text, target, is_label: closer == b']', rest: &rest[end + 1..] })
}

/// A line with each link as its text, and without its bullet, images, bold marks and what is struck out.
pub fn plain(line: &str) -> String {
    let mut out = String::with_capacity(line.len());
    let mut rest = without_bullet(line);
    while let Some(at) = rest.find(['[', '*', '~', '`', '\\']) {
        let (before, marked) = rest.split_at(at);
        out.push_str(before);
        rest = if let Some(link) = link(marked).filter(|link| !link.is_label || link.text != link.target) {
            if before.ends_with('!') {
                out.pop();
            } else {
                out.extend(link.text.split(['\\', '*']));
            }
            link.rest
        } else if let Some((_, after)) = marked.strip_prefix("~~").and_then(|inside| inside.split_once("~~"))
        {
            after
        } else if let Some(after) = marked.strip_prefix("**") {
            after
        } else if marked.starts_with('\\') && marked[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
            out.push_str(&marked[1..2]);
            &marked[2..]
        } else {
            let code = marked.strip_prefix('`').and_then(|inside| inside.find('`')).map(|end| end + 2);
            let (kept, after) = marked.split_at(code.unwrap_or(1));
            out.push_str(kept);
            after
        };
    }
    out.push_str(rest);
    out.trim().to_owned()
}

/// Whether a heading is one that any record may have, such as "Context and Problem Statement".
pub fn is_section_name(heading: &str) -> bool {
    const WORDS: &str = "abstract alternatives and author authors background changelog checklist consequences \
        considered contents context date deciders decision description drivers executive goals history \
        introduction issue metadata motivation note notes of options outcome overview problem proposal \
        rationale release scope signoff simple statement status summary table the title tl dr toc update what why";
    let mut named = words(heading).filter(|word| !word.starts_with(|c: char| c.is_ascii_digit())).peekable();
    named.peek().is_some() && named.all(|word| is_among(word, WORDS))
}
