//! Reads a plan's fields from parsed JSON.

use std::collections::{BTreeMap, HashMap, HashSet};

use clap::ValueEnum;
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::syntax::PlanText;
use super::variables::Declared;
use super::{LONGEST_ID, Plan, PlanStep, SHAPE};
use crate::input::text::{check_prompt_size, choices_hint, is_slip_for, nearest, quoted};
use crate::model::limits::PLAN_STEPS;
use crate::model::{Tier, UserError};

const PLAN_KEYS: [&str; 3] = ["subtasks", "exclude", "vars"];
const STEP_KEYS: [&str; 9] =
    ["id", "prompt", "role", "primary", "depends_on", "tier", "model", "with", "files"];
/// The keys that say where text goes and what it is, each with other words that people use for it.
const ROUTING_AND_CONTENT_KEYS: [(&str, &[&str]); 6] = [
    (
        "exclude",
        &[
            "excluding",
            "exclusion",
            "exclusions",
            "excludeproviders",
            "excludedproviders",
            "avoid",
            "deny",
            "block",
            "blocklist",
            "blacklist",
            "except",
            "never",
            "skip",
        ],
    ),
    ("primary", &["provider", "providers", "site", "sites"]),
    ("depends_on", &["depends", "dependencies", "deps", "needs", "after"]),
    ("files", &["attach", "attachments"]),
    ("with", &["mode", "modes"]),
    ("model", &[]),
];
/// Limits on where text goes that a plan cannot set.
const FALLBACK_KEYS: [&str; 6] = ["only", "chain", "fallback", "nofallback", "allow", "allowlist"];
pub(super) const RECIPIENTS_HINT: &str =
    "use a step's `primary`, the plan's `exclude`, the flag `--only`, or `chain` in the config file";
/// Keys that only describe, and so may have a site's name as their value.
const DESCRIBING_KEYS: [&str; 8] =
    ["title", "name", "label", "description", "comment", "note", "notes", "topic"];
const MOST_WARNINGS: usize = 20;

/// An object's known keys, without those that are `null`.
type Fields<'v, 'a> = HashMap<&'static str, &'v Value<'a>>;

/// Where a step's parts stand in the text.
pub(super) struct Offsets {
    pub id: usize,
    pub depends_on: usize,
}

pub(super) fn read(
    source: &PlanText,
    root: &Value,
) -> Result<(Plan, Vec<Offsets>, Option<Declared>), UserError> {
    let mut reading =
        FieldReader { source, warned: HashSet::new(), warnings: Vec::new(), ignored_words: BTreeMap::new() };
    let fields = reading.fields(root, "the plan", &PLAN_KEYS)?;
    let steps = match fields.get("subtasks") {
        Some(Value::Array(steps)) if !steps.elements.is_empty() => &steps.elements,
        Some(Value::Array(steps)) => {
            return Err(source.fault(steps.start(), "the plan has no steps: `subtasks` is empty", SHAPE));
        }
        Some(other) => return Err(source.fault(other.start(), "`subtasks` must be a list of steps", SHAPE)),
        None => return Err(source.fault(root.start(), "the plan has no `subtasks`", SHAPE)),
    };
    if let Some(extra) = steps.get(PLAN_STEPS) {
        let message = format!("{} steps are over the limit of {PLAN_STEPS} steps for a plan", steps.len());
        return Err(source.over_limit(extra.start(), message, "split it into several plans"));
    }
    let exclude = reading.list(&fields, "exclude")?.iter().map(|name| name.to_lowercase()).collect();
    let (subtasks, offsets) = steps.iter().map(|step| reading.step(step)).collect::<Result<_, _>>()?;
    let declared = reading.variables(&fields)?;
    Ok((
        Plan { exclude, subtasks, warnings: reading.warnings, ignored_words: reading.ignored_words },
        offsets,
        declared,
    ))
}

/// The remedy for an unknown key without which a site would get what it should not, or less than it should.
fn unsafe_key_hint(letters: &str, known: &[&str]) -> Option<String> {
    if FALLBACK_KEYS.iter().any(|key| is_slip_for(letters, key)) {
        return Some(RECIPIENTS_HINT.into());
    }
    if letters.contains("judge") || is_slip_for(letters, "judge") {
        return Some("use the flag `--judge` or `--no-judge`".into());
    }
    if ["temporary", "incognito"].iter().any(|key| is_slip_for(letters, key)) {
        return Some("use the flag `--temporary`".into());
    }
    let is_meant = |(key, others): &&(&str, &[&str])| {
        is_slip_for(letters, key)
            // A slip for a short word is too often another word.
            || others.iter().any(|other| *other == letters || (other.len() > 7 && is_slip_for(letters, other)))
            || (*key == "exclude" && (letters.starts_with("excl") || letters.contains("exclu")))
    };
    let Some((key, _)) = ROUTING_AND_CONTENT_KEYS.iter().find(is_meant) else {
        return letters.contains("provider").then(|| RECIPIENTS_HINT.into());
    };
    Some(match (known.contains(key), PLAN_KEYS.contains(key)) {
        (true, _) => format!("did you mean `{key}`?"),
        (false, true) => format!("put `{key}` beside `subtasks`, where it holds for every step"),
        (false, false) => format!("put `{key}` in each step"),
    })
}

