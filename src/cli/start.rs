//! From the program's arguments to its exit code.

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use super::commands::{Cli, Subcommand, command, definition_of};
use super::draw;
use super::output::Output;
use crate::site::diagram;

pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == diagram::ARGUMENT) {
        return draw::main();
    }
    let named = std::env::args_os().nth(1).and_then(|name| definition_of(name.to_str()?));
    let mut matches = named.map_or_else(command, |only| Cli::command().subcommand(only)).get_matches();
    let out = Output::new(matches.get_flag("json"));
    // SAFETY: this is the only thread so far.
    unsafe { crate::repo::trust_object_ids() };
    let command = Subcommand::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    ExitCode::from(command.run(&out).unwrap_or_else(|error| out.fail(&error)) as u8)
}
