//! Ctrl-C: the first ends the calls under way and the programs that they started, the second ends us.

use tokio_util::sync::CancellationToken;

use super::exit::Exit;
use crate::error::{Context, Result};

pub fn cancel_on_signal(cancel: CancellationToken) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().context("signals")?;
    // The handlers are in place before any program is started.
    let mut next_signal = runtime.block_on(async { signals() }).context("signals")?;
    std::thread::spawn(move || {
        runtime.block_on(next_signal());
        cancel.cancel();
        runtime.block_on(next_signal());
        // Time for the programs to be ended, where both came at once.
        std::thread::sleep(std::time::Duration::from_millis(200));
        std::process::exit(Exit::Interrupted as i32);
    });
    Ok(())
}

#[cfg(unix)]
fn signals() -> std::io::Result<impl AsyncFnMut() + Send> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate, mut hangup) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    Ok(async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signals() -> std::io::Result<impl AsyncFnMut() + Send> {
    let (mut interrupt, mut close) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    Ok(async move || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}
