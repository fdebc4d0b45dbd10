//! The registry and the sandbox, on real components and real folders.

mod contract;
mod decoder;
mod grants;
mod swap;

use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;

use super::{Plugins, Provider, Registry, Sandbox};
use crate::home::Home;
use crate::model::Part;

/// Compiled once against the 1.0.0 contract. Rebuilding them would make these tests prove nothing.
const PROVIDER_1_0: &[u8] = include_bytes!("../../../../tests/fixtures/plugins/provider-1.0.0.wasm");
const ROLE_1_0: &[u8] = include_bytes!("../../../../tests/fixtures/plugins/role-1.0.0.wasm");
const FROZEN_ORIGIN: &str = "https://fetch.chat.test";

struct Bench {
    folder: TempDir,
    home: Home,
    plugins: Plugins,
}

impl Bench {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().join("home"));
        Self { plugins: Self::host(&home), folder, home }
    }

    /// As a new process would have it, but with a cache that all tests share.
    fn host(home: &Home) -> Plugins {
        let cache = PathBuf::from(env!("OUT_DIR")).join("test-cache");
        Plugins { sandbox: Arc::new(Sandbox::new(cache)), ..Plugins::new(home) }
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn drop_in(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        self.write(&format!("home/plugins/{name}"), bytes)
    }

    async fn registry(&self) -> Registry {
        self.plugins.registry(&[]).await.unwrap()
    }

    async fn provider(&self, name: &str) -> Arc<Provider> {
        self.registry().await.provider(name).await.unwrap()
    }

    async fn frozen(&self) -> Arc<Provider> {
        self.drop_in("any-name.wasm", PROVIDER_1_0);
        self.registry().await.grant("frozen", &[FROZEN_ORIGIN.into()]).await.unwrap();
        self.provider("frozen").await
    }
}

fn first_answer_selector(provider: &Provider) -> &str {
    &provider.site().layouts[0].selectors[&Part::Answer][0]
}

/// The same component with one string exchanged for another of the same length.
fn patched(component: &[u8], from: &str, to: &str) -> Vec<u8> {
    let mut bytes = component.to_vec();
    for start in 0..bytes.len() {
        if bytes[start..].starts_with(from.as_bytes()) {
            bytes[start..start + from.len()].copy_from_slice(to.as_bytes());
        }
    }
    assert_ne!(bytes, component, "{from} is not in the component");
    bytes
}
