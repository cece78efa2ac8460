//! The tools: what each takes, and the library call behind it. None takes a vote, an author, a model
//! or a budget.

use std::sync::Arc;

use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{guard, views};
use crate::actions::{self, Action, Command, Related, Runner, Setup, Target, Topic, TurnOptions};
use crate::archive::concerns::Places;
use crate::archive::{Archive, Filter};
use crate::error::{Error, Result};
use crate::store::Discussion;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Reads,
    Commits,
    /// Commits too.
    CallsModels,
}

pub struct Tool {
    pub name: &'static str,
    effect: Effect,
    description: &'static str,
    schema: fn() -> Result<Arc<JsonObject>, String>,
    pub run: fn(&Runner<'_>, Value) -> Result<Value>,
}

trait Arguments: DeserializeOwned + JsonSchema + 'static {
    fn run(self, runner: &Runner<'_>) -> Result<Value>;
}

pub static ALL: [Tool; 7] = [
    Tool::new::<Why>(
        "why",
        Effect::Reads,
        "The decisions behind files or folders: what each decided, whether it is in force, and its exceptions. Call it once, with all that you are about to change, and keep to those in force.",
    ),
    Tool::new::<List>(
        "list",
        Effect::Reads,
        "List the discussions, or search them and the decision records, the latest first.",
    ),
    Tool::new::<Status>(
        "status",
        Effect::Reads,
        "Where a discussion stands: votes, open concerns with the worst first, what blocks it, whom it waits for, and the next step.",
    ),
    Tool::new::<Read>(
        "read",
        Effect::Reads,
        "Read a discussion's proposal and its latest entries, or page through its thread, or read one concern in full. It reads a decision record too.",
    ),
    Tool::new::<Open>(
        "open",
        Effect::CallsModels,
        "Have a panel of models review a document, a question or a branch's commits. Starts a discussion, takes its first turn and commits that file, unless it is a draft. Costs money and can take minutes.",
    ),
    Tool::new::<Turn>(
        "turn",
        Effect::CallsModels,
        "Call the participants who have something to answer, such as an edited proposal or your message, count the votes and commit the file. Costs money and can take minutes; free if nobody is due.",
    ),
    Tool::new::<Comment>(
        "comment",
        Effect::Commits,
        "Add a comment as `agent` and commit the file: on a concern, a passage or the whole. It calls nobody, settles nothing and is never a vote.",
    ),
];

impl Tool {
    const fn new<A: Arguments>(name: &'static str, effect: Effect, description: &'static str) -> Self {
        Self { name, effect, description, schema: schema_for_input::<A>, run: parse_and_run::<A> }
    }

    pub fn writes(&self) -> bool {
        self.effect != Effect::Reads
    }

