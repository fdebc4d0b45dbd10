//! Splits a reply into code blocks and prose, and finds the file names in the prose.

use role_kit::sections::after_label;
use role_kit::text::{Fences, is_decoration, sentences, unescape, without_leader};

use crate::file_types::is_markdown;

const FILE_LABEL: &str = "FILE|File name|Filename|New file|Path|文件|文件名|新文件";
const REWRITE_LABEL: &str = "REWRITE";

pub struct Block<'a> {
    /// The prose between the block before and this one.
    pub lead: &'a str,
    /// In lower case.
    pub language: String,
    pub text: String,
}

/// Follows code fences as a model means them. It often puts a Markdown document in a fence that is no longer than
/// those inside, where a renderer takes the end of the first inner block for the end of the document.
#[derive(Default)]
struct NestedFences {
    outer: Fences,
    inner: Fences,
    /// The outer fence's backticks, if it holds a document.
    around_document: Option<String>,
}

impl NestedFences {
    fn follow(&mut self, line: &str) {
        let line = line.trim();
        let info = line.trim_start_matches('`');
        let opens_inner =
            self.around_document.as_ref().is_some_and(|fence| line.starts_with(fence) && !info.is_empty());
        if self.inner.is_open() || opens_inner {
            self.inner.is_code(line);
            return;
        }
        let was_open = self.outer.is_open();
        self.outer.is_code(line);
        // An edit may hold the start of a block without its end.
        if !self.outer.is_open() || crate::edits::has_search_marker(line) {
            self.around_document = None;
        } else if !was_open && is_markdown(&info.trim().to_lowercase()) {
            self.around_document = Some(line[..line.len() - info.len()].to_owned());
        }
    }

    fn is_open(&self) -> bool {
        self.outer.is_open()
    }
}

pub struct FileName {
    pub path: String,
    pub is_rewrite: bool,
    /// It follows a label such as `FILE:`, and so is certain to be a name.
    pub is_labelled: bool,
}

/// The code blocks of a reply, and the prose after the last.
pub fn split(reply: &str) -> Result<(Vec<Block<'_>>, &str), &'static str> {
    let mut blocks = Vec::new();
    let mut fences = NestedFences::default();
    let (mut prose_start, mut fence_start, mut text_start, mut end) = (0, 0, 0, 0);
    for line in reply.split_inclusive('\n') {
        let (start, was_open) = (end, fences.is_open());
        end += line.len();
        fences.follow(line);
        if !was_open && fences.is_open() {
            (fence_start, text_start) = (start, end);
        } else if was_open && !fences.is_open() {
            let fence = &reply[fence_start..text_start];
            let info = fence.trim().trim_start_matches(['`', '~']);
            blocks.push(Block {
                lead: &reply[prose_start..fence_start],
                language: info.split_whitespace().next().unwrap_or_default().to_lowercase(),
                text: dedent(&reply[text_start..start], indentation(fence)),
            });
            prose_start = end;
        }
    }
    if fences.is_open() {
        return Err("the reply is cut off inside a code block");
    }
    Ok((blocks, &reply[prose_start..]))
}

pub fn normalised(text: &str) -> String {
    text.to_lowercase().replace('’', "'")
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// A block in a list item is indented as far as its fence is.
fn dedent(text: &str, spaces: usize) -> String {
    text.split_inclusive('\n').map(|line| &line[indentation(line).min(spaces)..]).collect()
}

impl Block<'_> {
    /// The last labelled name in the lead, or else a name that is alone on the line before the block.
    pub fn name(&self) -> Option<FileName> {
        let mut lines = self.lead.trim_end().lines().rev();
        lines.clone().find_map(labelled_name).or_else(|| bare_name(lines.next()?))
    }

    /// The last sentence before the block, in lower case.
    pub fn introduction(&self) -> String {
        let line = self.lead.trim_end().lines().last().unwrap_or_default();
        normalised(sentences(line).last().unwrap_or(&""))
    }

    /// The one path in a sentence such as "Then, in `src/app.py`:".
    pub fn mentioned_path(&self) -> Option<String> {
        let sentence = self.lead.trim_end().lines().last()?;
        let mut paths =
            sentence.split('`').skip(1).step_by(2).filter(|span| crate::file_types::is_path(span));
        paths.next().filter(|_| paths.next().is_none()).map(str::to_owned)
    }
}

pub fn labelled_name(line: &str) -> Option<FileName> {
    let rewritten = after_label(line, REWRITE_LABEL);
    let path = clean_path(rewritten.or_else(|| after_label(line, FILE_LABEL))?);
    // Such as "Rewrite: the loop is now shorter."
    let is_sentence =
        path.ends_with('。') || (path.contains(' ') && (path.ends_with('.') || !path.contains(['.', '/'])));
    (!path.is_empty() && !is_sentence).then(|| FileName {
        path,
        is_rewrite: rewritten.is_some(),
        is_labelled: true,
    })
}

pub fn bare_name(line: &str) -> Option<FileName> {
    let path = clean_path(without_leader(without_leader(line)));
    let is_dotted =
        path.contains(['.', '/']) && !path.ends_with(['.', '。']) && !path.contains([' ', '`', '(', '，']);
    (is_dotted || crate::file_types::is_path(&path)).then_some(FileName {
        path,
        is_rewrite: false,
        is_labelled: false,
    })
}

/// Drops Markdown around a path, and a remark after it such as "(new)".
pub fn clean_path(written: &str) -> String {
    let remark = written.rfind(" (").or_else(|| written.rfind('（'));
    let ends_in_remark = written.trim_end_matches(['*', ':', '：', ' ']).ends_with([')', '）']);
    let written = remark.filter(|_| ends_in_remark).map_or(written, |start| &written[..start]);
    let path = if written.contains('`') { written.to_owned() } else { unescape(written) };
    let is_markup =
        |letter: char| (is_decoration(letter) && !"_\\[]".contains(letter)) || ":：".contains(letter);
    let parts: Vec<String> = path.trim_matches(is_markup).split('/').map(with_underscores).collect();
    parts.join("/")
}

/// A page shows `__tests__` in bold, which comes back between asterisks. At either end of a path, one pair of them has
/// been dropped as markup.
fn with_underscores(name: &str) -> String {
    match name.split("**").collect::<Vec<_>>()[..] {
        ["", word] => format!("__{word}__"),
        [word, rest] => format!("__{word}__{rest}"),
        _ => name.replace("**", "__"),
    }
}
