//! What a provider's hook may do to its step's tab.

use std::time::Duration;

use futures::future::BoxFuture;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::browser::{BrowserError, Point, Tab};
use crate::chat::rules::origin_of;
use crate::chat::timer::ms;
use crate::clock::millis;
use crate::plugin::{ElementInfo, PageAccess, PageError, PageOp};

/// A wait is made in parts that are shorter than a command's deadline.
const LONGEST_CALL: Duration = ms(5000);
/// A menu that is still sliding into place covers its own rows.
const UNCOVERS_WITHIN: Duration = ms(1000);
/// No event says when a row is uncovered, so it is tried about once a frame.
const RETRY_PAUSE: Duration = ms(20);

pub struct TabAccess(pub Tab);

#[derive(Default, Deserialize)]
#[serde(default)]
struct OperationReply {
    denied: Option<String>,
    refused: Option<String>,
    missing: bool,
    waiting: bool,
    point: Option<Point>,
    elements: Vec<FoundElement>,
}

#[derive(Deserialize)]
struct FoundElement {
    text: String,
    attributes: Vec<(String, String)>,
    visible: bool,
}

impl PageAccess for TabAccess {
    fn perform<'a>(
        &'a self,
        origins: &'a [String],
        op: PageOp,
    ) -> BoxFuture<'a, Result<Vec<ElementInfo>, PageError>> {
        Box::pin(async move {
            let reply = self.look(origins, &op).await?;
            let done = match (&op, reply.point) {
                (PageOp::Click { .. }, Some(point)) => self.0.click(point).await,
                (PageOp::Hover { .. }, Some(point)) => self.0.hover(point).await,
                (PageOp::Press { key }, _) => self.0.press(key).await,
                _ => Ok(()),
            };
            done.map_err(page_error)?;
            let described =
                |FoundElement { text, attributes, visible }| ElementInfo { text, attributes, visible };
            Ok(reply.elements.into_iter().map(described).collect())
        })
    }
}

impl TabAccess {
    /// The part of an operation that happens in the page, where the origin is checked once more.
    async fn look(&self, origins: &[String], op: &PageOp) -> Result<OperationReply, PageError> {
        let (action, selector, index, present, timeout) = match op {
            PageOp::Query { selector } => ("query", selector.as_str(), 0, true, UNCOVERS_WITHIN),
            PageOp::Click { selector, index } | PageOp::Hover { selector, index } => {
                ("aim", selector.as_str(), *index, true, UNCOVERS_WITHIN)
            }
            PageOp::Focus { selector, index } => ("focus", selector.as_str(), *index, true, UNCOVERS_WITHIN),
            PageOp::Press { .. } => ("key", "", 0, true, Duration::ZERO),
            PageOp::Wait { selector, present, timeout } => ("wait", selector.as_str(), 0, *present, *timeout),
        };
        let end = Instant::now() + timeout;
        loop {
            let origin = origin_of(&self.0.url());
            if !origins.contains(&origin) {
                return Err(PageError::OriginDenied(origin));
            }
            let left = end.saturating_duration_since(Instant::now());
            let request = json!({
                "origins": origins, "action": action, "selector": selector, "index": index, "present": present,
                "ms": millis(left.min(LONGEST_CALL)),
            });
            let error = match self.0.call("operate", request).await {
                Ok(OperationReply { denied: Some(origin), .. }) => {
                    return Err(PageError::OriginDenied(origin));
                }
                Ok(OperationReply { missing: true, .. }) => return Err(PageError::NotFound(selector.into())),
                Ok(OperationReply { refused: Some(why), .. }) => PageError::Other(why),
                Ok(OperationReply { waiting: true, .. }) => PageError::Timeout(selector.into()),
                Ok(reply) => return Ok(reply),
                Err(error @ BrowserError::Navigated) => page_error(error),
                Err(error) => return Err(page_error(error)),
            };
            if Instant::now() >= end {
                return Err(error);
            }
            sleep(RETRY_PAUSE).await;
        }
    }
}

fn page_error(error: BrowserError) -> PageError {
    use BrowserError::{Disconnected, TabClosed, TabCrashed, Unanswered};
    match error {
        Disconnected | TabClosed | TabCrashed | Unanswered(_) => PageError::Lost(error.to_string()),
        other => PageError::Other(other.to_string()),
    }
}
