//! Puts prompts to AI chat sites through the user's own Chrome. `docs/architecture.md` is the map.

pub mod clock;
pub mod home;
pub mod model;
pub mod platform;
pub mod store;
