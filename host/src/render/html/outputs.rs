//! A step's documents, images and files, as the page lists them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

use crate::model::limits::MIB;
use crate::model::{Output, OutputKind, StepView};
use crate::render::sharing::file_name;

/// For all of a page's images together. Mail takes about 25 MB, and encoding adds a third.
const MOST_IMAGE_BYTES: usize = 16 * MIB;

#[derive(Serialize)]
pub(super) struct OutputView {
    kind: OutputKind,
    title: String,
    name: String,
    /// A `data:` address, for an image that the page shows.
    image: Option<String>,
}

/// By step.
pub(super) fn of(steps: &[StepView]) -> Vec<Vec<OutputView>> {
    let mut room = MOST_IMAGE_BYTES;
    let mut view = |output: &Output| OutputView {
        kind: output.kind,
        title: output.title.clone(),
        name: file_name(&output.path),
        image: embedded(output, &mut room),
    };
    steps.iter().map(|step| step.outputs.iter().map(&mut view).collect()).collect()
}

fn embedded(output: &Output, room: &mut usize) -> Option<String> {
    let fits = output.path.metadata().is_ok_and(|file| file.is_file() && file.len() <= *room as u64);
    let bytes = (fits && output.kind != OutputKind::Document).then(|| std::fs::read(&output.path).ok())??;
    let format = raster_format(&bytes)?;
    *room = room.saturating_sub(bytes.len());
    Some(format!("data:image/{format};base64,{}", BASE64_STANDARD.encode(bytes)))
}

/// Goes by the content, since a site chose the name. SVG is left out: opened by itself, it can run a script.
fn raster_format(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => Some("avif"),
        _ => None,
    }
}
