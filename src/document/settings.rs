//! The `discuss:` key of the front matter.

use serde::Deserialize;

use super::front::{Front, KEY, Key, lower_case_keys};
use crate::error::{Error, Result};
use crate::text::lines::{line_end, line_number, lines};
use crate::text::yaml;

pub const FORMAT: u32 = 2;
pub const MAX_PARTICIPANTS: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub format: u32,
    /// Empty in settings that someone typed ahead of `new`.
    pub thread: String,
    pub template: String,
    #[serde(deserialize_with = "yaml::words")]
    pub participants: Vec<String>,
    #[serde(deserialize_with = "yaml::words")]
    pub context: Vec<String>,
    /// The decisions that it closes once it is accepted, by their paths from the root.
    #[serde(deserialize_with = "yaml::words")]
    pub supersedes: Vec<String>,
    /// The decisions that a review goes through point by point.
    #[serde(deserialize_with = "yaml::words")]
    pub against: Vec<String>,
    /// The commits under review, as `base...head`; empty for a proposal.
    pub range: String,
    /// The branch that a code review is committed on, if not the reviewed one.
    pub kept_on: String,
    /// A pull request's title, which names its code review. Here an edit of it leaves the revision as it is.
    pub subject: String,
    pub phase: String,
    pub status: String,
    /// The words that stand for the record's own status line in its revision.
    pub status_hashed_as: String,
}

impl Settings {
    pub fn read(source: &str, front: &Front) -> Result<Option<Self>> {
        let Some(key) = front.key(source, KEY) else { return Ok(None) };
        let broken = |error: Error| {
            error
                .about("the `discuss:` block is broken")
                .hint("Mend it, or restore it with `git checkout -p`.")
        };
        let after = key.lines.end..front.yaml.as_ref().map_or(0, |yaml| yaml.end);
        if Key::find(source, after, 0, KEY).is_some() {
            return Err(broken(Error::new("the key stands twice")));
        }
        if let Some(settings) = Self::read_as_written(&source[key.lines.clone()]) {
            return settings.normalised().map(Some);
        }
        if let Some(format) =
            inner_key(source, &key, "format").and_then(|format| format.text(source).parse::<u32>().ok())
            && format > FORMAT
        {
            return Err(Error::new(format!(
                "it is in format {format}, and this release reads format {FORMAT}"
            ))
            .hint("Upgrade git-discuss."));
        }
        Self::read_as_yaml(source, &key).map_err(broken)?.normalised().map(Some)
    }

    /// Reads a block exactly as we write it, ten times as fast as YAML: `list` reads thousands.
    fn read_as_written(block: &str) -> Option<Self> {
        let mut settings = Self::default();
        let mut block = lines(block).map(|line| line.text).peekable();
        block.next_if_eq(&"discuss:")?;
        settings.format =
            block.next()?.strip_prefix("  format: ")?.parse().ok().filter(|format| *format <= FORMAT)?;
        let mut value =
            |key: &str| block.next_if(|line| line.starts_with(key)).map(|line| &line[key.len()..]);
        let word = |text: &str| yaml::is_plain(text).then(|| text.to_owned());
        let words = |text: &str| {
            text.strip_prefix('[')?.strip_suffix(']')?.split(", ").map(word).collect::<Option<Vec<_>>>()
        };
        settings.thread = word(value("  thread: ")?)?;
        settings.template = word(value("  template: ")?)?;
        settings.participants = words(value("  participants: ")?)?;
        settings.context = value("  context: ").map_or(Some(Vec::new()), words)?;
        settings.phase = word(value("  phase: ")?)?;
        settings.status = word(value("  status: ")?)?;
        settings.status_hashed_as = value("  status_hashed_as: ").map_or(Some(String::new()), word)?;
        block.next().is_none().then_some(settings)
    }

    fn read_as_yaml(source: &str, key: &Key) -> Result<Self> {
        #[derive(Deserialize)]
        struct Block {
            discuss: Option<Settings>,
        }
        let block: Block = yaml::parse(
            &lower_case_keys(&source[key.lines.clone()]),
            line_number(source, key.lines.start) - 1,
        )?;
        Ok(block.discuss.unwrap_or_default())
    }

