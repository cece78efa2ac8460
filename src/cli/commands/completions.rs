//! `git discuss completions`

use clap::Command;

use crate::cli::exit::Exit;
use crate::cli::output::{Output, print};
use crate::error::Result;

/// Print a shell's completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  git discuss completions bash > ~/.local/share/bash-completion/completions/git-discuss
  git discuss completions zsh > ~/.git-discuss.zsh
  git discuss completions fish > ~/.config/fish/conf.d/git-discuss.fish")]
pub struct Args {
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Args {
    pub fn run(self, _: &Output, program: Command) -> Result<Exit> {
        // Each template ties clap's script to git's completion. Clap's for bash fails on a
        // name with a hyphen.
        let (generator, name, template) = match self.shell {
            Shell::Bash => (
                clap_complete::Shell::Bash,
                "gitdiscuss",
                include_str!("../../../templates/completions/git.bash"),
            ),
            Shell::Zsh => (
                clap_complete::Shell::Zsh,
                "git-discuss",
                include_str!("../../../templates/completions/git.zsh"),
            ),
            Shell::Fish => (
                clap_complete::Shell::Fish,
                "git-discuss",
                include_str!("../../../templates/completions/git.fish"),
            ),
        };
        let mut script = Vec::new();
        clap_complete::generate(generator, &mut offered(&program), name, &mut script);
        print(&format!("{}\n{template}", String::from_utf8_lossy(&script))).map(|()| Exit::Done)
    }
}

/// The command line without its hidden commands, which clap would offer, and with the votes' words.
fn offered(whole: &Command) -> Command {
    let votes = ["ready", "changes", "reject"];
    let visible = whole.get_subcommands().filter(|command| !command.is_hide_set());
    let with_votes = |command: &Command| {
        command.clone().mut_args(|arg| if arg.get_id() == "vote" { arg.value_parser(votes) } else { arg })
    };
    Command::new("git-discuss")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments().cloned())
        .subcommands(visible.map(with_votes))
}
