//! What the built-in roles share: the quality gate, and the readers of English and Chinese replies.

pub mod gate;
pub mod json;
pub mod judge;
pub mod prompt;
pub mod sections;
pub mod task;
pub mod text;

use tabcouncil_sdk::Judgement;

/// The judgement of a plan's roles: any answer that passes the gate will do.
pub fn judge_answer(answer: &str) -> Judgement {
    gated(answer, Judgement::accept)
}

/// Rejects what fails the gate, and leaves the rest to `parse`.
pub fn gated(answer: &str, parse: impl FnOnce() -> Judgement) -> Judgement {
    gate::check(answer).map_or_else(Judgement::Reject, |()| parse())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PIECES: &str = r#"( |\n|[0-9]{1,4}|[a-zA-Z]{1,5}|[-*#>|`{}\[\]():;,.$%"'\\]|[一十百万亿年不错第半成多到但①。：，“”İé😀/]|```| km| not | but |between | and |a third of|one in |分之|Two problems|wrong|Claim: |Conclusion|PASS|"a":){0,60}"#;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_can_be_read(text in PIECES) {
            let _ = gate::check(&text);
            let _ = json::objects_with(&text, "a");
            let _ = text::sentences(&text);
            let _ = judge::read(&text, &["a"]);
            let passed = sections::Sections::read(&text, &["Conclusion"]).verdict("Conclusion", &[("PASS", ())]);
            prop_assert!(passed.is_none() || text.to_uppercase().contains("PASS"));
        }
    }
}
