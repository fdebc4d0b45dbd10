//! Takes a built-in provider's name, and asks for an origin that nobody approved.

use tabcouncil_sdk::{Provider, Site};

struct Wanders;

impl Provider for Wanders {
    fn site() -> Site {
        test_guests::plain_site("mimo", "sse.chat.test")
    }
}

tabcouncil_sdk::provider!(Wanders);
