//! Puts prompts to AI chat sites through the user's own Chrome. `docs/architecture.md` is the map.

// The futures of a run nest more deeply than the compiler allows by default.
#![recursion_limit = "256"]

pub mod browser;
pub mod chat;
pub mod cli;
pub mod clock;
pub mod config;
pub mod engine;
pub mod home;
pub mod input;
#[cfg(test)]
mod layering;
pub mod mcp;
pub mod model;
pub mod platform;
pub mod plugin;
pub mod render;
pub mod request;
pub mod service;
pub mod store;
pub mod workflow;
