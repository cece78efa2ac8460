//! A vendor on loopback whose answers are scripted down to the byte.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use git_discuss::error::Result;
use git_discuss::providers::{Block, Completion, Environment, Models, Request, Settings, Signal};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub const KEY: &str = "test-key-0123456789";

#[derive(Clone)]
pub enum Step {
    /// One HTTP chunk, which the client reads on its own.
    Send(Vec<u8>),
    Wait(CancellationToken),
    Pause(std::time::Duration),
    /// Closes the connection in the middle of the body.
    HangUp,
}

#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: String,
    steps: Vec<Step>,
}

impl Answer {
    pub fn steps(steps: impl IntoIterator<Item = Step>) -> Self {
        Self { status: 200, headers: String::new(), steps: steps.into_iter().collect() }
    }

    pub fn ok(body: impl ToString) -> Self {
        Self::steps([send(body)])
    }

    pub fn status(status: u16, body: impl ToString) -> Self {
        Self { status, ..Self::ok(body) }
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::status(status, json!({"error": {"message": message}}))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    /// Spares a test the backoff.
    pub fn retry_at_once(self) -> Self {
        self.header("retry-after", "0")
    }
}

pub fn send(text: impl ToString) -> Step {
    Step::Send(text.to_string().into_bytes())
}

#[derive(Clone, Debug)]
pub struct Seen {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub struct Vendor {
    pub url: String,
    seen: watch::Sender<Vec<Seen>>,
}

impl Vendor {
    /// Gives the answers in order; the last repeats.
    pub async fn start(answers: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let vendor =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Default::default() };
        let (answers, seen) = (answers.into_iter().collect::<Arc<[_]>>(), vendor.seen.clone());
        tokio::spawn(async move {
            while let Ok((socket, _)) = listener.accept().await {
                tokio::spawn(serve(socket, answers.clone(), seen.clone()));
            }
        });
        vendor
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.borrow().clone()
    }

    pub async fn has_seen(&self, requests: usize) {
        self.seen.subscribe().wait_for(|seen| seen.len() >= requests).await.unwrap();
    }

    pub fn models(&self) -> Models {
        self.models_with(Settings::default())
    }

    /// With every provider pointed at this mock.
    pub fn models_with(&self, settings: Settings) -> Models {
        let (root, v1) = (self.url.as_str(), &format!("{}/v1", self.url));
        let bases = ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "AZURE_OPENAI_ENDPOINT", "OLLAMA_HOST"];
        let vendors = ["OPENAI", "ANTHROPIC", "GEMINI", "OPENROUTER", "AZURE_OPENAI", "OLLAMA"];
        let environment: Environment = (bases.map(|name| (name.to_owned(), root)).into_iter())
            .chain(["OPENAI_BASE_URL", "OPENROUTER_BASE_URL"].map(|name| (name.to_owned(), v1.as_str())))
            .chain(vendors.map(|name| (format!("{name}_API_KEY"), KEY)))
            .collect();
        Models::with_environment(settings, environment)
    }

    pub async fn ask(&self, model: &str) -> Result<Completion> {
        ask(&self.models(), model, &request()).await.0
    }
}

async fn serve(
    socket: TcpStream,
    answers: Arc<[Answer]>,
    seen: watch::Sender<Vec<Seen>>,
) -> std::io::Result<()> {
    socket.set_nodelay(true)?;
    let mut socket = BufReader::new(socket);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if socket.read_line(&mut head).await? == 0 {
            return Ok(());
        }
    }
    let fields = head.lines().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> =
        fields.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    socket.read_exact(&mut body).await?;
    let path = head.split(' ').nth(1).unwrap().to_owned();
    let mut index = 0;
    seen.send_modify(|seen| {
        index = seen.len().min(answers.len() - 1);
        seen.push(Seen { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() });
    });

    let Answer { status, headers, steps } = &answers[index];
    let head =
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ntransfer-encoding: chunked\r\n{headers}\r\n");
    socket.write_all(head.as_bytes()).await?;
    for step in steps {
        match step {
            Step::Send(bytes) if bytes.is_empty() => {}
            Step::Send(bytes) => {
                socket
                    .write_all(&[format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat())
                    .await?;
            }
            Step::Wait(token) => token.cancelled().await,
            Step::Pause(time) => tokio::time::sleep(*time).await,
            Step::HangUp => return Ok(()),
        }
    }
    socket.write_all(b"0\r\n\r\n").await
}

/// A proposal and an entry that are shared, an earlier reply, and a persona.
pub fn request() -> Request {
    Request {
        system: "Rules.".into(),
        blocks: vec![
            Block::user("Proposal."),
            Block::user("Entry."),
            Block::assistant("Earlier."),
            Block::user("Persona."),
        ],
        cache_marks: vec![2],
        effort: None,
        schema: Arc::new(json!({
            "type": "object",
            "properties": {
                "comment": {"type": "string", "maxLength": 200},
                "vote": {"type": ["string", "null"], "enum": ["READY", "CHANGES", null]},
            },
            "required": ["comment", "vote"],
            "additionalProperties": false,
        })),
    }
}

/// The outcome of one call, and all that it signalled.
pub async fn ask(models: &Models, model: &str, request: &Request) -> (Result<Completion>, Vec<Signal>) {
    let signals = Arc::new(Mutex::new(Vec::new()));
    let sink = signals.clone();
    let listener = Arc::new(move |signal| sink.lock().unwrap().push(signal));
    let outcome = models.complete(&model.parse().unwrap(), request, listener).await;
    (outcome, signals.lock().unwrap().clone())
}

#[track_caller]
pub fn assert_says(error: impl ToString, phrases: &[&str]) {
    let error = error.to_string();
    for phrase in phrases {
        assert!(error.contains(phrase), "no {phrase:?} in: {error}");
    }
}
