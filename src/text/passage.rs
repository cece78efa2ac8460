//! Finding quoted words in a text, blind to wrapping, emphasis and letter case, and after edits.

use std::ops::Range;

/// The words on each side that tell one place from another with the same words.
const NEIGHBOURS: usize = 4;
/// Of those eight, so many must still be there for an edited or repeated passage to be the same one.
const SAME_PLACE: usize = 3;
/// Ends the surroundings of a passage whose words stood in several places.
const REPEATED: char = 'r';
/// An edited passage is looked for by its start, around a few places of its rarest words or of a half.
const EDITED_WORDS: usize = 40;
const ANCHORS: usize = 3;
const PLACES: usize = 30;
const RARE: u32 = 200;
const BUCKETS: usize = 1 << 14;
const NONE: u32 = u32::MAX;

/// A text's words, indexed once for any number of quotes.
pub struct Words<'a> {
    text: &'a str,
    hashes: Vec<u32>,
    starts: Vec<u32>,
    /// For each word, the place of the one before it in the same bucket.
    previous: Vec<u32>,
    /// For each bucket, the place of its last word, and how many it has.
    buckets: Vec<(u32, u32)>,
    line_starts: Vec<usize>,
}

/// A run of words, by their places.
pub type Run = Range<usize>;

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Self {
        let room = || Vec::with_capacity(text.len() / 4);
        let line_starts = super::lines::lines(text).map(|line| line.start).collect();
        let mut words = Self {
            text,
            hashes: room(),
            starts: room(),
            previous: room(),
            buckets: vec![(NONE, 0); BUCKETS],
            line_starts,
        };
        each_word(text, |hash, start| {
            let (last, count) = &mut words.buckets[hash as usize % BUCKETS];
            words.previous.push(std::mem::replace(last, words.hashes.len() as u32));
            *count += 1;
            words.hashes.push(hash);
            words.starts.push(start as u32);
        });
        words
    }

    /// Each place that has the quote's words, in order. Of a quote with an ellipsis that is not
    /// there as it stands, the longest part counts.
    pub fn find(&self, quote: &str) -> Vec<Run> {
        let whole = self.exact(&hashes_of(quote));
        if whole.is_empty() { self.exact(&longest_part(quote)) } else { whole }
    }

    fn exact(&self, wanted: &[u32]) -> Vec<Run> {
        let Some((offset, rarest)) = wanted.iter().enumerate().min_by_key(|(_, hash)| self.count(**hash))
        else {
            return Vec::new();
        };
        let runs = self
            .places(*rarest)
            .filter_map(|place| place.checked_sub(offset))
            .map(|start| start..start + wanted.len());
        let mut runs: Vec<Run> = runs.filter(|run| self.hashes.get(run.clone()) == Some(wanted)).collect();
        runs.reverse();
        runs
    }

    fn count(&self, hash: u32) -> u32 {
        self.buckets[hash as usize % BUCKETS].1
    }

    /// Where this word stands, from the end.
    fn places(&self, hash: u32) -> impl Iterator<Item = usize> {
        let place = |place: u32| (place != NONE).then_some(place as usize);
        std::iter::successors(place(self.buckets[hash as usize % BUCKETS].0), move |later| {
            place(self.previous[*later])
        })
        .filter(move |place| self.hashes[*place] == hash)
    }

    /// What [`Self::follow`] needs to know this place again.
    pub fn surroundings(&self, run: &Run, is_repeated: bool) -> String {
        let mut near = super::hash::hex(&self.neighbours(run, NEIGHBOURS).concat());
        near.extend(is_repeated.then_some(REPEATED));
        near
    }

    /// A byte for each of so many words before and after; 0 beyond the text.
    fn neighbours(&self, run: &Run, reach: usize) -> [Vec<u8>; 2] {
        let byte = |place: Option<usize>| {
            place.and_then(|place| self.hashes.get(place)).map_or(0, |hash| (hash >> 24) as u8)
        };
        [
            (1..=reach).map(|back| byte(run.start.checked_sub(back))).collect(),
            (0..reach).map(|on| byte(Some(run.end + on))).collect(),
        ]
    }

    /// Where a passage is now; None once it is gone.
    pub fn follow(&self, quote: &str, near: &str) -> Option<Run> {
        let is_repeated = near.ends_with(REPEATED);
        let old: Vec<u8> = (0..2 * NEIGHBOURS)
            .filter_map(|place| u8::from_str_radix(near.get(2 * place..2 * place + 2)?, 16).ok())
            .collect();
        // How many old neighbours are still near, and then how many in their very places.
        let likeness = |run: &Run| {
            let sides = || old.chunks(NEIGHBOURS).zip(self.neighbours(run, NEIGHBOURS + 2));
            let near: usize =
                sides().map(|(old, now)| old.iter().filter(|byte| now.contains(byte)).count()).sum();
            (
                near,
                sides()
                    .map(|(old, now)| old.iter().zip(now).filter(|(old, now)| *old == now).count())
                    .sum::<usize>(),
            )
        };
        let exact = self
            .find(quote)
            .into_iter()
            .rev()
            .map(|run| (likeness(&run), run))
            .max_by_key(|(likeness, _)| *likeness);
        let exact = exact.filter(|((near, _), _)| !is_repeated || *near >= SAME_PLACE);
        if let Some((_, run)) = exact {
            return Some(run);
        }
        let mut wanted = longest_part(quote);
        wanted.truncate(EDITED_WORDS);
        let is_the_same = |(kept, run): &(usize, Run)| {
            let is_nearly_whole = wanted.len() >= 5 && kept * 5 >= wanted.len() * 4 && !is_repeated;
            is_nearly_whole || (*kept >= 2 && kept * 2 >= wanted.len() && likeness(run).0 >= SAME_PLACE)
        };
        let edited = self.alike(&wanted).into_iter().filter(is_the_same);
        edited.max_by_key(|(kept, run)| (*kept, likeness(run))).map(|(_, run)| run)
    }

    /// The runs that hold some of these words in their order, each with how many.
    fn alike(&self, wanted: &[u32]) -> Vec<(usize, Run)> {
        let mut anchors: Vec<(usize, u32)> = wanted
            .iter()
            .copied()
            .enumerate()
            .filter(|(_, hash)| self.count(*hash) <= RARE && self.places(*hash).next().is_some())
            .collect();
        anchors.sort_by_key(|(_, hash)| self.count(*hash));
        let slack = wanted.len().max(8) / 2;
        let around =
            |(offset, hash): (usize, u32)| self.places(hash).take(PLACES).map(move |place| (offset, place));
        let align = |(offset, place): (usize, usize)| {
            let before = &self.hashes[place.saturating_sub(offset + slack)..place];
            let after = &self.hashes[place + 1..self.hashes.len().min(place + wanted.len() - offset + slack)];
            let (kept_before, back) = in_order(wanted[..offset].iter().rev(), before.iter().rev());
            let (kept_after, on) = in_order(wanted[offset + 1..].iter(), after.iter());
            (kept_before + 1 + kept_after, place - back..place + 1 + on)
        };
        // Common words mark no place, but one edit leaves a half of them together.
        let middle = wanted.len() / 2;
        let halves = [(0, &wanted[..middle]), (middle, &wanted[middle..])].map(|(offset, half)| {
            self.exact(half).into_iter().take(PLACES).map(move |run| (offset, run.start))
        });
        anchors
            .into_iter()
            .take(ANCHORS)
            .flat_map(around)
            .chain(halves.into_iter().flatten())
            .map(align)
            .collect()
    }

    /// The lines that a run lies on, counted from 0.
    pub fn lines(&self, run: &Run) -> Range<usize> {
        let line_of = |place: usize| {
            self.line_starts.partition_point(|start| *start <= self.starts[place] as usize) - 1
        };
        line_of(run.start)..line_of(run.end - 1) + 1
    }

    /// The bytes of the text that a run takes up.
    pub fn span(&self, run: &Run) -> Range<usize> {
        let last = self.starts[run.end - 1] as usize;
        let next = self.starts.get(run.end).map_or(self.text.len(), |start| *start as usize);
        let length = self.text[last..next].find(|c: char| !c.is_alphanumeric());
        self.starts[run.start] as usize..length.map_or(next, |length| last + length)
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The text of these lines.
    pub fn text_of(&self, lines: &Range<usize>) -> &'a str {
        let start = |line: usize| self.line_starts.get(line).copied().unwrap_or(self.text.len());
        self.text[start(lines.start)..start(lines.end)].trim_end()
    }

    /// The words on a line; None if it has none.
    pub fn on_line(&self, line: usize) -> Option<Run> {
        let first_from = |line: usize| {
            let start = self.line_starts.get(line).copied().unwrap_or(self.text.len());
            self.starts.partition_point(|word| (*word as usize) < start)
        };
        Some(first_from(line)..first_from(line + 1)).filter(|run| !run.is_empty())
    }
}

