//! `tabcouncil search`

use crate::cli::terminal;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::Context;
use crate::service::HostRequest;
use crate::store::SearchHit;

/// Find the steps whose prompt or answer holds all of these words, newest first
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tabcouncil search write-ahead log\n  tabcouncil search 数据库\n  tabcouncil search -- --no-verify"
)]
pub struct Args {
    /// Plain words; there is no query syntax
    #[arg(required = true)]
    words: Vec<String>,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let words = self.words.join(" ");
        if words.trim().is_empty() {
            return Err(UserError::usage(
                "there is nothing to search for",
                "give a word, as in `tabcouncil search sqlite`",
            ));
        }
        let request = HostRequest::Search { words, limit: self.limit.saturating_add(1) };
        let mut hits: Vec<SearchHit> = context.client().call(&request).await?;
        let has_more = hits.len() > self.limit as usize;
        hits.truncate(self.limit as usize);
        match context.json() {
            true => terminal::print_json(&hits),
            false => terminal::print(&render::search_hits(&hits)),
        }
        if has_more {
            terminal::say("Older runs match too. Add a word, or raise --limit.");
        }
        Ok(Exit::Success)
    }
}
