//! Whether a value is a secret, by how it looks and by what its name holds.

use super::names::Holds;
use super::scan::is_word_or;
use super::shape::{
    TECHNICAL_WORDS, could_be_random, has_stock_word, has_word, is_placeholder, is_random, pieces,
};

const DIGEST_PREFIXES: [&str; 4] = ["sha1-", "sha256", "sha384-", "sha512-"];
const KEYWORDS: &str =
    "boolean number integer object unknown nullptr default enabled disabled inherit varchar";

/// For a value that is text for certain, such as a string.
pub fn is_secret(value: &str, holds: Holds) -> bool {
    let is_version = value.contains('.') && !value.contains(char::is_alphabetic);
    let is_code = value.replace("$$", "").contains(['(', '[', '{', '$', '\\', '<']) && !is_scrambled(value);
    if value.len() < 6 || is_version || is_code || is_placeholder(value) || is_address(value) {
        return false;
    }
    let has_digit = digits(value) > 0;
    match holds {
        Holds::Anything | Holds::Account => is_drawn(value, holds),
        Holds::Token => value.len() >= 8 && ((has_digit && could_be_random(value)) || is_random(value)),
        Holds::Password if value.starts_with("X-") => is_random(value),
        Holds::Password if has_digit => could_be_random(value) || !is_path_of_names(value),
        Holds::Password => {
            let is_label = !value.is_ascii()
                || (value.starts_with(char::is_uppercase)
                    && value[1..].bytes().all(|byte| byte.is_ascii_lowercase()));
            let is_name = is_path_of_names(value)
                || (has_stock_word(value) && pieces(value).count() <= 2)
                || pieces(value).last().is_some_and(has_stock_word);
            is_random(value) || (value.len() >= 8 && !is_label && !is_name)
        }
    }
}

/// A value that a machine drew, which is a secret even where its place leaves doubt.
pub fn is_drawn(value: &str, holds: Holds) -> bool {
    let is_constant = value.starts_with("0x") && value.len() <= 20;
    let is_token = value.len() >= 12
        && value.bytes().all(|byte| is_word_or(byte, "_-.+/=~%:"))
        && !is_constant
        && !DIGEST_PREFIXES.iter().any(|prefix| value.starts_with(prefix))
        && !is_address(value)
        && !is_member(value);
    let is_uuid = value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let is_unbroken = value.len() >= 14 && !value.contains(['_', '.', '-']);
    is_token
        && match holds {
            _ if !value.contains(char::is_alphabetic) => {
                holds > Holds::Anything
                    && value.len() >= 16
                    && digits(value) == value.len()
                    && !is_placeholder(value)
            }
            Holds::Anything => value.len() >= 16 && !is_uuid && is_random(value),
            _ => {
                is_random(value)
                    || (is_unbroken && numbers(value) >= 2 && (value.len() >= 32 || could_be_random(value)))
            }
        }
}

/// What a password manager makes: both cases, digits and signs, with no sense to them.
pub fn is_scrambled(value: &str) -> bool {
    let letters: String = value.chars().filter(char::is_ascii_alphanumeric).collect();
    let kinds = [char::is_ascii_lowercase, char::is_ascii_uppercase, char::is_ascii_digit];
    let is_expression = value.ends_with(['(', '{', ')', ']']) || value.contains("()");
    let has_rare_signs = !value.bytes().all(|byte| is_word_or(byte, "_-.:/+=,;()[]{}<>"));
    kinds.iter().all(|kind| letters.chars().any(|c| kind(&c)))
        && (has_rare_signs || (!is_expression && could_be_random(value) && !is_member(value)))
        && is_random(&letters)
        && !is_placeholder(value)
}

/// Whether a bare word is a password that a person chose, and no variable or type. The more its
/// place looks like code, the more digits it takes; signs count only where one digit would do.
pub fn is_chosen(value: &str, least_digits: usize) -> bool {
    let digits = digits(value);
    let inner = value.trim_start_matches(['@', '&', '*', '!', '#']).trim_end_matches('!');
    let has_signs = least_digits == 1 && inner.contains(['!', '@', '#', '%', '^']);
    let is_for_a_letter = |three: &&[u8]| {
        three[0].is_ascii_alphabetic() && three[1].is_ascii_digit() && three[2].is_ascii_lowercase()
    };
    let for_letters = value.as_bytes().windows(3).filter(is_for_a_letter).count();
    let is_expression = value.contains(['.', ':', '=', '*', '+', '/', '$', '^', '%']);
    let is_name = value.contains('_') || (has_stock_word(value) && digits < 2 && for_letters == 0);
    let has_digits =
        (digits >= least_digits && !is_name) || for_letters >= 2 || (digits > 0 && value.ends_with('!'));
    value.contains(char::is_alphabetic)
        && !value.starts_with("0x")
        && (has_signs || (has_digits && !is_expression && !has_word(value, TECHNICAL_WORDS)))
}

/// One word that a person might choose as a password, and that no language or setting has a use for.
pub fn is_plain_word(value: &str, may_have_digits: bool) -> bool {
    let letters = if may_have_digits { value.trim_end_matches(char::is_numeric) } else { value };
    value.len() >= 6
        && letters.chars().skip(1).all(char::is_lowercase)
        && letters.starts_with(char::is_alphabetic)
        && !has_stock_word(value)
        && !has_word(value, TECHNICAL_WORDS)
        && !has_word(value, KEYWORDS)
        && !is_placeholder(value)
}

/// Several plain words that are no message about a password.
pub fn is_passphrase(value: &str) -> bool {
    let is_plain = value.chars().all(|c| c.is_lowercase() || c.is_ascii_digit() || c == ' ');
    let is_message = has_stock_word(value) || has_word(value, "is not must too the be");
    is_plain && value.split_whitespace().count() >= 3 && !is_message && !is_placeholder(value)
}

/// `settings.S3_API_KEY`, `DB_PASSWORD` or `db-password`.
fn is_path_of_names(value: &str) -> bool {
    let is_joined = value.contains(['.', ':']) || (value.contains(['_', '-']) && has_stock_word(value));
    let ends_in_number = value.bytes().rev().take_while(u8::is_ascii_digit).count() >= 3;
    is_joined && !ends_in_number && value.bytes().all(|byte| is_word_or(byte, "_-.:"))
}

/// `Algorithm::RS256`, `libs.org.htmlunit` or `v0.1.0-3dc84a4a5aaa`: short parts, joined by dots.
fn is_member(value: &str) -> bool {
    let is_plain = |part: &str| part.len() < 20 || !could_be_random(part);
    value.contains("::")
        || (value.contains('.') && value.split(['.', '-']).all(is_plain) && !value.contains(['~', '+', '=']))
}

fn is_address(value: &str) -> bool {
    value.contains("://")
        || ["./", "../", "~/", "urn:", "arn:"].iter().any(|start| value.starts_with(start))
        || (value.contains('/') && !could_be_random(value))
}

fn digits(value: &str) -> usize {
    value.bytes().filter(u8::is_ascii_digit).count()
}

/// How many runs of digits there are. A name seldom has two.
pub fn numbers(value: &str) -> usize {
    pieces(value).filter(|piece| piece.starts_with(char::is_numeric)).count()
}
