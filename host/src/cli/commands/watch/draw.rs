//! Draws `watch`: the run, its steps, the answers side by side, and the keys. A small window loses the steps first.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::board::{Board, Pane};
use super::keys;
use crate::cli::live::{one_row, spinner};
use crate::model::{RunState, RunView, StepState};

/// A narrower pane is hard to read. Three fit in 100 columns.
const NARROWEST_PANE: u16 = 32;
/// More answers than this cannot be followed at once.
const MOST_PANES: u16 = 4;
/// In a lower window, the list of steps would leave no room for their text.
const LOWEST_WITH_STEPS: u16 = 10;
/// A pane that is lower has no room for a title and a frame.
const LOWEST_WITH_FRAME: u16 = 4;

pub fn board(frame: &mut Frame, board: &mut Board) {
    let Rect { width, height, .. } = frame.area();
    let lists_steps = !board.is_open && height >= LOWEST_WITH_STEPS;
    let step_rows = if lists_steps { board.panes.len().min((height / 3).into()) as u16 } else { 0 };
    let (header_rows, footer_rows) = (u16::from(height > 2), u16::from(height > 1 || board.asks_to_stop));
    let [header, steps, panes, footer] = frame.area().layout(&Layout::vertical([
        Constraint::Length(header_rows),
        Constraint::Length(step_rows),
        Constraint::Fill(1),
        Constraint::Length(footer_rows),
    ]));
    frame.render_widget(one_row(&headline(&board.run), width.into()).bold(), header);
    frame.render_widget(Paragraph::new(step_list(board, steps)), steps);
    board.columns = (width / NARROWEST_PANE).clamp(1, MOST_PANES).into();
    side_by_side(frame, board, panes);
    frame.render_widget(footer_row(board, width.into()), footer);
}

fn headline(RunView { number, kind, state, stuck, title, .. }: &RunView) -> String {
    let state = match state {
        RunState::Cancelled => "stopped".into(),
        RunState::Waiting => "waiting for you".into(),
        _ => state.to_string(),
    };
    format!("Run {number} ({kind}) · {state}{} · {title}", if *stuck { ", and stuck" } else { "" })
}

fn footer_row(board: &Board, width: usize) -> Span<'static> {
    match &board.remark {
        _ if board.asks_to_stop => keys::help(board, width).yellow().bold(),
        Some(remark) => one_row(&format!("q leave · {remark}"), width).yellow(),
        None => keys::help(board, width).dim(),
    }
}

fn state_mark(board: &Board, state: StepState) -> Span<'static> {
    match state {
        StepState::Pending => "·".dim(),
        StepState::Running => spinner(board.opened_at.elapsed()).cyan(),
        StepState::Done => "✓".green(),
        StepState::Failed => "✗".red(),
        StepState::Cancelled => "■".yellow(),
    }
}

/// As many steps as fit, around the selected one.
fn step_list(board: &Board, area: Rect) -> Vec<Line<'static>> {
    let (selected, rows, width) = (board.selected(), usize::from(area.height), usize::from(area.width));
    let first = selected.saturating_sub(rows / 2).min(board.panes.len().saturating_sub(rows));
    let listed = || board.panes.iter().enumerate().skip(first).take(rows);
    let name = |id: &str, pane: &Pane| one_row(&title(id, pane), width / 2);
    let name_width = listed().map(|(_, (id, pane))| name(id, pane).width()).max().unwrap_or(0);
    let lines = listed().map(|(index, (id, pane))| {
        let (pointer, style) =
            if index == selected { ("› ", Style::new().bold()) } else { ("  ", Style::new()) };
        let name = name(id, pane);
        let name = format!(" {name}{}  ", " ".repeat(name_width - name.width()));
        let mut line =
            Line::from_iter([pointer.cyan(), state_mark(board, pane.state), Span::styled(name, style)]);
        let status =
            if pane.status.is_empty() && pane.state == StepState::Running { "running" } else { &pane.status };
        line.push_span(one_row(status, width.saturating_sub(line.width())).dim());
        line
    });
    lines.collect()
}

fn title(id: &str, pane: &Pane) -> String {
    match pane.provider.as_deref().filter(|provider| !id.starts_with(provider)) {
        Some(provider) => format!("{id} · {provider}"),
        None => id.into(),
    }
}

fn side_by_side(frame: &mut Frame, board: &mut Board, area: Rect) {
    let (selected, shown) = (board.selected(), board.in_view());
    let areas = Layout::horizontal(shown.iter().map(|_| Constraint::Fill(1))).split(area);
    for (index, area) in shown.iter().zip(areas.iter()) {
        let mark = state_mark(board, board.panes[*index].state);
        let Some((id, pane)) = board.panes.get_index_mut(*index) else { continue };
        let title = one_row(&title(id, pane), usize::from(area.width).saturating_sub(6));
        let title = Line::from_iter([" ".into(), mark, format!(" {title} ").into()]);
        let border = if *index == selected { Style::new().cyan() } else { Style::new().dim() };
        let framed = Block::bordered().border_style(border).title(title);
        let block = match shown.len() {
            _ if area.height < LOWEST_WITH_FRAME => Block::new().padding(Padding::right(1)),
            // With no sides, its text can be selected and copied.
            1 => framed.borders(Borders::TOP | Borders::BOTTOM),
            _ => framed.padding(Padding::horizontal(1)),
        };
        text(frame, pane, block, *area);
    }
}

fn text(frame: &mut Frame, pane: &mut Pane, mut block: Block, area: Rect) {
    let inner = block.inner(area);
    let rows = pane.text.rows(inner.width.into());
    pane.height = inner.height.into();
    pane.last_top = rows.len().saturating_sub(pane.height);
    let top = pane.top.map_or(pane.last_top, |top| top.min(pane.last_top));
    let mut shown = Vec::from_iter(rows[top..].iter().take(pane.height).cloned());
    if area.height >= LOWEST_WITH_FRAME && pane.last_top > 0 {
        let place = format!(" {}–{} of {} ", top + 1, top + shown.len(), rows.len());
        block = block.title_bottom(Line::from(place).right_aligned());
    }
    if shown.is_empty() {
        shown.push(one_row(&pane.status, inner.width.into()).dim().into());
    }
    frame.render_widget(Paragraph::new(shown).block(block), area);
}
