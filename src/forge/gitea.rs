//! Gitea and Forgejo.

use super::http::Http;
use super::job::Job;
use super::pull::User;
use super::rest::{Dialect, Rest};
use crate::error::Result;

const TOKEN_HINT: &str = "The token needs the scopes write:repository, write:issue and read:user, and its \
    account must administer the repository: Gitea tells nobody else who has write access.";

pub struct Gitea {
    user_url: String,
}

pub fn connect(job: &Job, token: &str) -> Result<Rest<Gitea>> {
    let http = Http::new(&[("authorization", &format!("token {token}"))], TOKEN_HINT)?;
    Ok(Rest::new(http, Gitea { user_url: format!("{}/user", job.api_url) }, job))
}

impl Dialect for Gitea {
    const PAGING: &str = "limit=50";
    // The default order is by the second of creation, with ties in any order.
    const STATUS_ORDER: &str = "?sort=leastindex";
    const CHANGES_REQUESTED: &str = "REQUEST_CHANGES";

    fn own_login(&self, http: &Http) -> Result<String> {
        Ok(http.get::<User>(&self.user_url)?.login)
    }
}
