//! Whom the server answers: a browser on this machine that has the secret, on a page of the server's own.

use std::sync::Mutex;

use hyper::HeaderMap;
use hyper::header::{HOST, HeaderName, ORIGIN};

use crate::error::{Error, ErrorKind, Result};
use crate::text::{digest, hex};

/// The secret is the first part of each path. A cookie would also be sent to any other port's server.
pub struct Gate {
    port: u16,
    secret: String,
    /// Leads to the secret once. Other users of the machine can read the link that a browser is started with.
    ticket: Mutex<Option<String>>,
}

pub enum Admission<'a> {
    /// With the rest of the path.
    Granted(&'a str),
    /// The path to go on to.
    Redirected(String),
}

fn random() -> Result<String> {
    let mut bytes = [0; 16];
    let failed = |error| Error::new(format!("no random secret: {error}")).of_kind(ErrorKind::System);
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(hex(&bytes))
}

/// How long it takes tells nothing about the secret.
fn is_same(given: &str, secret: &str) -> bool {
    digest(&[given]) == digest(&[secret])
}

impl Gate {
    pub fn new(port: u16) -> Result<Self> {
        Ok(Self { port, secret: random()?, ticket: Mutex::default() })
    }

    pub fn link(&self, page: &str) -> String {
        self.link_with(&self.secret, page)
    }

    pub fn link_for_one_use(&self, page: &str) -> Result<String> {
        let ticket = random()?;
        let link = self.link_with(&ticket, page);
        self.ticket.lock().iter_mut().for_each(|kept| **kept = Some(ticket.clone()));
        Ok(link)
    }

    fn link_with(&self, key: &str, page: &str) -> String {
        format!("http://127.0.0.1:{}/{key}/{page}", self.port)
    }

    pub fn admit<'a>(&self, path: &'a str, headers: &HeaderMap) -> Result<Admission<'a>> {
        let header = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        // Any other name may be one that a stranger's site has pointed at this machine.
        let is_own = |host: &&str| {
            ["127.0.0.1", "localhost"].iter().any(|own| *host == format!("{own}:{}", self.port))
        };
        let host = header(HOST).filter(is_own).ok_or_else(|| refusal("this server has no such host name"))?;
        if header(ORIGIN).is_some_and(|origin| origin != format!("http://{host}")) {
            return Err(refusal("this request comes from another site"));
        }
        let (key, rest) = path.trim_start_matches('/').split_once('/').unwrap_or_default();
        if is_same(key, &self.secret) {
            return Ok(Admission::Granted(rest));
        }
        let ticket = self.ticket.lock().ok().and_then(|mut kept| kept.take_if(|ticket| is_same(key, ticket)));
        ticket
            .map(|_| Admission::Redirected(format!("/{}/{rest}", self.secret)))
            .ok_or_else(|| refusal("this link lacks the secret, which is new at each start"))
    }
}

fn refusal(cause: &str) -> Error {
    Error::refused(cause).hint("Open the link that `git discuss web` has printed.")
}
