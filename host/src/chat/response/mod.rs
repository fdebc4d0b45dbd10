//! The response that carried the answer, as the provider's decoder reads it.
//!
//! A page has lost things that the response holds, such as tabs and TeX, and only the response says how it ended. But
//! transports change as pages do, so its text is used only where it agrees with the page's.

mod agreement;
mod choice;
mod model_name;
mod reader;
mod sources;
mod status;

pub use choice::{ChosenText, DecoderResult, choose_text};
pub use reader::{ResponseReader, ResponseReading};
pub use status::ResponseStatus;
