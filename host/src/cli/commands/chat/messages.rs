//! Sends a message to the conversation's site, to a council or to a task. Each is an ordinary run, so what goes with the
//! message passes the usual checks on outgoing text.

use indexmap::IndexSet;

use super::transcript::{self, Exchange};
use super::{Chat, SiteChat};
use crate::cli::follow::{follow_run, unfinished_text};
use crate::cli::progress::ProgressDisplay;
use crate::model::{RunState, RunView, UserError};
use crate::render::{self, Focus};
use crate::request::values::provider_name;
use crate::request::{AskRequest, CouncilRequest, ReplyRequest, RunFlags, StartRequest, TaskRequest};
use crate::service::{FollowOutcome, HostRequest};
use crate::workflow::task::{TaskJob, routing};

impl Chat<'_> {
    /// Only what was typed counts towards its size, so files and a long conversation never make a task of a question.
    pub(super) async fn route_message(&mut self, text: &str) -> Result<(), UserError> {
        let job = TaskJob { text: text.into(), ..TaskJob::default() };
        let config = self.context.config()?.task;
        let size = routing::size(&job, Some(routing::steps_in_message(text)), &config);
        match size.is_small {
            true => self.converse(text).await,
            false if size.steps > config.foreground_steps => {
                self.start_task(text, &format!("since it has {} steps", size.steps)).await
            }
            false => self.start_task(text, "since it is long").await,
        }
    }

    pub(super) async fn start_task(&mut self, text: &str, why: &str) -> Result<(), UserError> {
        let mut flags = self.flags_for_new_chat(true);
        flags.file.clone_from(&self.staged.patterns);
        let (provider, context) = (self.args.provider.clone(), transcript::as_context(&self.exchanges));
        let task =
            TaskRequest { text: text.into(), provider, context: Some(context), flags, ..Default::default() };
        let request = task.prepare(self.context)?.start_request(self.context, false)?;
        let RunView { number, .. } = self.context.client().call(&request).await?;
        self.staged = Default::default();
        let context = transcript::summary(&self.exchanges).map(|context| format!(", with {context}"));
        self.printer.print(&format!("Task {number} started, {why}{}.", context.unwrap_or_default()));
        Ok(())
    }

    async fn converse(&mut self, text: &str) -> Result<(), UserError> {
        let question = self.with_files(text)?;
        let request = match &self.site_chat {
            // A site takes uploads only as a chat begins.
            Some(chat) if self.staged.attachments.is_empty() => {
                let text = Some(with_context(&question, &self.exchanges[chat.exchanges..]));
                let (run, execution) = (chat.run.to_string(), self.flags(false).execution);
                let reply = ReplyRequest { run, text, execution, ..Default::default() };
                reply.prepare(self.context, false).await?.request
            }
            _ => {
                let (prompt, flags) =
                    (with_context(&question, &self.exchanges), self.flags_for_new_chat(false));
                let provider = self.current_provider().map(Into::into);
                let ask =
                    AskRequest { prompt, provider: Vec::from_iter(provider), flags, ..Default::default() };
                ask.prepare(self.context)?.start_request(self.context, false)?
            }
        };
        let Some(run) = self.follow(request).await? else { return Ok(()) };
        let answered = run.steps.last().and_then(|step| step.provider_used.clone().zip(step.answer.clone()));
        self.print_ending(&run, Focus::Reply, answered.as_ref().map(|(provider, _)| provider.as_str()));
        if let Some((provider, answer)) = answered {
            self.record(question, provider.clone(), answer);
            self.site_chat = Some(SiteChat { run: run.number, provider, exchanges: self.exchanges.len() });
        }
        Ok(())
    }

    /// With no question, the last one is put again, without the answer that it got.
    pub(super) async fn ask_council(&mut self, members: &[&str], text: &str) -> Result<(), UserError> {
        if let [only] = members {
            let hint = format!("name another after `@{only}`, or go on with one site by `/provider {only}`");
            return Err(UserError::usage("a council needs at least two sites", hint));
        }
        let (question, earlier) = match (text, self.exchanges.split_last()) {
            ("", Some((last, earlier))) => {
                (self.staged.read(self.context)?.append_to(&last.question)?, earlier)
            }
            ("", None) => {
                return Err(UserError::usage(
                    "there is no message to put to a council",
                    "type `/council TEXT`",
                ));
            }
            _ => (self.with_files(text)?, &self.exchanges[..]),
        };
        let council = CouncilRequest {
            prompt: with_context(&question, earlier),
            provider: members.iter().flat_map(|name| provider_name(name)).collect(),
            flags: RunFlags { model: None, ..self.flags_for_new_chat(false) },
            ..Default::default()
        };
        let request = council.prepare(self.context)?.start_request(self.context, false)?;
        let Some(run) = self.follow(request).await? else { return Ok(()) };
        let outcome = council_outcome(&run);
        self.print_ending(&run, Focus::Run, outcome.is_some().then_some("council"));
        if let Some(outcome) = outcome {
            self.record(question, "a council of several models".into(), outcome);
        }
        Ok(())
    }

    fn with_files(&self, text: &str) -> Result<String, UserError> {
        let text = self.context.reader.request(text)?;
        let question = self.staged.read(self.context)?.append_to(&text);
        // `/file` has shown these.
        self.context.reader.take_notes();
        question
    }

    fn flags_for_new_chat(&self, background: bool) -> RunFlags {
        let uploads = transcript::attachments(&self.exchanges).chain(&self.staged.attachments);
        let attach = IndexSet::<_>::from_iter(uploads).into_iter().cloned().collect();
        RunFlags { attach, model: self.args.model.clone(), ..self.flags(background) }
    }

    /// None if the person did not wait for the end, or the host was stopped.
    async fn follow(&self, request: HostRequest) -> Result<Option<Box<RunView>>, UserError> {
        let display = ProgressDisplay::with_text(self.context).brief();
        match follow_run(self.context, request, &[], None, display).await? {
            Some(FollowOutcome::Ended(run)) => return Ok(Some(run)),
            Some(FollowOutcome::HostStopped) => {
                self.printer
                    .print("The host was stopped before the answer came; `tabcouncil list` has the run.");
            }
            None => {}
        }
        Ok(None)
    }

    /// The run's number stands in place of its receipt, which `show` still gives.
    fn print_ending(&self, run: &RunView, focus: Focus, answered_by: Option<&str>) {
        let (text, receipt) = (render::run(run, focus), render::receipt(run).unwrap_or_default());
        let [result, aside] = [text.result, text.aside].map(|text| text.replace(&receipt, ""));
        let last_line = match answered_by {
            Some(name) => format!("(run {} · {name})", run.number),
            None => "The up arrow brings your message back. /provider, /model and /new change where it goes."
                .into(),
        };
        let unfinished = unfinished_text(self.context, run);
        self.printer.print(&render::paragraphs([
            unfinished,
            result,
            render::lines([aside.trim().into(), last_line]),
        ]));
    }

    /// Files stay set aside until a message that has them is answered.
    fn record(&mut self, question: String, answered_by: String, answer: String) {
        let attachments = std::mem::take(&mut self.staged).attachments.into_iter().collect();
        self.exchanges.push(Exchange { question, attachments, answered_by, answer });
    }
}

/// The question comes first, since a run's title is its first words.
fn with_context(question: &str, exchanges: &[Exchange]) -> String {
    match exchanges {
        [] => question.into(),
        _ => render::paragraphs([question, &transcript::as_context(exchanges)]),
    }
}

/// The verdict or, with none, what each member said.
fn council_outcome(run: &RunView) -> Option<String> {
    let answers =
        run.steps.iter().filter_map(|step| Some(format!("{}:\n{}", step.id, step.answer.as_ref()?)));
    let verdict = run.result["verdict"].as_str().map(Into::into);
    (run.state == RunState::Done).then(|| verdict.unwrap_or_else(|| render::paragraphs(answers)))
}