    /// Names ignore letter case, a leading `@` and repeats.
    pub fn normalised(mut self) -> Result<Self> {
        if self.participants.len() > MAX_PARTICIPANTS {
            let count = self.participants.len();
            return Err(Error::new(format!(
                "{count} participants are listed, and the limit is {MAX_PARTICIPANTS}"
            ))
            .hint("Shorten the roster."));
        }
        let is_tidy = |(place, name): (usize, &String)| {
            name.bytes().all(|byte| byte.is_ascii_lowercase()) && !self.participants[..place].contains(name)
        };
        if !self.participants.iter().enumerate().all(is_tidy) {
            self.participants = names(&self.participants);
        }
        for word in [&mut self.thread, &mut self.template, &mut self.phase, &mut self.status] {
            if word.chars().any(char::is_uppercase) {
                *word = word.to_lowercase();
            }
        }
        Ok(self)
    }

    /// Each key with its value as YAML; an empty value is not written.
    fn values(&self) -> [(&'static str, String); 13] {
        let optional = |empty: bool, value: String| if empty { String::new() } else { value };
        let word = |text: &str| optional(text.is_empty(), yaml::scalar(text));
        [
            ("format", optional(self.format == 0, self.format.to_string())),
            ("thread", word(&self.thread)),
            ("template", word(&self.template)),
            ("participants", yaml::list(&self.participants)),
            ("context", optional(self.context.is_empty(), yaml::list(&self.context))),
            ("supersedes", optional(self.supersedes.is_empty(), yaml::list(&self.supersedes))),
            ("against", optional(self.against.is_empty(), yaml::list(&self.against))),
            ("range", word(&self.range)),
            ("kept_on", word(&self.kept_on)),
            ("subject", word(&self.subject)),
            ("phase", word(&self.phase)),
            ("status", word(&self.status)),
            ("status_hashed_as", word(&self.status_hashed_as)),
        ]
    }

    fn block(&self, eol: &str) -> String {
        let written = self.values().into_iter().filter(|(_, value)| !value.is_empty());
        format!("{KEY}:{eol}")
            + &written.map(|(key, value)| format!("  {key}: {value}{eol}")).collect::<String>()
    }

    /// Writes these settings into `head`. Where only values change, comments in the block stay.
    pub fn write(&self, head: &mut String) -> Result<()> {
        let eol = line_end(head);
        let front = Front::find(head)?;
        let Some(inside) = front.yaml.clone() else {
            let above = head[..front.end].trim_start_matches('\u{feff}');
            // Prettier wants a blank line below a front matter in TOML.
            let lead = eol.repeat(match above {
                "" => 0,
                _ if above.ends_with(['\n', '\r']) => 1,
                _ => 2,
            });
            let gap = if head[front.end..].starts_with(['\n', '\r']) { "" } else { eol };
            head.insert_str(front.end, &format!("{lead}---{eol}{}---{eol}{gap}", self.block(eol)));
            return Ok(());
        };
        let stored = Self::read(head, &front)?.unwrap_or_default();
        for ((name, value), (_, old)) in self.values().into_iter().zip(stored.values()) {
            if value == old {
                continue;
            }
            let block = Front::find(head)?.key(head, KEY);
            match block.as_ref().and_then(|block| inner_key(head, block, name)).filter(|_| !value.is_empty())
            {
                Some(key) => key.set(head, &value),
                None => {
                    head.replace_range(
                        block.map_or(inside.end..inside.end, |block| block.lines),
                        &self.block(eol),
                    );
                    break;
                }
            }
        }
        Ok(())
    }
}

fn inner_key(source: &str, block: &Key, name: &str) -> Option<Key> {
    Key::find(source, block.below.clone(), block.inner_indent(source)?, name)
}

/// Whether a member of a roster is a person. No participant's name holds an `@`.
pub fn is_address(member: &str) -> bool {
    member.contains('@')
}

/// Names and addresses as typed, made comparable and listed once each.
pub fn names(typed: &[String]) -> Vec<String> {
    let mut names = Vec::with_capacity(typed.len());
    for name in typed.iter().map(|name| name.trim().trim_start_matches('@').trim_end_matches(',')) {
        // Git prints a person as `Name <address>`.
        let address = name.strip_suffix('>').and_then(|person| person.split_once('<'));
        let name = address.map_or(name, |(_, address)| address).to_lowercase();
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}
