//! The `htmd` handlers for paragraphs, headings, lists, quotes and code blocks.

use htmd::Element;
use htmd::element_handler::{Context, Handlers};
use htmd::node::Node;

use super::inline::InlineRun;
use super::nodes::{MAX_DEPTH, attribute, children, has_class, is_block, text_of};
use super::spelling::{InlinePlace, backticks};
use super::{nested_fences, table};

/// The Markdown for an element that has one of the block tags.
pub fn write(writer: BlockWriter, node: &Node) -> String {
    match node.tag_name() {
        Some("h1" | "h2" | "h3" | "h4" | "h5" | "h6") => heading(node),
        Some("ul" | "ol") => list(writer, node, false),
        Some("blockquote") => quote(writer, node),
        Some("pre") => code_block(node),
        Some("table") => table::write(node),
        Some("hr") => "---".to_owned(),
        Some("body") => {
            let blocks = blocks(writer, node);
            let texts: Vec<_> = blocks.iter().map(|block| block.text.as_str()).collect();
            nested_fences::rejoin(&texts).unwrap_or_else(|| join(blocks, false))
        }
        _ => flow(writer, node),
    }
}

/// Hands a block back to `htmd`, which calls [`write`] for it.
#[derive(Clone, Copy)]
pub struct BlockWriter<'a> {
    handlers: &'a dyn Handlers,
    context: Context,
}

impl<'a> BlockWriter<'a> {
    pub fn new(handlers: &'a dyn Handlers, element: &Element) -> Self {
        Self { handlers, context: element.context }
    }

