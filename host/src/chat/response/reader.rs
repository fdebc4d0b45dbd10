//! Feeds the decoder on a task of its own, so that a slow or broken one never holds up the watch on the page.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::status::ResponseStatus;
use crate::browser::{Bodies, BodyEvent, Tab};
use crate::chat::timer::ms;
use crate::model::{Failure, Outcome, limits};
use crate::plugin::{DecodedResponse, Provider, ResponseDecoder, ResponseEnd};

/// A decoder has kept up with the response, so a sound one needs milliseconds at its end. This is for a busy machine.
const READ_TIMEOUT: Duration = ms(2000);
/// The text is measured after so many more bytes, which stops a response soon after it passes the limit.
const MEASURE_EVERY_BYTES: usize = limits::ANSWER_BYTES / 4;

/// What there is to compare with the page.
#[derive(Default)]
pub enum ResponseReading {
    /// The provider has no decoder, or this exchange did not see the send.
    #[default]
    Absent,
    /// The decoder trapped, spun or fell behind.
    Lost(String),
    Decoded(DecodedResponse),
}

enum ReaderCommand {
    Read(oneshot::Sender<ResponseReading>),
    DiscardEnd,
}

pub struct ResponseReader {
    commands: mpsc::UnboundedSender<ReaderCommand>,
    status: watch::Receiver<ResponseStatus>,
    has_timed_out: bool,
    _task: AbortOnDropHandle<()>,
}

impl ResponseReader {
    /// To be called just before the send. `None` if the provider decodes nothing.
    pub fn start(tab: &Tab, provider: Arc<Provider>, prompt: &str) -> Option<Self> {
        let (bodies, prompt) = (tab.read_bodies()?, prompt.to_owned());
        let (commands, inbox) = mpsc::unbounded_channel();
        let (publisher, status) = watch::channel(ResponseStatus::Unknown);
        let task = tokio::spawn(async move {
            if let Some(decoder) = provider.decoder(&prompt).await {
                DecoderFeed::new(decoder, publisher).run(bodies, inbox).await;
            }
        });
        Some(Self { commands, status, has_timed_out: false, _task: AbortOnDropHandle::new(task) })
    }

    /// The status, if it has changed since it was last taken.
    pub fn take_status(&mut self) -> Option<ResponseStatus> {
        let status = self.status.borrow_and_update();
        status.has_changed().then(|| status.clone())
    }

    /// Returns once there is a status to take.
    pub async fn changed(&mut self) {
        match self.status.changed().await {
            Ok(()) => self.status.mark_changed(),
            Err(_) => std::future::pending().await,
        }
    }

    /// All that the decoder makes of the bytes that have come so far.
    pub async fn read(&mut self) -> ResponseReading {
        if !self.has_timed_out {
            let (reply, reading) = oneshot::channel();
            let _ = self.commands.send(ReaderCommand::Read(reply));
            match timeout(READ_TIMEOUT, reading).await {
                Ok(reading) => return reading.unwrap_or_default(),
                Err(_) => self.has_timed_out = true,
            }
        }
        ResponseReading::Lost("the decoder did not keep up with it".into())
    }

    /// The site is about to be asked to go on, so the end that it has given no longer counts.
    pub async fn discard_end(&mut self) {
        let _ = self.commands.send(ReaderCommand::DiscardEnd);
        self.read().await;
    }
}

struct DecoderFeed {
    decoder: ResponseDecoder,
    status: watch::Sender<ResponseStatus>,
    /// The end as the decoder last gave it.
    end: Option<ResponseEnd>,
    /// That end is from before the send or from before Continue, and nothing has happened to it since.
    end_is_stale: bool,
    end_is_stated: bool,
    responses: HashSet<u32>,
    bytes_fed: usize,
    bytes_at_last_read: usize,
}

impl DecoderFeed {
    fn new(decoder: ResponseDecoder, status: watch::Sender<ResponseStatus>) -> Self {
        Self {
            decoder,
            status,
            end: None,
            end_is_stale: false,
            end_is_stated: false,
            responses: HashSet::new(),
            bytes_fed: 0,
            bytes_at_last_read: 0,
        }
    }

