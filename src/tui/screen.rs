//! Dividing the screen, and drawing each part.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Color;
use ratatui::text::Span;
use ratatui::widgets::{self, BorderType, Borders, Padding};

use super::app::{App, Sheet};
use super::style::{ACCENT, BOLD, DIM, PLAIN, SELECTED, WARNING};
use super::wrap::{Block, Row, Styled};
use super::{help, notice, standing};
use crate::text::safe::{is_control, without_controls};

/// The widths from which the list, and then the votes, have a column of their own.
const LIST_FROM: u16 = 72;
const SIDE_FROM: u16 = 124;
/// Below this height, the thread gets the rows of the votes and of the input's frame.
const ROOMY_FROM: u16 = 16;

impl App {
    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let area = frame.area();
        if area.width < 20 || area.height < 5 {
            put(frame, area, Styled::new(PLAIN, "Too small").wrap(area.width.into()));
        } else {
            self.draw_parts(frame, area);
        }
        for cell in &mut frame.buffer_mut().content {
            if cell.symbol().contains(is_control) {
                cell.set_symbol(&without_controls(cell.symbol()));
            }
            if !self.has_colour {
                cell.set_fg(Color::Reset);
            }
        }
    }

    fn draw_parts(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let is_roomy = area.height >= ROOMY_FROM;
        let input_frame = widgets::Block::new()
            .borders(if is_roomy { Borders::ALL } else { Borders::NONE })
            .border_type(BorderType::Rounded)
            .border_style(DIM)
            .padding(Padding::left(1));
        let (editor, prompt) =
            self.search.as_ref().map_or((&self.editor, "> "), |search| (&search.editor, "Find: "));
        let columns = Layout::horizontal([Length(prompt.len() as u16), Fill(1)]);
        let [_, text_area] = columns.areas(input_frame.inner(area));
        let (typed, (column, row)) = editor.lay_out(text_area.width.into(), (area.height / 4).into());
        let width = usize::from(area.width - 2);
        let notices = self.notice_rows(width, (area.height / 3).into());

        let heights =
            [notices.len() as u16, typed.len() as u16 + if is_roomy { 2 } else { 0 }, 1].map(Length);
        let [body, notice_area, input, footer] =
            Layout::vertical([Fill(1)].into_iter().chain(heights)).areas(area);
        let [prompt_area, text_area] = columns.areas(input_frame.inner(input));
        frame.render_widget(input_frame, input);
        put(frame, prompt_area, [Span::styled(prompt, ACCENT).into()]);
        put(frame, text_area, typed);
        frame.set_cursor_position((text_area.x + column as u16, text_area.y + row as u16));
        put(frame, padded(notice_area), notices);
        put(frame, padded(footer), [self.footer(width).cut(width)]);

        if self.sheet.is_some() {
            return self.draw_sheet(frame, padded(body));
        }
        if self.stepper.is_some() {
            return self.draw_stepper(frame, padded(body));
        }
        let list_width = match area.width {
            LIST_FROM.. => (area.width / 5).clamp(22, 36),
            _ if self.search.is_some() => area.width,
            _ => 0,
        };
        let side_width = if area.width >= SIDE_FROM { (area.width / 4).min(48) } else { 0 };
        let [list, main, side] =
            Layout::horizontal([Length(list_width), Fill(1), Length(side_width)]).areas(body);
        let list = edged(frame, list, Borders::RIGHT);
        put(frame, list, self.list.rows(list));
        let side = padded(edged(frame, side, Borders::LEFT));
        if let Some(shown) = self.shown().filter(|_| !side.is_empty()) {
            let rows = shown.standing.iter().flat_map(|block| block.lay_out(side.width.into()));
            put(frame, side, clipped(rows, side.height.into()));
        }
        self.draw_discussion(frame, padded(main), is_roomy && side_width == 0);
    }

    fn draw_discussion(&mut self, frame: &mut Frame<'_>, area: Rect, with_votes: bool) {
        let width = usize::from(area.width);
        let (path, shown) = match &self.loaded {
            _ if area.is_empty() => return,
            Some((path, Ok(shown))) => (path, shown),
            Some((_, Err(error))) => return put(frame, area, notice::of_error(error).wrap(width)),
            None if self.list.is_read && self.list.selected.is_none() => {
                return put(frame, area, help::welcome().wrap(width));
            }
            None => return put(frame, area, [Span::styled("Reading…", DIM).into()]),
        };
        let item = &shown.item;
        let state = Styled::new(item.style, format!("  {}", item.status))
            .with(DIM, format!(" · {}", standing::stage(&shown.status)));
        let mut title =
            Styled::new(BOLD, &item.title).cut(width.saturating_sub(state.width()).max(width / 2));
        title.spans.extend(state.spans());
        let mut header = vec![title];
        if with_votes {
            header.extend(standing::at_a_glance(&shown.status, width));
        }
        let rule = area.height >= 8;
        let [top, rest] =
            Layout::vertical([Length(header.len() as u16 + u16::from(rule)), Fill(1)]).areas(area);
        let top = edged(frame, top, if rule { Borders::BOTTOM } else { Borders::NONE });
        put(frame, top, header);

        // The last item is the replies on their way, which change from frame to frame.
        let (recorded, live) =
            (shown.item_count(), self.live.as_ref().filter(|live| live.path.as_ref() == Some(path)));
        self.thread.forget_from(recorded);
        let rows = self.thread.rows(rest, recorded + 1, |item, width| match live {
            _ if item < recorded => shown.lay_out(item, width),
            Some(live) => live.lay_out(width, rest.height.into()),
            None => Vec::new(),
        });
        put(frame, rest, rows);
        if !self.thread.is_at_end() {
            mark_more(frame, rest);
        }
    }

    fn draw_stepper(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let (Some(stepper), Some((_, Ok(shown)))) = (&mut self.stepper, &self.loaded) else { return };
        let rule = area.height >= 8;
        let [top, rest] = Layout::vertical([Length(1 + u16::from(rule)), Fill(1)]).areas(area);
        let top = edged(frame, top, if rule { Borders::BOTTOM } else { Borders::NONE });
        put(frame, top, [stepper.header(&shown.open, &shown.item.title).cut(area.width.into())]);
        put(frame, rest, stepper.rows(rest, &shown.open, &shown.status));
        if !stepper.pane.is_at_end() {
            mark_more(frame, rest);
        }
    }

    fn draw_sheet(&mut self, frame: &mut Frame<'_>, area: Rect) {
        let Some((sheet, pane)) = &mut self.sheet else { return };
        let (own, standing): (Vec<Block>, &[Block]) = match (*sheet, &self.loaded) {
            (Sheet::Help, _) => (help::page(area.width.into()), &[]),
            (Sheet::Ready, Some((_, Ok(shown)))) => (Vec::new(), &shown.before_ready),
            (Sheet::Status | Sheet::Ready, loaded) => {
                let notices =
                    self.notices.iter().flat_map(|notice| [notice.clone().into(), Block::default()]);
                let shown = loaded.as_ref().and_then(|(_, shown)| shown.as_ref().ok());
                (notices.collect(), shown.map_or(&[], |shown| &shown.standing))
            }
        };
        pane.forget_from(0);
        let rows = pane.rows(area, own.len() + standing.len(), |item, width| {
            own.get(item).unwrap_or_else(|| &standing[item - own.len()]).lay_out(width)
        });
        put(frame, area, rows);
        if !pane.is_at_end() {
            mark_more(frame, area);
        }
    }

    fn notice_rows(&self, width: usize, height: usize) -> Vec<Row> {
        if let Some((question, _)) = &self.question {
            return Styled::new(WARNING, question).with(BOLD, " Type yes or no.").wrap(width);
        }
        let notices = self.notices.iter().filter(|_| self.sheet.is_none());
        clipped(notices.flat_map(|notice| notice.wrap(width)), height)
    }
}

