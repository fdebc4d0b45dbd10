//! The trait and the macro for a provider.

use crate::{Error, Page, Picker, Result, Site};

/// What is known about one chat site. The host does the typing, sending, waiting and reading.
///
/// Each call runs in a fresh instance, so nothing is remembered between calls.
pub trait Provider {
    /// Describes the site. Called once, when the plugin is loaded.
    fn site() -> Site;

    /// The site's menus of models and efforts, in the order in which they are to be set. They give `models`,
    /// `--model` and the tiers, and the host puts the person's own choice back afterwards.
    fn pickers() -> Vec<Box<dyn Picker>> {
        Vec::new()
    }

    /// Called in each new chat before the prompt is entered. The host cannot put back what it changes, so use a
    /// picker for anything that the site remembers.
    fn prepare(_page: &Page) -> Result {
        Ok(())
    }

    /// Chooses the model for `tier`, confirms it on the page, and returns the label that the page shows.
    /// It is called only if no picker or mode serves the tier, and the host cannot put back what it changes.
    fn select_tier(_page: &Page, _tier: Tier) -> Result<String> {
        Err(Error::model_unavailable("this provider cannot choose a model"))
    }

    /// Makes the file input appear, on a site that has no standing one.
    fn reveal_upload(_page: &Page) -> Result {
        Ok(())
    }
}

/// How able a model should be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// The quickest to answer.
    Fast,
    /// The person's own choice. The host does not call `select_tier` for it.
    Standard,
    /// The most able that the account has.
    Strongest,
}

impl Tier {
    /// The name in plans and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Standard => "standard",
            Self::Strongest => "strongest",
        }
    }
}

/// Exports a type that implements [`Provider`]. The plugin's version is its crate's.
#[macro_export]
macro_rules! provider {
    ($plugin:ty) => {
        #[cfg(target_arch = "wasm32")]
        const _: () = {
            struct Exported;
            impl $crate::guest::provider::Export for Exported {
                type Plugin = $plugin;
                const VERSION: &'static str = env!("CARGO_PKG_VERSION");
            }
    $crate::guest::provider::export_provider!(Exported with_types_in $crate::guest::provider);
    $crate::guest::controls::export_controls!(Exported with_types_in $crate::guest::controls);
        };
        const _: fn() -> $crate::Site = <$plugin as $crate::Provider>::site;
    };
}
