//! A password beside its user: in a URL, a database's address or a `curl` command.

use std::ops::Range;

use memchr::memmem;

use super::scan::{skip, skip_signs};
use super::shape::{has_stock_word, is_placeholder, is_random};

pub fn find(text: &str) -> Vec<Range<usize>> {
    let places = |sign: &'static str| memmem::find_iter(text.as_bytes(), sign);
    let in_urls = places("://").filter_map(|at| {
        let start = at + "://".len();
        let end = skip(text, start, |byte| byte.is_ascii_graphic() && !b"/\"'`,\\".contains(&byte));
        Some(start..start + text[start..end].rfind('@')?)
    });
    let in_go = places("@tcp(").map(|at| {
        let login =
            text[..at].bytes().rev().take_while(|byte| byte.is_ascii_graphic() && !b"\"'`=(".contains(byte));
        at - login.count()..at
    });
    let in_curl = places(" -u").chain(places(" --user")).filter_map(|at| {
        let flag = skip(text, at + 1, |byte| byte == b'-' || byte.is_ascii_lowercase());
        let start = skip_signs(text, flag, " =\"'");
        let end = skip(text, start, |byte| byte.is_ascii_graphic() && !b"\"'`;|)".contains(&byte));
        text[text.floor_char_boundary(at.saturating_sub(300))..at].contains("curl").then_some(start..end)
    });
    in_urls.chain(in_go).chain(in_curl).filter_map(|login| secret_of(text, login)).collect()
}

/// A token may stand in the user's place.
fn secret_of(text: &str, login: Range<usize>) -> Option<Range<usize>> {
    let (user, password) = text[login.clone()].split_once(':').unwrap_or((&text[login.clone()], ""));
    if user.len() >= 20 && is_random(user) && !is_placeholder(user) {
        return Some(login);
    }
    let is_stock = has_stock_word(password) && !password.contains(|c: char| c.is_ascii_digit());
    (password.len() >= 3 && !is_stock && !is_placeholder(password))
        .then(|| login.end - password.len()..login.end)
}
