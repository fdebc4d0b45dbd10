//! Fetches each output of a turn, and saves it in the run's folder.

use std::io::{Read, Write};
use std::path::Path;

use serde_json::json;
use tempfile::NamedTempFile;
use url::Url;

use super::document::Document;
use super::inventory::{DocumentContent, Inventory, Offer, OfferForm};
use super::reading::{self, Opened};
use super::transfer::{self, Download, Fetched};
use super::{Collected, Missed};
use crate::chat::markdown::Loss;
use crate::chat::page::ChatPage;
use crate::chat::request::ExchangeRequest;
use crate::chat::stages::collect::to_markdown;
use crate::home::outputs::{extension_of, is_same, put_in_place};
use crate::input::quoted;
use crate::model::{Failure, Output, OutputKind, limits};
use crate::platform::create_private_dir;

const SAME_TAB_SCRIPT: &str = include_str!("../script/outputs/same-tab.js");
/// Far more than a site makes in one turn, so only a selector that matches too much reaches it.
const MOST_OUTPUTS: usize = 100;

pub async fn collect(
    page: &mut ChatPage,
    request: &ExchangeRequest,
    Inventory { offers, unread, .. }: Inventory,
) -> Result<Collected, Failure> {
    let Some(folder) = &request.output_folder else { return Ok(Collected::default()) };
    let mut collector = Collector { page, folder, collected: Collected { unread, ..Collected::default() } };
    if !offers.is_empty() {
        collector.page.tab.run_in_page(SAME_TAB_SCRIPT).await?;
    }
    for (index, offer) in offers.iter().enumerate() {
        request.report(format!("fetching {} {} of {}", offer.kind(), index + 1, offers.len()));
        match collector.take(index, offer).await {
            Ok(()) => {}
            Err(Missed::Unread(why)) => collector.collected.unread.push(offer.unread(&why)),
            Err(Missed::Failed(failure)) => return Err(failure),
        }
    }
    Ok(collector.collected)
}

struct Collector<'a> {
    page: &'a mut ChatPage,
    folder: &'a Path,
    collected: Collected,
}

