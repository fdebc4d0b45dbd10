//! Starts a run from the command line, shows its progress and prints how it ends.

use super::progress::ProgressDisplay;
use super::{live, terminal};
use crate::model::{Exit, RunKind, RunView, UserError};
use crate::render::{self, Focus};
use crate::request::{Context, Format, PreparedRun};
use crate::service::{ClientHandler, Event, FollowOutcome, HostRequest};
use crate::store::RunRef;
use crate::workflow::Job;

pub async fn start(context: &Context, run: PreparedRun) -> Result<Exit, UserError> {
    if !run.flags.dry_run {
        let request = run.start_request(context, false)?;
        return follow_and_print(context, request, &run.notes, run.client_handler.as_ref(), Focus::Run).await;
    }
    let dry_run = run.dry_run(context).await?;
    match context.json() {
        true => terminal::print_json(&render::dry_run_json(&run, &dry_run)),
        false => terminal::print(&render::dry_run(&run, &dry_run)),
    }
    Ok(Exit::Success)
}

/// Sends a request that sets a run going, shows its progress and prints how it ends.
pub async fn follow_and_print(
    context: &Context,
    request: HostRequest,
    notes: &[String],
    client_handler: Option<&ClientHandler>,
    focus: Focus,
) -> Result<Exit, UserError> {
    let display = match &request {
        HostRequest::Start { submission, .. } if matches!(submission.job, Job::Ask(_) | Job::Council(_)) => {
            ProgressDisplay::with_text(context)
        }
        HostRequest::Reply { .. } if client_handler.is_none() => ProgressDisplay::with_text(context),
        _ => ProgressDisplay::new(),
    };
    let followed = follow_run(context, request, notes, client_handler, display).await?;
    if let Some(FollowOutcome::Ended(run)) = &followed {
        terminal::say(&unfinished_text(context, run));
    }
    Ok(followed.map_or(Exit::Stopped, |followed| conclude(context, followed, focus)))
}

/// What a person has watched being written does not vanish when it comes to nothing, but is marked as no answer.
pub fn unfinished_text(context: &Context, run: &RunView) -> String {
    let step = run.steps.last().filter(|step| step.answer.is_none() && run.kind == RunKind::Ask);
    let partial = step.and_then(|step| step.partial.as_deref()).filter(|_| live::is_wanted(context));
    partial.map(|text| format!("{}\n\n[The text above is unfinished.]", text.trim_end())).unwrap_or_default()
}

/// Ctrl-C stops the run. A second one leaves without waiting for that, and gives None.
pub async fn follow_run(
    context: &Context,
    request: HostRequest,
    notes: &[String],
    client_handler: Option<&ClientHandler>,
    mut display: ProgressDisplay,
) -> Result<Option<FollowOutcome>, UserError> {
    let client = context.client();
    let (accepted, mut number) = tokio::sync::watch::channel(None);
    let on_event = |event: Event| {
        let first =
            matches!(&event, Event::Accepted(run) if accepted.send_replace(Some(run.number)).is_none());
        display.show(event);
        notes.iter().filter(|_| first).for_each(|note| display.line(note));
    };
    let interrupted = async {
        let _ = tokio::signal::ctrl_c().await;
        let stop = async {
            let run =
                number.wait_for(Option::is_some).await.ok().and_then(|number| *number).map(RunRef::from);
            let _ = client.call::<RunView>(&HostRequest::Stop { run, directory: Default::default() }).await;
            std::future::pending::<()>().await;
        };
        tokio::select! { () = stop => {}, _ = tokio::signal::ctrl_c() => {} }
    };
    tokio::select! {
        biased;
        () = interrupted => Ok(None),
        followed = client.follow(request, on_event, client_handler) => followed.map(Some),
    }
}

pub fn conclude(context: &Context, followed: FollowOutcome, focus: Focus) -> Exit {
    match followed {
        FollowOutcome::Ended(run) => match (print_run(context, &run, focus), run.exit()) {
            (Exit::Success, exit) | (Exit::NoResult, exit @ Exit::Stopped) => exit,
            (unprinted, _) => unprinted,
        },
        FollowOutcome::HostStopped => {
            terminal::say(
                "the host was stopped; the run carries on with the next command, such as `tabcouncil list`",
            );
            Exit::StillRunning
        }
    }
}

/// Gives `Success`, unless the run does not have what `--answer` or `--output` asks for.
pub fn print_run(context: &Context, run: &RunView, focus: Focus) -> Exit {
    if context.json() {
        terminal::print_json(run);
        render::receipt(run).inspect(|line| terminal::say(line));
        return Exit::Success;
    }
    let text = match render::formatted(run, focus, context.format) {
        Ok(text) => text,
        Err(error) => {
            terminal::print_error(&error, false);
            return Exit::BadInput;
        }
    };
    terminal::print(&text.result);
    terminal::say(&text.aside);
    if text.result.is_empty() && context.format != Format::Report { Exit::NoResult } else { Exit::Success }
}