/// The same for the keys in an unknown key's value. Its single words, any of which may name a site, go into `words`.
fn unsafe_value_hint(value: &Value, words: &mut Vec<String>) -> Option<String> {
    match value {
        Value::StringLit(text) => {
            let items = text.value.split([',', ';', '，', '、']).map(str::trim);
            words.extend(
                items.filter(|item| item.len() <= LONGEST_ID && !item.contains(' ')).map(str::to_lowercase),
            );
            None
        }
        Value::Array(array) => array.elements.iter().find_map(|item| unsafe_value_hint(item, words)),
        Value::Object(object) => object.properties.iter().find_map(|property| {
            let key = letters(property.name.as_str());
            if DESCRIBING_KEYS.contains(&key.as_str()) && property.value.as_string_lit().is_some() {
                return None;
            }
            words.push(property.name.as_str().to_lowercase());
            unsafe_key_hint(&key, &[]).or_else(|| unsafe_value_hint(&property.value, words))
        }),
        _ => None,
    }
}

fn letters(key: &str) -> String {
    key.trim().replace(['_', '-', ' '], "").to_lowercase()
}

struct FieldReader<'s> {
    source: &'s PlanText<'s>,
    warned: HashSet<String>,
    warnings: Vec<String>,
    ignored_words: BTreeMap<String, String>,
}

