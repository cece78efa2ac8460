//! A mock OpenAI-compatible vendor on loopback, which answers each participant from its script.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use super::Scratch;

#[derive(Debug, Clone)]
pub struct Asked {
    pub participant: String,
    pub body: Value,
    /// All messages' text, in order.
    pub text: String,
}

#[derive(Default)]
struct Shared {
    scripts: HashMap<String, Vec<String>>,
    /// Comes before the scripts, where it gives a reply for the request's text.
    answer: Option<fn(&str) -> Option<Value>>,
    requests: Vec<Asked>,
    /// Between the pieces of a streamed reply.
    pause: Duration,
}

#[derive(Clone)]
pub struct Vendor(Arc<Mutex<Shared>>);

impl Vendor {
    pub fn start(scratch: &mut Scratch) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        scratch.set_env("OPENAI_BASE_URL", &format!("http://{}/v1", listener.local_addr().unwrap()));
        let vendor = Self(Arc::default());
        let server = vendor.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.serve(stream));
            }
        });
        vendor
    }

    /// This participant's replies from now on, in order. The last repeats. A JSON string is sent as bare text.
    pub fn script(&self, participant: &str, replies: &[Value]) {
        let texts = replies.iter().map(|reply| reply.as_str().map_or(reply.to_string(), str::to_owned));
        self.0.lock().unwrap().scripts.insert(participant.to_owned(), texts.collect());
    }

    pub fn answer_with(&self, answer: fn(&str) -> Option<Value>) {
        self.0.lock().unwrap().answer = Some(answer);
    }

    pub fn slow_down(&self, pause: Duration) {
        self.0.lock().unwrap().pause = pause;
    }

    pub fn requests(&self) -> Vec<Asked> {
        self.0.lock().unwrap().requests.clone()
    }

    pub fn asked(&self, participant: &str) -> Vec<Asked> {
        self.requests().into_iter().filter(|asked| asked.participant == participant).collect()
    }

    fn serve(&self, mut stream: TcpStream) -> std::io::Result<()> {
        let mut reader = BufReader::new(stream.try_clone()?);
        let headers: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = headers
            .iter()
            .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let body: Value = serde_json::from_reader(reader.take(length.unwrap_or(0)))?;
        let tokens = body["messages"].to_string().len() / 4;
        let (reply, pause) = self.reply_to(body);
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nConnection: close\r\n\r\n")?;
        for piece in reply.split_inclusive(' ') {
            std::thread::sleep(pause);
            stream.write_all(
                format!("data: {}\n\n", json!({"choices": [{"delta": {"content": piece}}]})).as_bytes(),
            )?;
        }
        let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": {"prompt_tokens": tokens, "completion_tokens": 20}});
        stream.write_all(format!("data: {end}\n\ndata: [DONE]\n\n").as_bytes())
    }

    fn reply_to(&self, body: Value) -> (String, Duration) {
        let parts =
            body["messages"].as_array().into_iter().flatten().flat_map(|message| match &message["content"] {
                Value::Array(parts) => parts.iter().map(|part| &part["text"]).collect(),
                text => vec![text],
            });
        let text = parts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n");
        let participant =
            text.rsplit("Your name in the thread is ").next().unwrap().split('.').next().unwrap().to_owned();
        let mut shared = self.0.lock().unwrap();
        let answered = shared.answer.and_then(|answer| answer(&text));
        let reply = match shared.scripts.get_mut(&participant) {
            _ if let Some(reply) = answered => reply.to_string(),
            Some(script) if script.len() > 1 => script.remove(0),
            Some(script) => script[0].clone(),
            None => json!({"comment": format!("Remark by {participant}."), "vote": "READY"}).to_string(),
        };
        shared.requests.push(Asked { participant, body, text });
        (reply, shared.pause)
    }
}
