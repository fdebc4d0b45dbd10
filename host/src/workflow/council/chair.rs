//! One round's answers, unnamed and shuffled: the members' reviews of each other, and the chair's verdict.

use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};

use super::members::Member;
use super::{CouncilResult, ROUND};
use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::workflow::judge::{
    self, Answers, ComparedBy, JudgePoint, JudgeReport, LabelledAnswer, Quote, VerifiedPoint, excerpt,
};

pub(super) const CHAIR_ROLE: &str = "council_chair";
const REVIEWER_ROLE: &str = "council_reviewer";
/// With these, the whole prompt stays under 50,000 characters, which is the least that any of the sites takes.
const QUESTIONS_CHARS: usize = 8000;
const ANSWERS_CHARS: usize = 38_000;
/// Taken from the answers' share.
const REVIEWS_CHARS: usize = 8000;
/// Enough for the chair to know a point of its own again.
const DETAIL_CHARS: usize = 200;

/// What the chair's role parses.
#[derive(Deserialize)]
struct CouncilChairReply {
    verdict: String,
    agreements: Vec<JudgePoint>,
    dissent: Vec<JudgePoint>,
}

/// A member's assessment of the others' answers.
pub struct PeerReview {
    label: String,
    text: String,
}

pub struct CouncilRound<'a> {
    /// The first prompt, and then each follow-up.
    questions: &'a [String],
    /// In the order of their labels.
    members: Vec<&'a Member>,
    /// In the order in which they were chosen, which is also that of the choice of a chair.
    providers: Vec<String>,
    all_named: bool,
    answers: Answers<'a>,
}

