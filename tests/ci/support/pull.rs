//! One pull request on a mock forge, over a real bare repository.

use std::ops::Deref;
use std::process::Command;
use std::sync::MutexGuard;

use serde_json::{Value, json};

use super::desk::{Desk, succeed};
use super::mock::{Host, Review, Server, State, Status, TOKEN};
use super::{FILE, SUMMARY, discussion, github};

const REMOTE: &str = "team/project.git";

pub struct Pull {
    desk: Desk,
    host: Host,
    server: Server,
}

impl Deref for Pull {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

impl Pull {
    /// A `main` with these files, and the author on a new branch `topic`.
    pub fn on(host: Host, base: &[(&str, &str)]) -> Self {
        let desk = Desk::new(|home| home.join(REMOTE).display().to_string());
        desk.git(&format!("init --quiet --bare ../{REMOTE}"));
        desk.git(&format!("--git-dir ../{REMOTE} config uploadpack.allowFilter true"));
        for (file, text) in base {
            desk.write(file, text);
        }
        desk.commit();
        desk.git("push --quiet origin main");
        desk.git("switch --quiet --create topic");
        Self { server: Server::start(host, desk.path(REMOTE)), desk, host }
    }

    /// A pull request on GitHub that adds one discussion.
    pub fn proposed(base: &[(&str, &str)]) -> Self {
        let pull = Self::on(Host::GitHub, base);
        pull.propose();
        pull
    }

    /// As `proposed`, after the panel has voted READY.
    pub fn reviewed() -> Self {
        let pull = Self::proposed(&[]);
        assert_eq!(pull.run(), "pending");
        pull
    }

    /// As `proposed`, after `security` has voted REJECT and a writer has approved.
    pub fn rejected() -> Self {
        let pull = Self::proposed(&[]);
        pull.replies("security", "REJECT", "The key omits the tenant.");
        pull.run();
        pull.approve("writer");
        assert_eq!(pull.run(), "failure");
        // From here on, asking again would turn the gate green.
        pull.replies("security", "READY", "Sound.");
        pull
    }

    pub fn propose(&self) {
        self.write(FILE, &discussion("Cache responses for a minute."));
        self.push();
    }

    pub fn forge(&self) -> MutexGuard<'_, State> {
        self.server.state()
    }

    pub fn remote(&self, line: &str) -> String {
        self.git(&format!("--git-dir ../{REMOTE} {line}"))
    }

    fn head_ref(&self) -> String {
        let namespace = if self.host == Host::GitHub { "pull" } else { "merge-requests" };
        format!("refs/{namespace}/{}/head", self.forge().number)
    }

    pub fn head(&self) -> String {
        self.remote(&format!("rev-parse {}", self.head_ref()))
    }

    /// Commits everything and pushes it by force.
    pub fn push(&self) {
        self.commit();
        let head_ref = self.head_ref();
        if self.forge().fork {
            self.git(&format!("push --quiet --force origin HEAD:{head_ref}"));
        } else {
            self.git("push --quiet --force origin HEAD:topic");
            self.remote(&format!("symbolic-ref {head_ref} refs/heads/topic"));
        }
        self.note_version();
    }

    pub fn push_edit(&self, old: &str, new: &str) {
        self.replace(FILE, old, new);
        self.push();
    }

    fn note_version(&self) {
        let head = self.head();
        let mut forge = self.forge();
        let tick = forge.tick();
        forge.versions.push((tick, head));
    }

    /// Merges, and starts the next pull request.
    pub fn merge(&self) {
        self.git("push --quiet origin HEAD:main");
        self.open_another();
    }

    pub fn open_another(&self) {
        let mut forge = self.forge();
        forge.number += 1;
        forge.comments.clear();
        forge.reviews.clear();
    }

    pub fn say(&self, user: &'static str, body: &str) -> u64 {
        self.forge().post_comment(user, body).id
    }

    pub fn approve(&self, user: &'static str) {
        self.review(user, true);
    }

    pub fn review(&self, user: &'static str, approves: bool) {
        self.submit(Review { user, approves, ..Review::default() });
    }

    pub fn submit(&self, review: Review) {
        let commit = self.head();
        let mut forge = self.forge();
        let id = forge.tick();
        forge.reviews.push(Review { id, commit, ..review });
    }

    /// Starts a conversation on the line of the head that has these words, and returns its id.
    pub fn say_at(&self, user: &'static str, path: &str, words: &str, body: &str) -> u64 {
        let (commit, line) = (self.head(), self.line_of(path, words));
        let mut forge = self.forge();
        forge.start_conversation(user, &commit, path, [line; 2], body);
        forge.conversations.last().unwrap().comments[0].id
    }

    pub fn line_of(&self, path: &str, words: &str) -> usize {
        let text = self.remote(&format!("show {}:{path}", self.head()));
        text.lines().position(|line| line.contains(words)).unwrap() + 1
    }

