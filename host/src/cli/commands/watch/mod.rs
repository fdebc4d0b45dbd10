//! `tabcouncil watch`: a run on the whole screen, with its answers growing side by side.

mod board;
mod draw;
mod feed;
mod keys;

use std::io;

use crossterm::event::{Event, EventStream, KeyEventKind};
use futures::StreamExt;
use ratatui::DefaultTerminal;

use self::board::Board;
use self::feed::Feed;
use self::keys::Action;
use crate::cli::follow::conclude;
use crate::cli::progress::ProgressDisplay;
use crate::cli::{live, terminal};
use crate::model::{Exit, RunView, UserError};
use crate::platform;
use crate::render::{self, Focus};
use crate::request::Context;
use crate::service::{Attach, Detail, HostRequest};

/// Show a run's steps, and its answers as they are written; leaving does not stop it
#[derive(clap::Args)]
#[command(after_help = "Keys:
  arrows, Tab   choose a step; the arrows scroll one that is open
  Enter, Esc    open the step; go back
  PgUp, PgDn    scroll; Home and End go to either end
  s             stop the run, once you confirm
  q             leave

With no terminal, it waits for the run and prints it, as `wait` does.

Examples:
  tabcouncil watch
  tabcouncil watch 7")]
pub struct Args {
    /// The run's number or id [default: the newest, by preference one started from this directory]
    run: Option<String>,
}

/// Gives the terminal back however the command ends. ratatui does so on a panic.
struct FullScreen(DefaultTerminal);

impl Drop for FullScreen {
    fn drop(&mut self) {
        let _ = ratatui::try_restore();
    }
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let run = match self.run {
            Some(name) => summary(context, name).await?,
            None => newest(context).await?,
        };
        if !live::is_wanted(context) {
            return wait(context, run.number).await;
        }
        let asked_to_end = platform::asked_to_end().map_err(unusable)?;
        let mut screen = FullScreen(ratatui::try_init().map_err(unusable)?);
        let mut board = Board::new(run);
        tokio::select! {
            shown = show(context, &mut screen, &mut board) => shown?,
            () = asked_to_end => {}
            _ = tokio::signal::ctrl_c() => {}
        }
        drop(screen);
        terminal::say(&render::headline(&board.run));
        Ok(Exit::Success)
    }
}

async fn summary(context: &Context, name: String) -> Result<RunView, UserError> {
    let run = context.find_run(name).await?;
    context.client().call(&HostRequest::Show { run, detail: Detail::Summary }).await
}

async fn newest(context: &Context) -> Result<RunView, UserError> {
    let none_here = match summary(context, "last".into()).await {
        Ok(run) => return Ok(run),
        Err(error) => error,
    };
    let runs: Vec<RunView> = context.client().call(&HostRequest::List { limit: Some(1) }).await?;
    runs.into_iter().next().ok_or(none_here)
}

async fn wait(context: &Context, run: u64) -> Result<Exit, UserError> {
    let mut display = ProgressDisplay::new();
    let request = HostRequest::Wait { run: run.into(), attach: Attach::Watch };
    let followed = context.client().follow(request, |event| display.show(event), None).await?;
    drop(display);
    Ok(conclude(context, followed, Focus::Run))
}

/// Returns when the person leaves.
async fn show(context: &Context, screen: &mut FullScreen, board: &mut Board) -> Result<(), UserError> {
    let (mut feed, mut input) = (Feed::start(&context.home, board.run.number), EventStream::new());
    loop {
        screen.0.draw(|frame| draw::board(frame, board)).map_err(unusable)?;
        board.take_wanted_steps().into_iter().for_each(|step| feed.fetch_step(step));
        tokio::select! {
            biased;
            event = input.next() => match event {
                Some(Ok(Event::Key(key))) if key.kind != KeyEventKind::Release => match keys::press(board, key) {
                    Some(Action::Leave) => return Ok(()),
                    Some(Action::Stop) => feed.stop_run(),
                    None => {}
                },
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return Ok(()),
            },
            updates = feed.next() => for update in updates {
                board.apply(update?);
            },
            () = tokio::time::sleep(live::TICK), if board.run.state.is_active() => {}
        }
    }
}

fn unusable(error: io::Error) -> UserError {
    UserError::usage(format!("cannot use the terminal: {error}"), "`tabcouncil wait RUN` needs none")
}
