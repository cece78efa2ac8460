//! Whether a failed attempt is made again, and after how long.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

use super::failure::{Cause, Failure};

/// A vendor that asks for more than this is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Retries {
    busy: ExponentialBackoff,
    /// Brief, since a server that is not running will not start by itself.
    unreachable: ExponentialBackoff,
    /// Once, since each attempt takes the whole limit.
    silent: ExponentialBackoff,
}

impl Default for Retries {
    fn default() -> Self {
        Self { busy: backoff(400, 4), unreachable: backoff(150, 2), silent: backoff(400, 1) }
    }
}

impl Retries {
    /// `None` when the failure is final.
    pub fn wait_after(&mut self, failure: &Failure) -> Option<Duration> {
        let waits = match (failure.cause, failure.should_retry) {
            (Cause::Quota, _) | (_, Some(false)) => return None,
            (Cause::Busy | Cause::Broken, _) | (_, Some(true)) => &mut self.busy,
            (Cause::Unreachable, _) => &mut self.unreachable,
            (Cause::Silent, _) => &mut self.silent,
            _ => return None,
        };
        let own = waits.next()?;
        Some(failure.retry_after.unwrap_or(own)).filter(|wait| *wait <= LONGEST_WAIT)
    }
}

/// Doubles each time; jitter adds up to as much again.
fn backoff(first_millis: u64, times: usize) -> ExponentialBackoff {
    let first = Duration::from_millis(first_millis);
    ExponentialBuilder::new().with_min_delay(first).with_max_times(times).with_jitter().build()
}
