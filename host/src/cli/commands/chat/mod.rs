//! `tabcouncil chat`: a conversation in front, with numbered tasks running behind it.

mod completion;
pub(super) mod history;
mod line;
mod messages;
mod screen;
mod site;
mod staged;
mod tasks;
mod transcript;

use std::sync::Arc;

use parking_lot::Mutex;

use self::completion::{Completion, KnownNames};
use self::line::{ChatInput, TaskCommand};
use self::screen::{Keyboard, Printer};
use self::staged::StagedFiles;
use self::transcript::Exchange;
use crate::model::{Exit, UserError};
use crate::render;
use crate::request::values::provider_name;
use crate::request::{Context, RunFlags};

const HELP: &str = "\
A message is answered here. A long one, or a list of things to do, becomes a numbered task.
  /provider NAME      go on with another site
  /model NAME         go on with another model; /model alone lists them, /model default undoes it
  /file PATH…         put text files into the next message; takes globs
  /attach PATH…       upload files with the next message
  /file clear         take them out again; also /attach clear
  /council TEXT       ask several sites; /council alone puts your last message to them
  /council @A @B TEXT ask these sites
  /task TEXT          make a task of any message
  tasks               list the tasks (任务列表, 有哪些在跑)
  #3 TEXT             reply to task 3 (task 3 TEXT, 3号任务 TEXT); #3 alone shows it
  #3 /provider NAME   give task 3 to another site; also #3 /tier fast|standard|strongest
  stop                stop the newest task (interrupt, 停, 打断); #3 stop stops task 3
  /new                start afresh
  /quit or Ctrl-D     leave; tasks go on
Another site or model, a council and a task are all told the conversation so far. Tab completes.";

/// Talk in the terminal while tasks run behind the conversation
#[derive(clap::Args)]
#[command(after_help = format!("{HELP}\n\nExample:\n  tabcouncil chat --provider claude"))]
pub struct Args {
    /// The provider to ask; it falls back only to a `chain` that you have set
    #[arg(long, value_parser = provider_name)]
    provider: Option<String>,
    /// Use exactly this model or effort, as `tabcouncil models` names it
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Send nothing to this provider; can be repeated
    #[arg(long, value_name = "PROVIDER", value_parser = provider_name)]
    exclude: Vec<String>,
    /// Never fall back to another provider
    #[arg(long)]
    only: bool,
}

/// The `ask` run whose chat on a site the messages continue.
struct SiteChat {
    run: u64,
    provider: String,
    /// How many of the conversation's exchanges it has been given.
    exchanges: usize,
}

struct Chat<'a> {
    /// `/provider` and `/model` change these.
    args: Args,
    context: &'a Context,
    printer: Printer,
    names: Arc<Mutex<KnownNames>>,
    exchanges: Vec<Exchange>,
    site_chat: Option<SiteChat>,
    staged: StagedFiles,
}

impl Args {
    pub async fn run(self, context: &Context) -> Result<Exit, UserError> {
        let providers = super::plugin::registry(context).await?.provider_names();
        let names = Arc::new(Mutex::new(KnownNames { providers, models: Vec::new() }));
        crate::input::stdin::reserve();
        let (keyboard, printer) = Keyboard::open(&context.home, Completion::new(names.clone()))?;
        let (exchanges, site_chat, staged) = Default::default();
        let mut chat = Chat { args: self, context, printer, names, exchanges, site_chat, staged };
        if let Some(provider) = &chat.args.provider {
            chat.check_provider(provider).await?;
        }
        chat.printer.print("Type a message, or /help.");
        let mut unfinished = chat.tasks().await?;
        unfinished.retain(|run| run.state.is_unfinished());
        if !unfinished.is_empty() {
            chat.printer.print(&render::list(&unfinished));
        }
        let mut news = chat.watch_tasks();
        while let Some(text) = keyboard.read_line().await {
            if news.is_finished() {
                news = chat.watch_tasks();
            }
            match ChatInput::parse(&text) {
                ChatInput::Quit => break,
                line => {
                    chat.handle(line).await.unwrap_or_else(|error| chat.printer.print(&explained(&error)))
                }
            }
        }
        Ok(Exit::Success)
    }
}

impl Chat<'_> {
    async fn handle(&mut self, line: ChatInput<'_>) -> Result<(), UserError> {
        match line {
            ChatInput::Empty | ChatInput::Quit => {}
            ChatInput::Help => self.printer.print(HELP),
            ChatInput::New => {
                (self.exchanges, self.site_chat) = Default::default();
                self.printer.print("The next message starts a new chat.");
            }
            ChatInput::List => match &self.tasks().await?[..] {
                [] => self.printer.print("There are no tasks."),
                tasks => self.printer.print(&render::list(tasks)),
            },
            ChatInput::StopNewest => match self.tasks().await?.iter().find(|run| run.state.is_unfinished()) {
                Some(newest) => self.address(newest.number, TaskCommand::Stop).await?,
                None => self.printer.print("No task is running."),
            },
            ChatInput::To(number, what) => self.address(number, what).await?,
            ChatInput::Unknown(command) => return Err(line::unknown_command(command)),
            ChatInput::Provider(name) => self.choose_provider(name).await?,
            ChatInput::Model(name) => self.choose_model(name).await?,
            ChatInput::File("clear") => {
                self.staged.patterns.clear();
                self.printer.print("Your next message includes no file.");
            }
            ChatInput::Attach("clear") => {
                self.staged.attachments.clear();
                self.exchanges.iter_mut().for_each(|exchange| exchange.attachments.clear());
                self.printer.print("Your next message uploads no file.");
            }
            ChatInput::File(paths) => self.printer.print(&self.staged.add_files(self.context, paths)?),
            ChatInput::Attach(paths) => {
                self.printer.print(&self.staged.add_attachments(self.context, paths)?)
            }
            ChatInput::Council { members, question } => self.ask_council(&members, question).await?,
            ChatInput::Task(text) => self.start_task(text, "as asked").await?,
            ChatInput::Message(text) => self.route_message(text).await?,
        }
        Ok(())
    }

    fn flags(&self, background: bool) -> RunFlags {
        let mut flags = RunFlags::default();
        (flags.execution.background, flags.execution.only) = (background, self.args.only);
        flags.execution.exclude.clone_from(&self.args.exclude);
        flags
    }
}

/// An error whose remedy is in the chat's words, and not the command line's.
fn explained(UserError { message, hint, .. }: &UserError) -> String {
    let hint = hint.replace("`--file", "`/file").replace("`--attach", "`/attach");
    format!("error: {message}\nhint: {hint}")
}
