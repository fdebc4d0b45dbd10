//! The `role` world: its calls, and the `profile` and `brief` resources.

use std::collections::BTreeSet;
use std::sync::Arc;

use wasmtime::component::{Component, HasSelf, Linker, Resource};
use wasmtime::{Engine, Result};

use self::tabcouncil::plugin::roles;
use super::call::StoreData;
use super::{Identity, Runtime};
use crate::input::quoted;
use crate::plugin::{Brief, Judgement, RoleInfo, one_line};

wasmtime::component::bindgen!({
    path: "../wit",
    world: "role",
    imports: { default: trappable },
    exports: { default: async },
});

type GuestResult<T> = std::result::Result<T, String>;

#[derive(Default)]
pub struct RoleCall {
    info: RoleInfo,
    unknown: BTreeSet<String>,
    brief: Brief,
}

impl RoleCall {
    fn pass_over(&mut self, what: &str, name: &str) {
        if self.unknown.len() < 16 {
            self.unknown.insert(format!("the {what} {}", quoted(name)));
        }
    }
}

pub struct RoleGuest {
    pub identity: Identity,
    pub info: RoleInfo,
    runtime: Arc<Runtime>,
    linked: RolePre<StoreData<RoleCall>>,
}

pub(super) fn linker(engine: &Engine) -> Result<Linker<StoreData<RoleCall>>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    Role::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
    Ok(linker)
}

impl RoleGuest {
    pub(super) fn link(runtime: &Runtime, component: &Component) -> Result<RolePre<StoreData<RoleCall>>> {
        RolePre::new(runtime.roles.instantiate_pre(component)?)
    }

    pub(super) async fn describe(
        runtime: Arc<Runtime>,
        linked: RolePre<StoreData<RoleCall>>,
        digest: &str,
    ) -> GuestResult<Self> {
        let (mut store, monitor) = runtime.store(RoleCall::default());
        let call = async {
            let instance = linked.instantiate_async(&mut store).await?;
            instance.tabcouncil_plugin_role_plugin().call_describe(&mut store, Resource::new_borrow(0)).await
        };
        let said = monitor.watch("describe", call).await?;
        let RoleCall { info, unknown, .. } = store.into_data().scope;
        let identity = Identity::new(said.name, &said.version, digest, unknown.into_iter().collect())?;
        let info = RoleInfo { name: identity.name.clone(), version: identity.version.clone(), ..info };
        Ok(Self { identity, info, runtime, linked })
    }

    pub async fn frame(&self, brief: Brief) -> GuestResult<String> {
        let (mut store, monitor) = self.runtime.store(RoleCall { brief, ..RoleCall::default() });
        let call = async {
            let instance = self.linked.instantiate_async(&mut store).await?;
            instance.tabcouncil_plugin_role_plugin().call_frame(&mut store, Resource::new_borrow(0)).await
        };
        sendable("frame", monitor.watch("frame", call).await?)
    }

    pub async fn judge(&self, brief: Brief, answer: &str) -> GuestResult<Judgement> {
        let (mut store, monitor) = self.runtime.store(RoleCall { brief, ..RoleCall::default() });
        let call = async {
            let instance = self.linked.instantiate_async(&mut store).await?;
            instance
                .tabcouncil_plugin_role_plugin()
                .call_judge(&mut store, Resource::new_borrow(0), answer)
                .await
        };
        Ok(match monitor.watch("judge", call).await? {
            roles::Judgement::Accept(json) => Judgement::Accept(
                serde_json::from_str(&json)
                    .map_err(|error| format!("judge returned broken JSON: {error}"))?,
            ),
            roles::Judgement::AskAgain(roles::FollowUp { prompt, reason }) => {
                Judgement::AskAgain { prompt: sendable("judge", prompt)?, reason: one_line(&reason, 500) }
            }
            roles::Judgement::Reject(reason) => Judgement::Reject(one_line(&reason, 500)),
        })
    }
}

fn sendable(function: &str, prompt: String) -> GuestResult<String> {
    if prompt.trim().is_empty() {
        return Err(format!("{function} returned an empty prompt"));
    }
    Ok(prompt)
}

impl self::tabcouncil::plugin::types::Host for StoreData<RoleCall> {}

impl roles::Host for StoreData<RoleCall> {}

impl roles::HostProfile for StoreData<RoleCall> {
    fn set_description(&mut self, _: Resource<roles::Profile>, description: String) -> Result<()> {
        self.scope.info.description = one_line(&description, 300);
        Ok(())
    }

    fn prefer_provider(&mut self, _: Resource<roles::Profile>, name: String) -> Result<()> {
        self.scope.info.provider = Some(one_line(&name, 64).to_lowercase());
        Ok(())
    }

    fn prefer_tier(&mut self, _: Resource<roles::Profile>, tier: String) -> Result<()> {
        match serde_json::from_value(tier.as_str().into()) {
            Ok(tier) => self.scope.info.tier = Some(tier),
            Err(_) => self.scope.pass_over("tier", &tier),
        }
        Ok(())
    }

    fn prefer_mode(&mut self, _: Resource<roles::Profile>, mode: String) -> Result<()> {
        /// More than any site lets one prompt have.
        const MOST_MODES: usize = 8;
        let modes = &mut self.scope.info.modes;
        modes.extend((modes.len() < MOST_MODES).then(|| one_line(&mode, 64).to_lowercase()));
        Ok(())
    }

    fn add_trait(&mut self, _: Resource<roles::Profile>, name: String) -> Result<()> {
        match name.as_str() {
            "reviewing" => self.scope.info.reviewing = true,
            "perspective" => self.scope.info.perspective = true,
            _ => self.scope.pass_over("trait", &name),
        }
        Ok(())
    }

    fn drop(&mut self, _: Resource<roles::Profile>) -> Result<()> {
        Ok(())
    }
}

impl roles::HostBrief for StoreData<RoleCall> {
    fn prompt(&mut self, _: Resource<roles::Brief>) -> Result<String> {
        Ok(self.scope.brief.prompt.clone())
    }

    fn fields(&mut self, _: Resource<roles::Brief>) -> Result<Vec<(String, String)>> {
        Ok(self.scope.brief.fields.clone().into_iter().collect())
    }

    fn earlier_answer(&mut self, _: Resource<roles::Brief>) -> Result<Option<String>> {
        Ok(self.scope.brief.earlier_answer.clone())
    }

    fn drop(&mut self, _: Resource<roles::Brief>) -> Result<()> {
        Ok(())
    }
}
