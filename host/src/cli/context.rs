//! What every command starts with: where it is, and the global flags.

use super::Globals;
use crate::config::Config;
use crate::home::Home;
use crate::input::Reader;
use crate::model::{Settings, UserError};
use crate::service::Client;

#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub reader: Reader,
    pub globals: Globals,
}

impl Context {
    pub fn new(globals: Globals) -> Result<Self, UserError> {
        let directory = std::env::current_dir().map_err(|error| {
            UserError::usage(
                format!("cannot read the working directory: {error}"),
                "change to a folder that exists",
            )
        })?;
        Ok(Self { home: Home::locate()?, reader: Reader::new(directory), globals })
    }

    pub fn json(&self) -> bool {
        self.globals.json
    }

    /// Read when it is needed, so that a mistake in the file does not get in the way of `stop` or `list`.
    pub fn config(&self) -> Result<Config, UserError> {
        Config::load(&self.home)
    }

    pub fn settings(&self) -> Result<Settings, UserError> {
        self.config()?.settings(&self.home, self.globals.cdp.as_deref(), &self.globals.plugins)
    }

    pub fn client(&self) -> Client {
        Client::new(&self.home, super::terminal::say)
    }
}
