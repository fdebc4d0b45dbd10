//! The files that `/file` and `/attach` have set aside for the next message.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::input::{FileSet, Reader, estimate_tokens};
use crate::model::UserError;
use crate::render;
use crate::request::{Context, RunFlags};

/// How many files are named before the rest are only counted.
const NAMED: usize = 8;

#[derive(Default)]
pub struct StagedFiles {
    pub patterns: Vec<String>,
    pub attachments: IndexSet<PathBuf>,
}

impl StagedFiles {
    /// They are read again for the message, so that it has any edit made since.
    pub fn read(&self, context: &Context) -> Result<FileSet, UserError> {
        context.reader.files(&self.patterns).map_err(|error| UserError {
            hint: format!("{}. Nothing was sent; `/file clear` takes the files out", error.hint),
            ..error
        })
    }

    /// `/file`. Nothing changes unless all of `argument` can be used.
    pub fn add_files(&mut self, context: &Context, argument: &str) -> Result<String, UserError> {
        let paths = paths(&context.reader, argument);
        let patterns = [&self.patterns[..], &paths].concat();
        let FileSet { files, skipped } =
            context.reader.files(&patterns).map_err(|error| refusal(error, &paths))?;
        self.patterns = patterns;
        if files.is_empty() {
            return Ok("No file is set aside. `/file PATH` puts one into your next message.".into());
        }
        let tokens: usize = files.iter().map(|file| estimate_tokens(&file.text)).sum();
        let names = names(files.iter().map(|file| file.path.clone()));
        let summary = format!("Your next message includes {names} (about {tokens} tokens).");
        let remarks = skipped.iter().map(ToString::to_string).chain(context.reader.take_notes());
        Ok(render::lines([summary].into_iter().chain(remarks)))
    }

    /// `/attach`, likewise.
    pub fn add_attachments(&mut self, context: &Context, argument: &str) -> Result<String, UserError> {
        let paths = paths(&context.reader, argument);
        let flags = RunFlags { attach: paths.iter().map(PathBuf::from).collect(), ..RunFlags::default() };
        self.attachments.extend(flags.options(context).map_err(|error| refusal(error, &paths))?.attachments);
        if self.attachments.is_empty() {
            return Ok("No file is set aside. `/attach PATH` uploads one with your next message.".into());
        }
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(format!("Your next message uploads {}.", names(self.attachments.iter().map(name))))
    }
}

/// The later words may have been meant as the message.
fn refusal(mut error: UserError, paths: &[String]) -> UserError {
    if paths.len() > 1 {
        error.hint += ". Nothing was added; give only paths here, and the message on the next line";
    }
    error
}

fn names(all: impl ExactSizeIterator<Item = String>) -> String {
    let more = all.len().saturating_sub(NAMED);
    let named = Vec::from_iter(all.take(NAMED)).join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// One path with spaces in it, if there is such a file, or else several.
fn paths(reader: &Reader, argument: &str) -> Vec<String> {
    let is_one = !argument.is_empty() && reader.resolve(Path::new(argument)).is_ok_and(|path| path.exists());
    if is_one { vec![argument.into()] } else { words(argument) }
}

/// Splits as a shell does, which is also how a terminal writes a file that is dropped on it.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() && characters.as_str().contains(character) => {
                quote = Some(character)
            }
            '\\' if cfg!(unix) && quote != Some('\'') => word.extend(characters.next()),
            _ if quote.is_none() && character.is_whitespace() => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_split_as_people_type_and_drop_them() {
        assert_eq!(words("a.rs  'b c.md' \"d's e\"　f's"), ["a.rs", "b c.md", "d's e", "f's"]);
        #[cfg(unix)]
        assert_eq!(words(r"my\ notes.md !*.lock "), ["my notes.md", "!*.lock"]);
    }
}
