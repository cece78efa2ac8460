//! A first run with no key, on a terminal that `script` provides, with stand-ins for the user's programs.

use serde_json::json;

use crate::dialects;
use crate::mock::{Answer, Vendor, assert_says};
use crate::support::{BINARY, DOC, PROPOSAL, Run, Scratch, link};

const REPLY: &str = r#"{"comment": "Fine.", "vote": "READY"}"#;
const OPEN: &str = "git discuss open docs/plan.md";
const LISTED: &str = "NAME ID SIZE MODIFIED
large:cloud 0a1b2c3d4e5f - 1 day ago
nomic-embed-text:latest 1a1b2c3d4e5f 274 MB 2 days ago
tiny:1b 2a1b2c3d4e5f 800 MB 3 days ago
good:8b 3a1b2c3d4e5f 5.2 GB 4 days ago";

/// A user who has these programs and no others but git. Each notes in `ran` that it was run.
fn user_with(programs: &[(&str, &str)]) -> Scratch {
    let mut scratch = Scratch::new();
    scratch.commit("docs/plan.md", PROPOSAL);
    scratch.commit(DOC, PROPOSAL);
    let bin = scratch.home().join("bin");
    for (name, prints) in programs {
        let body = format!("echo {name} >>\"$HOME/ran\"\ncat >/dev/null\ncat <<'END'\n{prints}\nEND");
        scratch.script(bin.join(name).to_str().unwrap(), &body);
    }
    ["script", "sh", "cat"].iter().for_each(|name| link(&which::which(name).unwrap(), &bin.join(name)));
    scratch.env.retain(|name, _| !["GIT_DISCUSS_MODEL", "OPENAI_BASE_URL"].contains(&name.as_str()));
    scratch.set_env("PATH", bin.to_str().unwrap());
    scratch.set_env("HF_HUB_OFFLINE", "1");
    scratch.set_env("TMPDIR", scratch.home().to_str().unwrap());
    scratch
}

fn claude() -> String {
    json!({"type": "result", "result": REPLY}).to_string()
}

fn on_terminal(scratch: &Scratch, command: &str, typed: &str) -> Run {
    scratch.exec("script", &["--quiet", "--return", "--command", command, "/dev/null"], typed)
}

/// Opens a discussion on another thread, so that this one can play the vendor.
async fn open_on_terminal(scratch: Scratch, typed: &'static str) -> (Run, Scratch) {
    tokio::task::spawn_blocking(move || (on_terminal(&scratch, OPEN, typed), scratch)).await.unwrap()
}

fn ran(scratch: &Scratch) -> String {
    std::fs::read_to_string(scratch.home().join("ran")).unwrap_or_default()
}

fn remembered(scratch: &Scratch) -> String {
    scratch.exec("git", &["config", "--global", "discuss.model"], "").stdout.trim().to_owned()
}

#[test]
fn an_accepted_program_answers_and_is_not_asked_about_again() {
    let gemini = json!({"response": REPLY}).to_string();
    let scratch = user_with(&[("claude", &claude()), ("gemini", &gemini), ("ollama", LISTED)]);
    let first = on_terminal(&scratch, OPEN, "n\ny\n");
    assert_says(
        &first.stdout,
        &["No model is set", "bin/claude from now on?", "Anthropic", "bin/gemini", "READY"],
    );
    assert_eq!((first.code, first.stdout.matches("[y/N]").count()), (0, 2), "{first:#?}");
    assert_eq!((ran(&scratch), remembered(&scratch)), ("gemini\n".repeat(3), "gemini-cli".into()));

    scratch.run(&["open", DOC]);
    assert_eq!(ran(&scratch), "gemini\n".repeat(6));
}

#[test]
fn nothing_is_run_or_remembered_without_a_yes() {
    let scratch = user_with(&[("claude", &claude()), ("ollama", LISTED)]);
    let declined = on_terminal(&scratch, OPEN, "\nno\n");
    assert_eq!((declined.code, declined.stdout.matches("[y/N]").count()), (2, 2), "{declined:#?}");
    assert_eq!(scratch.exec(BINARY, &["open", DOC], "y\n").code, 2, "a pipe is no terminal");
    for command in
        ["git discuss open docs/plan.md --dry-run", "git discuss doctor", "git discuss participants"]
    {
        assert!(!on_terminal(&scratch, command, "y\n").stdout.contains("[y/N]"), "{command}");
    }
    assert_eq!((ran(&scratch), remembered(&scratch)), (String::new(), String::new()));
    scratch.assert_clean();
}

#[tokio::test]
async fn ollama_is_offered_with_the_models_that_it_can_chat_with() {
    let line = json!({"message": {"content": REPLY}, "done": true});
    let vendor = Vendor::start([Answer::ok(format!("{line}\n"))]).await;
    let mut scratch = user_with(&[("ollama", LISTED)]);
    scratch.set_env("OLLAMA_HOST", &vendor.url);
    let (run, scratch) = open_on_terminal(scratch, "y\nn\ny\n").await;
    assert_says(&run.stdout, &["Use ollama:tiny:1b?", "Use ollama:good:8b?"]);
    assert_eq!((run.code, remembered(&scratch).as_str()), (0, "ollama:good:8b"), "{run:#?}");
    assert!(vendor.seen().len() == 3 && vendor.seen().iter().all(|seen| seen.body["model"] == "good:8b"));
}

#[test]
fn an_ollama_with_no_model_says_what_to_do() {
    let scratch = user_with(&[("ollama", "NAME ID SIZE MODIFIED")]);
    let run = on_terminal(&scratch, OPEN, "y\n");
    assert_says(&run.stdout, &["no model", "ollama pull"]);
    assert_eq!((run.code, remembered(&scratch).as_str()), (2, ""));
}

#[tokio::test]
async fn a_user_with_a_key_is_offered_nothing() {
    let vendor = Vendor::start([dialects::chat("").success()]).await;
    let mut scratch = user_with(&[("claude", &claude())]);
    scratch.set_env("OPENAI_API_KEY", "x");
    scratch.set_env("OPENAI_BASE_URL", &vendor.url);
    let (run, scratch) = open_on_terminal(scratch, "y\n").await;
    assert!(!run.stdout.contains("[y/N]"), "{run:#?}");
    assert!(ran(&scratch).is_empty() && !vendor.seen().is_empty());
}

#[test]
fn the_demo_asks_too_and_takes_no_for_an_answer() {
    let scratch = user_with(&[("claude", &claude())]);
    let declined = on_terminal(&scratch, "git discuss demo", "n\n");
    assert_eq!((declined.stdout.matches("[y/N]").count(), ran(&scratch).as_str()), (1, ""), "{declined:#?}");
    let accepted = on_terminal(&scratch, "git discuss demo", "y\n");
    assert_eq!((accepted.code, ran(&scratch)), (0, "claude\n".repeat(3)), "{accepted:#?}");
}
