//! Decides what in a creator's reply is a file, an edit or a question. Whatever is unclear is an error, which makes
//! the role ask again.

use role_kit::question::only_asks;
use role_kit::sections::after_label;
use role_kit::text::{Fences, clip, has_any, sole_code_block};

use crate::blocks::{self, Block, FileName, clean_path, labelled_name, normalised};
use crate::edits::{self, Edit};
use crate::examples;
use crate::file_types::{base_name, is_document, is_markdown, is_patch, is_plain, lacks_tabs, suits};

const MOST_FILES: usize = 1000;
const QUESTION_CHARS: usize = 2000;
const REMARK_BYTES: usize = 600;
/// With no `--out` a draft has this name, whatever it holds.
pub const UNNAMED_DRAFT: &str = "draft.md";
const NO_FILE: &str = "the reply has no file in a code fence";
const UNCLEAR: &str = "it is not clear which code block is which file";
pub const INNER_FENCE: &str =
    "a code fence inside a file closed the one around it; make the outer fence longer";
/// Words with which a model speaks to the user about its work.
const CHATTER: &str = "here is|here's|i've |i have |let me know|hope this|would you like|want me to|feel free|\
    sure,|sure!| i can |certainly|以下是|我已|已为|已经为|希望对|如需|如果需要";

#[derive(Debug, PartialEq)]
pub enum Reply {
    Files {
        files: Vec<File>,
        withdrawn: Vec<String>,
    },
    /// The draft is to stay as it is.
    NoChange,
    Missing(String),
    Question(String),
}

#[derive(Debug, PartialEq)]
pub struct File {
    /// Empty for edits that name no file.
    pub path: String,
    pub content: Content,
    pub is_rewrite: bool,
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Whole(String),
    Edits(Vec<Edit>),
}

/// `target` is the name of the one file to write, or none for a folder.
pub fn parse(reply: &str, target: Option<&str>, is_second_answer: bool) -> Result<Reply, &'static str> {
    let reply = without_outer_fence(reply);
    let (blocks, tail) = blocks::split(reply)?;
    let prose = || blocks.iter().map(|block| block.lead).chain([tail]).flat_map(str::lines);
    if let Some(request) = request_to_user(reply, &blocks) {
        return Ok(request);
    }
    if prose().any(|line| line.replace('\\', "").contains("<<<< SEARCH")) {
        return Err("a search-and-replace block is outside a code fence");
    }
    if let Some(path) = target.filter(|path| is_bare_document(reply, &blocks, path, is_second_answer)) {
        let files = vec![whole_file(path, format!("{}\n", reply.trim()), false)?];
        return Ok(Reply::Files { files, withdrawn: Vec::new() });
    }
    let withdrawn: Vec<String> =
        prose().filter_map(|line| after_label(line, "WITHDRAW")).map(clean_path).collect();
    let files = files_in(&blocks, target)?;
    let mut announced = prose().filter_map(labelled_name);
    if announced.any(|name| !files.iter().any(|file| base_name(&file.path) == base_name(&name.path))) {
        return Err("a file is named but its content is not in a code fence");
    }
    match files.len() {
        0 if withdrawn.is_empty() && reply.replace('\\', "").contains("NO_CHANGE") => Ok(Reply::NoChange),
        0 if withdrawn.is_empty() && blocks.is_empty() && seems_to_ask(reply) => Ok(question(reply)),
        0 if withdrawn.is_empty() => Err(NO_FILE),
        count if count > MOST_FILES => Err("the reply has more than 1,000 files"),
        _ => Ok(Reply::Files { files, withdrawn }),
    }
}

/// Some models put their whole answer, with its labels and fences, into one more fence.
fn without_outer_fence(reply: &str) -> &str {
    let is_answer = |inner: &&str| {
        let mut lines = inner.lines().filter(|line| !line.trim().is_empty());
        let first = lines.next().unwrap_or_default();
        ["QUESTION:", "MISSING_FILE:"].iter().any(|label| first.starts_with(label))
            || (labelled_name(first).is_some() && lines.next().is_some_and(|line| line.starts_with("```")))
    };
    sole_code_block(reply).filter(is_answer).unwrap_or(reply)
}

