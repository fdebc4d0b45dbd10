//! The request of `models`, and the return of settings that a dead host left changed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Service;
use super::sites::{SiteReport, Sites};
use crate::browser::Say;
use crate::chat::AccountControls;
use crate::model::{Outcome, UserError};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SiteModels {
    pub provider: String,
    #[serde(flatten)]
    pub controls: AccountControls,
    /// Why the page could not be read. Both lists are then empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ListingError>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListingError {
    pub outcome: Outcome,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Service {
    pub(super) async fn models(&self, sites: &Sites, say: Say<'_>) -> Result<Vec<SiteModels>, UserError> {
        let (scope, names) = self.chosen(sites).await?;
        let (scope, session) = (&scope, &self.connect_now(&sites.settings.chrome, say).await);
        let listings = names.into_iter().map(|provider| async move {
            let listed =
                async { session.clone()?.controls(&scope.registry.provider(&provider).await?).await };
            match listed.await {
                Ok(controls) => SiteModels { provider, controls, error: None },
                Err(failure) => {
                    let outcome = failure.outcome;
                    let SiteReport { detail, remedy, .. } = SiteReport::of(&provider, Err(failure));
                    let error = Some(ListingError { outcome, detail, remedy });
                    SiteModels { provider, controls: AccountControls::default(), error }
                }
            }
        });
        Ok(futures::future::join_all(listings).await)
    }

    /// A run that is taken up again does this for its own site, but one that was being stopped is not taken up.
    pub(super) async fn restore_site_settings(self: Arc<Self>) {
        let chats = &self.engine.chats;
        if chats.has_changed_settings()
            && let Ok(registry) = self.engine.plugins.registry(&[]).await
        {
            chats.restore_settings(&registry).await;
        }
    }
}
