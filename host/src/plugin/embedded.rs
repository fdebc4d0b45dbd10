//! What `build.rs` puts into the binary.

use super::Kind;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));
