//! The roles' readers take any reply, and never find a pass that was not written.

#![no_main]

use role_kit::{gate, json, judge, sections, text};

libfuzzer_sys::fuzz_target!(|reply: &str| {
    let _ = gate::check(reply);
    let _ = json::objects_with(reply, "findings");
    text::sentences(reply);
    let _ = judge::read(reply, &["disputes", "gaps"]);
    let sections = sections::Sections::read(reply, &["Conclusion", "Audit Notes"]);
    let passed = sections.verdict("Conclusion", &[("PASS", ())]).is_some();
    assert!(!passed || reply.to_uppercase().contains("PASS"));
});