impl<'a> CouncilRound<'a> {
    pub fn new(seed: &[u8], questions: &'a [String], answered: &[&'a Member], all_named: bool) -> Self {
        let providers = answered.iter().map(|member| member.provider.clone()).collect();
        let mut members = answered.to_vec();
        members.sort_by_key(|member| judge::shuffle_key(seed, &member.provider));
        let answers = members.iter().map(|member| LabelledAnswer {
            step: &member.step,
            name: &member.provider,
            text: member.answer.as_deref().unwrap_or_default(),
        });
        Self { questions, answers: Answers::new(answers.collect()), members, providers, all_named }
    }

    pub fn without_verdict(&self, why: &str) -> CouncilResult {
        let limits = vec![format!("The answers were not compared: {why}.")];
        CouncilResult { unweighed: self.steps(), members: self.steps(), limits, ..CouncilResult::default() }
    }

    fn steps(&self) -> Vec<String> {
        self.members.iter().map(|member| member.step.clone()).collect()
    }

    fn labelled(&self, room: usize, limits: &mut Vec<String>) -> Vec<Value> {
        let excerpts = self.answers.excerpts(room, limits).into_iter().enumerate();
        excerpts.map(|(index, text)| json!({ "label": Answers::label(index), "text": text })).collect()
    }

    pub fn review_steps(&self) -> Vec<(&'a Member, StepSpec)> {
        let answers = self.labelled(ANSWERS_CHARS, &mut Vec::new());
        let steps = self.members.iter().enumerate().map(|(own, &member)| {
            // Each starts with a different answer, so that none is always read first.
            let others = [&answers[own + 1..], &answers[..own]].concat();
            let brief = json!({ "questions": self.shown_questions(), "answers": others });
            (member, StepSpec::new(format!("{}:review", member.step), brief.to_string()).role(REVIEWER_ROLE))
        });
        steps.collect()
    }

    /// Each member writes in its own chat, which has the whole question and its files.
    pub async fn reviews(&self, run: &Run) -> Result<Vec<PeerReview>, RunError> {
        let steps =
            self.review_steps().into_iter().map(|(member, step)| run.step(step.follows(&member.step)));
        let results = try_join_all(steps).await?.into_iter().enumerate();
        Ok(results
            .filter_map(|(at, result)| Some(PeerReview { label: Answers::label(at), text: result.answer? }))
            .collect())
    }

    fn shown_questions(&self) -> Vec<String> {
        let share = QUESTIONS_CHARS / self.questions.len();
        self.questions.iter().map(|question| excerpt(question, share)).collect()
    }

    pub fn chair_step(&self, scope: &RunScope, reviews: &[PeerReview], limits: &mut Vec<String>) -> StepSpec {
        let questions = self.shown_questions();
        if questions != self.questions {
            limits.push("the chair saw only the start and the end of the question, as it is long".into());
        }
        let answers =
            self.labelled(ANSWERS_CHARS - if reviews.is_empty() { 0 } else { REVIEWS_CHARS }, limits);
        let share = REVIEWS_CHARS / reviews.len().max(1);
        if reviews.iter().any(|review| review.text.chars().count() > share) {
            limits.push("the chair saw only the start and the end of the longer reviews".into());
        }
        let reviews = reviews
            .iter()
            .map(|review| json!({ "label": review.label, "text": excerpt(&review.text, share) }));
        let brief = json!({ "questions": questions, "answers": answers, "reviews": Vec::from_iter(reviews) });
        let id = match self.questions.len() {
            1 => judge::step_id("chair", scope.registry.provider_names().iter().map(String::as_str)),
            round => format!("chair{ROUND}{round}"),
        };
        let spec = StepSpec::new(id, brief.to_string()).role(CHAIR_ROLE).depends_on(self.steps());
        judge::step(scope, spec, self.providers.clone(), self.all_named)
    }

    pub async fn verdict(mut self, run: &Run, reviews: &[PeerReview]) -> Result<CouncilResult, RunError> {
        let mut found = CouncilResult { members: self.steps(), ..CouncilResult::default() };
        let step = self.chair_step(&run.scope, reviews, &mut found.limits);
        let id = step.id().to_owned();
        let result = run.step(step).await?;
        let Ok(ruling) = CouncilChairReply::deserialize(&result.parsed) else {
            let (report, why) = JudgeReport::failed(run, &id, &result)?;
            return Ok(CouncilResult { judge: Some(report), ..self.without_verdict(&why) });
        };
        let mut unweighed = self.take(&ruling, &mut found);
        let misquoted = self.answers.unverified(&ruling.dissent);
        let mut lost = misquoted.len();
        if !unweighed.is_empty() || lost > 0 {
            let brief = json!({ "questions": self.shown_questions() }).to_string();
            let labels = Vec::from_iter(unweighed.iter().copied().map(Answers::label)).join(", ");
            let mut again =
                StepSpec::new(format!("{id}:again"), brief).role(CHAIR_ROLE).field("unweighed", labels);
            if lost > 0 {
                let lines = misquoted.iter().map(|detail| format!("- {}", excerpt(detail, DETAIL_CHARS)));
                again = again.field("misquoted", Vec::from_iter(lines).join("\n"));
            }
            if let Ok(ruling) =
                CouncilChairReply::deserialize(&run.step(again.follows(&id).unlisted()).await?.parsed)
            {
                let kept = found.dissent.len();
                unweighed = self.take(&ruling, &mut found);
                let regained = found.dissent.len().saturating_sub(kept);
                lost = lost.saturating_sub(regained).max(self.answers.unverified(&ruling.dissent).len());
            }
        }
        if lost > 0 {
            found.limits.push(format!(
                "the dissent lacks {lost} of the chair's points, whose quotes are in no answer; read the answers"
            ));
        }
        Ok(CouncilResult {
            unweighed: unweighed.into_iter().map(|at| self.members[at].step.clone()).collect(),
            compared_by: Some(ComparedBy::Judge),
            judge: Some(JudgeReport::done(&id, &result, self.answers.dropped)),
            ..found
        })
    }

    /// Puts what is verified of a ruling into `found`, and returns the members that it still does not quote.
    fn take(&mut self, ruling: &CouncilChairReply, found: &mut CouncilResult) -> Vec<usize> {
        if !ruling.verdict.trim().is_empty() {
            found.verdict = Some(self.answers.named(&ruling.verdict));
        }
        revise(&mut found.agreements, self.verified(&ruling.agreements), |new, old| new.step == old.step);
        revise(&mut found.dissent, self.verified(&ruling.dissent), Quote::includes);
        self.answers.unquoted(found.agreements.iter().chain(&found.dissent))
    }

    fn verified(&mut self, points: &[JudgePoint]) -> Vec<VerifiedPoint> {
        let mut entries = self.answers.verified(points, 1);
        entries.iter_mut().for_each(|entry| self.answers.add_identical(entry));
        entries
    }
}

/// An entry of the first ruling stays, unless the second has a quote that `replaces` each of its own.
fn revise(
    entries: &mut Vec<VerifiedPoint>,
    mut revised: Vec<VerifiedPoint>,
    replaces: fn(&Quote, &Quote) -> bool,
) {
    let is_replaced =
        |old: &Quote| revised.iter().flat_map(|entry| &entry.quotes).any(|new| replaces(new, old));
    entries.retain(|entry| !entry.quotes.iter().all(is_replaced));
    revised.append(entries);
    *entries = revised;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dissent_is_replaced_only_where_its_quotes_come_back() {
        let entry = |text: &str| VerifiedPoint {
            detail: text.into(),
            steps: vec!["a".into()],
            quotes: vec![Quote { step: "a".into(), text: text.into() }],
        };
        let mut dissent = vec![entry("It locks the table."), entry("It is slow.")];
        revise(&mut dissent, vec![entry("It is slow, and dear.")], Quote::includes);
        assert_eq!(dissent, [entry("It is slow, and dear."), entry("It locks the table.")]);
    }
}
