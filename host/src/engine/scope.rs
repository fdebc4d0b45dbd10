//! The plugins, settings and flags that apply to one run.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::controls::DeclaredModes;
use super::recipients::{self, Recipients};
use super::spec::StepSpec;
use crate::model::{Failure, RunOptions, Settings, TierWish};
use crate::plugin::{Registry, Role};

/// The plugins and settings under which a run's steps are routed and framed.
#[derive(Clone)]
pub struct RunScope {
    pub registry: Registry,
    pub settings: Settings,
    pub options: RunOptions,
    pub declared: DeclaredModes,
}

impl RunScope {
    pub fn excludes(&self, provider: &str) -> bool {
        recipients::is_excluded(&self.settings, &self.options, provider)
    }

    pub fn exclusions(&self) -> impl Iterator<Item = &str> {
        self.options.exclude.iter().chain(&self.settings.exclude).map(String::as_str)
    }

    pub fn plan_may_name(&self, provider: &str) -> bool {
        recipients::plan_may_name(&self.settings, provider, self.registry.was_added(provider))
    }

    pub(super) fn recipients<'a>(&'a self, spec: &'a StepSpec) -> Recipients<'a> {
        let primary_was_added = spec.primary.as_ref().is_some_and(|primary| self.registry.was_added(primary));
        let Self { settings, options, declared, .. } = self;
        Recipients { spec, settings, options, declared, primary_was_added }
    }

    /// The chain, less what is excluded, has no plugin, or lacks what `--with` and `--temporary` ask for.
    pub fn usable_providers(&self) -> Vec<String> {
        let mut chain = self.installed_chain();
        chain.retain(|name| self.declared.lack(name, &self.options.modes, self.options.temporary).is_none());
        chain
    }

    /// The chain, less what is excluded or has no plugin.
    pub(super) fn installed_chain(&self) -> Vec<String> {
        let mut installed: HashSet<_> = self.registry.provider_names().into_iter().collect();
        self.settings
            .chain
            .iter()
            .filter(|name| installed.remove(*name) && !self.excludes(name))
            .cloned()
            .collect()
    }

    pub(super) async fn role(&self, spec: &StepSpec) -> Result<Option<Arc<Role>>, Failure> {
        match &spec.role {
            Some(name) => self.registry.role(name).await,
            None => Ok(None),
        }
    }

    /// A judge reads the answers, and has no need of the person's uploads.
    pub(super) fn attachments(&self, spec: &StepSpec) -> &[PathBuf] {
        if spec.judging.is_some() { &[] } else { &self.options.attachments }
    }

    pub(super) fn tier(&self, spec: &StepSpec, role: Option<&Role>) -> Option<TierWish> {
        match (spec.tier, self.options.tier) {
            // A chat keeps the model with which it began.
            _ if spec.follows.is_some() || spec.wanted_model(&self.options).is_some() => None,
            (Some(TierWish::Required(_)), _) | (Some(_), None) => spec.tier,
            (_, Some(asked)) => Some(TierWish::Required(asked)),
            (None, None) => role?.info().tier.map(TierWish::Preferred),
        }
    }
}
