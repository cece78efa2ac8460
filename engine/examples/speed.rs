//! Times a model as `llama-bench -p 192 -n 16` does.
//!
//!     cargo run --release --example speed -- PATH

#[cfg(feature = "local")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    use std::time::Instant;

    use git_discuss_engine::{Model, Sequence, Span};

    let model = Model::load(std::env::args().nth(1).ok_or("name a GGUF file or a folder")?.as_ref())?;
    let tokens_a_second = |passes: u32, length: u32| {
        let (mut sequence, tokens, began) = (Sequence::default(), Vec::from_iter(0..length), Instant::now());
        for _ in 0..passes {
            let span = Span { sequence: &mut sequence, tokens: &tokens, wants_logits: true };
            model.network.advance(&mut [span], || false)?;
        }
        git_discuss_engine::Result::<_>::Ok(f64::from(passes * length) / began.elapsed().as_secs_f64())
    };
    // The first pass also repacks the weights.
    tokens_a_second(1, 2)?;
    println!(
        "reads {:.1} tokens a second, and writes {:.1}",
        tokens_a_second(1, 192)?,
        tokens_a_second(16, 1)?
    );
    Ok(())
}

#[cfg(not(feature = "local"))]
fn main() {
    eprintln!("This build has no engine.");
}
