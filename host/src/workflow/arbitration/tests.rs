//! Arbitration, on what the built-in roles extract.

use serde_json::{from_value, json};

use super::*;

pub fn witness(id: &str, depends_on: &[&str], answer: &str) -> Witness {
    let depends_on = depends_on.iter().map(|step| step.to_string()).collect();
    let claims = from_value(json!(role_kit::claims::extract(answer))).unwrap();
    Witness::new(id, depends_on, Trust::Full, ["review", "verify"].contains(&id), Some(claims))
}

fn reviewed(first: &str, review: &str) -> Arbitration {
    weigh(&[witness("first", &[], first), witness("review", &["first"], review)], None, Vec::new())
}

fn side_by_side(first: &str, second: &str) -> Arbitration {
    weigh(&[witness("first", &[], first), witness("second", &[], second)], None, Vec::new())
}

fn summed_up(first: &str, review: &str, last: &str) -> Arbitration {
    let steps = [
        witness("first", &[], first),
        witness("review", &["first"], review),
        witness("last", &["review"], last),
    ];
    weigh(&steps, None, Vec::new())
}

#[test]
fn a_dispute_quotes_the_claim_that_it_is_aimed_at() {
    let found = reviewed("1. Owls hunt at night.\n2. Bats are blind.", "The second point is wrong.");
    let quotes: Vec<_> = found.disputes[0].quotes.iter().map(|quote| (&*quote.step, &*quote.text)).collect();
    assert_eq!(quotes, [("first", "Bats are blind."), ("review", "The second point is wrong.")]);
    assert!(found.strategy.contains("disputed claims of first"), "{}", found.strategy);
}

#[test]
fn two_against_one_is_still_a_conflict() {
    let [short, long] = ["The tunnel is 1.5 km long.", "The tunnel is 4 km long."];
    let found = weigh(
        &[witness("a", &[], short), witness("b", &[], short), witness("c", &[], long)],
        None,
        Vec::new(),
    );
    assert_eq!(found.conflicts.len(), 1);
    assert_eq!(found.conflicts[0].detail, "a gives 1.5 km, and c gives 4 km");
}

#[test]
fn gaps_are_not_guessed_across_languages() {
    let found = summed_up("Warning: the valve leaks under pressure.", "", "阀门在高压下会泄漏。");
    assert!(found.gaps.is_empty());
    assert!(found.limits[0].contains("different languages"));
}

fn disputed(found: &Arbitration) -> Vec<&str> {
    found.disputes.iter().map(|dispute| dispute.quotes[0].text.as_str()).collect()
}

const TABLET: &str = "- The screen is 11 inches.\n- A stylus is included.\n- It has four speakers.";

#[test]
fn the_one_item_of_a_checklist_that_is_not_approved_is_a_dispute() {
    let review = "1. Screen: confirmed.\n2. Stylus: sold separately.\n3. Speakers: confirmed.";
    assert_eq!(disputed(&reviewed(TABLET, review)), ["A stylus is included."]);
}

#[test]
fn a_heading_gives_its_verdict_to_what_stands_under_it() {
    let review =
        "### Confirmed\nThe screen and the speakers.\n\n### Needs correction\nThe stylus costs extra.";
    assert_eq!(disputed(&reviewed(TABLET, review)), ["A stylus is included."]);
}

#[test]
fn a_restated_claim_takes_the_verdict_that_follows_it() {
    let review = "**Claim:** It has four speakers.\n**Verdict:** False.\n\n**Claim:** A stylus is included.\n**Verdict:** True.";
    assert_eq!(disputed(&reviewed(TABLET, review)), ["It has four speakers."]);
}

#[test]
fn a_review_that_clears_the_answer_may_still_speak_of_mistakes() {
    let review = "No errors found. Some shops wrongly list the stylus as extra, which is misleading.";
    assert_eq!(disputed(&reviewed(TABLET, review)), [""; 0]);
}

#[test]
fn an_objection_that_cannot_be_placed_says_so() {
    let found = reviewed(TABLET, "That is incorrect, as the brochure shows.");
    assert_eq!(
        found.disputes[0].detail,
        "review contradicts first, though perhaps on another point than the one quoted"
    );
}

#[test]
fn rates_are_compared_over_the_same_period() {
    let monthly = "The plan costs $12 a month.";
    assert!(side_by_side(monthly, "The plan costs $144 a year.").conflicts.is_empty());
    assert_eq!(
        side_by_side(monthly, "The plan costs $180 a year.").conflicts[0].detail,
        "first gives $12, and second gives $180"
    );
}

#[test]
fn one_figure_in_two_spellings_is_no_conflict() {
    let conflicts = |first, second| {
        let [first, second] = [first, second].map(|figure| format!("The permit takes {figure}."));
        side_by_side(&first, &second).conflicts.len()
    };
    assert_eq!(conflicts("12 weeks", "three months"), 0);
    assert_eq!(conflicts("two hundred and fifty days", "250 days"), 0);
    assert_eq!(conflicts("12 months", "13 months"), 1);
}

#[test]
fn a_plan_with_too_many_figures_says_so() {
    let answer = |step: usize| {
        (0..40).map(|line| format!("Part {line} weighs {} kg.\n", step * 100 + line)).collect::<String>()
    };
    let steps: Vec<Witness> = (0..20).map(|step| witness(&format!("s{step}"), &[], &answer(step))).collect();
    assert!(weigh(&steps, None, Vec::new()).limits.iter().any(|limit| limit.contains("too many figures")));
}

#[test]
fn claims_with_only_the_first_fields_are_still_weighed() {
    let step = |id: &str, depends_on: &[&str], stance: &str, metres: f64| {
        let terms = json!({ "tunnel": 2, "length": 2 });
        let figure = json!({ "text": format!("{metres} m"), "unit": "m", "low": metres, "high": metres, "subject": terms });
        let claims =
            json!({ "claims": [{ "quote": id, "terms": terms, "stance": stance, "figures": [figure] }] });
        Witness { claims: from_value(claims).unwrap(), ..witness(id, depends_on, "") }
    };
    let found = weigh(
        &[step("first", &[], "states", 900.0), step("review", &["first"], "objects", 700.0)],
        None,
        Vec::new(),
    );
    assert_eq!((found.disputes.len(), found.conflicts.len()), (1, 1));
}
