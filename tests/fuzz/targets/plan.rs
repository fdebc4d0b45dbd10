//! A plan is refused with a remedy, or is one that survives being stored and read again.

#![no_main]

use tabcouncil::input::{decode, plan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match decode(bytes, "plan").and_then(|text| plan::parse(&text, "plan")) {
        Err(error) => assert!(!error.hint.is_empty()),
        Ok(plan) => {
            let stored = serde_json::to_string(&plan).expect("a plan is plain data");
            assert_eq!(plan::parse(&stored, "plan").expect("a stored plan is valid").subtasks, plan.subtasks);
            for step in &plan.subtasks {
                let inputs: Vec<_> = step.depends_on.iter().map(|id| (id.as_str(), Some("answer"))).collect();
                assert!(inputs.is_empty() || step.prompt_with(&inputs).contains("answer"));
            }
        }
    }
});
