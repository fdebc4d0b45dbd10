//! Any file can be read as any agent's conversation, and masking changes text only when it says so.

#![no_main]

use tabcouncil_fuzz::input::{mask, records};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for read in [records::codex, records::claude, records::opencode] {
        for message in read(&mut &*bytes).unwrap_or_default() {
            let (masked, count) = mask(&message.text);
            assert!(!masked.is_empty());
            assert_eq!(count == 0, masked == message.text);
        }
    }
});
