//! What format 1 left unsaid in an entry. Its rule is frozen, so that each concern keeps its id.

use super::concern::Concern;
use super::labels::CONCERN;
use crate::text::lines::{labelled, may_have_label, spoken_lines};

/// One for each line that starts with the label, outside what a scan by lines takes for code or a quote.
pub fn concerns(body: &str) -> Vec<Concern> {
    let texts = spoken_lines(if may_have_label(body, CONCERN) { body } else { "" }).filter_map(|line| {
        let line = line.text.trim_start();
        let item = ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet));
        labelled(item.unwrap_or(line), CONCERN).filter(|text| !text.is_empty())
    });
    texts.map(Concern::plain).collect()
}
