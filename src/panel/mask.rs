//! Masking strings that look like credentials, before any text is sent to a model.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::providers::mask_keys;

pub const MASK: &str = "[masked]";

const SHORTEST_TOKEN: usize = 20;
/// Each match of [`VALUES`] holds one of these.
const VALUE_SIGNS: [&str; 7] = ["://", "bearer", "basic", "passw", "secret", "token", "key"];

/// Tokens that their issuers made recognisable, and private keys.
static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?x)
        -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY[A-Z\ ]*----- (?: (?s:.)*? -----END\ [A-Z\ ]+----- | [A-Za-z0-9+/=\r\n]* )
      | (?-u:\b) (?: gh[pousr]_ | github_pat_ | glpat- | sk- | [sr]k_live_ | xox[abeprs]- | AKIA | ASIA | AIza | ya29\. | hf_ | npm_ | pypi- | SG\. | eyJ )
        [A-Za-z0-9_.-]+
      | hooks\.slack\.com/services/[A-Za-z0-9/]+",
    )
});

/// Values that their place gives away. It is matched against text in lower case.
static VALUES: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x)
        :// [a-z0-9_.%+-]* : ([!-.0-?A-~]+) @
      | (?: bearer | basic ) \ + ([a-z0-9._~+/=-]+)
      | (?: password | passwd | secret | token | api[_-]?key | access_key | accountkey | secret_key | private_key ) ["']? (?: :\ *&?str )? \ * (?: :=? | =>? ) \ *
        ( "[!\#-~]+" | '[!-&(-~]+' | [a-z0-9_+/=@\#%^&*!~.$-]+ )"#,
    )
});

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constant, and tested")
}

/// Lines keep their numbers.
pub fn mask(text: &str) -> String {
    mask_values(mask_tokens(mask_keys(text)))
}

// Compiling a pattern takes milliseconds, so each waits for a text that it could match.
fn mask_tokens(text: String) -> String {
    if !text.contains("PRIVATE KEY") && text.split_ascii_whitespace().all(|word| word.len() < SHORTEST_TOKEN)
    {
        return text;
    }
    TOKENS
        .replace_all(&text, |found: &Captures<'_>| {
            let found = &found[0];
            let is_random = found.len() >= SHORTEST_TOKEN
                && found.chars().skip(4).any(|c| c.is_ascii_digit() || c.is_ascii_uppercase());
            if is_random {
                MASK.to_owned() + &"\n".repeat(found.matches('\n').count())
            } else {
                found.to_owned()
            }
        })
        .into_owned()
}

fn mask_values(text: String) -> String {
    let lowered = text.to_ascii_lowercase();
    if !VALUE_SIGNS.iter().any(|sign| lowered.contains(sign)) {
        return text;
    }
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for found in VALUES.captures_iter(&lowered) {
        let Some((group, place)) =
            found.iter().enumerate().skip(1).find_map(|(group, value)| Some((group, value?.range())))
        else {
            continue;
        };
        let value = &text[place.clone()];
        let is_name = value.chars().all(|c| c.is_ascii_alphabetic() || "_.-&*/".contains(c))
            || text[place.end..].starts_with(['(', '<', '[']);
        let is_secret = match group {
            1 => true,
            2 => value.len() >= 16 && !is_name,
            _ => value.len() >= 8 && !is_name,
        };
        if is_secret && !value.trim_start_matches(['"', '\'']).starts_with(['$', '<', '{', '[']) {
            masked.extend([&text[copied..place.start], MASK]);
            copied = place.end;
        }
    }
    masked + &text[copied..]
}
