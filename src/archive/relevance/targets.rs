//! The files that are asked about, and whether a text names one of them.

use std::borrow::Cow;

use super::mentions::{Mention, citations, each_mention};
use crate::archive::citations::names;
use crate::archive::files::Files;
use crate::archive::scope::named_scope;
use crate::rules::maps::{HashMap, HashSet};
use crate::text::path::{GLOB_SIGNS, file_name, folder_of, joined, lies_in};

/// How a text names a file.
#[derive(Debug, Clone, Copy)]
pub struct Cover {
    /// `context`, `diff`, `link`, `path`, `citation` or `identifier`.
    pub via: &'static str,
    /// 0 where it names the file itself, else how many folders above it.
    pub distance: usize,
}

pub struct Targets<'a> {
    /// Files and folders from the root.
    paths: &'a [String],
    files: &'a Files,
    /// What a URL of this repository has before the path.
    repository_names: &'a [String],
    /// Each target and each folder above one, with how many levels above it is.
    places: HashMap<&'a str, usize>,
    /// The same by their last parts, such as `cache.rs`, where nothing else ends so.
    endings: HashMap<&'a str, usize>,
    folders: Vec<&'a str>,
    file_names: HashSet<&'a str>,
    kinds: HashSet<&'a str>,
}

/// What a text names.
#[derive(Default)]
pub struct Named {
    pub cover: Option<Cover>,
    /// It names a path that is gone, and that a target may have had.
    pub has_lost_path: bool,
}

impl Named {
    pub fn add(&mut self, via: &'static str, distance: Option<usize>) {
        let Some(distance) = distance else { return };
        if self.cover.is_none_or(|known| distance < known.distance) {
            self.cover = Some(Cover { via, distance });
        }
    }
}

impl<'a> Targets<'a> {
    pub fn new(paths: &'a [String], files: &'a Files, repository_names: &'a [String]) -> Self {
        let mut places: HashMap<&str, usize> = HashMap::default();
        for path in paths {
            let above = path.rmatch_indices('/').map(|(end, _)| &path[..end]);
            for (levels, place) in std::iter::once(path.as_str()).chain(above).enumerate() {
                places.entry(place).and_modify(|known| *known = levels.min(*known)).or_insert(levels);
            }
        }
        let is_folder = |path: &&str| path.is_empty() || files.has_folder(path);
        Self {
            endings: distinctive_endings(&places, files),
            folders: paths.iter().map(String::as_str).filter(is_folder).collect(),
            file_names: paths.iter().map(|path| file_name(path)).collect(),
            kinds: paths.iter().filter_map(|path| kind(path)).collect(),
            paths,
            files,
            repository_names,
            places,
        }
    }

    /// `text` stands in the file at `path`.
    pub fn named_in(&self, path: &str, text: &str) -> Named {
        let mut named = Named::default();
        let folder = folder_of(path);
        each_mention(text, |mention| self.follow(mention, folder, &mut named));
        named
    }

    fn follow(&self, mention: Mention<'_>, folder: &str, named: &mut Named) {
        let (Mention::Link(written) | Mention::Code(written) | Mention::Bare(written)) = mention;
        if let Some(tail) = self.in_own_url(written) {
            // A branch's name may have slashes too.
            let tail = decoded(tail);
            let paths =
                || tail.match_indices('/').take(4).map(|(at, _)| tail[at + 1..].trim_end_matches('/'));
            let found = paths().find(|path| self.is_known(path));
            named.add("link", found.and_then(|path| self.distance(path)));
            named.has_lost_path |= found.is_none();
            return;
        }
        let is_link = matches!(mention, Mention::Link(_));
        let path = written.split(['#', '?', ':']).next().unwrap_or_default();
        if path.is_empty() || written[path.len()..].starts_with("://") || path.starts_with("//") {
            return;
        }
        let path =
            if is_link { decoded(written.split(['#', '?']).next().unwrap_or(path)) } else { path.into() };
        // A plain word in backticks names a file such as Makefile, but not a folder.
        if !is_link && !path.contains(['/', '.']) && !self.file_names.contains(&*path) {
            return;
        }
        let is_relative = is_link || path.starts_with("../");
        let via = match written.contains(':') {
            _ if is_relative => "link",
            true => "citation",
            false => "path",
        };
        let fixed = path.split("/*").next().unwrap_or(&path);
        let bases = if is_relative { [folder, ""] } else { ["", folder] };
        match bases.iter().filter_map(|base| joined(base, fixed)).find(|place| self.is_known(place)) {
            Some(_) if fixed.len() < path.len() && !self.is_matched_by(&path) => {}
            Some(place) => named.add(via, self.distance(&place)),
            None => {
                let ending = fixed.trim_start_matches(['.', '/']).trim_end_matches('/');
                named.add(via, self.endings.get(ending).copied());
                named.has_lost_path |= match kind(ending) {
                    Some(kind) => {
                        self.kinds.contains(kind) || (ending.contains('/') && !self.folders.is_empty())
                    }
                    None => {
                        !matches!(mention, Mention::Bare(_)) && !path.starts_with('/') && path.contains('/')
                    }
                };
            }
        }
    }

