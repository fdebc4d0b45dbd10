//! What `plugin check`, `test`, `repair` and `learn` need from Chrome.

use super::Service;
use crate::chat::Survey;
use crate::engine::{Probe, Probed, ProgressSink, ProviderTest, TestResults};
use crate::model::{Failure, Settings, UserError};

impl Service {
    pub(super) async fn survey(
        &self,
        settings: &Settings,
        name: &str,
        say: ProgressSink,
    ) -> Result<Result<Survey, Failure>, UserError> {
        let registry = self.engine.plugins.registry(&settings.plugin_folders).await?;
        let surveyed = async {
            let provider = registry.provider(name).await?;
            self.engine.chats.connect(&settings.chrome, &*say).await?.survey(&provider).await
        };
        Ok(surveyed.await)
    }

    pub(super) async fn test_provider(
        &self,
        test: &ProviderTest,
        say: ProgressSink,
    ) -> Result<Result<TestResults, Failure>, UserError> {
        let registry = self.engine.plugins.registry(&test.settings.plugin_folders).await?;
        Ok(Box::pin(self.engine.test_provider(test, registry, say)).await)
    }

    pub(super) async fn probe(
        &self,
        probe: Probe,
        say: ProgressSink,
    ) -> Result<Result<Probed, Failure>, UserError> {
        let mut registry = self.engine.plugins.registry(&probe.settings.plugin_folders).await?;
        if let Some(draft) = &probe.draft {
            registry = registry.with_site_file(&probe.provider, draft).await?;
        }
        Ok(Box::pin(self.engine.probe(probe, registry, say)).await)
    }
}