fn request_to_user(reply: &str, blocks: &[Block]) -> Option<Reply> {
    let opening = blocks.first().map_or(reply, |block| block.lead);
    if opening.trim_start().starts_with("# ") || blocks.iter().any(|block| block.name().is_some()) {
        return None;
    }
    if let Some(name) = opening.lines().find_map(|line| after_label(line, "MISSING_FILE|MISSING\\_FILE")) {
        return Some(Reply::Missing(name.trim_matches('`').into()));
    }
    // A document may have "Question:" in it, so the label counts only in capitals.
    let labelled = opening.find("QUESTION").filter(|_| {
        opening.lines().any(|line| line.contains("QUESTION") && after_label(line, "QUESTION").is_some())
    });
    match labelled {
        Some(start) => {
            Some(question(reply[start + "QUESTION".len()..].trim_start_matches(['*', '`', ':', '：'])))
        }
        None => (only_asks(opening) || asks_with_samples(reply, blocks)).then(|| question(reply)),
    }
}

/// Such as "Which delimiter? For example:" and a line of data.
fn asks_with_samples(reply: &str, blocks: &[Block]) -> bool {
    let Some(first) = blocks.first() else { return false };
    let is_alike = |block: &Block| {
        block.language == first.language && !edits::is_diff(block) && !edits::has_search_marker(&block.text)
    };
    seems_to_ask(first.lead)
        && seems_to_ask(reply)
        && examples::is_called_a_sample(first)
        && blocks.iter().all(is_alike)
}

fn question(text: &str) -> Reply {
    Reply::Question(clip(text.trim(), QUESTION_CHARS))
}

/// "I've created it. Anything else?" asks nothing that the work depends on.
fn seems_to_ask(reply: &str) -> bool {
    let has_question = reply.contains(['?', '？']);
    let claims_work =
        has_any(&normalised(reply), "i've created|i have created|i've written|i've updated|我已|已为");
    has_question && !claims_work && reply.chars().count() <= QUESTION_CHARS
}

/// Whether the reply is itself the document, with no fence around it and no remark to the user.
fn is_bare_document(reply: &str, blocks: &[Block], path: &str, is_second_answer: bool) -> bool {
    let is_wrapper = |block: &Block| {
        block.name().is_some_and(|name| name.is_labelled || base_name(&name.path) == path)
            || ["markdown", "md"].contains(&&*block.language)
            || edits::has_search_marker(&block.text)
            || edits::is_diff(block)
    };
    let has_title = reply.trim_start().starts_with("# ") && !path.ends_with(".txt");
    // A title over one plain block may be the model's heading for the file.
    let is_only_heading =
        matches!(blocks, [block] if is_plain(&block.language) && block.lead.trim().lines().count() == 1);
    // A short remark such as "It is ready." must not become one of the user's files.
    let is_repeated_prose = is_second_answer
        && (path == UNNAMED_DRAFT || reply.len() > REMARK_BYTES)
        && blocks.is_empty()
        && !seems_to_ask(reply)
        && !reply.contains("_CHANGE")
        && !reply.contains("WITHDRAW");
    is_document(path)
        && !may_have_chatter(reply)
        && !blocks.iter().any(is_wrapper)
        && ((has_title && !is_only_heading) || is_repeated_prose)
}

/// Whether the first or last paragraph of an unfenced document could be a remark to the user.
fn may_have_chatter(reply: &str) -> bool {
    let paragraphs: Vec<&str> = reply.trim().split("\n\n").map(str::trim).collect();
    let (first, last) = (paragraphs[0], paragraphs[paragraphs.len() - 1]);
    let is_rule = |line: &str| ["---", "***", "___", "* * *"].iter().any(|rule| line.starts_with(rule));
    let is_opening_remark = !first.starts_with('#')
        && (first.lines().next().is_some_and(|line| line.ends_with([':', '：']))
            || paragraphs.get(1).is_some_and(|next| next.starts_with("# ") || is_rule(next)));
    let is_closing_remark =
        last.ends_with(['?', '？']) || paragraphs.iter().rev().take(2).any(|paragraph| is_rule(paragraph));
    is_opening_remark
        || is_closing_remark
        || [first, last].iter().any(|paragraph| has_any(&normalised(paragraph), CHATTER))
}