    /// What follows `blob` or the like in a URL of this repository or of a fork, starting with the branch.
    fn in_own_url<'u>(&self, url: &'u str) -> Option<&'u str> {
        let (host, path) =
            url.split_once(':')?.1.strip_prefix("//")?.split(['#', '?']).next()?.split_once('/')?;
        let mut after_each_part =
            path.match_indices('/').map(|(at, _)| (file_name(&path[..at]), &path[at + 1..]));
        let is_ours = |part: &str| self.repository_names.iter().any(|name| name.eq_ignore_ascii_case(part));
        after_each_part.find_map(|(part, rest)| {
            let rest = Some(rest.trim_start_matches("-/")).filter(|_| is_ours(part))?;
            let views = ["blob/", "tree/", "blame/", "raw/", "src/"];
            views.iter().find_map(|view| rest.strip_prefix(view)).or(host.starts_with("raw.").then_some(rest))
        })
    }

    fn is_known(&self, path: &str) -> bool {
        self.places.contains_key(path) || self.files.has(path) || self.files.has_folder(path)
    }

    /// Whether a `context` entry is a path that is gone.
    pub fn is_lost(&self, pattern: &str) -> bool {
        !pattern.contains(GLOB_SIGNS) && joined("", pattern).is_some_and(|path| !self.is_known(&path))
    }

    /// How many levels this place lies above a target; 0 for a target and what lies in one.
    pub fn distance(&self, place: &str) -> Option<usize> {
        let is_inside = self.folders.iter().any(|folder| lies_in(place, folder));
        if is_inside { Some(0) } else { self.places.get(place).copied() }
    }

    /// Whether a `context` entry or a pattern covers a target.
    pub fn is_matched_by(&self, pattern: &str) -> bool {
        // Compiling a pattern costs far more than comparing its fixed start.
        let fixed = joined("", pattern.split(GLOB_SIGNS).next().unwrap_or_default()).unwrap_or_default();
        let is_near = |path: &String| path.starts_with(&fixed) || fixed.starts_with(path);
        self.paths.iter().any(is_near)
            && named_scope(pattern).ok().flatten().is_some_and(|scope| {
                self.paths.iter().any(|path| scope.covers(path) || lies_in(&scope.written, path))
            })
    }

    pub fn is_cited_in(&self, text: &str) -> bool {
        citations(text).map(|cited| cited.trim_start_matches("../").trim_start_matches("./")).any(|cited| {
            self.folders.iter().any(|folder| lies_in(cited, folder))
                || (self.file_names.contains(file_name(cited))
                    && self.paths.iter().any(|path| names(cited, path)))
        })
    }
}

/// The endings of these places that no other tracked file or folder has.
fn distinctive_endings<'a>(places: &HashMap<&'a str, usize>, files: &Files) -> HashMap<&'a str, usize> {
    let endings = |place: &'a str| place.match_indices('/').map(move |(at, _)| &place[at + 1..]);
    let mut owners: HashMap<&str, Option<&str>> = HashMap::default();
    for place in places.keys() {
        for ending in endings(place) {
            owners.entry(ending).and_modify(|owner| *owner = None).or_insert(Some(place));
        }
    }
    let last_parts: HashSet<&str> = places.keys().map(|place| file_name(place)).collect();
    let mut last_folder = "";
    for file in &files.all {
        // Files of one folder follow each other, so its folders are looked at once.
        let folder = folder_of(file);
        let is_new = std::mem::replace(&mut last_folder, folder) != folder;
        let above = file.rmatch_indices('/').map(|(end, _)| &file[..end]).take_while(|_| is_new);
        for other in
            std::iter::once(file.as_str()).chain(above).filter(|other| last_parts.contains(file_name(other)))
        {
            for (at, _) in other.match_indices('/') {
                if let Some(owner) = owners.get_mut(&other[at + 1..]) {
                    owner.take_if(|owner| *owner != other);
                }
            }
        }
    }
    owners.into_iter().filter_map(|(ending, owner)| Some((ending, *places.get(owner?)?))).collect()
}

fn decoded(link: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(link).decode_utf8_lossy()
}

/// `rs` for `src/cache.rs`.
pub fn kind(path: &str) -> Option<&str> {
    file_name(path).rsplit_once('.').map(|(_, kind)| kind)
}
