//! The `provider` world, in terms of [`Provider`].

use self::exports::tabcouncil::plugin::provider_plugin::{Guest, Identity};
use self::tabcouncil::plugin::{pages, sites};
use crate::page::{Gesture, Tab};
use crate::{Element, Error, Page, Provider, Result, Setting, Tier};

wit_bindgen::generate!({
    path: "../wit",
    world: "provider",
    pub_export_macro: true,
    export_macro_name: "export_provider",
});

pub trait Export {
    type Plugin: Provider;
    const VERSION: &'static str;
}

type Hook<T = ()> = std::result::Result<T, pages::Error>;

impl<T: Export> Guest for T {
    fn describe(host: &sites::Site) -> Identity {
        let site = T::Plugin::site();
        for (name, value) in site.settings {
            host.set(&name, &value.into());
        }
        for layout in site.layouts {
            let host = host.add_layout(&layout.name);
            for (part, selectors) in layout.parts {
                host.add_selectors(&part, &selectors);
            }
            for (name, value) in layout.settings {
                host.set(&name, &value.into());
            }
        }
        for notice in site.notices {
            host.add_notice(notice.kind.name(), &notice.pattern, notice.as_answer);
        }
        if let Some((chinese, english)) = site.suffix {
            host.set_suffix(&chinese, &english);
        }
        for picker in T::Plugin::pickers() {
            host.add_picker(picker.name(), &Vec::from_iter(picker.purposes().into_iter().map(String::from)));
        }
        for mode in site.modes {
            let settings = mode.settings.into_iter().map(|(name, value)| (name, value.into()));
            host.add_mode(&mode.name, &Vec::from_iter(settings));
        }
        Identity { name: site.name, version: T::VERSION.into() }
    }

    fn prepare(page: &pages::Page) -> Hook {
        Ok(T::Plugin::prepare(&Page(page))?)
    }

    fn select_tier(page: &pages::Page, tier: String) -> Hook<String> {
        let known =
            [Tier::Fast, Tier::Standard, Tier::Strongest].into_iter().find(|known| known.name() == tier);
        let tier =
            known.ok_or_else(|| Error::model_unavailable(format!("this provider has no tier {tier}")))?;
        Ok(T::Plugin::select_tier(&Page(page), tier)?)
    }

    fn reveal_upload(page: &pages::Page) -> Hook {
        Ok(T::Plugin::reveal_upload(&Page(page))?)
    }
}

impl Tab for pages::Page {
    fn query(&self, selector: &str) -> Result<Vec<Element>> {
        Ok(pages::Page::query(self, selector)?.into_iter().map(Element::from).collect())
    }

    fn act(&self, gesture: Gesture, selector: &str, index: u32) -> Result {
        Ok(match gesture {
            Gesture::Click => self.click(selector, index),
            Gesture::Hover => self.hover(selector, index),
            Gesture::Focus => self.focus(selector, index),
        }?)
    }

    fn press(&self, key: &str) -> Result {
        Ok(pages::Page::press(self, key)?)
    }

    fn wait(&self, selector: &str, present: bool, timeout_ms: u32) -> Result {
        Ok(pages::Page::wait(self, selector, present, timeout_ms)?)
    }

    fn pause(&self, ms: u32) {
        pages::Page::pause(self, ms);
    }
}

impl From<pages::Element> for Element {
    fn from(found: pages::Element) -> Self {
        let mut element = Self::new(&found.text);
        element.attributes = found.attributes;
        element.visible = found.visible;
        element
    }
}

impl From<Setting> for sites::Setting {
    fn from(setting: Setting) -> Self {
        match setting {
            Setting::Flag(flag) => Self::Flag(flag),
            Setting::Number(number) => Self::Number(number),
            Setting::Text(text) => Self::Text(text),
            Setting::Texts(texts) => Self::Texts(texts),
        }
    }
}

impl From<pages::Error> for Error {
    fn from(pages::Error { kind, message }: pages::Error) -> Self {
        Self { kind, message }
    }
}

impl From<Error> for pages::Error {
    fn from(Error { kind, message }: Error) -> Self {
        Self { kind, message }
    }
}
