//! Each command's help, and its examples.

use crate::support::Scratch;
use crate::{commands, examples};

#[test]
fn the_overview_lists_each_command_with_the_everyday_ones_first() {
    git_discuss::cli::command().debug_assert();
    let help = Scratch::new().git(&["discuss", "-h"]);
    let listed: Vec<_> = help
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|word| word.starts_with(char::is_alphabetic))
        .collect();
    assert_eq!(listed, commands().iter().map(clap::Command::get_name).collect::<Vec<_>>());
    assert_eq!(listed[..2], ["open", "turn"]);
}

#[test]
fn each_command_has_an_example_and_each_example_parses() {
    let mut faults = Vec::new();
    for command in commands() {
        let mut shown = false;
        for example in examples(&command) {
            let words = shell_words::split(&example).unwrap();
            let steps = words.split(|word| ["|", "&&", "<", ">"].contains(&word.as_str()));
            for step in steps.filter(|step| step.starts_with(&["git".to_owned(), "discuss".to_owned()])) {
                match git_discuss::cli::command().try_get_matches_from(&step[1..]) {
                    Ok(parsed) => shown |= parsed.subcommand_name() == Some(command.get_name()),
                    Err(error) => faults.push(format!("{example}: {error}")),
                }
            }
        }
        faults.extend((!shown).then(|| format!("`{}` has no example", command.get_name())));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