/// The most of `wanted` that `text` holds in the same order, and how few of its words that takes.
fn in_order<'w>(
    wanted: impl Iterator<Item = &'w u32>,
    text: impl Iterator<Item = &'w u32> + Clone,
) -> (usize, usize) {
    // For each start of the text, the most that it holds of the wanted words so far.
    let mut most = vec![0; text.clone().count() + 1];
    for word in wanted {
        let mut diagonal = 0;
        for (place, other) in text.clone().enumerate() {
            let here = if word == other { diagonal + 1 } else { most[place].max(most[place + 1]) };
            diagonal = std::mem::replace(&mut most[place + 1], here);
        }
    }
    let kept = most.last().copied().unwrap_or(0);
    (kept, most.partition_point(|held| *held < kept))
}

fn longest_part(quote: &str) -> Vec<u32> {
    quote
        .split('…')
        .flat_map(|part| part.split("..."))
        .map(hashes_of)
        .max_by_key(Vec::len)
        .unwrap_or_default()
}

fn hashes_of(text: &str) -> Vec<u32> {
    let mut hashes = Vec::new();
    each_word(text, |hash, _| hashes.push(hash));
    hashes
}

/// Gives each word's hash and offset. A link's target is no word, and each Chinese or Japanese
/// character is one. The hash is FNV-1a over the characters in lower case, which files rely on.
fn each_word(text: &str, mut found: impl FnMut(u32, usize)) {
    const BASIS: u32 = 0x811c_9dc5;
    let mix = |hash: u32, c: u32| (hash ^ c).wrapping_mul(0x0100_0193);
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        let mut hash = BASIS;
        loop {
            while let Some(byte) = bytes.get(at).filter(|byte| byte.is_ascii_alphanumeric()) {
                hash = mix(hash, u32::from(byte.to_ascii_lowercase()));
                at += 1;
            }
            let other = bytes.get(at).filter(|byte| !byte.is_ascii()).and_then(|_| text[at..].chars().next());
            let Some(letter) = other.filter(|c| c.is_alphanumeric() && (*c < '\u{2e80}' || at == start))
            else {
                break;
            };
            hash = letter.to_lowercase().fold(hash, |hash, c| mix(hash, c.into()));
            at += letter.len_utf8();
            if letter >= '\u{2e80}' {
                break;
            }
        }
        if at > start {
            found(mix(hash, 0), start);
            at += usize::from(bytes.get(at) == Some(&b' '));
        } else if bytes[at..].starts_with(b"](") {
            at += bytes[at..]
                .iter()
                .position(|byte| matches!(byte, b')' | b' ' | b'\n'))
                .unwrap_or(bytes.len() - at);
        } else {
            at = text.ceil_char_boundary(at + 1);
        }
    }
}

/// The number of the line nearest to `near` on which a quote of code starts, blind to spacing.
pub fn line_holding(code: &str, quote: &str, near: usize) -> Option<usize> {
    let part = quote.split('…').flat_map(|part| part.split(" ... ")).max_by_key(|part| part.len())?;
    let wanted: String = part.split_whitespace().collect();
    let mut dense = String::with_capacity(code.len());
    let mut line_starts = Vec::new();
    for line in super::lines::lines(code) {
        line_starts.push(dense.len());
        dense.extend(line.text.split_whitespace());
    }
    let places = dense.match_indices(&wanted).filter(|_| !wanted.is_empty());
    places
        .map(|(at, _)| line_starts.partition_point(|start| *start <= at))
        .min_by_key(|line| line.abs_diff(near))
}
