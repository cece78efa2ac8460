//! An error as a page says it: in whole sentences, and of the form instead of flags.

use crate::error::Error;

/// A flag that a hint may name, and what to do in the form instead.
const IN_THE_FORM: [(&str, &str); 4] = [
    ("-m REASON", "Say why."),
    ("-m GUIDANCE", "Say what to change."),
    ("-m TEXT", "Write something first."),
    ("--line", "Select whole words of it, or leave them out."),
];

pub fn sentence(error: &Error) -> String {
    let mut text = error.message.trim_end_matches('.').to_owned() + ".";
    // A path keeps its case.
    let is_word =
        text.split(' ').next().is_some_and(|first| !first.trim_end_matches('.').contains(['.', '/']));
    if let Some(first) = text.get_mut(..1).filter(|_| is_word) {
        first.make_ascii_uppercase();
    }
    let Some(hint) = &error.hint else { return text };
    let hint =
        IN_THE_FORM.iter().find(|(flag, _)| hint.contains(flag)).map_or(hint.as_str(), |(_, step)| step);
    format!(
        "{text} {}",
        hint.replace("Run the same command", "Send it again")
            .replace("run the same command", "send it again")
    )
}

/// The same on the page of the file at `path`, which then needs no naming.
pub fn sentence_on(path: &str, error: &Error) -> String {
    let message = error.message.strip_prefix(&format!("{path}: ")).unwrap_or(&error.message);
    sentence(&Error { message: message.to_owned(), ..error.clone() })
}
