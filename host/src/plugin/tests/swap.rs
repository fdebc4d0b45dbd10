//! Files that come, change, break and go.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use super::{Bench, PROVIDER_1_0, first_answer_selector, patched};
use crate::model::Outcome;
use crate::model::limits::PLUGIN_FILE_BYTES;
use crate::plugin::{Brief, Registry};

fn fix(selector: &str) -> String {
    format!("[selectors]\nanswer = [{selector:?}]\n")
}

/// Only the watcher can bring this about, since nothing here asks for a refresh.
async fn until_kimi_has(registry: &Registry, selector: &str) {
    let mut changes = registry.changes();
    while first_answer_selector(&registry.provider("kimi").await.unwrap()) != selector {
        tokio::time::timeout(Duration::from_secs(60), changes.changed()).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn the_watcher_follows_a_file_even_into_a_folder_that_was_made_again() {
    let bench = Bench::new();
    let registry = bench.registry().await;
    let built_in = registry.provider("kimi").await.unwrap();

    bench.drop_in("kimi.toml", fix(".one"));
    until_kimi_has(&registry, ".one").await;
    fs::remove_dir_all(bench.home.plugins()).unwrap();
    until_kimi_has(&registry, first_answer_selector(&built_in)).await;
    bench.drop_in("kimi.toml", fix(".two"));
    until_kimi_has(&registry, ".two").await;

    let stamp = registry.provider("kimi").await.unwrap().stamp().to_owned();
    assert!(stamp.starts_with(&format!("{} + kimi.toml sha256:", built_in.stamp())), "{stamp}");
}

#[tokio::test]
async fn a_bad_component_leaves_the_last_good_one_serving_even_in_a_new_host() {
    let bench = Bench::new();
    let good = bench.frozen().await.stamp().to_owned();
    let changes = bench.registry().await.changes();
    let bad: [(&[u8], _); 5] = [
        (&PROVIDER_1_0[..PROVIDER_1_0.len() / 2], "cut short or corrupt"),
        (b"", "it is empty"),
        (b"<html>", "not a Wasm file"),
        (b"\0asm\x01\0\0\0", "core Wasm module"),
        (b"\0asm\x0d\0\x01\0", "neither a provider nor a role"),
    ];
    for (bytes, reason) in bad {
        let path = bench.drop_in("any-name.wasm", bytes);
        assert_eq!(bench.provider("frozen").await.stamp(), good);
        let problems = bench.registry().await.problems().await;
        assert_eq!((&problems[0].file, problems[0].last_good_serves), (&path, true));
        assert!(problems[0].reason.contains(reason), "{problems:?}");
    }
    assert!(!changes.has_changed().unwrap());

    let path = bench.drop_in("any-name.wasm", b"");
    fs::File::create(&path).unwrap().set_len(PLUGIN_FILE_BYTES as u64 + 1).unwrap();
    let restarted = Bench::host(&bench.home).registry(&[]).await.unwrap();
    assert_eq!(restarted.provider("frozen").await.unwrap().stamp(), good);
    assert_eq!(restarted.problems().await[0].reason, "it is over the limit of 64 MiB");
}

#[tokio::test]
async fn a_deleted_file_is_not_brought_back_by_a_broken_one() {
    let bench = Bench::new();
    let built_in = bench.provider("kimi").await.stamp().to_owned();
    let path = bench.drop_in("kimi.toml", fix(".one"));
    assert_eq!(first_answer_selector(&*bench.provider("kimi").await), ".one");
    bench.drop_in("kimi.toml", "[selectors]\nanswer = [\".tw");
    assert_eq!(first_answer_selector(&*bench.provider("kimi").await), ".one");

    fs::remove_file(path).unwrap();
    assert_eq!(bench.provider("kimi").await.stamp(), built_in);
    bench.drop_in("kimi.toml", "[selec");
    assert_eq!(bench.provider("kimi").await.stamp(), built_in);
}

#[tokio::test]
async fn a_file_that_was_never_good_fails_under_its_own_name() {
    let bench = Bench::new();
    bench.drop_in("acme.wasm", "junk");
    bench.drop_in("kimmi.toml", fix(".a"));
    bench.drop_in("README.md", "Notes.");
    let registry = bench.registry().await;
    assert!(registry.provider_names().contains(&"acme".into()));
    assert!(!registry.role_names().contains(&"readme".into()));
    let failure = registry.provider("acme").await.err().unwrap();
    assert_eq!(failure.outcome, Outcome::PluginFault);
    assert!(failure.detail.ends_with("acme.wasm cannot be used: it is not a Wasm file"), "{failure}");
    assert!(
        registry.problems().await.iter().any(|problem| problem.reason.contains("name the file kimi.toml"))
    );
    assert!(registry.role("nobody").await.unwrap().is_none());
}

#[tokio::test]
async fn given_folders_come_before_the_home_folder() {
    let bench = Bench::new();
    bench.frozen().await;
    let own = bench.write("given/mine.wasm", patched(PROVIDER_1_0, ".bubble.rich", ".bubble.mine"));
    bench.drop_in("frozen.toml", fix(".home"));
    bench.write("given/frozen.toml", fix(".given"));
    let registry = bench.plugins.registry(&[own.parent().unwrap().into()]).await.unwrap();
    let provider = registry.provider("frozen").await.unwrap();
    assert_eq!(
        provider.site().layouts[0].selectors[&crate::model::Part::Answer],
        [".given", ".home", ".bubble.mine"]
    );
    assert_eq!(first_answer_selector(&*bench.provider("frozen").await), ".home");
    assert!(bench.plugins.registry(&[own]).await.is_err());
}

#[tokio::test]
async fn a_swapped_component_is_freed_once_its_last_step_ends() {
    let bench = Bench::new();
    let in_use = bench.frozen().await;
    let old = Arc::downgrade(&in_use.guest);
    bench.drop_in("any-name.wasm", patched(PROVIDER_1_0, ".bubble.rich", ".bubble.next"));
    assert_eq!(first_answer_selector(&*bench.provider("frozen").await), ".bubble.next");
    assert_eq!(first_answer_selector(&in_use), ".bubble.rich");
    drop(in_use);
    assert!(old.upgrade().is_none());
}

#[tokio::test]
async fn a_markdown_file_is_a_perspective_and_can_take_an_embedded_ones_place() {
    let bench = Bench::new();
    bench.drop_in("security.md", "---\ndescription: Ours\n---\nLook only at the locks.");
    let role = bench.registry().await.role("security").await.unwrap().unwrap();
    assert_eq!((role.info().description.as_str(), role.info().perspective), ("Ours", true));
    let framed = role.frame(&Brief { prompt: "A door.".into(), ..Brief::default() }).await.unwrap();
    assert!(framed.contains("Look only at the locks.") && framed.contains("A door."), "{framed}");
}
