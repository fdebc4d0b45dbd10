//! Any file can be read as any agent's conversation.

#![no_main]

use tabcouncil::input::history::records;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for read in [records::codex, records::claude, records::opencode] {
        for message in read(&mut &*bytes).unwrap_or_default() {
            assert!(!message.text.is_empty());
        }
    }
});
