//! A role that is ready to use: a component, or a `.md` perspective on the component that runs those.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::perspective::Perspective;
use super::sandbox::RoleGuest;
use super::{fault, short};
use crate::model::{Failure, Tier};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoleInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    pub provider: Option<String>,
    pub tier: Option<Tier>,
    /// Turned on where the site has them.
    pub modes: Vec<String>,
    /// It judges other steps' work.
    pub reviewing: bool,
    /// It can sit on a panel.
    pub perspective: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Brief {
    pub prompt: String,
    pub fields: BTreeMap<String, String>,
    /// The first answer, when the reply to `AskAgain` is judged.
    pub earlier_answer: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    /// Holds what was parsed.
    Accept(serde_json::Value),
    AskAgain {
        prompt: String,
        reason: String,
    },
    Reject(String),
}

pub struct Role {
    pub(super) guest: Arc<RoleGuest>,
    info: RoleInfo,
    stamp: String,
    instructions: Option<String>,
}

impl Role {
    pub(super) fn new(guest: Arc<RoleGuest>) -> Self {
        Self { info: guest.info.clone(), stamp: guest.identity.stamp.clone(), instructions: None, guest }
    }

    pub(super) fn for_perspective(guest: Arc<RoleGuest>, perspective: &Perspective, digest: &str) -> Self {
        let Perspective { name, description, instructions } = perspective.clone();
        let stamp = format!("{} + {name}.md {}", guest.identity.stamp, short(digest));
        let info = RoleInfo { name, description, perspective: true, ..guest.info.clone() };
        Self { guest, info, stamp, instructions: Some(instructions) }
    }

    pub fn info(&self) -> &RoleInfo {
        &self.info
    }

    pub fn stamp(&self) -> &str {
        &self.stamp
    }

    /// The text to send.
    pub async fn frame(&self, brief: &Brief) -> Result<String, Failure> {
        self.guest.frame(self.complete(brief)).await.map_err(|reason| fault(&self.info.name, &reason))
    }

    /// The quality gate and the parser.
    pub async fn judge(&self, brief: &Brief, answer: &str) -> Result<Judgement, Failure> {
        self.guest.judge(self.complete(brief), answer).await.map_err(|reason| fault(&self.info.name, &reason))
    }

    fn complete(&self, brief: &Brief) -> Brief {
        let mut brief = brief.clone();
        if let Some(instructions) = &self.instructions {
            brief.fields.insert("perspective".into(), self.info.name.clone());
            brief.fields.insert("instructions".into(), instructions.clone());
        }
        brief
    }
}
