//! The state behind the GitHub and GitLab mocks, and the server on loopback that shows it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{github, gitlab};

pub const TOKEN: &str = "token-of-the-job";
pub const BOT: &str = "panel[bot]";
/// `author` and `writer` have write access; `reader` may only read; `stranger` is no member.
pub const USERS: [&str; 5] = [BOT, "author", "writer", "reader", "stranger"];
/// Far below the forges' own, so that the tests cross page boundaries.
const PAGE: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Host {
    GitHub,
    GitLab,
}

#[derive(Clone)]
pub struct Comment {
    pub id: u64,
    pub user: &'static str,
    pub body: String,
    pub edited: bool,
}

pub struct Review {
    pub id: u64,
    pub user: &'static str,
    pub approves: bool,
    pub dismissed: bool,
    pub commit: String,
}

#[derive(Clone)]
pub struct Status {
    pub id: u64,
    pub user: &'static str,
    pub commit: String,
    pub context: String,
    pub state: String,
    pub description: String,
}

#[derive(Default)]
pub struct State {
    pub repository: PathBuf,
    pub number: u64,
    pub author: &'static str,
    pub base: &'static str,
    pub fork: bool,
    pub closed: bool,
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub statuses: Vec<Status>,
    /// Each head that the pull request has had, with the tick at which it got it.
    pub versions: Vec<(u64, String)>,
    /// Answers that come before any other.
    pub interruptions: VecDeque<ResponseTemplate>,
    /// How many requests changed something.
    pub writes: usize,
    /// What the model vendor was asked.
    pub prompts: Vec<String>,
    ticks: u64,
}

impl State {
    /// A new id, which is also the time: see `time`.
    pub fn tick(&mut self) -> u64 {
        self.ticks += 1;
        self.ticks
    }

    pub fn post_comment(&mut self, user: &'static str, body: &str) -> Comment {
        let comment = Comment { id: self.tick(), user, body: body.to_owned(), edited: false };
        self.comments.push(comment.clone());
        comment
    }

    pub fn edit_comment(&mut self, id: u64, body: &str) -> Comment {
        let comment = self.comments.iter_mut().find(|comment| comment.id == id).unwrap();
        (comment.body, comment.edited) = (body.to_owned(), true);
        comment.clone()
    }

    /// `None` for a commit that the repository does not have.
    pub fn post_status(&mut self, user: &'static str, commit: &str, fields: [&Value; 3]) -> Option<Status> {
        git2::Repository::open(&self.repository).unwrap().revparse_single(commit).ok()?;
        let [context, state, description] = fields.map(|field| field.as_str().unwrap().to_owned());
        let status = Status { id: self.tick(), user, commit: commit.to_owned(), context, state, description };
        self.statuses.push(status.clone());
        Some(status)
    }
}

pub struct Server {
    state: Arc<Mutex<State>>,
    server: MockServer,
}

impl Server {
    pub fn start(host: Host, repository: PathBuf) -> Self {
        let state = State { repository, number: 7, author: "author", base: "main", ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let respond = move |request: &Request| respond(host, &mut shared.lock().unwrap(), request);
        let server =
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                let server = MockServer::builder().start().await;
                Mock::given(wiremock::matchers::any()).respond_with(respond).mount(&server).await;
                server
            });
        Self { state, server }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn url(&self) -> String {
        self.server.uri()
    }
}

fn respond(host: Host, state: &mut State, request: &Request) -> ResponseTemplate {
    if request.url.path() == "/v1/chat/completions" {
        state.prompts.push(String::from_utf8_lossy(&request.body).into_owned());
        return model_reply();
    }
    if let Some(interruption) = state.interruptions.pop_front() {
        return interruption;
    }
    if request.headers.get("authorization").is_none_or(|value| *value != format!("Bearer {TOKEN}")) {
        return refuse(401, "Bad credentials");
    }
    let path = percent_encoding::percent_decode_str(request.url.path()).decode_utf8_lossy().into_owned();
    let path: Vec<&str> = path.split('/').skip(1).collect();
    state.writes += usize::from(request.method != "GET" && path != ["graphql"]);
    match host {
        Host::GitHub => github::respond(state, &path, request),
        Host::GitLab => gitlab::respond(state, &path, request),
    }
}

/// A streamed chat completion that votes READY and uses 100,000 tokens.
fn model_reply() -> ResponseTemplate {
    let content = json!({ "comment": "Sound.", "vote": "READY" }).to_string();
    let text =
        json!({ "choices": [{ "index": 0, "delta": { "content": content }, "finish_reason": "stop" }] });
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 99_000, "completion_tokens": 1_000 } });
    let stream = format!("data: {text}\n\ndata: {usage}\n\ndata: [DONE]\n\n");
    ResponseTemplate::new(200).set_body_raw(stream, "text/event-stream")
}

pub fn answer(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body)
}

pub fn refuse(status: u16, message: &str) -> ResponseTemplate {
    answer(status, json!({ "message": message }))
}

pub fn query(request: &Request, name: &str) -> Option<String> {
    request.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// One page of a list, with the `Link` header that both forges send.
pub fn page(request: &Request, items: impl Iterator<Item = Value>) -> ResponseTemplate {
    let number: usize = query(request, "page").map_or(1, |page| page.parse().unwrap());
    let mut rest = items.skip((number - 1) * PAGE);
    let response = answer(200, rest.by_ref().take(PAGE).collect());
    let link = format!("<{}?page={}>; rel=\"next\"", request.url.path(), number + 1);
    if rest.next().is_some() { response.insert_header("link", link) } else { response }
}

pub fn user_id(login: &str) -> usize {
    USERS.iter().position(|user| *user == login).unwrap() + 1
}

pub fn time(tick: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(1_800_000_000 + 10 * tick as i64).unwrap()
}
