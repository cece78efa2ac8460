//! What a record says of its own status: honouring it, and keeping it in step with the log.

use super::discussion::{AsRecord, Discussion};
use crate::document::record::{Record, Standing, links};
use crate::document::{OPEN, status_line};
use crate::error::Result;
use crate::rules::template::{AS_HISTORY, RECORDED, UNKNOWN};

/// The status of a record that nobody voted on here. One that states none holds.
pub fn status_without_vote(standing: Option<Standing>) -> &'static str {
    match standing {
        None | Some(Standing::InForce) => RECORDED,
        Some(Standing::Open) => OPEN,
        Some(Standing::Ended(status)) => status,
        Some(Standing::Unknown) => UNKNOWN,
    }
}

impl Discussion {
    /// Reads it as a record from now on.
    pub(super) fn read_as_record(&mut self, beside: Option<String>) {
        let record = Record::read(&self.path, self.document.head(), beside.as_deref());
        let in_key = self.template.status_key.as_ref().and_then(|key| self.document.key(key));
        let in_key = in_key.map(|words| Standing::of(&words)).filter(|standing| standing.has_ended());
        let standing = in_key.or_else(|| record.status().map(|status| status.standing));
        let is_history = self.state().is_history();
        let outranks_log = match standing {
            _ if !self.is_adopted() => standing != Some(Standing::Open),
            // Where the header says the same, the line only repeats the log.
            Some(ended @ Standing::Ended(_)) => ended != Standing::of(&self.document.settings.status),
            Some(Standing::Unknown) => is_history,
            _ => false,
        };
        let status = outranks_log.then(|| status_without_vote(standing));
        let date = (self.began_as_history() || !self.is_adopted()).then(|| record.date()).flatten();
        self.as_record = Some(AsRecord { beside, status, date: date.map(|date| date.to_string()) });
    }

    pub(super) fn began_as_history(&self) -> bool {
        self.document.entries.first().is_some_and(|first| first.body.starts_with(AS_HISTORY))
    }

    /// Writes the log's status wherever the record states another. Returns each difference that it found.
    pub(super) fn keep_own_status(&mut self, status: &str) -> Result<Vec<String>> {
        let state = self.state();
        // What an adopted record says of itself is history, and an end that its author wrote stands.
        if self.as_record.is_none() || state.is_history() || state.own_status().is_some() {
            return Ok(Vec::new());
        }
        let wanted = match (status, &self.template.status_key) {
            (OPEN, Some(_)) => self.template.status_open.clone(),
            (OPEN, None) => "proposed".to_owned(),
            _ => status.to_owned(),
        };
        let successor = state.closed.and_then(|closed| closed.successor());
        let successor = successor.map(|by| format!(" by {}", links::link(&self.path, by)));
        let difference =
            |place: &str, shown: &str| format!("its {place} says {shown}, but its log says {status}");
        let mut differences = Vec::new();
        let lines = self.record().status_lines();
        let mut places: Vec<_> = lines.iter().filter_map(|line| Some((line, line.at.clone()?))).collect();
        // Text that no write has kept in step yet may lag behind, and that is no fault.
        let was_kept = !self.document.settings.status_hashed_as.is_empty();
        self.document.fix_hashed_status();
        let key = self.template.status_key.clone();
        let key = key.filter(|key| lines.is_empty() || self.document.key(key).is_some());
        places.retain(|(line, _)| !line.is_front_matter || key.is_none());
        // From the bottom up, so that an edit moves none of the others.
        places.sort_by_key(|(_, at)| std::cmp::Reverse(at.start));
        for (line, at) in places {
            let words = status_line::leading_words(&self.document.head()[at.clone()]);
            let at = at.start + words.start..at.start + words.end;
            let shown = self.document.head()[at.clone()].to_owned();
            let is_ours = shown.eq_ignore_ascii_case(&self.document.settings.status);
            let is_due = (line.standing != Standing::Unknown || is_ours) && self.lags(&shown, status);
            let link = successor.as_deref().filter(|_| !line.is_front_matter).unwrap_or_default();
            if is_due
                && self.document.set_status_words(at, &(in_case_of(&shown, &wanted) + link))?
                && was_kept
            {
                differences.push(difference("status line", &shown));
            }
        }
        if let Some(key) = key {
            let shown = self.document.key(&key).unwrap_or_default().to_lowercase();
            if self.lags(&shown, status) {
                differences.push(difference(&format!("`{key}` key"), &shown));
                self.document.set_key(&key, &wanted)?;
            }
        }
        Ok(differences)
    }

    /// Whether these words of the record have to make way for the log's status.
    fn lags(&self, shown: &str, status: &str) -> bool {
        let shown = shown.to_lowercase();
        // What a link says is about another record.
        let standing = Standing::of(shown.split('[').next().unwrap_or_default());
        let before = &self.document.settings.status;
        let is_earned = self.template.earned_statuses().any(|earned| earned == shown);
        if status == OPEN {
            // While it is open, the author's own word, such as "draft", may stay.
            let was_ours = *before != OPEN && (shown == *before || standing.has_ended());
            let claims_more = was_ours || (is_earned && self.template.status_key.is_some());
            return claims_more && shown != self.template.status_open;
        }
        // "Implemented" and "superseded by ADR 7" say more than the status, and stay.
        let says_more = standing != Standing::Unknown && standing == Standing::of(status) && !is_earned;
        shown != status && !says_more
    }
}

fn in_case_of(model: &str, word: &str) -> String {
    let mut letters = word.chars();
    match letters.next() {
        _ if !model.contains(char::is_lowercase) => word.to_uppercase(),
        Some(first) if model.starts_with(char::is_uppercase) => first.to_uppercase().chain(letters).collect(),
        _ => word.to_owned(),
    }
}
