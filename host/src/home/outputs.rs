//! Where a run's outputs are kept, what they may be called, and how one is put in place without replacing another.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use tempfile::NamedTempFile;

use crate::model::{Output, UserError};

/// Leaves room for a number and a folder within the limits of every file system.
const STEM_BYTES: usize = 120;
const LONGEST_EXTENSION: usize = 10;
const DEVICE_NAMES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
/// A desktop runs these on a double click, whatever their permissions.
const PROGRAM_EXTENSIONS: &str = "exe com bat cmd scr pif msi msc cpl hta lnk url reg scf vbs vbe jse wsf wsh jar \
    desktop command terminal";

pub fn folder_in(run_folder: &Path) -> PathBuf {
    run_folder.join("outputs")
}

/// The letters after the last dot, if they can be a file's type.
pub fn extension_of(name: &str) -> Option<&str> {
    let (stem, extension) = name.rsplit_once('.')?;
    let is_word =
        extension.len() <= LONGEST_EXTENSION && extension.chars().all(|c| c.is_ascii_alphanumeric());
    (is_word && !stem.is_empty() && extension.contains(|c: char| c.is_ascii_alphabetic()))
        .then_some(extension)
}

/// One visible file's name that is valid on every system, from whatever a site gave.
pub fn safe_name(given: &str) -> String {
    // Marks of writing direction can make a name show with another extension than it has.
    let is_unseen = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
    };
    let last = given.rsplit(['/', '\\']).find(|part| !part.trim_matches(['.', ' ']).is_empty());
    let clean =
        last.unwrap_or_default().replace(is_unseen, "").replace(['<', '>', ':', '"', '|', '?', '*'], "_");
    let clean = clean.trim_start_matches(['.', ' ', '-', '~']).trim_end_matches(['.', ' ']);
    let (stem, extension) = split(clean);
    let stem = stem[..stem.floor_char_boundary(STEM_BYTES)].trim_end_matches(['.', ' ']);
    let stem = if stem.is_empty() { "output" } else { stem };
    let name = format!("{}{stem}{extension}", if is_device(stem) { "_" } else { "" });
    let is_program =
        |found: &str| PROGRAM_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(found));
    if extension_of(&name).is_some_and(is_program) { name + ".download" } else { name }
}

/// The stem, and the extension with its dot.
fn split(name: &str) -> (&str, &str) {
    name.split_at(name.len() - extension_of(name).map_or(0, |extension| extension.len() + 1))
}

/// Windows reserves these names, with any extension.
fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default().trim_end().to_lowercase();
    let port = first.strip_prefix("com").or_else(|| first.strip_prefix("lpt"));
    DEVICE_NAMES.contains(&first.as_str())
        || port.is_some_and(|number| number.chars().count() == 1 && number.chars().all(char::is_numeric))
}

/// Gives `file`, which is in `folder`, a safe form of `name`. If another file has that name, in any case, it is
/// numbered. One with the same content is used in its place, so doing this again adds nothing.
pub fn put_in_place(mut file: NamedTempFile, folder: &Path, name: &str) -> io::Result<PathBuf> {
    file.as_file().sync_all()?;
    let name = safe_name(name);
    let (stem, extension) = split(&name);
    let present = std::fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    let mut number = 0;
    loop {
        number += 1;
        let name = if number == 1 { name.clone() } else { format!("{stem}-{number}{extension}") };
        let lower = name.to_lowercase();
        match present.iter().find(|entry| entry.file_name().to_string_lossy().to_lowercase() == lower) {
            Some(entry) if entry.file_type()?.is_file() && is_same(&entry.path(), file.path()) => {
                return Ok(entry.path());
            }
            Some(_) => {}
            None => match file.persist_noclobber(folder.join(&name)) {
                Ok(_) => return Ok(folder.join(name)),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
                Err(failed) => return Err(failed.error),
            },
        }
    }
}

/// Copies outputs into a folder of the person's, which is made if need be. Nothing there is replaced. Returns a line
/// about each copy.
pub fn save_all<'a>(
    outputs: impl IntoIterator<Item = &'a Output>,
    folder: &Path,
) -> Result<Vec<String>, UserError> {
    let originals: IndexSet<_> = outputs.into_iter().map(|output| &output.path).collect();
    let save = |original: &PathBuf| match copy_into(original, folder) {
        Ok(copy) if copy.file_name() == original.file_name() => Ok(format!("saved {}", copy.display())),
        Ok(copy) => Ok(format!("saved {}, as another file has its name", copy.display())),
        Err(error) => Err(UserError::input(
            format!("cannot copy {} to {}: {error}", original.display(), folder.display()),
            "`tabcouncil show RUN --save DIR` tries again",
        )),
    };
    match originals.is_empty() {
        true => Ok(vec!["the run has no outputs to save".into()]),
        false => originals.into_iter().map(save).collect(),
    }
}

fn copy_into(output: &Path, folder: &Path) -> io::Result<PathBuf> {
    let mut source = File::open(output)?;
    std::fs::create_dir_all(folder)?;
    let mut copy = NamedTempFile::new_in(folder)?;
    io::copy(&mut source, &mut copy)?;
    put_in_place(copy, folder, &output.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether both files can be read, and have the same content.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let compare = || -> io::Result<bool> {
        let (mut first, mut second) =
            (BufReader::new(File::open(first)?), BufReader::new(File::open(second)?));
        loop {
            let (ours, theirs) = (first.fill_buf()?, second.fill_buf()?);
            let length = ours.len().min(theirs.len());
            if length == 0 || ours[..length] != theirs[..length] {
                return Ok(ours.is_empty() && theirs.is_empty());
            }
            first.consume(length);
            second.consume(length);
        }
    };
    compare().unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_visible_file_on_every_system_and_no_program() {
        for (given, expected) in [
            ("../../.ssh/authorized_keys", "authorized_keys"),
            (r"C:\Users\me\tides: 2026?.csv", "tides_ 2026_.csv"),
            (".bashrc", "bashrc"),
            ("--help.txt", "help.txt"),
            ("..", "output"),
            ("", "output"),
            ("report.pdf. ", "report.pdf"),
            ("NUL.tar.gz", "_NUL.tar.gz"),
            ("com1", "_com1"),
            ("common.txt", "common.txt"),
            ("photo\u{202e}gnp.EXE", "photognp.EXE.download"),
            ("a\n\u{1b}[2Jb.md", "a[2Jb.md"),
        ] {
            assert_eq!(safe_name(given), expected);
            assert_eq!(safe_name(expected), expected);
        }
        assert_eq!(safe_name(&format!("{}.csv", "潮".repeat(200))), format!("{}.csv", "潮".repeat(40)));
    }

    #[test]
    fn a_copy_replaces_nothing_and_is_made_once() {
        let (run, theirs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let output = run.path().join("tides.csv");
        std::fs::write(&output, "ours").unwrap();
        std::fs::write(theirs.path().join("Tides.csv"), "ours, and more").unwrap();
        for _ in 0..2 {
            assert_eq!(copy_into(&output, theirs.path()).unwrap(), theirs.path().join("tides-2.csv"));
        }
        assert_eq!(std::fs::read_to_string(theirs.path().join("Tides.csv")).unwrap(), "ours, and more");
        assert_eq!(std::fs::read_dir(theirs.path()).unwrap().count(), 2);
    }
}
