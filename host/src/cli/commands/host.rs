//! `tabcouncil host`

use serde_json::json;

use crate::cli::terminal;
use crate::model::{ErrorKind, Exit, UserError};
use crate::request::Context;
use crate::service::{self, HostState, HostStatus};

/// The host mostly waits, and each thread costs memory.
const MOST_THREADS: usize = 4;

/// Look at or stop the background host, which starts by itself when needed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabcouncil host status")]
pub struct Args {
    #[command(subcommand)]
    action: HostAction,
}

#[derive(clap::Subcommand)]
enum HostAction {
    /// Say whether the host is running; never starts it
    #[command(after_help = "Example:\n  tabcouncil host status --json")]
    Status,
    /// End the host at once; unfinished runs carry on when it next starts
    #[command(after_help = "Example:\n  tabcouncil host stop")]
    Stop,
    #[command(hide = true)]
    Serve {
        #[arg(long)]
        detach: bool,
    },
    #[command(hide = true)]
    Chrome,
}

pub fn runtime() -> tokio::runtime::Builder {
    /// An unoptimised build polls an exchange through frames that outgrow the default of 2 MiB. Unused pages cost nothing.
    const STACK_BYTES: usize = 8 << 20;
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.thread_stack_size(STACK_BYTES);
    builder.worker_threads(
        std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, MOST_THREADS)),
    );
    builder
}

impl Args {
    pub fn serves(&self) -> bool {
        matches!(self.action, HostAction::Serve { detach: false })
    }

    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let (text, json) = match self.action {
            HostAction::Status => match context.client().status().await? {
                HostState::Responding(host) => {
                    let mut json = json!(host);
                    json["responding"] = true.into();
                    (format!("The host is running: {}.", describe(&host)), json)
                }
                HostState::Silent { pid } => {
                    let UserError { message, hint, .. } = service::not_responding(pid);
                    let json = json!({ "running": true, "responding": false, "pid": pid });
                    (format!("Warning: {message}.\n{hint}."), json)
                }
                HostState::Absent => {
                    ("The host is not running.".into(), json!({ "running": false, "pid": null }))
                }
            },
            HostAction::Stop => {
                let (text, stopped) = match context.client().shut_down().await? {
                    HostState::Responding(host) => (format!("Stopped the host: {}.", describe(&host)), true),
                    HostState::Silent { .. } => ("Ended the host, which was not responding.".into(), true),
                    HostState::Absent => ("The host was not running.".into(), false),
                };
                (text, json!({ "running": false, "stopped": stopped }))
            }
            HostAction::Serve { detach: true } => {
                return service::relaunch_detached().map(|()| Exit::Success).map_err(|error| {
                    UserError::new(
                        ErrorKind::Host,
                        format!("cannot start the host: {error}"),
                        "reinstall tabcouncil",
                    )
                });
            }
            HostAction::Serve { detach: false } => {
                service::serve(&context.home).await;
                return Ok(Exit::BadInput);
            }
            HostAction::Chrome => {
                crate::browser::supervise().await;
                return Ok(Exit::Success);
            }
        };
        if context.json() {
            terminal::print_json(&json)
        } else {
            terminal::print(&text)
        }
        Ok(Exit::Success)
    }
}

fn describe(HostStatus { pid, version, active_runs, .. }: &HostStatus) -> String {
    format!("pid {pid}, version {version}, runs under way: {}", active_runs.len())
}
