//! Printing: JSON or text, colour as git has it, a pager, and no control character from any text.

use std::cell::Cell;
use std::fmt::{Display, Write as _};
use std::io::{IsTerminal, Write};
use std::process::{Command, Stdio};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::exit::Exit;
use crate::error::{Context, Error, Result};
use crate::providers::mask_keys;
use crate::repo::Repo;
use crate::text::columns;
use crate::text::safe::{is_control, without_controls};
use crate::tui::printed_markdown;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Text for a terminal. Only its styles can put an escape sequence into it.
#[derive(Debug, Clone)]
pub struct Page {
    text: String,
    pub colour: bool,
    /// None where the output is no terminal.
    pub width: Option<usize>,
}

impl Page {
    pub fn new(repo: Option<&Repo>) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        let config = repo.and_then(|repo| repo.config().ok());
        let setting = config
            .and_then(|config| config.get("color.discuss").or(config.get("color.ui")))
            .unwrap_or_default()
            .to_lowercase();
        let is_paged = std::env::var_os("GIT_PAGER_IN_USE").is_some();
        let colour = match setting.as_str() {
            _ if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) => false,
            "always" => true,
            "never" | "false" | "off" | "no" | "0" => false,
            _ => (is_terminal || is_paged) && std::env::var_os("TERM").is_none_or(|term| term != "dumb"),
        };
        Self { text: String::new(), colour, width: is_terminal.then(|| columns_and_rows().0.clamp(40, 110)) }
    }

    pub fn add(&mut self, style: Style, text: impl Display) -> &mut Self {
        let (start, style) = (self.text.len(), if self.colour { style } else { PLAIN });
        let _ = write!(self.text, "{text}");
        let is_plain_ascii =
            self.text[start..].bytes().all(|byte| (b' '..=b'~').contains(&byte) || byte == b'\n');
        if style != PLAIN || !is_plain_ascii {
            let added = without_controls(&self.text.split_off(start));
            let _ = write!(self.text, "{style}{added}{style:#}");
        }
        self
    }

    pub fn line(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.add(style, text).end()
    }

    /// Ends the line.
    pub fn end(&mut self) -> &mut Self {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self
    }

    /// One blank line, unless there is one or nothing above.
    pub fn gap(&mut self) -> &mut Self {
        if self.text.is_empty() || self.text.ends_with("\n\n") { self } else { self.end() }
    }

    /// Text filled up with spaces to `width` columns.
    pub fn cell(&mut self, style: Style, text: &str, width: usize) -> &mut Self {
        self.add(style, text).text.extend(std::iter::repeat_n(' ', width.saturating_sub(columns(text))));
        self
    }

    /// Markdown, laid out on a terminal. The first line goes on where the page is, the others at `indent`.
    pub fn markdown(&mut self, markdown: &str, indent: usize) -> &mut Self {
        let markdown = crate::text::clean(markdown);
        let laid_out = match self.width {
            Some(width) => printed_markdown(&markdown, width.saturating_sub(indent).max(20), self.colour),
            None => markdown,
        };
        for (place, line) in laid_out.lines().enumerate() {
            self.text.extend(std::iter::repeat_n(' ', if place == 0 { 0 } else { indent }));
            self.text.push_str(line);
            self.end();
        }
        if laid_out.is_empty() { self.end() } else { self }
    }

    /// Plain text, wrapped on a terminal. The first line goes on where the page is, which is at `indent`.
    pub fn wrapped(&mut self, style: Style, text: &str, indent: usize) -> &mut Self {
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(indent).max(20));
        let options = textwrap::Options::new(room).word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (place, line) in textwrap::wrap(text, options).iter().enumerate() {
            self.cell(PLAIN, "", if place == 0 { 0 } else { indent }).line(style, line);
        }
        self
    }

    pub fn print(&self) -> Result<()> {
        #[cfg(windows)]
        let _ = anstream::AutoStream::always_ansi(std::io::stdout());
        print(&self.text)
    }

    /// Beside a question, which is no part of the command's result.
    pub fn print_to_stderr(&self) {
        let _ = std::io::stderr().write_all(self.text.as_bytes());
    }

    /// Through git's pager, where the output is a terminal.
    pub fn page(&self, repo: &Repo) -> Result<()> {
        let is_off = repo.config()?.is_off("pager.discuss");
        let is_long = self.width.is_some() && self.text.lines().count() >= columns_and_rows().1;
        if is_off || !is_long {
            return self.print();
        }
        let mut pager = Command::new("sh");
        pager.args(["-c", &repo.pager()?]).stdin(Stdio::piped());
        let mut pager = pager
            .env("LESS", std::env::var_os("LESS").unwrap_or("FRX".into()))
            .spawn()
            .context("the pager")?;
        // A reader who quits early closes the pipe.
        let _ = pager.stdin.take().map(|mut input| input.write_all(self.text.as_bytes()));
        if pager.wait().context("the pager")?.code() == Some(127) { self.print() } else { Ok(()) }
    }
}

/// To stdout as it is. A closed pipe is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error).context("stdout"),
        _ => Ok(()),
    }
}

pub struct Output {
    pub json: bool,
    has_printed_json: Cell<bool>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, has_printed_json: Cell::new(false) }
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<Exit> {
        let mut json = serde_json::to_string_pretty(value).context("JSON")?;
        // JSON leaves some characters that steer a terminal unescaped.
        if !json.is_ascii() || json.contains('\x7f') {
            let pieces = json.split_inclusive(is_control).map(|piece| {
                match piece.chars().next_back().filter(|last| is_control(*last)) {
                    Some(last) => {
                        format!("{}\\u{:04x}", &piece[..piece.len() - last.len_utf8()], u32::from(last))
                    }
                    None => piece.to_owned(),
                }
            });
            json = pieces.collect();
        }
        self.has_printed_json.set(true);
        print(&(json + "\n")).map(|()| Exit::Done)
    }

    /// The value as JSON, or else the page that `write` fills.
    pub fn show(&self, repo: &Repo, value: &impl Serialize, write: impl FnOnce(&mut Page)) -> Result<Exit> {
        if self.json {
            return self.print_json(value);
        }
        let mut page = Page::new(Some(repo));
        write(&mut page);
        page.page(repo).map(|()| Exit::Done)
    }

    /// Something that went wrong beside the command's result.
    pub fn warn(&self, error: &Error) {
        complain("warning", error);
    }

    pub fn fail(&self, error: &Error) -> Exit {
        complain("error", error);
        if self.json && !self.has_printed_json.get() {
            let _ =
                self.print_json(&serde_json::json!({"error": mask_keys(&error.message), "hint": error.hint, "kind": error.kind}));
        }
        if error.is_interrupted() { Exit::Interrupted } else { Exit::Error }
    }
}

fn complain(level: &str, error: &Error) {
    let hint = error.hint.as_ref().map(|hint| format!("hint: {hint}\n")).unwrap_or_default();
    let _ = std::io::stderr()
        .write_all(without_controls(&mask_keys(&format!("{level}: {}\n{hint}", error.message))).as_bytes());
}

fn columns_and_rows() -> (usize, usize) {
    let (columns, rows) = ratatui::crossterm::terminal::size().unwrap_or((80, 24));
    (columns.into(), rows.into())
}
