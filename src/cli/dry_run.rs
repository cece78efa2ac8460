//! `--dry-run`, for the commands that take a turn.

use super::exit::Exit;
use super::flags::CallFlags;
use super::output::{BOLD, DIM, Output, PLAIN, Page, RED};
use super::writing::WriteFlags;
use crate::actions::dry_run::DryRun;
use crate::actions::{Command, Listener, Runner, Target};
use crate::error::Result;
use crate::store::Store;
use crate::text::{columns, dollars, one_line, tokens};

#[derive(Debug, Clone, clap::Args)]
pub struct TurnFlags {
    /// Call nobody, and show what would be sent, at what price
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl TurnFlags {
    /// Takes the turn or, in a dry run, shows its plan.
    pub fn send(&self, out: &Output, target: Target<'_>, command: &Command) -> Result<Exit> {
        if !self.dry_run {
            return self.write.send(out, Some(&self.calls), target, command);
        }
        let store = Store::discover()?;
        let plan = Runner::new(&store, self.calls.options(), Listener::default()).dry_run(target, command)?;
        out.show(&store.repo, &plan, |page| write_plan(page, &plan))
    }
}

fn write_plan(page: &mut Page, plan: &DryRun) {
    page.add(BOLD, &plan.path).line(PLAIN, "  dry run: nothing is sent").gap();
    let width = plan.calls.iter().map(|call| columns(&call.participant)).max().unwrap_or(0) + 2;
    for call in &plan.calls {
        let price = call.cost.map(|cost| format!(", about {}", dollars(cost))).unwrap_or_default();
        page.add(PLAIN, "  ").cell(BOLD, &call.participant, width).line(
            PLAIN,
            format_args!("{} tokens{price}, to {}", tokens(call.input_tokens), call.destination),
        );
        for (style, detail) in [(DIM, &call.callout), (RED, &call.problem)] {
            if let Some(detail) = detail {
                page.cell(PLAIN, "", width + 2).line(style, one_line(detail, 400));
            }
        }
    }
    if plan.calls.is_empty() {
        page.line(PLAIN, "Nobody would be called.");
        return;
    }
    let files =
        if plan.files.is_empty() { String::new() } else { format!(", and {}", plan.files.join(", ")) };
    page.gap()
        .line(PLAIN, format_args!("Each is sent the proposal and the thread{files}. --json prints it all."));
    for note in &plan.notes {
        page.line(PLAIN, note);
    }
    if let Some(cost) = plan.cost {
        page.line(
            PLAIN,
            format_args!(
                "About {} before any cache discount, of a budget of {}.",
                dollars(cost),
                dollars(plan.budget)
            ),
        );
    }
}
