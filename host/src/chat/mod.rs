//! One prompt on one site: open, enter, read back, send, watch, extract Markdown.

mod interim;
pub mod markdown;
pub use interim::*;
