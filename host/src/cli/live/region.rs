//! Rows below the ordinary output that can be redrawn, and that leave nothing behind.
//!
//! The cursor rests at their start, so erasing them needs no count of rows, which a resize would spoil. They are joined
//! as one wrapped line, since some terminals otherwise lose the cursor's place when the window narrows.

use std::io::{self, Write};

use crossterm::cursor::{MoveRight, MoveUp};
use crossterm::queue;
use crossterm::style::{Attribute, Print, SetAttribute, SetForegroundColor};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, DisableLineWrap, EnableLineWrap, EndSynchronizedUpdate,
};
use parking_lot::Mutex;
use ratatui::backend::IntoCrossterm;
use ratatui::style::Modifier;
use ratatui::text::Line;

use crate::platform;

/// Further than any window is wide. The cursor stops at the edge.
const TO_THE_EDGE: u16 = 9999;

static SHOWN: Mutex<Vec<Line<'static>>> = Mutex::new(Vec::new());

/// The columns and rows that may be drawn. The last column joins the rows, and a row stays for the line above them.
pub fn size() -> (usize, usize) {
    let (rows, columns) = console::Term::stderr().size();
    (usize::from(columns).saturating_sub(1), usize::from(rows).saturating_sub(1).max(1))
}

/// All other output must call this first. The rows come back when they are next drawn.
pub fn erase() {
    draw(Vec::new());
}

pub fn draw(rows: Vec<Line<'static>>) {
    let mut shown = SHOWN.lock();
    if *shown == rows {
        return;
    }
    if !platform::is_in_foreground() {
        return shown.clear();
    }
    let _ = frame(&shown, &rows).and_then(|frame| io::stderr().write_all(&frame));
    *shown = rows;
}

fn frame(shown: &[Line], rows: &[Line]) -> io::Result<Vec<u8>> {
    let mut frame = Vec::new();
    queue!(frame, BeginSynchronizedUpdate, Print('\r'))?;
    match (shown, rows) {
        // Most often only the spinner has turned.
        ([old, old_rest @ ..], [new, rest @ ..]) if old.width() <= new.width() && old_rest == rest => {
            write_row(&mut frame, new)?;
        }
        _ => write_all_rows(&mut frame, rows)?,
    }
    queue!(frame, Print('\r'), EndSynchronizedUpdate)?;
    Ok(frame)
}

fn write_all_rows(frame: &mut Vec<u8>, rows: &[Line]) -> io::Result<()> {
    queue!(frame, Clear(ClearType::FromCursorDown))?;
    let Some((first, rest)) = rows.split_first() else { return Ok(()) };
    write_row(frame, first)?;
    for row in rest {
        // One space fills the last column, and the other wraps.
        queue!(frame, MoveRight(TO_THE_EDGE), Print("  \r"))?;
        write_row(frame, row)?;
    }
    if !rest.is_empty() {
        queue!(frame, MoveUp(rest.len() as u16))?;
    }
    Ok(())
}

/// A terminal may think a character wider than we do, so a row is not allowed to wrap by itself.
fn write_row(frame: &mut Vec<u8>, row: &Line) -> io::Result<()> {
    const ATTRIBUTES: [(Modifier, Attribute); 3] = [
        (Modifier::BOLD, Attribute::Bold),
        (Modifier::DIM, Attribute::Dim),
        (Modifier::ITALIC, Attribute::Italic),
    ];
    queue!(frame, DisableLineWrap)?;
    for span in &row.spans {
        if let Some(color) = span.style.fg {
            queue!(frame, SetForegroundColor(color.into_crossterm()))?;
        }
        for (_, attribute) in ATTRIBUTES.iter().filter(|(style, _)| span.style.add_modifier.contains(*style))
        {
            queue!(frame, SetAttribute(*attribute))?;
        }
        queue!(frame, Print(&span.content), SetAttribute(Attribute::Reset))?;
    }
    queue!(frame, EnableLineWrap)
}
