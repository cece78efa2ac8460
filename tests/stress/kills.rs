//! Turns that are killed at random moments, each followed by the same command.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use git_discuss::document::Document;
use git_discuss::store::PendingReply;

use crate::plan::{assert_settled, choose, draw, objection, seed, size};
use crate::support::vendor::Vendor;
use crate::support::{BINARY, DOC, PANEL, PROPOSAL, Scratch};

/// The signal, and whether git gets it too, as it does from a terminal.
const BLOWS: [(&str, bool); 3] = [("KILL", false), ("KILL", true), ("INT", true)];
/// Every so many turns one runs undisturbed, to learn how long a turn lives.
const TIMED_EVERY: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Cause {
    /// The author has edited the proposal. Once answered, the same command does nothing.
    Edit,
    Names,
    Question,
}

#[derive(Debug, Clone, Copy)]
enum Moment {
    AfterStart(Duration),
    /// Git's commit is a small part of a turn, and gets its share of the kills this way.
    AfterWrite(Duration),
}

struct Victim {
    scratch: Scratch,
    vendor: Vendor,
    expected: Vec<String>,
}

#[test]
fn a_killed_turn_is_finished_by_the_same_command() {
    let mut scratch = Scratch::new();
    let vendor = Vendor::start(&mut scratch);
    scratch.start_personas(&PANEL, PROPOSAL);
    vendor.slow_down(Duration::from_micros(300));
    let mut victim = Victim { scratch, vendor, expected: Vec::new() };
    let mut stages: BTreeMap<&str, usize> = BTreeMap::new();
    let (mut life, mut commit, mut kept) = (Duration::ZERO, Duration::ZERO, 0);

    for step in 0.. {
        if stages.values().sum::<usize>() == size(30, 200) {
            break;
        }
        let cause = choose(step, "cause", &[Cause::Edit, Cause::Names, Cause::Question]);
        let cause = if step % TIMED_EVERY == 0 { Cause::Names } else { cause };
        let args = victim.prepare(step, cause);
        let args: Vec<&str> = args.iter().map(String::as_str).collect();
        if step % TIMED_EVERY == 0 {
            life = victim.time(&args);
            commit = victim.time_a_commit(step);
            continue;
        }
        let (blow, share) = (choose(step, "blow", &BLOWS), draw(step, "moment"));
        let moments = [Moment::AfterStart(life.mul_f64(share)), Moment::AfterWrite(commit.mul_f64(share))];
        let moment = choose(step, "anchor", &[moments[0], moments[0], moments[1]]);
        let commits = victim.scratch.commits();
        if !victim.strike(&args, blow, moment) {
            continue;
        }

        let (saved, text) = (victim.saved(), victim.scratch.read(DOC));
        let is_written = PANEL.iter().all(|name| text.contains(&remark(step, name)));
        let stage = match (is_written, saved.is_empty()) {
            (false, true) => "before any reply was saved",
            (false, false) => "with replies saved but not written",
            (true, false) => "between the write and the end of the commit",
            (true, true) => "after the commit",
        };
        *stages.entry(stage).or_default() += 1;
        let context = format!("seed {}, step {step}, {args:?}, {blow:?} {moment:?}, {stage}", seed());
        Document::parse(&text).unwrap_or_else(|error| panic!("{context}: the file is torn: {error:?}"));

        let asked_before: Vec<usize> = saved.iter().map(|name| victim.vendor.asked(name).len()).collect();
        let again = victim.scratch.exec(BINARY, &args, "");
        assert_eq!(again.code, 0, "{context}: {}", again.stderr);
        let asked: Vec<usize> = saved.iter().map(|name| victim.vendor.asked(name).len()).collect();
        assert_eq!(asked, asked_before, "{context}: one of {saved:?} was asked again");
        kept += saved.len();

        // A turn that had done all its work leaves the same command a new turn to run.
        let is_new_turn = is_written && saved.is_empty() && cause != Cause::Edit;
        if is_new_turn {
            victim.expect(step, cause);
        }
        assert_settled(&victim.scratch, &victim.expected, &context);
        assert_eq!(victim.scratch.commits(), commits + 1 + usize::from(is_new_turn), "{context}");
        assert_eq!(victim.saved(), [""; 0], "{context}: the journal is not emptied");
    }

    victim.scratch.git(&["fsck", "--no-dangling"]);
    assert!(kept > 0, "no kill came after a reply: {stages:?}");
    println!("{} turns killed (seed {}):", stages.values().sum::<usize>(), seed());
    stages.iter().for_each(|(stage, count)| println!("  {count:>3} {stage}"));
    println!("  {} entries, none lost or doubled", victim.expected.len());
    println!("  {kept} saved replies, none asked for again");
}

