//! A running `git discuss web`, and plain HTTP to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{BINARY, Scratch, wait_until};

pub struct Served {
    process: Child,
    /// As it was printed.
    pub link: String,
    /// With its port.
    pub host: String,
    pub secret: String,
    /// The rest of the link.
    pub page: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Served {
    pub fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        let mut command = scratch.command(BINARY, &[&["web"], flags].concat());
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("it starts").unwrap();
        let parts: Vec<String> = link.splitn(5, '/').skip(2).map(str::to_owned).collect();
        let [host, secret, page] = parts.try_into().unwrap();
        Self { process, link, host, secret, page }
    }

    /// With a stand-in for the browser. Returns the link that this is started with.
    pub fn opening(scratch: &Scratch) -> (Self, String) {
        let opened = scratch.home().join("opened");
        for opener in ["xdg-open", "open"] {
            let program = scratch.home().join("bin").join(opener).display().to_string();
            scratch
                .script(&program, &format!("printf %s \"$1\" > {0}.new && mv {0}.new {0}", opened.display()));
        }
        let served = Self::start(scratch, &["--port", "0"]);
        wait_until("the browser is started", || opened.exists());
        (served, std::fs::read_to_string(opened).unwrap())
    }

    /// On any port, with the page of this discussion.
    pub fn showing(scratch: &Scratch, path: &str) -> Self {
        Self::start(scratch, &[path, "--no-open", "--port", "0"])
    }

    /// Of a file of its site.
    pub fn url(&self, name: &str) -> String {
        format!("http://{}/{}/{name}", self.host, self.secret)
    }

    /// `head` is the request's line and headers.
    pub fn send(&self, head: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let length = body.len();
        // A server that refuses need not read it all.
        let _ = write!(stream, "{head}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}");
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    pub fn get(&self, name: &str) -> Reply {
        self.send(&format!("GET /{}/{name} HTTP/1.1\r\nHost: {}", self.secret, self.host), "")
    }

    pub fn post(&self, form: &Value) -> Reply {
        let Self { secret, page, host, .. } = self;
        self.send(&format!("POST /{secret}/act?{page} HTTP/1.1\r\nHost: {host}"), &form.to_string())
    }

    /// Sends a form, and waits for its job to end.
    #[track_caller]
    pub fn act(&self, form: &Value) -> Value {
        assert_eq!(self.post(form).status, 200);
        let mut ended = None;
        wait_until("the job ends", || {
            let state: Value = serde_json::from_str(&self.get(&format!("state?{}", self.page)).body).unwrap();
            let mut jobs = state["jobs"].as_array().unwrap().iter();
            ended = jobs.find(|job| job["key"] == form["key"] && job["voices"].is_null()).cloned();
            ended.is_some()
        });
        ended.unwrap()
    }

    /// Ctrl-C. Returns the exit code.
    pub fn interrupt(&mut self, scratch: &Scratch) -> Option<i32> {
        scratch.exec("sh", &["-c", &format!("kill -INT {}", self.process.id())], "");
        self.process.wait().unwrap().code()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
