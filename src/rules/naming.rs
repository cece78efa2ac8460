//! Which concern the user means.

use super::concerns::{Concerns, Raised};
use crate::error::{Error, Result};
use crate::text::one_line;

/// The fewest characters of an id that name it.
const SHORTEST: usize = 3;
const LISTED: usize = 20;

impl<'a> Concerns<'a> {
    /// By its id, or the start of one.
    pub fn named(&self, typed: &str) -> Result<&Raised<'a>> {
        let start = typed.trim_matches(['`', '#', ',', ':', ' ']).to_lowercase();
        let mut named =
            self.all().iter().filter(|concern| start.len() >= SHORTEST && concern.id.starts_with(&start));
        let typed = one_line(typed, 40);
        match (named.next(), named.next()) {
            (Some(concern), None) => Ok(concern),
            (None, _) => Err(self.with_choices(Error::not_found(format!("there is no concern `{typed}`")))),
            _ => Err(self.with_choices(Error::new(format!("`{typed}` starts the id of several concerns")))),
        }
    }

    /// The open concerns of the named one's group, that one first. It is an error if there are none.
    pub fn open_group(&self, typed: &str) -> Result<Vec<&Raised<'a>>> {
        let named = self.named(typed)?;
        let mut open: Vec<&Raised<'a>> = self.group_of(named).filter(|concern| concern.is_open()).collect();
        open.sort_by_key(|concern| concern.id != named.id);
        if open.is_empty() {
            return Err(
                self.with_choices(Error::new(format!("the concern {} is resolved already", named.id)))
            );
        }
        Ok(open)
    }

    fn with_choices(&self, error: Error) -> Error {
        let problems = self.open_problems();
        let open: Vec<&str> = problems.iter().take(LISTED).map(|problem| problem.lead.id.as_str()).collect();
        error.hint(if open.is_empty() {
            "No concern is open.".to_owned()
        } else {
            format!("Open are: {}.", open.join(", "))
        })
    }
}
