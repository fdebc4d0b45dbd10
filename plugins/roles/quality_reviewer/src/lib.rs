//! The second review of a task's work: is it well made?

use role_kit::task;
use tabcouncil_sdk::{Brief, Judgement, Profile, Role, Tier};

const INSTRUCTIONS: &str = "You are reviewing the quality of someone else's work. It is already known to cover what was \
    asked. Judge whether it is correct, clear, sound in its hard cases and no more complex than it need be. Fail it for \
    faults that matter, not for matters of taste.";

struct QualityReviewer;

impl Role for QualityReviewer {
    fn profile() -> Profile {
        Profile::new("quality_reviewer", "Checks that a task's work is of good quality")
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

tabcouncil_sdk::role!(QualityReviewer);
