//! Replies with a list of objects, each with a quote, from models that write nonsense.

use std::sync::Arc;

use git_discuss_engine::{Engine, Quotes, Request, Stop};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::calls::{at, call, review};
use crate::tiny::Tiny;

const PROPOSAL: &str = "# Cache\n\nKeep each response\nin memory, under the \"path\" key of C:\\cache.\n\n\
    Żółć gęślą jaźń. 所有租户共享同一个缓存。";

fn object(fields: Value) -> Value {
    let keys: Vec<_> = fields.as_object().unwrap().keys().collect();
    json!({"type": "object", "properties": fields, "required": keys})
}

/// The concerns that this model gives, where each has these fields and there is one at least.
async fn concerns(tiny: Tiny, fields: Value) -> Vec<Value> {
    concerns_and_whether_shortened(tiny, fields).await.0
}

async fn concerns_and_whether_shortened(tiny: Tiny, fields: Value) -> (Vec<Value>, bool) {
    let folder = tempdir().unwrap();
    let list = json!({"type": "array", "items": object(fields), "minItems": 1, "maxItems": 100});
    let schema = object(json!({"concerns": list, "vote": {"enum": ["READY", "CHANGES"]}}));
    let quotes = vec![Quotes { keys: vec!["concerns".into(), "quote".into()], source: PROPOSAL.into() }];
    let request = Request { schema: Arc::new(schema), quotes, ..review(&["A plan."]) };
    let model = at(&Tiny { layers: 1, context: 512, ..tiny }.safetensors(folder.path()));
    let completion = call(&Engine::default(), &model, &request).await.unwrap();
    assert_eq!(completion.stop, Stop::Done, "{}", completion.text);
    let reply: Value = serde_json::from_str(&completion.text).unwrap();
    (reply["concerns"].as_array().unwrap().clone(), completion.is_shortened)
}

#[tokio::test]
async fn a_quote_is_whole_words_of_its_source() {
    let flowed = format!(" {} ", PROPOSAL.replace('\n', " "));
    let mut quoted = 0;
    for seed in 1..=8 {
        let tiny = Tiny { seed, ..Tiny::new("llama") };
        for concern in concerns(tiny, json!({"quote": {"type": "string"}})).await {
            let Some(quote) = concern["quote"].as_str().filter(|quote| !quote.is_empty()) else { continue };
            let (before, after) = flowed.split_once(quote).unwrap_or_else(|| panic!("{quote:?} is made up"));
            let joins = |left: &str, right: &str| {
                left.ends_with(|c: char| c.is_lowercase()) && right.starts_with(|c: char| c.is_lowercase())
            };
            assert!(quote.len() >= 12 && !joins(before, quote) && !joins(quote, after), "{quote:?}");
            quoted += 1;
        }
    }
    assert!(quoted >= 4, "only {quoted} quotes were tried");
}

#[tokio::test]
async fn only_the_named_string_is_held_and_it_may_be_in_any_script() {
    let text = json!({"type": "string", "maxLength": 3});
    let fields = json!({"evidence": object(json!({"quote": text})), "quote": {"type": "string"}});
    // A letter that the source lacks, then the first byte of its first Chinese character.
    let first = &concerns(Tiny { obsession: b"q\xe6\x89", ..Tiny::new("llama") }, fields).await[0];
    assert_eq!(first["evidence"]["quote"], "qqq");
    assert!(first["quote"].as_str().unwrap().starts_with("所有租户"), "{first}");
}

#[tokio::test]
async fn a_long_list_ends_with_a_whole_item() {
    let fields = json!({"text": {"type": "string", "maxLength": 9}, "line": {"type": "integer"}});
    let tiny = Tiny { obsession: b"7,", ..Tiny::new("llama") };
    let (all, is_shortened) = concerns_and_whether_shortened(tiny, fields).await;
    assert!(is_shortened);
    assert!(
        all.len() > 3 && all.iter().all(|one| *one == json!({"text": "777777777", "line": 7_777_777})),
        "{all:?}"
    );
}

#[tokio::test]
async fn what_follows_the_end_of_the_room_is_empty_and_has_no_mark() {
    let text = json!({"type": "string"});
    let fields = json!({"text": text, "detail": text, "quote": text, "fix": text});
    let all = concerns(Tiny { obsession: b"a", ..Tiny::new("llama") }, fields).await;
    assert!(all.len() == 1 && all[0]["text"].as_str().unwrap().ends_with("a…"), "{all:?}");
    assert_eq!([&all[0]["quote"], &all[0]["fix"]], ["", ""]);
}
