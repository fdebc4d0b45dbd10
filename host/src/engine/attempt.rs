//! One step on one provider: the send or the recovery, the role's judgement, and at most one question more.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::error::RunError;
use super::incomplete;
use super::journal::{Journal, SendObserver};
use super::leases::ProviderLeases;
use super::outbound::{OutboundMessage, prepare_outbound};
use super::outputs::{AnswerToJudge, Uploads, lost_words};
use super::record::{ReplyToSite, SendRecord, SentMessage, leaves_chat_open};
use super::spec::StepSpec;
use crate::chat::{Bookmark, ChatAnswer, ChatSession, ChatTarget, ExchangeRequest};
use crate::clock::{format_millis, millis};
use crate::home::outputs;
use crate::model::{Attempt, Failure, Outcome, Sent, Trust, limits};
use crate::plugin::{Judgement, Role};
use crate::store::Survives;

/// For an attempt in a run with no time limit. It is far longer than any answer, and still frees a tab that hangs.
const DEFAULT_STEP_TIMEOUT: Duration = Duration::from_secs(60 * 60);
/// The same in a slow mode. Research can take over an hour.
const SLOW_STEP_TIMEOUT: Duration = Duration::from_secs(6 * 60 * 60);
/// For a provider that hit a limit and did not say for how long: enough for a burst limit to pass, and cheap if wrong.
const DEFAULT_COOLDOWN: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterAttempt {
    Provider,
    End,
}

pub struct ProviderAttempt<'a> {
    pub journal: &'a Arc<Journal>,
    pub spec: &'a StepSpec,
    pub session: &'a ChatSession,
    pub leases: ProviderLeases<'a>,
    pub provider: &'a str,
    pub role: Option<&'a Role>,
    pub framed: &'a str,
}

/// A message and where it goes, or where it went.
struct OutgoingTurn {
    prompt: String,
    /// Outputs of earlier steps.
    uploads: Vec<PathBuf>,
    target: ChatTarget,
    earlier_answer: Option<String>,
}