    pub fn listing(&self) -> Result<rmcp::model::Tool, String> {
        let hints = ToolAnnotations::new()
            .read_only(!self.writes())
            .destructive(false)
            .open_world(self.effect == Effect::CallsModels);
        Ok(rmcp::model::Tool::new(self.name, self.description, (self.schema)()?).with_annotations(hints))
    }
}

fn parse_and_run<A: Arguments>(runner: &Runner<'_>, mut arguments: Value) -> Result<Value> {
    // Models often send null or "" for an argument that they mean to leave out.
    if let Some(given) = arguments.as_object_mut() {
        given.retain(|_, value| !value.is_null() && value != "");
    }
    let arguments: A = serde_json::from_value(arguments).map_err(|error| {
        Error::new(format!("wrong arguments: {error}")).hint("Follow the tool's input schema.")
    })?;
    arguments.run(runner)
}

fn send(runner: &Runner<'_>, target: Target<'_>, command: &Command) -> Result<Value> {
    views::report(runner.run(target, command)?)
}

fn load(runner: &Runner<'_>, file: Option<&str>) -> Result<Discussion> {
    runner.store.load(&Archive::of(runner.store).find(file)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Why {
    /// Files or folders, from the repository's root
    #[serde(default)]
    paths: Vec<String>,
    /// In place of `paths`, a single one
    path: Option<String>,
}

impl Arguments for Why {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let typed = self.paths.iter().chain(&self.path);
        let paths = typed.map(|path| runner.store.repo.relative(path)).collect::<Result<Vec<_>>>()?;
        if paths.is_empty() {
            return Err(Error::new("wrong arguments: `paths` is missing").hint("Name a file or a folder."));
        }
        Ok(views::reasons(Archive::of(runner.store).why(&paths)?))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {
    /// Only those that hold all of these words, in any order; put a phrase in double quotes
    search: Option<String>,
    /// Only those with this status, such as open or accepted
    status: Option<String>,
    /// Only those that wait for your user's vote or answer
    #[serde(default)]
    mine: bool,
}

impl Arguments for List {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let waits_for = if self.mine { runner.store.repo.identity()?.email } else { None };
        let filter =
            Filter { statuses: self.status.iter().cloned().collect(), waits_for, ..Filter::default() };
        let Some(wanted) = self.search else {
            return Ok(views::latest(Archive::of(runner.store).list(&filter)?, |listing| listing));
        };
        // Every second part lies between quotes.
        let parts = wanted.split('"').zip([false, true].into_iter().cycle());
        let phrases = parts.flat_map(|(part, is_quoted)| part.split(move |c| c == ' ' && !is_quoted));
        let mut found = Archive::of(runner.store).search(&phrases.map(str::to_owned).collect::<Vec<_>>())?;
        found.items.retain(|hit| {
            self.status.as_ref().is_none_or(|status| status.eq_ignore_ascii_case(&hit.listing.status))
        });
        if self.mine {
            let mine = Archive::of(runner.store).list(&filter)?.items;
            found.items.retain(|hit| mine.iter().any(|listing| listing.path == hit.listing.path));
        }
        Ok(views::latest(found, |hit| &hit.listing))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Status {
    /// The discussion's path or a unique part of it; default: the only undecided one
    file: Option<String>,
}

impl Arguments for Status {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        Ok(views::status(Archive::of(runner.store).status(&load(runner, self.file.as_deref())?)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    /// The discussion's path or a unique part of it; default: the only undecided one
    file: Option<String>,
    /// The number of the first entry to return, from 1; default: the proposal and the latest entries
    from: Option<usize>,
    /// A concern's id: returns only that, with its passage, code, fix and replies
    concern: Option<String>,
}

impl Arguments for Read {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let archive = Archive::of(runner.store);
        if let Some(id) = &self.concern {
            let discussion = runner.store.load(&archive.find_with(self.file.as_deref(), Some(id))?)?;
            let detail = Places::new(archive.repo, &discussion).detail(&discussion.state(), id)?;
            return Ok(views::concern(&discussion.path, &detail));
        }
        Ok(views::thread(&archive.load_or_record(&archive.find(self.file.as_deref())?)?, self.from))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Open {
    /// A markdown file's path, or the whole text of a proposal or question, whose first line is its title
    subject: Option<String>,
    /// In place of a subject, committed code to review: BASE or BASE..HEAD, such as main
    range: Option<String>,
    /// The panel, such as architect, security, pragmatist, skeptic, operator; default: the template's
    #[serde(default)]
    participants: Vec<String>,
    /// E-mail addresses of people whose READY is needed, if your user names any
    #[serde(default)]
    reviewers: Vec<String>,
    /// review (default), adr, feature, brainstorm, question (no votes), or the repository's own
    template: Option<String>,
    /// Committed files, folders or globs that the panel is sent
    #[serde(default)]
    context: Vec<String>,
    /// Decisions that this one closes once people accept it
    #[serde(default)]
    supersedes: Vec<String>,
    /// Decisions that the code is meant to carry out, to be gone through point by point
    #[serde(default)]
    against: Vec<String>,
    /// Only return the review, and write nothing. With a range, or alone, it includes uncommitted changes
    #[serde(default)]
    draft: bool,
}

impl Arguments for Open {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let topic = match (self.subject, self.range) {
            (Some(typed), None) => Topic::Text(typed),
            (None, range) if range.is_some() || self.draft => Topic::Code(range),
            _ => return Err(Error::new("`open` takes either `subject` or `range`").hint("Give one of them.")),
        };
        let related = Related { supersedes: self.supersedes, against: self.against };
        let setup = Setup {
            names: self.participants,
            template: self.template,
            context: self.context,
            related,
            reviewers: self.reviewers,
        };
        guard::check_panel(runner.store, &runner.preview(&topic, &setup, self.draft)?, &setup.names)?;
        send(runner, Target::Typed(None), &Command::open(topic, setup, self.draft))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Turn {
    /// The discussion's path or a unique part of it; default: the only undecided one
    file: Option<String>,
    /// Your comment, which goes first; @name in it asks that participant
    message: Option<String>,
    /// Call these and only these; default: whoever has something to answer
    #[serde(default)]
    participants: Vec<String>,
}

impl Arguments for Turn {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let discussion = load(runner, self.file.as_deref())?;
        guard::check_panel(runner.store, &discussion, &self.participants)?;
        let options =
            TurnOptions { names: self.participants, message: self.message, ..TurnOptions::default() };
        send(runner, Target::Path(&discussion.path), &Command::Turn(options))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Comment {
    /// The discussion's path or a unique part of it; default: the only undecided one
    file: Option<String>,
    /// Markdown; @name in it asks that participant at the next turn, or waits for that person
    message: String,
    /// The id of the concern that it answers; the next turn calls only those who raised it
    on: Option<String>,
    /// The words of the proposal that it is about
    quote: Option<String>,
    /// The file's line that it is about
    line: Option<usize>,
}

impl Arguments for Comment {
    fn run(self, runner: &Runner<'_>) -> Result<Value> {
        let Self { file, message, on, quote, line } = self;
        let path = Archive::of(runner.store).find_with(file.as_deref(), on.as_ref())?;
        guard::check_panel(runner.store, &runner.store.load(&path)?, &[])?;
        let comment = actions::Comment { on, quote, line, ..actions::Comment::default() };
        send(runner, Target::Path(&path), &Command::Act(Action::Comment(comment), message))
    }
}
