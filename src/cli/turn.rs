//! `git discuss turn`

use super::{Exit, Output};
use crate::error::Result;
use super::flags::{CallFlags, FileAndNames, WriteFlags};
use super::output::{BOLD, DIM, PLAIN, Page, RED, columns};
use super::render::{dollars, tokens};
use crate::turn::dry_run::DryRun;
use crate::turn::{TurnOptions, Workspace};

/// Call whoever has something waiting, count the votes, and commit
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  git discuss turn\n  git discuss turn cache-api @security -m \"The key now holds the tenant id.\"")]
pub struct Args {
    #[command(flatten)]
    target: FileAndNames,
    /// Your comment, which goes first
    #[arg(long, short, value_name = "TEXT", allow_hyphen_values = true)]
    message: Option<String>,
    /// Show who would be sent what, and at what price; with --json, the prompts too
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    calls: CallFlags,
    #[command(flatten)]
    write: WriteFlags,
}

impl Args {
    pub fn run(self, out: &Output) -> Result<Exit> {
        let (file, names) = self.target.split()?;
        let options = TurnOptions { names, message: self.message, is_rebuttal: false };
        if !self.dry_run {
            return self.write.perform(out, Some(&self.calls), |workspace| workspace.turn(&file.find(workspace)?, &options));
        }
        let mut workspace = Workspace::discover()?;
        self.calls.apply(&mut workspace);
        let plan = workspace.dry_run(&file.find(&workspace)?, &options)?;
        out.show(&workspace.repo, &plan, |page| write_plan(page, &plan))
    }
}

fn write_plan(page: &mut Page, plan: &DryRun) {
    page.add(BOLD, &plan.path).line(PLAIN, "  dry run: nothing is sent").gap();
    let width = plan.calls.iter().map(|call| columns(&call.participant)).max().unwrap_or(0) + 2;
    for call in &plan.calls {
        let price = call.cost.map(|cost| format!(", about {}", dollars(cost))).unwrap_or_default();
        page.add(PLAIN, "  ").cell(BOLD, &call.participant, width).line(PLAIN, format_args!("{} tokens{price}, to {}", tokens(call.input_tokens), call.destination));
        for (style, detail) in [(DIM, &call.callout), (RED, &call.problem)] {
            if let Some(detail) = detail { page.cell(PLAIN, "", width + 2).line(style, crate::text::one_line(detail, 400)); }
        }
    }
    if plan.calls.is_empty() {
        page.line(PLAIN, "Nobody would be called.");
        return;
    }
    let files = if plan.files.is_empty() { String::new() } else { format!(", and {}", plan.files.join(", ")) };
    page.gap().line(PLAIN, format_args!("Each is sent the proposal and the thread{files}. --json prints it all."));
    for note in &plan.notes { page.line(PLAIN, note); }
    if let Some(cost) = plan.cost {
        page.line(PLAIN, format_args!("About {} before any cache discount, of a budget of {}.", dollars(cost), dollars(plan.budget)));
    }
}
