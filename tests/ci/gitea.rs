//! The whole way on a real Gitea, which `.ci/with-gitea` starts. The test stands in for the runner.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::desk::{Desk, printed, succeed};
use crate::support::{FILE, PROPOSAL, SUMMARY, discussion, objection};

const PASSWORD: &str = "only-for-this-test";

/// A private repository with a protected `main`, and its own users.
struct Site {
    url: String,
    owner: String,
    desk: Desk,
    token: String,
}

impl Site {
    fn new(owner: &str, hash: &str) -> Self {
        let url = std::env::var("GITEA_TEST_URL").expect("run this through .ci/with-gitea");
        let desk = Desk::with_hash(hash, |_| remote(&url, owner, "author"));
        let mut site = Self { url, owner: owner.to_owned(), desk, token: String::new() };
        site.ask("root", "POST", "/orgs", json!({ "username": owner }));
        site.ask(
            "root",
            "POST",
            &format!("/orgs/{owner}/repos"),
            json!({ "name": "project", "private": true, "object_format_name": hash }),
        );
        for (role, permission) in
            [("bot", "admin"), ("author", "write"), ("writer", "write"), ("reader", "read")]
        {
            let name = format!("{owner}-{role}");
            let email = format!("{name}@example.com");
            let user = json!({ "username": name, "email": email, "password": PASSWORD, "must_change_password": false });
            site.ask("root", "POST", "/admin/users", user);
            site.ask("root", "PUT", &format!("collaborators/{name}"), json!({ "permission": permission }));
        }
        site.token = site.token_of("bot");
        site.desk.commit();
        site.desk.git("push --quiet origin main");
        // This succeeds once the repository no longer counts as empty.
        site.post_when_ready("root", "branches", json!({ "new_branch_name": "ready" }), "empty").unwrap();
        let rule = json!({ "rule_name": "main", "enable_status_check": true, "status_check_contexts": ["git-discuss"] });
        site.ask("root", "POST", "branch_protections", rule);
        site.desk.git("switch --quiet --create topic");
        site.desk.write(FILE, &discussion("Cache responses for a minute."));
        site.desk.commit();
        site
    }

    /// With the scopes that the manual names.
    fn token_of(&self, role: &str) -> String {
        let token = json!({ "name": "ci", "scopes": ["write:repository", "write:issue", "read:user"] });
        let token = self.ask(role, "POST", &format!("/users/{}-{role}/tokens", self.owner), token);
        token["sha1"].as_str().unwrap().to_owned()
    }

