//! Chrome: finding or starting it, one connection to it, and tabs of our own. Nothing here knows about chats.

mod cdp;
mod discovery;
mod endpoint;
mod input;
mod launch;
mod scratch;
mod tab;

pub use cdp::{BrowserError, Cdp};
pub use discovery::{AWAITING_APPROVAL, Chrome, Discovery, Say};
pub use input::Point;
pub use launch::{EXECUTABLE_REMEDY, find_executable};
pub use scratch::ScratchChrome;
pub use tab::{NetworkEvent, Tab, TabEvent, TabEvents, TabId};
