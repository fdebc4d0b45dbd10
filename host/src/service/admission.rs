//! Taking on a new run: checking it, copying its inputs and giving it a number.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::Service;
use super::connection::Subscription;
use super::controls::check_steps;
use super::protocol::{Attach, DryRun, Submission};
use crate::engine::{Restriction, RunScope};
use crate::input::secrets::Masks;
use crate::input::{choices_hint, quoted, title};
use crate::model::{RunOptions, RunState, Settings, UserError};
use crate::platform;
use crate::store::{RunRef, RunStatus, StoreError};

/// In a slow mode, a site may show nothing new until it has finished, which can take over an hour.
const SLOW_STUCK_AFTER: Duration = Duration::from_secs(3 * 60 * 60);

impl Service {
    pub(super) async fn scope(
        &self,
        settings: &Settings,
        options: &RunOptions,
    ) -> Result<RunScope, UserError> {
        let registry = self.engine.plugins.registry(&settings.plugin_folders).await?;
        Ok(RunScope {
            registry,
            settings: settings.clone(),
            options: options.clone(),
            declared: Default::default(),
        })
    }

    /// Returns the scope of the run-to-be, and all warnings about it.
    async fn check(&self, submission: &mut Submission) -> Result<(RunScope, Vec<String>), UserError> {
        let scope = self.admit_controls(submission).await?;
        let workflow = submission.job.workflow();
        let mut warnings = submission.warnings.clone();
        warnings.extend(workflow.check(&scope).await?);
        warnings
            .extend(scope.registry.problems().await.iter().map(|problem| format!("plugin file {problem}")));
        let mut named = workflow.named_providers();
        named.extend(scope.options.judge.as_deref());
        check_providers(&scope, named.iter().copied())?;
        check_steps(&scope, submission).await?;
        check_recipients(&scope, &named, &workflow.planned_providers())?;
        let installed = scope.registry.provider_names();
        let absent = scope.settings.chain.iter().filter(|name| !installed.contains(name));
        warnings.extend(absent.map(|name| format!("`chain` names {}, which has no plugin", quoted(name))));
        Ok((scope, warnings))
    }

    pub(super) async fn preview(&self, mut submission: Submission) -> Result<DryRun, UserError> {
        let (scope, mut warnings) = self.check(&mut submission).await?;
        let (mut steps, mut judge, mut masks) = (Vec::new(), None, Masks::new("0000"));
        for spec in submission.job.workflow().foreseen_steps(&scope).await? {
            let preview = scope.preview(&spec, &mut masks).await;
            let preview =
                preview.map_err(|fault| UserError::plugin(fault.detail, "see `tabcouncil plugin list`"))?;
            match spec.is_unlisted() {
                true => judge = Some(preview),
                false => steps.push(preview),
            }
        }
        let masked: indexmap::IndexSet<&String> =
            steps.iter().chain(&judge).flat_map(|step| &step.masked).collect();
        warnings.extend(masked.into_iter().cloned());
        Ok(DryRun { steps, judge, warnings })
    }

    pub(super) async fn start(
        self: &Arc<Self>,
        id: String,
        mut submission: Submission,
        rejoin: bool,
        attach: Attach,
    ) -> Result<Subscription, UserError> {
        let (_, warnings) = self.check(&mut submission).await?;
        let fingerprint = fingerprint(&submission);
        let store = &self.engine.store;
        let mut handles = self.handles.lock();
        let mut earlier = store.find_run(&RunRef(id.clone()))?;
        if earlier.is_none() && rejoin {
            earlier = store.unfinished_runs()?.into_iter().rfind(|run| run.status.fingerprint == fingerprint);
        }
        if let Some(run) = earlier {
            return Ok(Subscription::to(run, &handles, attach));
        }
        let folder = self.engine.home.run_folder(&id).join("tmp").join("attachments");
        copy_attachments(&mut submission.options.attachments, &folder).map_err(StoreError::from)?;
        let (workflow, now) = (submission.job.workflow(), self.engine.clock.now());
        let status = RunStatus {
            kind: workflow.kind(),
            state: RunState::Queued,
            title: title(workflow.subject()),
            directory: submission.directory.clone(),
            fingerprint,
            created_at: now,
            touched_at: now,
            progressed_at: now,
            stuck_after: stuck_after(&submission),
            expire_after: submission.settings.expire_after,
            reminded: false,
            stopping: false,
            warnings,
            replies: Vec::new(),
            ending: None,
            detail: None,
            receipt: None,
        };
        let run = store.create_run(&id, status, &submission)?;
        Ok(self.drive(&mut handles, run, submission, attach))
    }
}

