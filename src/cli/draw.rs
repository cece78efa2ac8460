//! The process that `export` and `web` start to draw one diagram, from stdin to stdout.

use std::process::ExitCode;
use std::time::Duration;

use super::output::print;
use crate::site::diagram;

/// It ends itself, since whoever started it may be gone by then.
const PATIENCE: Duration = Duration::from_secs(30);

pub fn main() -> ExitCode {
    std::thread::spawn(|| {
        std::thread::sleep(PATIENCE);
        std::process::exit(1);
    });
    let svg = std::io::read_to_string(std::io::stdin()).ok().and_then(|source| diagram::svg_of(&source));
    if svg.is_some_and(|svg| print(&svg).is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
