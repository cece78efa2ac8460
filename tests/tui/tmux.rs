//! A shell in a tmux server of the test's own.

use crate::support::{Scratch, wait_until};

pub struct Tmux<'a> {
    scratch: &'a Scratch,
    program: String,
}

impl<'a> Tmux<'a> {
    pub fn start(scratch: &'a Scratch, width: u16, height: u16) -> Self {
        let tmux = Self { scratch, program: which::which("tmux").expect("tmux").display().to_string() };
        tmux.run(&["new-session", "-d", "-x", &width.to_string(), "-y", &height.to_string(), "sh"]);
        tmux
    }

    fn try_run(&self, args: &[&str]) -> crate::support::Run {
        let socket = self.scratch.home().join("tmux").display().to_string();
        self.scratch.exec(&self.program, &[&["-u", "-f", "/dev/null", "-S", &socket], args].concat(), "")
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        let run = self.try_run(args);
        assert_eq!(run.code, 0, "tmux {args:?}: {run:?}");
        run.stdout
    }

    pub fn press(&self, key: &str) {
        self.run(&["send-keys", key]);
    }

    pub fn send(&self, line: &str) {
        self.run(&["send-keys", "-l", line]);
        self.press("Enter");
    }

    /// The screen, once it holds this text.
    #[track_caller]
    pub fn showing(&self, text: &str) -> String {
        let mut screen = String::new();
        wait_until(text, || {
            screen = self.run(&["capture-pane", "-p"]);
            screen.contains(text)
        });
        screen
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        println!("{}", self.try_run(&["capture-pane", "-p"]).stdout);
        self.try_run(&["kill-server"]);
    }
}
