//! The first review of a task's work: does it do what was asked?

use role_kit::task;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Tier};

const INSTRUCTIONS: &str = "You are checking someone else's work against its specification. Judge one thing: does it do \
    what was asked? Look for each goal, constraint, the format and the condition for being complete, and for anything \
    that was added unasked. Trust the work itself, not what it says about itself. Leave style aside.";

struct SpecReviewer;

impl Role for SpecReviewer {
    fn profile() -> Profile {
        Profile::new("spec_reviewer", "Checks that a task's work meets its spec")
            .tier(Tier::Strongest)
            .reviewing()
    }

    fn frame(brief: &Brief) -> String {
        task::frame_review(INSTRUCTIONS, brief)
    }

    fn judge(brief: &Brief, answer: &str) -> Judgement {
        task::judge_review(brief, answer)
    }
}

tabcouncil_sdk::role!(SpecReviewer);
