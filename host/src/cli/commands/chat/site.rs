//! `/provider` and `/model`: which site and model the conversation goes on with.

use super::{Chat, transcript};
use crate::model::UserError;
use crate::request::values::provider_name;
use crate::request::{AskRequest, StartRequest};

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
            self.site_chat = None;
            self.names.lock().models.clear();
        }
        self.confirm_choice(&name);
        self.args.provider = Some(name);
        Ok(())
    }

    pub(super) async fn choose_model(&mut self, name: &str) -> Result<(), UserError> {
        Err(super::line::unknown_command(&format!("/model {name}")))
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
