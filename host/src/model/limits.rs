//! Sizes past which input is refused.

use std::time::Duration;

pub const MIB: usize = 1 << 20;

pub const PLAN_STEPS: usize = 1000;
pub const PLAN_BYTES: usize = 8 * MIB;
pub const JSON_DEPTH: usize = 64;
/// A prompt together with the files that are put into it.
pub const PROMPT_BYTES: usize = 4 * MIB;
/// All the files of one `ask --each`.
pub const EACH_BYTES: usize = 64 * MIB;
pub const ANSWER_BYTES: usize = 8 * MIB;
/// One image or file that a reply offers.
pub const OUTPUT_BYTES: usize = 100 * MIB;
pub const PLUGIN_FILE_BYTES: usize = 64 * MIB;
pub const PLUGIN_MEMORY_BYTES: usize = 256 * MIB;
/// A healthy hook needs milliseconds. This leaves room to parse the largest answer, and still stops a loop quickly.
pub const PLUGIN_CPU_PER_CALL: Duration = Duration::from_secs(2);
