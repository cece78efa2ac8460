//! What comes with the program: help, the command reference, man pages and completions.

mod completions;
mod help;
mod layers;
mod links;
mod manual;
mod reference;
#[path = "../support/mod.rs"]
mod support;

/// The commands that a user sees, in the order of their groups.
fn commands() -> Vec<clap::Command> {
    let mut program = git_discuss::cli::command().disable_help_subcommand(true);
    program.build();
    program.get_subcommands().filter(|command| !command.is_hide_set()).cloned().collect()
}

/// The indented lines of what follows a command's help.
fn examples(command: &clap::Command) -> Vec<String> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let block = help.lines().skip_while(|line| !["Example:", "Examples:"].contains(line));
    block.filter_map(|line| line.strip_prefix("  ")).map(str::to_owned).collect()
}
