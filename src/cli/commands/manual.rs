//! `git discuss manual`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::cli::exit::Exit;
use crate::cli::output::{Output, PLAIN, Page};
use crate::error::{Context, Error, Result};

/// Each heading, with the names of its commands.
pub type Groups = &'static [(&'static str, &'static [&'static str])];

const PROGRAM: &str = "git-discuss";

/// Install the man pages, for `git discuss --help`
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  git discuss manual\n  git discuss manual --dir ~/.local/share/man")]
pub struct Args {
    /// Where man1/ is [default: ../share/man from the program]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    dir: Option<PathBuf>,
}

impl Args {
    pub fn run(self, out: &Output, program: Command, groups: Groups) -> Result<Exit> {
        let root = std::path::absolute(self.dir.map_or_else(beside_the_program, Ok)?).context("--dir")?;
        let folder = root.join("man1");
        let pages = install(&folder, program, groups).map_err(|error| {
            Error::new(format!("cannot write to {}: {error}", folder.display()))
                .hint("Name a folder of your own: git discuss manual --dir ~/.local/share/man")
        })?;
        let is_found = is_found_in(&folder);
        if out.json {
            let (folder, found) = (folder.to_string_lossy(), is_found == Some(true));
            return out.print_json(&serde_json::json!({"folder": folder, "pages": pages, "found": found}));
        }
        let advice = match is_found {
            Some(true) => "`git discuss --help` shows them.".to_owned(),
            // With an empty part, man also searches its usual folders.
            Some(false) => format!(
                "man does not look there first. Add this to your shell's profile:\n  export MANPATH={}:\"$MANPATH\"",
                shell_words::quote(&root.to_string_lossy())
            ),
            None => "There is no `man` program to show them. `git discuss -h` needs none.".to_owned(),
        };
        Page::new(None)
            .line(PLAIN, format_args!("Installed {pages} pages in {}.", folder.display()))
            .line(PLAIN, advice)
            .print()?;
        Ok(Exit::Done)
    }
}

/// For each folder of PATH, man searches ../share/man.
fn beside_the_program() -> Result<PathBuf> {
    let prefix = which::which(PROGRAM).ok().and_then(|program| Some(program.parent()?.parent()?.to_owned()));
    prefix.map(|prefix| prefix.join("share").join("man")).ok_or_else(|| {
        Error::new("git-discuss is not on PATH").hint("Put it there, or name a folder with --dir.")
    })
}

/// Whether man takes our page from this folder; None without man.
fn is_found_in(folder: &Path) -> Option<bool> {
    let asked = std::process::Command::new("man").args(["-w", PROGRAM]).output().ok()?;
    let found = fs::canonicalize(String::from_utf8_lossy(&asked.stdout).trim_end()).ok();
    Some(found.is_some() && found == fs::canonicalize(folder.join(format!("{PROGRAM}.1"))).ok())
}

/// Writes a page for the program and one for each command, and returns their number.
fn install(folder: &Path, program: Command, groups: Groups) -> std::io::Result<usize> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    fs::create_dir_all(folder)?;
    write_page(folder, &program, &overview(&program, groups))?;
    let commands: Vec<_> = program.get_subcommands().filter(|command| !command.is_hide_set()).collect();
    commands.iter().try_for_each(|command| write_page(folder, command, &details(command)))?;
    Ok(commands.len() + 1)
}

/// Clap's own last sections would run the examples together, and not group the commands.
fn write_page(folder: &Path, command: &Command, rest: &Roff) -> std::io::Result<()> {
    // Without its quotes, an empty date would shift the fields after it.
    let man = Man::new(command.clone())
        .date(r#""""#)
        .source(format!("{PROGRAM} {}", env!("CARGO_PKG_VERSION")))
        .manual("Git Manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    rest.to_writer(&mut page)?;
    fs::write(folder.join(man.get_filename()), page)
}

fn overview(program: &Command, groups: Groups) -> Roff {
    let mut page = Roff::new();
    page.control("SH", ["COMMANDS"]).text([
        roman("Each has a page of its own, such as "),
        bold("git-discuss-open"),
        roman("(1)."),
    ]);
    for (group, names) in groups {
        page.control("SS", [*group]);
        list(&mut page, names.iter().filter_map(|name| program.find_subcommand(name)));
    }
    page.control("SH", ["EXIT STATUS"]);
    for (exit, meaning) in Exit::MEANINGS {
        page.control("TP", []).text([bold((exit as u8).to_string())]).text([roman(meaning)]);
    }
    page
}

fn details(command: &Command) -> Roff {
    let mut page = Roff::new();
    if command.has_subcommands() {
        list(page.control("SH", ["COMMANDS"]), command.get_subcommands());
    }
    page.control("SH", ["EXAMPLES"]);
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    for line in help.lines().filter(|line| !["", "Example:", "Examples:"].contains(line)) {
        page.control("PP", []);
        match line.strip_prefix("  ") {
            Some(example) => page.control("nf", []).text([bold(example)]).control("fi", []),
            None => page.text([roman(line)]),
        };
    }
    page.control("SH", ["SEE ALSO"]).text([bold(PROGRAM), roman("(1)")]);
    page
}

fn list<'a>(page: &mut Roff, commands: impl Iterator<Item = &'a Command>) {
    for command in commands.filter(|command| !command.is_hide_set()) {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        page.control("TP", ["14"]).text([bold(command.get_name())]).text([roman(about)]);
    }
}
