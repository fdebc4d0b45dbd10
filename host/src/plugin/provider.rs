//! A provider that is ready to use: its component, with any `.toml` applied.

use std::sync::Arc;

use super::sandbox::ProviderGuest;
use super::sandbox::provider::Hook;
use super::{PageAccess, ResponseDecoder};
use crate::model::{ControlOption, Failure, Site, Tier};

pub struct Provider {
    pub(super) guest: Arc<ProviderGuest>,
    pub(super) site: Site,
    pub(super) stamp: String,
}

impl Provider {
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The name, version and hash of the component, then the hash of each `.toml`.
    pub fn stamp(&self) -> &str {
        &self.stamp
    }

    /// Readies a new chat for typing.
    pub async fn prepare(&self, page: Arc<dyn PageAccess>) -> Result<(), Failure> {
        self.guest.run(Hook::Prepare, page, &self.site).await.map(drop)
    }

    /// Returns the label of the model that the page then shows.
    pub async fn select_tier(&self, page: Arc<dyn PageAccess>, tier: Tier) -> Result<String, Failure> {
        self.guest.run(Hook::SelectTier(tier), page, &self.site).await.map(|output| output.label)
    }

    /// Empty if the page does not have that picker.
    pub async fn read_picker(
        &self,
        page: Arc<dyn PageAccess>,
        picker: &str,
    ) -> Result<Vec<ControlOption>, Failure> {
        self.guest.run(Hook::ReadPicker(picker), page, &self.site).await.map(|output| output.options)
    }

    pub async fn choose(&self, page: Arc<dyn PageAccess>, picker: &str, option: &str) -> Result<(), Failure> {
        self.guest.run(Hook::Choose { picker, option }, page, &self.site).await.map(drop)
    }

    /// Starts a decoder for one turn. `None` if the provider has none, nothing is to be fed to it, or it fails to start.
    pub async fn decoder(&self, prompt: &str) -> Option<ResponseDecoder> {
        if self.site.decoded_requests.is_empty() {
            return None;
        }
        let instance = self.guest.start_decoder(prompt).await?.ok()?;
        Some(ResponseDecoder::new(&self.site.name, instance))
    }

    /// Makes the file input appear.
    pub async fn reveal_upload(&self, page: Arc<dyn PageAccess>) -> Result<(), Failure> {
        self.guest.run(Hook::RevealUpload, page, &self.site).await.map(drop)
    }
}