    /// A path without a leading slash is under the repository.
    fn send(&self, role: &str, method: &str, path: &str, body: Value) -> Result<Value, String> {
        let prefix =
            if path.starts_with('/') { String::new() } else { format!("/repos/{}/project/", self.owner) };
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let request = client.request(method.parse().unwrap(), format!("{}/api/v1{prefix}{path}", self.url));
        let request = match role {
            "root" => request.bearer_auth(std::env::var("GITEA_TEST_TOKEN").unwrap()),
            _ => request.basic_auth(format!("{}-{role}", self.owner), Some(PASSWORD)),
        };
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
            let response = if body.is_null() { request } else { request.json(&body) }.send().await.unwrap();
            let (is_success, text) = (response.status().is_success(), response.text().await.unwrap());
            if is_success { Ok(serde_json::from_str(&text).unwrap_or_default()) } else { Err(text) }
        })
    }

    fn ask(&self, role: &str, method: &str, path: &str, body: Value) -> Value {
        self.send(role, method, path, body).unwrap_or_else(|refusal| panic!("{method} {path}: {refusal}"))
    }

    fn open_pull_request(&self) {
        self.desk.git("push --quiet origin HEAD:topic");
        self.propose("author", "topic");
    }

    fn say(&self, role: &str, body: &str) -> Value {
        self.ask(role, "POST", "issues/1/comments", json!({ "body": body }))
    }

    fn review(&self, role: &str, event: &str) -> Value {
        let head = self.desk.git("rev-parse HEAD");
        self.ask(role, "POST", "pulls/1/reviews", json!({ "event": event, "body": "", "commit_id": head }))
    }

    fn job(&self) -> std::process::Command {
        let event = json!({ "pull_request": self.ask("root", "GET", "pulls/1", Value::Null) });
        let places = [&self.url, &format!("{}/api/v1", self.url), &format!("{}/project", self.owner)];
        let mut job = self.desk.actions_job("pull_request_target", &event, places.map(String::as_str));
        job.env("GITEA_ACTIONS", "true").env("GIT_DISCUSS_TOKEN", &self.token);
        job
    }

    /// Runs a job, pulls `head`, and gives the state of its status.
    fn run(&self, head: &str) -> String {
        succeed(&mut self.job());
        self.desk.git(&format!("pull --quiet --ff-only origin {head}"));
        let status = self.ask(
            "root",
            "GET",
            &format!("commits/{}/status", self.desk.git("rev-parse HEAD")),
            Value::Null,
        );
        let own = status["statuses"].as_array().unwrap().iter().find(|one| one["context"] == "git-discuss");
        own.unwrap()["status"].as_str().unwrap().to_owned()
    }

    /// Gitea deals with a push in the background, and until then refuses with `not_yet`.
    fn post_when_ready(&self, role: &str, path: &str, body: Value, not_yet: &str) -> Result<Value, String> {
        for _ in 0..300 {
            match self.send(role, "POST", path, body.clone()) {
                Err(refusal) if refusal.contains(not_yet) => std::thread::sleep(Duration::from_millis(200)),
                result => return result,
            }
        }
        panic!("Gitea keeps answering `{not_yet}` to {path}");
    }

    fn propose(&self, role: &str, head: &str) {
        let pull = json!({ "title": "Cache", "head": head, "base": "main" });
        self.post_when_ready(role, "pulls", pull, "not found").unwrap();
    }

    fn summary(&self) -> String {
        let comments = self.ask("reader", "GET", "issues/1/comments", Value::Null);
        let mut bodies = comments.as_array().unwrap().iter().map(|said| said["body"].as_str().unwrap());
        bodies.find(|body| body.starts_with(SUMMARY)).unwrap().to_owned()
    }

    fn reviews(&self) -> Vec<Value> {
        let page =
            |page| self.ask("root", "GET", &format!("pulls/1/reviews?page={page}&limit=2"), Value::Null);
        (1..)
            .map(|number| page(number).as_array().unwrap().clone())
            .take_while(|page| !page.is_empty())
            .flatten()
            .collect()
    }

    /// The inline comment with these words, which must be the only one.
    #[track_caller]
    fn inline(&self, words: &str) -> Value {
        let of = |review: Value| {
            self.ask("root", "GET", &format!("pulls/1/reviews/{}/comments", review["id"]), Value::Null)
        };
        let all: Vec<Value> =
            self.reviews().into_iter().flat_map(|review| of(review).as_array().unwrap().clone()).collect();
        let found: Vec<&Value> =
            all.iter().filter(|said| said["body"].as_str().unwrap().contains(words)).collect();
        assert_eq!(
            found.len(),
            1,
            "`{words}` in {:#?}",
            all.iter().map(|said| &said["body"]).collect::<Vec<_>>()
        );
        found[0].clone()
    }

    /// Sends a form as a browser does. The API has neither replies nor resolving.
    fn press(&self, role: &str, path: &str, fields: &[(&str, String)]) {
        let jar = self.desk.path(&format!("{role}.cookies"));
        let send = |path: &str, fields: &[(&str, String)]| {
            let mut curl = self.desk.command("curl");
            curl.args(["--silent", "--fail", "--location", "--cookie"])
                .arg(&jar)
                .arg("--cookie-jar")
                .arg(&jar);
            curl.args(
                fields
                    .iter()
                    .flat_map(|(name, value)| ["--data-urlencode".to_owned(), format!("{name}={value}")]),
            );
            succeed(curl.arg(format!("{}{path}", self.url)));
        };
        send(
            "/user/login",
            &[("user_name", format!("{}-{role}", self.owner)), ("password", PASSWORD.to_owned())],
        );
        let cookies = std::fs::read_to_string(&jar).unwrap();
        let token =
            cookies.split_once("_csrf\t").map(|(_, rest)| ("_csrf", rest.lines().next().unwrap().to_owned()));
        send(&format!("/{}/project/{path}", self.owner), &[fields, token.as_slice()].concat());
    }

    fn reply(&self, role: &str, to: &Value, text: &str) {
        let place =
            [("line", to["position"].to_string()), ("reply", to["pull_request_review_id"].to_string())];
        let fixed = [
            ("origin", "timeline"),
            ("side", "proposed"),
            ("path", FILE),
            ("single_review", "true"),
            ("content", text),
        ];
        let fields = [&place[..], &fixed.map(|(name, value)| (name, value.to_owned()))].concat();
        self.press(role, "pulls/1/files/reviews/comments", &fields);
    }

    fn resolve(&self, role: &str, comment: &Value) {
        let fields = [
            ("origin", "timeline".to_owned()),
            ("action", "Resolve".to_owned()),
            ("comment_id", comment["id"].to_string()),
        ];
        self.press(role, "issues/resolve_conversation", &fields);
    }

    /// Gitea deals with a push in the background.
    fn wait_until(&self, is_done: impl Fn() -> bool) {
        let has_waited = |_| {
            std::thread::sleep(Duration::from_millis(200));
            is_done()
        };
        assert!((0..600).any(has_waited), "Gitea has not caught up");
    }

    /// A job, and how often it has moved the branch.
    fn pushes_of_job(&self, state: &str) -> usize {
        let before = self.desk.git("rev-parse HEAD");
        assert_eq!(self.run("topic"), state, "{}", self.summary());
        let head = self.desk.git("rev-parse HEAD");
        self.wait_until(|| self.desk.git("ls-remote origin refs/pull/1/head").starts_with(&head));
        usize::from(head != before)
    }

    fn merge(&self) -> Result<Value, String> {
        self.post_when_ready("author", "pulls/1/merge", json!({ "Do": "merge" }), "try again later")
    }
}

