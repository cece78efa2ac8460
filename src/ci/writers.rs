//! The forge's users: who may write, and who each is in a thread.

use std::collections::BTreeMap;

use super::record::Record;
use crate::document::Author;
use crate::error::Result;
use crate::forge::{Forge, User};

/// Asks the forge once for each user.
pub struct Writers<'a> {
    forge: &'a dyn Forge,
    known: BTreeMap<i64, bool>,
}

impl<'a> Writers<'a> {
    pub fn new(forge: &'a dyn Forge) -> Self {
        Self { forge, known: BTreeMap::new() }
    }

    pub fn include(&mut self, user: &User) -> Result<bool> {
        if !self.known.contains_key(&user.id) {
            // A negative id is a deleted account, whose name may be another's.
            self.known.insert(user.id, user.id >= 0 && self.forge.can_write(user)?);
        }
        Ok(self.known[&user.id])
    }

    /// How many of those asked about have no write access.
    pub fn outsiders(&self) -> usize {
        self.known.values().filter(|can_write| !**can_write).count()
    }
}

/// The base's `people`. An author who has voted keeps the address of that vote, since under another
/// it would pass for the vote of a second person.
pub fn listed(people: &BTreeMap<String, String>, record: &Record, author: &User) -> BTreeMap<String, String> {
    let is_author = |login: &str| login.eq_ignore_ascii_case(&author.login);
    let threads = record.threads.values().flat_map(BTreeMap::values);
    let entries = threads.flat_map(|thread| &thread.entries).map(|kept| &kept.0);
    let mut votes = entries.filter(|entry| entry.vote.is_some() && is_author(&entry.author.name));
    let mut listed = people.clone();
    if let Some(address) = votes.find_map(|vote| vote.author.email.clone()) {
        listed.retain(|login, _| !is_author(login));
        listed.insert(author.login.clone(), address);
    }
    listed
}

#[derive(Clone, Copy)]
pub struct Addresses<'a> {
    /// The forge's.
    pub host: &'a str,
    /// Those that the base gives, by login.
    pub listed: &'a BTreeMap<String, String>,
}

impl Addresses<'_> {
    /// Unless they are listed, by id, which unlike a login cannot be changed or passed on.
    pub fn person(self, user: &User) -> Author {
        let listed = self.listed.iter().find(|(login, _)| login.eq_ignore_ascii_case(&user.login));
        let unlisted = || format!("{}@users.noreply.{}", user.id, self.host);
        Author::person(&user.login, &listed.map_or_else(unlisted, |(_, address)| address.clone()))
    }
}
