//! Tokens that their issuers made recognisable, wherever they stand.

use std::ops::Range;
use std::sync::LazyLock;

use super::literals::numbers;
use super::scan::{is_word_or, runs, skip};
use super::shape::{could_be_random, is_blanked, is_random};

/// Each row: the least length of what follows the prefix, the signs that it may hold, and the prefixes.
const FAMILIES: [(usize, &str, &str); 10] = [
    (10, "", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sm_aat_ sm_pat_ sm_sat_"),
    (8, "-", "xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp- xoxe.xoxb- xoxe.xoxp- FLWSECK_TEST- FLWSECK-"),
    (
        20,
        "_",
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ hf_ api_org_ npm_ gsk_ r8_ ntn_ pnu_ rdme_ rubygems_ lin_api_ \
         dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_ shippo_live_ shippo_test_ sntryu_ glsa_ sgp_ \
         squ_ sqp_ sqa_ sbp_ CLOJARS_ clojars_ AGE-SECRET-KEY- p8e- pplx- pul- ico- dp.pt. dp.st. dp.sa.",
    ),
    (
        20,
        "_-=",
        "sk- xai- pypi- glcbt- gldt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941 GOCSPX- \
         FLWPUBK_TEST- HRKU- PMAK- NRAK- NRII- dnkey- duffel_test_ duffel_live_ fio-u- fo1_ s-s4t2 sq0atp- \
         sq0csp- tk-us- access-sandbox- access-development- access-production- xkeysib- sha256~ hvs. hvb. hvr. dckr_pat_ sb_secret_ ATATT3 AIza",
    ),
    (20, "_-=.", "glpat- glrt- SG. ya29. dt0c01. pscale_tkn_ pscale_oauth_ pscale_pw_ tfp_ sk.eyJ"),
    (30, "_+/=", "ops_eyJ glc_ sntrys_ fm1a_ fm1r_ fm2_ whsec_ bedrock-api-key-"),
    // The signature that makes a storage URL a credential.
    (40, "%+/=", "sig="),
    (60, "_-=.+/", "pat. sat. sc_ ext_ scauth_ authress_ v1.0-"),
    (
        0,
        "_-/@+",
        "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/ \
         webhook.office.com/webhookb2/ discord.com/api/webhooks/ discordapp.com/api/webhooks/",
    ),
    // JSON in base64, once and twice: a web token.
    (30, "_-=.", "eyJ ZXlK"),
];

/// Prefixes that a hash or a name may also begin with, so the whole length counts.
const SIZED: [(&str, Range<usize>, &str); 9] = [
    ("AKIA ASIA ABIA ACCA A3T", 20..21, ""),
    ("SK", 34..35, ""),
    ("LTAI", 16..25, ""),
    ("dapi 4b1d", 36..43, ""),
    ("s.", 26..27, ""),
    ("API- A3-", 30..42, "-"),
    ("AKCp cmVmd EZAK EZTK", 58..74, ""),
    ("EAAA EAAM EAAC", 26..400, "_-"),
    ("ABSK", 110..280, "+/="),
];

/// What stands inside a token that has no prefix, and the length of that token.
const INFIXES: [(&str, Range<usize>); 3] = [("Q~", 37..41), (".atlasv1.", 80..130), ("_mmk", 40..41)];

struct Kind {
    prefix: &'static str,
    /// Of the whole token.
    length: Range<usize>,
    signs: &'static str,
    is_sized: bool,
}

/// By their first byte.
static KINDS: LazyLock<Vec<Vec<Kind>>> = LazyLock::new(|| {
    let mut kinds: Vec<Vec<Kind>> = (0..128).map(|_| Vec::new()).collect();
    let mut add = |kind: Kind| kinds[usize::from(kind.prefix.as_bytes()[0])].push(kind);
    for (least, signs, prefixes) in FAMILIES {
        for prefix in prefixes.split(' ') {
            add(Kind { prefix, length: prefix.len() + least..usize::MAX, signs, is_sized: false });
        }
    }
    for (prefixes, length, signs) in SIZED {
        for prefix in prefixes.split(' ') {
            add(Kind { prefix, length: length.clone(), signs, is_sized: true });
        }
    }
    kinds
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for word in runs(text, 0, "_-=.+/~@|%:").filter(|word| word.len() >= 13) {
        // Each try may read to the word's end, so a word has only so many.
        let mut tries = 0..8;
        let mut read = word.start;
        for part in runs(&text[..word.end], word.start, "") {
            if part.start < read {
                continue;
            }
            let rest = &text[part.start..word.end];
            let kinds = KINDS[usize::from(rest.as_bytes()[0])].iter();
            let mut kinds = kinds.filter(|kind| rest.starts_with(kind.prefix)).zip(&mut tries);
            if let Some(token) = kinds.find_map(|(kind, _)| kind.token_at(text, part.start)) {
                read = token.end;
                tries.end += 1;
                found.push(token);
            }
        }
        found.extend(without_prefix(text, word));
    }
    found
}

impl Kind {
    fn token_at(&self, text: &str, start: usize) -> Option<Range<usize>> {
        let body = start + self.prefix.len();
        let rest = text[body..skip(text, body, |byte| is_word_or(byte, self.signs))].trim_end_matches('.');
        let end = body + rest.len();
        let is_unmarked = self.prefix.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_in_base64 = is_unmarked && (text[..start].ends_with('+') || text[end..].starts_with('+'));
        let is_token = match self.prefix {
            "eyJ" => rest.contains('.') || rest.starts_with("rIjoi"),
            "4b1d" => rest.len() == 38,
            "EAAA" | "EAAM" | "EAAC" => !text[..start].ends_with('/') && !text[end..].starts_with(['/', '=']),
            "s." => is_random(rest) && !text[end..].starts_with('('),
            "sc_" | "ext_" => rest.contains(".acc"),
            "v1.0-" => rest.len() > 160,
            _ => !self.is_sized || !rest.bytes().all(|byte| byte.is_ascii_lowercase()),
        };
        // A webhook's host says what the line is for.
        let start_of_secret = if self.prefix.ends_with(['/', '=']) { body } else { start };
        // No name has the shape of an AWS key, or is this long with three numbers in it.
        let is_aws = self.length == (20..21) && !rest.contains(char::is_lowercase) && !is_blanked(rest);
        let is_long = rest.len() >= 30 && numbers(rest) >= 3 && !rest.contains(['_', '-', '.', '/']);
        let is_drawn = is_aws || is_long || could_be_random(rest);
        (is_token && is_drawn && !is_in_base64 && self.length.contains(&(end - start)))
            .then_some(start_of_secret..end)
    }
}

fn without_prefix(text: &str, word: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let start = if word.len() < 37 { word.end } else { word.start };
    let signs = if text[start..word.end].contains(".atlasv1.") { "_-.=" } else { "_-.~|%" };
    runs(&text[..word.end], start, signs).filter(|run| {
        let token = &text[run.clone()];
        let has_infix =
            INFIXES.iter().any(|(infix, length)| length.contains(&token.len()) && token.contains(infix));
        let is_facebooks = token.split_once(['|', '%']).is_some_and(|(app, secret)| {
            (15..=16).contains(&app.len())
                && app.bytes().all(|byte| byte.is_ascii_digit())
                && secret.len() >= 27
        });
        let is_airtables = token.len() == 82 && token.starts_with("pat") && token.find('.') == Some(17);
        let is_telegrams = token.starts_with("AA")
            && (34..=36).contains(&token.len())
            && text[..run.start].strip_suffix(':').is_some_and(|bot| bot.ends_with(char::is_numeric));
        (has_infix || is_telegrams || is_facebooks || is_airtables) && could_be_random(token)
    })
}
