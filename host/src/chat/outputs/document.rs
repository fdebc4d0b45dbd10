//! A document as a part of the answer, and as a file.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::home::outputs::extension_of;

const PROSE_TYPES: [&str; 3] = ["md", "markdown", "txt"];
/// Other languages go by their extension, or are short enough to serve as one.
const EXTENSIONS: [(&str, &str); 14] = [
    ("", "txt"),
    ("text", "txt"),
    ("plaintext", "txt"),
    ("markdown", "md"),
    ("python", "py"),
    ("javascript", "js"),
    ("typescript", "ts"),
    ("rust", "rs"),
    ("ruby", "rb"),
    ("kotlin", "kt"),
    ("bash", "sh"),
    ("shell", "sh"),
    ("c++", "cpp"),
    ("csharp", "cs"),
];

#[derive(Debug, PartialEq)]
pub struct Document {
    pub title: String,
    pub file_name: String,
    /// What the file holds: Markdown, or code with no fence around it.
    pub text: String,
    /// As it stands in the answer.
    pub markdown: String,
}

impl Document {
    /// From what the page shows. One that is a single code block is a file of code.
    pub fn shown(title: &str, markdown: &str) -> Self {
        let heading =
            markdown.lines().find_map(|line| Some(line.strip_prefix('#')?.trim_matches(['#', ' '])));
        let title = if title.is_empty() { heading.unwrap_or("document") } else { title };
        let (extension, text) = match sole_code_block(markdown) {
            Some((language, code)) => {
                let known = EXTENSIONS.iter().find(|(name, _)| *name == language);
                (known.map_or(language, |(_, extension)| (*extension).into()), code)
            }
            None => ("md".into(), format!("{}\n", markdown.trim_end())),
        };
        let name = title.replace(['/', '\\'], "_");
        // Code in no stated language is of the type that its title gives.
        let is_named =
            extension_of(&name).is_some_and(|own| own.eq_ignore_ascii_case(&extension) || extension == "txt");
        let file_name = if is_named { name } else { format!("{name}.{extension}") };
        let markdown = if extension == "md" { text.trim_end() } else { markdown.trim_end() };
        Self { markdown: titled(title, markdown), title: title.into(), file_name, text }
    }

    pub fn downloaded(title: &str, file_name: String, text: String) -> Self {
        let extension = extension_of(&file_name).unwrap_or_default().to_lowercase();
        let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        let markdown = match PROSE_TYPES.contains(&extension.as_str()) {
            true => text.trim_end().to_owned(),
            false => format!("{fence}{extension}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(&text)),
        };
        Self { markdown: titled(title, &markdown), title: title.into(), file_name, text }
    }
}

/// A heading sets a document off from the text before it.
fn titled(title: &str, markdown: &str) -> String {
    if markdown.starts_with('#') { markdown.into() } else { format!("# {title}\n\n{markdown}") }
}

/// The language and the code.
fn sole_code_block(markdown: &str) -> Option<(String, String)> {
    let mut events = Parser::new(markdown);
    let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = events.next()? else { return None };
    let mut code = String::new();
    loop {
        match events.next()? {
            Event::Text(text) => code += &text,
            Event::End(TagEnd::CodeBlock) => break,
            _ => return None,
        }
    }
    events.next().is_none().then(|| (language.to_lowercase(), code))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_saved_without_its_fence_and_prose_as_markdown() {
        for (title, shown, file_name, text, markdown) in [
            (
                "Tides",
                "```python\n\tx = 1\n```",
                "Tides.py",
                "\tx = 1\n",
                "# Tides\n\n```python\n\tx = 1\n```",
            ),
            ("a/b.sql", "```\nx\n```", "a_b.sql", "x\n", "# a/b.sql\n\n```\nx\n```"),
            (
                "Node.js",
                "Text.\n\n```\nx\n```",
                "Node.js.md",
                "Text.\n\n```\nx\n```\n",
                "# Node.js\n\nText.\n\n```\nx\n```",
            ),
            ("", "## Mills\n\nText.", "Mills.md", "## Mills\n\nText.\n", "## Mills\n\nText."),
            ("Notes", "```markdown\n# A\n```", "Notes.md", "# A\n", "# A"),
        ] {
            let document = Document::shown(title, shown);
            assert_eq!(
                [&*document.file_name, &document.text, &document.markdown],
                [file_name, text, markdown]
            );
        }
    }

    #[test]
    fn a_downloaded_file_gets_a_fence_that_it_cannot_close() {
        let document = Document::downloaded("App", "app.jsx".into(), "const a = '```';\n".into());
        assert_eq!(document.markdown, "# App\n\n````jsx\nconst a = '```';\n````");
    }
}
