//! Plans: steps that depend on one another, read from lenient JSON and checked before anything is sent.

mod fields;
mod graph;
mod syntax;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::text::{choices_hint, quoted};
use crate::model::limits::{MIB, PLAN_BYTES};
use crate::model::{Tier, UserError};

const SHAPE: &str = r#"a plan looks like {"subtasks": [{"id": "a", "prompt": "…"}]}"#;
const LONGEST_ID: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub exclude: Vec<String>,
    pub subtasks: Vec<PlanStep>,
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// Each word under an unknown key, and that key in quotes. Only the host knows which words name a site.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ignored_words: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanStep {
    pub id: String,
    pub prompt: String,
    pub role: Option<String>,
    pub primary: Option<String>,
    pub depends_on: Vec<String>,
    pub tier: Option<Tier>,
    pub model: Option<String>,
    #[serde(rename = "with")]
    pub modes: Vec<String>,
    pub files: Vec<String>,
    /// Where the values of variables stand in the prompt. Braces in them are only text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inserted: Vec<Range<usize>>,
    /// The prompt holds a request that was not written as a plan, so its braces are only text.
    #[serde(skip)]
    pub is_verbatim: bool,
}

/// Reads and checks a plan. `name` says in messages where the text came from.
pub fn parse(text: &str, name: &str) -> Result<Plan, UserError> {
    parse_template(text, name, &[])
}

/// The same, with the `NAME=VALUE` texts of `--var`.
pub fn parse_template(text: &str, name: &str, variables: &[String]) -> Result<Plan, UserError> {
    if text.len() > PLAN_BYTES {
        return Err(too_large(name));
    }
    let source = syntax::PlanText::new(text, name);
    let (mut plan, offsets, declared) = fields::read(&source, &source.parse()?)?;
    graph::check(&plan.subtasks, &offsets, &source)?;
    variables::fill(&mut plan.subtasks, declared, variables)?;
    plan.warnings.extend(graph::unfilled_placeholders(&plan.subtasks));
    Ok(plan)
}

pub(super) fn too_large(name: &str) -> UserError {
    UserError::limit(
        format!("{name} is over the limit of {} MiB for a plan", PLAN_BYTES / MIB),
        "split the plan, or move long text into files and name them in a step's `files`",
    )
}

impl Plan {
    pub fn check_providers(&self, known: &[String]) -> Result<(), UserError> {
        let check = |provider: &String, place: &str| {
            if known.contains(provider) {
                return Ok(());
            }
            Err(UserError::input(
                format!("{place}: unknown provider {}", quoted(provider)),
                choices_hint(provider, known.iter().map(String::as_str)),
            ))
        };
        if let Some((provider, key)) = known.iter().find_map(|name| self.ignored_words.get_key_value(name)) {
            let message = format!("a plan cannot have the key {key}, which names {provider}");
            return Err(UserError::input(message, fields::RECIPIENTS_HINT));
        }
        for provider in &self.exclude {
            check(provider, "the plan's `exclude`")?;
        }
        for step in &self.subtasks {
            if let Some(provider) = &step.primary {
                check(provider, &format!("`primary` of step {}", quoted(&step.id)))?;
            }
        }
        Ok(())
    }
}

impl PlanStep {
    /// Those that the plan's author wrote.
    fn placeholders(&self) -> impl Iterator<Item = (Range<usize>, &str)> {
        let is_written = |range: &Range<usize>| {
            let next = self.inserted.partition_point(|value| value.end <= range.start);
            self.inserted.get(next).is_none_or(|value| value.start >= range.end)
        };
        placeholders(&self.prompt).filter(move |(range, _)| !self.is_verbatim && is_written(range))
    }

    /// The prompt alone, with what `name` gives for each placeholder of a dependency.
    pub fn task_with(&self, name: impl Fn(&str) -> String) -> String {
        let (mut task, mut copied) = (String::new(), 0);
        let is_input = |id: &str| self.depends_on.iter().any(|input| input == id);
        for (range, id) in self.placeholders().filter(|(_, id)| is_input(id)) {
            task.extend([&self.prompt[copied..range.start], &name(id)]);
            copied = range.end;
        }
        task + &self.prompt[copied..]
    }

    /// The prompt with its dependencies' answers, which are never searched for placeholders themselves.
    pub fn prompt_with(&self, inputs: &[(&str, Option<&str>)]) -> String {
        let text_of = |(id, answer): (&str, Option<&str>)| {
            answer.map_or_else(
                || format!("[The input \"{id}\" is missing: that step gave no answer.]"),
                str::to_owned,
            )
        };
        let mut placed = vec![false; inputs.len()];
        let mut prompt = String::new();
        let mut copied = 0;
        for (range, id) in self.placeholders() {
            if let Some(index) = inputs.iter().position(|input| input.0 == id) {
                prompt += &self.prompt[copied..range.start];
                prompt += &text_of(inputs[index]);
                (copied, placed[index]) = (range.end, true);
            }
            // Repeated placeholders multiply an answer. Past the limit it is refused anyway, so stop growing.
            if prompt.len() > PLAN_BYTES {
                return prompt;
            }
        }
        prompt += &self.prompt[copied..];
        for (input, _) in inputs.iter().zip(placed).filter(|(_, placed)| !placed) {
            if prompt.len() <= PLAN_BYTES {
                prompt += &format!("\n\n## {}\n\n{}", input.0, text_of(*input));
            }
        }
        prompt
    }
}

/// Each `{{id}}` or `{{ id }}`, with where it stands.
fn placeholders(prompt: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let mut searched = 0;
    prompt.match_indices("}}").filter_map(move |(close, _)| {
        let from = std::mem::replace(&mut searched, close + 2);
        let open = from + prompt[from..close].rfind("{{")?;
        Some((open..close + 2, prompt[open + 2..close].trim()))
    })
}
