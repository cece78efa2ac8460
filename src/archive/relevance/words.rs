//! Ranking texts by the words that they share with a file's path or a proposal, in the manner of BM25.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::error::{Context, Result};
use crate::rules::maps::{HashMap, HashSet};

/// Each further word makes the search through all texts slower, and says less.
const MOST_WORDS: usize = 24;
/// A word in the title counts as much as this many texts full of it.
const IN_TITLE: f32 = 1.5;
const COMMON: &str = "about after all also and any app are because been before but can change changes com could \
    does each file files for from had has have how impl index internal into its java lib main may mod more most \
    must new not now one only org other our out pkg same should some src such test tests than that the their them \
    then there these they this those two use used uses using util utils was were what when where which while who \
    why will with would you began commits review const def else func let mut nil none null pub return self string true false var";

/// Word stems, each with how much it matters.
#[derive(Debug, Clone, Default)]
pub struct Words(HashMap<String, f32>);

impl Words {
    pub fn add(&mut self, text: &str, weight: f32) {
        static IS_COMMON: LazyLock<HashSet<&str>> = LazyLock::new(|| COMMON.split(' ').collect());
        let mut counts: HashMap<&str, f32> = HashMap::default();
        split(text).for_each(|word| *counts.entry(word).or_default() += 1.0);
        let mut counts = Vec::from_iter(counts);
        // Sums must not depend on a hash's order, or the prompts would.
        counts.sort_unstable_by_key(|(word, _)| *word);
        for (word, count) in counts.into_iter().map(|(word, count)| (word.to_lowercase(), count)) {
            if word.len() >= 3 && !IS_COMMON.contains(word.as_str()) {
                *self.0.entry(stem(&word).to_owned()).or_default() += weight * count;
            }
        }
    }

    /// A file's own name says most about it, and each folder above says less.
    pub fn add_path(&mut self, path: &str, weight: f32) {
        let path =
            path.rsplit_once('.').filter(|(_, kind)| !kind.contains('/')).map_or(path, |(stem, _)| stem);
        for (part, share) in path.rsplit('/').zip([1.0, 0.6, 0.3, 0.15]) {
            self.add(part, weight * share);
        }
    }
}

/// At anything but a letter, and between the humps of `RetryBudget`.
fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|run| run.starts_with(char::is_alphabetic)).flat_map(
        |run| {
            let humps = run
                .as_bytes()
                .chunk_by(|before, byte| !(before.is_ascii_lowercase() && byte.is_ascii_uppercase()));
            humps.filter_map(|hump| std::str::from_utf8(hump).ok())
        },
    )
}

/// The start that a word shares with its other forms, which is what a text is searched for.
fn stem(word: &str) -> &str {
    let endings = ["ations", "ation", "ings", "ing", "ies", "ers", "er", "ed", "es", "s", "e", "y"];
    endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 4)).unwrap_or(word)
}

pub struct Searcher {
    finder: AhoCorasick,
    weights: Vec<f32>,
}

/// For each word, how strongly one text has it.
#[derive(Default)]
pub struct Strengths(Vec<f32>);

impl Searcher {
    pub fn new(words: &Words) -> Result<Self> {
        let mut ranked: Vec<(&String, &f32)> = words.0.iter().collect();
        ranked.sort_by(|one, other| other.1.total_cmp(one.1).then(one.0.cmp(other.0)));
        ranked.truncate(MOST_WORDS);
        let stems = ranked.iter().map(|(stem, _)| stem);
        // A prefilter pays only while matches are rare.
        let is_few = ranked.len() < MOST_WORDS / 2;
        let finder =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).prefilter(is_few).build(stems);
        // The tenth use of a word says less than the first.
        let weights = ranked.iter().map(|(_, weight)| weight.min(weight.sqrt())).collect();
        Ok(Self { finder: finder.context("the words to search for")?, weights })
    }

    pub fn strengths(&self, title: &str, text: &str) -> Strengths {
        let mut counts = [0.0_f32; MOST_WORDS];
        let mut in_title = [0.0_f32; MOST_WORDS];
        self.each_word(text, |word| counts[word] += 1.0);
        self.each_word(title, |word| in_title[word] = IN_TITLE);
        // A long text has more of every word.
        let usual = 1.0 + text.len() as f32 / 4000.0;
        let strengths = counts.iter().zip(in_title).map(|(count, title)| count / (count + usual) + title);
        let has_any = counts.iter().chain(&in_title).any(|count| *count > 0.0);
        Strengths(if has_any { strengths.take(self.weights.len()).collect() } else { Vec::new() })
    }

    fn each_word(&self, text: &str, mut found: impl FnMut(usize)) {
        let bytes = text.as_bytes();
        for hit in self.finder.find_iter(&bytes.to_ascii_lowercase()) {
            let before = hit.start().checked_sub(1).map_or(b' ', |before| bytes[before]);
            let is_hump = before.is_ascii_lowercase() && bytes[hit.start()].is_ascii_uppercase();
            if !before.is_ascii_alphabetic() || is_hump {
                found(hit.pattern().as_usize());
            }
        }
    }

    /// Each text's score from 0 up, where 1 would be a text full of all the words.
    pub fn scores(&self, texts: &[&Strengths]) -> Vec<f32> {
        let weight = |(word, weight): (usize, &f32)| {
            let having = texts.iter().filter(|text| text.0.get(word).is_some_and(|strength| *strength > 0.0));
            // A word that no text has must not outweigh the others.
            weight * (1.0 + texts.len() as f32 / having.count().max(1) as f32).ln()
        };
        let weights: Vec<f32> = self.weights.iter().enumerate().map(weight).collect();
        let total: f32 = weights.iter().sum::<f32>().max(f32::EPSILON);
        let score =
            |text: &&Strengths| text.0.iter().zip(&weights).map(|(has, weight)| has * weight).sum::<f32>();
        texts.iter().map(|text| score(text) / total).collect()
    }
}
