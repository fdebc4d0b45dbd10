//! What the plugins in `examples` share. The end-to-end tests build those, and drop them into a running host.

use tabcouncil_sdk::{Layout, Site};

/// The plain stand-in that is served at `host`.
pub fn plain_site(name: &str, host: &str) -> Site {
    let layout = Layout::new("main")
        .editor(["textarea.draft"])
        .send(["button.go"])
        .stop(["button.halt"])
        .user_turn([".from-person"])
        .assistant_turn([".from-bot"])
        .answer([".bubble.rich"])
        .finished([".tools"]);
    Site::new(name, &format!("https://{host}/")).chat_urls([r"/t/\w+"]).layout(layout)
}

/// A provider that is sound but for what it does in `prepare`.
#[macro_export]
macro_rules! misbehave {
    ($name:literal, $deed:expr) => {
        struct Misbehaving;

        impl tabcouncil_sdk::Provider for Misbehaving {
            fn site() -> tabcouncil_sdk::Site {
                $crate::plain_site($name, "fetch.chat.test")
            }

            fn prepare(_: &tabcouncil_sdk::Page) -> tabcouncil_sdk::Result {
                $deed
            }
        }

        tabcouncil_sdk::provider!(Misbehaving);
    };
}

/// A sound provider with this decoder.
#[macro_export]
macro_rules! with_decoder {
    ($name:literal, $decoder:ty) => {
        struct Plain;

        impl tabcouncil_sdk::Provider for Plain {
            fn site() -> tabcouncil_sdk::Site {
                $crate::plain_site($name, "fetch.chat.test").decoded_requests(["/talk$"])
            }
        }

        tabcouncil_sdk::provider!(Plain);
        tabcouncil_sdk::decoder!($decoder);
    };
}
