//! Everything that a caller hands in: text, files, plans and durations, read within limits and checked before a send.

mod argument;
mod attachment;
mod duration;
mod encoding;
mod files;
pub mod history;
pub mod plan;
pub mod project;
mod reader;
pub mod secrets;
pub mod stdin;
mod text;
mod title;
pub mod uploads;

pub use attachment::TextAttachment;
pub use duration::parse_duration;
pub use encoding::{FileEncoding, decode, decode_as_saved, normalize_line_ends};
pub use files::{FileSet, Skipped, TextFile, why_not_selected};
pub use plan::{Plan, PlanStep};
pub use reader::{Reader, expand_home, unreadable};
pub use text::{
    check_prompt_size, choices_hint, estimate_tokens, fenced, is_chinese, nearest, place, quoted, shell_word,
};
pub use title::{shortened, title};
