//! What a step would send, and where, worked out without sending it.

use serde::{Deserialize, Serialize};

use super::outbound;
use super::restriction::{Restriction, RuledOut};
use super::route::Route;
use super::scope::RunScope;
use super::spec::{StepSpec, frame};
use crate::input::secrets::Masks;
use crate::model::{Failure, Outcome, Tier, TierWish};
use crate::plugin::Role;

#[derive(Debug, Serialize, Deserialize)]
pub struct Preview {
    pub id: String,
    pub role: Option<String>,
    pub depends_on: Vec<String>,
    pub provider: Option<String>,
    pub fallback: Vec<String>,
    /// Those of the above that are passed over if their page shows that it is signed out.
    #[serde(default)]
    pub if_signed_in: Vec<String>,
    #[serde(default)]
    pub ruled_out: Vec<RuledOut>,
    pub tier: Option<Tier>,
    #[serde(default)]
    pub model: Option<String>,
    #[serde(default)]
    pub modes: Vec<String>,
    pub prompt: String,
    pub tokens: usize,
    /// How many secrets are masked, and where.
    #[serde(default)]
    pub masked: Vec<String>,
}

impl RunScope {
    /// The providers that a step would try, in order, if none were busy or resting.
    pub async fn route(&self, spec: &StepSpec) -> Vec<String> {
        let role = self.role(spec).await.ok().flatten();
        Route::new(spec, role.as_deref().map(Role::info), self).remaining()
    }

    /// What a step lacks if that leaves it with no provider, and the provider that it names if that one lacks it.
    pub async fn unmet_need(&self, spec: &StepSpec) -> Option<(Option<String>, Restriction)> {
        let role = self.role(spec).await.ok().flatten();
        let route = Route::new(spec, role.as_deref().map(Role::info), self);
        let is_need =
            |site: &&RuledOut| matches!(site.reason, Restriction::LacksMode | Restriction::NoTemporaryChat);
        let named = |site: &RuledOut| spec.primary.clone().filter(|primary| *primary == site.provider);
        let lacking = route.ruled_out.iter().filter(is_need).min_by_key(|site| named(site).is_none())?;
        route.remaining().is_empty().then(|| (named(lacking), lacking.reason))
    }

    /// `masks` serves all the steps of one dry run.
    pub async fn preview(&self, spec: &StepSpec, masks: &mut Masks) -> Result<Preview, Failure> {
        let role = self.role(spec).await?;
        let mut prompt = frame(spec, role.as_deref()).await?;
        let route = Route::new(spec, role.as_deref().map(Role::info), self);
        let mut if_signed_in = route.remaining();
        if_signed_in.retain(|provider| !self.recipients(spec).allows_guest(provider));
        let mut order = route.remaining().into_iter();
        let provider = order.next();
        if let Some(name) = &provider {
            prompt = spec.suffixed(&prompt, self.registry.provider(name).await?.site().suffix.as_ref());
        }
        prompt = crate::input::uploads::with_upload_names(&prompt, self.attachments(spec));
        let mut masked = Vec::new();
        if !self.options.allow_secrets {
            let message = outbound::mask(masks, &prompt, self.attachments(spec), spec.explains_masks)
                .map_err(|error| Failure::new(Outcome::Cancelled, format!("{error:#}")))?;
            (prompt, masked) = (message.prompt, message.remarks);
        }
        Ok(Preview {
            id: spec.id.clone(),
            role: spec.role.clone(),
            depends_on: spec.depends_on.clone(),
            provider,
            fallback: order.collect(),
            if_signed_in,
            ruled_out: route.ruled_out,
            tier: self.tier(spec, role.as_deref()).map(TierWish::tier),
            model: spec.wanted_model(&self.options).map(String::from),
            modes: spec.required_modes(&self.options),
            tokens: crate::input::estimate_tokens(&prompt),
            prompt,
            masked,
        })
    }
}
