//! Calling a participant that is a program.

use std::path::Path;
use std::time::Duration;

use crate::document::MAX_BODY;
use crate::error::{Error, Result};
use crate::providers::{Environment, mask_keys, process};

/// Runs the program in `folder` with the markdown as its input, and returns what it printed.
pub async fn run(
    program: &Path,
    folder: &Path,
    markdown: &str,
    callout: Option<&str>,
    limit: Duration,
) -> Result<String> {
    let mut command = tokio::process::Command::new(program);
    command.current_dir(folder).args(callout.into_iter().flat_map(|callout| ["--callout", callout]));
    let output = process::run(command, markdown.as_bytes(), limit, MAX_BODY).await?;
    if !output.status.success() {
        let said = Environment::default().quote(&String::from_utf8_lossy(&output.stderr));
        let said = if said.is_empty() { said } else { format!(": {said}") };
        return Err(Error::new(format!("{} ended with {}{said}", program.display(), output.status))
            .hint("Mend the program; the next turn asks again."));
    }
    Ok(mask_keys(&String::from_utf8_lossy(&output.stdout)))
}
