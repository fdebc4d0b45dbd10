//! A `<role>.md`: optional front matter, then a reviewer's instructions.

use super::{check_name, one_line};

/// The embedded role that runs every perspective.
pub const RUNNER: &str = "perspective";

#[derive(Clone, Debug, PartialEq)]
pub struct Perspective {
    pub name: String,
    pub description: String,
    pub instructions: String,
}

impl Perspective {
    /// A `name` that is a title, such as `API design`, leaves the role named after its file.
    pub fn parse(stem: &str, text: &str) -> Result<Self, String> {
        let (front, body) = split(text)?;
        let name =
            field(front, "name").map(|name| name.to_lowercase()).filter(|name| check_name(name).is_ok());
        let name = name.unwrap_or_else(|| stem.into());
        check_name(&name)?;
        if body.trim().is_empty() {
            return Err("it has no instructions".into());
        }
        let description = one_line(&field(front, "description").unwrap_or_default(), 300);
        Ok(Self { name, description, instructions: body.trim().into() })
    }
}

fn split(text: &str) -> Result<(&str, &str), String> {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else { return Ok(("", text)) };
    let mut end = opening.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Ok((&text[opening.len()..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    Err("its front matter has no closing ---".into())
}

/// A YAML scalar, which may go on over indented lines.
fn field(front: &str, key: &str) -> Option<String> {
    let mut lines = front.lines();
    let first = lines.find_map(|line| line.strip_prefix(key)?.trim_start().strip_prefix(':'))?.trim();
    let first = if matches!(first, ">" | ">-" | "|" | "|-") { "" } else { first };
    let rest = lines.take_while(|line| line.starts_with(char::is_whitespace)).map(str::trim);
    let value = [first].into_iter().chain(rest).collect::<Vec<_>>().join(" ");
    let value = value.trim();
    let unquoted = ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    Some(unquoted.unwrap_or(value).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn front_matter_is_optional() {
        let plain = Perspective::parse("cost", "Count the money.\n---\nAll of it.\n").unwrap();
        assert_eq!(
            (plain.name.as_str(), plain.instructions.as_str()),
            ("cost", "Count the money.\n---\nAll of it.")
        );

        let text = "---\r\nname: \"A11y\"\r\ndescription: >\r\n  Can all\r\n  use it?\r\n---\r\nLook.\r\n";
        let expected = Perspective {
            name: "a11y".into(),
            description: "Can all use it?".into(),
            instructions: "Look.".into(),
        };
        assert_eq!(Perspective::parse("file", text), Ok(expected));
    }

    #[test]
    fn a_title_leaves_the_name_to_the_file() {
        assert_eq!(Perspective::parse("api", "---\nname: API design\n---\nLook.").unwrap().name, "api");
    }

    #[test]
    fn a_half_written_file_is_refused() {
        assert_eq!(
            Perspective::parse("a", "---\nname: a\n"),
            Err("its front matter has no closing ---".into())
        );
        assert_eq!(Perspective::parse("a", "---\nname: a\n---\n"), Err("it has no instructions".into()));
    }
}
