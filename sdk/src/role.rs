//! The trait and the macro for a role.

use crate::{Tier, Value};

/// How a prompt is framed, and its answer judged and parsed. A role never sees a page.
///
/// Each call runs in a fresh instance, so nothing is remembered between calls.
///
/// ```
/// use tabcouncil_sdk::{Brief, Judgement, Profile, Role, json};
///
/// struct Voter;
///
/// impl Role for Voter {
///     fn profile() -> Profile {
///         Profile::new("voter", "Answers yes or no")
///     }
///
///     fn frame(brief: &Brief) -> String {
///         format!("{}\n\nAnswer YES or NO.", brief.prompt)
///     }
///
///     fn judge(_brief: &Brief, answer: &str) -> Judgement {
///         match answer.trim() {
///             vote @ ("YES" | "NO") => Judgement::Accept(json!({ "yes": vote == "YES" })),
///             _ => Judgement::ask_again("One word, please: YES or NO.", "no vote"),
///         }
///     }
/// }
///
/// tabcouncil_sdk::role!(Voter);
/// assert_eq!(Voter::judge(&Brief::new("Ship it?"), "NO"), Judgement::Accept(json!({ "yes": false })));
/// ```
pub trait Role {
    /// Describes the role. Called once, when the plugin is loaded.
    fn profile() -> Profile;

    /// The text to send. By default, the prompt as it is.
    fn frame(brief: &Brief) -> String {
        brief.prompt.clone()
    }

    /// The quality gate and the parser. By default, any answer that is not blank will do.
    fn judge(_brief: &Brief, answer: &str) -> Judgement {
        if answer.trim().is_empty() { Judgement::reject("the answer is empty") } else { Judgement::accept() }
    }
}

/// A role's name and preferences.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Profile {
    /// The name that plans use.
    pub name: String,
    /// One line on what the role is for.
    pub description: String,
    /// The provider for a step that names none.
    pub provider: Option<String>,
    /// The tier for a step that names none.
    pub tier: Option<Tier>,
    /// The modes that are turned on where the site has them.
    pub modes: Vec<String>,
    /// Traits by the names in `wit/role.wit`.
    pub traits: Vec<String>,
}

impl Profile {
    /// A `name` that a built-in role has replaces that role.
    pub fn new(name: &str, description: &str) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            provider: None,
            tier: None,
            modes: Vec::new(),
            traits: Vec::new(),
        }
    }

    /// The provider for a step that names none.
    pub fn provider(self, name: &str) -> Self {
        Self { provider: Some(name.into()), ..self }
    }

    /// The tier for a step that names none. Without one, the person's choice of model is left alone.
    pub fn tier(self, tier: Tier) -> Self {
        Self { tier: Some(tier), ..self }
    }

    /// A mode, such as `search`, that is turned on where the step's site has it. Other sites are still asked.
    pub fn mode(mut self, name: &str) -> Self {
        self.modes.push(name.into());
        self
    }

    /// It judges other steps' work, so fallback avoids the providers that wrote that.
    pub fn reviewing(self) -> Self {
        self.with_trait("reviewing")
    }

    /// It can sit on a panel.
    pub fn perspective(self) -> Self {
        self.with_trait("perspective")
    }

    /// Adds a trait by name, for one that has no method here.
    pub fn with_trait(mut self, name: &str) -> Self {
        self.traits.push(name.into());
        self
    }
}

/// What one step asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Brief {
    /// The step's prompt, with its inputs filled in.
    pub prompt: String,
    /// Named texts from the workflow, in order of name.
    pub fields: Vec<(String, String)>,
    /// The first answer, when the one being judged is the reply to [`Judgement::AskAgain`].
    pub earlier_answer: Option<String>,
}

impl Brief {
    /// A brief, for a test.
    pub fn new(prompt: &str) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }

    /// The same with a field set.
    #[must_use]
    pub fn with_field(mut self, name: &str, value: &str) -> Self {
        self.fields.retain(|(known, _)| known != name);
        self.fields.push((name.into(), value.into()));
        self.fields.sort();
        self
    }

    /// The same, as it is when the second answer is judged.
    #[must_use]
    pub fn with_earlier_answer(self, answer: &str) -> Self {
        Self { earlier_answer: Some(answer.into()), ..self }
    }

    /// The value of a field.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

/// What a role makes of an answer.
#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    /// It will do. Holds what was parsed from it.
    Accept(Value),
    /// Ask once more in the same chat. A second `AskAgain` counts as `Reject`.
    AskAgain {
        /// What to send.
        prompt: String,
        /// What was wrong with the answer.
        reason: String,
    },
    /// It will not do, for this reason. The step falls back to another provider.
    Reject(String),
}

impl Judgement {
    /// Accepts an answer from which nothing is parsed.
    pub fn accept() -> Self {
        Self::Accept(Value::Null)
    }

    /// See [`Judgement::AskAgain`].
    pub fn ask_again(prompt: impl Into<String>, reason: impl Into<String>) -> Self {
        Self::AskAgain { prompt: prompt.into(), reason: reason.into() }
    }

    /// See [`Judgement::Reject`].
    pub fn reject(reason: impl Into<String>) -> Self {
        Self::Reject(reason.into())
    }
}

/// Exports a type that implements [`Role`]. The plugin's version is its crate's.
#[macro_export]
macro_rules! role {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            struct Exported;
            impl $crate::guest::role::Export for Exported {
                type Plugin = $plugin;
                const VERSION: &'static str = env!("CARGO_PKG_VERSION");
            }
    $crate::guest::role::export_role!(Exported with_types_in $crate::guest::role);
        };
        const _: fn() -> $crate::Profile = <$plugin as $crate::Role>::profile;
    };
}
