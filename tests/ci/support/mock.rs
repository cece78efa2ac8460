//! The state behind the GitHub and GitLab mocks, and the server on loopback that shows it.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use super::{github, gitlab};

pub const TOKEN: &str = "token-of-the-job";
pub const BOT: &str = "panel[bot]";
/// `author`, `writer` and `colleague` have write access; `reader` may only read; `stranger` is no member.
pub const USERS: [&str; 8] =
    [BOT, "author", "writer", "reader", "stranger", "colleague", "app[bot]", "github-actions[bot]"];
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

#[derive(Default)]
pub struct Review {
    pub id: u64,
    pub user: &'static str,
    pub approves: bool,
    pub dismissed: bool,
    pub commit: String,
    pub body: String,
    /// It neither approves nor requests changes.
    pub is_comment: bool,
    pub edited: bool,
    /// The tick of the push that has dismissed it.
    pub outdated: Option<u64>,
}

pub struct Conversation {
    pub path: String,
    pub lines: [usize; 2],
    pub commit: String,
    pub comments: Vec<Comment>,
    pub resolver: Option<&'static str>,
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
    pub draft: bool,
    pub title: String,
    pub description: String,
    /// Whose token the job has.
    pub account: &'static str,
    pub conversations: Vec<Conversation>,
    /// GitLab's unpublished notes, each with its id.
    pub drafts: Vec<(u64, Value)>,
    /// The comments that have one.
    pub reactions: Vec<u64>,
    /// GitHub's rules for a branch, or GitLab's settings of the project.
    pub rules: Value,
    /// It takes no comment on any line, as for a very large diff.
    pub refuses_lines: bool,
    /// So many more writes are carried out. The answer to the last of them is lost, and so are later writes.
    pub writes_left: Option<usize>,
    pub page_size: usize,
    pub requests: usize,
    pub comments: Vec<Comment>,
    pub reviews: Vec<Review>,
    pub statuses: Vec<Status>,
    /// Each head that the pull request has had, with the tick at which it got it.
    pub versions: Vec<(u64, String)>,
    /// Answers that come before any other.
    pub interruptions: VecDeque<ResponseTemplate>,
    /// The next POST whose path has this word meets an outage.
    pub outage_at: Option<&'static str>,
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
        let comment = self.new_comment(user, body);
        self.comments.push(comment.clone());
        comment
    }

    pub fn new_comment(&mut self, user: &'static str, body: &str) -> Comment {
        Comment { id: self.tick(), user, body: body.to_owned(), edited: false }
    }

    pub fn start_conversation(
        &mut self,
        user: &'static str,
        commit: &str,
        path: &str,
        lines: [usize; 2],
        body: &str,
    ) {
        let (path, commit, comments) =
            (path.to_owned(), commit.to_owned(), vec![self.new_comment(user, body)]);
        self.conversations.push(Conversation { path, lines, commit, comments, resolver: None });
    }

    /// By the id of its first comment.
    pub fn conversation(&mut self, id: u64) -> &mut Conversation {
        self.conversations.iter_mut().find(|conversation| conversation.comments[0].id == id).unwrap()
    }

    pub fn reply(&mut self, user: &'static str, conversation: u64, body: &str) -> Comment {
        let comment = self.new_comment(user, body);
        self.conversation(conversation).comments.push(comment.clone());
        comment
    }

    pub fn git(&self, args: &[&str]) -> String {
        let mut git = std::process::Command::new("git");
        git.env_clear().env("PATH", std::env::var("PATH").unwrap()).arg("--git-dir").arg(&self.repository);
        String::from_utf8(git.args(args).output().unwrap().stdout).unwrap().trim_end().to_owned()
    }

    /// None unless git's own diff shows this new line; else its old number, if it has one.
    pub fn in_diff(&self, commit: &str, path: &str, line: usize) -> Option<Option<usize>> {
        let diff = self.git(&["diff", "--find-renames", &format!("{}...{commit}", self.base)]);
        let file = diff.split("diff --git ").find(|file| file.contains(&format!("\n+++ b/{path}\n")))?;
        let (mut old, mut new) = (0, 0);
        for text in file.lines().skip_while(|text| !text.starts_with("@@")).filter(|_| !self.refuses_lines) {
            let start = |word: usize| {
                text.split(' ').nth(word).unwrap()[1..].split(',').next().unwrap().parse().unwrap()
            };
            match text.chars().next() {
                Some('@') => (old, new) = (start(1), start(2)),
                Some('+') if new == line => return Some(None),
                Some(' ') if new == line => return Some(Some(old)),
                Some('+') => new += 1,
                Some('-') => old += 1,
                Some(' ') => (old, new) = (old + 1, new + 1),
                _ => {}
            }
        }
        None
    }

    /// All that the tool has posted, anywhere.
    pub fn own_texts(&self) -> Vec<String> {
        let inline = self.conversations.iter().flat_map(|conversation| &conversation.comments);
        let comments = self.comments.iter().chain(inline).map(|comment| (comment.user, &comment.body));
        let all = comments.chain(self.reviews.iter().map(|review| (review.user, &review.body)));
        all.filter(|(user, _)| user.ends_with("[bot]")).map(|(_, body)| body.clone()).collect()
    }

    /// One page of a list, with the `Link` header that both forges send.
    pub fn page(&self, request: &Request, items: impl Iterator<Item = Value>) -> ResponseTemplate {
        let number: usize = query(request, "page").map_or(1, |page| page.parse().unwrap());
        let mut rest = items.skip((number - 1) * self.page_size);
        let response = answer(200, rest.by_ref().take(self.page_size).collect());
        let link = format!("<{}?page={}>; rel=\"next\"", request.url.path(), number + 1);
        if rest.next().is_some() { response.insert_header("link", link) } else { response }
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
        let state = Arc::new(Mutex::new(State { account: BOT, page_size: PAGE, ..state }));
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
    if request.method == "POST"
        && state.outage_at.take_if(|word| request.url.path().contains(*word)).is_some()
    {
        return ResponseTemplate::new(502);
    }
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
    let path = ["/api/v3", "/api/v4"].iter().find_map(|root| path.strip_prefix(root)).unwrap_or(&path);
    let path: Vec<&str> = path.split('/').skip(1).collect();
    let is_query = path == ["graphql"] && !String::from_utf8_lossy(&request.body).contains("mutation");
    let is_write = request.method != "GET" && !is_query;
    state.requests += 1;
    if is_write && state.writes_left == Some(0) {
        return refuse(410, "Gone");
    }
    state.writes += usize::from(is_write);
    let response = match host {
        Host::GitHub => github::respond(state, &path, request),
        Host::GitLab => gitlab::respond(state, &path, request),
    };
    log_exchange(host, &path, request);
    state.writes_left = state.writes_left.map(|left| left - usize::from(is_write));
    if is_write && state.writes_left == Some(0) { refuse(410, "Gone") } else { response }
}

