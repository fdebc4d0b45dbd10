//! Sets and checks a site's description, whether a component or a `.toml` gave it.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{one_line, origin_of};
use crate::input::quoted;
use crate::model::{Mode, Site};

/// The embedded provider that runs a `.toml` with a `url` and a new name.
pub const GENERIC: &str = "generic";

/// Fields of a site or a layout that are not settings.
const STRUCTURE: [&str; 8] =
    ["name", "version", "layouts", "notices", "suffix", "selectors", "pickers", "modes"];

/// Sets fields by name; a list goes before the one that is there. Returns the settings that `target` lacks.
pub fn configure<T: Serialize + DeserializeOwned>(
    target: &mut T,
    settings: Map<String, Value>,
) -> Result<Map<String, Value>, String> {
    let mut fields = serde_json::to_value(&*target).map_err(|error| error.to_string())?;
    let mut unknown = Map::new();
    for (name, value) in settings {
        match (fields.get_mut(&name).filter(|_| !STRUCTURE.contains(&name.as_str())), value) {
            (Some(Value::Array(old)), Value::Array(new)) => drop(old.splice(..0, new)),
            (Some(old), new) => *old = new,
            (None, value) => drop(unknown.insert(name, value)),
        }
    }
    *target = serde_path_to_error::deserialize(fields).map_err(|error| one_line(&error.to_string(), 300))?;
    Ok(unknown)
}

/// Checks the description, and lists its origins in their one spelling, that of the start page first.
pub fn settle(site: &mut Site) -> Result<(), String> {
    let start = origin_of(&site.start_url).ok();
    site.output_origins =
        site.output_origins.iter().map(|address| origin_of(address)).collect::<Result<_, _>>()?;
    site.output_origins.retain(|origin| Some(origin) != start.as_ref());
    // Those of outputs are among them, so that each needs the person's approval.
    let others = site.origins.iter().chain(&site.output_origins);
    let mut origins = Vec::new();
    for address in [&site.start_url].into_iter().filter(|url| !url.is_empty()).chain(others) {
        let origin = origin_of(address)?;
        if !origins.contains(&origin) {
            origins.push(origin);
        }
    }
    site.origins = origins;

    let requests = site.layouts.iter().flat_map(|layout| &layout.send_requests).chain(&site.decoded_requests);
    let addresses =
        site.sign_in_urls.iter().chain(&site.challenge_urls).chain(&site.chat_urls).chain(&site.project_urls);
    for pattern in addresses.chain(requests).chain(site.notices.iter().map(|notice| &notice.pattern)) {
        match regex_lite::Regex::new(pattern) {
            Ok(_) if pattern.is_empty() => return Err("a pattern is empty, and would match anything".into()),
            Ok(_) => {}
            Err(error) => {
                return Err(format!("the pattern {} is no regular expression: {error}", quoted(pattern)));
            }
        }
    }
    site.modes.iter().try_for_each(|(name, mode)| check_mode(name, mode))?;
    for layout in &site.layouts {
        if [layout.max_chars, layout.paste_chunk, layout.settle_ms].contains(&Some(0)) {
            return Err("max_chars, paste_chunk and settle_ms must be above 0".into());
        }
        for (part, selectors) in &layout.selectors {
            if let Some(broken) = selectors.iter().find(|selector| !is_closed(selector)) {
                return Err(format!(
                    "the {part} selector {} is empty, or leaves something open",
                    quoted(broken)
                ));
            }
        }
    }
    Ok(())
}

fn check_mode(name: &str, mode: &Mode) -> Result<(), String> {
    let Mode { switch, menu, on, off, url, .. } = mode;
    let fault = if super::check_name(name).is_err() {
        "needs a name of lower-case letters, digits, `-` and `_`".into()
    } else if let Some(broken) = [switch, menu, on, off].into_iter().flatten().find(|it| !is_closed(it)) {
        format!("has the selector {}, which is empty or leaves something open", quoted(broken))
    } else if switch.is_none() && url.as_ref().is_none_or(String::is_empty) {
        "needs a `switch` or a `url`".into()
    } else {
        return Ok(());
    };
    Err(format!("the mode {} {fault}", quoted(name)))
}

/// Whether each bracket and quote is closed. Only the browser can tell the rest.
fn is_closed(selector: &str) -> bool {
    let mut open = Vec::new();
    let mut chars = selector.chars();
    while let Some(c) = chars.next() {
        match (c, open.last()) {
            ('\\', _) => drop(chars.next()),
            (c, Some(&closer)) if c == closer => drop(open.pop()),
            (_, Some('"' | '\'')) => {}
            ('"' | '\'', _) => open.push(c),
            ('(', _) => open.push(')'),
            ('[', _) => open.push(']'),
            (')' | ']', _) => return false,
            _ => {}
        }
    }
    open.is_empty() && !selector.trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::is_closed;

    #[test]
    fn a_selector_must_close_what_it_opens() {
        for good in ["a", r#"[title="a)'b"]"#, r".w-\[50\%", ":not([a]):has(> b)"] {
            assert!(is_closed(good), "{good}");
        }
        for bad in ["", " ", "div[role", "a)", "[a='b]", ":not([a)]"] {
            assert!(!is_closed(bad), "{bad}");
        }
    }
}
