//! The job's log.

use std::io::Write;

use super::defuse;
use crate::actions::Progress;
use crate::panel::CallEvent;
use crate::providers::Signal;

/// Reports progress.
pub fn log(text: &str) {
    // A log that nobody reads is no reason to leave the status unset.
    let _ = writeln!(std::io::stderr(), "{}", defuse::for_log(text));
}

pub(super) fn log_progress(progress: Progress) {
    match progress {
        Progress::Call(CallEvent::Calling(callees)) => callees
            .iter()
            .for_each(|callee| log(&format!("Asking {}: {}", callee.participant, callee.destination))),
        Progress::Call(CallEvent::Answered { participant, result }) => {
            log(&format!("{participant}: {result}"))
        }
        // It may name a fallback, which is another recipient of the text.
        Progress::Call(CallEvent::Signal { participant, signal: signal @ Signal::Retrying { .. } }) => {
            log(&format!("{participant}: {signal}"))
        }
        Progress::Waiting
        | Progress::Opened(_)
        | Progress::Call(CallEvent::Signal { .. })
        | Progress::Step(_) => {}
    }
}
