//! Tells an argument that is a path from one that is text. Nobody wants an answer about a file's name.

use std::io;
use std::path::Path;

use super::reader::unreadable;
use super::text::{is_slip_for, quoted};
use super::{FileSet, Reader, TextFile};
use crate::model::UserError;

/// No system takes a longer path.
const PATH_BYTES: usize = 4096;

impl Reader {
    /// A text argument that says what to do, which a file's name alone does not.
    pub fn request(&self, argument: &str) -> Result<String, UserError> {
        if has_form_of_path(argument) && self.resolve(Path::new(argument)).is_ok_and(|path| path.is_file()) {
            return Err(UserError::input(
                format!("{} is a file, and only its name would be sent", quoted(argument)),
                format!("say what to do, and add the file with {}", quoted(&format!("--file {argument}"))),
            ));
        }
        self.text(argument)
    }

    /// For an argument that may be text or a path: the files that it names, or None if it is text.
    pub fn named_files(&self, argument: &str) -> Result<Option<FileSet>, UserError> {
        if argument == "-"
            || argument.trim().is_empty()
            || argument.len() > PATH_BYTES
            || argument.contains('\n')
        {
            return Ok(None);
        }
        let (given, is_path) = (Path::new(argument), has_form_of_path(argument));
        let path = match self.resolve(given) {
            Ok(path) => path,
            Err(outside) => return if is_path { Err(outside) } else { Ok(None) },
        };
        let set = if path.is_dir() || (is_path && argument.contains('*')) {
            self.files(&[argument.into()])?
        } else if path.exists() {
            FileSet {
                files: vec![TextFile { path: argument.into(), text: self.file(given)? }],
                skipped: Vec::new(),
            }
        } else if is_path || has_near_neighbour(&path) {
            let error = unreadable(given, &path, &io::ErrorKind::NotFound.into());
            return Err(UserError {
                hint: format!("{} (text like this must be piped in, with `-`)", error.hint),
                ..error
            });
        } else {
            return Ok(None);
        };
        if set.files.iter().all(|file| file.text.trim().is_empty()) {
            return Err(UserError::input(
                format!("{} is empty", quoted(argument)),
                "name a file with text in it",
            ));
        }
        Ok(Some(set))
    }
}

/// One word with a separator or an extension in it, or anything that starts as only a path does.
fn has_form_of_path(argument: &str) -> bool {
    let is_word =
        argument.chars().all(|character| character.is_alphanumeric() || "/\\._-~*@+:[]".contains(character));
    let extension = Path::new(argument).extension().and_then(|extension| extension.to_str());
    let has_extension = extension.is_some_and(|extension| {
        extension.bytes().all(|byte| byte.is_ascii_alphanumeric()) && extension.contains(char::is_alphabetic)
    });
    let is_rooted = ["./", "../", "~/", ".\\"].iter().any(|start| argument.starts_with(start));
    let is_rooted = is_rooted && has_extension && !argument.contains(['\n', '|', ';', '=']);
    is_rooted || (is_word && !argument.contains("://") && (has_extension || argument.contains(['/', '\\'])))
}

fn has_near_neighbour(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let neighbours = path.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    neighbours.map(|entry| entry.file_name()).any(|other| is_slip_for(&name, &other.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_or_refused_and_never_taken_for_text() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("src")).unwrap();
        for name in ["design.md", "my notes.md", "Makefile", "src/a.rs"] {
            std::fs::write(folder.path().join(name), "text").unwrap();
        }
        let reader = Reader::new(folder.path().into());
        for (argument, file) in [("design.md", "design.md"), ("src", "src/a.rs"), ("src/*.rs", "src/a.rs")] {
            assert_eq!(reader.named_files(argument).unwrap().unwrap().files[0].path, file);
        }
        let slips = [
            ("desing.md", "design.md"),
            ("my ntoes.md", "my notes.md"),
            ("makefle", "Makefile"),
            ("scr", "src"),
        ];
        for (argument, near) in slips {
            assert!(reader.named_files(argument).unwrap_err().hint.contains(near), "{argument}");
        }
        for argument in ["absent.py", "lib/absent", "./absent plan.md"] {
            assert!(
                reader.named_files(argument).unwrap_err().message.contains("there is no file"),
                "{argument}"
            );
        }
        for text in ["eval(input.value)", "x = a / b", "Store passwords in design.md", "code", "3.14"] {
            assert_eq!(reader.named_files(text).unwrap(), None, "{text}");
        }
        assert!(reader.request("design.md").unwrap_err().hint.contains("--file design.md"));
        assert!(reader.request("Node.js").is_ok() && reader.request("src").is_ok());
    }
}
