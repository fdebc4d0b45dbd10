//! Links ES modules into one expression. `build.rs` includes this file; the library has it only for its tests.
//!
//! A browser cannot load modules into an isolated world, and building must not need Node. So each module becomes a
//! function that returns its exports, and runs after those that it imports. Only these forms are supported, each at
//! the start of a line:
//!
//! ```js
//! import { a, b } from "./relative.js";
//! export { a, b } from "./relative.js";
//! export const a = …
//! export function a…
//! export async function a…
//! ```
//!
//! Any other import or export is an error, as is an import cycle. This reads lines and does not parse JavaScript, so
//! ESLint forbids the two things that it cannot see: `await` outside a function, and template text that spans lines.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// An expression whose value holds the exports of `entry`. `read` gives a module's source by its path.
pub fn link(entry: &str, read: &dyn Fn(&str) -> io::Result<String>) -> Result<String> {
    let mut linker = Linker { read, exports: HashMap::new(), importers: Vec::new(), code: String::new() };
    linker.add(entry)?;
    let code = linker.code;
    Ok(format!(
        "(() => {{\n\"use strict\";\nconst __modules = {{}};\n{code}return __modules[{entry:?}];\n}})()"
    ))
}

struct Linker<'a> {
    read: &'a dyn Fn(&str) -> io::Result<String>,
    /// The exported names of each module that is already in `code`.
    exports: HashMap<String, Vec<String>>,
    /// The chain of imports that led to the current module.
    importers: Vec<String>,
    code: String,
}

/// What one statement adds to its module.
#[derive(Default)]
struct Linked {
    code: String,
    /// Each exported name, with the expression for its value.
    exports: Vec<(String, String)>,
}

impl Linker<'_> {
    fn add(&mut self, path: &str) -> Result<()> {
        if self.exports.contains_key(path) {
            return Ok(());
        }
        if self.importers.iter().any(|importer| importer == path) {
            return Err(format!("import cycle: {} -> {path}", self.importers.join(" -> ")).into());
        }
        let source = (self.read)(path).map_err(|error| format!("cannot read {path}: {error}"))?;
        self.importers.push(path.into());
        let (mut body, mut exports) = (String::new(), Vec::new());
        let mut lines = source.lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let mut statement = line.to_owned();
            while (line == "import {" || line == "export {") && !statement.ends_with(';') {
                let Some((next, _)) = lines.next() else { break };
                statement.push_str(next);
            }
            let linked =
                self.link_statement(path, &statement).map_err(|error| format!("{path}:{number}: {error}"))?;
            writeln!(body, "{}", linked.code)?;
            exports.extend(linked.exports);
        }
        self.importers.pop();
        let fields: Vec<_> = exports.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        let fields = fields.join(", ");
        writeln!(self.code, "__modules[{path:?}] = (() => {{\n{body}return {{ {fields} }};\n}})();")?;
        self.exports.insert(path.into(), exports.into_iter().map(|(name, _)| name).collect());
        Ok(())
    }

    fn link_statement(&mut self, path: &str, statement: &str) -> Result<Linked> {
        if let Some((names, specifier)) = names_from(statement, "import") {
            let module = self.import(path, specifier, &names)?;
            let code = format!("const {{ {} }} = {module};", names.join(", "));
            return Ok(Linked { code, ..Linked::default() });
        }
        if let Some((names, specifier)) = names_from(statement, "export") {
            let module = self.import(path, specifier, &names)?;
            let exports = names.iter().map(|name| (name.to_string(), format!("{module}.{name}"))).collect();
            return Ok(Linked { exports, ..Linked::default() });
        }
        let declaration = statement.strip_prefix("export ");
        let (code, name) = match declaration.and_then(|code| Some((code, declared_name(code)?))) {
            Some((code, name)) => (code, Some(name)),
            None => (statement, None),
        };
        if has_module_syntax(code) {
            return Err(format!("link.rs does not support `{}`", statement.trim()).into());
        }
        Ok(Linked {
            code: code.into(),
            exports: name.map(|name| (name.into(), name.into())).into_iter().collect(),
        })
    }

    /// Adds the module that `specifier` names, and returns the expression for its exports.
    fn import(&mut self, importer: &str, specifier: &str, names: &[&str]) -> Result<String> {
        let path = resolve(importer, specifier)
            .ok_or_else(|| format!("\"{specifier}\" is not a relative path inside the script's folder"))?;
        self.add(&path)?;
        match names.iter().find(|name| !self.exports[&path].iter().any(|export| export == *name)) {
            Some(missing) => Err(format!("{path} does not export `{missing}`").into()),
            None => Ok(format!("__modules[{path:?}]")),
        }
    }
}

