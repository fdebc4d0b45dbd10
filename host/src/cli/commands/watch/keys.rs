//! What each key does in `watch`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::board::Board;

/// What a key asks for beyond the screen.
pub enum Action {
    Leave,
    Stop,
}

pub fn press(board: &mut Board, key: KeyEvent) -> Option<Action> {
    use KeyCode::{BackTab, Char, Down, End, Enter, Esc, Home, Left, PageDown, PageUp, Right, Tab, Up};
    if key.modifiers.contains(KeyModifiers::CONTROL) {
        return matches!(key.code, Char('c' | 'd')).then_some(Action::Leave);
    }
    if std::mem::take(&mut board.asks_to_stop) {
        let is_confirmed = matches!(key.code, Char('y' | 'Y'));
        board.remark = is_confirmed.then(|| "Stopping…".into());
        return is_confirmed.then_some(Action::Stop);
    }
    board.remark = None;
    let (selected, count) = (board.selected(), board.panes.len().max(1));
    let scrolls = board.is_open || count == 1;
    match key.code {
        Char('q' | 'Q') => return Some(Action::Leave),
        Char('s' | 'S') => board.asks_to_stop = board.run.state.is_unfinished(),
        Enter => {
            board.select(selected);
            board.is_open = !board.is_open;
        }
        Esc => board.is_open = false,
        Up | Char('k') if scrolls => board.scroll(|_| -1),
        Down | Char('j') if scrolls => board.scroll(|_| 1),
        Up | Left | BackTab | Char('k' | 'h') => board.select((selected + count - 1) % count),
        Down | Right | Tab | Char('j' | 'l') => board.select((selected + 1) % count),
        PageUp | Char('b') => board.scroll(|height| -height),
        PageDown | Char(' ') => board.scroll(|height| height),
        Home | Char('g') => board.scroll(|_| isize::MIN),
        End | Char('G') => board.scroll(|_| isize::MAX),
        _ => {}
    }
    None
}

/// The longest list of keys that fits.
pub fn help(board: &Board, width: usize) -> String {
    if board.asks_to_stop {
        let question = format!("Stop run {}? y stops it, any other key does not", board.run.number);
        return if question.len() <= width { question } else { "Stop? y/n".into() };
    }
    let moves = match board.is_open {
        true => ["Esc back", "↑↓ scroll", "←→ other steps"],
        false => ["Enter open", "↑↓ choose", "PgUp PgDn scroll"],
    };
    let stop = board.run.state.is_unfinished().then_some("s stop");
    let mut keys = Vec::from_iter(["q leave"].into_iter().chain(stop).chain(moves));
    while keys.len() > 1 && keys.join(" · ").chars().count() > width {
        keys.pop();
    }
    keys.join(" · ")
}
