//! The command line. Each command's flags, help and handler share one file.

mod dry_run;
mod editor;
mod flags;
mod interrupt;
pub mod output;
pub(crate) mod progress;
pub(crate) mod render;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

pub use flags::CallFlags;
pub use output::{Output, Page};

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

macro_rules! commands {
    ($($group:literal: $($variant:ident $module:ident),+;)+) => {
        $($(mod $module;)+)+

        #[derive(clap::Subcommand)]
        enum Command {
            $($($variant($module::Args),)+)+
        }

        impl Command {
            fn run(self, out: &Output) -> crate::error::Result<Exit> {
                match self {
                    $($(Self::$variant(args) => args.run(out),)+)+
                }
            }
        }

        /// The definition of one command. Building all of them would add a tenth to a comment's time.
        fn definition_of(name: &str) -> Option<clap::Command> {
            match name {
                $($(stringify!($module) => Some(<$module::Args as clap::Args>::augment_args(clap::Command::new(stringify!($module)))),)+)+
                _ => None,
            }
        }

        /// The commands by group, everyday ones first.
        pub const GROUPS: &[(&str, &[&str])] = &[$(($group, &[$(stringify!($module)),+])),+];
    };
}

commands! {
    "Every day": Open open, Turn turn, Comment comment, Vote vote, Status status, Show show, List list, Review review;
    "Reaching a decision": New new, Run run, Revise revise, Debate debate, Next next, Stop stop, Consensus consensus;
    "A person's decisions": Resolve resolve, Overrule overrule, Reaffirm reaffirm, Advance advance, Close close, Reopen reopen;
    "History": Why why, Search search, Log log, Diff diff, Check check;
    "Working together": Init init, Sync sync, Merge merge, MergeDriver merge_driver, Ci ci;
    "Other ways in": Ui ui, Export export, Mcp mcp, Stage stage;
    "Setting up": Demo demo, Doctor doctor, Participants participants, Templates templates, Completions completions, Manual manual;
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
    let command = Command::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    ExitCode::from(command.run(&out).unwrap_or_else(|error| out.fail(&error)) as u8)
}
