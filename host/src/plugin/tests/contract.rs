//! Plugins that were compiled earlier keep working, and those from the future are explained.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::json;

use super::{Bench, FROZEN_ORIGIN, PROVIDER_1_0, ROLE_1_0, patched};
use crate::clock::Clock;
use crate::model::{NoticeKind, Outcome, Part, Quota, Source, Tier};
use crate::plugin::{
    Brief, DecodedResponse, ElementInfo, Judgement, Kind, PageAccess, PageError, PageOp, Provider,
    ResponseEnd, embedded, site,
};

/// Gives the same reply to every operation.
struct Page {
    reply: Result<Vec<ElementInfo>, PageError>,
    delay: Duration,
    done: Mutex<Vec<PageOp>>,
}

impl Page {
    fn new(reply: Result<Vec<ElementInfo>, PageError>) -> Self {
        Self { reply, delay: Duration::ZERO, done: Mutex::default() }
    }

    fn menu(key: &str) -> Self {
        let row = |text: &str| ElementInfo {
            text: text.into(),
            attributes: vec![("data-key".into(), key.into())],
            visible: true,
        };
        Self::new(Ok(vec![row("Fast"), row("Strong\u{200b}est")]))
    }
}

impl PageAccess for Page {
    fn perform<'a>(
        &'a self,
        origins: &'a [String],
        op: PageOp,
    ) -> BoxFuture<'a, Result<Vec<ElementInfo>, PageError>> {
        assert_eq!(origins, [FROZEN_ORIGIN]);
        self.done.lock().push(op);
        Box::pin(async {
            tokio::time::sleep(self.delay).await;
            self.reply.clone()
        })
    }
}

#[tokio::test]
async fn a_provider_from_1_0_describes_its_site_and_works_its_page() {
    let bench = Bench::new();
    let provider = bench.frozen().await;
    assert_eq!(provider.stamp(), "frozen 0.1.0 sha256:2d820edb41c8");
    let site = provider.site();
    assert_eq!(site.start_url, "https://fetch.chat.test/");
    assert_eq!(site.chat_urls, [r"/t/\w+"]);
    assert_eq!(site.layouts[0].selectors[&Part::Editor], ["textarea.draft"]);
    assert_eq!((site.layouts[0].enter_sends, site.layouts[0].max_chars), (true, Some(90_000)));
    assert_eq!(
        (site.notices[0].kind, site.notices[0].pattern.as_str()),
        (NoticeKind::RateLimited, "slow down")
    );
    assert_eq!(site.suffix.as_ref().unwrap().english, "Be brief.");
    assert_eq!(provider.guest.identity.unknown, ["the part `never_a_part`", "the setting `never_a_setting`"]);

    let page = Arc::new(Page::menu("Escape"));
    assert_eq!(provider.select_tier(page.clone(), Tier::Strongest).await.unwrap(), "Strongest");
    let selector = || ".row".to_owned();
    let expected = [
        PageOp::Wait { selector: selector(), present: true, timeout: Duration::from_secs(4) },
        PageOp::Query { selector: selector() },
        PageOp::Hover { selector: selector(), index: 1 },
        PageOp::Focus { selector: selector(), index: 1 },
        PageOp::Click { selector: selector(), index: 1 },
        PageOp::Press { key: "Escape".into() },
    ];
    assert_eq!(*page.done.lock(), expected);
}

#[tokio::test]
async fn a_role_from_1_0_frames_and_judges() {
    let bench = Bench::new();
    bench.drop_in("role.wasm", ROLE_1_0);
    let role = bench.registry().await.role("frozen_role").await.unwrap().unwrap();
    assert_eq!(role.stamp(), "frozen_role 0.1.0 sha256:9bd5d5418fbe");
    let info = role.info();
    assert_eq!(
        (info.provider.as_deref(), info.tier, info.reviewing),
        (Some("frozen"), Some(Tier::Standard), true)
    );

    let fields = [("tone".into(), "kind".into())].into();
    let brief = Brief { prompt: "Why?".into(), fields, earlier_answer: Some("Soon.".into()) };
    assert_eq!(role.frame(&brief).await.unwrap(), "Why? Be kind.");
    for (answer, expected) in [
        ("因为。", Judgement::Accept(json!({ "answer": "因为。", "earlier": "Soon." }))),
        ("Soon.", Judgement::AskAgain { prompt: "Now, please.".into(), reason: "a promise".into() }),
        ("No.", Judgement::Reject("a refusal".into())),
    ] {
        assert_eq!(role.judge(&brief, answer).await.unwrap(), expected);
    }
}

fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/plugins")
}

async fn provider_1_1(bench: &Bench) -> Arc<Provider> {
    bench.drop_in("provider.wasm", std::fs::read(fixtures().join("provider-1.1.0.wasm")).unwrap());
    bench.registry().await.grant("frozen_1_1", &[FROZEN_ORIGIN.into()]).await.unwrap();
    bench.provider("frozen_1_1").await
}

#[tokio::test]
async fn every_fixture_loads() {
    let bench = Bench::new();
    let mut stamps = Vec::new();
    for entry in std::fs::read_dir(fixtures()).unwrap() {
        let path = entry.unwrap().path();
        let loaded = bench.plugins.sandbox.load(std::fs::read(&path).unwrap()).await;
        let guest = loaded.unwrap_or_else(|reason| panic!("{}: {reason}", path.display()));
        stamps.push(guest.identity().stamp.clone());
    }
    for kept in ["frozen_1_1 0.1.0 sha256:cfd8eefa9825", "frozen_role_1_1 0.1.0 sha256:51e7f722c8fa"] {
        assert!(stamps.iter().any(|stamp| stamp == kept), "{kept} is not among {stamps:?}");
    }
}

#[tokio::test]
async fn a_provider_from_1_1_decodes_a_turn() {
    let bench = Bench::new();
    let mut decoder = provider_1_1(&bench).await.decoder("Why?").await.unwrap();
    let url = "https://fetch.chat.test/talk";
    assert_eq!(decoder.feed(0, url, b"model big\nquota 3\ntext High").await, Ok(None));
    assert_eq!(decoder.feed(1, url, b"stopped\n").await.unwrap().unwrap().outcome, Outcome::SiteError);
    assert_eq!(decoder.feed(1, url, b"continued\n").await, Ok(None));
    assert_eq!(decoder.feed(0, url, b" tide\ncite Tides\ndone").await, Ok(None));
    let end = Some(ResponseEnd { outcome: Outcome::Answered, detail: String::new(), retry_after: None });
    assert_eq!(decoder.close(0).await, Ok(end.clone()));
    let resets_at = Some(1_800_000_000_000);
    let expected = DecodedResponse {
        text: Some("High tide".into()),
        reasoning: Some("Why?".into()),
        sources: vec![Source { title: "Tides".into(), url: url.into() }],
        model: Some("big".into()),
        end,
        quotas: vec![Quota { name: "daily".into(), used_percent: Some(12.5), remaining: Some(3), resets_at }],
    };
    assert_eq!((decoder.read().await, decoder.read().await), (Ok(expected.clone()), Ok(expected)));

    let in_an_hour = Clock::default().now() + 3_600_000;
    for line in ["retry_after 3600000\n".into(), format!("retry_at {in_an_hour}\n")] {
        let end = decoder.feed(1, url, line.as_bytes()).await.unwrap().unwrap();
        assert_eq!(end.outcome, Outcome::RateLimited);
        assert!((3000..=3600).contains(&end.retry_after.unwrap().as_secs()), "{end:?}");
    }
}

