//! Write a tabcouncil plugin: implement [`Provider`] and call [`provider!`], or implement [`Role`] and call [`role!`].
//!
//! The crate is a `cdylib`, built with `--target wasm32-wasip2`. On any other target the macros export nothing, so
//! plain `cargo test` works; [`testing`] has a page to run hooks on. A provider can also [`decode`] its site's responses.
//!
//! ```
//! use tabcouncil_sdk::{Layout, Provider, Site};
//!
//! struct Acme;
//!
//! impl Provider for Acme {
//!     fn site() -> Site {
//!         Site::new("acme", "https://chat.acme.example/").layout(
//!             Layout::new("main")
//!                 .editor(["textarea#prompt"])
//!                 .send(["button[type=submit]"])
//!                 .stop(["button.stop"])
//!                 .user_turn([".message.user"])
//!                 .assistant_turn([".message.assistant"])
//!                 .answer([".markdown"]),
//!         )
//!     }
//! }
//!
//! tabcouncil_sdk::provider!(Acme);
//! ```
#![deny(missing_docs)]

mod controls;
pub mod decode;
mod error;
mod layout;
mod page;
mod provider;
mod role;
mod site;
pub mod testing;

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod guest;

pub use controls::{Choice, Menu, Mode, PLAIN_CHAT, Picker};
pub use error::{Error, Result};
pub use layout::{Input, Layout};
pub use page::{Element, Page, plain_text};
pub use provider::{Provider, Tier};
pub use role::{Brief, Judgement, Profile, Role};
pub use serde_json::{self, Value, json};
pub use site::{Notice, NoticeKind, Setting, Site};
