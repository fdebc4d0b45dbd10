//! Inline content as a flat list, between the HTML that it was read from and the Markdown that it becomes.

#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Strong,
    /// Strong, and written as in `__init__`.
    Underscores,
    Emphasis,
    Struck,
    Superscript,
    Subscript,
    Link(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Code(String),
    Math(String),
    Image {
        alt: String,
        url: String,
    },
    Open(Mark),
    Close(Mark),
    SoftBreak,
    HardBreak,
    /// Two breaks in a row, which is how some renderers separate paragraphs.
    NewParagraph,
}

/// Adds a piece, joining text to text and code to code.
pub fn append(pieces: &mut Vec<Piece>, piece: Piece) {
    match (pieces.last_mut(), piece) {
        (Some(Piece::Text(text)), Piece::Text(more)) | (Some(Piece::Code(text)), Piece::Code(more)) => {
            text.push_str(&more);
        }
        (_, piece) => pieces.push(piece),
    }
}