impl FieldReader<'_> {
    fn step(&mut self, value: &Value) -> Result<(PlanStep, Offsets), UserError> {
        let fields = self.fields(value, "a step", &STEP_KEYS)?;
        let offset = |key: &str| fields.get(key).map_or(value.start(), |field| field.start());
        let id = self.name(&fields, "id")?.ok_or_else(|| {
            self.source.fault(offset("id"), "this step has no `id`", r#"name it, as in "id": "research""#)
        })?;
        if id.len() > LONGEST_ID
            || id.contains(|character: char| character.is_control() || "{}:".contains(character))
        {
            let hint = format!("use at most {LONGEST_ID} bytes, with no brace, colon or control character");
            return Err(self.source.fault(offset("id"), format!("{} cannot be an id", quoted(&id)), hint));
        }
        let step = format!("step {}", quoted(&id));
        let prompt = match fields.get("prompt") {
            Some(Value::StringLit(text)) if !text.value.trim().is_empty() => text.value.to_string(),
            _ => {
                let message = format!("{step} has no `prompt` with text in it");
                return Err(self.source.fault(offset("prompt"), message, r#"add "prompt": "what to ask""#));
            }
        };
        check_prompt_size(prompt.len(), &format!("the prompt of {step}"))?;
        let step = PlanStep {
            id,
            prompt,
            role: self.name(&fields, "role")?,
            primary: self.name(&fields, "primary")?.map(|name| name.to_lowercase()),
            depends_on: self.list(&fields, "depends_on")?,
            tier: self.name(&fields, "tier")?.map(|name| self.tier(&name, offset("tier"))).transpose()?,
            model: self.name(&fields, "model")?,
            modes: self.list(&fields, "with")?.iter().map(|mode| mode.to_lowercase()).collect(),
            files: self.list(&fields, "files")?,
            inserted: Vec::new(),
            is_verbatim: false,
        };
        if step.model.is_some() && step.tier.is_some() {
            let message = format!("step {} has both `model` and `tier`", quoted(&step.id));
            return Err(self.source.fault(offset("model"), message, "keep one of them"));
        }
        Ok((step, Offsets { id: offset("id"), depends_on: offset("depends_on") }))
    }

    /// Names with their defaults, or a list of names that have none.
    fn variables(&self, fields: &Fields) -> Result<Option<Declared>, UserError> {
        let object = match fields.get("vars") {
            None => return Ok(None),
            Some(Value::Object(object)) => object,
            Some(_) => {
                return Ok(Some(self.list(fields, "vars")?.into_iter().map(|name| (name, None)).collect()));
            }
        };
        let variables = object.properties.iter().map(|property| {
            let name = property.name.as_str().trim();
            let default = match &property.value {
                Value::NullKeyword(_) => None,
                Value::StringLit(text) => Some(text.value.to_string()),
                Value::NumberLit(number) => Some(number.value.to_owned()),
                Value::BooleanLit(flag) => Some(flag.value.to_string()),
                other => {
                    let message = format!("the default of {} is not text", quoted(name));
                    return Err(self.source.fault(
                        other.start(),
                        message,
                        "write text in quotes, or null for no default",
                    ));
                }
            };
            Ok((name.to_owned(), default))
        });
        variables.collect::<Result<_, _>>().map(Some)
    }

    /// Keys match in any case, with or without `_`, so `dependsOn` is not lost as an unknown key.
    fn fields<'v, 'a>(
        &mut self,
        value: &'v Value<'a>,
        what: &str,
        known: &[&'static str],
    ) -> Result<Fields<'v, 'a>, UserError> {
        let Value::Object(object) = value else {
            return Err(self.source.fault(value.start(), format!("{what} must be a JSON object"), SHAPE));
        };
        let known_letters: Vec<String> = known.iter().map(|key| letters(key)).collect();
        let mut fields = Fields::new();
        for property in &object.properties {
            let key = property.name.as_str();
            let key_letters = letters(key);
            match known_letters.iter().position(|known| *known == key_letters) {
                Some(index) if fields.insert(known[index], &property.value).is_some() => {
                    let message = format!("{what} has `{}` twice", known[index]);
                    return Err(self.source.fault(property.start(), message, "keep one of them"));
                }
                Some(_) => {}
                None => {
                    match unsafe_key_hint(&key_letters, known).or_else(|| self.screen(key, &property.value)) {
                        Some(hint) => {
                            let message = format!("{what} cannot have the key {}", quoted(key));
                            return Err(self.source.fault(property.start(), message, hint));
                        }
                        None => self.warn_of(key, property.start(), known),
                    }
                }
            }
        }
        fields.retain(|_, value| value.as_null_keyword().is_none());
        Ok(fields)
    }

    /// The remedy if an unknown key's value says what goes where. Keeps its words for [`Plan::check_providers`].
    fn screen(&mut self, key: &str, value: &Value) -> Option<String> {
        if DESCRIBING_KEYS.contains(&letters(key).as_str()) && value.as_string_lit().is_some() {
            return None;
        }
        let mut words = vec![key.to_lowercase()];
        let hint = unsafe_value_hint(value, &mut words);
        let key = quoted(key);
        self.ignored_words.extend(words.into_iter().map(|word| (word, key.clone())));
        hint
    }

    fn warn_of(&mut self, key: &str, offset: usize, known: &[&str]) {
        if self.warnings.len() < MOST_WARNINGS && self.warned.insert(key.to_owned()) {
            let hint = nearest(key, known.iter().copied()).map(|near| format!("; did you mean `{near}`?"));
            let (place, hint) = (self.source.place(offset), hint.unwrap_or_default());
            self.warnings.push(format!("{place}: the unknown key {} is ignored{hint}", quoted(key)));
        }
    }

    fn name(&self, fields: &Fields, key: &str) -> Result<Option<String>, UserError> {
        let name = fields.get(key).map(|value| self.word(value, key)).transpose()?;
        Ok(name.filter(|name| !name.is_empty()))
    }

    /// A list without repeats. One item may stand alone.
    fn list(&self, fields: &Fields, key: &str) -> Result<Vec<String>, UserError> {
        let items = match fields.get(key) {
            Some(Value::Array(array)) => array.elements.as_slice(),
            Some(item) => std::slice::from_ref(*item),
            None => &[],
        };
        let words: indexmap::IndexSet<String> =
            items.iter().map(|item| self.word(item, key)).collect::<Result<_, _>>()?;
        Ok(words.into_iter().filter(|word| !word.is_empty()).collect())
    }

    fn word(&self, value: &Value, key: &str) -> Result<String, UserError> {
        match value {
            Value::StringLit(text) => Ok(text.value.trim().to_owned()),
            Value::NumberLit(number) => Ok(number.value.to_owned()),
            _ => Err(self.source.fault(value.start(), format!("`{key}` takes text"), "write it in quotes")),
        }
    }

    fn tier(&self, name: &str, offset: usize) -> Result<Tier, UserError> {
        Tier::from_str(name, true).map_err(|_| {
            let known: Vec<String> = Tier::value_variants().iter().map(Tier::to_string).collect();
            let hint = choices_hint(name, known.iter().map(String::as_str));
            self.source.fault(offset, format!("unknown tier {}", quoted(name)), hint)
        })
    }
}
