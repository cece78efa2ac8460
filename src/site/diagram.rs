//! Mermaid as a picture.

use std::io::Write;
use std::process::{Command, Stdio};

use mermaid_rs_renderer::{DiagramKind, RenderOptions, compute_layout, parse_mermaid_strict, render_svg};

use super::images::embedded;

/// With this as its first argument, the program only draws a diagram.
pub const ARGUMENT: &str = "--draw-diagram";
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
    /// It is no valid Mermaid, or too large, or takes too long.
    Impossible,
}

/// Some diagrams make the renderer run for hours or abort, so it gets a process of its own.
pub fn draw(source: &str) -> Drawing {
    let svg = || {
        let mut command = Command::new(std::env::current_exe().ok()?);
        let mut child = command
            .arg(ARGUMENT)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let sent = child.stdin.take()?.write_all(source.as_bytes());
        let output = child.wait_with_output().ok()?;
        (sent.is_ok() && output.status.success()).then_some(output.stdout)
    };
    let svg = (source.len() <= MAX_SOURCE).then(svg).flatten();
    svg.map_or(Drawing::Impossible, |svg| Drawing::Drawn(embedded(&svg)))
}

/// What that process does.
pub fn svg_of(source: &str) -> Option<String> {
    let graph = parse_mermaid_strict(source).ok()?.graph;
    let is_routed = graph.sequence_participants.is_empty();
    // Each column of a block diagram takes memory, however few blocks there are.
    let has_vast_grid = graph.kind == DiagramKind::Block
        && source.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() > 6);
    if has_vast_grid || (is_routed && graph.nodes.len() + graph.edges.len() > MAX_ROUTED) {
        return None;
    }
    let RenderOptions { mut theme, mut layout } = RenderOptions::default();
    theme.font_family = NO_FONT.to_owned();
    layout.fast_text_metrics = true;
    Some(render_svg(&compute_layout(&graph, &theme, &layout), &theme, &layout).replace(NO_FONT, FONT))
}
