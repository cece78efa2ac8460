//! Headless Firefox from PATH, driven over its Marionette port on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::tab::{Key, OTHER_HOST, Tab};

/// Any free port, and no look-up of any host.
const SETTINGS: &str = r#"user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("dom.security.https_first", false);
user_pref("network.manage-offline-status", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    process: Child,
    port: BufReader<TcpStream>,
}

impl Firefox {
    pub fn start(profile: &Path) -> Self {
        std::fs::create_dir_all(profile).unwrap();
        let local = format!("user_pref(\"network.dns.localDomains\", \"{OTHER_HOST}\");\n");
        std::fs::write(profile.join("user.js"), SETTINGS.to_owned() + &local).unwrap();
        let program = which::which("firefox-esr").or(which::which("firefox")).expect("Firefox is on PATH");
        let mut process = Command::new(program)
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile)
            .env("HOME", profile)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = log.find_map(|line| line.split_once("Listening on port ")?.1.trim().parse::<u16>().ok());
        std::thread::spawn(move || log.for_each(drop));
        let port = BufReader::new(TcpStream::connect(("127.0.0.1", port.expect("Firefox runs"))).unwrap());
        let mut browser = Self { process, port };
        browser.receive();
        browser.call("WebDriver:NewSession", json!({}));
        browser
    }

    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.port.read_until(b':', &mut length).unwrap();
        let length: u64 = String::from_utf8(length).unwrap().trim_end_matches(':').parse().unwrap();
        serde_json::from_reader(self.port.by_ref().take(length)).unwrap()
    }

    fn send(&mut self, command: &str, parameters: Value) -> std::io::Result<()> {
        let message = json!([0, 1, command, parameters]).to_string();
        self.port.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes())
    }

    fn call(&mut self, command: &str, parameters: Value) -> Value {
        self.send(command, parameters).unwrap();
        self.receive()[3]["value"].clone()
    }
}

impl Tab for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, script: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": format!("return ({script})"), "args": []}))
    }

    /// By WebDriver's characters for them.
    fn press(&mut self, key: Key) {
        self.type_text(match key {
            Key::Tab => "\u{e004}",
            Key::Enter => "\u{e006}",
            Key::Space => " ",
            Key::Escape => "\u{e00c}",
        });
    }

    fn narrow(&mut self) {
        self.call("WebDriver:SetWindowRect", json!({"width": 360, "height": 740}));
    }

    fn type_text(&mut self, text: &str) {
        let stroke = |key: char| ["keyDown", "keyUp"].map(|half| json!({"type": half, "value": key}));
        let strokes: Vec<Value> = text.chars().flat_map(stroke).collect();
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}),
        );
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        if self.send("Marionette:Quit", json!({})).is_err() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}
