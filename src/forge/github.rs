//! GitHub and GitHub Enterprise Server.

use reqwest::Method;
use serde_json::json;

use super::http::Http;
use super::job::Job;
use super::rest::{Dialect, Rest};
use crate::error::{Error, Result};

const TOKEN_HINT: &str = "The token needs `contents: write`, `pull-requests: write` and `statuses: write`.";

pub struct GitHub {
    graphql_url: String,
}

pub fn connect(job: &Job, token: &str) -> Result<Rest<GitHub>> {
    // No `X-GitHub-Api-Version`: an Enterprise Server refuses versions newer than itself, and the
    // fields read here are the same in each.
    let headers = [("authorization", &*format!("Bearer {token}")), ("accept", "application/vnd.github+json")];
    // An Enterprise Server has REST under /api/v3 and GraphQL at /api/graphql.
    let graphql_url = format!("{}/graphql", job.api_url.trim_end_matches("/v3"));
    Ok(Rest::new(Http::new(&headers, TOKEN_HINT)?, GitHub { graphql_url }, job))
}

impl Dialect for GitHub {
    const PAGING: &str = "per_page=100";
    const STATUS_ORDER: &str = "";
    const CHANGES_REQUESTED: &str = "CHANGES_REQUESTED";

    /// REST's `/user` refuses the job's own token and those of apps.
    fn own_login(&self, http: &Http) -> Result<String> {
        let answer =
            http.write(Method::POST, &self.graphql_url, &json!({ "query": "{ viewer { login } }" }))?;
        let login = answer["data"]["viewer"]["login"].as_str().map(str::to_owned);
        login.ok_or_else(|| {
            Error::new(format!("GitHub did not name the token's user: {answer}")).hint(TOKEN_HINT)
        })
    }
}
