//! Generates docs/commands.md from the command line's definition.

use std::fs;

use clap::{Arg, Command};
use git_discuss::cli::{Exit, GROUPS};

use crate::{commands, examples};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
const UPDATE: &str = "UPDATE_DOCS=1 cargo test --test packaging reference";
/// An argument that this many commands take is described once.
const SHARED_BY: usize = 3;

#[test]
fn the_reference_says_what_the_help_says() {
    let page = reference();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PAGE).unwrap().lines().eq(page.lines()),
        "docs/commands.md is out of date. Run: {UPDATE}"
    );
}

fn reference() -> String {
    let commands = commands();
    let all: Vec<String> = commands.iter().flat_map(|command| arguments(command).map(describe)).collect();
    let mut shared: Vec<String> = Vec::new();
    for line in &all {
        if all.iter().filter(|other| *other == line).count() >= SHARED_BY && !shared.contains(line) {
            shared.push(line.clone());
        }
    }
    let mut page = format!(
        "# Commands\n\n<!-- Generated from the flags' definitions: {UPDATE} -->\n\n\
        Each follows `git discuss`, and explains itself with `-h`. Those that report take `--json`, and then\n\
        print one JSON value. These arguments mean the same wherever they appear:\n\n{}",
        shared.concat()
    );
    for (group, names) in GROUPS {
        page += &format!("\n## {group}\n");
        for command in commands.iter().filter(|command| names.contains(&command.get_name())) {
            page += &section(command, &shared);
        }
    }
    page += "\n## Exit codes\n\n| Code | Meaning |\n|---|---|\n";
    page.extend(Exit::MEANINGS.map(|(exit, meaning)| format!("| {} | {meaning} |\n", exit as u8)));
    page
}

fn section(command: &Command, shared: &[String]) -> String {
    let own = |command: &Command| {
        arguments(command).map(describe).filter(|line| !shared.contains(line)).collect::<Vec<_>>()
    };
    let mut list = own(command).concat();
    for step in command.get_subcommands() {
        list += &format!("- `{}`: {}\n", synopsis(step), step.get_about().unwrap());
        list.extend(own(step).iter().map(|line| format!("  {line}")));
    }
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let note = help
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("  ") && !line.starts_with("Example"))
        .collect::<Vec<_>>()
        .join(" ");
    list.extend(examples(command).iter().map(|example| format!("- Example: `{example}`\n")));
    let about = format!("{}. {note}", command.get_about().unwrap());
    format!("\n### {}\n\n{}\\\n`{}`\n\n{list}", command.get_name(), about.trim_end(), synopsis(command))
}

/// Without those that it only inherits.
fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    let is_step = command.get_bin_name().is_some_and(|name| name.split(' ').count() > 3);
    let is_own = move |arg: &&Arg| {
        !(arg.is_hide_set()
            || ["help", "json"].contains(&arg.get_id().as_str())
            || is_step && arg.is_global_set())
    };
    command.get_positionals().chain(command.get_arguments().filter(|arg| !arg.is_positional())).filter(is_own)
}

fn synopsis(command: &Command) -> String {
    let word = |arg: &Arg| {
        let more =
            if arg.is_positional() && arg.get_num_args().unwrap().max_values() > 1 { "…" } else { "" };
        if arg.is_required_set() {
            format!(" {}{more}", name(arg))
        } else {
            format!(" [{}{more}]", name(arg))
        }
    };
    let step = if command.has_subcommands() { " STEP" } else { "" };
    format!("{}{}{step}", command.get_name(), arguments(command).map(word).collect::<String>())
}

fn name(arg: &Arg) -> String {
    let value =
        arg.get_value_names().filter(|_| arg.get_action().takes_values()).map(|names| names.join(" "));
    let flag =
        arg.get_long().map(|long| format!("--{long}")).or(arg.get_short().map(|short| format!("-{short}")));
    flag.into_iter().chain(value).collect::<Vec<_>>().join(" ")
}

/// One item of a list.
fn describe(arg: &Arg) -> String {
    let short = arg.get_long().and(arg.get_short()).map(|short| format!("`-{short}`, "));
    let mut text: Vec<String> = arg.get_help().iter().map(ToString::to_string).collect();
    if arg.get_action().takes_values() {
        let values: Vec<_> =
            arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
        text.extend((!values.is_empty()).then(|| format!("[one of: {}]", values.join(", "))));
        text.extend(arg.get_default_values().iter().map(|value| format!("[default: {}]", value.display())));
    }
    let colon = if text.is_empty() { "" } else { ": " };
    format!("- {}`{}`{colon}{}\n", short.unwrap_or_default(), name(arg), text.join(" "))
}
