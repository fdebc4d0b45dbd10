//! `tabcouncil completions`

use clap::CommandFactory;

use crate::cli::{Cli, terminal};
use crate::model::Exit;

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(tabcouncil completions bash)
  tabcouncil completions fish > ~/.config/fish/completions/tabcouncil.fish")]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Exit {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "tabcouncil", &mut script);
        terminal::print(&String::from_utf8_lossy(&script));
        Exit::Success
    }
}
