//! The real test model, downloaded from the hub. Its judgement is worthless, so none is checked.

use futures_util::future::try_join_all;
use git_discuss_engine::{Engine, Hub, TEST_MODEL};

use crate::calls::{call, parse_review, review};

const PROPOSAL: &str = "# Cache API responses\n\nEvery GET response is kept in Redis for ten minutes, \
    under a key made of the path and the query string. All tenants share one Redis instance. Writes do \
    not clear the cache. If Redis is down, requests fail with status 500. We expect the load on the \
    database to halve, and will roll this out to all customers at once on Friday.\n\n";

#[tokio::test]
#[ignore = "downloads a model, and needs the release profile"]
async fn a_panel_shares_its_proposal_and_replies_in_the_schema() {
    let (engine, model, proposal) = (Engine::default(), TEST_MODEL, PROPOSAL.repeat(30));
    let requests = ["architect", "security engineer", "pragmatist", "skeptic", "operator"].map(|name| {
        review(&[&proposal, &format!("As the {name}, give a comment, concerns and a vote in JSON.")])
    });
    let turn = try_join_all(requests.iter().map(|request| call(&engine, model, request))).await.unwrap();
    for completion in &turn {
        let reply = parse_review(completion);
        assert_ne!(reply["comment"], "");
        assert_ne!(reply["resolved"][0], "…", "only a string that was cut has the mark");
    }
    assert!(turn[1..].iter().all(|reply| reply.usage.input_tokens - reply.usage.cached_tokens < 30));
    assert!(Hub::default().find(model).is_some());
    assert_eq!(Hub::default().pending_download(model).await.unwrap(), None);
}

#[tokio::test]
#[ignore = "downloads a model, and needs the release profile"]
async fn the_model_reads_its_prompt() {
    let mut request = review(&[PROPOSAL, "Where are the responses kept?"]);
    let place = serde_json::json!({"enum": ["Postgres", "Redis", "Memcached", "Kafka"]});
    let schema = serde_json::json!({"type": "object", "properties": {"place": place}, "required": ["place"]});
    request.schema = schema.into();
    let completion = call(&Engine::default(), TEST_MODEL, &request).await.unwrap();
    assert_eq!(completion.text, r#"{"place": "Redis"}"#);
}