    fn write(self, node: &Node) -> String {
        self.handlers.handle(node, self.context).map(|result| result.content).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Text,
    List { ordered: bool, other_marker: bool },
    Fence,
    Other,
}

struct MarkdownBlock {
    kind: BlockKind,
    text: String,
}

fn blocks(writer: BlockWriter, parent: &Node) -> Vec<MarkdownBlock> {
    let too_deep = !is_shallow(parent);
    let mut found = Vec::new();
    let mut run = InlineRun::new(InlinePlace::Paragraph);
    for node in children(parent) {
        let is_formula = has_class(&node, "math-display");
        if too_deep || !(is_formula || node.tag_name().is_some_and(is_block)) {
            run.add(&node);
            continue;
        }
        push(
            &mut found,
            BlockKind::Text,
            std::mem::replace(&mut run, InlineRun::new(InlinePlace::Paragraph)).finish(),
        );
        match node.tag_name() {
            _ if is_formula => {
                push(&mut found, BlockKind::Other, format!("$$\n{}\n$$", text_of(&node).trim()))
            }
            Some(tag @ ("ul" | "ol")) => {
                // Two lists in a row stay two only if their markers differ.
                let ordered = tag == "ol";
                let usual = BlockKind::List { ordered, other_marker: false };
                let other_marker = found.last().is_some_and(|last| last.kind == usual);
                push(
                    &mut found,
                    BlockKind::List { ordered, other_marker },
                    list(writer, &node, other_marker),
                );
            }
            Some("pre") => push(&mut found, BlockKind::Fence, writer.write(&node)),
            _ => push(&mut found, BlockKind::Other, writer.write(&node)),
        }
    }
    push(&mut found, BlockKind::Text, run.finish());
    found
}

fn push(blocks: &mut Vec<MarkdownBlock>, kind: BlockKind, text: String) {
    if !text.is_empty() {
        blocks.push(MarkdownBlock { kind, text });
    }
}

/// In a tight list, a blank line goes only where Markdown needs one.
fn join(blocks: Vec<MarkdownBlock>, tight: bool) -> String {
    let mut joined = String::new();
    let mut previous = None;
    for MarkdownBlock { kind, text } in blocks {
        let follows_directly = match kind {
            BlockKind::List { ordered, .. } => {
                (!ordered || text.starts_with("1."))
                    && text.lines().next().is_some_and(|line| line.contains(' '))
            }
            BlockKind::Fence => true,
            BlockKind::Text => previous == Some(BlockKind::Fence),
            BlockKind::Other => false,
        };
        if let Some(previous) = previous {
            joined.push_str(if tight && follows_directly && previous != BlockKind::Other {
                "\n"
            } else {
                "\n\n"
            });
        }
        joined.push_str(&text);
        previous = Some(kind);
    }
    joined
}

fn flow(writer: BlockWriter, node: &Node) -> String {
    join(blocks(writer, node), false)
}

fn heading(node: &Node) -> String {
    let level = node.tag_name().and_then(|tag| tag[1..].parse().ok()).unwrap_or(1);
    let text = InlineRun::of(node, InlinePlace::Heading);
    if text.is_empty() { text } else { format!("{} {text}", "#".repeat(level)) }
}

fn quote(writer: BlockWriter, node: &Node) -> String {
    let text = flow(writer, node);
    if text.is_empty() { text } else { prefixed(&text, "> ", "> ") }
}

fn list(writer: BlockWriter, node: &Node, other_marker: bool) -> String {
    let ordered = node.tag_name() == Some("ol");
    let start: u64 =
        attribute(node, "start").and_then(|start| start.parse::<u32>().ok()).map_or(1, u64::from);
    let loose = children(node).any(|item| children(&item).any(|child| child.tag_name() == Some("p")));
    let mut items: Vec<Vec<MarkdownBlock>> = Vec::new();
    for child in children(node) {
        if child.tag_name() == Some("li") {
            items.push(blocks(writer, &child));
            continue;
        }
        // Not valid HTML, but some renderers put a sub-list or a code block beside its item.
        let mut stray = InlineRun::new(InlinePlace::Paragraph);
        let text = if child.tag_name().is_some_and(is_block) && is_shallow(node) {
            writer.write(&child)
        } else {
            stray.add(&child);
            stray.finish()
        };
        if items.is_empty() && !text.is_empty() {
            items.push(Vec::new());
        }
        if let Some(item) = items.last_mut() {
            push(item, BlockKind::Other, text);
        }
    }
    let written = items.into_iter().zip(start..).map(|(item, number)| {
        let marker = match (ordered, other_marker) {
            (true, false) => format!("{number}. "),
            (true, true) => format!("{number}) "),
            (false, false) => "- ".to_owned(),
            (false, true) => "* ".to_owned(),
        };
        let mut text = join(item, !loose);
        if text.starts_with("---") && text.lines().next() == Some("---") {
            // After a dash, three more would make the whole item a rule.
            text.replace_range(..3, "___");
        }
        prefixed(&text, &marker, &" ".repeat(marker.len()))
    });
    written.collect::<Vec<_>>().join(if loose { "\n\n" } else { "\n" })
}

fn is_shallow(node: &Node) -> bool {
    std::iter::successors(node.parent(), Node::parent).nth(MAX_DEPTH).is_none()
}

fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let lines = text.split('\n').enumerate().map(|(index, line)| {
        let prefix = if index == 0 { first } else { rest };
        if line.is_empty() { prefix.trim_end().to_owned() } else { format!("{prefix}{line}") }
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn code_block(node: &Node) -> String {
    let code = text_of(node);
    if node.attr("data-verbatim").is_some() {
        return code.trim_start_matches('\n').trim_end().to_owned();
    }
    let classes = children(node).find_map(|child| attribute(&child, "class")).unwrap_or_default();
    let language = classes.split_whitespace().find_map(|class| class.strip_prefix("language-")).unwrap_or("");
    // Only backticks that start a line can close a fence.
    let line_starts = code.lines().map(str::trim_start).filter(|line| line.starts_with("```"));
    let fence = backticks(&line_starts.collect::<Vec<_>>().join("\n"), 3);
    let ending = if code.is_empty() || code.ends_with('\n') { "" } else { "\n" };
    format!("{fence}{}\n{code}{ending}{fence}", language.replace('`', ""))
}
