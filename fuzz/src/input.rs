//! The parts of the host's `input` module that touch no file.

#[path = "../../host/src/input/encoding.rs"]
pub mod encoding;
#[path = "../../host/src/input/plan/mod.rs"]
pub mod plan;
#[path = "../../host/src/input/history/records/mod.rs"]
pub mod records;
#[path = "../../host/src/input/secrets/mod.rs"]
pub mod secrets;
#[path = "../../host/src/input/text.rs"]
mod text;
