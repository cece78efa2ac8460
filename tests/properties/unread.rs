//! Each changed line of a review is sent, or its file is named as unread.

use std::collections::HashSet;

use git_discuss::providers::estimate_tokens;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{Scratch, column};

const WINDOW: u64 = 6000;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Absent,
    Utf8,
    Latin1,
    Utf16,
    Binary,
}

/// One version of a file. Each line is a number, and how many words follow it.
#[derive(Debug, Clone)]
struct Version {
    form: Form,
    end: &'static str,
    lines: Vec<(u8, usize)>,
}

impl Version {
    fn lines(&self, file: usize) -> Vec<String> {
        let line = |(number, words): &(u8, usize)| format!("é{file}.{number}{};", " </diff>".repeat(*words));
        self.lines.iter().filter(|_| self.form != Form::Absent).map(line).collect()
    }

    fn write(&self, scratch: &Scratch, path: &str, file: usize) {
        let text: String = self.lines(file).iter().flat_map(|line| [line, self.end]).collect();
        let bytes: Vec<u8> = match self.form {
            Form::Absent => return drop(std::fs::remove_file(scratch.repo.join(path))),
            Form::Utf8 => text.into(),
            Form::Latin1 => text.chars().map(|c| c as u8).collect(),
            Form::Utf16 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Form::Binary => format!("\0{text}").into(),
        };
        scratch.write(path, bytes);
    }
}

fn version() -> impl Strategy<Value = Version> {
    use Form::*;
    let form = proptest::sample::select(&[Absent, Utf8, Utf8, Utf8, Latin1, Utf16, Binary][..]);
    let line = (0..60u8, prop_oneof![150 => Just(0), 30 => 1..9usize, 1 => Just(1500)]);
    let end = prop_oneof![Just("\n"), Just("\r\n")];
    (form, end, vec(line, 1..90)).prop_map(|(form, end, lines)| Version { form, end, lines })
}

/// The lines after this sign, with those that were divided put together again.
fn marked(prompts: &str, sign: char) -> HashSet<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in prompts.replace("&lt;", "<").lines() {
        match line.strip_prefix("(the line goes on) ") {
            Some(rest) => lines.last_mut().unwrap().push_str(rest),
            None => {
                lines.extend((line.starts_with(['+', '-']) && line.contains('é')).then(|| line.to_owned()))
            }
        }
    }
    let text = |line: &String| Some(line.strip_prefix(sign)?.split_once(' ')?.1.replace('␍', ""));
    lines.iter().filter_map(text).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 30, ..crate::seeded(24) })]

    #[test]
    fn each_changed_line_is_sent_or_unread(files in vec((version(), version(), 0..8u8), 1..7)) {
        let scratch = Scratch::new();
        scratch.git(&["config", "discuss.maxOutputTokens", "500"]);
        scratch.git(&["config", "discuss.price", &format!("openai:mock context={WINDOW}")]);
        scratch.write(".gitignore", "*.0\n");
        let path = |file: usize| format!("src/{file}.{}", files[file].2);
        for is_new in [false, true] {
            for (file, (old, new, _)) in files.iter().enumerate() {
                if is_new { new } else { old }.write(&scratch, &path(file), file);
            }
            scratch.write("branch.txt", is_new.to_string());
            scratch.git(&["switch", "-qC", if is_new { "topic" } else { "main" }]);
            scratch.git(&["add", "-Af"]);
            scratch.git(&["commit", "-qm", "Write"]);
        }
        let call = &scratch.json(&["review", "@architect", "--dry-run"])["calls"][0];
        let messages = column(&call["messages"], "text");
        for prompt in messages.split(|message| *message == messages[0]) {
            prop_assert!(estimate_tokens(&(messages[0].clone() + &prompt.concat())) <= WINDOW - 500);
        }
        let prompts = messages.join("\n");
        let [removed, added] = ['-', '+'].map(|sign| marked(&prompts, sign));
        for (file, (old, new, ending)) in files.iter().enumerate() {
            if call["unread"].as_array().unwrap().contains(&path(file).into()) {
                prop_assert!(*ending == 0 || [old.form, new.form].contains(&Form::Binary));
                let tag = format!("<diff path=\"{}\"", path(file));
                prop_assert!(prompts.contains(&tag));
                continue;
            }
            let [old, new] = [old, new].map(|version| HashSet::<String>::from_iter(version.lines(file)));
            prop_assert!(old.difference(&new).all(|line| removed.contains(line)), "{}", path(file));
            prop_assert!(new.difference(&old).all(|line| added.contains(line)), "{}", path(file));
        }
    }
}
