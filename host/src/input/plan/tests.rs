use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::model::ErrorKind;
use crate::model::limits::{JSON_DEPTH, PLAN_STEPS, PROMPT_BYTES};

const ONE_STEP: &str = r#"{"subtasks": [{"id": "a", "prompt": "p"}]}"#;

fn with_steps(steps: &str) -> String {
    format!("{{\"subtasks\": [\n{steps}\n]}}")
}

#[test]
fn reads_a_plan_as_people_and_models_write_it() {
    let text = "Here it is:\n```json\n{ // note\n \"exclude\": \"Claude\", \"subtasks\": [\n\
        {\"id\": 1, \"prompt\": \"see http://x // y\", \"primary\": \" KIMI\", \"role\": null},\n\
        {\"id\": \"b\", \"Prompt\": \"```q```\", \"dependsOn\": [1, \"1\"], \"tier\": \"Fast\",},\n]}\n```\nEnjoy!";
    let plan = parse(text, "p").unwrap();
    assert_eq!((plan.exclude, plan.warnings), (vec!["claude".to_owned()], vec![]));
    let [first, second] = &plan.subtasks[..] else { panic!("two steps") };
    assert_eq!((first.prompt.as_str(), first.primary.as_deref()), ("see http://x // y", Some("kimi")));
    assert_eq!((second.depends_on.join(","), second.tier), ("1".into(), Some(Tier::Fast)));
}

#[test]
fn finds_the_plan_in_any_fence() {
    for (before, after) in [
        ("```json ", " ```"),
        ("~~~\n", "\n~~~"),
        ("```\n", ""),
        ("```\n", "```"),
        ("```sh\nls\n```\n```\n", "\n```"),
    ] {
        assert_eq!(parse(&format!("{before}{ONE_STEP}{after}"), "p"), parse(ONE_STEP, "p"), "{before}");
    }
}

