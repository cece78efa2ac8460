//! Who committed some lines of a file.

use git2::Oid;

use super::open::Repo;
use crate::document::Author;
use crate::error::{Error, Result};

#[derive(Debug, Clone)]
pub struct Origin {
    pub commit: Oid,
    pub author: Author,
    pub time: Option<jiff::Timestamp>,
    /// The file's path in that commit.
    pub path: String,
}

impl Repo {
    /// The origin of each of `count` lines from `first`, as the file is on disk; None for a line
    /// that is not committed. `in_head` is the path that HEAD has it at.
    pub fn blame(
        &self,
        path: &str,
        in_head: &str,
        first: usize,
        count: usize,
    ) -> Result<Vec<Option<Origin>>> {
        let (range, contents) = (format!("-L{first},+{count}"), format!("--contents=./{path}"));
        let mut blame = vec![
            "-c",
            "core.quotePath=false",
            "blame",
            "--line-porcelain",
            "-w",
            "--ignore-revs-file=",
            &range,
        ];
        blame.extend((in_head != path).then_some(&*contents));
        let report = self.git(blame.into_iter().chain(["--", in_head]))?;
        let cut_off = self.cut_off_commits();
        let mut origins = Vec::new();
        let mut record: Vec<&str> = Vec::new();
        for line in report.split('\n') {
            let Some(content) = line.strip_prefix('\t') else {
                record.push(line);
                continue;
            };
            let field =
                |name: &str| record.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
            let commit = field("").split(' ').next().unwrap_or_default();
            if cut_off.contains(commit) && !content.trim().is_empty() {
                return Err(Error::new(format!(
                    "{path}: this shallow clone cannot tell who typed line {}",
                    first + origins.len()
                ))
                .hint("Run `git fetch --unshallow`, then the same command."));
            }
            let origin = || {
                let (author, time) = (
                    Author::person(field("author "), field("author-mail ")),
                    field("author-time ").parse().ok(),
                );
                let time = time.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
                Ok::<_, Error>(Origin {
                    commit: self.commit_id(commit)?,
                    author,
                    time,
                    path: field("filename ").to_owned(),
                })
            };
            origins.push(commit.bytes().any(|digit| digit != b'0').then(origin).transpose()?);
            record.clear();
        }
        Ok(origins)
    }
}
