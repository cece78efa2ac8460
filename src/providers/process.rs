//! Runs another program within limits of time and size, and leaves none of its processes behind.

use std::io;
use std::process::{Output, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, Command};
use tokio::time::{sleep, timeout};

use crate::error::{Context, Error, Result};

const STDERR_TAIL_BYTES: usize = 8 << 10;
/// How long a program's children may keep its pipes open after it has exited.
const LINGER: Duration = Duration::from_millis(500);

/// A program and all that it starts: a process group, or a job on Windows.
struct Tree(Box<dyn ChildWrapper>);

impl Tree {
    fn spawn(mut command: Command) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        command.wrap(KillOnDrop);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        command.spawn().map(Self)
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        // This fails when every process has ended already.
        let _ = self.0.start_kill();
    }
}

/// Feeds `stdin` to the program and collects its output, of stderr only the end. An exit status
/// other than 0 is the caller's to judge. Dropping the future ends the program and its children.
pub async fn run(command: Command, stdin: &[u8], limit: Duration, max_stdout: usize) -> Result<Output> {
    let program = std::path::Path::new(command.as_std().get_program());
    let name = program.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut tree = Tree::spawn(command).map_err(|error| {
        Error::new(format!("could not start {name}: {error}"))
            .hint("Check that it is executable and that its interpreter is installed.")
    })?;
    let collected = timeout(limit, collect(&mut tree, &name, stdin, max_stdout)).await;
    collected.unwrap_or_else(|_| {
        Err(Error::new(format!("{name} timed out after {limit:?} and was stopped"))
            .hint("Run it by hand to see what it waits for, or raise its time limit in git config."))
    })
}

async fn collect(tree: &mut Tree, name: &str, input: &[u8], max_stdout: usize) -> Result<Output> {
    let child = &mut tree.0;
    let (Some(stdin), Some(stdout_pipe), Some(stderr_pipe)) =
        (child.stdin().take(), child.stdout().take(), child.stderr().take())
    else {
        return Err(Error::new(format!("{name} has no pipes")));
    };
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = {
        let read_stdout = async {
            stdout_pipe
                .take((max_stdout as u64).saturating_add(1))
                .read_to_end(&mut stdout)
                .await
                .context(name)?;
            if stdout.len() > max_stdout {
                return Err(Error::new(format!(
                    "{name} printed more than {max_stdout} bytes and was stopped"
                ))
                .hint("It should print one reply on stdout, and any log on stderr."));
            }
            Ok(())
        };
        let read_stderr = async { keep_tail(stderr_pipe, &mut stderr).await.context(name) };
        let pipes = async { tokio::try_join!(read_stdout, read_stderr, feed(stdin, input)) };
        // The wrapper's own `wait` would wait for the children too.
        let exit = child.inner_mut().wait();
        tokio::pin!(pipes, exit);
        tokio::select! {
            closed = &mut pipes => {
                closed?;
                exit.await
            }
            status = &mut exit => {
                tokio::select! {
                    biased;
                    closed = pipes => drop(closed?),
                    () = sleep(LINGER) => {}
                }
                status
            }
        }
    };
    Ok(Output { status: status.context(name)?, stdout, stderr })
}

async fn feed(mut stdin: ChildStdin, input: &[u8]) -> Result<()> {
    // A program may answer without reading its input, which breaks the pipe.
    let _ = stdin.write_all(input).await;
    let _ = stdin.flush().await;
    Ok(())
}

async fn keep_tail(mut pipe: impl AsyncRead + Unpin, tail: &mut Vec<u8>) -> io::Result<()> {
    while pipe.read_buf(tail).await? > 0 {
        let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
        if excess > 0 {
            // Cut between words: half of a key would escape masking.
            let word = tail[excess..].iter().position(u8::is_ascii_whitespace).unwrap_or(0);
            tail.drain(..excess + word);
        }
    }
    Ok(())
}
