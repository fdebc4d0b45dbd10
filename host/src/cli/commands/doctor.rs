//! `tabcouncil doctor`

use serde_json::json;

use crate::cli::terminal;
use crate::model::{Check, Exit, Health, Settings, UserError};
use crate::render;
use crate::request::Context;
use crate::service::HostRequest;

/// Check the set-up, and say how to mend what is wrong (exit 2 if anything is)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil doctor")]
pub struct Args {}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let checks = checks(context).await;
        let ok = checks.iter().all(|check| check.status != Health::Fail);
        match context.json() {
            true => terminal::print_json(&json!({ "ok": ok, "checks": checks })),
            false => terminal::print(&render::lines(checks.iter().map(line))),
        }
        Ok(if ok { Exit::Success } else { Exit::NoResult })
    }
}

async fn checks(context: &Context) -> Vec<Check> {
    let failed = |name, error: UserError| Check::fail(name, error.message, error.hint);
    let file = context.home.config_file();
    let (config, settings) = match context.settings() {
        Ok(settings) if file.exists() => (Check::ok("config", file.display().to_string()), settings),
        Ok(settings) => {
            (Check::ok("config", format!("the defaults; there is no {}", file.display())), settings)
        }
        Err(error) => {
            let usable = crate::config::Config::default().settings(&context.home, None, &[]);
            (failed("config", error), usable.unwrap_or_else(|_| Settings::default()))
        }
    };
    let (client, request) = (context.client(), HostRequest::Doctor(Box::new(settings)));
    let mut display = crate::cli::progress::ProgressDisplay::new();
    let others = client.call_with(&request, |event| display.show(event)).await;
    [config].into_iter().chain(others.unwrap_or_else(|error| vec![failed("host", error)])).collect()
}

fn line(Check { name, status, detail, remedy }: &Check) -> String {
    let remedy = remedy.as_ref().map(|remedy| format!("\n      remedy: {remedy}")).unwrap_or_default();
    format!("{:<5} {name}: {detail}{remedy}", status.to_string())
}
