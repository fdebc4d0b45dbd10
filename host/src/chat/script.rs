//! The script that runs in a chat page. Its source is the ES modules in `script/`, which `build.rs` links.

#[cfg(test)]
mod link;

/// An expression whose value holds the exports of `script/main.js`: the functions that the host may call.
pub const SCRIPT: &str = include_str!(concat!(env!("OUT_DIR"), "/page-script.js"));
