//! Which files are decision records, by where they lie and what they are called.

use super::inline::{is_among, words};
use crate::text::path::{file_name, folder_of, lies_in};

/// The file in which adr-tools keeps the name of the records' folder.
pub const FOLDER_FILE: &str = ".adr-dir";
const FOLDERS: &str =
    "adr adrs decisions architecture-decisions architecture-decision-records decision-records";
/// The files that stand for their folder.
const FOLDER_PAGES: &str = "readme index _index";

/// The folder that the text of [`FOLDER_FILE`] names.
pub fn named_folder(text: &str) -> String {
    text.trim().trim_start_matches("./").trim_matches('/').to_owned()
}

/// Whether a markdown file is a record with no set-up. `named_folder` is what [`FOLDER_FILE`] holds.
pub fn is_record(path: &str, named_folder: Option<&str>) -> bool {
    let folders = folder_of(path);
    let in_named = |named: &str| !named.is_empty() && lies_in(path, named);
    let is_called_so = crate::text::strip_prefix_any_case(own_name(path), "adr")
        .is_some_and(|rest| rest.trim_start_matches(['-', '_']).starts_with(|c: char| c.is_ascii_digit()));
    let is_placed = is_called_so
        || (is_among_keps(path) && number(path).is_some())
        || folders.split('/').any(|folder| is_among(folder, FOLDERS))
        || named_folder.is_some_and(in_named);
    // What lies there was decided by another project, or by nobody.
    let is_foreign = || {
        folders.split('/').any(|folder| is_among(folder, "node_modules vendor third_party testdata fixtures"))
    };
    is_placed && why_no_record(path).is_none() && (!is_foreign() || named_folder.is_some_and(in_named))
}

fn is_among_keps(path: &str) -> bool {
    folder_of(path).split('/').any(|folder| folder == "keps")
}

/// A KEP is a numbered folder, and only its README stands for it.
fn is_part_of_kep(path: &str) -> bool {
    let mut folders = folder_of(path).rsplit('/').skip(usize::from(is_among(stem(path), FOLDER_PAGES)));
    is_among_keps(path) && folders.any(|folder| folder.starts_with(|c: char| c.is_ascii_digit()))
}

/// Why a file among records is none itself.
pub fn why_no_record(path: &str) -> Option<&'static str> {
    let name = own_name(path);
    let mut own_words = words(name).filter(|word| !word.chars().all(|c| c.is_ascii_digit()));
    let is_generic = |word: &str| {
        is_among(word, "template adr madr rfc kep nnnn xxxx decision record short full bare minimal")
    };
    let is_numbered = name.contains(|c: char| ('1'..='9').contains(&c));
    // "0012-pod-template" is about templates, and "0000-template" is one.
    let is_template = words(name).any(|word| is_among(word, "template"))
        && (own_words.all(is_generic) || (!is_numbered && name.to_lowercase().ends_with("template")));
    if is_template || path.split('/').rev().nth(1).is_some_and(|folder| is_among(folder, "templates")) {
        Some("a template")
    } else if (is_among(stem(path), FOLDER_PAGES) && number(path).is_none())
        || is_among(name, "agents claude contributing changelog license faq toc process")
    {
        Some("a page about the folder")
    } else if is_part_of_kep(path) {
        Some("a part of the record in its folder")
    } else {
        None
    }
}

/// The file that may hold a record's title, status and date.
pub fn beside(path: &str) -> Option<String> {
    let (folder, _) = path.rsplit_once('/')?;
    is_among(stem(path), FOLDER_PAGES).then(|| format!("{folder}/kep.yaml"))
}

/// The file's name without its ending, or its folder's if the file stands for that.
pub fn own_name(path: &str) -> &str {
    path.rsplit('/').nth(1).filter(|_| is_among(stem(path), FOLDER_PAGES)).unwrap_or(stem(path))
}

/// The number that others call it by, as 12 for `adr-012-queue.md`.
pub fn number(path: &str) -> Option<u32> {
    let is_digit = |c: char| c.is_ascii_digit();
    let name = own_name(path);
    let start = name.find(is_digit)?;
    let lead = &name[..start];
    let is_numbering = lead.len() <= 4 || words(lead).any(|word| is_among(word, "adr"));
    name[start..].split(|c: char| !is_digit(c)).next()?.parse().ok().filter(|_| is_numbering)
}

fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
