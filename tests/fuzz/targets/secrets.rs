//! Masking keeps the lines of any text, and can be undone.

#![no_main]

use tabcouncil::input::secrets::{Masks, Unmasked, masks_in};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut masks = Masks::new("fuzz");
    if let Some(masked) = masks.apply(&[Unmasked { text, file: None }]).remove(0).text {
        assert_eq!(masked.lines().count(), text.lines().count());
        // The fuzzer can guess this run's tag, which a real input cannot.
        assert!(masks.restore(&masked) == text || masks_in(text).next().is_some());
    }
});