    /// The id of the conversation that starts with these words.
    #[track_caller]
    pub fn conversation(&self, words: &str) -> u64 {
        let forge = self.forge();
        let found = forge.conversations.iter().find(|on| on.comments[0].body.contains(words));
        found.unwrap_or_else(|| panic!("no `{words}` in:\n{}", forge.own_texts().join("\n"))).comments[0].id
    }

    pub fn under(&self, conversation: u64) -> Vec<String> {
        self.forge().conversation(conversation).comments.iter().map(|comment| comment.body.clone()).collect()
    }

    /// As a forge does after a push, where the branch's rules ask for it.
    pub fn dismiss_stale_approvals(&self) {
        let mut forge = self.forge();
        let tick = forge.tick();
        let standing = forge.reviews.iter_mut().filter(|review| review.approves && !review.dismissed);
        standing.for_each(|review| (review.dismissed, review.outdated) = (true, Some(tick)));
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    pub fn dismiss_last_review(&self) {
        self.forge().reviews.last_mut().unwrap().dismissed = true;
    }

    /// The job for a push, or for a comment, which has secrets on a fork's pull request too.
    pub fn job_for(&self, event_name: &str) -> Command {
        let (forge, url) = (self.forge(), self.server.url());
        let server = format!("file://{}", self.path("").display());
        let mut job = self.job();
        if self.host == Host::GitHub {
            let event = match event_name {
                "issue_comment" => json!({ "issue": { "number": forge.number, "pull_request": {} } }),
                _ => json!({ "pull_request": github::pull(&forge) }),
            };
            job = self.actions_job(event_name, &event, [&server, &url, "team/project"]);
            job.env("GITHUB_TOKEN", TOKEN);
        } else {
            job.envs([
                ("GITLAB_CI", "true"),
                ("GIT_DISCUSS_TOKEN", TOKEN),
                ("CI_API_V4_URL", &url),
                ("CI_PROJECT_ID", if forge.fork && event_name != "issue_comment" { "2" } else { "1" }),
                ("CI_MERGE_REQUEST_IID", &forge.number.to_string()),
                ("CI_MERGE_REQUEST_PROJECT_ID", "1"),
                ("CI_MERGE_REQUEST_PROJECT_URL", &format!("{server}team/project")),
                ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", forge.base),
            ]);
        }
        job.env("OPENAI_API_KEY", "test").env("OPENAI_BASE_URL", format!("{url}/v1"));
        job
    }

    /// Runs a job with secrets, pulls what it pushed, and gives the gate's state on the head.
    pub fn run(&self) -> String {
        succeed(&mut self.job_for("issue_comment"));
        self.pull();
        self.gate().map_or("none".to_owned(), |status| status.state)
    }

    /// Takes the branch, and on top of it the discussions that the record has, as a commit that is not pushed.
    pub fn pull(&self) {
        self.pull_branch();
        let record = format!("refs/discuss/pull/{}", self.forge().number);
        if self.forge().fork || self.remote(&format!("for-each-ref {record}")).is_empty() {
            return;
        }
        let kept: Value = serde_json::from_str(&self.remote(&format!("show {record}:record.json"))).unwrap();
        for (path, _) in kept["threads"]["main"].as_object().into_iter().flatten() {
            let copy = self.forge().git(&["show", &format!("{record}:files/{path}")]);
            if !copy.is_empty() && (self.path("clone").join(path).exists() || path.contains("review-pull-")) {
                self.write(path, &(copy + "\n"));
            }
        }
        if !self.git("status --porcelain").is_empty() {
            self.commit();
        }
    }

    pub fn pull_branch(&self) {
        self.note_version();
        self.git(&format!("fetch --quiet origin {}", self.head_ref()));
        self.git("reset --quiet --hard FETCH_HEAD");
    }

    pub fn gate(&self) -> Option<Status> {
        let head = self.head();
        self.forge()
            .statuses
            .iter()
            .rfind(|status| status.commit == head && status.context == "git-discuss")
            .cloned()
    }

    /// The one comment that the tool keeps up to date.
    pub fn summary(&self) -> String {
        let forge = self.forge();
        let own = forge.comments.iter().filter(|comment| comment.user == forge.account);
        let own: Vec<_> = own.filter(|comment| comment.body.starts_with(SUMMARY)).collect();
        assert_eq!(own.len(), 1);
        own[0].body.clone()
    }

    /// In the tool's latest comment on the page, other than the summary.
    #[track_caller]
    pub fn assert_answers(&self, text: &str) {
        let forge = self.forge();
        let last = forge
            .comments
            .iter()
            .rfind(|comment| comment.user == forge.account && !comment.body.starts_with(SUMMARY));
        let last = last.map(|comment| comment.body.clone()).unwrap_or_default();
        drop(forge);
        assert!(last.contains(text), "no `{text}` in:\n{last}");
    }

    #[track_caller]
    pub fn assert_says(&self, text: &str) {
        let summary = self.summary();
        assert!(summary.contains(text), "no `{text}` in:\n{summary}");
    }
}
