//! From the program's arguments to its exit code.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use super::commands::{Cli, Subcommand, command, definition_of};
use super::output::Output;
use super::{draw, guess};
use crate::site::diagram;

pub fn main() -> ExitCode {
    let first = std::env::args_os().nth(1).unwrap_or_default().to_string_lossy().into_owned();
    if first == diagram::ARGUMENT {
        return draw::main();
    }
    if let Some(error) = guess::command(&first) {
        let is_json = std::env::args_os().any(|word| word == "--json");
        return ExitCode::from(Output::new(is_json).fail(&error) as u8);
    }
    let named = definition_of(&first);
    let takes_text = named.iter().flat_map(clap::Command::get_arguments).any(|arg| arg.get_id() == "message");
    let parsed = named.map_or_else(command, |only| Cli::command().subcommand(only)).try_get_matches();
    let mut matches = parsed.unwrap_or_else(|error| guess::with_tip(error, takes_text).exit());
    let out = Output::new(matches.get_flag("json"));
    // SAFETY: this is the only thread so far.
    unsafe { crate::repo::trust_object_ids() };
    let command = Subcommand::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    ExitCode::from(command.run(&out).unwrap_or_else(|error| out.fail(&error)) as u8)
}