thread_local! {
    static LAST_ANSWER: RefCell<(u16, Value)> = RefCell::default();
}

/// For `.ci/check_mocks.py`, which compares the exchanges with the forges' own descriptions.
fn log_exchange(host: Host, path: &[&str], request: &Request) {
    let Some(file) = std::env::var_os("FORGE_EXCHANGES") else { return };
    let (status, answer) = LAST_ANSWER.take();
    let exchange = json!({
        "forge": if host == Host::GitHub { "github" } else { "gitlab" },
        "method": request.method.as_str(),
        "path": format!("/{}", path.join("/")),
        "query": request.url.query_pairs().map(|(key, _)| key).collect::<Vec<_>>(),
        "body": request.body_json::<Value>().unwrap_or_default(),
        "status": status,
        "answer": answer,
    });
    let mut file = std::fs::File::options().create(true).append(true).open(file).unwrap();
    file.write_all(format!("{exchange}\n").as_bytes()).unwrap();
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
    LAST_ANSWER.set((status, body.clone()));
    if status == 204 {
        ResponseTemplate::new(status)
    } else {
        ResponseTemplate::new(status).set_body_json(body)
    }
}

pub fn refuse(status: u16, message: &str) -> ResponseTemplate {
    answer(status, json!({ "message": message }))
}

pub fn query(request: &Request, name: &str) -> Option<String> {
    request.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}

pub fn user_id(login: &str) -> usize {
    let visitor = || login.strip_prefix("visitor-")?.parse::<usize>().ok().map(|number| 100 + number);
    USERS.iter().position(|user| *user == login).map(|place| place + 1).or_else(visitor).unwrap()
}

pub fn time(tick: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(1_800_000_000 + 10 * tick as i64).unwrap()
}
