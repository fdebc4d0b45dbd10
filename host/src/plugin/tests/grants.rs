//! A plugin does not choose its own reach.

use super::{Bench, FROZEN_ORIGIN, PROVIDER_1_0};
use crate::model::Outcome;

#[tokio::test]
async fn a_new_origin_needs_approval_under_that_plugins_name() {
    let bench = Bench::new();
    let file = bench.drop_in("frozen.wasm", PROVIDER_1_0);
    bench.drop_in("other.toml", format!("url = '{FROZEN_ORIGIN}/'"));
    let registry = bench.registry().await;
    let failure = registry.provider("frozen").await.err().unwrap();
    assert_eq!(failure.outcome, Outcome::PluginFault);
    assert!(
        failure.detail.contains(FROZEN_ORIGIN) && failure.detail.contains(file.to_str().unwrap()),
        "{failure}"
    );

    let changes = registry.changes();
    registry.grant("frozen", &[FROZEN_ORIGIN.into()]).await.unwrap();
    assert!(changes.has_changed().unwrap());
    assert!(registry.provider("frozen").await.is_ok());
    assert!(registry.provider("other").await.is_err());

    bench.drop_in("frozen.toml", "origins = ['https://fetch.chat.test:8443']");
    assert!(bench.registry().await.provider("frozen").await.is_err());
}

#[tokio::test]
async fn a_file_that_is_in_place_runs_on_loopback_and_embedded_origins() {
    let bench = Bench::new();
    let built_in = bench.provider("kimi").await.site().start_url.clone();
    bench.drop_in("local.toml", "url = 'http://127.0.0.1:8080/chat'");
    bench.drop_in("twin.toml", format!("url = '{built_in}'"));
    let local = bench.provider("local").await;
    assert_eq!(
        (local.site().name.as_str(), &local.site().origins[..]),
        ("local", &["http://127.0.0.1:8080".into()][..])
    );
    assert!(local.stamp().starts_with("generic "));
    assert_eq!(bench.provider("twin").await.site().start_url, built_in);
}

#[tokio::test]
async fn adding_asks_for_every_origin_but_the_embedded_namesakes() {
    let bench = Bench::new();
    let kimi = bench.provider("kimi").await.site().start_url.clone();
    let registry = bench.registry().await;
    let asked = async |name, url: &str| {
        registry.inspect_site_file(name, &format!("url = '{url}'")).await.unwrap().unapproved
    };
    let (local, kimis) = ("http://127.0.0.1:8080", crate::plugin::grants::origin_of(&kimi).unwrap());
    assert_eq!(asked("local", local).await, [local]);
    assert_eq!(asked("twin", &kimi).await, [kimis.as_str()]);
    assert_eq!(asked("claude", &kimi).await, [kimis.as_str()]);
    assert_eq!(asked("kimi", &kimi).await, [""; 0]);
    registry.grant("local", &[local.into()]).await.unwrap();
    assert_eq!(asked("local", local).await, [""; 0]);
}

#[tokio::test]
async fn installing_grants_nothing_and_removing_takes_approvals_back() {
    let bench = Bench::new();
    let registry = bench.registry().await;
    let candidate = registry.inspect_file(&bench.write("download (1).wasm", PROVIDER_1_0)).await.unwrap();
    assert_eq!((candidate.name.as_str(), &candidate.unapproved[..]), ("frozen", &[FROZEN_ORIGIN.into()][..]));
    assert_eq!(registry.install(&candidate).await.unwrap(), None);
    assert!(registry.provider("frozen").await.is_err());

    registry.grant("frozen", &candidate.unapproved).await.unwrap();
    assert_eq!(registry.remove("frozen").await.unwrap(), [bench.home.plugins().join("frozen.wasm")]);
    assert_eq!(registry.unapproved("frozen", &candidate.origins).await, [FROZEN_ORIGIN]);
    assert!(registry.remove("frozen").await.is_err());
}

#[tokio::test]
async fn a_file_that_was_dropped_in_is_added_where_it_is() {
    let bench = Bench::new();
    let file = bench.drop_in("from-a-friend.wasm", PROVIDER_1_0);
    assert_eq!(bench.registry().await.inspect_file(&file).await.unwrap().path, file);
}

#[tokio::test]
async fn installing_keeps_the_file_that_it_replaces() {
    let bench = Bench::new();
    bench.drop_in("kimi.toml", "max_chars = 1 # by hand");
    let registry = bench.registry().await;
    let candidate = registry.inspect_site_file("kimi", "max_chars = 2").await.unwrap();
    let kept = registry.install(&candidate).await.unwrap().unwrap();
    assert_eq!(std::fs::read_to_string(kept).unwrap(), "max_chars = 1 # by hand");
    assert_eq!(registry.installed_site_file("kimi").unwrap().max_chars, Some(2));
}

#[tokio::test]
async fn broken_grants_allow_nothing_and_are_not_overwritten() {
    let bench = Bench::new();
    bench.frozen().await;
    let path = bench.write("home/grants.toml", "[origins");
    let registry = bench.registry().await;
    assert!(registry.provider("frozen").await.is_err());
    assert_eq!(registry.problems().await[0].file, path);
    assert!(registry.grant("frozen", &[FROZEN_ORIGIN.into()]).await.is_err());
    assert_eq!(std::fs::read_to_string(path).unwrap(), "[origins");
}