fn put(frame: &mut Frame<'_>, area: Rect, rows: impl IntoIterator<Item = Row>) {
    rows.into_iter().zip(area.rows()).for_each(|(row, place)| frame.render_widget(row, place));
}

fn padded(area: Rect) -> Rect {
    area.inner(Margin::new(1, 0))
}

/// Draws a line along one edge, and returns what is left.
fn edged(frame: &mut Frame<'_>, area: Rect, edge: Borders) -> Rect {
    let block = widgets::Block::new().borders(edge).border_style(DIM);
    frame.render_widget(&block, area);
    block.inner(area)
}

/// As many rows as fit. Where there are more, the last says so.
fn clipped(rows: impl Iterator<Item = Row>, height: usize) -> Vec<Row> {
    let mut rows: Vec<Row> = rows.take(height + 1).collect();
    if rows.len() > height && height > 1 {
        rows.truncate(height - 1);
        rows.push(Span::styled("… F2 shows the rest", DIM).into());
    }
    rows.truncate(height);
    rows
}

/// In the margin to the right of the last row, where it covers no text.
fn mark_more(frame: &mut Frame<'_>, area: Rect) {
    if let Some(last) = area.rows().next_back() {
        frame.render_widget(Span::styled("↓", SELECTED), Rect { x: last.right(), width: 1, ..last });
    }
}
