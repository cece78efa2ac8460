//! Who the user is, and which addresses are one person's.

use super::files::read_text;
use super::open::Repo;
use crate::document::Author;
use crate::error::{Error, Result};

const SET_IDENTITY: &str =
    "Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.";

impl Repo {
    /// Who git would record as a commit's author.
    pub fn identity(&self) -> Result<Author> {
        let config = self.config()?;
        let find = |role: &str, field: &str| {
            let variable = std::env::var(format!("GIT_{role}_{field}").to_uppercase()).ok();
            let configured = || {
                config
                    .get(&format!("{role}.{field}"))
                    .or(config.get(&format!("user.{field}")))
                    .map(str::to_owned)
            };
            variable.or_else(configured).filter(|value| !value.trim().is_empty())
        };
        let identity = |role: &str| match (find(role, "name"), find(role, "email")) {
            (Some(name), Some(email)) => Ok(Author::person(&name, &email)),
            // Git may still work one out from the system, and knows whether it may.
            _ => {
                let ident =
                    self.git(["var", &format!("GIT_{}_IDENT", role.to_uppercase())]).unwrap_or_default();
                let person = ident
                    .split_once(" <")
                    .and_then(|(name, rest)| Some(Author::person(name, rest.split_once('>')?.0)));
                person.ok_or_else(|| {
                    Error::new("git does not know who you are, so it could not commit").hint(SET_IDENTITY)
                })
            }
        };
        identity("committer")?;
        Ok(self.through_mailmap(identity("author")?))
    }

    pub fn has_mailmap(&self) -> bool {
        self.mailmap().is_some()
    }

    fn mailmap(&self) -> Option<&git2::Mailmap> {
        let load = || {
            let configured = self
                .config()
                .is_ok_and(|config| config.get("mailmap.file").or(config.get("mailmap.blob")).is_some());
            let ordinary = self.root.join(".mailmap").symlink_metadata().is_ok_and(|file| file.is_file());
            if configured {
                return self.git.mailmap().ok();
            }
            // Addresses are stored in lower case, and git compares them blind to case.
            let text = ordinary.then(|| read_text(&self.root.join(".mailmap")).ok()).flatten()?;
            let lowered = text
                .split_inclusive(['<', '>'])
                .map(|part| if part.ends_with('>') { part.to_lowercase() } else { part.to_owned() });
            git2::Mailmap::from_buffer(&lowered.collect::<String>()).ok()
        };
        self.mailmap.get_or_init(load).as_ref()
    }

    /// For someone of whom only the address is known.
    pub fn address_through_mailmap(&self, address: &str) -> String {
        self.through_mailmap(Author::person("", address)).email.unwrap_or_default()
    }

    pub fn through_mailmap(&self, author: Author) -> Author {
        let mapped = || {
            let signature =
                git2::Signature::new(&author.name, author.email.as_ref()?, &git2::Time::new(0, 0)).ok()?;
            let resolved = self.mailmap()?.resolve_signature(&signature).ok()?;
            Some(Author::person(resolved.name().ok()?, resolved.email().ok()?))
        };
        mapped().unwrap_or(author)
    }
}
