//! A bare MCP client, which fails on any line of stdout that is not JSON-RPC.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, wait_until};

pub const STATELESS: &str = "2026-07-28";

pub struct Client {
    pub server: Child,
    lines: Receiver<String>,
    /// What has arrived beside the awaited responses.
    pub others: Vec<Value>,
    is_stateless: bool,
    requests: u64,
}

impl Client {
    /// On the stateless revision, which has no handshake.
    pub fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        let mut command = scratch.command(BINARY, &[&["mcp"], flags].concat());
        let mut server =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let ((sender, lines), stdout) = (channel(), BufReader::new(server.stdout.take().unwrap()));
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { server, lines, others: Vec::new(), is_stateless: true, requests: 0 }
    }

    /// Opens as clients of earlier revisions do, and returns the server's answer.
    pub fn initialize(&mut self, version: &str) -> Value {
        self.is_stateless = false;
        let hello = json!({"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "Tester", "version": "1"}});
        let answer = self.request("initialize", hello);
        self.notify("notifications/initialized", json!({}));
        answer["result"].clone()
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Returns the request's id, which is its progress token too.
    pub fn send(&mut self, method: &str, mut params: Value) -> u64 {
        self.requests += 1;
        params["_meta"] = json!({"progressToken": self.requests});
        if self.is_stateless {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = STATELESS.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}).to_string(),
        );
        self.requests
    }

    #[track_caller]
    pub fn response(&mut self, id: u64) -> Value {
        loop {
            if let Some(place) = self.others.iter().position(|message| message["id"] == id) {
                return self.others.remove(place);
            }
            let line = self.lines.recv_timeout(Duration::from_secs(60)).expect("no response");
            self.others.push(parse(&line));
        }
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.response(id)
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The value of a call that must have succeeded.
    #[track_caller]
    pub fn value(&mut self, id: u64) -> Value {
        let response = self.response(id);
        assert_eq!(response["result"]["isError"], false, "{response:#}");
        response["result"]["structuredContent"].clone()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let id = self.begin(tool, arguments);
        self.value(id)
    }

    /// Expects a tool error with this text, and returns all of its text.
    #[track_caller]
    pub fn refuses(&mut self, tool: &str, arguments: Value, cause: &str) -> String {
        let id = self.begin(tool, arguments);
        let response = self.response(id);
        let text = response["result"]["content"][0]["text"].as_str().unwrap_or_default();
        assert!(
            response["result"]["isError"] == true && text.contains(cause),
            "should name `{cause}`: {response:#}"
        );
        text.to_owned()
    }

    /// Waits for the server to exit, reads what it has left, and returns its exit code.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        wait_until("the server exits", || self.server.try_wait().unwrap().is_some());
        self.others.extend(self.lines.iter().map(|line| parse(&line)));
        self.server.wait().unwrap().code()
    }

    #[track_caller]
    pub fn hang_up(&mut self) {
        drop(self.server.stdin.take());
        assert_eq!(self.exit_code(), Some(0));
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
    }
}

fn parse(line: &str) -> Value {
    let message: Value = serde_json::from_str(line).unwrap_or_else(|_| panic!("not JSON on stdout: {line}"));
    assert_eq!(message["jsonrpc"], "2.0", "{line}");
    message
}
