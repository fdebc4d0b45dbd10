//! The `sites` interface: collects what a provider says about its site.

use serde_json::{Map, Value, json};
use wasmtime::component::Resource;
use wasmtime::{Result, bail};

use super::call::{OverLimit, StoreData};
use super::provider::ProviderCall;
use super::provider::tabcouncil::plugin::sites::{self, Setting};
use crate::input::quoted;
use crate::model::limits::MIB;
use crate::model::{Layout, Mode, Notice, Picker, Site, Suffix};
use crate::plugin::site::configure;

/// Each string also counts for this much, so that a flood of empty ones reaches the limit too.
const OVERHEAD: usize = 64;

#[derive(Default)]
pub struct SiteBuilder {
    site: Site,
    settings: Map<String, Value>,
    layouts: Vec<(Layout, Map<String, Value>)>,
    modes: Vec<(String, Map<String, Value>)>,
    unknown: Vec<String>,
    bytes: usize,
}

impl SiteBuilder {
    /// The site, and what was passed over.
    pub fn finish(self) -> std::result::Result<(Site, Vec<String>), String> {
        let Self { mut site, settings, layouts, modes, mut unknown, .. } = self;
        let mut strange = configure(&mut site, settings)?;
        for (mut layout, settings) in layouts {
            strange.extend(configure(&mut layout, settings)?);
            site.layouts.push(layout);
        }
        for (name, settings) in modes {
            let mut mode = Mode::default();
            strange.extend(configure(&mut mode, settings)?);
            site.modes.insert(name, mode);
        }
        unknown.extend(strange.keys().map(|name| format!("the setting {}", quoted(name))));
        unknown.sort();
        unknown.dedup();
        Ok((site, unknown))
    }

    fn admit<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) -> Result<()> {
        self.bytes += texts.into_iter().map(|text| text.len() + OVERHEAD).sum::<usize>();
        if self.bytes > MIB {
            bail!(OverLimit("gave a description of more than 1 MiB".into()));
        }
        Ok(())
    }

    fn value(&mut self, name: &String, setting: Setting) -> Result<Value> {
        self.admit([name])?;
        Ok(match setting {
            Setting::Flag(flag) => json!(flag),
            Setting::Number(number) => json!(number),
            Setting::Text(text) => self.admit([&text]).map(|()| json!(text))?,
            Setting::Texts(texts) => self.admit(&texts).map(|()| json!(texts))?,
        })
    }
}

impl sites::Host for StoreData<ProviderCall> {}

impl sites::HostSite for StoreData<ProviderCall> {
    async fn set(&mut self, _: Resource<sites::Site>, name: String, value: Setting) -> Result<()> {
        let value = self.scope.draft.value(&name, value)?;
        self.scope.draft.settings.insert(name, value);
        Ok(())
    }

    async fn add_layout(
        &mut self,
        _: Resource<sites::Site>,
        name: String,
    ) -> Result<Resource<sites::Layout>> {
        let draft = &mut self.scope.draft;
        draft.admit([&name])?;
        let handle = Resource::new_own(u32::try_from(draft.layouts.len())?);
        draft
            .layouts
            .push((Layout { name: crate::plugin::one_line(&name, 64), ..Layout::default() }, Map::new()));
        Ok(handle)
    }

    async fn add_notice(
        &mut self,
        _: Resource<sites::Site>,
        kind: String,
        pattern: String,
        as_answer: bool,
    ) -> Result<()> {
        let draft = &mut self.scope.draft;
        draft.admit([&kind, &pattern])?;
        match serde_json::from_value(json!(kind)) {
            Ok(kind) => draft.site.notices.push(Notice { kind, pattern, as_answer }),
            Err(_) => draft.unknown.push(format!("the kind of notice {}", quoted(&kind))),
        }
        Ok(())
    }

    async fn add_picker(
        &mut self,
        _: Resource<sites::Site>,
        name: String,
        serves: Vec<String>,
    ) -> Result<()> {
        self.scope.draft.admit(serves.iter().chain([&name]))?;
        self.scope.draft.site.pickers.push(Picker { name, serves });
        Ok(())
    }

    async fn add_mode(
        &mut self,
        _: Resource<sites::Site>,
        name: String,
        settings: Vec<(String, Setting)>,
    ) -> Result<()> {
        let draft = &mut self.scope.draft;
        draft.admit([&name])?;
        let mut values = Map::new();
        for (name, value) in settings {
            let value = draft.value(&name, value)?;
            values.insert(name, value);
        }
        draft.modes.push((name, values));
        Ok(())
    }

    async fn set_suffix(&mut self, _: Resource<sites::Site>, chinese: String, english: String) -> Result<()> {
        self.scope.draft.admit([&chinese, &english])?;
        self.scope.draft.site.suffix = Some(Suffix { chinese, english });
        Ok(())
    }

    async fn drop(&mut self, _: Resource<sites::Site>) -> Result<()> {
        Ok(())
    }
}

impl sites::HostLayout for StoreData<ProviderCall> {
    async fn add_selectors(
        &mut self,
        layout: Resource<sites::Layout>,
        part: String,
        selectors: Vec<String>,
    ) -> Result<()> {
        let draft = &mut self.scope.draft;
        draft.admit(selectors.iter().chain([&part]))?;
        let (layout, _) = &mut draft.layouts[layout.rep() as usize];
        match part.parse() {
            Ok(part) => layout.selectors.entry(part).or_default().extend(selectors),
            Err(_) => draft.unknown.push(format!("the part {}", quoted(&part))),
        }
        Ok(())
    }

    async fn set(&mut self, layout: Resource<sites::Layout>, name: String, value: Setting) -> Result<()> {
        let value = self.scope.draft.value(&name, value)?;
        self.scope.draft.layouts[layout.rep() as usize].1.insert(name, value);
        Ok(())
    }

    async fn drop(&mut self, _: Resource<sites::Layout>) -> Result<()> {
        Ok(())
    }
}
