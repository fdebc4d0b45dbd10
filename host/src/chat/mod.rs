//! One prompt on one site: open, enter, read back, send, watch, extract Markdown.

pub mod markdown;