/// Refuses a run in which it is already plain that a step could go nowhere.
fn check_recipients(scope: &RunScope, named: &[&str], planned: &[&str]) -> Result<(), UserError> {
    let RunScope { settings, options, .. } = scope;
    let chosen = || named.iter().chain(planned).copied();
    check_providers(scope, chosen().chain(scope.exclusions()))?;
    if let Some(name) = chosen().find(|name| options.only && scope.excludes(name)) {
        return Err(UserError::usage(
            format!("{name} is excluded, and --only allows no other provider"),
            "drop --only, or take the provider out of `exclude`",
        ));
    }
    if let Some(name) = named.iter().find(|name| !settings.chain_is_set && scope.excludes(name)) {
        return Err(UserError::usage(
            format!("{name} is excluded, and {}", Restriction::Named),
            "name another provider, or take this one out of `exclude`",
        ));
    }
    if let Some(name) = planned.iter().find(|name| options.only && !scope.plan_may_name(name)) {
        return Err(UserError::usage(
            format!("the plan asks for {name}, which is not in `chain`, and --only allows no other provider"),
            format!("drop --only, change the step's `primary`, or add {name} to `chain` in the config file"),
        ));
    }
    let mut may_be_asked = named.iter().chain(planned.iter().filter(|name| scope.plan_may_name(name)));
    if scope.usable_providers().is_empty() && may_be_asked.all(|name| scope.excludes(name)) {
        return Err(UserError::usage(
            "no provider is left to ask",
            "exclude fewer, or see `chain` and `exclude` in the config file",
        ));
    }
    Ok(())
}

pub(super) fn check_providers<'a>(
    scope: &RunScope,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), UserError> {
    let installed = scope.registry.provider_names();
    match names.into_iter().find(|name| !installed.iter().any(|known| known == name)) {
        None => Ok(()),
        Some(name) => Err(UserError::input(
            format!("unknown provider {}", quoted(name)),
            choices_hint(name, installed.iter().map(String::as_str)),
        )),
    }
}

fn stuck_after(Submission { settings, options, .. }: &Submission) -> Duration {
    let is_default = settings.stuck_after == Settings::default().stuck_after;
    if options.is_slow && is_default { SLOW_STUCK_AFTER } else { settings.stuck_after }
}

/// Time limits are left out: a caller that repeats itself may be more or less patient.
fn fingerprint(Submission { job, options, directory, .. }: &Submission) -> String {
    let options =
        RunOptions { timeout: None, timeout_is_default: false, step_timeout: None, ..options.clone() };
    let asked = serde_json::to_vec(&(job, options, directory.to_string_lossy())).unwrap_or_default();
    hex::encode(Sha256::digest(asked))
}

/// A step that runs later, or after a crash, must upload what the caller saw.
fn copy_attachments(attachments: &mut [PathBuf], folder: &Path) -> std::io::Result<()> {
    let originals = attachments.to_vec();
    for (index, path) in attachments.iter_mut().enumerate() {
        // A copy keeps as much of its path as tells it from another file of the same name.
        let copy = folder.join(index.to_string()).join(crate::input::uploads::distinct_end(path, &originals));
        platform::create_private_dir(copy.parent().unwrap_or(folder))?;
        std::fs::copy(&*path, &copy)?;
        *path = copy;
    }
    Ok(())
}
