//! The runs of whole words in a text, which are all that a quote of it may be.

/// In bytes. A shorter quote would not tell which passage is meant.
const SHORTEST: usize = 12;
const LONGEST: usize = 120;

pub struct Passages {
    /// The longest run from each word on, sorted.
    runs: Vec<String>,
}

impl Passages {
    /// A run crosses line breaks as spaces. It ends with its paragraph, and before whatever JSON escapes.
    pub fn of(text: &str) -> Self {
        let needs_escape = |c: char| c == '"' || c == '\\' || c.is_control() && !c.is_whitespace();
        let mut runs = Vec::new();
        for piece in text.split("\n\n").flat_map(|paragraph| paragraph.split(needs_escape)) {
            let piece = piece.split_whitespace().collect::<Vec<_>>().join(" ");
            let starts = piece.char_indices().filter(|&(at, c)| c != ' ' && is_between_words(&piece, at));
            for (start, _) in starts {
                let rest = &piece[start..];
                let end = (SHORTEST..=LONGEST.min(rest.len())).rfind(|&end| is_between_words(rest, end));
                runs.extend(end.map(|end| rest[..end].to_owned()));
            }
        }
        runs.sort_unstable();
        runs.dedup();
        Self { runs }
    }

    /// Whether a quote can begin like this.
    pub fn can_begin(&self, quote: &[u8]) -> bool {
        quote.is_empty() || self.runs_from(quote).next().is_some()
    }

    /// Whether a quote can end here. An empty one stands for none.
    pub fn can_end(&self, quote: &[u8]) -> bool {
        quote.is_empty()
            || quote.len() >= SHORTEST && self.runs_from(quote).any(|run| is_between_words(run, quote.len()))
    }

    fn runs_from<'a>(&'a self, start: &'a [u8]) -> impl Iterator<Item = &'a String> {
        let first = self.runs.partition_point(|run| run.as_bytes() < start);
        self.runs[first..].iter().take_while(move |run| run.as_bytes().starts_with(start))
    }
}

fn is_between_words(text: &str, at: usize) -> bool {
    // From Thai on, most scripts put no spaces between their words.
    let is_letter = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    text.split_at_checked(at)
        .is_some_and(|(before, after)| !(before.ends_with(is_letter) && after.starts_with(is_letter)))
}
