//! Writes what `login` has settled into `config.toml`, and keeps the rest of the file as the person wrote it.

use std::io::{self, Write};
use std::path::Path;

use toml_edit::{Array, DocumentMut, Item, Table, Value};

use crate::home::Home;
use crate::input::Reader;
use crate::model::{ChromeSettings, UserError};
use crate::platform;

pub struct ConfigEdit<'a> {
    /// Go at the end of `chain`, unless they are in it.
    pub add_to_chain: &'a [String],
    /// Only what differs between these two is written.
    pub chrome_before: &'a ChromeSettings,
    pub chrome_after: &'a ChromeSettings,
}

impl ConfigEdit<'_> {
    pub fn save(&self, home: &Home) -> Result<(), UserError> {
        let path = home.config_file();
        let before = if path.exists() { Reader::new(home.root().into()).file(&path)? } else { String::new() };
        let saved = self
            .apply(&before)
            .and_then(|after| if after == before { Ok(()) } else { replace(&path, &after) });
        saved.map_err(|error| {
            UserError::config(
                format!("cannot write {}: {error}", path.display()),
                format!(
                    "make it writable, or add {} to `chain` there yourself",
                    self.add_to_chain.join(", ")
                ),
            )
        })
    }

    fn apply(&self, text: &str) -> io::Result<String> {
        let mut document: DocumentMut = text.parse().map_err(io::Error::other)?;
        for name in self.add_to_chain {
            let chain = document.entry("chain").or_insert(toml_edit::value(Array::new()));
            add_name(chain.as_array_mut().ok_or_else(|| io::Error::other("`chain` is not a list"))?, name);
        }
        let keys = |chrome: &ChromeSettings| {
            [
                ("dedicated", chrome.dedicated.then(|| Value::from(true))),
                ("path", chrome.path.as_ref().map(|path| Value::from(path.to_string_lossy().as_ref()))),
                ("chosen_profile", chrome.chosen_profile.as_ref().map(Value::from)),
            ]
        };
        for ((key, before), (_, after)) in keys(self.chrome_before).into_iter().zip(keys(self.chrome_after)) {
            if before.map(|value| value.to_string()) != after.as_ref().map(Value::to_string) {
                set(document.entry("chrome").or_insert(Item::Table(Table::new())), key, after);
            }
        }
        Ok(document.to_string())
    }
}

fn add_name(chain: &mut Array, name: &str) {
    if chain.iter().any(|known| known.as_str().is_some_and(|known| known.trim().eq_ignore_ascii_case(name))) {
        return;
    }
    // What follows the last name may be a comment on it, and stays on that name's line.
    let mut after_last = String::new();
    if let Some(last) = chain.iter_mut().last() {
        after_last += last.decor().suffix().and_then(|suffix| suffix.as_str()).unwrap_or_default();
        last.decor_mut().set_suffix("");
    }
    after_last += chain.trailing().as_str().unwrap_or_default();
    if after_last.contains('\n') {
        chain.push_formatted(Value::from(name).decorated(format!("{}\n  ", after_last.trim_end()), ""));
        chain.set_trailing("\n");
    } else {
        chain.push(name);
    }
}

/// A value that is replaced keeps its comments.
fn set(table: &mut Item, key: &str, value: Option<Value>) {
    let Some(table) = table.as_table_like_mut() else { return };
    match (table.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), None) if !old.is_bool() => drop(table.remove(key)),
        (Some(old), new) => {
            let decor = old.decor().clone();
            *old = new.unwrap_or(false.into());
            *old.decor_mut() = decor;
        }
        (None, Some(new)) => drop(table.insert(key, Item::Value(new))),
        (None, None) => {}
    }
}

/// Wholly or not at all, and through a link, since people keep this file with their dotfiles.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(&path);
    platform::create_private_dir(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    let has_crlf = std::fs::read(&path).is_ok_and(|old| old.contains(&b'\r'));
    draft.write_all(text.replace('\n', if has_crlf { "\r\n" } else { "\n" }).as_bytes())?;
    if let Ok(old) = path.metadata() {
        if old.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(&path).map(drop)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(
        text: &str,
        add: &[&str],
        chrome_before: &ChromeSettings,
        chrome_after: &ChromeSettings,
    ) -> String {
        let add_to_chain: Vec<_> = add.iter().map(|name| name.to_string()).collect();
        ConfigEdit { add_to_chain: &add_to_chain, chrome_before, chrome_after }.apply(text).unwrap()
    }

    #[test]
    fn names_join_the_end_of_the_chain_and_comments_stay_where_they_are() {
        let same = ChromeSettings::default();
        for (before, after) in [
            ("", "chain = [\"kimi\", \"claude\"]\n"),
            (
                "# Mine\nchain = ['qwen', 'Kimi'] # best first\n",
                "# Mine\nchain = ['qwen', 'Kimi', \"claude\"] # best first\n",
            ),
            ("chain = [\n  'kimi', # cheap\n]\n", "chain = [\n  'kimi', # cheap\n  \"claude\",\n]\n"),
            ("chain = [\n  'kimi' # cheap\n]\n", "chain = [\n  'kimi', # cheap\n  \"claude\"\n]\n"),
            (
                "[chrome] # mine\nheadless = true\n",
                "chain = [\"kimi\", \"claude\"]\n[chrome] # mine\nheadless = true\n",
            ),
        ] {
            assert_eq!(edit(before, &["kimi", "claude"], &same, &same), after);
        }
    }

    #[test]
    fn only_the_chrome_keys_that_changed_are_written() {
        let separate =
            ChromeSettings { dedicated: true, path: Some("/from/environment".into()), ..Default::default() };
        let own = ChromeSettings {
            dedicated: false,
            chosen_profile: Some("/c/Profile 1".into()),
            ..separate.clone()
        };
        let text = edit("[chrome]\ndedicated = true # for now\n", &[], &separate, &own);
        assert_eq!(text, "[chrome]\ndedicated = false # for now\nchosen_profile = \"/c/Profile 1\"\n");
        assert_eq!(edit(&text, &[], &own, &separate), "[chrome]\ndedicated = true # for now\n");
    }
}
