//! The tracked files, among which a record's names for code and for other records are looked up.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::document::record::place;
use crate::error::Result;
use crate::repo::{Repo, Snapshot, is_markdown};
use crate::text::path::{folder_of, joined};

pub struct Files {
    /// In the order of their bytes.
    pub all: Vec<String>,
    by_number: OnceLock<HashMap<u32, Vec<usize>>>,
}

impl Files {
    pub fn of(repo: &Repo) -> Result<Self> {
        Ok(Self { all: repo.tracked_files(|_| true)?, by_number: OnceLock::new() })
    }

    pub fn in_commit(snapshot: &Snapshot<'_>) -> Self {
        Self { all: snapshot.all_files().to_vec(), by_number: OnceLock::new() }
    }

    pub fn has(&self, path: &str) -> bool {
        self.all.binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        !self.under(path).is_empty()
    }

    /// The files in a folder and below it.
    pub fn under(&self, folder: &str) -> &[String] {
        let prefix = format!("{folder}/");
        let rest = &self.all[self.all.partition_point(|file| *file < prefix)..];
        &rest[..rest.partition_point(|file| file.starts_with(&prefix))]
    }

    /// The record that the one at `from` means by a link's destination, or by a name such as "ADR 7".
    pub fn called(&self, name: &str, from: &str) -> Option<String> {
        let name = percent_encoding::percent_decode_str(name.split('#').next()?).decode_utf8().ok()?;
        let folder = folder_of(from);
        let places = [folder, ""].into_iter().filter_map(|base| joined(base, &name));
        let mut files = places.flat_map(|place| [format!("{place}/README.md"), format!("{place}.md"), place]);
        files.find(|file| self.has(file)).or_else(|| {
            let digits =
                name.rsplit('/').next()?.split(|c: char| !c.is_ascii_digit()).find(|run| !run.is_empty());
            self.numbered(digits?.parse().ok()?, from).filter(|_| !name.contains("://"))
        })
    }

    /// The record with this number that lies nearest to `from`, below the same top folder.
    fn numbered(&self, number: u32, from: &str) -> Option<String> {
        let by_number = self.by_number.get_or_init(|| {
            let mut by_number: HashMap<u32, Vec<usize>> = HashMap::new();
            for (index, file) in self.all.iter().enumerate().filter(|(_, file)| is_markdown(file)) {
                if let Some(number) = place::number(file) {
                    by_number.entry(number).or_default().push(index);
                }
            }
            by_number
        });
        let shared =
            |file: &&String| file.split('/').zip(from.split('/')).take_while(|(a, b)| a == b).count();
        let others =
            by_number.get(&number)?.iter().map(|index| &self.all[*index]).filter(|file| *file != from);
        others.filter(|file| shared(file) > 0 || !from.contains('/')).max_by_key(shared).cloned()
    }
}

/// The one among `files` that a reviewer means by a path that has moved, a file's name, or "ADR-7".
pub fn decision_called(name: &str, files: &[String]) -> Option<String> {
    let only = |is_meant: &dyn Fn(&str) -> bool| {
        let mut meant = files.iter().filter(|file| is_markdown(file) && is_meant(file));
        meant.next().filter(|_| meant.next().is_none()).cloned()
    };
    if is_markdown(name) {
        return only(&|file| place::own_name(file) == place::own_name(name));
    }
    let number = place::number(name)?;
    only(&|file| place::number(file) == Some(number) && place::is_record(file, None))
}
