//! An author's clone, and a panel of `discussion-<name>` programs that count their calls.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::PANEL;

const PARTICIPANT: &str = r#"#!/bin/sh
name=${0##*/discussion-}
cat >"$HOME/$name.input"
echo "$name" >>"$HOME/calls"
if [ -e "$HOME/$name.meanwhile" ]; then
    mv "$HOME/$name.meanwhile" "$HOME/$name.done" && sh "$HOME/$name.done" >&2
fi
cat "$HOME/$name.reply"
"#;

pub struct Desk {
    home: tempfile::TempDir,
}

impl Desk {
    /// A new repository on `main` whose `origin` is `remote`, and a panel that votes READY.
    pub fn new(remote: impl FnOnce(&Path) -> String) -> Self {
        Self::with_hash("sha1", remote)
    }

    pub fn with_hash(hash: &str, remote: impl FnOnce(&Path) -> String) -> Self {
        let desk = Self { home: tempfile::tempdir().unwrap() };
        for folder in ["bin", "clone", "job"] {
            fs::create_dir(desk.path(folder)).unwrap();
        }
        desk.git(&format!("init --quiet --initial-branch main --object-format {hash}"));
        desk.git("config user.name Author");
        desk.git("config user.email author@example.com");
        desk.git(&format!("remote add origin {}", remote(desk.home.path())));
        for name in PANEL {
            desk.replies(name, "READY", "Sound.");
        }
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn script(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn replies(&self, name: &str, vote: &str, comment: &str) {
        self.prints(name, &json!({ "comment": comment, "vote": vote }));
    }

    pub fn prints(&self, name: &str, reply: &Value) {
        self.script(&format!("bin/discussion-{name}"), PARTICIPANT);
        fs::write(self.path(&format!("{name}.reply")), reply.to_string()).unwrap();
    }

    /// Runs `script` in the clone while `name` is next being asked.
    pub fn meanwhile(&self, name: &str, script: &str) {
        self.script(&format!("{name}.meanwhile"), &format!("set -e\ncd \"$HOME/clone\"\n{script}"));
    }

    pub fn calls(&self) -> usize {
        fs::read_to_string(self.path("calls")).unwrap_or_default().lines().count()
    }

    /// Nothing of the machine's environment gets through but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        command.env_clear().env("PATH", path).env("HOME", self.home.path()).env("GIT_CONFIG_NOSYSTEM", "1");
        // Without it, a name with no program would start the embedded engine's download.
        command.env("GIT_DISCUSS_MODEL", "openai:test").current_dir(self.path("clone"));
        command
    }

    pub fn git(&self, line: &str) -> String {
        succeed(self.command("git").args(shell_words::split(line).unwrap()))
    }

    pub fn tool(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_git-discuss"))
    }

    /// Runs git-discuss as the author, on the author's machine.
    pub fn discuss(&self, line: &str) -> String {
        succeed(self.tool().args(shell_words::split(line).unwrap()))
    }

    /// `git discuss ci` in an empty folder, as a job with no checkout runs it.
    pub fn job(&self) -> Command {
        let mut command = self.tool();
        command.arg("ci").current_dir(self.path("job"));
        command
    }

    /// A job of GitHub, Gitea or Forgejo Actions.
    pub fn actions_job(&self, name: &str, event: &Value, [server, api, repository]: [&str; 3]) -> Command {
        let mut command = self.job();
        for (variable, file, text) in [
            ("GITHUB_EVENT_PATH", "event.json", event.to_string()),
            ("GITHUB_STEP_SUMMARY", "summary.md", String::new()),
            ("GITHUB_OUTPUT", "output", String::new()),
        ] {
            fs::write(self.path(file), text).unwrap();
            command.env(variable, self.path(file));
        }
        command.envs([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_SERVER_URL", server),
            ("GITHUB_API_URL", api),
            ("GITHUB_REPOSITORY", repository),
        ]);
        command
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path("clone").join(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) {
        let path = self.path("clone").join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "no `{old}` in:\n{text}");
        self.write(file, &text.replace(old, new));
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message Change");
    }
}

pub fn printed(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{:?} failed:\n{}", command.get_args(), printed(&output));
    String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
}
