//! The network's arithmetic: against another implementation, and however the work is split.

use std::path::Path;

use candle_core::quantized::GgmlDType;
use git_discuss_engine::{Model, Sequence, Span};
use tempfile::tempdir;

use crate::tiny::{Tiny, VOCABULARY};

/// Long enough to reach a second page of the cache.
fn tokens() -> Vec<u32> {
    (0..75).map(|index| index * 37 % 256).collect()
}

fn logits(model: &Model, sequence: &mut Sequence, tokens: &[u32]) -> Vec<f32> {
    model.network.advance(&mut [Span { sequence, tokens, wants_logits: true }], || false).unwrap()
}

fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && found.len() >= expected.len(), "{:?} is not {expected:?}", &found[..expected.len()]);
}

/// `expected` is the first logits that candle-transformers 0.11.1 gives for the same file. It
/// keeps its cache in 32 bits, hence the tolerance.
fn check(path: &Path, expected: [f32; 6]) {
    let model = Model::load(path).unwrap();
    assert_close(&logits(&model, &mut Sequence::default(), &tokens()), &expected, 0.1);
}

#[test]
fn safetensors_agree_with_the_reference() {
    let folder = tempdir().unwrap();
    let write = |tiny: Tiny| tiny.safetensors(folder.path());
    check(&write(Tiny::new("llama")), [0.424, -0.612, 0.763, -2.033, 0.132, -1.147]);
    check(&write(Tiny::new("qwen2")), [1.997, 0.868, -2.954, -0.205, -2.182, 1.013]);
    check(&write(Tiny { head_size: 80, ..Tiny::new("qwen3") }), [-1.252, 0.865, 1.924, -0.902, 1.527, 0.577]);
}

#[test]
fn gguf_files_agree_with_the_reference() {
    let folder = tempdir().unwrap();
    let write = |tiny: Tiny, kind| tiny.gguf(folder.path(), kind);
    check(&write(Tiny::new("llama"), GgmlDType::F16), [1.117, 0.401, 0.835, -0.710, -1.461, -1.842]);
    check(&write(Tiny::new("qwen2"), GgmlDType::F32), [1.997, 0.868, -2.954, -0.205, -2.182, 1.013]);
    check(&write(Tiny::new("qwen3"), GgmlDType::Q8_0), [1.168, 0.201, 2.478, -0.877, 1.910, -0.454]);
    let wide = Tiny { layers: 1, hidden: 256, head_size: 64, ..Tiny::new("qwen3") };
    check(&write(wide, GgmlDType::Q4K), [0.903, -1.147, 0.324, -0.820, -0.150, 1.034]);
}

/// A single row takes another way through candle than several do, and a second pass finds the file unmapped.
#[test]
fn each_quantised_kind_is_close_to_its_floats_in_one_pass_or_several() {
    use GgmlDType::*;
    let folder = tempdir().unwrap();
    let tiny = Tiny { layers: 1, hidden: 256, head_size: 64, ..Tiny::new("qwen3") };
    let tokens = &tokens()[..8];
    let floats =
        logits(&Model::load(&tiny.gguf(folder.path(), F32)).unwrap(), &mut Sequence::default(), tokens);
    let length = |values: &[f32]| values.iter().map(|value| value * value).sum::<f32>().sqrt();
    for kind in [Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q2K, Q3K, Q4K, Q5K, Q6K] {
        let model = Model::load(&tiny.gguf(folder.path(), kind)).unwrap();
        let at_once = logits(&model, &mut Sequence::default(), tokens);
        let mut sequence = Sequence::default();
        logits(&model, &mut sequence, &tokens[..7]);
        assert_close(&logits(&model, &mut sequence, &tokens[7..]), &at_once, 0.05);
        let product: f32 = at_once.iter().zip(&floats).map(|(a, b)| a * b).sum();
        let cosine = product / length(&at_once) / length(&floats);
        assert!(cosine > if kind == Q2K { 0.7 } else { 0.9 }, "{kind:?}: {cosine}");
    }
}

#[test]
fn sequences_that_share_pages_and_passes_get_what_each_would_alone() {
    let folder = tempdir().unwrap();
    let model = Model::load(&Tiny::new("qwen3").safetensors(folder.path())).unwrap();
    let (tokens, mut whole) = (tokens(), Sequence::default());
    logits(&model, &mut whole, &tokens);

    // Branches inside the first page, at its end and inside the second, and the trunk itself.
    let lengths = [10, 64, 70, tokens.len()];
    let tails: [&[u32]; 4] = [&[1; 60], &[2], &[3, 4, 5], &[6]];
    let mut branches = lengths.map(|length| whole.prefix(length));
    let spans = branches.iter_mut().zip(tails).map(|(sequence, tokens)| Span {
        sequence,
        tokens,
        wants_logits: true,
    });
    let together = model.network.advance(&mut spans.collect::<Vec<_>>(), || false).unwrap();

    assert_eq!(together.len(), 4 * VOCABULARY);
    for ((length, tail), found) in lengths.into_iter().zip(tails).zip(together.chunks(VOCABULARY)) {
        let alone = logits(&model, &mut Sequence::default(), &[&tokens[..length], tail].concat());
        assert_close(found, &alone, 1e-4);
    }
}
