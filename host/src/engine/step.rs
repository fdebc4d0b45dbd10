//! One step from start to end: replay, recovery, then each provider in turn.

use std::sync::Arc;

use super::attempt::{AfterAttempt, ProviderAttempt};
use super::error::RunError;
use super::incomplete::take_if_accepted;
use super::journal::Journal;
use super::leases::ProviderLeases;
use super::pass::Pass;
use super::record::StepRecord;
use super::replay::{FollowedStep, StepInput};
use super::restriction::RuledOut;
use super::route::Route;
use super::spec::{StepResult, StepSpec, frame};
use crate::chat::ChatSession;
use crate::clock::{format_millis, millis};
use crate::input::shell_word;
use crate::model::{Failure, Outcome, StepState, Trust};
use crate::plugin::Role;
use crate::store::Survives;

/// Opens the note that lists the sites which a step with no answer could not try.
const RULED_OUT: &str = "ruled out: ";

pub async fn run(pass: Arc<Pass>, spec: StepSpec, input: StepInput) -> Result<StepResult, RunError> {
    let StepInput { followed, hash: input_hash } = input;
    let mut record = match pass.recorded(&spec.id)? {
        Some(record) if record.input_hash == input_hash && record.has_ended() => return Ok(record.result()),
        Some(record) if record.input_hash == input_hash => record,
        _ => StepRecord { input_hash, ..StepRecord::pending(&spec) },
    };
    if pass.live.cancel.is_cancelled() {
        return Err(RunError::Cancelled);
    }
    record.view.state = StepState::Running;
    record.view.notes.retain(|note| !note.starts_with(RULED_OUT));
    let journal = Arc::new(Journal::new(pass.clone(), record));
    journal.save(Survives::Crash)?;

    let step = Step { pass: &pass, spec: &spec, journal: &journal, followed };
    step.get_answer().await?;
    step.finish()
}

struct Step<'a> {
    pass: &'a Pass,
    spec: &'a StepSpec,
    journal: &'a Arc<Journal>,
    followed: Option<FollowedStep>,
}

