//! A real model's tokens and logits, beside those of the llama-server that `.ci/with-servers` starts.

use std::path::Path;

use git_discuss_engine::{Model, Sequence, Span};
use serde_json::{Value, json};

use crate::calls::review;

const PROPOSAL: &str = "Every GET response is kept in Redis for 600 seconds, under a key made of the path \
    and the query string. All tenants share one instance, and writes do not clear the cache. What goes wrong?";
/// Tokens that llama.cpp writes, each with its likeliest rivals.
const STEPS: usize = 24;
const RIVALS: usize = 5;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run this under .ci/with-servers"))
}

async fn post(route: &str, body: Value) -> Value {
    let url = format!("{}/{route}", variable("TEST_LLAMA_URL").trim_end_matches("/v1"));
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    client.post(url).json(&body).send().await.unwrap().json().await.unwrap()
}

fn probabilities(logits: &[f32]) -> Vec<f64> {
    let weights: Vec<_> = logits.iter().map(|&logit| f64::from(logit).exp()).collect();
    let total: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

/// `TEST_ENGINE_MODEL` names the same model in another format, such as its safetensors folder.
#[tokio::test]
#[ignore = "needs .ci/with-servers and the release profile"]
async fn tokens_and_logits_agree_with_llama_cpp() {
    let path = std::env::var("TEST_ENGINE_MODEL").unwrap_or_else(|_| variable("TEST_GGUF"));
    let model = Model::load(Path::new(&path)).unwrap();
    let mut tokens = model.chat.prompt(&review(&[PROPOSAL])).unwrap();
    let messages =
        json!([{"role": "system", "content": "Review the proposal."}, {"role": "user", "content": PROPOSAL}]);
    let text = post("apply-template", json!({"messages": messages})).await["prompt"].take();
    assert_eq!(post("tokenize", json!({"content": text})).await["tokens"], json!(tokens));

    let asked = json!({"prompt": tokens, "n_predict": STEPS, "n_probs": RIVALS, "temperature": 0, "ignore_eos": true});
    let written = post("completion", asked).await;
    let (mut sequence, mut gaps, mut same_best) = (Sequence::default(), Vec::new(), 0);
    for step in written["completion_probabilities"].as_array().unwrap() {
        let span = Span { sequence: &mut sequence, tokens: &tokens, wants_logits: true };
        let ours = probabilities(&model.network.advance(&mut [span], || false).unwrap());
        let rivals = step["top_logprobs"].as_array().unwrap();
        let our_share = |rival: &Value| ours[rival["id"].as_u64().unwrap() as usize];
        gaps.extend(
            rivals.iter().map(|rival| (our_share(rival).ln() - rival["logprob"].as_f64().unwrap()).abs()),
        );
        same_best += usize::from(ours.iter().all(|share| *share <= our_share(&rivals[0])));
        tokens = vec![step["id"].as_u64().unwrap() as u32];
    }
    let mean = gaps.iter().sum::<f64>() / gaps.len() as f64;
    let largest = gaps.iter().copied().fold(0.0, f64::max);
    println!(
        "same best token: {same_best} of {STEPS}; gap in log-probability: mean {mean:.3}, largest {largest:.3}"
    );
    // On a Q4_K_M file, two builds of llama.cpp are 0.2 apart themselves.
    assert!(gaps.len() == STEPS * RIVALS && same_best >= STEPS - 6 && mean < 0.3);
}
