//! Puts back the underscores of a name such as `__init__`, which a page shows as a word in bold.

use super::pieces::{Mark, Piece};

/// Names of this kind that are no English word, and so are not meant as bold wherever they stand.
const WELL_KNOWN: [&str; 6] = ["init", "post_init", "repr", "getattr", "getitem", "pycache"];

/// Whether `text` could stand between the underscores of such a name.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// A site may wrap one bold word twice, so bold within bold that adds no text is a name only if it is well known.
pub fn is_name_within(text: &str, outer: &str) -> bool {
    is_name(text) && (text != outer || WELL_KNOWN.contains(&text))
}

/// Marks each bold word that is a part of a path or of code.
pub fn restore(pieces: &mut [Piece]) {
    for at in 0..pieces.len() {
        let [Piece::Open(Mark::Strong), Piece::Text(name), Piece::Close(Mark::Strong), ..] = &pieces[at..]
        else {
            continue;
        };
        let text_at = |index: Option<usize>| match index.and_then(|index| pieces.get(index)) {
            Some(Piece::Text(text)) => text.as_str(),
            _ => "",
        };
        let before = text_at(at.checked_sub(1)).rsplit(' ').next().unwrap_or_default();
        let after = text_at(Some(at + 3)).split(' ').next().unwrap_or_default();
        // As in `**yes**/**no**`.
        let is_one_of_two =
            text_at(Some(at + 3)) == "/" && pieces.get(at + 4) == Some(&Piece::Open(Mark::Strong));
        if is_name(name) && !is_one_of_two && is_code(before, name, after) {
            pieces[at] = Piece::Open(Mark::Underscores);
            pieces[at + 2] = Piece::Close(Mark::Underscores);
        }
    }
}

/// `before` and `after` are the rest of the word around `name`.
fn is_code(before: &str, name: &str, after: &str) -> bool {
    let is_word = |letter: char| letter.is_ascii_alphanumeric();
    if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
        return false;
    }
    let has_extension = |text: &str| text.split('.').skip(1).any(|part| part.starts_with(is_word));
    let in_path = (before.ends_with('/') || after.starts_with('/'))
        && (after == "/"
            || has_extension(after)
            || before.matches('/').count() + after.matches('/').count() > 1);
    let is_member = before.strip_suffix('.').is_some_and(|owner| owner.ends_with(is_word));
    let is_called = after.starts_with("(self") || after.starts_with("()");
    let is_file = after.starts_with('.') && has_extension(after);
    in_path || is_member || is_called || is_file || WELL_KNOWN.contains(&name)
}
