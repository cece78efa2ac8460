//! What a name says of the value that is given to it.

use std::collections::HashMap;
use std::sync::LazyLock;

use foldhash::fast::RandomState;

use super::shape::pieces;

/// From the weakest sign of a secret to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    /// Something else as often as not, as with `key`.
    Anything,
    /// A setting for a service that hands out secrets.
    Account,
    /// A lexer has tokens too.
    Token,
    /// It may be one that a person chose.
    Password,
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Sign(Holds),
    /// The value is about a secret, or is public.
    Harmless,
}

/// Two neighbouring words also count as one, as in `api_key`.
const WORDS: [(Word, &str); 5] = [
    (
        Word::Sign(Holds::Password),
        "password passwd passphrase pwd pass pw secret apikey secretkey accesskey privatekey accountkey \
         authkey masterkey signingkey encryptionkey licensekey appkey keybase",
    ),
    (Word::Sign(Holds::Token), "token bearer authorization credential credentials creds"),
    (
        Word::Sign(Holds::Account),
        "adafruit adobe airtable algolia alibaba artifactory asana atlassian beamer bintray bitbucket bittrex \
         cloudflare codecov cohere coinbase confluence confluent contentful contribsys datadog discord \
         droneci dropbox etsy facebook fastly finicity finnhub flickr freshbooks gitlabsession gitter \
         gocardless heroku hubspot intercom jfrog jira kraken kucoin launchdarkly linear linkedin lob looker \
         mailchimp mailgun mapbox mattermost meraki messagebird netlify newrelic yorktimes newyorktimes nytimes okta \
         plaid privateai rapidapi sendbird sentry snyk snykapi snykkey snykoauthkey sonar sonarlogin sourcegraph squarespace sumo sumologic telegram \
         travis twilio twitch twitter typeform xray yandex zendesk",
    ),
    (Word::Sign(Holds::Anything), "key auth access api basic"),
    (
        Word::Harmless,
        "public pub cache idempotency hash sha digest checksum fingerprint commit revision rev version url \
         uri path file dir name alphabet chars charset pattern regex algorithm algorithms type id uuid",
    ),
];
/// These count also at the end of a longer word, as in `PGPASSWORD`.
const ENDINGS: [&str; 5] = ["password", "passwd", "secret", "apikey", "token"];
const LONGEST_NAME: usize = 100;

static MEANINGS: LazyLock<HashMap<&str, Word, RandomState>> = LazyLock::new(|| {
    WORDS.iter().flat_map(|(meaning, words)| words.split(' ').map(|word| (word, *meaning))).collect()
});

/// The last word that means something decides: `password_file` holds no password.
pub fn holds(name: &str) -> Option<Holds> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let mut holds = None;
    let mut is_account = false;
    let mut is_harmless = false;
    let mut lowered = [0; LONGEST_NAME];
    let mut previous = 0..0;
    for piece in pieces(name).filter(|piece| piece.starts_with(char::is_alphabetic)) {
        let place = previous.end..previous.end + piece.len();
        lowered[place.clone()].copy_from_slice(piece.as_bytes());
        lowered[place.clone()].make_ascii_lowercase();
        let pair = str::from_utf8(&lowered[previous.start..place.end]).ok()?;
        let word = &pair[previous.len()..];
        let word = ENDINGS.into_iter().find(|ending| word.ends_with(ending)).unwrap_or(word);
        holds = match MEANINGS.get(pair).or_else(|| MEANINGS.get(word)) {
            Some(Word::Harmless) => {
                is_harmless = true;
                is_account &= matches!(word, "id" | "pub");
                None
            }
            Some(Word::Sign(Holds::Account)) => {
                is_account = true;
                None
            }
            Some(Word::Sign(Holds::Anything)) if is_harmless => None,
            Some(Word::Sign(sign)) => Some(*sign),
            None => holds.map(|_| Holds::Anything),
        };
        previous = place;
    }
    holds.max(is_account.then_some(Holds::Account))
}
