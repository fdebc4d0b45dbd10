//! The order in which a step tries the providers that may get it.

use super::restriction::{Restriction, RuledOut};
use super::scope::RunScope;
use super::spec::StepSpec;
use crate::model::BUILT_IN_ORDER;
use crate::plugin::RoleInfo;

#[derive(Debug)]
pub struct Route {
    /// What the caller or the role wanted, whether or not it can be used.
    pub intended: Option<String>,
    /// Tried first, and waited for if it is busy.
    first: Option<String>,
    /// The caller named `first`, so a rest does not hold it back.
    named: bool,
    others: Vec<String>,
    authors: Vec<String>,
    reserved: Vec<String>,
    only: bool,
    pub ruled_out: Vec<RuledOut>,
}

impl Route {
    pub fn new(spec: &StepSpec, role: Option<&RoleInfo>, scope: &RunScope) -> Self {
        let mut authors = spec.avoid.clone();
        if role.is_some_and(|role| role.reviewing) {
            authors.extend(spec.reviews.iter().cloned());
        }
        let recipients = scope.recipients(spec);
        let is_allowed = |provider: &String| recipients.restriction(provider).is_none();
        let pool = recipients.judges().map_or_else(|| scope.installed_chain(), <[_]>::to_vec);
        let is_fallback = |provider: &String| !spec.named.is_empty() && !spec.named.contains(provider);
        let reserved = spec
            .reserved
            .iter()
            .chain(pool.iter().filter(|provider| is_fallback(provider)))
            .cloned()
            .collect();
        let pool = pool.into_iter().filter(|provider| !(scope.options.only && is_fallback(provider)));
        let pool: indexmap::IndexSet<String> =
            spec.named.iter().cloned().chain(pool).filter(is_allowed).collect();
        let mut others = Vec::from_iter(pool);
        let wished = spec.preferred.iter().chain(role.and_then(|role| role.provider.as_ref()));
        let suits = |provider: &&String| others.contains(provider) && !authors.contains(provider);
        let intended = spec.primary.clone().or_else(|| wished.clone().find(suits).cloned());
        let first = intended.clone().filter(is_allowed);
        others.retain(|provider| Some(provider) != intended.as_ref());
        let only = scope.options.only;
        if only && intended.is_some() {
            others.clear();
        }
        let mut route = Self {
            intended,
            first,
            named: spec.primary.is_some(),
            others,
            authors,
            reserved,
            only,
            ruled_out: Vec::new(),
        };
        let mut installed = scope.registry.provider_names();
        // Nobody expects a site to be used that they have neither added nor named.
        installed.retain(|name| {
            let is_named = scope.settings.chain.contains(name) || spec.primary.as_ref() == Some(name);
            is_named || BUILT_IN_ORDER.contains(&name.as_str()) || scope.registry.was_added(name)
        });
        installed
            .sort_by_key(|name| BUILT_IN_ORDER.iter().position(|known| known == name).unwrap_or(usize::MAX));
        for provider in installed {
            let is_routed = route.first.iter().chain(&route.others).any(|routed| *routed == provider);
            let reason = recipients.restriction(&provider).or((!is_routed).then_some(Restriction::Only));
            route.ruled_out.extend(reason.map(|reason| RuledOut { provider, reason }));
        }
        route
    }

    /// A follow-up can only go where its chat is.
    pub fn fixed(provider: String, scope: &RunScope) -> Self {
        let first = Some(provider.clone()).filter(|provider| !scope.excludes(provider));
        let excluded =
            first.is_none().then(|| RuledOut { provider: provider.clone(), reason: Restriction::Excluded });
        Self {
            intended: Some(provider),
            first,
            named: true,
            others: Vec::new(),
            authors: Vec::new(),
            reserved: Vec::new(),
            only: true,
            ruled_out: excluded.into_iter().collect(),
        }
    }

    /// All that is left, in the order in which it would be tried if nothing were busy or resting.
    pub fn remaining(&self) -> Vec<String> {
        let (last, independent): (Vec<_>, Vec<_>) =
            self.others.iter().partition(|other| self.is_last_resort(other));
        let order = self.first.iter().chain(independent).chain(last).cloned();
        order.take(if self.only { 1 } else { usize::MAX }).collect()
    }

    /// The providers that are equally good to try next: whichever is free should be taken.
    pub fn next(&self, is_resting: impl Fn(&str) -> bool) -> Vec<String> {
        if let Some(first) = self.first.as_ref().filter(|first| self.named || !is_resting(first)) {
            return vec![first.clone()];
        }
        let awake = self.others.iter().filter(|other| !is_resting(other)).cloned();
        let (last, independent): (Vec<_>, Vec<_>) = awake.partition(|other| self.is_last_resort(other));
        if independent.is_empty() { last } else { independent }
    }

    pub fn mark_tried(&mut self, provider: &str) {
        self.first.take_if(|first| first == provider);
        self.others.retain(|other| other != provider);
        if self.only {
            let untried = self.others.drain(..);
            self.ruled_out.extend(untried.map(|provider| RuledOut { provider, reason: Restriction::Only }));
        }
    }

    fn is_last_resort(&self, provider: &str) -> bool {
        self.wrote_input(provider) || self.reserved.iter().any(|reserved| reserved == provider)
    }

    pub fn wrote_input(&self, provider: &str) -> bool {
        self.authors.iter().any(|author| author == provider)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(first: Option<&str>, named: bool, authors: &[&str], only: bool) -> Route {
        let own = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
        let first = first.map(String::from);
        Route {
            intended: first.clone(),
            first,
            named,
            others: own(&["a", "b", "c"]),
            authors: own(authors),
            reserved: Vec::new(),
            only,
            ruled_out: Vec::new(),
        }
    }

    #[test]
    fn the_author_comes_last_and_only_when_no_other_is_left() {
        let mut route = route(Some("p"), true, &["a"], false);
        assert_eq!(route.remaining(), ["p", "b", "c", "a"]);
        assert_eq!(route.next(|_| false), ["p"]);
        route.mark_tried("p");
        assert_eq!(route.next(|_| false), ["b", "c"]);
        route.mark_tried("b");
        assert_eq!(route.next(|provider| provider == "c"), ["a"]);
    }

    #[test]
    fn a_rest_holds_back_any_provider_but_one_that_the_caller_named() {
        let resting = |provider: &str| ["p", "a"].contains(&provider);
        assert_eq!(route(Some("p"), true, &[], false).next(resting), ["p"]);
        assert_eq!(route(Some("p"), false, &[], false).next(resting), ["b", "c"]);
    }

    #[test]
    fn without_fallback_one_try_is_all() {
        let mut route = route(None, false, &[], true);
        assert_eq!(route.remaining(), ["a"]);
        route.mark_tried("a");
        assert!(route.next(|_| false).is_empty());
    }
}
