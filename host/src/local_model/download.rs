//! Downloads a file of a known size, going on from where an earlier try stopped.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use reqwest::StatusCode;
use reqwest::header::RANGE;

use super::unwritable;
use crate::model::UserError;

const SILENCE: Duration = Duration::from_secs(60);

pub async fn to(path: &Path, address: &str, size: u64, progress: impl Fn(u64)) -> Result<(), UserError> {
    let failed = |cause: String| {
        UserError::input(
            format!("cannot download {address}: {cause}"),
            "run this again to go on from there; or set HF_ENDPOINT to a mirror; or copy the files and use --from",
        )
    };
    let broke = |error: reqwest::Error| failed(format!("{:#}", anyhow::Error::from(error.without_url())));
    let mut file = OpenOptions::new().create(true).append(true).open(path).map_err(unwritable(path))?;
    let mut held = file.metadata().map_err(unwritable(path))?.len();
    if held >= size {
        return Ok(());
    }
    let client =
        reqwest::Client::builder().connect_timeout(SILENCE).read_timeout(SILENCE).build().map_err(broke)?;
    let mut request = client.get(address);
    if held > 0 {
        request = request.header(RANGE, format!("bytes={held}-"));
    }
    let mut response = request.send().await.and_then(reqwest::Response::error_for_status).map_err(broke)?;
    if response.status() != StatusCode::PARTIAL_CONTENT && held > 0 {
        // Windows cannot shorten a file that is open for appending.
        file = std::fs::File::create(path).map_err(unwritable(path))?;
        held = 0;
    }
    while held < size {
        let chunk = response.chunk().await.map_err(broke)?;
        let chunk = chunk.ok_or_else(|| failed(format!("it ended after {held} of {size} bytes")))?;
        file.write_all(&chunk).map_err(unwritable(path))?;
        held += chunk.len() as u64;
        progress(held.min(size));
    }
    Ok(())
}
