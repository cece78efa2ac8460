//! One file for each command, with its flags, help and handler.

mod advance;
mod check;
mod ci;
mod close;
mod comment;
mod completions;
mod consensus;
mod debate;
mod demo;
mod diff;
mod doctor;
mod export;
mod init;
mod list;
mod log;
mod manual;
mod mcp;
mod merge;
mod merge_driver;
mod new;
mod next;
mod open;
mod overrule;
mod participants;
mod reaffirm;
mod reopen;
mod resolve;
mod review;
mod revise;
mod run;
mod search;
mod show;
mod stage;
mod status;
mod stop;
mod sync;
mod templates;
mod turn;
mod ui;
mod vote;
mod web;
mod why;

use clap::CommandFactory;

use super::exit::Exit;
use super::output::Output;
use crate::error::Result;

macro_rules! commands {
    ($($group:literal: $($variant:ident $module:ident $(($($given:expr),+))?),+;)+) => {
        #[derive(clap::Subcommand)]
        pub enum Subcommand {
            $($($variant($module::Args),)+)+
        }

        impl Subcommand {
            pub fn run(self, out: &Output) -> Result<Exit> {
                match self {
                    $($(Self::$variant(args) => args.run(out $($(, $given)+)?),)+)+
                }
            }
        }

        /// The definition of one command. Building all of them would add a tenth to a comment's time.
        pub fn definition_of(name: &str) -> Option<clap::Command> {
            match name {
                $($(stringify!($module) => Some(define::<$module::Args>(stringify!($module))),)+)+
                _ => None,
            }
        }

        /// The commands by group, everyday ones first.
        pub const GROUPS: manual::Groups = &[$(($group, &[$(stringify!($module)),+])),+];
    };
}

commands! {
    "Every day": Open open, Status status, Comment comment, Revise revise, Turn turn, Resolve resolve,
        Vote vote, Review review, Why why;
    "Reading": Show show, List list, Search search, Log log, Diff diff, Check check;
    "Other ways to a decision": New new, Run run, Debate debate, Next next, Stop stop, Consensus consensus;
    "A person's decisions": Overrule overrule, Reaffirm reaffirm, Advance advance, Close close,
        Reopen reopen;
    "Working together": Init init, Sync sync, Merge merge, MergeDriver merge_driver, Ci ci;
    "Other ways in": Ui ui, Web web, Export export, Mcp mcp, Stage stage;
    "Setting up": Demo demo, Doctor doctor, Participants participants, Templates templates,
        Completions completions(command()), Manual manual(command(), GROUPS);
}

const SHORT_FOOTER: &str = "`git discuss help` lists all commands, `git discuss COMMAND -h` explains one,
and `git discuss demo` tries it out.";
const LONG_FOOTER: &str = "`git discuss COMMAND -h` explains a command, and `--json` makes it print JSON.
`git discuss --version` prints the version.";

/// Design reviews by people and models, kept in git
#[derive(clap::Parser)]
#[command(name = "git-discuss", bin_name = "git discuss", version, max_term_width = 100)]
pub struct Cli {
    /// Print one JSON value
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

/// The definition of the whole command line, for help, completions and manual pages.
pub fn command() -> clap::Command {
    let command = <Subcommand as clap::Subcommand>::augment_subcommands(Cli::command())
        .subcommand_required(true)
        .arg_required_else_help(true);
    let listed = |(group, names): &(&str, &[&str])| {
        let commands = || names.iter().filter_map(|name| command.find_subcommand(name));
        let width = commands().map(|listed| listed.get_name().len()).max().unwrap_or(0);
        let lines = commands().map(|listed| {
            format!("  {:<width$}  {}\n", listed.get_name(), listed.get_about().unwrap_or_default())
        });
        format!("{group}:\n{}\n", lines.collect::<String>())
    };
    let short = listed(&GROUPS[0]) + SHORT_FOOTER;
    let long = GROUPS.iter().map(listed).collect::<String>() + LONG_FOOTER;
    command
        .help_template("{about}\n\n{usage-heading} {usage}{after-help}")
        .after_help(short)
        .after_long_help(long)
}

fn define<A: clap::Args>(name: &'static str) -> clap::Command {
    A::augment_args(clap::Command::new(name))
}
