//! Takes the files out of a creator's reply.

use role_kit::sections::after_label;
use role_kit::text::{Fences, is_decoration, unescape, without_leader};

const FILE_LABEL: &str = "FILE|File name|Filename|Path|文件|文件名";
/// Prose longer than this around a code block is part of the document.
const CHATTER_BYTES: usize = 400;
const FILES: usize = 1000;

struct Block<'a> {
    /// The prose since the block before.
    lead: &'a str,
    language: &'a str,
    text: &'a str,
}

/// The code blocks of a reply, and the prose after the last.
fn blocks(reply: &str) -> Result<(Vec<Block<'_>>, &str), &'static str> {
    let mut blocks = Vec::new();
    let mut fences = Fences::default();
    let (mut prose_start, mut fence_start, mut text_start, mut end) = (0, 0, 0, 0);
    for line in reply.split_inclusive('\n') {
        let (start, was_open) = (end, fences.is_open());
        end += line.len();
        fences.is_code(line);
        if !was_open && fences.is_open() {
            (fence_start, text_start) = (start, end);
        } else if was_open && !fences.is_open() {
            let language = reply[fence_start..text_start].trim().trim_start_matches(['`', '~']);
            blocks.push(Block {
                lead: &reply[prose_start..fence_start],
                language,
                text: &reply[text_start..start],
            });
            prose_start = end;
        }
    }
    if fences.is_open() {
        Err("the reply is cut off inside a code block")
    } else {
        Ok((blocks, &reply[prose_start..]))
    }
}

/// The content of the one file `name`: its code block, or else the whole reply.
pub fn file(reply: &str, name: &str) -> Result<String, &'static str> {
    let is_prose = name
        .rsplit_once('.')
        .map_or(name.is_empty(), |(_, extension)| ["md", "markdown", "txt"].contains(&extension));
    let (blocks, tail) = blocks(reply)?;
    let text = match blocks.as_slice() {
        [block] if !is_prose || wraps_document(block, tail) => block.text.to_owned(),
        [_, _, ..] if !is_prose => return Err("the reply has several code blocks for one file"),
        _ => format!("{}\n", reply.trim()),
    };
    if text.trim().is_empty() { Err("the result is empty") } else { Ok(text) }
}

/// Whether the block is the document, and not an example inside one.
fn wraps_document(block: &Block, tail: &str) -> bool {
    let around = [block.lead.trim(), tail.trim()].join("\n");
    let has_heading = around.lines().any(|line| line.starts_with('#'));
    let says_so =
        ["markdown", "md"].contains(&block.language) || after_label(block.lead.trim(), FILE_LABEL).is_some();
    let outweighs =
        ["", "text", "txt", "plaintext"].contains(&block.language) && block.text.len() > around.len();
    around.trim().is_empty() || (around.len() < CHATTER_BYTES && !has_heading && (says_so || outweighs))
}

/// Each code block that has a file name on the line before it.
pub fn files(reply: &str) -> Result<Vec<(String, String)>, &'static str> {
    let (blocks, tail) = blocks(reply)?;
    let named =
        |block: &Block| Some((name_in(block.lead.trim_end().lines().last()?)?, block.text.to_owned()));
    let files: Vec<_> = blocks.iter().filter_map(named).collect();
    let prose = blocks.iter().map(|block| block.lead).chain([tail]).flat_map(str::lines);
    let announced = prose.filter(|line| after_label(line, FILE_LABEL).is_some()).count();
    match files.len() {
        0 => Err("the reply names no files"),
        count if count > FILES => Err("the reply has more than 1,000 files"),
        count if count < announced => Err("a file is named but its content is not in a code fence"),
        _ => Ok(files),
    }
}

fn name_in(line: &str) -> Option<String> {
    let labelled = after_label(line, FILE_LABEL);
    // An underscore may be part of the name, as in `__init__.py`.
    let is_dress =
        |letter: char| (is_decoration(letter) && !"_\\".contains(letter)) || ":：".contains(letter);
    let written = labelled.unwrap_or(without_leader(line));
    let name = if written.contains('`') { written.to_owned() } else { unescape(written) };
    let name = name.trim_matches(is_dress).replace("**", "__");
    let looks_like_one = name.contains(['.', '/']) && !name.ends_with(['.', '。']) && !name.contains(' ');
    (!name.is_empty() && (labelled.is_some() || looks_like_one)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_file_loses_the_chatter_around_it() {
        let small_model = include_str!("../../../../tests/fixtures/small-model/creator.txt");
        assert_eq!(file(small_model, "add.py").unwrap(), "def add(a, b):\n    return a + b\n");
        assert_eq!(file("Here you go:\n```python\nx = 1\n```\nEnjoy!", "a.py").unwrap(), "x = 1\n");
        assert_eq!(
            file("Sure.\n````markdown\n# T\n```\nx\n```\n````", "a.md").unwrap(),
            "# T\n```\nx\n```\n"
        );
    }

    #[test]
    fn a_document_keeps_its_examples() {
        let document = "# Install\n\n```sh\nmake install\n```\n";
        assert_eq!(file(document, "a.md").unwrap(), document);
    }

    #[test]
    fn a_cut_off_or_unclear_reply_is_no_draft() {
        assert!(file("```\nx = ", "a.py").is_err());
        assert!(file("```\na\n```\nor\n```\nb\n```", "a.py").is_err());
        assert!(files("Just prose.").is_err());
        assert!(files("FILE: a.txt\n```\na\n```\nFILE: b.txt\nb").is_err());
    }

    #[test]
    fn files_are_named_in_several_ways() {
        let reply = "FILE: src/my\\_lib.rs\n```\na\n```\n### `b.txt`\n\n```\nb\n```\nRun it so:\n```\nc\n```\n**文件：** ../c\n```\n```";
        let names: Vec<String> = files(reply).unwrap().into_iter().map(|(name, _)| name).collect();
        assert_eq!(names, ["src/my_lib.rs", "b.txt", "../c"]);
    }
}
