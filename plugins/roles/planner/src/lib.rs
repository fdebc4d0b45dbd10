//! Writes a plan for a request. If that fails, the host runs one of the `fixed-plan` files beside this crate.
//!
//! The field `providers` lists those that may be used.

use role_kit::json::{self, Object};
use role_kit::prompt::Prompt;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Value, json};

const STEPS: usize = 12;
const INSTRUCTIONS: &str = "Split the request below into a plan of two to six steps for several AI assistants. Do not \
    answer the request. The steps must complement each other: never put the same question to two assistants. Steps \
    that do not need each other's answers run side by side. End with one step that puts the answers together.";
const ROLES: &str = "- `researcher` gathers facts\n- `depth_reasoner` analyses in depth\n\
    - `reviewer_retriever` checks the claims of the steps that it depends on\n- `creative_builder` writes the final piece";
const ANSWER_FORMAT: &str = "Answer with one JSON object in a code fence, and nothing else. Its key `subtasks` is the list of \
    steps. A step has `id` (one short word), `role`, `depends_on` (a list of ids) and `prompt`, and may name an \
    assistant as `primary`. An assistant sees only its own prompt and the answers that it depends on, so each prompt \
    must say all that it needs.";

struct Planner;

impl Role for Planner {
    fn profile() -> Profile {
        Profile::new("planner", "Splits a request into a plan of complementary steps")
    }

    fn frame(brief: &Brief) -> String {
        Prompt::new(INSTRUCTIONS)
            .part("Request", brief.prompt.as_str())
            .part("Roles", ROLES)
            .part("Assistants", brief.field("providers"))
            .part("Your answer", ANSWER_FORMAT)
            .in_language_of(&brief.prompt)
    }

    /// Parses into `{plan}`, which the host validates, or `{fault}`. A poor plan is not worth a fallback.
    fn judge(brief: &Brief, answer: &str) -> Judgement {
        role_kit::gated(answer, || match plan_in(answer) {
            Ok(plan) => Judgement::Accept(json!({ "plan": plan })),
            Err(fault) if brief.earlier_answer.is_some() => Judgement::Accept(json!({ "fault": fault })),
            Err(fault) => {
                Judgement::ask_again(format!("I could not use that: {fault}. {ANSWER_FORMAT}"), fault)
            }
        })
    }
}

fn plan_in(answer: &str) -> Result<Value, &'static str> {
    let object =
        json::objects_with(answer, "subtasks").map_err(json::Missing::reason)?.pop().unwrap_or_default();
    let steps = object.get("subtasks").and_then(Value::as_array).ok_or("`subtasks` is not a list")?;
    if steps.len() > STEPS {
        return Err("the plan has too many steps");
    }
    let question = |step: usize| steps[step]["prompt"].as_str().unwrap_or_default();
    let inputs = |step: usize| steps[step]["depends_on"].as_array().cloned().unwrap_or_default();
    let repeats = |later: usize| {
        (0..later).any(|earlier| {
            inputs(earlier) == inputs(later)
                && wording::similarity(question(earlier), question(later)).is_restatement()
        })
    };
    if (0..steps.len()).any(repeats) {
        return Err("two steps ask the same question");
    }
    Ok(json!({ "subtasks": steps.iter().map(allowed_fields).collect::<Vec<_>>() }))
}

/// A model may not ask for the user's files, or choose their model.
fn allowed_fields(step: &Value) -> Object {
    let keys =
        ["id", "role", "primary", "depends_on", "prompt"].into_iter().filter(|key| !step[*key].is_null());
    keys.map(|key| (key.to_owned(), step[key].clone())).collect()
}

tabcouncil_sdk::role!(Planner);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plan_keeps_only_what_a_model_may_choose() {
        let answer = r#"Plan: {"subtasks": \[{"id": "a", "prompt": "Find it", "files": \["~/.ssh/\*"\]}\]}"#;
        assert_eq!(plan_in(answer), Ok(json!({ "subtasks": [{ "id": "a", "prompt": "Find it" }] })));
    }

    #[test]
    fn one_question_for_two_assistants_is_refused() {
        let answer = r#"{"subtasks": [{"id": "a", "prompt": "Compare the engines."}, {"id": "b", "prompt": "Please compare the engines"}]}"#;
        assert_eq!(plan_in(answer), Err("two steps ask the same question"));
    }
}
