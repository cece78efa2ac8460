//! From a call's thread to the client's progress notifications.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::actions::Progress;
use crate::panel::CallEvent;
use crate::providers::Signal;
use crate::text::one_line;

/// The last step is repeated this often, as many clients give up on a silent call.
const HEARTBEAT: Duration = Duration::from_secs(10);

pub fn listener(steps: UnboundedSender<String>) -> Arc<dyn Fn(Progress) + Send + Sync> {
    Arc::new(move |progress| {
        let is_announcement = matches!(progress, Progress::Call(CallEvent::Calling(_)));
        for step in describe(progress).iter().map(|step| one_line(step, 300)) {
            // The log says where the text goes, whether or not the client asked for progress.
            if is_announcement {
                let _ = writeln!(std::io::stderr(), "{step}");
            }
            let _ = steps.send(step);
        }
    })
}

fn describe(progress: Progress) -> Vec<String> {
    let (participant, step) = match progress {
        Progress::Waiting => return vec![Progress::WAITING.to_owned()],
        Progress::Call(CallEvent::Calling(callees)) => {
            return callees
                .iter()
                .map(|callee| format!("{}: sending to {}", callee.participant, callee.destination))
                .collect();
        }
        Progress::Call(CallEvent::Answered { participant, result }) => (participant, result),
        Progress::Call(CallEvent::Signal { signal: Signal::Text(_), .. })
        | Progress::Opened(_)
        | Progress::Step(_) => return Vec::new(),
        Progress::Call(CallEvent::Signal { participant, signal }) => (participant, signal.to_string()),
    };
    vec![format!("{participant}: {step}")]
}

/// Waits for `call`. Meanwhile it sends each new step, if the request asked for progress.
pub async fn relay<T>(
    mut steps: UnboundedReceiver<String>,
    context: &RequestContext<RoleServer>,
    call: impl Future<Output = T>,
) -> T {
    let Some(token) = context.meta.get_progress_token() else {
        drop(steps);
        return call.await;
    };
    let (mut sent, mut latest) = (0.0, "working".to_owned());
    tokio::pin!(call);
    loop {
        tokio::select! {
            biased;
            Some(step) = steps.recv() => {
                if step == latest {
                    continue;
                }
                latest = step;
            }
            result = &mut call => return result,
            () = tokio::time::sleep(HEARTBEAT) => {}
        }
        sent += 1.0;
        // This fails once the request is cancelled: rmcp then sends nothing more for it.
        let _ = context
            .peer
            .notify_progress(ProgressNotificationParam::new(token.clone(), sent).with_message(&latest))
            .await;
    }
}
