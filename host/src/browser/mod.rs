//! Chrome: finding or starting it, one connection to it, and tabs of our own. Nothing here knows about chats.

mod cdp;
mod desktop;
mod discovery;
mod endpoint;
mod history;
mod input;
mod installation;
mod launch;
mod profile;
mod relay;
mod scratch;
mod supervisor;
mod tab;
mod transport;

pub use cdp::{BrowserError, Cdp};
pub use desktop::Desktop;
pub use discovery::{AWAITING_APPROVAL, Chrome, Discovery, PersonalChrome, Say, running_personal_chromes};
pub use input::Point;
pub use installation::{Installation, dedicated_profile, was_used};
pub use launch::{NO_DISPLAY, launch_for_sign_in, needs_display, uses_pipe};
pub use profile::{ChosenProfile, ProfilePath, Profiles};
pub use scratch::ScratchChrome;
pub use supervisor::{ChromeMode, supervise};
pub use tab::{Bodies, BodyEvent, Frame, NetworkEvent, Resource, Tab, TabEvent, TabEvents, TabId};
