//! `plugin test`: tries each thing that a provider has to do, on its live site. All the text that it sends is its own.
//!
//! `trials` sends the prompts, and `verdicts` and `formats` decide from what came back.

mod finding;
mod formats;
mod trials;
mod verdicts;

use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::finding::{CheckResult, Finding};
use self::trials::Tester;
use super::probe::ProgressSink;
use super::shared::Engine;
use crate::model::{Failure, Settings};
use crate::plugin::Registry;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProviderTest {
    pub settings: Settings,
    pub provider: String,
    /// Use temporary chats throughout, if the site has them.
    pub temporary: bool,
    /// For each prompt.
    pub timeout: Duration,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestResults {
    /// The provider's stamp.
    pub plugin: String,
    pub browser: String,
    pub layout: Option<String>,
    pub prompts_sent: usize,
    /// By name, in the order in which they are shown.
    pub checks: IndexMap<String, Finding>,
}

impl Engine {
    /// Fails only if the site cannot be opened at all.
    pub async fn test_provider(
        &self,
        test: &ProviderTest,
        registry: Registry,
        say: ProgressSink,
    ) -> Result<TestResults, Failure> {
        let provider = registry.provider(&test.provider).await?;
        self.chats.forget_refusals();
        let session = self.chats.connect(&test.settings.chrome, &*say).await?;
        let leases = self.leases.for_chrome(session.key(), test.settings.tabs_per_provider);
        let _lease = leases.take(std::slice::from_ref(&test.provider)).await;
        let browser = session.chrome().product.clone();
        let tester = Tester { chats: &self.chats, session, registry, provider: provider.clone(), test, say };
        let trials = tester.run().await;
        Ok(TestResults {
            plugin: provider.stamp().into(),
            browser,
            layout: trials.all().map(|trial| trial.page.layout.clone()).find(|name| !name.is_empty()),
            prompts_sent: trials.all().filter(|trial| trial.may_have_sent()).count(),
            checks: verdicts::of(&trials, provider.site()),
        })
    }
}
