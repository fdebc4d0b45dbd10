//! Compiles components, and runs them under limits: each hook in a fresh instance, and a decoder in one for its turn.

mod call;
mod clock;
mod controls;
pub mod decoder;
mod describe;
pub mod provider;
pub mod role;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, OnceCell};
use wasmtime::component::{Component, Linker};
use wasmtime::{Cache, CacheConfig, Config, Engine};

use super::{Kind, check_name, digest, embedded, one_line, short};
use call::StoreData;
use clock::EpochTicker;
pub use provider::ProviderGuest;
pub use role::RoleGuest;

/// The version of the package in `wit/`.
const CONTRACT: [u32; 3] = [1, 1, 0];
const PACKAGE: &str = "tabcouncil:plugin/";

/// A component that has been compiled, linked and asked to describe itself.
#[derive(Clone)]
pub enum Guest {
    Provider(Arc<ProviderGuest>),
    Role(Arc<RoleGuest>),
}

impl Guest {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Provider(_) => Kind::Provider,
            Self::Role(_) => Kind::Role,
        }
    }

    pub fn identity(&self) -> &Identity {
        match self {
            Self::Provider(guest) => &guest.identity,
            Self::Role(guest) => &guest.identity,
        }
    }
}

pub struct Identity {
    pub name: String,
    pub version: String,
    /// Name, version and file hash.
    pub stamp: String,
    /// What it declared that this host does not know, and passed over.
    pub unknown: Vec<String>,
    /// The version of the contract that a provider was compiled against.
    pub contract: [u32; 3],
}

impl Identity {
    fn new(name: String, version: &str, digest: &str, unknown: Vec<String>) -> Result<Self, String> {
        check_name(&name)?;
        let version = one_line(version, 40);
        Ok(Self {
            stamp: format!("{name} {version} {}", short(digest)),
            name,
            version,
            unknown,
            contract: CONTRACT,
        })
    }
}

pub struct Sandbox {
    cache: PathBuf,
    runtime: OnceLock<Result<Arc<Runtime>, String>>,
    /// In the order of `embedded::COMPONENTS`.
    embedded: Vec<OnceCell<Guest>>,
    /// One compilation already uses every core, and several at once only add up their memory.
    embedded_turn: Mutex<()>,
}

impl Sandbox {
    pub fn new(cache: PathBuf) -> Self {
        let embedded = embedded::COMPONENTS.iter().map(|_| OnceCell::new()).collect();
        Self { cache, runtime: OnceLock::new(), embedded, embedded_turn: Mutex::default() }
    }

    pub async fn embedded(self: &Arc<Self>, index: usize) -> Result<Guest, String> {
        let (.., bytes) = embedded::COMPONENTS[index];
        let load = || async {
            let _turn = self.embedded_turn.lock().await;
            self.load(bytes).await
        };
        self.embedded[index].get_or_try_init(load).await.cloned()
    }

    /// The error says, for a person, why the file is no usable plugin.
    pub async fn load(self: &Arc<Self>, bytes: impl AsRef<[u8]> + Send + 'static) -> Result<Guest, String> {
        let sandbox = self.clone();
        let compile = tokio::task::spawn_blocking(move || {
            let runtime = sandbox.runtime.get_or_init(|| Runtime::new(&sandbox.cache)).clone()?;
            let component = runtime.compile(bytes.as_ref())?;
            Ok::<_, String>((runtime, component, digest(bytes.as_ref())))
        });
        let (runtime, component, digest) = compile.await.map_err(|error| error.to_string())??;
        let (kind, version) = contract_of(&component)?;
        let unlinkable = |error: wasmtime::Error| match version > CONTRACT {
            true => other_contract(version),
            false => format!("it does not fit the plugin contract: {}", one_line(&format!("{error:#}"), 300)),
        };
        Ok(match kind {
            Kind::Provider => {
                let linked = ProviderGuest::link(&runtime, &component).map_err(unlinkable)?;
                let mut guest = ProviderGuest::describe(runtime, linked, &digest).await?;
                guest.identity.contract = version;
                Guest::Provider(Arc::new(guest))
            }
            Kind::Role => {
                let linked = RoleGuest::link(&runtime, &component).map_err(unlinkable)?;
                Guest::Role(Arc::new(RoleGuest::describe(runtime, linked, &digest).await?))
            }
        })
    }
}

struct Runtime {
    engine: Engine,
    clock: EpochTicker,
    providers: Linker<StoreData<provider::ProviderCall>>,
    roles: Linker<StoreData<role::RoleCall>>,
}

impl Runtime {
    fn new(cache: &std::path::Path) -> Result<Arc<Self>, String> {
        let build = || -> wasmtime::Result<Self> {
            let mut caching = CacheConfig::new();
            // Recompressing a much-used entry would take more memory than all the rest of the host.
            caching.with_directory(cache).with_optimized_compression_usage_counter_threshold(u64::MAX);
            let mut config = Config::new();
            // A cache folder that cannot be written only makes loading slower.
            config.epoch_interruption(true).generate_address_map(false).cache(Cache::new(caching).ok());
            let engine = Engine::new(&config)?;
            Ok(Self {
                clock: EpochTicker::start(&engine)?,
                providers: provider::linker(&engine)?,
                roles: role::linker(&engine)?,
                engine,
            })
        };
        build().map(Arc::new).map_err(|error| format!("the Wasm runtime cannot start: {error:#}"))
    }

    fn compile(&self, bytes: &[u8]) -> Result<Component, String> {
        match bytes {
            [] => Err("it is empty".into()),
            [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => {
                Err("it is a core Wasm module, not a component: build it with --target wasm32-wasip2".into())
            }
            [0, b'a', b's', b'm', ..] => Component::from_binary(&self.engine, bytes).map_err(|error| {
                format!("it is cut short or corrupt: {}", one_line(&error.root_cause().to_string(), 200))
            }),
            _ => Err("it is not a Wasm file".into()),
        }
    }
}

/// Which world a component is for, and at which version, by the name of its export.
fn contract_of(component: &Component) -> Result<(Kind, [u32; 3]), String> {
    let shape = component.component_type();
    let found = shape.exports(component.engine()).find_map(|(name, _)| {
        let (interface, version) = name.strip_prefix(PACKAGE)?.split_once('@')?;
        let mut numbers = version.split(['.', '-', '+']).map(|number| number.parse().ok());
        let version = [numbers.next()??, numbers.next()??, numbers.next()??];
        match interface {
            _ if version[0] != CONTRACT[0] => Some(Err(other_contract(version))),
            "provider-plugin" => Some(Ok((Kind::Provider, version))),
            "role-plugin" => Some(Ok((Kind::Role, version))),
            _ => None,
        }
    });
    found.unwrap_or_else(|| Err("it is a Wasm component, but neither a provider nor a role".into()))
}

/// Whether a component has one of the contract's optional exports, at any version.
fn exports_interface(component: &Component, interface: &str) -> bool {
    let prefix = format!("{PACKAGE}{interface}@");
    component.component_type().exports(component.engine()).any(|(name, _)| name.starts_with(&prefix))
}

fn other_contract(version: [u32; 3]) -> String {
    let dotted = |[major, minor, patch]: [u32; 3]| format!("{major}.{minor}.{patch}");
    format!(
        "it needs plugin contract {}, and tabcouncil {} has {}: {}",
        dotted(version),
        env!("CARGO_PKG_VERSION"),
        dotted(CONTRACT),
        if version > CONTRACT { "upgrade tabcouncil" } else { "rebuild the plugin" },
    )
}