#[test]
fn each_fault_has_its_place_and_remedy() {
    let a = r#"{"id": "alpha", "prompt": "p"}"#;
    let cases = [
        (" // nothing".into(), "p is empty", "subtasks"),
        (with_steps(""), "line 1, column 14: the plan has no steps", "subtasks"),
        ("[]".into(), "the plan must be a JSON object", "subtasks"),
        (with_steps(&format!("{a}\n{a}")), "broken JSON: expected comma", "comma"),
        (with_steps("{“id”: 1}"), "line 2, column 2: broken JSON", "plain quotes"),
        (with_steps(r#"{"id": "a", "prompt": "C:\x41"}"#), "broken JSON", "backslash"),
        (with_steps(&format!("{a},\n{a}")), "line 3, column 8: duplicate id `alpha`", "own id"),
        (with_steps(r#"{"prompt": "p"}"#), "line 2, column 1: this step has no `id`", "id"),
        (with_steps(r#"{"id": "a", "prompt": " "}"#), "step `a` has no `prompt`", "prompt"),
        (with_steps(r#"{"id": "a", "id": "b"}"#), "has `id` twice", "keep one"),
        (with_steps(r#"{"id": "\u001b[2J"}"#), "`\u{fffd}[2J` cannot be an id", "control"),
        (with_steps(r#"{"id": "a", "prompt": "p", "tier": "strong"}"#), "unknown tier", "`strongest`"),
        (
            with_steps(&format!(r#"{a}, {{"id": "b", "prompt": "p", "depends_on": ["alpah"]}}"#)),
            "step `b` depends on the unknown step `alpah`",
            "`alpha`",
        ),
        (with_steps(r#"{"id": "a", "prompt": "p", "depends_on": "a"}"#), "cycle: a -> a", "depends_on"),
    ];
    for (text, message, hint) in cases {
        let error = parse(&text, "p").unwrap_err();
        assert!(error.message.contains(message) && error.hint.contains(hint), "{text}: {error:?}");
    }
}

#[test]
fn an_unknown_provider_names_its_step() {
    let plan = parse(&with_steps(r#"{"id": "a", "prompt": "p", "primary": "Gemni"}"#), "p").unwrap();
    let error = plan.check_providers(&["gemini".into()]).unwrap_err();
    assert_eq!(error.message, "`primary` of step `a`: unknown provider `gemni`");
    assert_eq!(error.hint, "did you mean `gemini`?");
}

#[test]
fn unknown_keys_and_unfilled_placeholders_warn() {
    let steps = r#"{"id": "a", "prompt": "{{x}}", "roles": 1}, {"id": "b", "prompt": "{{a}}", "roles": 1}"#;
    assert_eq!(
        parse(&with_steps(steps), "p").unwrap().warnings,
        [
            "p, line 2, column 32: the unknown key `roles` is ignored; did you mean `role`?",
            "step `a` sends {{x}} as it stands; no step has that id, and the plan's `vars` has no such name",
            "step `b` sends {{a}} as it stands; add `a` to its `depends_on` to get that answer"
        ]
    );
}

#[test]
fn an_unknown_key_that_says_what_goes_where_is_an_error() {
    let cases = [
        (r#""excludes": ["gemini"],"#, "", "did you mean `exclude`?"),
        (r#""primary": "claude","#, "", "in each step"),
        (r#""only": true,"#, "", "`--only`"),
        ("", r#""exclude": ["gemini"],"#, "beside `subtasks`"),
        ("", r#""primry": "claude","#, "did you mean `primary`?"),
        ("", r#""provider": "claude","#, "did you mean `primary`?"),
        (r#""chian": [],"#, "", "`chain`"),
        (r#""onyl": true,"#, "", "`--only`"),
        (r#""providers_exclude": [],"#, "", "did you mean `exclude`?"),
        (r#""skip_providers": [],"#, "", "`exclude`"),
        (r#""allowed_providers": [],"#, "", "`chain`"),
        (r#""options": {"exclude": []},"#, "", "beside `subtasks`"),
        (r#""judge": false,"#, "", "`--judge`"),
        (r#""no_judge": true,"#, "", "`--no-judge`"),
        ("", r#""provder": "claude","#, "did you mean `primary`?"),
        ("", r#""primary_provider": "claude","#, "`primary`"),
        ("", r#""file": "a.rs","#, "did you mean `files`?"),
        ("", r#""depend_on": [],"#, "did you mean `depends_on`?"),
    ];
    for (in_plan, in_step, hint) in cases {
        let text =
            format!(r#"{{{in_plan} "subtasks": [{{{in_step} "id": "a", "prompt": "p", "title": "t"}}]}}"#);
        assert!(parse(&text, "p").unwrap_err().hint.contains(hint), "{text}");
    }
}

#[test]
fn an_unknown_key_may_describe_a_site_but_not_name_one() {
    let checked = |keys: &str| {
        let plan = parse(&ONE_STEP.replacen('{', &format!("{{{keys},"), 1), "p").unwrap();
        plan.check_providers(&["gemini".into()])
    };
    for keys in [r#""ignore": ["gemini"]"#, r#""ignore": "kimi, Gemini""#, r#""ignore": {"gemini": true}"#] {
        let message = checked(keys).unwrap_err().message;
        assert_eq!(message, "a plan cannot have the key `ignore`, which names gemini");
    }
    let harmless =
        r#""title": "Gemini", "description": "d", "goal": "Compare Gemini", "meta": {"version": 1}"#;
    assert!(checked(harmless).is_ok());
}

#[test]
fn answers_are_put_in_once() {
    let step = PlanStep { prompt: "{{{a}}} {{ b }} {{other}}".into(), ..PlanStep::default() };
    assert_eq!(
        step.prompt_with(&[("a", Some("{{b}}")), ("b", None), ("c", Some("C"))]),
        "{{{b}}} [The input \"b\" is missing: that step gave no answer.] {{other}}\n\n## c\n\nC"
    );
    let step = PlanStep { prompt: "{{a}}".repeat(100_000), ..PlanStep::default() };
    let length = step.prompt_with(&[("a", Some(&"x".repeat(MIB)))]).len();
    assert!(length > PROMPT_BYTES && length < 10 * MIB);
}

#[test]
fn limits_hold_at_their_edge() {
    let chain = |count: usize| {
        let step = |n: usize| json!({"id": n, "prompt": "p", "depends_on": (n + 1 < count).then_some(n + 1)});
        json!({"subtasks": (0..count).map(step).collect::<Vec<_>>()}).to_string()
    };
    let nested = |depth: usize| {
        ONE_STEP.replacen('{', &format!("{{\"x\": {}{},", "[".repeat(depth - 1), "]".repeat(depth - 1)), 1)
    };
    assert!(parse(&chain(PLAN_STEPS), "p").is_ok() && parse(&nested(JSON_DEPTH), "p").is_ok());
    let cases = [
        (chain(PLAN_STEPS + 1), "1000 steps"),
        (nested(JSON_DEPTH + 1), "64 levels"),
        ("[".repeat(MIB), "64 levels"),
        (" ".repeat(PLAN_BYTES + 1), "8 MiB"),
        (ONE_STEP.replace("\"p\"", &format!("\"{}\"", "p".repeat(PROMPT_BYTES + 1))), "4 MiB"),
    ];
    for (text, limit) in cases {
        let error = parse(&text, "p").unwrap_err();
        assert!(error.kind == ErrorKind::Limit && error.message.contains(limit), "{error:?}");
    }
}

/// Each step depends on some of those before it.
fn plans() -> impl Strategy<Value = Plan> {
    prop::collection::vec(("x(\\PC|[\n`\"\\\\/{}]){0,30}", any::<u8>()), 1..8).prop_map(|steps| {
        let step = |(index, (prompt, mask)): (usize, (String, u8))| PlanStep {
            id: format!("s{index}"),
            prompt,
            depends_on: (0..index).filter(|bit| mask >> bit & 1 == 1).map(|bit| format!("s{bit}")).collect(),
            ..PlanStep::default()
        };
        Plan { subtasks: steps.into_iter().enumerate().map(step).rev().collect(), ..Plan::default() }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dressing_a_plan_changes_nothing(plan in plans(), comments: bool, commas: bool, fence: bool) {
        let mut text = serde_json::to_string_pretty(&plan).unwrap();
        if commas {
            text = text.replace("[]\n", "[],\n");
        }
        if comments {
            text = text.replace('\n', " // \"}\n");
        }
        if fence {
            text = format!("The plan:\n```json\n{text}\n```\n");
        }
        prop_assert_eq!(parse(&text, "p").unwrap().subtasks, plan.subtasks);
    }

    #[test]
    fn an_edge_back_is_a_cycle(mut plan in plans()) {
        let last = plan.subtasks[0].clone();
        let target = last.depends_on.first().unwrap_or(&last.id);
        plan.subtasks.iter_mut().find(|step| step.id == *target).unwrap().depends_on.push(last.id.clone());
        prop_assert!(parse(&json!(plan).to_string(), "p").unwrap_err().message.contains("cycle"));
    }

    #[test]
    fn a_plan_cut_short_is_refused(plan in plans(), cut: prop::sample::Index) {
        let text = json!(plan).to_string();
        let error = parse(&text[..text.floor_char_boundary(cut.index(text.len()))], "p").unwrap_err();
        prop_assert!(error.message.starts_with('p') && !error.hint.is_empty());
    }
}
