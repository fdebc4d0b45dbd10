//! What a workflow asks of a step, and what it gets back.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use crate::model::{Failure, Suffix, TierWish, Trust};
use crate::plugin::{Brief, Role};

#[derive(Clone, Debug, Default)]
pub struct StepSpec {
    pub(super) id: String,
    pub(super) prompt: String,
    pub(super) role: Option<String>,
    pub(super) fields: BTreeMap<String, String>,
    pub(super) primary: Option<String>,
    pub(super) primary_is_planned: bool,
    pub(super) named: Vec<String>,
    pub(super) judging: Option<JudgeRules>,
    pub(super) is_unlisted: bool,
    pub(super) among: Option<Vec<String>>,
    pub(super) preferred: Option<String>,
    pub(super) avoid: Vec<String>,
    pub(super) reserved: Vec<String>,
    pub(super) tier: Option<TierWish>,
    pub(super) model: Option<String>,
    pub(super) modes: Vec<String>,
    pub(super) is_preparatory: bool,
    pub(super) follows: Option<String>,
    pub(super) depends_on: Vec<String>,
    pub(super) missing_inputs: Vec<String>,
    /// Filled in from `depends_on` when the step starts.
    pub(super) input_files: Vec<InputFile>,
    pub(super) reviews: Vec<String>,
    pub(super) explains_masks: bool,
    suffix: Option<Language>,
}

/// An image or a file that came with the answer of another step.
#[derive(Clone, Debug)]
pub(super) struct InputFile {
    pub step: String,
    pub path: PathBuf,
}

