//! Telling a string that was drawn at random from a name or a placeholder that a person wrote.

use super::scan::is_among;

/// For each of `a` to `z`, the letters that often follow it in the words of programs.
const FOLLOWERS: &str = "bcdfgiklmnprstuvwxy aeijlorsuy acehiklorstuy adeilorsuy abcdefgilmnpqrstvwxy \
    aefilortuy aeghinorsu aeiortu abcdefglmnoprstvxz aeosw eis adefilostuy abeimopsu acdefgiklnopstuvy \
    abcdfgiklmnoprstuvwx aehiloprstu u acdefgiklmnorstuvy acehiklopstuwy acdehiloprstuy abcdefgilmnprst \
    aeio aehinors eipt npst ae";
static USUAL_PAIRS: [u32; 26] = usual_pairs();

/// Words by which a value says that the real one goes here.
const PLACEHOLDER_WORDS: &str = "your yours example changeme change placeholder dummy redacted masked fake \
    sample replace insert here todo invalid";
/// Words of a value that only names or describes a secret.
const STOCK_WORDS: &str = "password passwords passwd passphrase pass pwd pw secret secrets token key apikey \
    credential credentials auth test foo bar required optional string hidden none null undefined";

/// Types, encodings and ciphers. Their names hold digits, and do not read as words.
pub const TECHNICAL_WORDS: &str = "uint int utf base sha md bytes hex array buffer vec str argon pbkdf hkdf hmac \
    oauth aes gcm cbc rsa ecdsa ecdh pkcs jwt jwk jws tls ssl http https html xml json csrf oidc 128 256 384 512 509 25519";

const fn usual_pairs() -> [u32; 26] {
    let letters = FOLLOWERS.as_bytes();
    let mut pairs = [0; 26];
    let mut first = 0;
    let mut at = 0;
    while at < letters.len() {
        match letters[at] {
            b' ' => first += 1,
            second => pairs[first] |= 1 << (second - b'a'),
        }
        at += 1;
    }
    pairs
}

/// The words and numbers of a name in any style: `parseHTTPDate_2` has `parse`, `HTTP`, `Date` and `2`.
pub fn pieces(name: &str) -> impl Iterator<Item = &str> {
    let bytes = name.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let count =
            |from: usize, test: fn(&u8) -> bool| bytes[from..].iter().take_while(|byte| test(byte)).count();
        let start = at + count(at, |byte| !byte.is_ascii_alphanumeric());
        let capitals = count(start, u8::is_ascii_uppercase);
        let is_lower_next = bytes.get(start + capitals).is_some_and(u8::is_ascii_lowercase);
        at = start
            + match capitals {
                0 | 1 if is_lower_next => capitals + count(start + capitals, u8::is_ascii_lowercase),
                0 => count(start, u8::is_ascii_digit),
                _ => capitals - usize::from(is_lower_next),
            };
        (start < at).then(|| &name[start..at])
    })
}

fn reads_as_word(piece: &str) -> bool {
    if piece.len() < 3 || !piece.starts_with(char::is_alphabetic) {
        return false;
    }
    let place = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    let is_odd = |pair: &&[u8]| USUAL_PAIRS[place(pair[0])] & (1 << place(pair[1])) == 0;
    piece.as_bytes().windows(2).filter(is_odd).count()
        <= if piece.len() < 8 { piece.len() / 6 } else { piece.len() / 4 }
}

/// How many letters and digits are no part of a word, and how many are. What is short and stands
/// between signs, like the `v2` of `token_v2`, tells nothing.
fn noise_and_words(value: &str) -> (usize, usize) {
    let mut noise = 0;
    let mut words = 0;
    for part in value.split(|c: char| !c.is_ascii_alphanumeric()) {
        for piece in pieces(part) {
            if reads_as_word(piece) || (piece.len() > 2 && is_among(piece, TECHNICAL_WORDS)) {
                words += piece.len();
            } else if part.len() > 4 {
                // A long number is as often a time or a counter.
                noise += if piece.starts_with(char::is_numeric) { piece.len().min(6) } else { piece.len() };
            }
        }
    }
    (noise, words)
}

/// For a value that could as well be a name.
pub fn is_random(value: &str) -> bool {
    let (noise, words) = noise_and_words(value);
    noise >= 10 && noise > words && !is_blanked(value)
}

/// For a value whose place or prefix already speaks for a secret.
pub fn could_be_random(value: &str) -> bool {
    let (noise, words) = noise_and_words(value);
    noise >= 6 && noise * 2 > words && !is_blanked(value)
}

/// `xxxx`, `0000` or `****`, after a prefix at most.
pub fn is_blanked(value: &str) -> bool {
    value.bytes().filter(|byte| b"xX0*.?".contains(byte)).count() * 3 > value.len() * 2
}

/// A variable of a shell or a template, or words that ask for the real value.
pub fn is_placeholder(value: &str) -> bool {
    let is_enclosed = ["<>", "[]", "{}", "()", "%%", "@@", "__"]
        .iter()
        .any(|ends| value.starts_with(&ends[..1]) && value.ends_with(&ends[1..]));
    let is_variable = value.strip_prefix(['$', '%']).is_some_and(|name| !is_random(name));
    is_enclosed
        || is_variable
        || value.bytes().all(|byte| value.as_bytes()[0] == byte)
        || is_blanked(value)
        || ["${", "$(", "#{", "{{", "%(", "%{", "<%", "{}", "...", "…"]
            .iter()
            .any(|sign| value.contains(sign))
        || (has_word(value, PLACEHOLDER_WORDS) && !is_random(value))
}

pub fn has_stock_word(value: &str) -> bool {
    has_word(value, STOCK_WORDS) || value.to_ascii_lowercase().contains("password")
}

pub fn has_word(name: &str, list: &str) -> bool {
    pieces(name).any(|piece| piece.len() > 1 && is_among(piece, list))
}
