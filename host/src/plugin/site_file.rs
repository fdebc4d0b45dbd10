//! A `<provider>.toml`: a fix for a provider, or with `url` and a new name, a new site.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use strum::IntoEnumIterator;

use super::one_line;
use super::site::{configure, settle};
use crate::input::{choices_hint, place, quoted};
use crate::model::{InputMethod, Layout, Mode, Notice, Part, Site, Suffix};

/// Lists, other than parts, that `replace` can name.
const LISTS: [&str; 8] = [
    "origins",
    "output_origins",
    "sign_in_urls",
    "challenge_urls",
    "chat_urls",
    "decoded_requests",
    "send_requests",
    "notices",
];

/// Lists go before the plugin's own, and other values take their place, in each of its layouts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteFile {
    /// The start page.
    pub url: Option<String>,
    pub origins: Vec<String>,
    pub output_origins: Vec<String>,
    pub sign_in_urls: Vec<String>,
    pub challenge_urls: Vec<String>,
    pub chat_urls: Vec<String>,
    pub decoded_requests: Vec<String>,
    pub reopen_query: Option<String>,
    pub input: Option<InputMethod>,
    pub enter_sends: Option<bool>,
    pub max_chars: Option<u32>,
    pub paste_chunk: Option<u32>,
    pub send_requests: Vec<String>,
    pub request_spans_answer: Option<bool>,
    pub stop_lingers: Option<bool>,
    pub late_text_ms: Option<u32>,
    pub settle_ms: Option<u32>,
    /// Parts and lists for which the plugin's own entries are dropped.
    pub replace: Vec<String>,
    /// Any other field of `Site` or `Layout`, by name.
    #[serde(flatten)]
    pub other: Map<String, Value>,
    #[serde(deserialize_with = "one_or_many")]
    pub selectors: BTreeMap<Part, Vec<String>>,
    pub notices: Vec<Notice>,
    pub suffix: Option<Suffix>,
    /// Each takes the place of the plugin's own mode of that name.
    pub modes: BTreeMap<String, Mode>,
}

impl SiteFile {
    /// Also checks it, as far as that can be done without the provider.
    pub fn parse(text: &str) -> Result<Self, String> {
        let file: Self = toml::from_str(text).map_err(|error| {
            let at = error.span().map_or_else(String::new, |span| place("", text, span.start));
            format!("it has a mistake{at}: {}", one_line(error.message(), 600))
        })?;
        if file == Self::default() {
            return Err("it sets nothing".into());
        }
        if file.url.as_deref() == Some("") {
            return Err("its url is empty".into());
        }
        file.apply(&mut Site { layouts: vec![Layout::default()], ..Site::default() })?;
        Ok(file)
    }

    /// The text of the file, with only what is set.
    pub fn to_toml(&self) -> String {
        let mut entries = self.entries();
        // TOML has no null.
        let modes =
            entries.get_mut("modes").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut);
        modes.filter_map(Value::as_object_mut).for_each(|mode| mode.retain(|_, value| !value.is_null()));
        toml::to_string(&entries).expect("a site file is plain data")
    }

    pub fn apply(&self, site: &mut Site) -> Result<(), String> {
        for name in &self.replace {
            clear(site, name)?;
        }
        let mut settings = self.entries();
        settings.retain(|name, _| {
            !["url", "replace", "selectors", "notices", "suffix", "modes"].contains(&name.as_str())
        });
        let for_layouts = configure(site, settings)?;
        for layout in &mut site.layouts {
            if let Some(name) = configure(layout, for_layouts.clone())?.keys().next() {
                return Err(unknown_key(name));
            }
            for (part, first) in &self.selectors {
                let selectors = layout.selectors.entry(*part).or_default();
                selectors.retain(|selector| !first.contains(selector));
                selectors.splice(..0, first.iter().cloned());
            }
        }
        site.notices.splice(..0, self.notices.iter().cloned());
        site.modes.extend(self.modes.clone());
        if let Some(suffix) = &self.suffix {
            site.suffix = Some(suffix.clone());
        }
        if let Some(url) = &self.url {
            site.start_url.clone_from(url);
        }
        settle(site)
    }

    fn all_keys(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(keys)) => keys,
            _ => unreachable!("a site file is a table"),
        }
    }

    fn entries(&self) -> Map<String, Value> {
        let (mut entries, unset) = (self.all_keys(), Self::default().all_keys());
        entries.retain(|name, value| unset.get(name) != Some(value));
        entries
    }
}

fn unknown_key(name: &str) -> String {
    if name.parse::<Part>().is_ok() {
        return format!("{name} belongs under [selectors]");
    }
    let keys = SiteFile::default().all_keys();
    format!("there is no setting {}; {}", quoted(name), choices_hint(name, keys.keys().map(String::as_str)))
}

