//! Pressing Tab in the real shells, beside their completion for git.

use crate::support::{DOC, PROPOSAL, Scratch, wait_until};

/// What is typed after the program's name, and what Tab makes of it.
const CASES: [(&str, &str); 8] = [
    ("reaf", "reaffirm"),
    ("mer", "merge"),
    ("turn --dry", "turn --dry-run"),
    ("show docs/c", "show docs/cache.md"),
    ("close --as withd", "close --as withdrawn"),
    ("comment --vote chan", "comment --vote changes"),
    ("vote docs/cache.md rej", "vote docs/cache.md reject"),
    ("stage prom", "stage promote"),
];

/// A shell in a terminal of its own, which ends with it.
struct Terminal<'a>(&'a Scratch);

impl Terminal<'_> {
    fn tmux(&self, args: &[&str]) -> String {
        let socket = self.0.home().join("tmux");
        self.0.exec("tmux", &[&["-S", socket.to_str().unwrap()], args].concat(), "").stdout
    }

    fn last_line(&self) -> String {
        self.tmux(&["capture-pane", "-p"]).trim_end().lines().last().unwrap_or_default().to_owned()
    }

    /// A word typed after Tab shows that the space is there, too.
    fn completes(&self, typed: &str, wanted: &str) {
        self.tmux(&["send-keys", "C-u", typed, "Tab", "more"]);
        wait_until(&format!("`{typed}` becomes `{wanted}`"), || {
            self.last_line().ends_with(&format!("> {wanted} more"))
        });
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.tmux(&["capture-pane", "-p"]).trim_end());
        }
        self.tmux(&["kill-server"]);
    }
}

/// Installs the script and the profile at these paths of the home, and tries each case.
fn try_in(shell: &str, script: &str, (profile, text): (&str, &str)) {
    let scratch = Scratch::new();
    scratch.write(DOC, PROPOSAL);
    scratch.write(&format!("../{script}"), scratch.run(&["completions", shell]));
    scratch.write(&format!("../{profile}"), text);
    // Without this folder, fish starts to parse all man pages in the background.
    scratch.write("../.local/share/fish/generated_completions/none", "");
    let terminal = Terminal(&scratch);
    terminal.tmux(&["new-session", "-d", "-x", "120", shell, "-i"]);
    wait_until("the prompt", || terminal.last_line() == "ready>");
    terminal.completes("git discu", "git discuss");
    for program in ["git discuss", "git-discuss", "git -C . discuss"] {
        for (typed, wanted) in CASES {
            terminal.completes(&format!("{program} {typed}"), &format!("{program} {wanted}"));
        }
    }
    terminal.completes("git stash dro", "git stash drop");
}

#[test]
#[ignore = "needs tmux and bash-completion"]
fn bash() {
    let profile = "PS1='ready> '\n. /usr/share/bash-completion/bash_completion\n";
    try_in("bash", ".local/share/bash-completion/completions/git-discuss", (".bashrc", profile));
}

#[test]
#[ignore = "needs tmux and zsh"]
fn zsh() {
    let profile = "PS1='ready> '\nautoload -U compinit && compinit -u\nsource ~/.git-discuss.zsh\n";
    try_in("zsh", ".git-discuss.zsh", (".zshrc", profile));
}

#[test]
#[ignore = "needs tmux and fish"]
fn fish() {
    let profile = "function fish_prompt; echo 'ready> '; end\nset fish_autosuggestion_enabled 0\n";
    try_in("fish", ".config/fish/conf.d/git-discuss.fish", (".config/fish/config.fish", profile));
}
