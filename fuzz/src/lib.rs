//! The host's parsers, included by path so that fuzzing does not build wasmtime.

#![allow(dead_code, reason = "the rest of the host uses what the targets do not")]

pub mod input;
#[path = "../../host/src/chat/markdown/mod.rs"]
pub mod markdown;
#[path = "../../host/src/model/mod.rs"]
pub mod model;
#[path = "../../host/src/report/markdown.rs"]
mod report;

pub fn report_html(markdown: &str) -> String {
    report::to_html(markdown)
}
