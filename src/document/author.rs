//! Who wrote an entry, and who that is in a count.

use serde::{Deserialize, Serialize};

use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Person,
    Model,
    /// A `discussion-<name>` program, a coding agent, or this tool.
    Program,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Model => "model",
            Self::Program => "program",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    #[serde(rename = "author")]
    pub name: String,
    pub kind: Kind,
    /// A person's address, in lower case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
}

impl Author {
    /// The name of a coding agent that speaks through MCP.
    pub const AGENT: &str = "agent";
    /// The name on events that the rules bring about.
    pub const TOOL: &str = "git-discuss";
    /// Follows a person's name among voters.
    pub const PERSON: &str = " (person)";

    pub fn person(name: &str, email: &str) -> Self {
        let tidy = |part: &str| text::one_line(&part.replace(['<', '>'], ""), 200).trim().to_owned();
        let email = tidy(email).to_lowercase();
        let name = Some(tidy(name)).filter(|name| !name.is_empty()).unwrap_or_else(|| "Someone".to_owned());
        Self { name, kind: Kind::Person, email: Some(email) }
    }

    pub fn participant(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, email: None }
    }

    pub fn agent() -> Self {
        Self::participant(Self::AGENT, Kind::Program)
    }

    pub fn tool() -> Self {
        Self::participant(Self::TOOL, Kind::Program)
    }

    pub fn is_person(&self) -> bool {
        self.kind == Kind::Person
    }

    /// Whether this is someone who runs the tool, as opposed to someone whom it calls.
    pub fn is_caller(&self) -> bool {
        self.is_person() || self.name == Self::AGENT
    }

    pub fn is_participant(&self, name: &str) -> bool {
        !self.is_person() && self.name == name
    }

    /// What follows the name in a list of votes. No participant's name can imitate it.
    pub fn mark(&self) -> &'static str {
        if self.is_person() { Self::PERSON } else { "" }
    }

    /// "Dana Lee (person); architect, security (models)".
    pub fn by_kind(authors: &[&Self]) -> String {
        let kinds = [(Kind::Person, "people"), (Kind::Model, "models"), (Kind::Program, "programs")];
        let group = |(kind, several): (Kind, &str)| {
            let of_kind = authors.iter().filter(|author| author.kind == kind);
            let names: Vec<&str> = of_kind.map(|author| &*author.name).collect();
            let word = if names.len() == 1 { kind.word() } else { several };
            (!names.is_empty()).then(|| format!("{} ({word})", names.join(", ")))
        };
        kinds.into_iter().filter_map(group).collect::<Vec<_>>().join("; ")
    }

    /// Who this is in a count. No person has the key of a participant.
    pub fn voter(&self) -> Voter<'_> {
        self.email.as_deref().map_or(Voter::Participant(&self.name), Voter::Person)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Voter<'a> {
    Participant(&'a str),
    Person(&'a str),
}
