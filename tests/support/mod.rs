//! A scratch home with one repository, and an environment that reaches nothing outside it.
#![allow(dead_code, reason = "each test crate uses its own part")]

pub mod vendor;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const DOC: &str = "docs/cache.md";
pub const PROPOSAL: &str =
    "# Cache API responses\n\nKeep each response for sixty seconds.\n\n## Rollout\n\nAll at once.\n";
pub const PANEL: [&str; 3] = ["ann", "bob", "cyd"];
pub const BINARY: &str = env!("CARGO_BIN_EXE_git-discuss");

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Debug)]
pub struct ProgramCall {
    pub name: String,
    pub stdin: String,
    pub callout: String,
}

pub struct Scratch {
    home: tempfile::TempDir,
    /// Where commands run.
    pub repo: PathBuf,
    pub env: BTreeMap<String, String>,
}

impl Scratch {
    pub fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap();
        ["bin", "plans", "calls"].iter().for_each(|folder| fs::create_dir(root.join(folder)).unwrap());
        link(Path::new(BINARY), &root.join("bin/git-discuss"));
        link(&which::which("git").unwrap(), &root.join("bin/git"));
        let config = "[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n";
        fs::write(root.join(".gitconfig"), config).unwrap();
        let (home_text, path) = (root.display().to_string(), format!("{}/bin:/usr/bin:/bin", root.display()));
        let env = [
            ("HOME", home_text.as_str()),
            ("PATH", &path),
            ("LANG", "C.UTF-8"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_EDITOR", "true"),
            // Nothing listens on port 1, so a test that starts no vendor reaches none.
            ("GIT_DISCUSS_MODEL", "openai:mock"),
            ("OPENAI_BASE_URL", "http://127.0.0.1:1/v1"),
        ];
        let mut scratch =
            Self { home, repo: root, env: env.map(|(key, value)| (key.to_owned(), value.to_owned())).into() };
        scratch.init("repo", &[]);
        scratch
    }

    pub fn home(&self) -> PathBuf {
        self.home.path().canonicalize().unwrap()
    }

    /// Creates a repository with one commit, and works in it from now on.
    pub fn init(&mut self, name: &str, flags: &[&str]) {
        self.enter(name);
        fs::create_dir(&self.repo).unwrap();
        self.git(&[&["init", "-q"], flags].concat());
        self.commit("README.md", "# Scratch\n");
    }

    /// Works in this folder of the home from now on.
    pub fn enter(&mut self, name: &str) {
        self.repo = self.home().join(name);
    }

