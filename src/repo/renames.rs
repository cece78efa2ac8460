//! The names that files had before, and those that the repository itself goes by.

use std::collections::BTreeSet;

use super::open::Repo;
use super::program::literal;
use crate::error::Result;

/// They are arguments of one command line.
const MOST_PATHS: usize = 200;
const MOST_COMMITS: usize = 700;

impl Repo {
    /// Every earlier path of these files, and of the files in these folders.
    pub fn former_names(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut former = BTreeSet::new();
        let mut wanted: Vec<String> = paths.iter().filter(|path| !path.is_empty()).cloned().collect();
        let mut starts: Vec<String> = self.commit_id("HEAD").iter().map(ToString::to_string).collect();
        // Each round goes one rename further back, from the commits that made the last ones.
        while !wanted.is_empty() && !starts.is_empty() {
            wanted.truncate(MOST_PATHS);
            let is_wanted = |new: &str| wanted.iter().any(|path| std::path::Path::new(new).starts_with(path));
            let mut renames = self.renames_touching(&wanted, &starts)?;
            renames.retain(|rename| is_wanted(&rename.new) && former.insert(rename.old.clone()));
            starts = renames.iter().take(MOST_PATHS).map(|rename| format!("{}^", rename.commit)).collect();
            wanted = renames.into_iter().map(|rename| rename.old).collect();
        }
        Ok(former.into_iter().collect())
    }

    /// All renames of the commits that added one of these paths. Looking for renames is slow, so
    /// those commits are found first.
    fn renames_touching(&self, paths: &[String], starts: &[String]) -> Result<Vec<Rename>> {
        let log = |options: &str| {
            let all = format!("-c log.follow=false log --format=%H --no-show-signature --no-color {options}");
            all.split(' ').map(str::to_owned).collect::<Vec<_>>().into_iter()
        };
        let pathspecs = paths.iter().map(|path| literal(path));
        let walk = log("--no-merges --no-renames --diff-filter=A").chain(starts.iter().cloned());
        let adding = self.git(walk.chain(["--".to_owned()]).chain(pathspecs))?;
        if adding.is_empty() {
            return Ok(Vec::new());
        }
        let adding = adding.lines().take(MOST_COMMITS).map(str::to_owned);
        let listing =
            self.git(log("-z --no-walk --find-renames --diff-filter=R --name-status").chain(adding))?;
        let mut fields = listing.split('\0');
        let mut commit = "";
        let mut renames = Vec::new();
        while let Some(field) = fields.next().map(str::trim) {
            if !field.starts_with('R') {
                commit = field;
            } else if let Some((old, new)) = fields.next().zip(fields.next()) {
                renames.push(Rename { commit: commit.to_owned(), old: old.to_owned(), new: new.to_owned() });
            }
        }
        Ok(renames)
    }

    /// The last part of each remote's URL, and the name of the work tree's folder.
    pub fn names(&self) -> Vec<String> {
        let remotes = self.git.remotes().ok();
        let url_of =
            |remote: &str| Some(self.config().ok()?.get(&format!("remote.{remote}.url"))?.to_owned());
        let urls = remotes.iter().flat_map(|remotes| remotes.iter().flatten()).filter_map(url_of);
        let last_part = |place: String| {
            let place = place.trim_end_matches(['/', '\\']);
            Some(place.rsplit(['/', '\\', ':']).next()?.trim_end_matches(".git").to_owned())
        };
        urls.chain([self.root.to_string_lossy().into_owned()]).filter_map(last_part).collect()
    }
}

struct Rename {
    commit: String,
    old: String,
    new: String,
}
