//! Where each page lies, and where a link in a discussion may lead.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::folder::PAGES;
use super::privacy::public;
use crate::repo::Repo;
use crate::text::path::joined;
use crate::text::{digest, hex, slug, strip_prefix_any_case};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'/').remove(b'_');

/// The pages that one discussion may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Main,
    /// Any two revisions, compared.
    Changes,
    /// The text that was decided, where it has been edited since.
    Decided,
    /// The code that a review is about. Only a server has it.
    Diff,
}

impl Part {
    fn ending(self) -> &'static str {
        match self {
            Self::Main => ".html",
            Self::Changes => "-changes.html",
            Self::Decided => "-decided.html",
            Self::Diff => "-diff.html",
        }
    }

    /// This part's name in the site, given the main page's.
    pub fn beside(self, main: &str) -> String {
        format!("{}{}", main.trim_end_matches(Self::Main.ending()), self.ending())
    }

    /// The part that has this name, with the main page's.
    pub fn named(name: &str) -> Option<(Self, String)> {
        let main = |part: Self| Some((part, Self::Main.beside(name.strip_suffix(part.ending())?)));
        [Self::Changes, Self::Decided, Self::Diff, Self::Main].into_iter().find_map(main)
    }
}

/// A discussion's page. It depends on the path alone, so a bookmark outlives other discussions,
/// and the hash keeps apart the names that a slug or a file system would not.
pub fn page_of(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = slug(&public(name.rsplit_once('.').map_or(name, |(stem, _)| stem)), 48);
    format!("{PAGES}/{}-{}.html", if stem.is_empty() { "page" } else { &stem }, hex(&digest(&[path])[..6]))
}

/// A path as part of a URL.
pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// The start of the URLs of `origin`'s files, where its host's name tells which forge it is.
pub fn forge_of(repo: &Repo) -> Option<String> {
    let (host, project) = on_the_web(repo.config().ok()?.get("remote.origin.url")?)?;
    let is = |names: &[&str]| names.iter().any(|name| host.split(['.', ':']).any(|label| label == *name));
    let view = match () {
        () if is(&["github"]) => "blob/HEAD".to_owned(),
        () if is(&["gitlab"]) => "-/blob/HEAD".to_owned(),
        () if is(&["gitea", "forgejo", "codeberg"]) => {
            format!("src/branch/{}", encoded(repo.default_branch().ok()?.trim_start_matches("origin/")))
        }
        () => return None,
    };
    Some(format!("https://{host}/{}/{view}/", encoded(&project)))
}

/// A remote's host and project, without the user and the token that its URL may hold.
fn on_the_web(remote: &str) -> Option<(String, String)> {
    let url = match remote.split_once(':')? {
        (host, project) if !project.starts_with("//") => format!("ssh://{host}/{project}"),
        _ => remote.to_owned(),
    };
    let url = ammonia::Url::parse(&url).ok()?;
    let port = url.port().filter(|_| url.scheme() == "https").map(|port| format!(":{port}"));
    let project = url.path().trim_matches('/').trim_end_matches(".git");
    Some((format!("{}{}", url.host_str()?.to_lowercase(), port.unwrap_or_default()), project.to_owned()))
}

pub enum Destination<'a> {
    Web(String),
    /// A heading of the same text.
    Heading(&'a str),
    /// A file of the repository, and maybe a heading in it.
    File(String, Option<&'a str>),
    /// Any other scheme, a path out of the repository, or a URL with someone's address in it.
    Nowhere,
}

impl<'a> Destination<'a> {
    /// Of a link in the file at `path`.
    pub fn of(url: &'a str, path: &str) -> Self {
        let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        if ["https://", "http://", "//"].iter().any(|start| strip_prefix_any_case(url, start).is_some()) {
            let (plain, scheme) = (decoded(url), if url.starts_with('/') { "https:" } else { "" });
            return if public(&plain) == plain { Self::Web(format!("{scheme}{url}")) } else { Self::Nowhere };
        }
        let (file, heading) =
            url.split_once('#').map_or((url, None), |(file, heading)| (file, Some(heading)));
        let file = file.split('?').next().unwrap_or(file);
        if file.is_empty() {
            return heading.map_or(Self::Nowhere, Self::Heading);
        }
        // Another scheme needs no test here: only a tracked file is ever linked.
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        joined(folder, &decoded(file)).map_or(Self::Nowhere, |file| Self::File(file, heading))
    }
}