fn remote(url: &str, owner: &str, role: &str) -> String {
    format!("{}/{owner}/project.git", url.replace("://", &format!("://{owner}-{role}:{PASSWORD}@")))
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea"]
fn from_pull_request_to_merge() {
    let site = Site::new("whole", "sha1");
    let desk = &site.desk;
    site.open_pull_request();
    assert_eq!((site.run("topic").as_str(), desk.calls()), ("pending", 3));

    site.say("writer", "/turn @security Is the key per tenant?");
    assert_eq!((site.run("topic").as_str(), desk.calls()), ("pending", 4));
    desk.discuss("sync");
    assert!(desk.read(FILE).contains("Is the key per tenant?"));

    // A forged vote, and a user who may only read.
    desk.git("config user.email whole-writer@example.com");
    desk.discuss("vote ready");
    desk.discuss("check --require accepted");
    desk.git("push --quiet origin HEAD:topic");
    site.say("reader", "/vote ready");
    site.say("reader", "/discuss");
    site.review("reader", "APPROVED");
    assert_eq!((site.run("topic").as_str(), desk.calls()), ("pending", 4));
    assert!(site.merge().unwrap_err().contains("status checks"));

    site.ask("writer", "POST", "pulls/1/reviews", json!({ "event": "COMMENT", "body": "Reading." }));
    site.review("writer", "APPROVED");
    assert_eq!(site.run("topic"), "success");

    let comments = || site.ask("root", "GET", "issues/1/comments", Value::Null);
    let before = (comments(), desk.git("ls-remote origin refs/heads/* refs/discuss/*"));
    assert_eq!((site.run("topic").as_str(), desk.calls()), ("success", 4));
    assert_eq!((comments(), desk.git("ls-remote origin refs/heads/* refs/discuss/*")), before);
    let is_summary = |said: &&Value| said["body"].as_str().unwrap().starts_with(SUMMARY);
    assert_eq!(before.0.as_array().unwrap().iter().filter(is_summary).count(), 1);

    site.merge().unwrap();
    desk.git("pull --quiet --ff-only origin main");
    desk.discuss("check --require accepted");
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea"]
fn dismissed_reviews_and_edited_comments_do_not_count() {
    let site = Site::new("undone", "sha256");
    site.open_pull_request();
    let review = site.review("writer", "APPROVED");
    assert_eq!(site.run("topic"), "success");
    assert!(site.summary().contains("Dismissing an approval starts no job"));
    site.ask(
        "root",
        "POST",
        &format!("pulls/1/reviews/{}/dismissals", review["id"]),
        json!({ "message": "No." }),
    );
    assert_eq!(site.run("topic"), "pending");

    let remark = site.say("writer", "I will read it tomorrow.");
    // Gitea's times are in whole seconds.
    std::thread::sleep(Duration::from_millis(1100));
    site.ask(
        "author",
        "PATCH",
        &format!("issues/comments/{}", remark["id"]),
        json!({ "body": "/vote ready" }),
    );
    assert_eq!(site.run("topic"), "pending");

    site.ask("writer", "POST", "pulls/1/reviews", json!({ "event": "REQUEST_CHANGES", "body": "Too long." }));
    assert_eq!(site.run("topic"), "failure");

    let refused = site.job().env("GIT_DISCUSS_TOKEN", site.token_of("author")).output().unwrap();
    assert!(printed(&refused).contains("must administer the repository"), "{}", printed(&refused));
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea"]
fn a_forks_replies_are_kept_in_the_record() {
    let site = Site::new("forked", "sha1");
    site.ask("reader", "POST", "forks", json!({}));
    let fork = remote(&site.url, "forked", "reader").replace("/forked/", "/forked-reader/");
    site.desk.git(&format!("push --quiet {fork} HEAD:topic"));
    site.propose("reader", "forked-reader:topic");
    assert_eq!((site.run("refs/pull/1/head").as_str(), site.desk.calls()), ("pending", 0));

    site.say("writer", "/run");
    let without_secrets =
        succeed(site.job().env("GIT_DISCUSS_TOKEN", "").env("GITHUB_TOKEN", site.token_of("reader")));
    assert!(without_secrets.contains(FILE) && site.desk.calls() == 0);
    site.review("writer", "APPROVED");
    assert_eq!((site.run("refs/pull/1/head").as_str(), site.desk.calls()), ("success", 3));
    let record = site.desk.git("ls-remote origin refs/discuss/pull/1");
    let kept =
        site.ask("reader", "GET", &format!("contents/files/{FILE}?ref={}", &record[..40]), Value::Null);
    let summary = site.summary();
    assert!(summary.contains(kept["html_url"].as_str().unwrap()), "{summary} {kept}");
    site.merge().unwrap();
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea"]
fn a_review_as_a_colleague_gives_it() {
    let site = Site::new("team", "sha1");
    let desk = &site.desk;
    let rules = json!({ "required_approvals": 1, "dismiss_stale_approvals": true });
    site.ask("root", "PATCH", "branch_protections/main", rules);
    desk.write(FILE, &discussion(PROPOSAL));
    desk.commit();
    desk.prints("security", &objection());
    let same_line =
        json!({ "text": "A restart empties it.", "quote": "is ever evicted", "severity": "minor" });
    desk.prints("architect", &json!({ "vote": "READY", "concerns": [same_line] }));
    site.open_pull_request();
    assert_eq!((site.pushes_of_job("failure"), site.reviews().len()), (0, 1));
    let (blocker, minor) = (site.inline("One tenant gets"), site.inline("Memory grows"));
    assert!(blocker["diff_hunk"].as_str().unwrap().ends_with("+of the request."), "{blocker}");
    assert_ne!(minor["position"], site.inline("A restart")["position"]);

    site.reply("author", &blocker, "Each tenant has its own host.");
    desk.replies("security", "CHANGES", "The `Host` header is not in the key either.");
    assert_eq!((site.pushes_of_job("failure"), desk.calls()), (0, 4));
    assert_eq!(site.inline("header is not in the key")["position"], blocker["position"]);

    site.reply("writer", &minor, "There are only a hundred paths.");
    site.resolve("writer", &minor);
    assert_eq!((site.pushes_of_job("failure"), desk.calls()), (0, 4));
    assert!(!site.summary().contains("Memory grows"));

    let id = &blocker["body"].as_str().unwrap().split_once("concern=").unwrap().1[..6];
    desk.prints(
        "editor",
        &json!({ "edits": [{ "old": "is the path", "new": "is the tenant and the path", "concern": id }] }),
    );
    desk.prints("security", &json!({ "resolved": [id], "vote": "READY" }));
    site.say("author", "/revise");
    assert_eq!(site.pushes_of_job("pending"), 1);
    assert!(
        desk.read(FILE).contains("the tenant and the path") && desk.read(FILE).contains("a hundred paths")
    );
    // Its lines have changed, so a comment with that line's number would stand below other words.
    let page = site.ask("root", "GET", "issues/1/comments", Value::Null).to_string();
    let notice =
        "): **Blocker:** One tenant gets another's `Response`.\\n\\n**Settled:** security has withdrawn";
    assert!(page.contains(notice), "{page}");

    site.review("writer", "APPROVED");
    assert_eq!(site.pushes_of_job("success"), 1);
    assert!(!site.summary().contains("Dismissing an approval"));
    site.wait_until(|| site.reviews().iter().any(|review| review["dismissed"] == true));
    assert_eq!(site.pushes_of_job("success"), 0);
    assert!(site.merge().unwrap_err().contains("approvals"));
    site.review("writer", "APPROVED");
    assert_eq!((site.pushes_of_job("success"), desk.calls()), (0, 8));
    site.merge().unwrap();
    desk.git("pull --quiet --ff-only origin main");
    desk.discuss("check --require accepted");
}

#[test]
#[ignore = "needs Gitea: run it through .ci/with-gitea"]
fn what_starts_no_job_is_named() {
    let site = Site::new("quiet", "sha1");
    let desk = &site.desk;
    site.open_pull_request();
    desk.git("switch --quiet main");
    desk.discuss("init --ci gitea --ci-source https://git.example.com/tools/discuss@v1");
    desk.commit();
    assert!(crate::doctor::complaints(desk, &site.token).contains("a dismissed approval still merges"));
    site.ask(
        "root",
        "PATCH",
        "branch_protections/main",
        json!({ "required_approvals": 1, "enable_push": true }),
    );
    assert_eq!(crate::doctor::complaints(desk, &site.token), "");
    desk.git("push --quiet origin main");
    desk.git("switch --quiet topic");

    let mut jobs = [site.job(), site.job()];
    std::thread::scope(|scope| jobs.iter_mut().for_each(|job| drop(scope.spawn(|| succeed(job)))));
    assert_eq!(site.ask("root", "GET", "issues/1/comments", Value::Null).as_array().unwrap().len(), 1);
    assert!(desk.calls() == 3 && site.summary().contains("older than the workflow"));

    let review = site.review("writer", "APPROVED");
    site.pushes_of_job("success");
    site.ask(
        "root",
        "POST",
        &format!("pulls/1/reviews/{}/dismissals", review["id"]),
        json!({ "message": "No." }),
    );
    assert!(site.merge().unwrap_err().contains("approvals"));
    site.ask(
        "writer",
        "POST",
        "pulls/1/reviews",
        json!({ "event": "COMMENT", "body": "/vote changes Wait" }),
    );
    assert_eq!(site.run("topic"), "failure");
}
