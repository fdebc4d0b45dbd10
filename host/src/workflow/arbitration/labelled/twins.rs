//! Texts that say one thing in the same words. The labelled ones that do so are all near misses, and a probe would learn that.

use serde_json::{Value, json};

use super::case::Case;

pub fn among(cases: &[Case]) -> Vec<Case> {
    let twins = cases.iter().enumerate().filter_map(|(at, case)| {
        let own = &case.labels;
        let (kind, first, second) = match case.kind() {
            Some("match") if own["expected"] == true && at % 3 == 0 => {
                let second =
                    json!({ "location": own["second"]["location"], "detail": own["first"]["detail"] });
                ("match", own["first"].clone(), second)
            }
            Some("conflict") if at % 2 == 0 => {
                let [first, second] = with_another_figure(own["first"].as_str()?, at % 4 == 0)?;
                ("conflict", first, second)
            }
            None => {
                let [first, second] = with_another_figure(own["research"].as_str()?, false)?;
                ("conflict", first, second)
            }
            Some(_) => return None,
        };
        Some(json!({ "id": own["id"], "kind": kind, "expected": true, "first": first, "second": second }))
    });
    twins.map(Case::new).collect()
}

/// A text, or only its first sentence with a figure, as it is and with a digit of that figure changed.
fn with_another_figure(text: &str, is_alone: bool) -> Option<[Value; 2]> {
    let read = json!(role_kit::claims::extract(text));
    let claim = read["claims"].as_array()?.iter().find(|claim| claim["figures"].is_array())?;
    let figure = claim["figures"][0]["text"].as_str()?;
    let digit = figure.chars().find(char::is_ascii_digit)?;
    let other = char::from_digit(digit.to_digit(10)? % 8 + 1, 10)?;
    let text = if is_alone { claim["quote"].as_str()? } else { text };
    let changed = text.replacen(figure, &figure.replacen(digit, &other.to_string(), 1), 1);
    (changed != text).then(|| [json!(text), json!(changed)])
}
