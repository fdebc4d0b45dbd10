//! The stages of an exchange, which `exchange` calls in this order. Each takes the page and what the earlier ones
//! returned.
//!
//! | Stage | Result |
//! |---|---|
//! | `acquire` | A tab of ours that responds |
//! | `open` | The right chat, with an editor |
//! | `configure` | The provider's switches set, and the model chosen |
//! | `attach` | Every file accepted by the site |
//! | `enter` | The prompt in the editor, read back intact |
//! | `last_look` | The chat, the files and the model still as they were set up |
//! | `send` | The send put on record, and then made |
//! | `watch` | Our turn, once it has ended |
//! | `collect` | The answer as Markdown |
//! | `salvage` | After a failure only: the partial text, and whether the prompt went |
//! | `release` | What becomes of the tab |

pub mod acquire;
pub mod attach;
pub mod collect;
pub mod configure;
pub mod enter;
pub mod last_look;
pub mod open;
pub mod release;
pub mod salvage;
pub mod send;
pub mod watch;
