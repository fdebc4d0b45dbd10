//! The optional `controls` world, and the `options` resource in which a picker is read.

use wasmtime::component::{HasSelf, InstancePre, Linker, Resource};
use wasmtime::{Result, bail};

use self::tabcouncil::plugin::pickers::{self, Options};
use super::call::{OverLimit, StoreData};
use super::exports_interface;
use super::provider::ProviderCall;
use crate::model::ControlOption;
use crate::plugin::one_line;

wasmtime::component::bindgen!({
    path: "../wit",
    world: "controls",
    with: { "tabcouncil:plugin/pages": super::provider::tabcouncil::plugin::pages },
    imports: { default: async | trappable },
    exports: { default: async },
});

const MOST_OPTIONS: usize = 200;
const MOST_PURPOSES: usize = 16;
const NAME_CHARS: usize = 200;

type State = StoreData<ProviderCall>;
pub(super) type LinkedControls = ControlsPre<State>;

pub(super) fn add_to_linker(linker: &mut Linker<State>) -> Result<()> {
    pickers::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

/// `None` for a provider that does not export it.
pub(super) fn link(linked: &InstancePre<State>) -> Result<Option<LinkedControls>> {
    exports_interface(linked.component(), "controls-plugin")
        .then(|| ControlsPre::new(linked.clone()))
        .transpose()
}

impl pickers::Host for State {}

impl pickers::HostOptions for State {
    async fn add(
        &mut self,
        _: Resource<Options>,
        name: String,
        current: bool,
        available: bool,
        serves: Vec<String>,
    ) -> Result<()> {
        if self.scope.options.len() == MOST_OPTIONS {
            bail!(OverLimit(format!("gave more than {MOST_OPTIONS} options")));
        }
        let serves = serves.iter().take(MOST_PURPOSES).map(|purpose| one_line(purpose, NAME_CHARS)).collect();
        self.scope.options.push(ControlOption {
            name: one_line(&name, NAME_CHARS),
            current,
            available,
            serves,
        });
        Ok(())
    }

    async fn drop(&mut self, _: Resource<Options>) -> Result<()> {
        Ok(())
    }
}