impl Collector<'_> {
    /// `index` is how the page script knows the offer.
    async fn take(&mut self, index: usize, offer: &Offer) -> Result<(), Missed> {
        if index >= MOST_OUTPUTS {
            return Err(Missed::Unread(format!("a reply may have only {MOST_OUTPUTS} outputs")));
        }
        create_private_dir(self.folder)?;
        match offer.from {
            OfferForm::Document => self.take_document(index, offer).await,
            OfferForm::Frame => {
                let content =
                    reading::read_frame(self.page, index, offer.url.as_deref().unwrap_or_default()).await?;
                self.keep_shown(offer, content).await
            }
            OfferForm::Picture => self.take_picture(index, offer).await,
            OfferForm::Drawing => {
                let file = self.temporary(offer.svg.as_deref().unwrap_or_default())?;
                self.keep_image(if offer.title.is_empty() { "diagram" } else { &offer.title }, file, "svg")
            }
            OfferForm::Unfinished => Err(Missed::Unread("the site never finished it".into())),
            OfferForm::File => self.take_file(index, offer).await,
        }
    }

    async fn take_document(&mut self, index: usize, offer: &Offer) -> Result<(), Missed> {
        // Whatever its panel shows is only a preview.
        if offer.is_binary && offer.has_download {
            let download = self.press_download(index).await?;
            let download = download.ok_or_else(|| Missed::Unread("no download started".into()))?;
            return self.take_downloaded_document(offer, &download).await;
        }
        let shown = match reading::open(self.page, index).await {
            Ok(Opened::Download(download)) => return self.take_downloaded_document(offer, &download).await,
            Ok(Opened::Content(content)) if content.unread.is_empty() => {
                return self.keep_shown(offer, content).await;
            }
            Ok(Opened::Content(content)) => Ok(content),
            Err(Missed::Failed(failure)) => return Err(failure.into()),
            Err(unread) => Err(unread),
        };
        // A panel may show only a preview, or only a part, of what its card downloads whole.
        if offer.has_download
            && let Some(download) = self.press_download(index).await?
        {
            return self.take_downloaded_document(offer, &download).await;
        }
        self.keep_shown(offer, shown?).await
    }

    async fn keep_shown(&mut self, offer: &Offer, content: DocumentContent) -> Result<(), Missed> {
        let markdown = to_markdown(content.html.clone()).await;
        if markdown.len() > limits::ANSWER_BYTES {
            return Err(Missed::Unread(format!(
                "it is past the limit of {} MiB",
                limits::ANSWER_BYTES / limits::MIB
            )));
        }
        let is_empty = markdown.trim().is_empty();
        if !is_empty {
            self.keep_document(Document::shown(&offer.title, &markdown))?;
            self.collected.lost.extend(Loss::find(&content.html, &markdown));
            self.collected.sources.extend(content.sources);
        }
        match content.unread.first() {
            Some(what) => Err(Missed::Unread(format!("it holds {what}"))),
            None if is_empty => Err(Missed::Unread("it shows no text".into())),
            None => Ok(()),
        }
    }

    /// One that is not text, such as a spreadsheet, is a file.
    async fn take_downloaded_document(&mut self, offer: &Offer, download: &Download) -> Result<(), Missed> {
        let Fetched { file, name, .. } = transfer::fetch(self.page, download, self.folder).await?;
        let name = if name.is_empty() { offer.title.clone() } else { name };
        let is_small = file.as_file().metadata()?.len() <= limits::ANSWER_BYTES as u64;
        let text = is_small.then(|| std::fs::read_to_string(file.path()).ok()).flatten();
        match text.filter(|text| !text.contains('\0') && !text.starts_with("%PDF")) {
            Some(text) if text.trim().is_empty() => Err(Missed::Unread("its download is empty".into())),
            Some(text) => self.keep_document(Document::downloaded(&offer.title, name, text)),
            None => self.keep(OutputKind::File, &offer.title, file, &name).map(drop),
        }
    }

    fn keep_document(&mut self, document: Document) -> Result<(), Missed> {
        let file = self.temporary(&document.text)?;
        if self.keep(OutputKind::Document, &document.title, file, &document.file_name)? {
            self.collected.documents.push(document);
        }
        Ok(())
    }

    async fn take_picture(&mut self, index: usize, offer: &Offer) -> Result<(), Missed> {
        let title = if offer.title.is_empty() { "image" } else { &offer.title };
        // Where the site has a control for it, the page shows a smaller copy.
        if offer.has_download {
            let why = match self.press_download(index).await? {
                None => "no download started".into(),
                Some(full_size) => match self.take_image(title, &full_size).await {
                    Err(Missed::Unread(why)) => why,
                    result => return result,
                },
            };
            let note = format!(
                "the image {} is as the page shows it, and may not be full size: {why}",
                quoted(title)
            );
            self.collected.notes.push(note);
        }
        self.take_image(
            title,
            &Download { url: offer.url.clone().unwrap_or_default(), ..Download::default() },
        )
        .await
    }

    async fn take_image(&mut self, title: &str, download: &Download) -> Result<(), Missed> {
        let Fetched { file, media_type, .. } = transfer::fetch(self.page, download, self.folder).await?;
        let mut start = Vec::new();
        file.reopen()?.take(16).read_to_end(&mut start)?;
        let extension = image_extension(&start, &media_type).filter(|_| !start.is_empty());
        let extension = extension.ok_or_else(|| Missed::Unread("what the site gave is no image".into()))?;
        self.keep_image(title, file, extension)
    }

    fn keep_image(&mut self, title: &str, file: NamedTempFile, extension: &str) -> Result<(), Missed> {
        if self.collected.saved.iter().any(|earlier| is_same(&earlier.path, file.path())) {
            return Ok(());
        }
        let name = format!("{}.{extension}", title.replace(['/', '\\'], "_"));
        self.keep(OutputKind::Image, title, file, &name).map(drop)
    }

    async fn take_file(&mut self, index: usize, offer: &Offer) -> Result<(), Missed> {
        let link = offer.url.as_deref().and_then(|url| Url::parse(url).ok());
        let download = match link.as_ref().filter(|link| can_be_fetched(link.as_str())) {
            Some(link) => Some(Download { url: link.to_string(), ..Download::default() }),
            None => self.press_download(index).await?,
        };
        let by_template = || {
            let link = link.as_ref()?;
            Some(Download {
                url: transfer::web_address(self.page, link)?,
                name: transfer::name_in(link.as_str()),
            })
        };
        let mut download =
            download.or_else(by_template).ok_or_else(|| Missed::Unread("no download started".into()))?;
        // A label is the name only if it is nothing else, as in a link's `download` attribute.
        if download.name.is_empty() && extension_of(&offer.title).is_some() && !offer.title.contains(' ') {
            download.name.clone_from(&offer.title);
        }
        let Fetched { file, name, .. } = transfer::fetch(self.page, &download, self.folder).await?;
        let name = if name.is_empty() { &offer.title } else { &name };
        self.keep(OutputKind::File, name, file, name).map(drop)
    }

    async fn press_download(&mut self, index: usize) -> Result<Option<Download>, Failure> {
        // A download in a hidden frame would be under way before the script could remove that frame.
        let _held = self.page.tab.hold_navigations().await?;
        let download: Option<Download> = self.page.call("pressDownload", json!({ "index": index })).await?;
        Ok(download.filter(|download| can_be_fetched(&download.url)))
    }

    fn temporary(&self, text: &str) -> std::io::Result<NamedTempFile> {
        let mut file = NamedTempFile::new_in(self.folder)?;
        file.write_all(text.as_bytes()).map(|()| file)
    }

    /// Whether it is new in this turn. A reply may offer one file twice.
    fn keep(
        &mut self,
        kind: OutputKind,
        title: &str,
        file: NamedTempFile,
        name: &str,
    ) -> Result<bool, Missed> {
        let path = put_in_place(file, self.folder, name)?;
        let is_new = self.collected.saved.iter().all(|earlier| earlier.path != path);
        let title = title.replace(char::is_control, " ");
        self.collected.saved.extend(is_new.then_some(Output { kind, title, path }));
        Ok(is_new)
    }
}

fn can_be_fetched(url: &str) -> bool {
    ["https:", "http:", "blob:", "data:"].iter().any(|scheme| url.starts_with(scheme))
}

/// By its first bytes, since sites serve images as `application/octet-stream` too.
fn image_extension<'a>(start: &[u8], media_type: &'a str) -> Option<&'a str> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("webp"),
        _ => media_type.strip_prefix("image/")?.split('+').next(),
    }
}
