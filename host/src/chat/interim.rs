//! The shape of the chat layer, which has no browser behind it yet.
#![allow(unused, clippy::all)]
use crate::{home::Home, model::*, plugin::*};
use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};
fn absent() -> Failure {
    Failure::new(Outcome::BrowserLost, "this build has no browser layer")
}
pub struct Chats;
impl Chats {
    pub fn new(h: &Home) -> Self {
        Chats
    }
    pub async fn connect(
        &self,
        c: &ChromeSettings,
        say: &(dyn Fn(String) + Send + Sync),
    ) -> Result<Session, Failure> {
        Err(absent())
    }
    pub fn holds_approved_connection(&self) -> bool {
        false
    }
    pub async fn release(&self, b: &Bookmark) {}
    pub async fn shut_down(&self) {}
}
#[derive(Clone)]
pub struct Session;
impl Session {
    pub fn key(&self) -> &str {
        ""
    }
    pub async fn exchange(&self, r: Exchange) -> Result<Answer, Failure> {
        Err(absent())
    }
    pub fn warm(&self, p: Arc<Provider>) {}
}
pub struct Exchange {
    pub registry: Registry,
    pub provider: String,
    pub prompt: String,
    pub attachments: Vec<PathBuf>,
    pub tier: Option<TierWish>,
    pub place: Place,
    pub heal: bool,
    pub wait_for_fix: Option<Duration>,
    pub upload_timeout: Option<Duration>,
    pub deadline: tokio::time::Instant,
    pub cancel: tokio_util::sync::CancellationToken,
    pub observer: Arc<dyn Observer>,
}
#[derive(Clone)]
pub enum Place {
    NewChat,
    Continue(Bookmark),
    Recover(Bookmark),
}
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Bookmark {
    pub url: Option<String>,
}
pub trait Observer: Send + Sync {
    fn before_send(&self, bookmark: &Bookmark) -> Result<(), String>;
    fn sent(&self, bookmark: &Bookmark);
    fn progress(&self, text: String, passing: bool);
}
pub struct Answer {
    pub markdown: String,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    pub model: Option<String>,
    pub bookmark: Bookmark,
    pub healed: bool,
    pub settled: bool,
    pub notes: Vec<String>,
    pub plugin: String,
    pub timings: BTreeMap<String, u64>,
}
