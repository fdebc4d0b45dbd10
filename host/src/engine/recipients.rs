//! Which sites may get a step's text, and why the others may not.

use super::controls::DeclaredModes;
use super::restriction::Restriction;
use super::spec::StepSpec;
use crate::model::{BUILT_IN_ORDER, RunOptions, Settings};

/// The rules for a new chat of one step. Routing and the outbound check both ask here.
#[derive(Clone, Copy)]
pub struct Recipients<'a> {
    pub spec: &'a StepSpec,
    pub settings: &'a Settings,
    pub options: &'a RunOptions,
    pub declared: &'a DeclaredModes,
    /// The person installed the step's `primary` themselves.
    pub primary_was_added: bool,
}

impl Recipients<'_> {
    /// Why the site may not get the step. `--only` is left to the route, which knows the first choice.
    pub fn restriction(self, provider: &str) -> Option<Restriction> {
        let Self { spec, options, declared, .. } = self;
        let is_fallback = spec.primary.as_ref().is_some_and(|primary| primary != provider)
            || !(spec.named.is_empty() || has(&spec.named, provider));
        // Two sites may use one name, such as Pro or High, for quite different things.
        let has_model = is_fallback && spec.wanted_model(options).is_some();
        (is_fallback && options.chat.is_some())
            .then_some(Restriction::ChatIsElsewhere)
            .or_else(|| self.restriction_by_choice(provider))
            .or(has_model.then_some(Restriction::ModelIsElsewhere))
            .or_else(|| declared.lack(provider, &spec.required_modes(options), options.temporary))
    }

    /// The same, by the sites that the person chose.
    fn restriction_by_choice(self, provider: &str) -> Option<Restriction> {
        let Self { spec, settings, options, primary_was_added, .. } = self;
        if is_excluded(settings, options, provider) {
            return Some(Restriction::Excluded);
        }
        if spec.primary.as_deref() == Some(provider) {
            let is_allowed = !spec.primary_is_planned || plan_may_name(settings, provider, primary_was_added);
            return (!is_allowed).then_some(Restriction::NotInChain);
        }
        if has(&spec.named, provider) {
            return None;
        }
        let has_named = (spec.primary.is_some() && !spec.primary_is_planned) || !spec.named.is_empty();
        if has_named && !settings.chain_is_set {
            return Some(Restriction::Named);
        }
        let outside = match self.judges() {
            Some(judges) => (!has(judges, provider)).then_some(Restriction::HasNotAnswered),
            None => (!has(&settings.chain, provider)).then_some(Restriction::NotInChain),
        };
        outside.or(spec.among.as_ref().filter(|among| !has(among, provider)).map(|_| Restriction::HasOwnStep))
    }

    /// A page that is signed out may answer only if somebody chose the site.
    pub fn allows_guest(self, provider: &str) -> bool {
        self.settings.chain_is_set
            || self.spec.primary.as_deref() == Some(provider)
            || has(&self.spec.named, provider)
            || self.judges().is_some()
    }
}

impl<'a> Recipients<'a> {
    /// For a judge that must be one of the sites that have answered: those sites.
    pub fn judges(self) -> Option<&'a [String]> {
        let judging = self.spec.judging.as_ref()?;
        let is_confined = !self.settings.chain_is_set || judging.all_named || self.options.only;
        is_confined.then_some(&judging.answered)
    }
}

pub fn is_excluded(settings: &Settings, options: &RunOptions, provider: &str) -> bool {
    has(&settings.exclude, provider) || has(&options.exclude, provider)
}

/// A plan may be someone else's, so `chain` limits it. A site that the person added was installed on purpose.
pub fn plan_may_name(settings: &Settings, provider: &str, was_added: bool) -> bool {
    !settings.chain_is_set
        || has(&settings.chain, provider)
        || (was_added && !BUILT_IN_ORDER.contains(&provider))
}

fn has(providers: &[String], provider: &str) -> bool {
    providers.iter().any(|other| other == provider)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sites that may get the step, with `*` after those that may answer as a guest.
    fn allowed(spec: &StepSpec, chain: Option<&[&str]>) -> String {
        let mut settings = Settings { exclude: vec!["mimo".into()], ..Settings::default() };
        if let Some(chain) = chain {
            (settings.chain, settings.chain_is_set) = (chain.iter().map(|&name| name.into()).collect(), true);
        }
        let primary_was_added = spec.primary.as_deref() == Some("llama");
        let (options, declared) = (&RunOptions::default(), &DeclaredModes::default());
        let recipients = Recipients { spec, settings: &settings, options, declared, primary_was_added };
        let sites = ["gemini", "claude", "qwen", "mimo", "grok", "llama"].into_iter();
        let mark = |site| format!("{site}{}", if recipients.allows_guest(site) { "*" } else { "" });
        sites.filter(|site| recipients.restriction(site).is_none()).map(mark).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_kind_of_choice_reaches_only_its_own_sites() {
        let step = || StepSpec::new("a", "");
        let site = |name: &str| Some(name.to_owned());
        let judge = |all_named| step().judging(vec!["qwen".into(), "mimo".into()], all_named);
        let cases = [
            (step().primary(site("qwen")), "qwen*", "claude* qwen*"),
            (step().primary(site("mimo")), "", "claude*"),
            (step().planned(site("qwen")), "gemini claude qwen*", "claude*"),
            (step().planned(site("llama")), "gemini claude qwen llama*", "claude* llama*"),
            (step().planned(site("grok")), "gemini claude qwen grok*", "claude*"),
            (step().prefer("grok"), "gemini claude qwen", "claude*"),
            (
                step().on_any_of(vec!["qwen".into(), "gemini".into()]),
                "gemini* qwen*",
                "gemini* claude* qwen*",
            ),
            (step().prefer("qwen"), "gemini claude qwen", "claude*"),
            (judge(false), "qwen*", "claude*"),
            (judge(true), "qwen*", "qwen*"),
            (judge(true).primary(site("gemini")), "gemini*", "gemini* qwen*"),
        ];
        for (spec, without_chain, with_chain) in cases {
            assert_eq!(allowed(&spec, None), without_chain, "{spec:?}");
            assert_eq!(allowed(&spec, Some(&["claude", "mimo"])), with_chain, "{spec:?}");
        }
    }
}
