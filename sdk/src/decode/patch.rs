//! The `{p, o, v}` patches with which ChatGPT and DeepSeek build up a JSON document.

use serde_json::{Map, Value};

/// Reads patches from events. An event with no `p` or no `o` repeats the last.
#[derive(Default)]
pub struct PatchReader {
    path: String,
    operation: String,
}

/// One change to a document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Patch {
    /// Names and indexes between slashes, with none at the start. A negative index counts from the end.
    pub path: String,
    /// In lower case. Empty if no event has named one, which means `set`.
    pub operation: String,
    /// What is set or appended.
    pub value: Value,
}

impl PatchReader {
    /// The patches in an event: none, one, or those of a `batch` or `patch`, with their whole paths.
    pub fn read(&mut self, event: Value) -> Vec<Patch> {
        let mut patches = Vec::new();
        self.read_into("", event, &mut patches);
        patches
    }

    fn read_into(&mut self, base: &str, event: Value, patches: &mut Vec<Patch>) {
        let Value::Object(mut event) = event else { return };
        let operation = event.get("o").and_then(Value::as_str);
        if operation.is_none() && !event.contains_key("v") {
            return;
        }
        if let Some(operation) = operation {
            self.operation = operation.to_ascii_lowercase();
        }
        if let Some(path) = event.get("p").and_then(Value::as_str) {
            path.clone_into(&mut self.path);
        }
        let path = match self.path.strip_prefix('/') {
            Some(from_root) => from_root.to_owned(),
            None if base.is_empty() || self.path.is_empty() => [base, &self.path].concat(),
            None => [base, "/", &self.path].concat(),
        };
        match (self.operation.as_str(), event.remove("v").unwrap_or_default()) {
            ("batch" | "patch", Value::Array(batch)) => {
                let mut inner = Self::default();
                batch.into_iter().for_each(|event| inner.read_into(&path, event, patches));
            }
            (operation, value) => patches.push(Patch { path, operation: operation.into(), value }),
        }
    }
}

impl Patch {
    /// Changes `document` in place, so an append costs only its own length.
    ///
    /// Knows `set`, `replace`, `add`, `append`, `truncate` and `remove`. Returns `false` for any other operation, or a
    /// path that does not fit the document. The document then differs from the site's.
    #[must_use]
    pub fn apply(self, document: &mut Value) -> bool {
        self.try_apply(document).is_some()
    }

    fn try_apply(self, document: &mut Value) -> Option<()> {
        let mut steps = self.path.split('/').filter(|step| !step.is_empty());
        let last = steps.next_back();
        let parent = steps.try_fold(document, child)?;
        let target = match (self.operation.as_str(), last, parent) {
            ("remove", Some(name), Value::Object(members)) => return members.remove(name).map(drop),
            ("remove", Some(index), Value::Array(items)) => {
                let index = position(index, items.len()).filter(|index| *index < items.len())?;
                items.remove(index);
                return Some(());
            }
            ("add", Some(index), Value::Array(items)) => {
                items.insert(position(index, items.len())?, self.value);
                return Some(());
            }
            (_, Some(step), parent) => child(parent, step)?,
            (_, None, document) => document,
        };
        match (self.operation.as_str(), target, self.value) {
            ("" | "set" | "replace" | "add", target, value) | ("append", target @ Value::Null, value) => {
                *target = value;
            }
            ("append", Value::String(text), Value::String(more)) => text.push_str(&more),
            ("append", Value::Array(items), Value::Array(more)) => items.extend(more),
            ("append", Value::Array(items), item) => items.push(item),
            ("append", Value::Object(members), Value::Object(more)) => members.extend(more),
            ("truncate", Value::Array(items), length) => items.truncate(length.as_u64()?.try_into().ok()?),
            ("truncate", Value::String(text), length) => {
                let length = length.as_u64()?.try_into().ok()?;
                text.truncate(text.char_indices().nth(length).map_or(text.len(), |(at, _)| at));
            }
            _ => return None,
        }
        Some(())
    }
}

/// Makes a member that is missing, or the item after the last.
fn child<'a>(parent: &'a mut Value, step: &str) -> Option<&'a mut Value> {
    if parent.is_null() {
        *parent = if step.parse::<i64>().is_ok() { Value::Array(Vec::new()) } else { Map::new().into() };
    }
    match parent {
        Value::Object(members) => Some(members.entry(step).or_insert(Value::Null)),
        Value::Array(items) => {
            let index = position(step, items.len())?;
            if index == items.len() {
                items.push(Value::Null);
            }
            items.get_mut(index)
        }
        _ => None,
    }
}

/// At most `length`.
fn position(step: &str, length: usize) -> Option<usize> {
    match step.strip_prefix('-') {
        Some("") => Some(length),
        Some(from_end) => length.checked_sub(from_end.parse().ok()?),
        None => step.parse().ok().filter(|index| *index <= length),
    }
}