    async fn run(mut self, bodies: Bodies, mut commands: mpsc::UnboundedReceiver<ReaderCommand>) {
        let Err(loss) = self.feed_until_lost(bodies, &mut commands).await else { return };
        let Self { decoder, status, .. } = self;
        drop(decoder);
        // A failure that it has reported still stands, but nothing can now confirm a normal end.
        if status.borrow().is_finished() {
            status.send_replace(ResponseStatus::Unknown);
        }
        while let Some(command) = commands.recv().await {
            match command {
                ReaderCommand::Read(reply) => drop(reply.send(ResponseReading::Lost(loss.detail.clone()))),
                ReaderCommand::DiscardEnd => drop(status.send_replace(ResponseStatus::Unknown)),
            }
        }
    }

    async fn feed_until_lost(
        &mut self,
        mut bodies: Bodies,
        commands: &mut mpsc::UnboundedReceiver<ReaderCommand>,
    ) -> Result<(), Failure> {
        let lost = |why| Failure::new(Outcome::PluginFault, why);
        while *self.status.borrow() != ResponseStatus::TooLong {
            tokio::select! {
                // So that a reading covers all that came before it was asked for.
                biased;
                report = bodies.recv() => {
                    let report = report.ok_or_else(|| lost("the decoder did not keep up with it"))?;
                    for event in bodies.resolve(report).await {
                        self.feed(event).await?;
                    }
                    if self.has_news(bodies.is_empty()) {
                        self.read().await?;
                    }
                }
                command = commands.recv() => match command {
                    Some(ReaderCommand::Read(reply)) => match self.read().await {
                        Ok(decoded) => drop(reply.send(ResponseReading::Decoded(decoded))),
                        Err(loss) => {
                            let _ = reply.send(ResponseReading::Lost(loss.detail.clone()));
                            return Err(loss);
                        }
                    },
                    Some(ReaderCommand::DiscardEnd) => self.end_is_stale = true,
                    None => return Ok(()),
                },
            }
        }
        Err(lost("it is past the limit of an answer"))
    }

    async fn feed(&mut self, event: BodyEvent) -> Result<(), Failure> {
        match event {
            BodyEvent::Data { response, url, bytes, is_old } => {
                self.end_is_stale &= !self.responses.insert(response);
                let end = self.decoder.feed(response, &url, &bytes).await?;
                self.bytes_fed += bytes.len();
                self.note_end(end, true, is_old);
            }
            BodyEvent::End { response } => {
                let end = self.decoder.close(response).await?;
                self.note_end(end, false, false);
            }
        }
        Ok(())
    }

    fn note_end(&mut self, end: Option<ResponseEnd>, is_stated: bool, is_old: bool) {
        let outcome = |end: &Option<ResponseEnd>| end.as_ref().map(|end| end.outcome);
        if outcome(&end) != outcome(&self.end) {
            (self.end_is_stale, self.end_is_stated) = (false, is_stated);
            if let Some(end) = end.as_ref().filter(|end| end.outcome != Outcome::Answered && !is_old) {
                self.status.send_replace(ResponseStatus::failed(end));
            }
        }
        self.end = end;
        self.end_is_stale |= is_old;
    }

    /// Whether a reading could change the status. A reading copies the whole text, so most chunks get none.
    fn has_news(&self, is_caught_up: bool) -> bool {
        let has_end = self.end.is_some() && !self.end_is_stale;
        (is_caught_up && (has_end || *self.status.borrow() != ResponseStatus::Unknown))
            || self.bytes_fed - self.bytes_at_last_read >= MEASURE_EVERY_BYTES
    }

    async fn read(&mut self) -> Result<DecodedResponse, Failure> {
        let mut decoded = self.decoder.read().await?;
        self.bytes_at_last_read = self.bytes_fed;
        decoded.end.take_if(|_| self.end_is_stale);
        let status = ResponseStatus::of(&decoded, self.end_is_stated, self.bytes_fed);
        if *self.status.borrow() != status {
            self.status.send_replace(status);
        }
        Ok(decoded)
    }
}
