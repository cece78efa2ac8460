//! `--dry-run`, for the commands that take a turn.

use super::output::{BOLD, DIM, PLAIN, Page, RED};
use super::writing::WriteFlags;
use super::{CallFlags, Exit, Output};
use crate::error::Result;
use crate::text::{columns, dollars, one_line, tokens};
use crate::turn::dry_run::DryRun;
use crate::turn::{Report, Setup, Subject, Workspace};

#[derive(Debug, Clone, clap::Args)]
pub struct TurnFlags {
    /// Show who would be sent what, and at what price; with --json, the prompts too
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl TurnFlags {
    /// Takes the turn or, in a dry run, shows its plan.
    pub fn perform(
        &self,
        out: &Output,
        plan: impl FnOnce(&Workspace) -> Result<DryRun>,
        take: impl FnOnce(&Workspace) -> Result<Report>,
    ) -> Result<Exit> {
        if !self.dry_run {
            return self.write.perform(out, Some(&self.calls), take);
        }
        let mut workspace = Workspace::discover()?;
        self.calls.apply(&mut workspace);
        let plan = plan(&workspace)?;
        out.show(&workspace.repo, &plan, |page| write_plan(page, &plan))
    }

    /// The same for a discussion's first turn.
    pub fn open(
        &self,
        out: &Output,
        setup: &Setup,
        subject: impl Fn(&Workspace) -> Result<Subject>,
    ) -> Result<Exit> {
        self.perform(
            out,
            |workspace| workspace.dry_open(&subject(workspace)?, setup),
            |workspace| workspace.open(&subject(workspace)?, setup),
        )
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
