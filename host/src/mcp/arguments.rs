//! A tool's JSON arguments. Their names, types and rules are read from the request's own declaration, so MCP and the
//! command line cannot drift apart.

use std::any::TypeId;

use clap::{Arg, ArgAction, Command};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::model::UserError;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArgumentType {
    Boolean,
    Integer,
    Text,
    List,
}

impl ArgumentType {
    pub fn of(argument: &Arg) -> Self {
        match argument.get_action() {
            ArgAction::SetTrue => Self::Boolean,
            ArgAction::Append => Self::List,
            _ if argument.get_value_parser().type_id() == TypeId::of::<u32>() => Self::Integer,
            _ => Self::Text,
        }
    }

    pub fn schema(self) -> Value {
        match self {
            Self::Boolean => json!({"type": "boolean"}),
            Self::Integer => json!({"type": "integer"}),
            Self::Text => json!({"type": "string"}),
            Self::List => json!({"type": "array", "items": {"type": "string"}}),
        }
    }

    /// Accepts what a model plainly means, such as one string for a list, or a run's number for its name.
    pub fn coerce(self, name: &str, value: &Value) -> Result<Value, UserError> {
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(number) if !matches!(name, "prompt" | "input" | "task") => Ok(number.to_string()),
            Value::Object(_) if name == "plan" => Ok(format!("{value:#}")),
            _ => Err(bad_value(name, "give a string")),
        };
        match (self, value) {
            (Self::Boolean, Value::Bool(_)) => Ok(value.clone()),
            (Self::Boolean, _) => Err(bad_value(name, "give true or false")),
            (Self::Integer, _) => (text(value).ok().and_then(|text| text.parse::<u32>().ok()))
                .map(Value::from)
                .ok_or_else(|| bad_value(name, "give a whole number")),
            (Self::Text, _) => text(value).map(Value::from),
            (Self::List, Value::Array(items)) => items.iter().map(text).collect(),
            (Self::List, Value::Object(values)) if name == "var" => {
                values.iter().map(|(name, value)| Ok(format!("{name}={}", text(value)?))).collect()
            }
            (Self::List, _) => Ok(json!([text(value)?])),
        }
    }
}

pub(super) fn find<'a>(declaration: &'a Command, name: &str) -> Option<&'a Arg> {
    let is_named =
        |argument: &&Arg| argument.get_long().unwrap_or(argument.get_id().as_str()).replace('-', "_") == name;
    declaration.get_arguments().find(is_named)
}

pub(super) fn schema(argument: &Arg) -> Value {
    let kind = ArgumentType::of(argument);
    let (mut schema, choices) = (kind.schema(), argument.get_possible_values());
    if kind == ArgumentType::Text && !choices.is_empty() {
        schema["enum"] = choices.iter().map(|choice| choice.get_name()).collect();
    }
    schema
}

/// What is wrong, if a required argument is missing or two exclude each other.
pub(super) fn broken_rule(declaration: &Command, given: &JsonObject) -> Option<String> {
    let is_given = |argument: &&Arg| {
        given
            .get(argument.get_id().as_str())
            .is_some_and(|value| *value != json!(false) && *value != json!([]))
    };
    declaration.get_arguments().find_map(|argument| {
        let name = argument.get_id();
        if !is_given(&argument) {
            return argument.is_required_set().then(|| format!("`{name}` is required"));
        }
        let other = declaration.get_arg_conflicts_with(argument).into_iter().find(is_given)?;
        Some(format!("`{name}` cannot be used with `{}`", other.get_id()))
    })
}

/// Every field of `T` must have a default.
pub(super) fn deserialize<T: DeserializeOwned>(given: &JsonObject) -> Result<T, UserError> {
    // Serde does not name the field of a flattened struct in its errors, so each argument is first tried alone.
    for (name, value) in given {
        T::deserialize(json!({ name: value })).map_err(|error| bad_value(name, &error.to_string()))?;
    }
    T::deserialize(given).map_err(|error| UserError::usage(error.to_string(), "see the tool's schema"))
}

fn bad_value(name: &str, hint: &str) -> UserError {
    UserError::usage(format!("`{name}` has a value that it cannot take"), hint)
}
