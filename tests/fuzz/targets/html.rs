//! Any HTML becomes Markdown.

#![no_main]

libfuzzer_sys::fuzz_target!(|html: &str| {
    tabcouncil::chat::markdown::from_html(html);
});
