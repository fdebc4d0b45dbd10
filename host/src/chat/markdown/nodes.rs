//! Reads the parsed HTML.

use htmd::node::Node;

/// Elements nested deeper than this give only their text, so that no page can exhaust the stack.
pub const MAX_DEPTH: usize = 100;

pub const BLOCK_TAGS: &[&str] = &[
    "body",
    "div",
    "p",
    "section",
    "article",
    "figure",
    "details",
    "summary",
    "dl",
    "dt",
    "dd",
    "li",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "ul",
    "ol",
    "blockquote",
    "pre",
    "table",
    "hr",
];

pub fn is_block(tag: &str) -> bool {
    BLOCK_TAGS.contains(&tag)
}

pub fn children<'a>(node: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
    std::iter::successors(node.first_child(), Node::next_sibling)
}

pub fn attribute(node: &Node, name: &str) -> Option<String> {
    node.attr(name).map(|value| value.to_string())
}

pub fn has_class(node: &Node, class: &str) -> bool {
    node.attr("class").is_some_and(|classes| classes.split_whitespace().any(|found| found == class))
}

/// All the text under `node`, exactly.
pub fn text_of(node: &Node) -> String {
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