#[tokio::test]
async fn plugins_from_1_1_declare_modes_and_work_a_picker() {
    let bench = Bench::new();
    bench.drop_in("role.wasm", std::fs::read(fixtures().join("role-1.1.0.wasm")).unwrap());
    let role = bench.registry().await.role("frozen_role_1_1").await.unwrap().unwrap();
    assert_eq!(role.info().modes, ["search"]);

    let provider = provider_1_1(&bench).await;
    let site = provider.site();
    assert_eq!(site.modes["search"].switch.as_deref(), Some("button.search"));
    assert_eq!((site.pickers[0].name.as_str(), &site.pickers[0].serves[..]), ("model", &["fast".into()][..]));
    let page = Arc::new(Page::menu("Escape"));
    let options = provider.read_picker(page.clone(), "model").await.unwrap();
    let options: Vec<_> = options.iter().map(|it| (it.name.as_str(), it.current, it.serves.len())).collect();
    assert_eq!(options, [("Fast", false, 1), ("Strongest", true, 0)]);
    provider.choose(page.clone(), "model", "Strongest").await.unwrap();
    assert_eq!(page.done.lock().last(), Some(&PageOp::Click { selector: ".row".into(), index: 1 }));
}

#[tokio::test]
async fn a_newer_plugin_loads_unless_it_needs_more_and_then_both_versions_are_named() {
    let bench = Bench::new();
    let later = patched(PROVIDER_1_0, "@1.0.0", "@1.7.0");
    bench.drop_in("later.wasm", &later);
    bench.drop_in("needs-more.wasm", patched(&later, "add-notice", "add-banner"));
    bench.drop_in("next-major.wasm", patched(ROLE_1_0, "@1.0.0", "@2.0.0"));
    let registry = bench.registry().await;
    registry.grant("frozen", &[FROZEN_ORIGIN.into()]).await.unwrap();
    assert!(registry.provider("frozen").await.is_ok());

    let mut reasons: Vec<_> = registry.problems().await.into_iter().map(|problem| problem.reason).collect();
    reasons.sort();
    let host = env!("CARGO_PKG_VERSION");
    let needs = |version| {
        format!("it needs plugin contract {version}, and tabcouncil {host} has 1.1.0: upgrade tabcouncil")
    };
    assert_eq!(reasons, [needs("1.7.0"), needs("2.0.0")]);
}

#[tokio::test]
async fn a_guest_cannot_hide_that_the_tab_was_lost_or_left_its_origins() {
    let bench = Bench::new();
    let provider = bench.frozen().await;
    for (reply, outcome) in [
        (Ok(Vec::new()), Outcome::SignedOut),
        (Err(PageError::Lost("closed".into())), Outcome::BrowserLost),
        (Err(PageError::OriginDenied("elsewhere".into())), Outcome::PluginFault),
    ] {
        assert_eq!(provider.reveal_upload(Arc::new(Page::new(reply))).await.unwrap_err().outcome, outcome);
    }
}

#[tokio::test]
async fn a_hook_can_press_only_the_keys_of_a_menu() {
    let bench = Bench::new();
    let page = Arc::new(Page::menu("Control+v"));
    let failure = bench.frozen().await.select_tier(page.clone(), Tier::Fast).await.unwrap_err();
    assert!(failure.detail.starts_with("a plugin may press only Escape"), "{failure}");
    assert!(!page.done.lock().iter().any(|op| matches!(op, PageOp::Press { .. })));
}

#[tokio::test]
async fn waiting_for_a_slow_page_is_not_held_against_a_guest() {
    let bench = Bench::new();
    let page = Page { delay: Duration::from_secs(5), ..Page::menu("Escape") };
    assert_eq!(bench.frozen().await.prepare(Arc::new(page)).await, Ok(()));
}

#[tokio::test]
async fn each_embedded_plugin_declares_its_folders_name_and_nothing_unknown() {
    let bench = Bench::new();
    for (index, (kind, name, _)) in embedded::COMPONENTS.iter().enumerate() {
        let guest =
            bench.plugins.sandbox.embedded(index).await.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!((guest.kind(), guest.identity().name.as_str()), (*kind, *name));
        assert_eq!(guest.identity().unknown, [""; 0], "{name}");
    }
    let listing = bench.registry().await.listing().await;
    assert!(listing.problems.is_empty(), "{:?}", listing.problems);
    assert!(listing.plugins.iter().any(|entry| entry.kind == Kind::Provider));
    assert!(listing.plugins.iter().all(|entry| entry.name != site::GENERIC && entry.source == "embedded"));
}
