//! Holding a change to the decisions: what a persona is asked about them, and checking what it quotes.

use crate::archive::decision_called;
use crate::document::{Concern, Document, Evidence};
use crate::repo::Snapshot;
use crate::repo::range::ends_of;
use crate::store::Discussion;
use crate::text::passage::{Words, line_holding};
use crate::text::path::file_name;

const DEPARTURES: &str = "Where the change departs from a decision in force, whether or not its commits say so, \
    raise a concern that quotes both: \"decision\" is the decision's path, \"at\" the line that departs, and \
    \"evidence\" has the decision's own words under its path. What an exception allows is no concern, but an \
    exception covers only the case that it names.";

/// The part of a persona's task that is about decisions. `are_any` tells whether any is in force.
pub fn duties(discussion: &Discussion, name: &str, are_any: bool) -> Vec<String> {
    let settings = &discussion.document.settings;
    let mut duties = Vec::from_iter((are_any && discussion.range.is_some()).then(|| DEPARTURES.to_owned()));
    if !settings.against.is_empty() {
        // Three lists would take three times as long to read.
        let is_first =
            discussion.roster.iter().find(|member| member.voting).is_none_or(|first| first.name == name);
        let list = " In \"comment\", list every point on a line of its own, in a few words: \"- Done: …\" with the \
            path:line that does it, \"- Missing: …\" or \"- Done otherwise: …\".";
        duties.push(format!(
            "This is meant to carry out {}. Go through that decision point by point, and find for each whether it \
             is done, missing, or done otherwise. Before you call one missing, look whether other code does it \
             already. Raise a concern for each that is missing or done otherwise.{}",
            settings.against.join(" and "),
            if is_first { list } else { "" }
        ));
    }
    if !settings.supersedes.is_empty() {
        duties.push(format!(
            "Once accepted, this supersedes {}, so departing from that is no concern. Ask whether its reasons have \
             lapsed, and what it settled that would now be left unsettled.",
            settings.supersedes.join(" and ")
        ));
    }
    duties
}

/// Gives the concern's decision its path in full, and looks its quotes up in the text that binds: a
/// branch's base has that, whatever the branch makes of it.
pub fn check(concern: &mut Concern, discussion: &Discussion, snapshot: &Snapshot<'_>) {
    let Some(written) = concern.decision.clone() else { return };
    let repo = snapshot.repo();
    let base = discussion.range.as_ref().and_then(|_| {
        let (base, _) = ends_of(&discussion.document.settings.range).ok()?;
        repo.snapshot(Some(repo.base_tip(base).ok()?)).ok()
    });
    let versions = || base.iter().chain([snapshot]);
    let named = Evidence::at(written.trim_matches('`')).path;
    let exact = versions().any(|version| version.blob(&named).is_some()).then(|| named.clone());
    let Some(path) =
        exact.or_else(|| versions().find_map(|version| decision_called(&named, version.all_files())))
    else {
        // Small models fill the field with a word such as NONE, or with a sentence.
        let is_a_name =
            !named.contains(' ') && named.contains(|c: char| c.is_ascii_digit() || "./".contains(c));
        concern.decision.take_if(|_| !is_a_name);
        return;
    };
    let texts: Vec<String> = versions().filter_map(|version| version.text(&path).ok()?).collect();
    let is_of_it = |evidence: &&mut Evidence| [&*path, &named, file_name(&path)].contains(&&*evidence.path);
    for evidence in concern.evidence.iter_mut().filter(is_of_it).filter(|evidence| !evidence.quote.is_empty())
    {
        let line = texts.iter().find_map(|text| line_in_decision(text, evidence));
        *evidence = Evidence {
            path: path.clone(),
            line: line.or(evidence.line),
            verified: line.is_some(),
            quote: evidence.quote.clone(),
        };
    }
    concern.decision = Some(path);
}

/// Blind to wrapping and emphasis. What was said in its thread was not decided.
fn line_in_decision(source: &str, evidence: &Evidence) -> Option<usize> {
    let document = Document::parse(source).ok();
    let text = document.as_ref().map_or(source, Document::head);
    line_holding(text, &evidence.quote, evidence.line.unwrap_or(1)).or_else(|| {
        let words = Words::of(text);
        Some(words.lines(words.find(&evidence.quote).first()?).start + 1)
    })
}
