//! Tells an argument that is a path from one that is text. Nobody wants an answer about a file's name.

use std::io;
use std::path::Path;

use super::reader::unreadable;
use super::text::{is_slip_for, quoted};
use super::{FileSet, Reader, TextFile};
use crate::model::UserError;

/// No system takes a longer path.
const PATH_BYTES: usize = 4096;
/// Up to this many words are more often a file's name than a sentence about a file.
const NAME_WORDS: usize = 3;
/// More words than this are a sentence, whatever they end in.
const LONG_NAME_WORDS: usize = 8;
/// Endings that mark a file even where there is none. `js`, `net` and `io` also end the names of products.
const FILE_EXTENSIONS: [&str; 30] = [
    "md", "markdown", "txt", "rst", "adoc", "tex", "pdf", "doc", "docx", "csv", "log", "diff", "patch",
    "json", "yaml", "yml", "toml", "xml", "html", "css", "sql", "sh", "rs", "py", "go", "ts", "tsx", "jsx",
    "java", "rb",
];

impl Reader {
    /// A text argument that says what to do, which a file's name alone does not.
    pub fn request(&self, argument: &str) -> Result<String, UserError> {
        if !could_be_path(argument) {
            return self.text(argument);
        }
        let path = match self.resolve(Path::new(argument)) {
            Ok(path) => path,
            Err(outside)
                if has_form_of_path(argument) && !argument.contains(' ') && has_file_extension(argument) =>
            {
                return Err(outside);
            }
            Err(_) => return self.text(argument),
        };
        if path.exists() && (has_form_of_path(argument) || extension(argument).is_some()) {
            let kind = if path.is_dir() { "folder" } else { "file" };
            let word = if argument.contains(' ') { format!("'{argument}'") } else { argument.into() };
            return Err(UserError::input(
                format!("{} is a {kind}, and only its name would be sent", quoted(argument)),
                format!("say what to do, and add the {kind} with {}", quoted(&format!("--file {word}"))),
            ));
        }
        if !path.exists() && is_meant_as_file(argument, &path) {
            return Err(missing(argument, &path));
        }
        self.text(argument)
    }

    /// For an argument that may be text or a path: the files that it names, or None if it is text.
    pub fn named_files(&self, argument: &str) -> Result<Option<FileSet>, UserError> {
        if !could_be_path(argument) {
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
        } else if is_path
            || has_near_neighbour(&path)
            || is_meant_as_file(argument, &path)
            || self.is_name_with_spaces(argument)
        {
            return Err(missing(argument, &path));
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

    /// Such as `Design Doc.md`. A longer one that ends in a real file's name is a sentence about that file.
    fn is_name_with_spaces(&self, argument: &str) -> bool {
        let words = Vec::from_iter(argument.split(' '));
        let ends_in_file =
            || words.last().is_some_and(|last| self.resolve(Path::new(last)).is_ok_and(|path| path.exists()));
        is_plain(argument)
            && has_file_extension(argument)
            && (words.len() <= NAME_WORDS || (words.len() <= LONG_NAME_WORDS && !ends_in_file()))
    }
}

fn could_be_path(argument: &str) -> bool {
    argument != "-" && !argument.trim().is_empty() && argument.len() <= PATH_BYTES && !argument.contains('\n')
}

fn missing(argument: &str, path: &Path) -> UserError {
    let error = unreadable(Path::new(argument), path, &io::ErrorKind::NotFound.into());
    UserError { hint: format!("{} (text like this must be piped in, with `-`)", error.hint), ..error }
}

/// Whether an argument that names nothing can hardly be a prompt, as `Node.js`, `TCP/IP` and `Write a.md` can.
fn is_meant_as_file(argument: &str, path: &Path) -> bool {
    let words = argument.split(' ').count();
    if !is_plain(argument) || words > NAME_WORDS || extension(argument).is_none() {
        return false;
    }
    let names_folder = Path::new(argument).parent().is_some_and(|folder| !folder.as_os_str().is_empty());
    let is_about_file = argument.split(' ').rev().skip(1).any(|word| extension(word).is_some());
    let is_in_real_folder = names_folder && !is_about_file && path.parent().is_some_and(Path::is_dir);
    // Chinese has no spaces, so one word of it may be a sentence.
    let is_name = || match has_file_extension(argument) {
        true => words == 1 || has_near_neighbour(path),
        false => !argument.starts_with(char::is_uppercase) && has_near_neighbour(path),
    };
    is_in_real_folder || (argument.is_ascii() && is_name())
}

/// Whether it has only the characters that paths usually have.
fn is_plain(argument: &str) -> bool {
    let is_usual = |character: char| character.is_alphanumeric() || "/\\._-~*@+:[]()& ".contains(character);
    argument.chars().all(is_usual) && !argument.contains("://")
}

fn extension(argument: &str) -> Option<&str> {
    Path::new(argument).extension()?.to_str().filter(|extension| {
        extension.bytes().all(|byte| byte.is_ascii_alphanumeric()) && extension.contains(char::is_alphabetic)
    })
}

fn has_file_extension(argument: &str) -> bool {
    extension(argument)
        .is_some_and(|found| FILE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(found)))
}

/// One word with a separator or an extension in it, or anything that starts as only a path does.
fn has_form_of_path(argument: &str) -> bool {
    let is_word = is_plain(argument) && !argument.contains(['(', ')', '&', ' ']);
    let has_extension = extension(argument).is_some();
    let is_rooted = ["./", "../", "~/", ".\\"].iter().any(|start| argument.starts_with(start));
    let is_rooted = is_rooted && has_extension && !argument.contains(['\n', '|', ';', '=']);
    is_rooted || (is_word && (has_extension || argument.contains(['/', '\\'])))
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
        for argument in ["absent.py", "lib/absent", "./absent plan.md", "Design Doc.md", "doc/my notes.md"] {
            assert!(
                reader.named_files(argument).unwrap_err().message.contains("there is no file"),
                "{argument}"
            );
        }
        for text in ["eval(input.value)", "x = a / b", "Store passwords in design.md", "code", "3.14"] {
            assert_eq!(reader.named_files(text).unwrap(), None, "{text}");
        }
        assert!(reader.request("design.md").unwrap_err().hint.contains("--file design.md"));
        assert!(reader.request("my notes.md").unwrap_err().hint.contains("--file 'my notes.md'"));
        for argument in ["./desing.md", "src/missing.rs", "src/missing.js", "notse.md", "src/my plan.md"] {
            assert!(reader.request(argument).unwrap_err().message.contains("there is no file"), "{argument}");
        }
        let prompts = [
            "Node.js",
            "What is Node.js",
            "TCP/IP",
            "React/Next.js",
            "src",
            "Write notes.md",
            "Explain src/a.rs",
            "src/a.rs or b.rs",
            "解释design.md",
            "https://example.com/a.html",
        ];
        for prompt in prompts {
            assert_eq!(reader.request(prompt).unwrap(), prompt);
        }
    }
}
