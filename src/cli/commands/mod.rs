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
mod why;

use super::{Exit, Output};
use crate::error::Result;

macro_rules! commands {
    ($($group:literal: $($variant:ident $module:ident),+;)+) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($($variant($module::Args),)+)+
        }

        impl Command {
            pub fn run(self, out: &Output) -> Result<Exit> {
                match self {
                    $($(Self::$variant(args) => args.run(out),)+)+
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
        pub const GROUPS: &[(&str, &[&str])] = &[$(($group, &[$(stringify!($module)),+])),+];
    };
}

commands! {
    "Every day": Open open, Turn turn, Comment comment, Vote vote, Status status, Show show,
        List list, Review review;
    "Reaching a decision": New new, Run run, Revise revise, Debate debate, Next next, Stop stop,
        Consensus consensus;
    "A person's decisions": Resolve resolve, Overrule overrule, Reaffirm reaffirm, Advance advance,
        Close close, Reopen reopen;
    "History": Why why, Search search, Log log, Diff diff, Check check;
    "Working together": Init init, Sync sync, Merge merge, MergeDriver merge_driver, Ci ci;
    "Other ways in": Ui ui, Export export, Mcp mcp, Stage stage;
    "Setting up": Demo demo, Doctor doctor, Participants participants, Templates templates,
        Completions completions, Manual manual;
}

fn define<A: clap::Args>(name: &'static str) -> clap::Command {
    A::augment_args(clap::Command::new(name))
}
