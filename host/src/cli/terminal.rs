//! The only way out to standard output and error. Text from a model cannot drive the terminal, and a reader that
//! has gone away is no error.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};

use parking_lot::Mutex;
use serde::Serialize;

use super::live::region;
use crate::model::UserError;

/// The first write to standard output that failed.
static FAILED_WRITE: Mutex<Option<io::Error>> = Mutex::new(None);

fn is_control(character: char) -> bool {
    character.is_control() && !matches!(character, '\n' | '\t')
}

/// Also the marks that reorder the text after them, which can make a command look like another.
fn is_dangerous(character: char) -> bool {
    is_control(character) || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows each control character as its picture, such as ␛.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    escape(text, is_dangerous)
}

/// The same for a file, which may be printed later. Right-to-left text keeps its marks of direction.
pub fn escape_for_file(text: &str) -> Cow<'_, str> {
    escape(text, is_control)
}

fn escape(text: &str, is_dangerous: fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(is_dangerous) {
        return text.into();
    }
    let picture = |character: char| match character {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(character)),
        '\x7f' => Some('␡'),
        _ => None,
    };
    let shown = |character| match is_dangerous(character) {
        true => picture(character).unwrap_or(char::REPLACEMENT_CHARACTER),
        false => character,
    };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}

fn write_lines(mut output: impl Write + IsTerminal, text: &str) -> io::Result<()> {
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let text = if output.is_terminal() { escape_controls(text) } else { escape_for_file(text) };
    region::erase();
    output.write_all(format!("{text}{ending}").as_bytes())?;
    output.flush()
}

/// Takes the result of a write to standard output.
pub fn remember_failure(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        FAILED_WRITE.lock().get_or_insert(error);
    }
}

/// Says so, and gives true, if some of the output was lost.
pub fn report_failed_write() -> bool {
    let Some(error) = FAILED_WRITE.lock().take() else { return false };
    let hint = "what was written is incomplete; make room, then `tabcouncil show RUN` prints a run again without sending";
    print_error(&UserError::usage(format!("cannot write to standard output: {error}"), hint), false);
    true
}

/// A result, on standard output.
pub fn print(text: &str) {
    remember_failure(write_lines(io::stdout().lock(), text));
}

/// A result that another program must get byte for byte. A terminal still gets it as harmless text.
pub fn print_bytes(bytes: &[u8]) {
    let mut output = io::stdout().lock();
    match output.is_terminal() {
        true => print(&String::from_utf8_lossy(bytes)),
        false => remember_failure(output.write_all(bytes).and_then(|()| output.flush())),
    }
}

/// Progress or a remark, on standard error.
pub fn say(text: &str) {
    let _ = write_lines(io::stderr().lock(), text);
}

pub fn print_json(value: &impl Serialize) {
    print(&json_text(value));
}

pub fn print_unparsed_json(json: String) {
    print(&fully_escaped(json));
}

fn json_text(value: &impl Serialize) -> String {
    fully_escaped(serde_json::to_string(value).expect("what we print is plain data"))
}

/// JSON itself escapes only the first 32 control characters.
fn fully_escaped(mut json: String) -> String {
    while let Some(character) = json.chars().find(|character| is_dangerous(*character)) {
        json = json.replace(character, &format!("\\u{:04x}", u32::from(character)));
    }
    json
}

pub fn print_error(error: &UserError, as_json: bool) {
    if as_json {
        return print_json(&serde_json::json!({ "error": error }));
    }
    let label = |text| console::style(text).for_stderr().bold();
    let (message, hint) = (escape_controls(&error.message), escape_controls(&error.hint));
    let _ = writeln!(io::stderr(), "{} {message}\n{} {hint}", label("error:").red(), label("hint:"));
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b]52;c;aGk=\x07\u{9b}2J\rb\u{202e}\x7f\r\n\tc";

    #[test]
    fn control_characters_are_shown_and_not_obeyed() {
        assert_eq!(escape_controls(HOSTILE), "a␛]52;c;aGk=␇\u{fffd}2J␍b\u{fffd}␡\n\tc");
    }

    #[test]
    fn json_keeps_them_exactly_but_escaped() {
        let json = json_text(&HOSTILE);
        assert!(!json.contains(char::is_control));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), HOSTILE);
    }
}
