//! The command line.

mod commands;
mod dry_run;
mod editor;
mod flags;
mod interrupt;
mod output;
mod progress;
mod render;
mod writing;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

pub use commands::GROUPS;
use commands::{Command, definition_of};
use flags::CallFlags;
use output::{Output, Page};

/// The exit codes that `docs/commands.md` promises.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// `check` says no.
    No = 1,
    Error = 2,
    /// Some participants failed, and the other replies are committed.
    Partial = 3,
    Interrupted = 130,
}

impl Exit {
    /// For the man page and the command reference.
    pub const MEANINGS: [(Self, &str); 5] = [
        (Self::Done, "Done."),
        (Self::No, "A check says no."),
        (Self::Error, "An error, also when every call failed."),
        (Self::Partial, "Some participants failed, and the other replies are committed."),
        (Self::Interrupted, "Interrupted. The same command finishes the turn."),
    ];
}

/// Design reviews by people and models, as one markdown file with a commit for each step
#[derive(clap::Parser)]
#[command(name = "git-discuss", bin_name = "git discuss", version, max_term_width = 100)]
struct Cli {
    /// Print one JSON value
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

/// The definition of the whole command line, for help, completions and manual pages.
pub fn command() -> clap::Command {
    let command = <Command as clap::Subcommand>::augment_subcommands(Cli::command())
        .subcommand_required(true)
        .arg_required_else_help(true);
    let mut groups = String::new();
    for (group, names) in GROUPS {
        groups += &format!("{group}:\n");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            groups += &format!("  {:<13} {}\n", listed.get_name(), listed.get_about().unwrap_or_default());
        }
        groups.push('\n');
    }
    let footer = "`git discuss demo` tries it out, and `git discuss COMMAND -h` explains a command.";
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}Options:\n{{options}}\n\n{footer}"
    ))
}

pub fn main() -> ExitCode {
    let named = std::env::args_os().nth(1).and_then(|name| definition_of(name.to_str()?));
    let mut matches = named.map_or_else(command, |only| Cli::command().subcommand(only)).get_matches();
    let out = Output::new(matches.get_flag("json"));
    // SAFETY: this is the only thread so far.
    unsafe { crate::repo::trust_object_ids() };
    let command = Command::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    ExitCode::from(command.run(&out).unwrap_or_else(|error| out.fail(&error)) as u8)
}
