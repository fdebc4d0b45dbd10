//! Weighs a possible match by the other findings of its panel. With no others, its score stands.
//!
//! The weights were chosen by cross-validation on `panels-tuning`. `./x fit` prints their score.

use super::merge::Raised;

/// For each third finding that matches both of the two, and for each that matches only one.
const BACKING: f32 = 1.0;
const DISSENT: f32 = 1.5;
/// For being the likeliest of several pairings between the two reviews, and how many count as several.
const CHOICE: f32 = 0.85;
const SEVERAL: usize = 4;

/// `score` gives the log-odds that two findings of different perspectives are one issue, each pair taken alone.
pub fn weigh(raised: &[Raised], (one, other): (usize, usize), score: impl Fn(usize, usize) -> f32) -> f32 {
    let own = score(one, other);
    let (mut by_thirds, mut rivals, mut rival_odds) = (0.0, 0, 0.0);
    for third in (0..raised.len()).filter(|third| ![one, other].contains(third)) {
        let is_with = |finding: usize| raised[finding].perspective == raised[third].perspective;
        if is_with(one) || is_with(other) {
            rivals += 1;
            rival_odds += (score(if is_with(one) { other } else { one }, third) - own).exp();
        } else {
            let [first, second] = [one, other].map(|finding| 1.0 / (1.0 + (-score(finding, third)).exp()));
            by_thirds += BACKING * first * second - DISSENT * (first - second).abs();
        }
    }
    own + by_thirds + CHOICE * rivals.min(SEVERAL) as f32 / SEVERAL as f32 - rival_odds.ln_1p()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workflow::panel::merge::Marked;

    /// The weight of the first two findings, which alone are even odds. `with` is how the third matches each.
    fn beside(third: &str, with: [f32; 2]) -> f32 {
        let marked: Marked =
            serde_json::from_str(r#"{"severity":"risk","detail":"","location":""}"#).unwrap();
        let raised = ["a", "b", third].map(|perspective| Raised { perspective, marked: &marked });
        let score = |one: usize, other: usize| if one.max(other) == 2 { with[one.min(other)] } else { 0.0 };
        assert_eq!(weigh(&raised[..2], (0, 1), score), 0.0);
        weigh(&raised, (0, 1), score)
    }

    #[test]
    fn a_third_perspective_backs_a_match_only_if_it_agrees_with_both() {
        assert!(beside("c", [5.0, 5.0]) > 0.9);
        assert!(beside("c", [5.0, -5.0]) < -1.4);
        assert_eq!(beside("c", [f32::NEG_INFINITY; 2]), 0.0);
    }

    #[test]
    fn a_likelier_finding_in_the_same_review_counts_against_a_match() {
        assert!(beside("b", [3.0, 0.0]) < -2.5);
        assert!(beside("b", [-5.0, 0.0]) > 0.0);
    }
}
