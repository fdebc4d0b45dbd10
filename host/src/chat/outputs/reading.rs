//! Has the page script read a document: in the turn, in the panel that its card opens, or in a frame.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;

use super::Missed;
use super::inventory::DocumentContent;
use super::transfer::Download;
use crate::browser::{BrowserError, Frame, Point};
use crate::chat::page::ChatPage;
use crate::chat::rules::origin_of;
use crate::chat::timer::ms;

/// A frame that has not reached its address by then is not going to.
const FRAME_LOADS: Duration = ms(30_000);
/// No event of the tab says that a frame in another process has loaded, so it is tried every few frames.
const FRAME_RECHECK: Duration = ms(100);

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Progress {
    Waiting,
    Click { point: Point },
    Read { content: DocumentContent },
    Download { download: Download },
    Unread { why: String },
}

pub enum Opened {
    Content(DocumentContent),
    /// The card stood for a file.
    Download(Download),
}

/// `index` is that of the offer.
pub async fn open(page: &mut ChatPage, index: usize) -> Result<Opened, Missed> {
    let mut is_first_call = true;
    loop {
        let request = json!({ "index": index, "isFirstCall": is_first_call, "isSlow": page.is_slow });
        match page.call("readDocument", request).await? {
            Progress::Waiting => {}
            Progress::Click { point } => page.tab.click(point).await?,
            Progress::Read { content } => return Ok(Opened::Content(content)),
            Progress::Download { download } => return Ok(Opened::Download(download)),
            Progress::Unread { why } => return Err(Missed::Unread(why)),
        }
        is_first_call = false;
    }
}

/// `url` is the address that the page gave the frame. The one that it is really at has to be declared too.
pub async fn read_frame(page: &mut ChatPage, index: usize, url: &str) -> Result<DocumentContent, Missed> {
    check_declared(page, url)?;
    let mut give_up_at = Instant::now() + FRAME_LOADS;
    while Instant::now() < give_up_at {
        let frame = match page.tab.frame("offerElement", json!({ "index": index })).await {
            Ok(frame) => frame.filter(|frame| frame.0.url().starts_with("http")),
            // It is moving to another process.
            Err(BrowserError::Refused(_) | BrowserError::TabClosed) => None,
            Err(error) => return Err(error.into()),
        };
        if let Some(frame) = frame
            && let Some(content) = follow_frame(page, &frame, &mut give_up_at).await?
        {
            return Ok(content);
        }
        page.until(|_, timer| Ok(timer.lasted("no frame", FRAME_RECHECK).then_some(()))).await?;
    }
    Err(Missed::Unread("it did not load".into()))
}

/// None if the frame was replaced meanwhile. Each sign of life moves `give_up_at` on.
async fn follow_frame(
    page: &mut ChatPage,
    Frame(frame): &Frame,
    give_up_at: &mut Instant,
) -> Result<Option<DocumentContent>, Missed> {
    let mut request =
        json!({ "selectors": page.state.layout().selectors, "isFirstCall": true, "isSlow": page.is_slow });
    loop {
        check_declared(page, &frame.url())?;
        let progress = frame.call("readThisFrame", request.clone()).await;
        page.refresh().await?;
        match progress {
            Ok(Progress::Read { content }) => {
                return check_declared(page, &frame.url()).map(|()| Some(content));
            }
            Ok(Progress::Unread { why }) => return Err(Missed::Unread(why)),
            Ok(_) => *give_up_at = Instant::now() + FRAME_LOADS,
            Err(_) => return Ok(None),
        }
        request["isFirstCall"] = json!(false);
    }
}

fn check_declared(page: &ChatPage, url: &str) -> Result<(), Missed> {
    let origin = origin_of(url);
    match page.state.rules.site.origins.contains(&origin) {
        true => Ok(()),
        false if origin.is_empty() => Err(Missed::Unread("it has no origin that could be declared".into())),
        false => Err(Missed::Unread(format!("{origin} is not among the provider's `output_origins`"))),
    }
}
