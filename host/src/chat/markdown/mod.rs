//! Turns an answer on a page back into Markdown. In the page, `snapshot` reduces it to plain HTML; here that becomes text.

mod blocks;
mod inline;
mod nested_fences;
mod nodes;
mod pieces;
mod spelling;
mod table;
#[cfg(test)]
mod tests;
mod underscores;

use std::sync::LazyLock;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::{Element, HtmlToMarkdown};

static CONVERTER: LazyLock<HtmlToMarkdown> = LazyLock::new(|| {
    HtmlToMarkdown::builder()
        .add_handler(nodes::BLOCK_TAGS.to_vec(), |handlers: &dyn Handlers, element: &Element| {
            Some(HandlerResult::from(blocks::write(
                blocks::BlockWriter::new(handlers, element),
                element.node,
            )))
        })
        .build()
});

pub fn from_html(html: &str) -> String {
    CONVERTER.convert(html).expect("converting a string does no I/O")
}

/// What the page did not keep of the text that `html` shows, as notes for whoever relies on that text.
pub fn losses(html: &str) -> impl Iterator<Item = String> {
    let notes = [
        ("tabs", "the page draws a tab in code as spaces, so some spaces may stand for tabs"),
        ("tex", "the page keeps no TeX, so the formulas were rebuilt from how they are drawn"),
    ];
    // A quotation mark in the answer's own text is an entity, so the answer cannot imitate this.
    let lost = notes.into_iter().filter(|(kind, _)| html.contains(&format!(" data-lost=\"{kind}\"")));
    lost.map(|(_, note)| note.into())
}

/// Takes off a quotation that holds all of `markdown`, as where a site sets its reasoning in one.
pub fn unquoted(markdown: String) -> String {
    let lines = markdown.lines().map(|line| line.strip_prefix("> ").or_else(|| line.strip_prefix('>')));
    lines.collect::<Option<Vec<_>>>().map(|lines| lines.join("\n")).unwrap_or(markdown)
}
