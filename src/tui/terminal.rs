//! Taking over the terminal, the loop that draws, and giving the terminal back after any exit.

use std::io::{IsTerminal, stdin, stdout};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use tokio_util::sync::CancellationToken;

use super::app::App;
use super::message::Message;
use crate::error::{Context, Error, Result};

/// How often the typing indicator moves, and a signal is looked for.
const TICK: Duration = Duration::from_millis(80);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Runs until the user quits or `quit` is cancelled. No command is running when it returns.
pub fn run(app: &mut App, quit: &CancellationToken) -> Result<()> {
    if !is_attached() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return Err(Error::new("`ui` needs a terminal for its input and output")
            .hint("Run it in one, or use `git discuss show`, `comment` and `turn`."));
    }
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report_panic(panic);
    }));
    let ended = catch_unwind(AssertUnwindSafe(|| take().and_then(|()| drive(app, quit))));
    let has_panicked = !give_back();
    app.close();
    match ended {
        Ok(ended) if !has_panicked => ended.context("the terminal"),
        _ => Err(Error::new("the interface stopped on a fault of its own")
            .hint("What was recorded is safe. Please report the message above.")),
    }
}

fn is_attached() -> bool {
    stdin().is_terminal() && stdout().is_terminal()
}

fn take() -> std::io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
    // An old Windows console has no such mode, and works without.
    let _ = execute!(stdout(), EnableBracketedPaste);
    Ok(())
}

/// False if it was given back before.
fn give_back() -> bool {
    let _between_frames = stdout().lock();
    let was_taken = IS_TAKEN.swap(false, Ordering::SeqCst);
    if was_taken {
        // Each step is tried, though all fail on a terminal that has hung up.
        let _ = execute!(stdout(), DisableBracketedPaste);
        let _ = execute!(stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
    was_taken
}

fn drive(app: &mut App, quit: &CancellationToken) -> std::io::Result<()> {
    // Its `drop` would print to a terminal that may be gone, which panics.
    let mut screen = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(stdout()))?);
    let events = app.post.clone();
    std::thread::spawn(move || {
        let mut is_readable = true;
        while is_readable {
            let event = event::read();
            is_readable = event.is_ok();
            is_readable &= events.send(Message::Terminal(event)).is_ok();
        }
    });
    let mut is_stale = true;
    while !app.is_quitting && !quit.is_cancelled() {
        let frame = stdout().lock();
        if !IS_TAKEN.load(Ordering::SeqCst) {
            break;
        }
        if !is_attached() {
            quit.cancel();
        } else if std::mem::take(&mut app.wants_repaint) {
            let area = screen.size()?.into();
            screen.resize(area)?;
        }
        if is_stale && !quit.is_cancelled() {
            screen.draw(|frame| app.draw(frame))?;
        }
        drop(frame);
        is_stale = app.wait(TICK)?;
    }
    Ok(())
}