    pub fn set_env(&mut self, key: &str, value: &str) {
        self.env.insert(key.to_owned(), value.to_owned());
    }

    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(args).current_dir(&self.repo).env_clear().envs(&self.env).stdin(Stdio::null());
        command
    }

    pub fn exec(&self, program: &str, args: &[&str], stdin: &str) -> Run {
        let mut child = self
            .command(program, args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, stdin) = (child.stdin.take().unwrap(), stdin.to_owned());
        let feeder = std::thread::spawn(move || input.write_all(stdin.as_bytes()));
        let output = child.wait_with_output().unwrap();
        drop(feeder.join());
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        let run = self.exec("git", args, "");
        assert_eq!(run.code, 0, "git {args:?}: {run:#?}");
        run.stdout.trim().to_owned()
    }

    /// Runs `git discuss ARGS`, and expects this exit code.
    #[track_caller]
    pub fn exits(&self, code: i32, args: &[&str]) -> Run {
        let run = self.exec(BINARY, args, "");
        assert_eq!(run.code, code, "git discuss {args:?}:\n{}{}", run.stdout, run.stderr);
        run
    }

    /// Runs `git discuss ARGS`, expects success, and returns what it printed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.exits(0, args).stdout
    }

    /// Expects exit code 2, with this text in the message.
    #[track_caller]
    pub fn refuses(&self, args: &[&str], cause: &str) {
        let run = self.exits(2, args);
        assert!(run.stderr.contains(cause), "git discuss {args:?} should name `{cause}`:\n{}", run.stderr);
    }

    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat())).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let target = self.repo.join(path);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, content).unwrap();
    }

    /// Writes an executable shell script. A child writes it, so that no other test's fork holds it open.
    pub fn script(&self, path: &str, body: &str) {
        let run = self.exec(
            "sh",
            &["-c", r#"mkdir -p "$(dirname "$0")" && cat > "$0" && chmod +x "$0""#, path],
            &format!("#!/bin/sh\n{body}\n"),
        );
        assert_eq!(run.code, 0, "{run:?}");
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.join(path)).unwrap()
    }

    /// Changes the usual document in the work tree.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let text = self.read(DOC);
        assert!(text.contains(old), "`{old}` is not in:\n{text}");
        self.write(DOC, text.replacen(old, new, 1));
    }

    pub fn commit(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(path, content);
        self.git(&["add", "--force", "--", &format!(":(literal){path}")]);
        self.git(&["commit", "-qm", "Write a file"]);
    }

    pub fn commits(&self) -> usize {
        self.git(&["rev-list", "--count", "HEAD"]).parse().unwrap()
    }

    /// Puts `discussion-NAME` on PATH, or changes it, to run this shell text after it has logged its call.
    pub fn program_running(&self, name: &str, shell: &str) {
        let home = self.home().display().to_string();
        fs::write(format!("{home}/plans/{name}"), shell).unwrap();
        let program = format!("{home}/bin/discussion-{name}");
        if !Path::new(&program).exists() {
            self.script(&program, &format!("{{ printf '%s\\0' {name} \"$2\"; cat; }} > {home}/plans/.$$ && mv {home}/plans/.$$ {home}/calls/$$\n. {home}/plans/{name}"));
        }
    }

    pub fn program_printing(&self, name: &str, reply: &Value) {
        self.program_running(name, &format!("printf %s {}", shell_words::quote(&reply.to_string())));
    }

    /// A program that remarks and votes; "" is no vote.
    pub fn program(&self, name: &str, vote: &str) {
        self.program_printing(name, &json!({"comment": format!("Remark by {name}."), "vote": Some(vote).filter(|vote| !vote.is_empty())}));
    }

    /// The calls of programs since this was last asked, by name.
    pub fn calls(&self) -> Vec<ProgramCall> {
        let read = |file: fs::DirEntry| {
            let log = fs::read_to_string(file.path()).unwrap();
            fs::remove_file(file.path()).unwrap();
            let [name, callout, stdin] =
                log.splitn(3, '\0').map(str::to_owned).collect::<Vec<_>>().try_into().unwrap();
            ProgramCall { name, stdin, callout }
        };
        let mut calls: Vec<_> =
            fs::read_dir(self.home().join("calls")).unwrap().flatten().map(read).collect();
        calls.sort_by(|a, b| a.name.cmp(&b.name));
        calls
    }

    pub fn called(&self) -> Vec<String> {
        self.calls().into_iter().map(|call| call.name).collect()
    }

    /// Adopts the usual document, with one program of the panel for each vote.
    pub fn start(&self, votes: &[&str]) {
        self.start_with(votes, PROPOSAL, &[]);
    }

    pub fn start_with(&self, votes: &[&str], text: &str, flags: &[&str]) {
        PANEL.iter().zip(votes).for_each(|(name, vote)| self.program(name, vote));
        self.adopt(&PANEL[..votes.len()], text, flags);
    }

    /// Adopts the usual document, with personas that the mock vendor can tell apart.
    pub fn start_personas(&self, names: &[&str], text: &str) {
        names.iter().for_each(|name| {
            self.commit(&format!(".discuss/participants/{name}.md"), "You review proposals.\n")
        });
        self.adopt(names, text, &[]);
    }

    fn adopt(&self, names: &[&str], text: &str, flags: &[&str]) {
        self.commit(DOC, text);
        let names: Vec<String> = names.iter().map(|name| format!("@{name}")).collect();
        self.run(&[&["new", DOC], &names.iter().map(String::as_str).collect::<Vec<_>>()[..], flags].concat());
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.json(&["status", DOC])
    }

    #[track_caller]
    pub fn state(&self) -> String {
        self.status()["metadata"]["status"].as_str().unwrap().to_owned()
    }

    /// READY, CHANGES and REJECT.
    #[track_caller]
    pub fn tally(&self) -> [u64; 3] {
        let summary = &self.status()["vote_summary"];
        ["READY", "CHANGES", "REJECT"].map(|vote| summary[vote].as_u64().unwrap())
    }

    #[track_caller]
    pub fn bodies(&self) -> Vec<String> {
        column(&self.status()["comments"], "body")
    }

    #[track_caller]
    pub fn assert_clean(&self) {
        assert_eq!(self.git(&["status", "--porcelain"]), "");
    }
}

/// One key of each object of a list; "" where it is null.
pub fn column(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or_default().to_owned()).collect()
}

/// Polls for up to twenty seconds.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(10));
    assert!(
        (0..2000).any(|_| {
            let done = is_so();
            if !done {
                pause()
            }
            done
        }),
        "never happened: {what}"
    );
}

pub fn link(target: &Path, name: &Path) {
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, name).unwrap();
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, name).unwrap();
}