/// The names and the specifier in `KEYWORD { a, b } from "specifier";`.
fn names_from<'a>(statement: &'a str, keyword: &str) -> Option<(Vec<&'a str>, &'a str)> {
    let (list, rest) = statement.strip_prefix(keyword)?.strip_prefix(" {")?.split_once("} from \"")?;
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    names.iter().all(|name| name.chars().all(is_in_identifier)).then_some((names, rest.strip_suffix("\";")?))
}

/// `let` is left out because an importer gets a copy of the value, and would miss a later assignment.
fn declared_name(declaration: &str) -> Option<&str> {
    let rest =
        ["const ", "function ", "async function "].iter().find_map(|kind| declaration.strip_prefix(kind))?;
    rest.split(|c| !is_in_identifier(c)).next().filter(|name| !name.is_empty())
}

fn has_module_syntax(line: &str) -> bool {
    let is_comment = ["//", "/*", "*"].iter().any(|start| line.trim_start().starts_with(start));
    !is_comment && line.split(|c| !is_in_identifier(c)).any(|word| word == "import" || word == "export")
}

fn is_in_identifier(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn resolve(importer: &str, specifier: &str) -> Option<String> {
    if !specifier.starts_with("./") && !specifier.starts_with("../") {
        return None;
    }
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in specifier.split('/').filter(|part| *part != ".") {
        if part == ".." {
            parts.pop()?;
        } else {
            parts.push(part);
        }
    }
    Some(parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Links `main.js`, which has this source, with a few fixed modules.
    fn link_main(main: &str) -> Result<String> {
        link("main.js", &|path| match path {
            "main.js" => Ok(main.into()),
            "a.js" => Ok("const hidden = 1;\nexport const one = hidden;".into()),
            "sub/b.js" => Ok("import {\n  one,\n} from \"../a.js\";\nexport async function two() {}".into()),
            "cycle.js" => Ok("import { x } from \"./main.js\";".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        })
    }

    #[test]
    fn each_module_runs_once_in_its_own_scope_after_its_imports() {
        let main = "// No import here.\nexport { two } from \"./sub/b.js\";\nimport { one } from \"./a.js\";";
        let expected = r#"(() => {
"use strict";
const __modules = {};
__modules["a.js"] = (() => {
const hidden = 1;
const one = hidden;
return { one: one };
})();
__modules["sub/b.js"] = (() => {
const { one } = __modules["a.js"];
async function two() {}
return { two: two };
})();
__modules["main.js"] = (() => {
// No import here.

const { one } = __modules["a.js"];
return { two: __modules["sub/b.js"].two };
})();
return __modules["main.js"];
})()"#;
        assert_eq!(link_main(main).unwrap(), expected);
    }

    #[test]
    fn other_module_syntax_is_refused_with_its_line() {
        for statement in [
            "import a from \"./a.js\";",
            "import * as a from \"./a.js\";",
            "import { one as first } from \"./a.js\";",
            "import \"./a.js\";",
            "import {",
            "  import { one } from \"./a.js\";",
            "export default 1;",
            "export let count = 0;",
            "export class A {}",
            "export const { a } = b;",
            "export { a };",
            "export * from \"./a.js\";",
            "export const a = import(\"./a.js\");",
            "const url = import.meta.url;",
        ] {
            let error = link_main(&format!("\n{statement}")).unwrap_err().to_string();
            assert_eq!(error, format!("main.js:2: link.rs does not support `{}`", statement.trim()));
        }
    }

    #[test]
    fn an_import_that_cannot_be_met_is_refused() {
        for (name, specifier, cause) in [
            ("hidden", "./a.js", "a.js does not export `hidden`"),
            ("x", "./cycle.js", "import cycle: main.js -> cycle.js -> main.js"),
            ("x", "./missing.js", "cannot read missing.js"),
            ("x", "../a.js", "not a relative path inside"),
            ("x", "react", "not a relative path inside"),
        ] {
            let error = link_main(&format!("import {{ {name} }} from \"{specifier}\";")).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
