//! A role that asks for a range, and asks again if the answer has none that can be read.

use tabcouncil_sdk::{Brief, Judgement, Profile, Role, json};

const FORM: &str = "End with one line of the form `ESTIMATE: <low> to <high> <unit>`, with plain numbers.";

struct Estimator;

impl Role for Estimator {
    fn profile() -> Profile {
        Profile::new("estimator", "Works out a range, and shows its assumptions").provider("deepseek")
    }

    fn frame(brief: &Brief) -> String {
        format!("{}\n\nState your assumptions, then work the figure out. {FORM}", brief.prompt)
    }

    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        match answer.lines().rev().find_map(range) {
            Some((low, high, unit)) if low <= high => {
                Judgement::Accept(json!({ "low": low, "high": high, "unit": unit }))
            }
            Some(_) => Judgement::reject("the low end is above the high end"),
            None => Judgement::ask_again(format!("Give your whole answer again. {FORM}"), "no ESTIMATE line"),
        }
    }
}

fn range(line: &str) -> Option<(f64, f64, String)> {
    let line = line.replace(['*', '`', ','], "");
    let (low, rest) = line.trim().strip_prefix("ESTIMATE:")?.split_once(" to ")?;
    let (high, unit) = rest.trim().split_once(' ')?;
    Some((low.trim().parse().ok()?, high.parse().ok()?, unit.into()))
}

tabcouncil_sdk::role!(Estimator);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_range_is_read_through_markdown() {
        let judged =
            Estimator::judge(&Brief::default(), "Because.\n\n**ESTIMATE:** 1,200 to 3000 piano tuners");
        assert_eq!(
            judged,
            Judgement::Accept(json!({ "low": 1200.0, "high": 3000.0, "unit": "piano tuners" }))
        );
    }

    #[test]
    fn no_range_gets_a_second_chance_and_a_backward_one_does_not() {
        let judge = |answer| Estimator::judge(&Brief::default(), answer);
        assert!(matches!(judge("Quite a few."), Judgement::AskAgain { .. }));
        assert!(matches!(judge("ESTIMATE: 9 to 1 days"), Judgement::Reject(_)));
    }
}
