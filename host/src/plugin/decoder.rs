//! A provider's decoder, for one turn.

use std::time::Duration;

use super::fault;
use super::sandbox::decoder::{DecoderCall, DecoderInstance};
use crate::model::{Failure, Outcome, Quota, Source};

/// All that a decoder has made of a turn so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DecodedResponse {
    /// `None` if the format was not recognised.
    pub text: Option<String>,
    pub reasoning: Option<String>,
    pub sources: Vec<Source>,
    pub model: Option<String>,
    pub end: Option<ResponseEnd>,
    pub quotas: Vec<Quota>,
}

/// How a response says that the answer ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseEnd {
    /// `Answered` for a normal end.
    pub outcome: Outcome,
    pub detail: String,
    pub retry_after: Option<Duration>,
}

/// Each method gives the end as it then stands. A later response can change an end, or withdraw it, as when a
/// stopped answer is continued.
///
/// A method fails if the decoder traps or passes a limit, or if an earlier call was dropped before it returned.
/// The decoder is then not called again, and every later call gives the same failure.
pub struct ResponseDecoder {
    provider: String,
    /// The error says what happened to it.
    instance: Result<DecoderInstance, String>,
}

impl ResponseDecoder {
    pub(super) fn new(provider: &str, instance: DecoderInstance) -> Self {
        Self { provider: provider.into(), instance: Ok(instance) }
    }

    /// `response` numbers the responses and sockets of this turn. A socket's frame is one call.
    pub async fn feed(
        &mut self,
        response: u32,
        url: &str,
        bytes: &[u8],
    ) -> Result<Option<ResponseEnd>, Failure> {
        Ok(self.call(DecoderCall::Feed { response, url, bytes }).await?.end)
    }

    /// The body ended normally.
    pub async fn close(&mut self, response: u32) -> Result<Option<ResponseEnd>, Failure> {
        Ok(self.call(DecoderCall::Close { response }).await?.end)
    }

    /// Copies the whole text, so it is not for use after each `feed`.
    pub async fn read(&mut self) -> Result<DecodedResponse, Failure> {
        self.call(DecoderCall::Read).await
    }

    async fn call(&mut self, call: DecoderCall<'_>) -> Result<DecodedResponse, Failure> {
        // A guest that was left in the middle of a call cannot be entered again.
        let reason = match std::mem::replace(&mut self.instance, Err("decoder was interrupted".into())) {
            Ok(mut instance) => match instance.call(call).await {
                Ok(decoded) => {
                    self.instance = Ok(instance);
                    return Ok(decoded);
                }
                Err(reason) => reason,
            },
            Err(reason) => reason,
        };
        let failure = fault(&self.provider, &reason);
        self.instance = Err(reason);
        Err(failure)
    }
}
