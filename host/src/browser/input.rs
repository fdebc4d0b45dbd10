//! The mouse and the keyboard, as a page gets them from a person.

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    InsertTextParams, MouseButton,
};
use serde::Deserialize;

use super::{BrowserError, Tab};

/// In CSS pixels from the top left of the tab.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Tab {
    pub async fn click(&self, at: Point) -> Result<(), BrowserError> {
        let button = |kind, buttons| DispatchMouseEventParams {
            button: Some(MouseButton::Left),
            buttons: Some(buttons),
            click_count: Some(1),
            ..DispatchMouseEventParams::new(kind, at.x, at.y)
        };
        let down = self.send(button(DispatchMouseEventType::MousePressed, 1));
        let up = self.send(button(DispatchMouseEventType::MouseReleased, 0));
        tokio::try_join!(down, up).map(drop)
    }

    pub async fn hover(&self, at: Point) -> Result<(), BrowserError> {
        self.send(DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, at.x, at.y))
            .await
            .map(drop)
    }

    /// `key` is a name such as `Enter` or `ArrowLeft`, or one character. There are no modifiers, so no pasting.
    pub async fn press(&self, key: &str) -> Result<(), BrowserError> {
        let key = if key == "Space" { " " } else { key };
        let known = chromiumoxide::keys::get_key_definition(key);
        let known = known.ok_or_else(|| BrowserError::Refused(format!("there is no key {key:?}")))?;
        let stroke = |kind| DispatchKeyEventParams {
            key: Some(known.key.into()),
            code: Some(known.code.into()),
            windows_virtual_key_code: Some(known.key_code),
            ..DispatchKeyEventParams::new(kind)
        };
        let text = known.text.or((known.key.len() == 1).then_some(known.key));
        let kind =
            if text.is_some() { DispatchKeyEventType::KeyDown } else { DispatchKeyEventType::RawKeyDown };
        let down = self.send(DispatchKeyEventParams { text: text.map(String::from), ..stroke(kind) });
        let up = self.send(stroke(DispatchKeyEventType::KeyUp));
        tokio::try_join!(down, up).map(drop)
    }

    /// Slow for many lines: the page gets two events for each.
    pub async fn insert_text(&self, text: &str) -> Result<(), BrowserError> {
        self.send(InsertTextParams::new(text)).await.map(drop)
    }
}
