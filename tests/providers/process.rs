//! Running other programs: full pipes, limits, and children left behind.

use std::path::Path;
use std::process::Output;
use std::time::Duration;

use git_discuss::error::Result;
use git_discuss::providers::process::run;
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use crate::mock::assert_says;

const AMPLE: Duration = Duration::from_secs(60);
const MEGABYTE: usize = 1_000_000;

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}

async fn with_much_input(script: &str) -> Result<Output> {
    run(shell(script), &vec![b'x'; MEGABYTE], AMPLE, MEGABYTE).await
}

async fn eventually(condition: impl Fn() -> bool) {
    let poll = async {
        while !condition() {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(AMPLE, poll).await.expect("it never happened");
}

/// A program that starts a child, notes that child's id in `file`, and then does `rest`.
fn parent(file: &Path, rest: &str) -> Command {
    let mut command = shell(&format!("sleep 300 & echo $! > \"$0\"; {rest}"));
    command.arg(file);
    command
}

fn child_id(file: &Path) -> Option<String> {
    Some(std::fs::read_to_string(file).ok()?.strip_suffix('\n')?.to_owned())
}

async fn child_ends(file: &Path) {
    let id = child_id(file).unwrap();
    eventually(|| {
        let state =
            std::process::Command::new("ps").args(["-o", "stat=", "-p", &id]).output().unwrap().stdout;
        matches!(state.trim_ascii(), [] | [b'Z', ..])
    })
    .await;
}

#[tokio::test]
async fn full_pipes_do_not_deadlock() {
    let output = with_much_input("yes noise | head -n 100000 >&2; echo last >&2; cat").await.unwrap();
    assert_eq!(output.stdout.len(), MEGABYTE);
    assert!(output.stderr.len() <= 8192 && output.stderr.ends_with(b"noise\nlast\n"));
}

#[tokio::test]
async fn a_program_may_ignore_its_input_and_fail() {
    let output = with_much_input("echo reply; exit 7").await.unwrap();
    assert_eq!((output.stdout.as_slice(), output.status.code()), (b"reply\n".as_slice(), Some(7)));
}

#[tokio::test]
async fn endless_output_and_a_missing_program_are_errors() {
    assert_says(with_much_input("yes").await.unwrap_err(), &["sh printed more than 1000000 bytes"]);
    let missing = Command::new(tempfile::tempdir().unwrap().path().join("absent"));
    assert_says(run(missing, b"", AMPLE, 1).await.unwrap_err(), &["could not start absent"]);
}

#[tokio::test]
async fn the_time_limit_ends_the_whole_tree() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let outcome = run(parent(file.path(), "wait"), b"", Duration::from_secs(2), MEGABYTE).await;
    assert_says(outcome.unwrap_err(), &["timed out after 2s"]);
    child_ends(file.path()).await;
}

#[tokio::test]
async fn dropping_the_call_ends_the_whole_tree() {
    let file = tempfile::NamedTempFile::new().unwrap();
    tokio::select! {
        outcome = run(parent(file.path(), "wait"), b"", AMPLE, MEGABYTE) => panic!("{outcome:?}"),
        () = eventually(|| child_id(file.path()).is_some()) => {}
    }
    child_ends(file.path()).await;
}

#[tokio::test]
async fn a_child_that_keeps_the_pipes_open_is_not_waited_for() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let output = run(parent(file.path(), "echo reply"), b"", AMPLE, MEGABYTE).await.unwrap();
    assert_eq!(output.stdout, b"reply\n");
    child_ends(file.path()).await;
}