impl InputFile {
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

#[derive(Clone, Debug)]
pub(super) struct JudgeRules {
    pub answered: Vec<String>,
    pub all_named: bool,
}

#[derive(Clone, Copy, Debug)]
enum Language {
    Chinese,
    Other,
}

impl StepSpec {
    /// `id` is the step's key in the journal: a replay must give the same step the same id.
    pub fn new(id: impl Into<String>, prompt: impl Into<String>) -> Self {
        Self { id: id.into(), prompt: prompt.into(), ..Self::default() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// A role with no plugin is only a label.
    pub fn role(self, role: impl Into<String>) -> Self {
        Self { role: Some(role.into()), ..self }
    }

    /// Something more for the role to frame.
    pub fn field(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    /// The provider that the caller named. It goes first, even if it is resting or outside the chain.
    pub fn primary(self, primary: Option<String>) -> Self {
        Self { primary, primary_is_planned: false, ..self }
    }

    /// Several providers that the caller named. The step takes whichever is free, and the chain only after them all.
    pub fn on_any_of(self, named: Vec<String>) -> Self {
        Self { named, ..self }
    }

    /// A plan's `primary`. It goes first, even if it is resting, unless a `chain` that is set rules it out.
    pub fn planned(self, primary: Option<String>) -> Self {
        Self { primary, primary_is_planned: true, ..self }
    }

    /// Makes this the step of a judge or chair, which reads what the sites in `answered` wrote. It goes to one of
    /// them, unless a `chain` offers others. `all_named`: the person named every site of the run.
    pub fn judging(mut self, answered: Vec<String>, all_named: bool) -> Self {
        self.avoid.extend(answered.iter().cloned());
        Self { judging: Some(JudgeRules { answered, all_named }), ..self }
    }

    /// Keeps the step out of the run's `steps` and its receipt. It is journalled like any other.
    pub fn unlisted(self) -> Self {
        Self { is_unlisted: true, ..self }
    }

    pub fn is_unlisted(&self) -> bool {
        self.is_unlisted
    }

    /// Narrows the providers that the step may go to. It allows none that the rules forbid.
    pub fn among(self, providers: Vec<String>) -> Self {
        Self { among: Some(providers), ..self }
    }

    /// The workflow's own first choice, which beats the role's.
    pub fn prefer(self, provider: impl Into<String>) -> Self {
        Self { preferred: Some(provider.into()), ..self }
    }

    /// The provider that wrote what this step reviews. It is used last, and the step then says so.
    pub fn avoid(mut self, provider: impl Into<String>) -> Self {
        self.avoid.push(provider.into());
        self
    }

    /// Providers that other steps are meant to have. Fallback tries them last.
    pub fn apart_from(self, reserved: Vec<String>) -> Self {
        Self { reserved, ..self }
    }

    /// Providers to avoid only if the role turns out to be a reviewing one.
    pub fn inputs_written_by(self, reviews: Vec<String>) -> Self {
        Self { reviews, ..self }
    }

    /// A required tier beats `--tier`, which beats a preferred one, which beats the role's.
    pub fn tier(self, tier: Option<TierWish>) -> Self {
        Self { tier, ..self }
    }

    /// A model by its name on the site. It beats `--model` and any tier.
    pub fn model(self, model: Option<String>) -> Self {
        Self { model, ..self }
    }

    /// Modes that the step needs, beside those of `--with`.
    pub fn modes(self, modes: Vec<String>) -> Self {
        Self { modes, ..self }
    }

    /// It only works out what the run's steps are to be, so `--model` and `--with` do not apply to it.
    pub fn preparatory(self) -> Self {
        Self { is_preparatory: true, ..self }
    }

    /// Continues the chat of an earlier step, so there is no fallback.
    pub fn follows(self, step: impl Into<String>) -> Self {
        Self { follows: Some(step.into()), ..self }
    }

    /// The step gets the images and files of these. The workflow does the waiting.
    pub fn depends_on(mut self, steps: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.depends_on.extend(steps.into_iter().map(Into::into));
        self
    }

    pub fn missing_inputs(self, missing_inputs: Vec<String>) -> Self {
        Self { missing_inputs, ..self }
    }

    /// For a step whose answer is unmasked: a prompt with masks in it asks the model to keep them.
    pub fn explaining_masks(self) -> Self {
        Self { explains_masks: true, ..self }
    }

    /// Adds the suffix of whichever provider is used, in the language of `sample`.
    pub fn suffix_in_language_of(self, sample: &str) -> Self {
        let language = if crate::input::is_chinese(sample) { Language::Chinese } else { Language::Other };
        Self { suffix: Some(language), ..self }
    }

    pub(super) fn suffixed(&self, prompt: &str, suffix: Option<&Suffix>) -> String {
        let (Some(language), Some(Suffix { chinese, english })) = (self.suffix, suffix) else {
            return prompt.into();
        };
        let suffix = match language {
            Language::Chinese => chinese,
            Language::Other => english,
        };
        let present = |suffix: &str| !suffix.is_empty() && prompt.contains(suffix);
        if suffix.is_empty() || present(chinese) || present(english) {
            return prompt.into();
        }
        format!("{}\n\n{suffix}", prompt.trim_end())
    }
}

pub(super) fn brief(spec: &StepSpec, earlier_answer: Option<String>) -> Brief {
    Brief { prompt: spec.prompt.clone(), fields: spec.fields.clone(), earlier_answer }
}

pub(super) async fn frame(spec: &StepSpec, role: Option<&Role>) -> Result<String, Failure> {
    match role {
        Some(role) => role.frame(&brief(spec, None)).await,
        None => Ok(spec.prompt.clone()),
    }
}

#[derive(Clone, Debug)]
pub struct StepResult {
    /// None if no provider gave an answer that passed the role's gate.
    pub answer: Option<String>,
    /// What the role made of the answer; null without one.
    pub parsed: Value,
    pub provider: Option<String>,
    pub trust: Trust,
    /// Why there is no answer.
    pub reason: Option<String>,
    /// What the site has asked of the person, if that is why.
    pub(super) question: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suffix_is_added_once_and_in_the_language_of_the_prompt() {
        let suffix = Suffix { chinese: "请简短。".into(), english: "Be brief.".into() };
        let sent = |prompt: &str| {
            StepSpec::new("a", prompt).suffix_in_language_of(prompt).suffixed(prompt, Some(&suffix))
        };
        assert_eq!(sent("Why is the sky blue?\n"), "Why is the sky blue?\n\nBe brief.");
        assert_eq!(sent("天空为什么是蓝色的？"), "天空为什么是蓝色的？\n\n请简短。");
        assert_eq!(sent("Be brief. Why?"), "Be brief. Why?");
        assert_eq!(sent("Why is the sky so very blue? 请简短。"), "Why is the sky so very blue? 请简短。");
        assert_eq!(StepSpec::new("a", "Why?").suffixed("Why?", Some(&suffix)), "Why?");
    }
}
