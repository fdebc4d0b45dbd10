//! A plan as a template: puts the values of its variables where their names stand in braces.

use std::ops::Range;

use indexmap::IndexMap;

use super::{PlanStep, placeholders};
use crate::input::text::{check_prompt_size, choices_hint, quoted};
use crate::model::UserError;

/// What a plan's `vars` declares: each name, with its default if it has one.
pub(super) type Declared = IndexMap<String, Option<String>>;

/// `given` holds `NAME=VALUE` texts, of which a later one wins. A plan that declares nothing takes any name that it uses.
pub(super) fn fill(
    steps: &mut [PlanStep],
    declared: Option<Declared>,
    given: &[String],
) -> Result<(), UserError> {
    let names = declared.clone().unwrap_or_else(|| used_names(steps));
    let mut values = declared.unwrap_or_default();
    for assignment in given {
        let Some((name, value)) = assignment.split_once('=') else {
            let hint = format!("write --var {assignment}=VALUE");
            return Err(UserError::usage(format!("--var {} has no value", quoted(assignment)), hint));
        };
        let name = name.trim();
        if !names.contains_key(name) {
            let hint = match names.is_empty() {
                true => format!("write {{{{{name}}}}} in a prompt, and declare it in the plan's `vars`"),
                false => choices_hint(name, names.keys().map(String::as_str)),
            };
            return Err(UserError::input(format!("the plan has no variable {}", quoted(name)), hint));
        }
        values.insert(name.into(), Some(value.into()));
    }
    check(&values, steps)?;
    for step in steps.iter_mut().filter(|_| !values.is_empty()) {
        let what = format!("with its variables, the prompt of step {}", quoted(&step.id));
        (step.prompt, step.inserted) = filled(&step.prompt, &values, &what)?;
        if step.prompt.trim().is_empty() {
            return Err(UserError::input(format!("{what} is empty"), "give the variable some text"));
        }
        for pattern in &mut step.files {
            *pattern = filled(pattern, &values, &what)?.0;
        }
        step.files.retain(|pattern| !pattern.is_empty());
    }
    Ok(())
}

fn used_names(steps: &[PlanStep]) -> Declared {
    let texts = steps.iter().flat_map(|step| step.files.iter().chain([&step.prompt]));
    let names = texts.flat_map(|text| placeholders(text)).map(|(_, name)| name);
    names.filter(|name| steps.iter().all(|step| step.id != *name)).map(|name| (name.into(), None)).collect()
}

fn check(values: &Declared, steps: &[PlanStep]) -> Result<(), UserError> {
    if let Some(step) = steps.iter().find(|step| values.contains_key(&step.id)) {
        let message = format!("{} is both a variable and a step", quoted(&step.id));
        return Err(UserError::input(message, "rename one of them"));
    }
    let missing: Vec<_> = values.iter().filter(|(_, value)| value.is_none()).map(|(name, _)| name).collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = missing.iter().map(|name| quoted(name)).collect();
    let flags: Vec<_> = missing.iter().map(|name| format!("--var {name}=VALUE")).collect();
    Err(UserError::input(
        format!("the plan needs a value for {}", names.join(", ")),
        format!("add {}", flags.join(" ")),
    ))
}

/// The text with its values, and where they now stand.
fn filled(text: &str, values: &Declared, what: &str) -> Result<(String, Vec<Range<usize>>), UserError> {
    let (mut whole, mut inserted, mut copied) = (String::new(), Vec::new(), 0);
    for (range, name) in placeholders(text) {
        if let Some(Some(value)) = values.get(name) {
            whole += &text[copied..range.start];
            inserted.push(whole.len()..whole.len() + value.len());
            whole += value;
            copied = range.end;
            check_prompt_size(whole.len(), what)?;
        }
    }
    Ok((whole + &text[copied..], inserted))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use crate::input::plan::{Plan, parse_template};
    use crate::model::UserError;

    fn plan(vars: Value, prompt: &str, given: &[&str]) -> Result<Plan, UserError> {
        let second = json!({"id": "b", "depends_on": "a", "prompt": prompt, "files": "{{file}}"});
        let text = json!({"vars": vars, "subtasks": [{"id": "a", "prompt": "Begin."}, second]}).to_string();
        parse_template(&text, "plan.json", &Vec::from_iter(given.iter().map(|text| text.to_string())))
    }

    #[test]
    fn a_value_goes_in_once_and_is_never_searched() {
        let vars = json!({"topic": null, "count": 3, "file": "", "empty": ""});
        let prompt = "{{ topic }}, {{count}}, {{a{{empty}}}}, {{other}}: {{a}}";
        let plan = plan(vars, prompt, &["topic=first", "topic=x={{a}} {{count}}"]).unwrap();
        let stored: Plan = serde_json::from_value(json!(plan)).unwrap();
        let sent = stored.subtasks[1].prompt_with(&[("a", Some("{{topic}}"))]);
        assert_eq!(sent, "x={{a}} {{count}}, 3, {{a}}, {{other}}: {{topic}}");
        assert!(stored.subtasks[1].files.is_empty());
        assert!(matches!(&plan.warnings[..], [only] if only.contains("{{other}}")), "{:?}", plan.warnings);
    }

    #[test]
    fn a_plan_that_declares_nothing_takes_the_names_that_it_uses() {
        let step = &plan(Value::Null, "On {{topic}}", &["topic=tides", "file=a.txt"]).unwrap().subtasks[1];
        assert_eq!((step.prompt.as_str(), &step.files[..]), ("On tides", &["a.txt".to_owned()][..]));
    }

    #[test]
    fn each_mistake_has_its_remedy() {
        let cases: [(Value, &[&str], &str, &str); 7] = [
            (json!({"topic": null}), &[], "needs a value for", "--var topic=VALUE"),
            (json!(["topic", "tone"]), &[], "needs a value for", "--var topic=VALUE --var tone=VALUE"),
            (json!({"topic": "x"}), &["topci=y"], "no variable", "topic"),
            (json!({"topic": "x"}), &["topic"], "has no value", "topic=VALUE"),
            (json!({"topic": "x"}), &["topic= "], "is empty", "some text"),
            (json!({"a": "x"}), &[], "both a variable and a step", "rename"),
            (json!({"topic": ["x"]}), &[], "default", "null"),
        ];
        for (vars, given, message, hint) in cases {
            let error = plan(vars, "{{topic}}", given).unwrap_err();
            assert!(error.message.contains(message) && error.hint.contains(hint), "{error:?}");
        }
    }
}