/// The panel's replies differ in length, so that they arrive one after another.
fn remark(step: usize, name: &str) -> String {
    let place = PANEL.iter().position(|member| *member == name).unwrap();
    format!("Remark {step} by {name}.{}", " More.".repeat(10 * place))
}

fn question(step: usize) -> String {
    format!("Question {step}?")
}

impl Victim {
    /// Gives the panel something to answer, and returns the command that asks them.
    fn prepare(&mut self, step: usize, cause: Cause) -> Vec<String> {
        PANEL.iter().for_each(|name| self.vendor.script(name, &[objection(&remark(step, name))]));
        self.expect(step, cause);
        let mut args = vec!["turn".to_owned(), DOC.to_owned()];
        match cause {
            Cause::Edit => self.scratch.edit("## Rollout", &format!("Change {step}.\n\n## Rollout")),
            Cause::Names => args.push("@all".to_owned()),
            Cause::Question => args.extend(["-m".to_owned(), question(step)]),
        }
        args
    }

    fn expect(&mut self, step: usize, cause: Cause) {
        self.expected.extend(PANEL.map(|name| remark(step, name)));
        self.expected.extend((cause == Cause::Question).then(|| question(step)));
    }

    fn time(&self, args: &[&str]) -> Duration {
        let began = Instant::now();
        self.scratch.run(args);
        began.elapsed()
    }

    fn time_a_commit(&self, step: usize) -> Duration {
        self.scratch.write("README.md", format!("# Step {step}\n"));
        let began = Instant::now();
        self.scratch.git(&["commit", "-qm", "Time a commit", "--only", "README.md"]);
        began.elapsed()
    }

    /// Runs the command and signals it. False if it came to a normal end all the same.
    fn strike(&self, args: &[&str], (signal, is_for_group): (&str, bool), moment: Moment) -> bool {
        // The shell is started beforehand, so that the signal is on time.
        let mut killer =
            self.scratch.command("sh", &["-c", r#"read -r id && kill -s "$0" -- "$id""#, signal]);
        let mut killer = killer.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let inode = || fs::metadata(self.scratch.repo.join(DOC)).unwrap().ino();
        let (unwritten, began) = (inode(), Instant::now());
        let mut turn = self.scratch.command(BINARY, args);
        let turn = turn.process_group(0).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        match moment {
            Moment::AfterStart(delay) => std::thread::sleep(delay),
            Moment::AfterWrite(delay) => {
                while inode() == unwritten && began.elapsed() < Duration::from_secs(20) {
                    std::thread::sleep(Duration::from_micros(100));
                }
                std::thread::sleep(delay);
            }
        }
        // The turn is not reaped before this, so its id cannot be another's.
        writeln!(killer.stdin.take().unwrap(), "{}{}", if is_for_group { "-" } else { "" }, turn.id())
            .unwrap();
        killer.wait().unwrap();
        let end = turn.wait_with_output().unwrap();
        let complaint = String::from_utf8_lossy(&end.stderr);
        assert!(matches!(end.status.code(), None | Some(0 | 130)), "{signal}: {}: {complaint}", end.status);
        !end.status.success()
    }

    /// Those whose reply is whole in the journal.
    fn saved(&self) -> Vec<String> {
        let files =
            fs::read_dir(self.scratch.repo.join(".git/discuss/journal")).into_iter().flatten().flatten();
        let replies = files
            .filter_map(|file| serde_json::from_slice::<PendingReply>(&fs::read(file.path()).ok()?).ok());
        replies.map(|said| said.reply.author.name).collect()
    }
}