fn clear(site: &mut Site, name: &str) -> Result<(), String> {
    match (name, name.parse::<Part>()) {
        (_, Ok(part)) => site.layouts.iter_mut().for_each(|layout| drop(layout.selectors.remove(&part))),
        ("origins", _) => site.origins.clear(),
        ("output_origins", _) => {
            let dropped = std::mem::take(&mut site.output_origins);
            site.origins.retain(|origin| !dropped.contains(origin));
        }
        ("sign_in_urls", _) => site.sign_in_urls.clear(),
        ("challenge_urls", _) => site.challenge_urls.clear(),
        ("chat_urls", _) => site.chat_urls.clear(),
        ("decoded_requests", _) => site.decoded_requests.clear(),
        ("send_requests", _) => site.layouts.iter_mut().for_each(|layout| layout.send_requests.clear()),
        ("notices", _) => site.notices.clear(),
        _ => {
            let parts: Vec<_> = Part::iter().map(|part| part.to_string()).collect();
            let hint = choices_hint(name, parts.iter().map(String::as_str).chain(LISTS));
            return Err(format!("replace names {}, which is no part or list; {hint}", quoted(name)));
        }
    }
    Ok(())
}

fn one_or_many<'de, D: Deserializer<'de>>(table: D) -> Result<BTreeMap<Part, Vec<String>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a selector, or a list of selectors")]
    enum Selectors {
        One(String),
        Many(Vec<String>),
    }
    let list = |selectors| match selectors {
        Selectors::One(selector) => vec![selector],
        Selectors::Many(selectors) => selectors,
    };
    let parts = BTreeMap::<Part, Selectors>::deserialize(table)?;
    Ok(parts.into_iter().map(|(part, selectors)| (part, list(selectors))).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site() -> Site {
        let selectors = [(Part::Editor, vec!["#old".into()]), (Part::Answer, vec![".old".into()])].into();
        let layout = Layout { selectors, enter_sends: true, ..Layout::default() };
        Site {
            start_url: "https://a.example/".into(),
            origins: vec!["https://a.example".into()],
            layouts: vec![layout.clone(), layout],
            ..Site::default()
        }
    }

    #[test]
    fn a_fix_goes_first_in_every_layout_or_replaces() {
        let text =
            "replace = ['answer']\nenter_sends = false\n[selectors]\neditor = '#new'\nanswer = ['.new']";
        let mut site = site();
        SiteFile::parse(text).unwrap().apply(&mut site).unwrap();
        for layout in &site.layouts {
            assert_eq!(layout.selectors[&Part::Editor], ["#new", "#old"]);
            assert_eq!(layout.selectors[&Part::Answer], [".new"]);
            assert!(!layout.enter_sends);
        }
    }

    #[test]
    fn a_url_moves_the_start_page_and_adds_its_origin() {
        let mut site = site();
        SiteFile::parse("url = 'https://B.example:443/new'").unwrap().apply(&mut site).unwrap();
        assert_eq!(site.start_url, "https://B.example:443/new");
        assert_eq!(site.origins, ["https://b.example", "https://a.example"]);
    }

    #[test]
    fn what_is_written_reads_back_the_same() {
        let file = SiteFile {
            url: Some("http://127.0.0.1:8080/".into()),
            chat_urls: vec![r"/c/\w+".into()],
            input: Some(InputMethod::Paste),
            enter_sends: Some(false),
            settle_ms: Some(1500),
            modes: [("search".into(), Mode { switch: Some("#search".into()), ..Mode::default() })].into(),
            replace: vec!["answer".into()],
            selectors: Part::iter().map(|part| (part, vec![format!("[data-x=\"{part}\"]")])).collect(),
            notices: vec![Notice {
                kind: crate::model::NoticeKind::Refused,
                pattern: "no".into(),
                as_answer: true,
            }],
            suffix: Some(Suffix { chinese: "简短。".into(), english: "Be brief.".into() }),
            ..SiteFile::default()
        };
        assert_eq!(SiteFile::parse(&file.to_toml()), Ok(file));
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, expected) in [
            ("", "it sets nothing"),
            ("[selectors]\nanswer = ['.a", "line 2"),
            ("[selectors]\nanwser = ['.a']", "anwser"),
            ("[selectors]\nanswer = 3", "expected a selector"),
            ("[selectors]\nanswer = ['div[']", "leaves something open"),
            ("answer = ['.a']", "belongs under [selectors]"),
            ("setle_ms = 3", "settle_ms"),
            ("name = 'x'", "there is no setting"),
            ("replace = ['anser']", "no part or list"),
            ("chat_urls = ['(']", "no regular expression"),
            ("decoded_requests = ['']", "would match anything"),
            ("url = 'file:///etc'", "http"),
            ("paste_chunk = 0", "above 0"),
            ("[modes.search]\nswich = '#a'", "swich"),
            ("[modes.search]\non = '#a'", "needs a `switch` or a `url`"),
            ("[modes.Search]\nswitch = '#a'", "lower-case"),
        ] {
            let error = SiteFile::parse(text).unwrap_err();
            assert!(error.contains(expected), "{text:?} gave {error:?}");
        }
    }
}
