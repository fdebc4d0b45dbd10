//! Gathers the text and marks of one paragraph, heading or cell, with its white space put where Markdown wants it.

use htmd::node::{Node, NodeType};

use super::nodes::{MAX_DEPTH, attribute, children, has_class, is_block, text_of};
use super::pieces::{Mark, Piece, append};
use super::spelling::{InlinePlace, spell};
use super::underscores;

/// White space seen since the last content. The widest wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Gap {
    None,
    Space,
    Newline,
    Break,
    BlankLine,
}

pub struct InlineRun {
    place: InlinePlace,
    pieces: Vec<Piece>,
    gap: Gap,
    marks: Vec<Mark>,
    /// How many of `marks` are in `pieces`. The rest wait for content, since a mark cannot start with a space.
    opened: usize,
}

impl InlineRun {
    pub fn new(place: InlinePlace) -> Self {
        Self { place, pieces: Vec::new(), gap: Gap::None, marks: Vec::new(), opened: 0 }
    }

    /// The Markdown for everything inside `node`.
    pub fn of(node: &Node, place: InlinePlace) -> String {
        let mut run = Self::new(place);
        children(node).for_each(|child| run.add(&child));
        run.finish()
    }

    pub fn add(&mut self, node: &Node) {
        self.visit(node, 0);
    }

    pub fn finish(mut self) -> String {
        underscores::restore(&mut self.pieces);
        let paragraphs = self.pieces.split(|piece| *piece == Piece::NewParagraph);
        paragraphs.map(|pieces| spell(pieces, self.place)).collect::<Vec<_>>().join("\n\n")
    }

    fn visit(&mut self, node: &Node, depth: usize) {
        if node.node_type() == NodeType::Text {
            return self.words(node.text().as_deref().unwrap_or_default());
        }
        let Some(tag) = node.tag_name() else { return };
        match tag {
            "script" | "style" | "button" => {}
            "br" => self.widen(if self.gap >= Gap::Break { Gap::BlankLine } else { Gap::Break }),
            "code" | "kbd" => self.code(&text_of(node)),
            "pre" => text_of(node).lines().for_each(|line| self.on_its_own_line(|run| run.code(line))),
            "input" => self.words(if node.attr("checked").is_some() { "[x] " } else { "[ ] " }),
            "img" => self.content(Piece::Image {
                alt: attribute(node, "alt").unwrap_or_default().replace('\n', " "),
                url: attribute(node, "src").unwrap_or_default(),
            }),
            _ if has_class(node, "math") => self.math(&text_of(node)),
            _ if depth > MAX_DEPTH => self.words(&text_of(node)),
            _ if is_block(tag) || tag == "tr" => self.on_its_own_line(|run| {
                if tag == "li" {
                    run.words("• ");
                }
                run.visit_children(node, depth);
            }),
            "td" | "th" => {
                self.visit_children(node, depth);
                self.widen(Gap::Space);
            }
            _ => match self.new_mark(node) {
                Some(mark) => self.marked(mark, node, depth),
                None => self.visit_children(node, depth),
            },
        }
    }

    fn new_mark(&self, node: &Node) -> Option<Mark> {
        match mark_of(node)? {
            mark if !self.marks.contains(&mark) => Some(mark),
            // Nobody writes bold within bold, but `**see __init__**` is drawn so.
            Mark::Strong if !self.marks.contains(&Mark::Underscores) => {
                underscores::is_name_within(&text_of(node), &text_of(&node.parent()?))
                    .then_some(Mark::Underscores)
            }
            _ => None,
        }
    }

    fn visit_children(&mut self, node: &Node, depth: usize) {
        children(node).for_each(|child| self.visit(&child, depth + 1));
    }

    fn on_its_own_line(&mut self, add: impl FnOnce(&mut Self)) {
        self.widen(Gap::Break);
        add(self);
        self.widen(Gap::Break);
    }

    fn marked(&mut self, mark: Mark, node: &Node, depth: usize) {
        self.marks.push(mark.clone());
        self.visit_children(node, depth);
        self.marks.pop();
        if self.opened > self.marks.len() {
            self.opened -= 1;
            self.pieces.push(Piece::Close(mark));
        }
    }

    fn words(&mut self, text: &str) {
        for word in text.split_inclusive(|character: char| character.is_ascii_whitespace()) {
            let letters = word.trim_ascii_end();
            if !letters.is_empty() {
                self.content(Piece::Text(letters.to_owned()));
            }
            if letters.len() < word.len() {
                self.widen(if word.ends_with('\n') { Gap::Newline } else { Gap::Space });
            }
        }
    }

    fn code(&mut self, code: &str) {
        if !code.is_empty() {
            self.content(Piece::Code(code.replace('\n', " ")));
        }
    }

    fn math(&mut self, tex: &str) {
        if !tex.trim().is_empty() {
            self.content(Piece::Math(tex.trim().replace('\n', " ")));
        }
    }

    fn widen(&mut self, gap: Gap) {
        if gap > self.gap {
            self.gap = gap;
        }
    }

    fn is_only_a_tick_box(&self) -> bool {
        matches!(self.pieces.as_slice(), [Piece::Text(text)] if text == "[x]" || text == "[ ]")
    }

    fn content(&mut self, piece: Piece) {
        let gap = std::mem::replace(&mut self.gap, Gap::None);
        match (gap, self.place) {
            _ if self.pieces.is_empty() => {}
            (Gap::None, _) => {}
            (Gap::Newline, InlinePlace::Paragraph) if !self.is_only_a_tick_box() => {
                self.pieces.push(Piece::SoftBreak)
            }
            (Gap::BlankLine, InlinePlace::Paragraph) if self.opened == 0 => {
                self.pieces.push(Piece::NewParagraph)
            }
            (Gap::Break | Gap::BlankLine, InlinePlace::Paragraph | InlinePlace::Cell) => {
                self.pieces.push(Piece::HardBreak)
            }
            _ => append(&mut self.pieces, Piece::Text(" ".to_owned())),
        }
        for mark in &self.marks[self.opened..] {
            // A streaming renderer may split one bold phrase into several elements.
            if !matches!(mark, Mark::Link(_)) && self.pieces.last() == Some(&Piece::Close(mark.clone())) {
                self.pieces.pop();
            } else {
                self.pieces.push(Piece::Open(mark.clone()));
            }
        }
        self.opened = self.marks.len();
        append(&mut self.pieces, piece);
    }
}

fn mark_of(node: &Node) -> Option<Mark> {
    match node.tag_name()? {
        "strong" | "b" => Some(Mark::Strong),
        "em" | "i" => Some(Mark::Emphasis),
        "del" | "s" | "strike" => Some(Mark::Struck),
        "sup" => Some(Mark::Superscript),
        "sub" => Some(Mark::Subscript),
        // An address that is its own text was written bare, and the renderer made it a link.
        "a" => attribute(node, "href").filter(|url| *url != text_of(node)).map(Mark::Link),
        _ => None,
    }
}
