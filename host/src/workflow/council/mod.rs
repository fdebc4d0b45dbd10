//! `council`: one prompt goes to several sites at once, and a chair writes one verdict that keeps the dissent.

mod chair;
mod members;

use futures::future::{BoxFuture, try_join_all};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::chair::CouncilRound;
use self::members::Member;
use super::Workflow;
use super::judge::{self, ComparedBy, JudgeReport, VerifiedPoint};
use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::model::{Ending, RunKind, UserError};

/// What stands between a site's name and the number of a later round, in a step's id.
pub const ROUND: &str = ":round-";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CouncilJob {
    /// With any files already in it.
    pub prompt: String,
    /// Empty if the caller named none.
    pub providers: Vec<String>,
    pub all: bool,
    pub review: bool,
}

/// A council's `result`, which is about its latest round.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CouncilResult {
    /// Markdown. None if no chair wrote one.
    pub verdict: Option<String>,
    pub agreements: Vec<VerifiedPoint>,
    pub dissent: Vec<VerifiedPoint>,
    /// The steps whose answer no entry quotes.
    pub unweighed: Vec<String>,
    /// The steps that answered, in the order in which the chair saw them.
    pub members: Vec<String>,
    /// Why there is no verdict, what the chair did not see, or how much dissent was lost.
    pub limits: Vec<String>,
    pub compared_by: Option<ComparedBy>,
    pub judge: Option<JudgeReport>,
}

impl CouncilJob {
    async fn run_rounds(&self, run: &Run) -> Result<Ending, RunError> {
        // A council takes a reply only while it is not running, so a replay sees no more than the pass before did.
        let replies = Vec::from_iter(std::iter::from_fn(|| run.take_reply()).map(|reply| reply.text));
        if judge::is_wanted(&run.scope) {
            run.preload_role(chair::CHAIR_ROLE);
        }
        let mut members = members::ask_members(self, run, replies.is_empty()).await?;
        let mut questions = vec![run.masked(&self.prompt).await?];
        for reply in &replies {
            questions.push(run.masked(reply).await?);
            members = try_join_all(members.into_iter().map(|member| member.ask(run, reply, questions.len())))
                .await?;
        }
        let answered = Vec::from_iter(members.iter().filter(|member| member.answer.is_some()));
        let all_named = members.iter().all(|member| self.providers.contains(&member.provider));
        let deliberation = CouncilRound::new(judge::shuffle_seed(run), &questions, &answered, all_named);
        let result = match answered[..] {
            [] => {
                let reason = "no member gave an answer".into();
                return Ok(Ending::Failed { result: json!(CouncilResult::default()), reason });
            }
            [only] => deliberation.without_verdict(&format!("only one member answered, {}", only.provider)),
            _ => {
                let reviews = if self.review { deliberation.reviews(run).await? } else { Vec::new() };
                match judge::is_wanted(&run.scope) {
                    true => deliberation.verdict(run, &reviews).await?,
                    false => deliberation.without_verdict("the judge is off"),
                }
            }
        };
        Ok(Ending::Done { result: json!(result), flagged: false })
    }

    async fn foresee(&self, scope: &RunScope) -> Vec<StepSpec> {
        let (sites, spares) = (members::first_choice(self, scope), members::spares(self, scope).await);
        let spares = Vec::from_iter(spares.into_iter().filter(|spare| !sites.contains(spare)));
        let mut steps =
            Vec::from_iter(sites.iter().map(|site| {
                members::question(self, site).among([std::slice::from_ref(site), &spares].concat())
            }));
        let members = Vec::from_iter(sites.iter().map(|site| Member::new(site, "[its answer]".into())));
        let (questions, answered) = ([self.prompt.clone()], Vec::from_iter(&members));
        let deliberation = CouncilRound::new(&[], &questions, &answered, !self.providers.is_empty());
        if self.review {
            // A step that continues a chat cannot be routed before that chat exists.
            let requests = deliberation.review_steps().into_iter();
            steps
                .extend(requests.map(|(member, step)| {
                    members::bound_to(self, step, &member.provider).depends_on(&sites)
                }));
        }
        steps.extend(judge::is_wanted(scope).then(|| deliberation.chair_step(scope, &[], &mut Vec::new())));
        steps
    }
}

impl Workflow for CouncilJob {
    fn kind(&self) -> RunKind {
        RunKind::Council
    }

    fn subject(&self) -> &str {
        &self.prompt
    }

    fn named_providers(&self) -> Vec<&str> {
        self.providers.iter().map(String::as_str).collect()
    }

    fn check<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<String>, UserError>> {
        Box::pin(async {
            let sites = members::first_choice(self, scope);
            if sites.len() < 2 {
                let has = sites.first().map_or("none".into(), |only| format!("only {only}"));
                return Err(UserError::usage(
                    format!("a council needs at least two sites, and this one has {has}"),
                    "name two or more with --provider, or see `chain` and `exclude` in the config file; for one site, use `tabcouncil ask`",
                ));
            }
            let excluded = self.providers.iter().filter(|site| scope.excludes(site));
            Ok(excluded.map(|site| format!("{site} is excluded, so it is not a member")).collect())
        })
    }

    fn foreseen_steps<'a>(&'a self, scope: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async { Ok(self.foresee(scope).await) })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.run_rounds(run))
    }
}
