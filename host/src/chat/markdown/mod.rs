//! Turns an answer on a page back into Markdown. In the page, `snapshot` reduces it to plain HTML; here that becomes text.

mod blocks;
mod inline;
mod spelling;
mod table;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::{Element, HtmlToMarkdown};

/// Elements nested deeper than this give only their text, so that no page can exhaust the stack.
const MAX_DEPTH: usize = 100;

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    blocks::HANDLERS
        .iter()
        .fold(HtmlToMarkdown::builder(), |builder, &(tags, write)| {
            builder.add_handler(tags.to_vec(), move |handlers: &dyn Handlers, element: &Element| {
                Some(HandlerResult::from(write(blocks::Writer::new(handlers, element), element.node)))
            })
        })
        .build()
});

pub fn from_html(html: &str) -> String {
    CONVERTER.convert(html).expect("converting a string does no I/O")
}

/// Takes off a quotation that holds all of `markdown`, as where a site sets its reasoning in one.
pub fn unquoted(markdown: String) -> String {
    let lines = markdown.lines().map(|line| line.strip_prefix("> ").or_else(|| line.strip_prefix('>')));
    lines.collect::<Option<Vec<_>>>().map(|lines| lines.join("\n")).unwrap_or(markdown)
}

fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

fn attribute(node: &Node, name: &str) -> Option<String> {
    node.attr(name).map(|value| value.to_string())
}

fn has_class(node: &Node, class: &str) -> bool {
    node.attr("class").is_some_and(|classes| classes.split_whitespace().any(|found| found == class))
}

/// All the text under `node`, exactly.
fn text_of(node: &Node) -> String {
    let mut text = String::new();
    let mut pending = vec![node.first_child()];
    while let Some(next) = pending.pop() {
        let Some(node) = next else { continue };
        if node.tag_name() == Some("br") {
            text.push('\n');
        } else if node.node_type() == htmd::node::NodeType::Text {
            text.push_str(node.text().as_deref().unwrap_or_default());
        }
        pending.extend([node.next_sibling(), node.first_child()]);
    }
    text
}

/// A run of backticks longer than any in `text`.
fn backticks(text: &str, at_least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