impl ProviderAttempt<'_> {
    /// A site that will not take the files of earlier steps is told that they are missing.
    pub async fn send(&self, chat: Option<Bookmark>) -> Result<AfterAttempt, RunError> {
        if let Some(ReplyToSite { chat, text, .. }) = self.journal.edit(|record| record.reply.clone()) {
            let turn = OutgoingTurn {
                prompt: text,
                uploads: Vec::new(),
                target: ChatTarget::Continue(chat),
                earlier_answer: None,
            };
            return self.exchange_until_accepted(turn).await;
        }
        let uploads = Uploads::of(self.spec);
        let after = self.send_with(chat.clone(), &uploads).await?;
        let failed = self.journal.edit(|record| record.view.attempts.last().cloned());
        match failed.filter(|_| after == AfterAttempt::Provider).and_then(|attempt| uploads.after(&attempt)) {
            Some(fewer) => self.send_with(chat, &fewer).await,
            None => Ok(after),
        }
    }

    async fn send_with(
        &self,
        chat: Option<Bookmark>,
        uploads: &Uploads<'_>,
    ) -> Result<AfterAttempt, RunError> {
        self.journal.edit(|record| record.missing_files = uploads.shortfall());
        let framed = uploads.explained_in(self.framed);
        let prompt = match self.journal.pass.scope.registry.provider(self.provider).await {
            Ok(provider) => self.spec.suffixed(&framed, provider.site().suffix.as_ref()),
            Err(failure) => {
                return self.journal.refuse(self.provider, failure).await.map(|()| AfterAttempt::Provider);
            }
        };
        if prompt.len() > limits::PROMPT_BYTES {
            let detail =
                format!("with its inputs the prompt is {} bytes, past the limit of 4 MiB", prompt.len());
            return self
                .journal
                .refuse(self.provider, Failure::new(Outcome::TooLong, detail))
                .await
                .map(|()| AfterAttempt::End);
        }
        self.exchange_until_accepted(OutgoingTurn {
            prompt,
            uploads: uploads.paths(),
            target: chat.map_or(ChatTarget::NewChat, ChatTarget::Continue),
            earlier_answer: None,
        })
        .await
    }

    pub async fn recover(&self) -> Result<AfterAttempt, RunError> {
        let sending = || self.journal.edit(|record| record.sending(self.provider).cloned());
        let reread = |SentMessage { prompt, bookmark, earlier_answer, .. }| {
            self.exchange_until_accepted(OutgoingTurn {
                prompt,
                uploads: Vec::new(),
                target: ChatTarget::Recover(bookmark),
                earlier_answer,
            })
        };
        if let Some(second) = sending().and_then(|sending| sending.second)
            && reread(second).await? == AfterAttempt::End
        {
            return Ok(AfterAttempt::End);
        }
        // Also when the second message turns out never to have gone.
        match sending() {
            Some(SendRecord { first, second: None, open: true, .. }) => reread(first).await,
            _ => Ok(AfterAttempt::Provider),
        }
    }

    async fn exchange_until_accepted(&self, mut turn: OutgoingTurn) -> Result<AfterAttempt, RunError> {
        loop {
            let mut attempt = self.journal.begin(self.provider).await;
            let started = Instant::now();
            let result = match prepare_outbound(
                &self.journal.pass,
                self.spec,
                self.provider,
                &turn.prompt,
                &turn.uploads,
                &turn.target,
            )
            .await?
            {
                Ok(outbound) => self.exchange(&turn, outbound, &mut attempt).await,
                Err(refusal) => Err(refusal),
            };
            attempt.ms = millis(started.elapsed());
            let answer = match result {
                Ok(answer) => answer,
                Err(failure) => return self.fail(attempt, failure, &turn),
            };
            attempt.plugin.clone_from(&answer.plugin);
            attempt.timings.clone_from(&answer.timings);
            self.journal.pass.engine.end_rest(self.leases, self.provider);
            if let Some(unread) = answer.outputs.unread.clone() {
                return self.fail(
                    attempt,
                    incomplete::keep(self.journal, self.provider, answer, &unread),
                    &turn,
                );
            }
            let failure = match self.judge(&answer, turn.earlier_answer.clone()).await {
                Ok(Judgement::Accept(parsed)) => return self.accept(attempt, answer, parsed),
                Ok(Judgement::AskAgain { prompt, reason }) if turn.earlier_answer.is_none() => {
                    let failure = Failure::new(Outcome::Rejected, format!("{reason}; asking once more"));
                    self.journal.log(attempt, failure.sent(Sent::Yes));
                    self.journal.edit(|record| {
                        if let Some(sending) = record.sending(self.provider) {
                            sending.first_outputs.clone_from(&answer.outputs.saved);
                        }
                    });
                    turn = OutgoingTurn {
                        prompt,
                        uploads: Vec::new(),
                        target: ChatTarget::Continue(answer.bookmark),
                        earlier_answer: Some(answer.markdown),
                    };
                    continue;
                }
                Ok(Judgement::AskAgain { reason, .. } | Judgement::Reject(reason)) => {
                    Failure::new(Outcome::Rejected, reason)
                }
                Err(failure) => failure,
            };
            return self.fail(
                attempt,
                Failure { partial: Some(answer.markdown), ..failure.sent(Sent::Yes) },
                &turn,
            );
        }
    }

    async fn exchange(
        &self,
        turn: &OutgoingTurn,
        outbound: OutboundMessage,
        attempt: &mut Attempt,
    ) -> Result<ChatAnswer, Failure> {
        let pass = &self.journal.pass;
        let options = &pass.scope.options;
        let usual = if options.is_slow { SLOW_STEP_TIMEOUT } else { DEFAULT_STEP_TIMEOUT };
        let allowed = options.step_timeout.or(options.time_limit()).unwrap_or(usual);
        let own_deadline = Instant::now() + allowed;
        let opens_chat = matches!(turn.target, ChatTarget::NewChat);
        if turn.earlier_answer.is_none() {
            self.journal.edit(|record| record.view.prompt = Some(outbound.prompt.clone()));
        }
        let observer = Arc::new(SendObserver::new(
            self.journal,
            self.provider,
            &outbound.prompt,
            turn.earlier_answer.clone(),
        ));
        let request = ExchangeRequest {
            registry: pass.scope.registry.clone(),
            provider: self.provider.into(),
            prompt: outbound.prompt,
            attachments: outbound.attachments,
            output_folder: Some(outputs::folder_in(&pass.folder)),
            tier: pass.scope.tier(self.spec, self.role).filter(|_| opens_chat),
            model: self.spec.wanted_model(options).map(String::from),
            modes: self.spec.required_modes(options),
            preferred_modes: self.role.map(|role| role.info().modes.clone()).unwrap_or_default(),
            temporary: options.temporary,
            address: options.chat.clone(),
            place: turn.target.clone(),
            allow_guest: outbound.allow_guest,
            heal: !options.no_heal,
            study: false,
            wait_for_fix: options.wait_for_fix,
            upload_timeout: options.upload_timeout,
            deadline: pass.deadline.map_or(own_deadline, |deadline| deadline.min(own_deadline)),
            cancel: pass.live.cancel.clone(),
            observer: observer.clone(),
        };
        let answered = self.session.exchange(request).await;
        attempt.quotas = observer.take_quotas();
        pass.engine.note_quotas(self.provider, &attempt.quotas);
        answered
    }

    async fn judge(&self, answer: &ChatAnswer, earlier_answer: Option<String>) -> Result<Judgement, Failure> {
        let (outputs, documents_start) = (&answer.outputs.saved, answer.outputs.documents_start);
        let lost = lost_words(answer);
        AnswerToJudge { markdown: &answer.markdown, outputs, documents_start, lost, earlier_answer }
            .judge(self.spec, self.role)
            .await
    }

    fn accept(&self, attempt: Attempt, answer: ChatAnswer, parsed: Value) -> Result<AfterAttempt, RunError> {
        self.journal.edit(|record| {
            let view = &mut record.view;
            view.attempts.push(attempt);
            view.trust = Some(if answer.healed || answer.settled { Trust::Degraded } else { Trust::Full });
            view.answer = Some(answer.markdown);
            view.source = Some(answer.source);
            view.partial = None;
            view.reasoning = answer.reasoning;
            view.sources = answer.sources;
            view.outputs = answer.outputs.saved;
            view.model = answer.model;
            view.healed = answer.healed;
            view.notes.extend(answer.notes);
            record.parsed = parsed;
            record.complete_answer(self.provider, answer.bookmark);
        });
        Ok(AfterAttempt::End)
    }

    fn fail(
        &self,
        attempt: Attempt,
        mut failure: Failure,
        turn: &OutgoingTurn,
    ) -> Result<AfterAttempt, RunError> {
        if failure.outcome == Outcome::RateLimited {
            let rest = failure.retry_after.unwrap_or(DEFAULT_COOLDOWN);
            self.journal.pass.engine.rest(self.leases, self.provider, rest);
            failure.detail += &format!("; do not retry here for {}", format_millis(millis(rest)));
        }
        self.journal.edit(|record| {
            let Some(sending) = record.sending(self.provider) else { return };
            let second = turn.earlier_answer.is_some();
            let message = if second { sending.second.as_ref() } else { Some(&sending.first) };
            if message.is_some_and(|message| message.arrived) {
                // The journal has proof of the send, which outweighs what the page shows now.
                failure.sent = Sent::Yes;
            }
            let url = sending.latest().bookmark.url.clone();
            match (failure.sent, second) {
                (Sent::No, false) => record.sends.retain(|sending| sending.provider != self.provider),
                (Sent::No, true) => sending.second = None,
                (sent, _) => sending.open = leaves_chat_open(failure.outcome, sent),
            }
            if failure.sent != Sent::No && (failure.partial.is_some() || record.view.partial.is_none()) {
                record.view.url = url;
            }
        });
        let pass = &self.journal.pass;
        let over = pass.live.cancel.is_cancelled() || pass.deadline.is_some_and(|end| end <= Instant::now());
        let ends_step = over || !failure.outcome.allows_fallback();
        self.journal.log(attempt, failure);
        self.journal.save(Survives::Crash)?;
        Ok(if ends_step { AfterAttempt::End } else { AfterAttempt::Provider })
    }
}
