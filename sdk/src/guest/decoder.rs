//! The `decoder` world, in terms of [`Decoder`].

use std::cell::RefCell;

use self::exports::tabcouncil::plugin::decoder_plugin::{Guest, GuestTurnDecoder};
use self::tabcouncil::plugin::responses::Report;
use crate::decode::{Chunk, Decoder, End};

wit_bindgen::generate!({
    path: "../wit",
    world: "decoder",
    pub_export_macro: true,
    export_macro_name: "export_decoder",
});

pub trait Export {
    type Decoder: Decoder + 'static;
}

impl<T: Export> Guest for T {
    type TurnDecoder = Instance<T::Decoder>;
}

pub struct Instance<D> {
    decoder: RefCell<D>,
    /// The address of each response that is open, for its last chunk.
    urls: RefCell<Vec<(u32, String)>>,
}

impl<D: Decoder> Instance<D> {
    fn take(&self, chunk: Chunk, report: &Report) {
        let mut decoder = self.decoder.borrow_mut();
        decoder.feed(chunk);
        report_end(decoder.end(), report);
    }
}

impl<D: Decoder + 'static> GuestTurnDecoder for Instance<D> {
    fn new(prompt: String) -> Self {
        Self { decoder: D::new(&prompt).into(), urls: RefCell::default() }
    }

    fn feed(&self, response: u32, url: String, bytes: Vec<u8>, report: &Report) {
        self.take(Chunk::new(response, &url, &bytes), report);
        let mut urls = self.urls.borrow_mut();
        if !urls.iter().any(|(known, _)| *known == response) {
            urls.push((response, url));
        }
    }

    fn close(&self, response: u32, report: &Report) {
        let closed = self.urls.borrow_mut().extract_if(.., |(known, _)| *known == response).next();
        self.take(Chunk::last(response, &closed.unwrap_or_default().1), report);
    }

    fn read(&self, report: &Report) {
        let decoder = self.decoder.borrow();
        let decoded = decoder.read();
        if let Some(text) = decoded.text {
            report.set_text(&text);
        }
        report.set_reasoning(&decoded.reasoning);
        report.set_model(&decoded.model);
        for source in decoded.sources {
            report.add_source(&source.title, &source.url);
        }
        for quota in decoded.quotas {
            report.add_quota(&quota.name, quota.used_percent, quota.remaining, quota.resets_at);
        }
        report_end(decoder.end(), report);
    }
}

fn report_end(end: Option<End>, report: &Report) {
    let Some(end) = end else { return };
    report.set_end(end.kind.name(), &end.detail);
    if let Some(ms) = end.retry_after_ms {
        report.set_retry_after(ms);
    }
    if let Some(ms) = end.retry_at_ms {
        report.set_retry_at(ms);
    }
}
