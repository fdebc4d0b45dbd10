//! Checks what a new run wants of the sites' controls, as far as that can be done without opening a site.

use url::Url;

use super::Service;
use super::protocol::Submission;
use crate::engine::{DeclaredModes, Restriction, RunScope, StepSpec};
use crate::input::{choices_hint, quoted};
use crate::model::{Site, TEMPORARY, UserError};
use crate::plugin::origin_of;
use crate::workflow::Job;

impl Service {
    /// The scope of a run, with what the providers declare if its steps need modes or temporary chats.
    pub(super) async fn run_scope(&self, submission: &Submission) -> Result<RunScope, UserError> {
        let mut scope = self.scope(&submission.settings, &submission.options).await?;
        if scope.options.temporary || !wanted_modes(submission).is_empty() {
            scope.declared = DeclaredModes::read(&scope.registry).await;
        }
        Ok(scope)
    }

    /// The same for a new run. Fills in what only the providers can tell: whose chat an address is, and whether a mode
    /// is slow.
    pub(super) async fn admit_controls(&self, submission: &mut Submission) -> Result<RunScope, UserError> {
        let mut scope = self.run_scope(submission).await?;
        let modes = wanted_modes(submission);
        check_names(&scope, &modes, submission)?;
        submission.options.is_slow = modes.iter().any(|mode| scope.declared.is_slow(mode));
        scope.options.is_slow = submission.options.is_slow;
        if let (Some(address), Job::Ask(job)) = (&submission.options.chat, &mut submission.job) {
            job.provider = Some(provider_of(&scope, address, job.provider.as_deref()).await?);
        }
        Ok(scope)
    }
}

fn wanted_modes(submission: &Submission) -> Vec<String> {
    let planned = submission.job.planned_steps().iter().flat_map(|step| &step.modes);
    submission.options.modes.iter().chain(planned).cloned().collect()
}

fn check_names(scope: &RunScope, modes: &[String], submission: &Submission) -> Result<(), UserError> {
    let known = scope.declared.all_modes();
    if let Some(mode) = modes.iter().find(|mode| !known.contains(&mode.as_str())) {
        let hint = if mode == TEMPORARY {
            "use --temporary".into()
        } else {
            choices_hint(mode, known.iter().copied())
        };
        return Err(UserError::input(format!("unknown mode {}", quoted(mode)), hint));
    }
    let providers = scope.registry.provider_names();
    let planned = submission.job.planned_steps().iter().filter_map(|step| step.model.as_ref());
    match planned.chain(&scope.options.model).find(|model| providers.contains(&model.to_lowercase())) {
        None => Ok(()),
        Some(site) => Err(UserError::input(
            format!("{} is a provider, and not a model", quoted(site)),
            format!(
                "name it with --provider or a step's `primary`; `tabcouncil models {}` lists its models",
                site.to_lowercase()
            ),
        )),
    }
}

/// Refuses a run with a step that its modes, or the temporary chat, leave with no site.
pub(super) async fn check_steps(scope: &RunScope, submission: &Submission) -> Result<(), UserError> {
    if !scope.options.temporary && wanted_modes(submission).is_empty() {
        return Ok(());
    }
    if scope.usable_providers().is_empty() && submission.job.workflow().named_providers().is_empty() {
        check_step(scope, &StepSpec::new("", "")).await?;
    }
    for spec in submission.job.workflow().foreseen_steps(scope).await? {
        check_step(scope, &spec).await?;
    }
    Ok(())
}

async fn check_step(scope: &RunScope, spec: &StepSpec) -> Result<(), UserError> {
    let Some((named, lack)) = scope.unmet_need(spec).await else { return Ok(()) };
    let (modes, temporary) = (spec.required_modes(&scope.options), scope.options.temporary);
    let (missing, otherwise) = match lack {
        Restriction::NoTemporaryChat => {
            ("a temporary chat".into(), "allow a lasting chat with --no-temporary")
        }
        _ => (format!("the mode {}", modes.join(" together with ")), "see `tabcouncil models`"),
    };
    let message = match named {
        Some(provider) => format!("{provider} does not have {missing}"),
        None => format!("no provider that may be asked has {missing}"),
    };
    Err(UserError::usage(
        message,
        match scope.declared.providers_with(&modes, temporary) {
            able if able.is_empty() => otherwise.into(),
            able => format!("ask one of {}, or {otherwise}", able.join(", ")),
        },
    ))
}

async fn provider_of(scope: &RunScope, address: &str, named: Option<&str>) -> Result<String, UserError> {
    let origin = origin_of(address).unwrap_or_default();
    let mut candidates = scope.registry.provider_names();
    // Two providers may share an origin, and the one that was named decides.
    candidates.sort_by_key(|name| Some(name.as_str()) != named);
    for name in candidates {
        let Ok(provider) = scope.registry.provider(&name).await else { continue };
        if !provider.site().origins.contains(&origin) {
            continue;
        }
        if let Some(named) = named.filter(|named| *named != name) {
            let message = format!("{} is an address of {name}, and not of {named}", quoted(address));
            return Err(UserError::usage(message, "leave out --provider, since the address picks it"));
        }
        return match may_hold_chat(provider.site(), address) {
            true => Ok(name),
            false => Err(UserError::input(
                format!("{} is neither a chat nor a project on {name}", quoted(address)),
                "open the chat in your browser, and copy its address; a link for sharing will not do",
            )),
        };
    }
    Err(UserError::input(
        format!("{} is on no provider's site", quoted(address)),
        "give the address of a chat on one of the sites in `tabcouncil plugin list`",
    ))
}

/// Where the addresses of a site's projects are not known, any but that of its start page may be one.
fn may_hold_chat(site: &Site, address: &str) -> bool {
    let matches = |pattern: &String| regex_lite::Regex::new(pattern).is_ok_and(|it| it.is_match(address));
    let is_start_page = Url::parse(address).ok() == Url::parse(&site.start_url).ok();
    site.chat_urls.iter().chain(&site.project_urls).any(matches)
        || (site.project_urls.is_empty() && !is_start_page)
}
