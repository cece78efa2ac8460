//! Mermaid as a picture.

use std::panic::catch_unwind;

use mermaid_rs_renderer::{RenderOptions, compute_layout, parse_mermaid_strict, render_svg};

use super::images::embedded;

/// Laying out takes time that grows much faster than the diagram.
const MAX_SOURCE: usize = 8 * 1024;
const MAX_ROUTED: usize = 100;
/// No machine has this font, so text is measured alike on all, and the renderer caches no font in the home.
const NO_FONT: &str = "git-discuss-font";
const FONT: &str = "Helvetica, Arial, sans-serif";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Drawing {
    /// The `src` of an `img`, in which nothing can run or load.
    Drawn(String),
    UnderWay,
    /// It is no valid Mermaid, or too large.
    Impossible,
}

pub fn draw(source: &str) -> Drawing {
    let svg = || {
        let graph = parse_mermaid_strict(source).ok()?.graph;
        let is_routed = graph.sequence_participants.is_empty();
        if is_routed && graph.nodes.len() + graph.edges.len() > MAX_ROUTED {
            return None;
        }
        let RenderOptions { mut theme, mut layout } = RenderOptions::default();
        theme.font_family = NO_FONT.to_owned();
        layout.fast_text_metrics = true;
        Some(render_svg(&compute_layout(&graph, &theme, &layout), &theme, &layout).replace(NO_FONT, FONT))
    };
    let svg = (source.len() <= MAX_SOURCE).then(|| catch_unwind(svg).ok().flatten()).flatten();
    svg.map_or(Drawing::Impossible, |svg| Drawing::Drawn(embedded(svg.as_bytes())))
}
