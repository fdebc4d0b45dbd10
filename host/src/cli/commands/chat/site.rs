//! `/provider` and `/model`: which site and model the conversation goes on with.

use super::{Chat, transcript};
use crate::cli::commands::{models, smoke};
use crate::model::UserError;
use crate::render;
use crate::request::values::provider_name;
use crate::request::{AskRequest, StartRequest};
use crate::service::{HostRequest, SiteModels, Sites};

const SITES_OWN_CHOICE: &str = "default";

impl Chat<'_> {
    pub(super) async fn choose_provider(&mut self, name: &str) -> Result<(), UserError> {
        let Ok(name) = provider_name(name);
        if name.is_empty() {
            let now = self.current_provider().unwrap_or("the first site that is free");
            let choices = self.names.lock().providers.join(", ");
            self.printer.print(&format!("Messages go to {now}. `/provider NAME` takes one of: {choices}"));
            return Ok(());
        }
        self.check_provider(&name).await?;
        if self.current_provider() != Some(&name) {
            // A model is one site's, but one that was chosen before any site is meant for this one.
            if self.current_provider().is_some() {
                self.args.model = None;
            }
            self.site_chat = None;
            self.names.lock().models.clear();
        }
        self.confirm_choice(&name);
        self.args.provider = Some(name);
        Ok(())
    }

    /// The site is not asked whether it has the model until a message is about to go.
    pub(super) async fn choose_model(&mut self, name: &str) -> Result<(), UserError> {
        if name.is_empty() {
            return self.list_models().await;
        }
        let name = name.trim_matches(['"', '\'']);
        let model = (!name.eq_ignore_ascii_case(SITES_OWN_CHOICE)).then(|| name.to_owned());
        let provider = self.current_provider().map(str::to_owned);
        // A chat keeps the model with which it began.
        if model != self.args.model {
            self.site_chat = None;
        }
        let shown = model.as_deref().unwrap_or("your usual model");
        self.confirm_choice(&provider.as_ref().map_or(shown.into(), |site| format!("{shown} on {site}")));
        (self.args.provider, self.args.model) = (provider, model);
        Ok(())
    }

    async fn list_models(&self) -> Result<(), UserError> {
        let provider = self.current_provider().ok_or_else(|| {
            UserError::usage(
                "no site is chosen yet",
                "type `/provider NAME`, and then `/model` lists its models",
            )
        })?;
        let sites = Sites { settings: self.context.settings()?, providers: vec![provider.into()] };
        let request = HostRequest::Models(Box::new(sites));
        let sites: Vec<SiteModels> = tokio::select! {
            sites = smoke::call(self.context, &request) => sites?,
            _ = tokio::signal::ctrl_c() => return Ok(()),
        };
        let listed = sites.iter().flat_map(|site| &site.controls.models).map(|model| &model.option);
        self.names.lock().models =
            listed.filter(|model| model.available).map(|model| model.name.clone()).collect();
        let advice = match &self.args.model {
            Some(model) => {
                format!("Messages go to {model}; `/model default` goes back to the one with a star.")
            }
            None => "`/model NAME` chooses one.".into(),
        };
        self.printer.print(&render::lines(sites.iter().map(models::text).chain([advice])));
        Ok(())
    }

    /// After a fallback, it is not the one that was chosen.
    pub(super) fn current_provider(&self) -> Option<&str> {
        self.site_chat.as_ref().map(|chat| chat.provider.as_str()).or(self.args.provider.as_deref())
    }

    /// Refuses what `ask --provider` would. Nothing is sent.
    pub(super) async fn check_provider(&self, name: &str) -> Result<(), UserError> {
        let settings = self.context.settings()?;
        if self.args.exclude.iter().chain(&settings.exclude).any(|excluded| excluded == name) {
            let hint = "name another provider, or take this one out of --exclude and the config's `exclude`";
            return Err(UserError::usage(format!("{name} is excluded"), hint));
        }
        let (prompt, provider) = ("Hello".into(), Some(name.into()));
        let trial = AskRequest {
            prompt,
            provider: Vec::from_iter(provider),
            flags: self.flags(false),
            ..Default::default()
        };
        trial.prepare(self.context)?.dry_run(self.context).await.map(drop)
    }

    fn confirm_choice(&self, choice: &str) {
        let context = transcript::summary(&self.exchanges).filter(|_| self.site_chat.is_none());
        let context = context.map(|context| format!(", with {context}; /new leaves the past out"));
        self.printer.print(&format!("Your next message goes to {choice}{}.", context.unwrap_or_default()));
    }
}
