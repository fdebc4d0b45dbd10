//! No answer puts an element that runs or loads something into a report.

#![no_main]

libfuzzer_sys::fuzz_target!(|markdown: &str| {
    let html = tabcouncil::render::html::markdown::to_html(markdown);
    for tag in ["<script", "<img", "<iframe", "<style", "<svg"] {
        assert!(!html.contains(tag));
    }
});
