//! The report of a test, which a person can post in public. It is built from our own words, and never by taking
//! private things out of a text.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};

use crate::engine::TestResults;
use crate::render;

/// `repair` makes selectors from the person's own page, whose labels and ids may name them.
const LOCAL_SELECTOR: &str = "(a selector from a local .toml)";

/// `own_selectors` are those that the provider's component has, and so anyone with that component.
pub fn public_results(results: &TestResults, own_selectors: &BTreeSet<String>) -> TestResults {
    let mut public = results.clone();
    for finding in public.checks.values_mut() {
        finding.private_detail = None;
        for selector in finding.matched.values_mut().filter(|selector| !own_selectors.contains(*selector)) {
            *selector = LOCAL_SELECTOR.into();
        }
    }
    public
}

pub fn markdown(name: &str, public: &TestResults) -> String {
    let facts = [
        format!("- Date: {}", chrono::Utc::now().date_naive()),
        format!("- tabcouncil {} on {OS} ({ARCH}), with {}", env!("CARGO_PKG_VERSION"), public.browser),
        format!("- Plugin: {}", public.plugin),
        public.layout.as_ref().map(|layout| format!("- Layout: {layout}")).unwrap_or_default(),
        format!("- Prompts sent: {}", public.prompts_sent),
    ];
    let rows = public
        .checks
        .iter()
        .map(|(check, found)| format!("| {check} | {} | {} |", found.result, found.summary));
    let header = ["| Check | Result | Detail |\n|---|---|---|".to_owned()];
    let parts = render::lines(public.checks.iter().flat_map(|(check, finding)| {
        let matched = finding.matched.iter().map(|(part, selector)| (part, selector.as_str()));
        let parts = matched.chain(finding.healed.iter().map(|part| (part, "(healed)")));
        parts.map(move |(part, how)| format!("{check:<18} {:<15} {how}", part.to_string()))
    }));
    let selectors =
        if parts.is_empty() { parts } else { format!("## Selectors\n\n{}", crate::input::fenced(&parts)) };
    let title = format!("# `tabcouncil plugin test {name}`: {}", super::tally(public));
    render::paragraphs([
        title,
        render::lines(facts),
        render::lines(header.into_iter().chain(rows)),
        selectors,
    ]) + "\n"
}
