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

/// Something of the model's text that a page does not keep. The names are what a role is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Loss {
    Tabs,
    Tex,
    Fences,
}

impl Loss {
    /// `markdown` is what `html` was turned into.
    pub fn find(html: &str, markdown: &str) -> Vec<Self> {
        // The page script marks what it could not read. An answer cannot, since its quotation marks are entities.
        let is_marked = |loss: &Self| html.contains(&format!(" data-lost=\"{loss}\""));
        let marked = [Self::Tabs, Self::Tex].into_iter().filter(is_marked);
        let was_rejoined = nested_fences::was_rejoined(markdown) && !html.contains("<pre data-verbatim>");
        marked.chain(was_rejoined.then_some(Self::Fences)).collect()
    }

    pub fn note(self) -> &'static str {
        match self {
            Self::Tabs => "the page draws a tab in code as spaces, so some spaces may stand for tabs",
            Self::Tex => "the page keeps no TeX, so the formulas were rebuilt from their drawing",
            Self::Fences => "the page ended a document at a fence inside it, so the rest was rebuilt",
        }
    }
}

/// Takes off a quotation that holds all of `markdown`, as where a site sets its reasoning in one.
pub fn unquoted(markdown: String) -> String {
    let lines = markdown.lines().map(|line| line.strip_prefix("> ").or_else(|| line.strip_prefix('>')));
    lines.collect::<Option<Vec<_>>>().map(|lines| lines.join("\n")).unwrap_or(markdown)
}