impl Step<'_> {
    async fn get_answer(&self) -> Result<(), RunError> {
        let scope = &self.pass.scope;
        // The two plugins compile side by side.
        let named = async { Some(scope.registry.provider(self.spec.primary.as_ref()?).await) };
        let (role, _) = tokio::join!(scope.role(self.spec), named);
        let info = role.as_ref().ok().and_then(Option::as_deref).map(Role::info);
        let replied_to =
            self.journal.edit(|record| record.reply.as_ref().map(|reply| reply.provider.clone()));
        let mut route = match replied_to.or(self.followed.as_ref().map(|followed| followed.provider.clone()))
        {
            Some(provider) => Route::fixed(provider, scope),
            None => Route::new(self.spec, info, scope),
        };
        self.journal.edit(|record| {
            record.view.primary_intended = record.view.primary_intended.take().or(route.intended.clone());
        });
        if let Some(site) =
            route.ruled_out.iter().find(|site| route.intended.as_ref() == Some(&site.provider))
        {
            self.journal.note(format!("{} is {}", site.provider, site.reason));
        }
        let unread = self.journal.edit(|record| record.sends.iter().find(|sending| sending.open).cloned());
        let Some(first) = route.remaining().into_iter().next().or(unread.map(|sending| sending.provider))
        else {
            self.note_ruled_out(&route);
            self.journal.note("no provider is left to ask".into());
            return Ok(());
        };
        let (role, framed) =
            match async { Ok((role.clone()?, frame(self.spec, role?.as_deref()).await?)) }.await {
                Ok(ready) => ready,
                Err(failure) => return self.journal.refuse(&first, failure).await,
            };
        if take_if_accepted(self.journal, self.spec, role.as_deref()).await {
            return Ok(());
        }
        let prompt = FramedPrompt { role: role.as_deref(), framed: &framed };
        if self.recover(&mut route, prompt).await? == AfterAttempt::Provider {
            self.ask_each(&mut route, prompt).await?;
        }
        match self.journal.edit(|record| record.view.provider_used.clone()) {
            Some(provider) if route.wrote_input(&provider) => {
                self.journal.note(format!("not independent: {provider} also wrote what it reviews"));
            }
            None if !self.pass.live.cancel.is_cancelled() => self.note_ruled_out(&route),
            _ => {}
        }
        Ok(())
    }

    /// It comes first, since the last note may stand as the step's reason.
    fn note_ruled_out(&self, route: &Route) {
        if !route.ruled_out.is_empty() {
            let note = format!("{RULED_OUT}{}", RuledOut::summary(&route.ruled_out));
            self.journal.edit(|record| record.view.notes.insert(0, note));
        }
    }

    /// Goes back to each chat that may hold the answer, newest first. Nothing is sent.
    async fn recover(&self, route: &mut Route, prompt: FramedPrompt<'_>) -> Result<AfterAttempt, RunError> {
        let sends = self.journal.edit(|record| record.sends.clone());
        for sending in sends.iter().rev().filter(|sending| sending.open) {
            let provider = [sending.provider.clone()];
            let Some(session) = self.connect(&provider[0]).await? else { return Ok(AfterAttempt::End) };
            let leases = self.leases(&session);
            let Some(_lease) = self.wait(&provider[0], leases.take(&provider)).await? else {
                return Ok(AfterAttempt::End);
            };
            if self.attempt(&session, &provider[0], prompt).recover().await? == AfterAttempt::End {
                return Ok(AfterAttempt::End);
            }
        }
        let spent: Vec<_> =
            self.journal.edit(|record| record.sends.iter().map(|s| s.provider.clone()).collect());
        for provider in spent {
            route.mark_tried(&provider);
            self.journal.note(format!(
                "{provider} was not sent the prompt a second time; `tabcouncil resume {} --redo {}` does that",
                self.pass.live.number, shell_word(&self.spec.id)
            ));
        }
        Ok(AfterAttempt::Provider)
    }

    async fn ask_each(&self, route: &mut Route, prompt: FramedPrompt<'_>) -> Result<(), RunError> {
        while let Some(likely) = route.remaining().into_iter().next() {
            // The plugin compiles while Chrome is being reached.
            let (session, _) =
                tokio::join!(self.connect(&likely), self.pass.scope.registry.provider(&likely));
            let Some(session) = session? else { break };
            let leases = self.leases(&session);
            let choices = route.next(|provider| leases.rest_left(provider).is_some());
            let Some(best) = choices.first() else { return self.report_rests(route, leases).await };
            if !choices.iter().any(|provider| leases.is_free(provider)) {
                self.journal.tell(format!("waiting for {}", choices.join(" or ")), false);
            }
            let Some(lease) = self.wait(best, leases.take(&choices)).await? else { break };
            // It may have hit its limit while we queued.
            if !route.next(|provider| leases.rest_left(provider).is_some()).contains(&lease.provider) {
                continue;
            }
            if *best != likely && leases.rest_left(&likely).is_some() {
                self.journal.note(format!("{likely} is resting after a limit"));
            }
            route.mark_tried(&lease.provider);
            self.journal.edit(|record| {
                record.view.primary_intended.get_or_insert_with(|| lease.provider.clone());
            });
            let later_turn = self.spec.follows.as_ref().and_then(|id| self.pass.replay.later_turn(id));
            let chat = later_turn.or_else(|| self.followed.as_ref().map(|followed| followed.chat.clone()));
            if self.attempt(&session, &lease.provider, prompt).send(chat).await? == AfterAttempt::End {
                break;
            }
        }
        Ok(())
    }

    async fn report_rests(&self, route: &Route, leases: ProviderLeases<'_>) -> Result<(), RunError> {
        for provider in &route.remaining() {
            let left = format_millis(millis(leases.rest_left(provider).unwrap_or_default()));
            let detail = format!("resting after a limit; wait {left}, or name it to try at once");
            self.journal.refuse(provider, Failure::new(Outcome::RateLimited, detail)).await?;
        }
        Ok(())
    }

    fn leases<'a>(&'a self, session: &'a ChatSession) -> ProviderLeases<'a> {
        self.pass.engine.leases.for_chrome(session.key(), self.pass.scope.settings.tabs_per_provider)
    }

    fn attempt<'a>(
        &'a self,
        session: &'a ChatSession,
        provider: &'a str,
        prompt: FramedPrompt<'a>,
    ) -> ProviderAttempt<'a> {
        let FramedPrompt { role, framed } = prompt;
        ProviderAttempt {
            journal: self.journal,
            spec: self.spec,
            session,
            leases: self.leases(session),
            provider,
            role,
            framed,
        }
    }

    /// Without Chrome no provider can answer, so one failed attempt is recorded for them all.
    async fn connect(&self, provider: &str) -> Result<Option<ChatSession>, RunError> {
        let say = |text| self.journal.tell(text, false);
        match self
            .wait(provider, self.pass.engine.chats.connect(&self.pass.scope.settings.chrome, &say))
            .await?
        {
            Some(Err(failure)) => self.journal.refuse(provider, failure).await.map(|()| None),
            connected => Ok(connected.and_then(Result::ok)),
        }
    }

    /// Waits for something that must come before a send, unless the run is stopped or out of time.
    async fn wait<T>(&self, provider: &str, event: impl Future<Output = T>) -> Result<Option<T>, RunError> {
        let out_of_time = async {
            match self.pass.deadline {
                Some(deadline) if deadline <= tokio::time::Instant::now() => (),
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.pass.live.cancel.cancelled() => Ok(None),
            () = out_of_time => {
                let failure = Failure::new(Outcome::Timeout, "the run's time ran out first; see --timeout");
                self.journal.refuse(provider, failure).await.map(|()| None)
            }
            value = event => Ok(Some(value)),
        }
    }

    fn finish(&self) -> Result<StepResult, RunError> {
        let stopped = self.pass.live.cancel.is_cancelled();
        let record = self.journal.edit(|record| {
            let view = &mut record.view;
            if view.answer.is_some() {
                let compromised =
                    view.provider_used != view.primary_intended || !view.missing_inputs.is_empty();
                view.state = StepState::Done;
                view.trust =
                    Some(if compromised { Trust::Degraded } else { view.trust.unwrap_or(Trust::Full) });
            } else {
                record.abandon(if stopped { StepState::Cancelled } else { StepState::Failed });
            }
            record.clone()
        });
        self.journal.save(Survives::Crash)?;
        self.pass.progressed();
        let view = &record.view;
        let summary = match (&view.provider_used, view.attempts.last()) {
            (Some(provider), Some(attempt)) => {
                format!("answered by {provider} in {}", format_millis(attempt.ms))
            }
            _ if stopped => "stopped".into(),
            _ => format!("no answer ({})", record.reason()),
        };
        self.journal.tell(summary, false);
        if view.state == StepState::Cancelled { Err(RunError::Cancelled) } else { Ok(record.result()) }
    }
}

/// The role stays at one version from framing to parsing.
#[derive(Clone, Copy)]
struct FramedPrompt<'a> {
    role: Option<&'a Role>,
    framed: &'a str,
}
