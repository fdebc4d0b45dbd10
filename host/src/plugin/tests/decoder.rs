//! A decoder's life, and what the host does with one that misbehaves.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::{Bench, FROZEN_ORIGIN};
use crate::model::limits::{ANSWER_BYTES, MIB};
use crate::model::{Failure, Outcome};
use crate::plugin::{Provider, ResponseEnd};

const GUESTS: [&str; 3] = ["decoder_lies", "decoder_spins", "decoder_traps"];

/// The folder of the compiled guests. They are built as `tests/support/guests.js` builds them, so only once.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let (target, build_dir) =
        (root.join(".cache/guests"), Path::new(env!("OUT_DIR")).ancestors().nth(4).unwrap());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&root).env("CARGO_BUILD_BUILD_DIR", build_dir.join("guests")).env_remove("RUSTFLAGS");
    cargo.args(["build", "--locked", "--target=wasm32-wasip2", "--profile=plugin", "--package=test-guests"]);
    let output =
        cargo.args(GUESTS.map(|name| format!("--example={name}"))).arg("--target-dir").arg(&target).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    target.join("wasm32-wasip2/plugin/examples")
});

async fn guest(bench: &Bench, name: &str) -> Arc<Provider> {
    bench.drop_in("guest.wasm", std::fs::read(BUILT.join(name).with_extension("wasm")).unwrap());
    bench.registry().await.grant(name, &[FROZEN_ORIGIN.into()]).await.unwrap();
    bench.provider(name).await
}

#[track_caller]
fn assert_fault(failure: &Failure, reason: &str) {
    assert!(failure.outcome == Outcome::PluginFault && failure.detail.contains(reason), "{failure}");
}

#[tokio::test]
async fn a_site_file_adds_to_the_decoded_requests_or_turns_the_decoder_off() {
    let bench = Bench::new();
    let own = bench.provider("kimi").await.site().decoded_requests.clone();
    bench.drop_in("kimi.toml", "decoded_requests = ['/v2/Chat$']");
    let provider = bench.provider("kimi").await;
    assert_eq!(provider.site().decoded_requests, [&["/v2/Chat$".to_owned()], &own[..]].concat());
    assert!(provider.decoder("").await.is_some());

    bench.drop_in("kimi.toml", "replace = ['decoded_requests']");
    assert!(bench.provider("kimi").await.decoder("").await.is_none());
    bench.drop_in("frozen.toml", "decoded_requests = ['/talk']");
    assert!(bench.frozen().await.decoder("").await.is_none());
}

#[tokio::test]
async fn a_decoder_that_traps_loses_only_its_own_turn() {
    let bench = Bench::new();
    let provider = guest(&bench, "decoder_traps").await;
    assert!(provider.decoder("start").await.is_none());
    let (mut broken, mut sound) = (provider.decoder("").await.unwrap(), provider.decoder("").await.unwrap());
    let failure = broken.feed(0, "", b"trap").await.unwrap_err();
    assert_fault(&failure, "lost the thread");
    assert_eq!(broken.read().await, Err(failure));
    assert_eq!(sound.feed(0, "", b"fine").await, Ok(None));
}

#[tokio::test]
async fn a_decoder_that_spins_is_stopped() {
    let bench = Bench::new();
    let provider = guest(&bench, "decoder_spins").await;
    let failure = provider.decoder("").await.unwrap().feed(0, "", b"for ever").await.unwrap_err();
    assert_fault(&failure, "decoder used more than 2 s of CPU");

    let mut abandoned = provider.decoder("").await.unwrap();
    assert!(tokio::time::timeout(Duration::ZERO, abandoned.feed(0, "", b"for ever")).await.is_err());
    assert_fault(&abandoned.close(0).await.unwrap_err(), "interrupted");
}

#[tokio::test]
async fn a_decoder_that_is_slow_on_every_chunk_is_stopped() {
    let bench = Bench::new();
    let mut decoder = guest(&bench, "decoder_spins").await.decoder("").await.unwrap();
    for chunk in 0..200 {
        if let Err(failure) = decoder.feed(0, "", b"300").await {
            assert!(chunk >= 5);
            return assert_fault(&failure, "s of CPU");
        }
    }
    panic!("it was never stopped");
}

#[tokio::test]
async fn what_a_decoder_reports_is_kept_within_bounds() {
    let bench = Bench::new();
    let provider = guest(&bench, "decoder_lies").await;
    let decoded = provider.decoder(&ANSWER_BYTES.to_string()).await.unwrap().read().await.unwrap();
    assert_eq!(decoded.text.map(|text| text.len()), Some(ANSWER_BYTES));
    assert_eq!(decoded.model.as_deref(), Some("the best"));
    let end =
        ResponseEnd { outcome: Outcome::RateLimited, detail: "come [2J back".into(), retry_after: None };
    assert_eq!(decoded.end, Some(end));
    let pages = (0..1000).map(|page| format!("https://a.example/{page}"));
    assert!(decoded.sources.into_iter().map(|source| source.url).eq(pages));
    let shares: Vec<_> = decoded.quotas.iter().map(|quota| quota.used_percent).collect();
    assert_eq!(shares, [None, Some(100.0)].repeat(16));

    let failure = provider.decoder(&(20 * MIB).to_string()).await.unwrap().read().await.unwrap_err();
    assert_fault(&failure, "returned more than 16 MiB");
}
