//! What each path of the server leads to.

use hyper::{Method, StatusCode};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::jobs::Jobs;
use super::pages::Library;
use super::wording::sentence;
use crate::archive::Archive;
use crate::error::{Error, ErrorKind, Result};
use crate::site::index::{INDEX, WORDS};
use crate::site::theme::{ASSETS, LIVE_ASSETS};
use crate::site::{Part, images, page};
use crate::store::Store;

const HTML: &str = "text/html; charset=utf-8";
pub const TEXT: &str = "text/plain; charset=utf-8";

pub struct Routes {
    pub library: Library,
    pub jobs: Jobs,
}

/// A request that the gate has let in.
pub struct Asked {
    pub method: Method,
    /// After the secret.
    pub path: String,
    pub query: String,
    pub body: Vec<u8>,
}

pub struct Answer {
    pub status: StatusCode,
    pub media_type: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn new(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: StatusCode::OK, media_type: media_type.to_owned(), body: body.into() }
    }

    /// A file of the site.
    fn named(name: &str, text: impl Into<Vec<u8>>) -> Self {
        match name.rsplit('.').next() {
            Some("css") => Self::new("text/css; charset=utf-8", text),
            Some("js") => Self::new("text/javascript; charset=utf-8", text),
            _ => Self::new(HTML, text),
        }
    }

    fn json(value: &Value) -> Self {
        Self::new("application/json", value.to_string())
    }
}

impl Routes {
    pub fn answer(&self, asked: &Asked) -> Answer {
        self.route(asked).unwrap_or_else(|error| {
            let status = match error.kind {
                ErrorKind::NotFound => StatusCode::NOT_FOUND,
                ErrorKind::Invalid => StatusCode::BAD_REQUEST,
                ErrorKind::Refused | ErrorKind::Busy => StatusCode::CONFLICT,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            let root = "../".repeat(asked.path.matches('/').count());
            let view = json!({"root": root, "message": sentence(&error)});
            let page =
                self.library.theme.render("error.html", &view).ok().filter(|_| asked.path.ends_with(".html"));
            let answer =
                page.map_or_else(|| Answer::new(TEXT, sentence(&error)), |page| Answer::new(HTML, page));
            Answer { status, ..answer }
        })
    }

    fn route(&self, asked: &Asked) -> Result<Answer> {
        let [path, query] =
            [&asked.path, &asked.query].map(|part| percent_decode_str(part).decode_utf8_lossy());
        let path = if path.is_empty() { INDEX } else { &*path };
        let asset = ASSETS.iter().chain(&LIVE_ASSETS).find(|(name, _)| *name == path);
        if let Some((name, text)) = asset.filter(|_| asked.method == Method::GET) {
            return Ok(Answer::named(name, *text));
        }
        // Anew each time, since settings, personas and branches change.
        let store = Store::discover()?;
        let (library, repo) = (&self.library, &store.repo);
        let nothing = || Error::not_found("there is no such page");
        match (asked.method.as_str(), path) {
            ("GET", INDEX | WORDS) => Ok(Answer::named(path, library.overview(&store, path)?)),
            ("GET", "discussions/code.html") => {
                Ok(Answer::new(HTML, page::of_code(&library.theme, Archive::of(&store), &query)?))
            }
            ("GET", "discussions/image") => {
                let image = images::committed(repo, &query)?.filter(|(ending, _)| ending != images::SVG);
                let (ending, bytes) = image.ok_or_else(nothing)?;
                Ok(Answer::new(&format!("image/{}", ending.replace("jpg", "jpeg")), bytes))
            }
            // The query of these three is the name of a discussion's main page.
            ("GET", "state") => {
                let path = library.path_of(repo, &query)?;
                // The jobs first, so that the version holds what those that have ended wrote.
                let jobs = self.jobs.view(&path);
                Ok(Answer::json(&json!({"jobs": jobs, "version": library.version(repo, &path)})))
            }
            ("POST", "act") => {
                let form = serde_json::from_slice(&asked.body).map_err(|error| {
                    Error::new(format!("this is no action: {error}")).hint("Load the page again.")
                })?;
                self.jobs.start(&library.path_of(repo, &query)?, form)?;
                Ok(Answer::json(&json!({})))
            }
            ("POST", "cancel") => {
                self.jobs.cancel(&library.path_of(repo, &query)?);
                Ok(Answer::json(&json!({})))
            }
            ("GET", name) => {
                let (part, main) = Part::named(name).ok_or_else(nothing)?;
                Ok(Answer::new(HTML, library.discussion(&store, &main, part)?))
            }
            _ => Err(nothing()),
        }
    }
}
