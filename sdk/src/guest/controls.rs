//! The `controls` world, in terms of [`Provider::pickers`].

use self::exports::tabcouncil::plugin::controls_plugin::Guest;
use self::tabcouncil::plugin::pickers::Options;
use super::provider::Export;
use super::provider::tabcouncil::plugin::pages;
use crate::{Error, Page, Picker, Provider};

wit_bindgen::generate!({
    path: "../wit",
    world: "controls",
    with: { "tabcouncil:plugin/pages@1.1.0": crate::guest::provider::tabcouncil::plugin::pages },
    pub_export_macro: true,
    export_macro_name: "export_controls",
});

fn picker<P: Provider>(name: &str) -> Result<Box<dyn Picker>, Error> {
    let found = P::pickers().into_iter().find(|picker| picker.name() == name);
    found.ok_or_else(|| Error::model_unavailable(format!("this provider has no picker {name}")))
}

impl<T: Export> Guest for T {
    fn read_picker(page: &pages::Page, name: String, options: &Options) -> Result<(), pages::Error> {
        for choice in picker::<T::Plugin>(&name)?.read(&Page(page))? {
            options.add(&choice.name, choice.current, choice.available, &choice.serves);
        }
        Ok(())
    }

    fn choose(page: &pages::Page, name: String, option: String) -> Result<(), pages::Error> {
        Ok(picker::<T::Plugin>(&name)?.choose(&Page(page), &option)?)
    }
}
