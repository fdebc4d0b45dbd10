//! What a step wants of a site's controls, from its own fields and the run's flags, and which sites can give that.

use std::collections::BTreeMap;

use super::restriction::Restriction;
use super::spec::StepSpec;
use crate::model::{RunOptions, TierWish};
use crate::plugin::Registry;

/// What each provider declares. It is read only for a run that needs it, since that loads every plugin.
#[derive(Clone, Debug, Default)]
pub struct DeclaredModes(BTreeMap<String, SiteModes>);

#[derive(Clone, Debug)]
struct SiteModes {
    modes: Vec<String>,
    slow: Vec<String>,
    has_temporary_chat: bool,
}

impl DeclaredModes {
    /// A plugin that does not load is left out. The step that tries it says why.
    pub async fn read(registry: &Registry) -> Self {
        let mut declared = BTreeMap::new();
        for name in registry.provider_names() {
            let Ok(provider) = registry.provider(&name).await else { continue };
            let (site, modes) = (provider.site(), provider.site().mode_names());
            let slow = modes.iter().filter(|mode| site.is_slow_in(mode)).cloned().collect();
            declared.insert(name, SiteModes { modes, slow, has_temporary_chat: site.has_temporary_chat() });
        }
        Self(declared)
    }

    pub fn all_modes(&self) -> Vec<&str> {
        let modes = self.0.values().flat_map(|site| &site.modes).map(String::as_str);
        Vec::from_iter(std::collections::BTreeSet::from_iter(modes))
    }

    pub fn is_slow(&self, mode: &str) -> bool {
        self.0.values().any(|site| site.slow.iter().any(|slow| slow == mode))
    }

    /// Why the provider cannot serve a step that needs these.
    pub fn lack(&self, provider: &str, modes: &[String], temporary: bool) -> Option<Restriction> {
        let site = self.0.get(provider)?;
        if temporary && !site.has_temporary_chat {
            return Some(Restriction::NoTemporaryChat);
        }
        modes.iter().any(|mode| !site.modes.contains(mode)).then_some(Restriction::LacksMode)
    }

    /// The providers that can serve such a step.
    pub fn providers_with(&self, modes: &[String], temporary: bool) -> Vec<&str> {
        self.0.keys().map(String::as_str).filter(|name| self.lack(name, modes, temporary).is_none()).collect()
    }
}

impl StepSpec {
    /// `--model` and `--with` are meant for the work, and not for the steps that plan, review or judge it.
    fn does_the_work(&self) -> bool {
        self.judging.is_none() && self.avoid.is_empty() && !self.is_preparatory
    }

    /// The step's own model or tier beats `--model`.
    pub(super) fn wanted_model<'a>(&'a self, options: &'a RunOptions) -> Option<&'a str> {
        let takes_flag = self.does_the_work() && !matches!(self.tier, Some(TierWish::Required(_)));
        self.model.as_deref().or(options.model.as_deref().filter(|_| takes_flag))
    }

    /// The modes without which the step is not sent.
    pub fn required_modes(&self, options: &RunOptions) -> Vec<String> {
        let from_flag = options.modes.iter().filter(|_| self.does_the_work());
        let modes: indexmap::IndexSet<_> = self.modes.iter().chain(from_flag).cloned().collect();
        modes.into_iter().collect()
    }
}
