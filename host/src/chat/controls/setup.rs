//! What was set for a prompt. It is stored in the prompt's bookmark, so that a follow-up gets the same.

use serde::{Deserialize, Serialize};

use super::borrow::BorrowedSettings;
use super::control::{Control, ON, current, folded, unavailable};
use crate::chat::page::ChatPage;
use crate::model::{ControlOption, Failure, Outcome, PLAIN_CHAT, Site, TEMPORARY};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChatSetup {
    /// In the order in which they were made.
    pub(super) choices: Vec<Choice>,
    /// The model that was in force at the send. Until then, the label that a provider's own hook for tiers gave.
    pub model: Option<String>,
    pub modes: Vec<String>,
    pub temporary: bool,
    /// The chat is in a slow mode, and has not yet brought its result.
    pub awaits_result: bool,
    /// The site has answered the prompt with a question or a plan, to which the person may reply in the chat itself.
    pub has_asked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Choice {
    pub control: Control,
    pub option: String,
    /// The tier or the mode that it is for. None for a model that was asked for by name.
    pub purpose: Option<String>,
    /// Without it, nothing is sent.
    pub required: bool,
}

impl ChatSetup {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What a follow-up has to keep up. The kind of chat that it is was settled by its first message, and the site may
    /// no longer show the controls for that.
    pub fn for_follow_up(&self, site: &Site) -> Self {
        let is_settled = |purpose: &String| {
            [PLAIN_CHAT, TEMPORARY].contains(&purpose.as_str())
                || site.modes.get(purpose).is_some_and(|mode| mode.url.is_some())
        };
        let mut setup = Self { model: None, has_asked: false, ..self.clone() };
        setup.choices.retain(|choice| !choice.purpose.as_ref().is_some_and(is_settled));
        for choice in &mut setup.choices {
            // A site that has asked a question about its research may hide the switch until that is over.
            choice.required &= !choice.purpose.as_ref().is_some_and(|purpose| site.is_slow_in(purpose));
        }
        setup
    }

    /// Sets again each choice that the page no longer shows.
    pub async fn mend(
        &mut self,
        page: &mut ChatPage,
        settings: &mut BorrowedSettings,
        notes: &mut Vec<String>,
    ) -> Result<(), Failure> {
        for choice in self.choices.clone() {
            match choice.mend(page, settings).await {
                Err(failure) if !choice.required && failure.outcome == Outcome::ModelUnavailable => {
                    self.give_up(&choice, &failure.detail, notes);
                }
                result => result?,
            }
        }
        Ok(())
    }

    /// For a page that keeps undoing our choices: stops insisting on those that were only preferred.
    pub fn give_up_preferences(&mut self, notes: &mut Vec<String>) {
        for choice in self.choices.clone().iter().filter(|choice| !choice.required) {
            self.give_up(choice, "the page does not keep its settings", notes);
        }
    }

    fn give_up(&mut self, choice: &Choice, why: &str, notes: &mut Vec<String>) {
        notes.push(format!("sent without insisting on {}: {why}", choice.describe()));
        self.choices.retain(|kept| kept != choice);
        self.modes.retain(|mode| Some(mode) != choice.purpose.as_ref());
    }

    /// Says which choice the page no longer shows, if any.
    pub async fn find_undone(&self, page: &ChatPage) -> Result<Option<String>, Failure> {
        for choice in &self.choices {
            let options = match choice.control.read(page).await {
                Err(failure) if failure.outcome == Outcome::ModelUnavailable => Vec::new(),
                options => options?,
            };
            if !choice.holds(&options) {
                let others = Vec::from_iter(
                    self.choices.iter().filter(|other| *other != choice).map(Choice::describe),
                );
                let beside = if others.is_empty() {
                    String::new()
                } else {
                    format!(" beside {}", others.join(" and "))
                };
                return Ok(Some(format!("the page does not keep {}{beside}", choice.describe())));
            }
        }
        Ok(None)
    }

    /// Notes the model from the page's own `label`, and from the choices that this leaves out, such as an effort.
    pub fn note_model(&mut self, site: &Site, label: String) {
        let chosen = self.choices.iter().filter_map(|choice| choice.model_name(site));
        let names: Vec<_> = [label].into_iter().chain(chosen).filter(|name| !name.is_empty()).collect();
        let is_covered = |at: usize, name: &String| {
            let covers = |(other_at, other): (usize, &String)| match folded(other) == folded(name) {
                true => other_at > at,
                false => folded(other).contains(&folded(name)),
            };
            names.iter().enumerate().any(covers)
        };
        let kept = names
            .iter()
            .enumerate()
            .filter(|(at, name)| !is_covered(*at, name))
            .map(|(_, name)| name.as_str());
        self.model =
            Some(Vec::from_iter(kept).join(" ")).filter(|model| !model.is_empty()).or(self.model.take());
    }
}

impl Choice {
    fn holds(&self, options: &[ControlOption]) -> bool {
        current(options).is_some_and(|option| option.name == self.option)
    }

    async fn mend(&self, page: &mut ChatPage, settings: &mut BorrowedSettings) -> Result<(), Failure> {
        let options = self.control.read_patiently(page).await?;
        if self.holds(&options) {
            return Ok(());
        }
        if !options.iter().any(|option| option.name == self.option && option.available) {
            return Err(unavailable(format!("the page no longer offers {}", self.describe())));
        }
        settings
            .change(page, &self.control, &options, &self.option, |now| now.name == self.option)
            .await
            .map(drop)
    }

    fn describe(&self) -> String {
        match &self.control {
            Control::Picker(_) => self.option.clone(),
            Control::Switch(mode) if self.option == ON => mode.clone(),
            Control::Switch(mode) => format!("{mode} {}", self.option),
        }
    }

    /// What it adds to the model's name. A switch adds something only where a tier has set it.
    fn model_name(&self, site: &Site) -> Option<String> {
        match &self.control {
            Control::Picker(_) => (self.purpose.as_deref() != Some(PLAIN_CHAT)).then(|| self.option.clone()),
            Control::Switch(mode) if self.purpose.as_ref() == Some(mode) => None,
            Control::Switch(mode) => {
                let label = site.modes.get(mode)?.labels.first().unwrap_or(mode);
                Some(if self.option == ON { label.clone() } else { format!("{label} {}", self.option) })
            }
        }
    }
}

#[test]
fn the_model_is_named_once_with_what_the_label_leaves_out() {
    let cases: [(&str, &[&str], Option<&str>); 5] = [
        ("Pro", &["3.1 Pro", "High"], Some("3.1 Pro High")),
        ("Opus 5.5", &["Max"], Some("Opus 5.5 Max")),
        ("Fable 5 Max", &["Fable 5", "Max"], Some("Fable 5 Max")),
        ("high", &["High"], Some("High")),
        ("", &[], None),
    ];
    for (label, chosen, expected) in cases {
        let control = Control::Picker("model".into());
        let choice = |name: &&str| Choice {
            control: control.clone(),
            option: (*name).into(),
            purpose: None,
            required: true,
        };
        let mut setup = ChatSetup { choices: chosen.iter().map(choice).collect(), ..ChatSetup::default() };
        setup.note_model(&Site::default(), label.into());
        assert_eq!(setup.model.as_deref(), expected);
    }
}