fn files_in(blocks: &[Block], target: Option<&str>) -> Result<Vec<File>, &'static str> {
    let mut files: Vec<File> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let (name, text) = name_and_text(block)?;
        // A bare fence inside a document ends it. What was code may then look like the name of the next file.
        let follows_document =
            index > 0 && is_markdown(&blocks[index - 1].language) && block.language.is_empty();
        if follows_document && name.as_ref().is_some_and(|name| !name.is_labelled) {
            return Err(UNCLEAR);
        }
        let path = name.as_ref().map(|name| &*name.path).or(target);
        let is_diff = edits::is_diff(block) && !path.is_some_and(is_patch);
        if is_diff || edits::has_search_marker(text) {
            let edits = if edits::has_search_marker(text) {
                edits::search_and_replace(text)
            } else {
                edits::unified_diff(text)
            };
            let path = name.map(|name| name.path).or_else(|| block.mentioned_path());
            add_edits(&mut files, edits?, path)?;
            continue;
        }
        let file = match (name, target) {
            (Some(name), _) if name.is_labelled || suits(&block.language, &name.path) => {
                whole_file(&name.path, text.into(), name.is_rewrite)?
            }
            (None, Some(path)) if files.is_empty() && is_unnamed_file(block, path, blocks.len()) => {
                whole_file(path, text.into(), false)?
            }
            // After a fence is closed too early, the rest of the document shows as a plain block.
            _ if is_plain(&block.language) && files.last().is_some_and(is_whole_document) => {
                return Err(UNCLEAR);
            }
            _ if examples::can_be_left_out(block, blocks, target) => continue,
            _ => return Err(UNCLEAR),
        };
        if files.iter().any(|other| other.path == file.path) {
            return Err("a file is given twice");
        }
        files.push(file);
    }
    Ok(files)
}

/// The name may also be the first line inside the fence.
fn name_and_text<'a>(block: &'a Block) -> Result<(Option<FileName>, &'a str), &'static str> {
    let is_label = |line: &str| line.starts_with("FILE: ") || line.starts_with("REWRITE: ");
    match block.text.split_once('\n').filter(|(first, _)| is_label(first)) {
        Some((_, rest)) if rest.lines().any(is_label) && !edits::has_search_marker(rest) => Err(UNCLEAR),
        Some((first, rest)) => Ok((labelled_name(first), rest)),
        None => Ok((block.name(), &block.text)),
    }
}

fn is_unnamed_file(block: &Block, path: &str, block_count: usize) -> bool {
    let lead = normalised(block.lead);
    let is_about_another =
        block.mentioned_path().is_some_and(|other| base_name(&other) != path) && block_count > 1;
    // Under several paragraphs or a heading, a block is an example inside an unfenced document.
    let is_inside_document = is_document(path)
        && !["markdown", "md"].contains(&&*block.language)
        && (lead.trim().split("\n\n").count() > 2 || lead.lines().any(|line| line.starts_with('#')));

    let is_any_kind = path == UNNAMED_DRAFT && block_count == 1;
    let is_example = examples::may_be_example(block, path, block_count);
    (suits(&block.language, path) || is_any_kind) && !is_about_another && !is_example && !is_inside_document
}

fn is_whole_document(file: &File) -> bool {
    is_document(&file.path) && matches!(file.content, Content::Whole(_))
}

fn whole_file(path: &str, text: String, is_rewrite: bool) -> Result<File, &'static str> {
    let is_fenced_twice = !is_document(path) || text.starts_with("```markdown") || text.starts_with("```md");
    let text =
        sole_code_block(&text).filter(|_| is_fenced_twice).map(|inner| format!("{inner}\n")).unwrap_or(text);
    let mut fences = Fences::default();
    text.lines().for_each(|line| _ = fences.is_code(line));
    // In code, a fence may also end in the middle of a line, and `~~~` may underline a heading.
    if fences.is_open() && (is_document(path) || text.matches("```").count() % 2 == 1) {
        return Err(INNER_FENCE);
    }
    if !text.trim().is_empty() && lacks_tabs(path, &text) {
        return Err("a file that needs tabs has spaces in their place");
    }
    // These mark a folder, and are often empty.
    let may_be_empty =
        ["__init__.py", "py.typed"].contains(&base_name(path)) || base_name(path).starts_with('.');
    if text.trim().is_empty() && !may_be_empty {
        return Err("a file is empty");
    }
    let text = if text.trim().is_empty() { String::new() } else { text };
    Ok(File { path: path.into(), content: Content::Whole(text), is_rewrite })
}

/// An edit that names no file belongs to the file of the edit before it.
fn add_edits(
    files: &mut Vec<File>,
    edits: Vec<Edit>,
    block_path: Option<String>,
) -> Result<(), &'static str> {
    let previous = files.last().filter(|file| matches!(file.content, Content::Edits(_)));
    let default_path = block_path.or(previous.map(|file| file.path.clone())).unwrap_or_default();
    for mut edit in edits {
        let path = edit.path.take().unwrap_or_else(|| default_path.clone());
        let mut file = match files.iter().position(|file| file.path == path) {
            Some(index) => files.remove(index),
            None => File { path, content: Content::Edits(Vec::new()), is_rewrite: false },
        };
        let Content::Edits(list) = &mut file.content else {
            return Err("a file is given both whole and as edits");
        };
        list.push(edit);
        files.push(file);
    }
    Ok(())
}

#[cfg(test)]
mod tests;
