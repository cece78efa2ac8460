//! Generates docs/commands.md from the command line's definition.

use std::fs;

use clap::{Arg, Command};
use git_discuss::cli::{Exit, GROUPS};

use crate::{commands, examples};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
const UPDATE: &str = "UPDATE_DOCS=1 cargo test --test packaging reference";
/// An argument that this many commands take is described once.
const SHARED_BY: usize = 2;
const MOST_WORDS: usize = 1700;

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

#[test]
fn the_reference_is_short_and_has_every_flag() {
    let page = reference();
    let words = page.split_whitespace().count();
    assert!(words <= MOST_WORDS, "it has {words} words");
    let (shared, _) = page.split_once("\n## Every day").unwrap();
    for command in commands() {
        let (_, rest) = page.split_once(&format!("\n### {}\n", command.get_name())).unwrap();
        let section = rest.split("\n##").next().unwrap();
        for arg in arguments(&command).filter(|arg| !arg.is_positional()) {
            let flag = format!("--{}", arg.get_long().unwrap());
            let is_in_set = set_of(arg).is_some_and(|set| section.contains(&set) && shared.contains(&flag));
            assert!(is_in_set || section.contains(&flag), "{} lacks {flag}", command.get_name());
        }
    }
}

fn reference() -> String {
    let commands = commands();
    let all: Vec<&Arg> = commands.iter().flat_map(arguments).collect();
    let mut shared: Vec<&Arg> = Vec::new();
    for arg in all.iter().filter(|arg| arg.get_help().is_some()) {
        let is_same = |other: &&&Arg| describe(other) == describe(arg);
        let is_common = all.iter().filter(is_same).count() >= SHARED_BY;
        if is_common && !shared.iter().any(|other| is_same(&other)) {
            shared.push(arg);
        }
    }
    shared.sort_by_key(|arg| (arg.get_help_heading(), !arg.is_positional()));
    let mut page = format!(
        "# Commands\n\n<!-- Generated: {UPDATE} -->\n\n\
        Each follows `git discuss`, and `-h` shows its examples. Those that report take `--json`.\n\n\
        ## Shared arguments\n"
    );
    for set in shared.chunk_by(|a, b| set_of(a) == set_of(b)) {
        page += &set_of(set[0]).map_or("\n".to_owned(), |name| format!("\n`{name}` stands for:\n\n"));
        page.extend(set.iter().map(|arg| describe(arg)));
    }
    let shared: Vec<String> = shared.into_iter().map(describe).collect();
    for (group, names) in GROUPS {
        page += &format!("\n## {group}\n");
        for command in commands.iter().filter(|command| names.contains(&command.get_name())) {
            page += &section(command, &shared);
        }
    }
    page += "\n## Exit codes\n\n";
    page.extend(Exit::MEANINGS.map(|(exit, meaning)| format!("- `{}`: {meaning}\n", exit as u8)));
    page
}

/// "[models]" for a flag that the help lists under that heading.
fn set_of(arg: &Arg) -> Option<String> {
    arg.get_help_heading().map(|heading| format!("[{}]", heading.to_lowercase()))
}

fn section(command: &Command, shared: &[String]) -> String {
    let own = |command: &Command| {
        arguments(command).filter(|arg| is_listed(arg, shared)).map(describe).collect::<Vec<_>>()
    };
    let mut list = own(command).concat();
    for step in command.get_subcommands() {
        list += &format!("- `{}`: {}\n", synopsis(step, shared), step.get_about().unwrap());
        list.extend(own(step).iter().map(|line| format!("  {line}")));
    }
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let note = help
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("  ") && !line.starts_with("Example"))
        .collect::<Vec<_>>()
        .join(" ");
    if GROUPS[0].1.contains(&command.get_name()) {
        list.extend(examples(command).first().map(|example| format!("- Example: `{example}`\n")));
    }
    let about = format!("{}. {note}", command.get_about().unwrap());
    let (name, synopsis) = (command.get_name(), synopsis(command, shared));
    format!("\n### {name}\n\n`{synopsis}`\\\n{}\n\n{list}", about.trim_end()).trim_end().to_owned() + "\n"
}

/// Whether it has a line of its own below the synopsis.
fn is_listed(arg: &Arg, shared: &[String]) -> bool {
    (arg.get_help().is_some() || !arg.get_possible_values().is_empty()) && !shared.contains(&describe(arg))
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

/// Without the optional flags that are listed below it.
fn synopsis(command: &Command, shared: &[String]) -> String {
    let word = |arg: &Arg| {
        if let Some(set) = set_of(arg) {
            format!(" {set}")
        } else if arg.is_required_set() {
            format!(" {}", name(arg))
        } else {
            format!(" [{}]", name(arg))
        }
    };
    let step = if command.has_subcommands() { " STEP" } else { "" };
    let mut shown: Vec<&Arg> = arguments(command)
        .filter(|arg| arg.is_positional() || arg.is_required_set() || !is_listed(arg, shared))
        .collect();
    shown.sort_by_key(|arg| arg.get_help_heading().is_some());
    let mut words: Vec<String> = shown.into_iter().map(word).collect();
    words.dedup();
    format!("{}{}{step}", command.get_name(), words.concat())
}

fn name(arg: &Arg) -> String {
    let value =
        arg.get_value_names().filter(|_| arg.get_action().takes_values()).map(|names| names.join(" "));
    let flag =
        arg.get_long().map(|long| format!("--{long}")).or(arg.get_short().map(|short| format!("-{short}")));
    let more = if arg.is_positional() && arg.get_num_args().unwrap().max_values() > 1 { "…" } else { "" };
    flag.into_iter().chain(value).collect::<Vec<_>>().join(" ") + more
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
