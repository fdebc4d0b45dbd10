//! The one way out. Every prompt, follow-up and upload of a run passes through [`prepare_outbound`], which decides whether
//! the site may get it, and masks its secrets.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use sha2::{Digest, Sha256};

use super::error::RunError;
use super::pass::{MASKS, Pass};
use super::restriction::Restriction;
use super::spec::StepSpec;
use crate::chat::ChatTarget;
use crate::input::TextAttachment;
use crate::input::secrets::{Masks, Unmasked, describe, masks_in};
use crate::input::uploads::with_upload_names;
use crate::model::{Failure, Outcome};
use crate::platform::write_whole;

const KEEP_MASKS: &str = "Each masked value in square brackets stands for a secret that is put back afterwards. It \
    must be copied exactly wherever that value belongs.";

/// What a site may be given.
pub struct OutboundMessage {
    pub prompt: String,
    pub attachments: Vec<PathBuf>,
    pub allow_guest: bool,
}

/// A prompt and its uploads with their secrets masked.
pub struct MaskedMessage {
    pub prompt: String,
    /// The content for each upload that changed, by its index.
    copies: Vec<(usize, Vec<u8>)>,
    /// How many secrets were masked, and where.
    pub remarks: Vec<String>,
}

/// The inner error is a refusal, after which the step may try another site.
pub async fn prepare_outbound(
    pass: &Arc<Pass>,
    spec: &StepSpec,
    provider: &str,
    prompt: &str,
    uploads: &[PathBuf],
    target: &ChatTarget,
) -> Result<Result<OutboundMessage, Failure>, RunError> {
    let recipients = pass.scope.recipients(spec);
    let mut outbound = OutboundMessage { prompt: prompt.into(), attachments: Vec::new(), allow_guest: true };
    let refusal = match target {
        // Nothing is sent. The prompt is only looked for on the page, as it went.
        ChatTarget::Recover(_) => return Ok(Ok(outbound)),
        ChatTarget::Continue(_) => pass.scope.excludes(provider).then_some(Restriction::Excluded),
        ChatTarget::NewChat => {
            outbound.attachments = pass.scope.attachments(spec).to_vec();
            outbound.allow_guest = recipients.allows_guest(provider);
            recipients.restriction(provider)
        }
    };
    if let Some(reason) = refusal {
        return Ok(Err(Failure::new(Outcome::Cancelled, format!("it may not get this text: {reason}"))));
    }
    outbound.attachments.extend_from_slice(uploads);
    outbound.prompt = with_upload_names(prompt, &outbound.attachments);
    if pass.scope.options.allow_secrets {
        return Ok(Ok(outbound));
    }
    let (pass, explains) = (pass.clone(), spec.explains_masks);
    let masking = tokio::task::spawn_blocking(move || mask_for_run(&pass, outbound, explains));
    masking.await.map_err(anyhow::Error::from)?.map(Ok)
}

pub fn mask_durably(
    pass: &Pass,
    prompt: &str,
    attachments: &[PathBuf],
    explains: bool,
) -> Result<MaskedMessage, RunError> {
    let mut masks = pass.masks.lock();
    let known = masks.count();
    let masked = mask(&mut masks, prompt, attachments, explains)?;
    // A mask is on disk before any site has it, or an answer could hold one that nobody can undo.
    if masks.count() > known {
        pass.engine.store.save_effect(pass.live.number, MASKS, &*masks)?;
    }
    Ok(masked)
}

fn mask_for_run(
    pass: &Pass,
    mut outbound: OutboundMessage,
    explains: bool,
) -> Result<OutboundMessage, RunError> {
    let masked = mask_durably(pass, &outbound.prompt, &outbound.attachments, explains)?;
    let folder = pass.folder.join("tmp").join("masked");
    for (index, content) in masked.copies {
        let path = &mut outbound.attachments[index];
        *path =
            write_copy(&folder, path, &content).context("cannot save the masked copy of an attachment")?;
    }
    masked.remarks.into_iter().for_each(|remark| pass.warn(remark));
    Ok(OutboundMessage { prompt: masked.prompt, ..outbound })
}

pub fn mask(
    masks: &mut Masks,
    prompt: &str,
    attachments: &[PathBuf],
    explains: bool,
) -> anyhow::Result<MaskedMessage> {
    let mut files = Vec::new();
    for (index, path) in attachments.iter().enumerate() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file =
            TextAttachment::read(path).with_context(|| format!("cannot read the attachment {name}"))?;
        files.extend(file.map(|file| (index, name, file)));
    }
    let uploads = files.iter().map(|(_, name, file)| Unmasked { text: &file.text, file: Some(name) });
    let texts: Vec<_> = [Unmasked { text: prompt, file: None }].into_iter().chain(uploads).collect();
    let masked = masks.apply(&texts);
    let remarks = describe(&masked);
    let mut masked = masked.into_iter().map(|masked| masked.text);
    let mut prompt = masked.next().flatten().unwrap_or_else(|| prompt.into());
    let copies =
        files.iter().zip(masked).filter_map(|((index, _, file), text)| Some((*index, file.bytes_of(text?))));
    let copies: Vec<_> = copies.collect();
    if explains && (!copies.is_empty() || masks_in(&prompt).next().is_some()) {
        prompt = format!("{}\n\n{KEEP_MASKS}", prompt.trim_end());
    }
    Ok(MaskedMessage { prompt, copies, remarks })
}

/// The folder is named by the content, so a copy never changes while another step uploads it.
fn write_copy(folder: &Path, original: &Path, content: &[u8]) -> io::Result<PathBuf> {
    let folder = folder.join(hex::encode(&Sha256::digest(content)[..8]));
    let copy = folder.join(original.file_name().unwrap_or_default());
    if !copy.exists() {
        write_whole(&copy, content)?;
    }
    Ok(copy)
}
