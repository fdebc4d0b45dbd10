//! The `role` world, in terms of [`Role`].

use self::exports::tabcouncil::plugin::role_plugin::{Guest, Identity};
use self::tabcouncil::plugin::roles;
use crate::{Brief, Judgement, Role};

wit_bindgen::generate!({
    path: "../wit",
    world: "role",
    pub_export_macro: true,
    export_macro_name: "export_role",
});

pub trait Export {
    type Plugin: Role;
    const VERSION: &'static str;
}

impl<T: Export> Guest for T {
    fn describe(host: &roles::Profile) -> Identity {
        let profile = T::Plugin::profile();
        host.set_description(&profile.description);
        if let Some(provider) = profile.provider {
            host.prefer_provider(&provider);
        }
        if let Some(tier) = profile.tier {
            host.prefer_tier(tier.name());
        }
        for mode in profile.modes {
            host.prefer_mode(&mode);
        }
        for name in profile.traits {
            host.add_trait(&name);
        }
        Identity { name: profile.name, version: T::VERSION.into() }
    }

    fn frame(brief: &roles::Brief) -> String {
        T::Plugin::frame(&read(brief))
    }

    fn judge(brief: &roles::Brief, answer: String) -> roles::Judgement {
        match T::Plugin::judge(&read(brief), &answer) {
            Judgement::Accept(parsed) => roles::Judgement::Accept(parsed.to_string()),
            Judgement::AskAgain { prompt, reason } => {
                roles::Judgement::AskAgain(roles::FollowUp { prompt, reason })
            }
            Judgement::Reject(reason) => roles::Judgement::Reject(reason),
        }
    }
}

fn read(brief: &roles::Brief) -> Brief {
    Brief { prompt: brief.prompt(), fields: brief.fields(), earlier_answer: brief.earlier_answer() }
}
