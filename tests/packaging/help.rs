//! Each command's help, and its examples.

use crate::support::Scratch;
use crate::{commands, examples};

fn listed(help: &str) -> Vec<&str> {
    help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect()
}

#[test]
fn the_short_help_has_a_first_weeks_commands_and_help_has_all() {
    git_discuss::cli::command().debug_assert();
    let scratch = Scratch::new();
    let short = scratch.run(&["-h"]);
    assert_eq!(
        listed(&short),
        ["open", "status", "comment", "revise", "turn", "resolve", "vote", "review", "why"]
    );
    assert!(short.contains("`git discuss help` lists all"), "{short}");
    assert_eq!(scratch.exits(2, &[]).stderr, short);
    let long = scratch.git(&["discuss", "help"]);
    assert_eq!(listed(&long), commands().iter().map(clap::Command::get_name).collect::<Vec<_>>());
    assert!(long.lines().all(|line| line.len() <= 80), "{long}");
}

#[test]
fn commands_that_are_easily_confused_name_each_other() {
    let scratch = Scratch::new();
    for (command, words) in [
        ("new", "as `open` does, but call nobody"),
        ("run", "Repeat `turn`"),
        ("next", "outside a debate, use `turn`"),
        ("review", "documents take `open`"),
        ("review", "`review` for a document, `code-review` for code"),
        ("overrule", "concern takes `resolve`"),
        ("revise", "Call the editor, which costs money"),
    ] {
        let help = scratch.run(&[command, "-h"]).split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(help.contains(words), "{help}");
    }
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
