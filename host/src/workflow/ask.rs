//! `ask`: one prompt, sent as written, and any replies in the same chat.

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Workflow;
use crate::engine::{Run, RunError, RunScope, StepSpec};
use crate::model::{Ending, RunKind, UserError};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AskJob {
    pub prompt: String,
    pub provider: Option<String>,
}

impl AskJob {
    fn question(&self) -> StepSpec {
        StepSpec::new("ask", &self.prompt).primary(self.provider.clone())
    }

    async fn converse(&self, run: &Run) -> Result<Ending, RunError> {
        let mut failure = run.step(self.question()).await?.reason;
        let mut last_answered = failure.is_none().then(|| "ask".to_string());
        let mut count = 0;
        while let Some(chat) = &mut last_answered
            && let Some(reply) = run.take_reply()
        {
            count += 1;
            let id = format!("reply-{count}");
            failure = run.step(StepSpec::new(&id, reply.text).follows(&*chat)).await?.reason;
            if failure.is_none() {
                *chat = id;
            }
        }
        Ok(match failure {
            None => Ending::Done { result: json!({}), flagged: false },
            Some(reason) => Ending::Failed { result: json!({}), reason },
        })
    }
}

impl Workflow for AskJob {
    fn kind(&self) -> RunKind {
        RunKind::Ask
    }

    fn subject(&self) -> &str {
        &self.prompt
    }

    fn named_providers(&self) -> Vec<&str> {
        self.provider.as_deref().into_iter().collect()
    }

    fn foreseen_steps<'a>(&'a self, _: &'a RunScope) -> BoxFuture<'a, Result<Vec<StepSpec>, UserError>> {
        Box::pin(async { Ok(vec![self.question()]) })
    }

    fn run<'a>(&'a self, run: &'a Run) -> BoxFuture<'a, Result<Ending, RunError>> {
        Box::pin(self.converse(run))
    }
}
