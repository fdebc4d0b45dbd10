//! Links the page script for `src/chat/script.rs`. Builds every plugin under `plugins/{providers,roles}`, and lists
//! them for `src/plugin/embedded.rs`.

#[path = "src/chat/script/link.rs"]
mod link;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const TARGET: &str = "wasm32-wasip2";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Guest {
    name: String,
    kind: &'static str,
    package: String,
}

fn main() -> ExitCode {
    enlarge_windows_stack();
    match link_page_script().and_then(|()| embed_plugins()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            println!("cargo::error={error}");
            ExitCode::FAILURE
        }
    }
}

/// The main thread gets 1 MB by default there, and 8 MB on the other systems.
fn enlarge_windows_stack() {
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        let is_msvc = env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc");
        println!(
            "cargo::rustc-link-arg-bins={}{}",
            if is_msvc { "/STACK:" } else { "-Wl,--stack," },
            8 << 20
        );
    }
}

fn link_page_script() -> Result<()> {
    let folder = Path::new("src/chat/script");
    println!("cargo::rerun-if-changed={}", folder.display());
    let script = link::link("main.js", &|module| fs::read_to_string(folder.join(module)))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("page-script.js"), script)?)
}

fn embed_plugins() -> Result<()> {
    for folder in ["wit", "sdk", "plugins"] {
        println!("cargo::rerun-if-changed=../{folder}");
    }
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut guests = find_guests(&root.join("plugins/providers"), "Provider")?;
    guests.extend(find_guests(&root.join("plugins/roles"), "Role")?);
    check_target()?;
    let built = build(&root, &out, &guests)?;

    // A `const` would be copied into the binary at each use.
    let mut code = String::from("pub static COMPONENTS: &[(Kind, &str, &[u8])] = &[\n");
    for Guest { name, kind, package } in &guests {
        let file = built.join(format!("{}.wasm", package.replace('-', "_")));
        writeln!(code, "(Kind::{kind}, {name:?}, include_bytes!({file:?})),")?;
    }
    code.push_str("];\npub static PERSPECTIVES: &[(&str, &str)] = &[\n");
    for file in entries(&root.join("plugins/roles/perspective"))? {
        if file.extension().is_some_and(|extension| extension == "md") {
            writeln!(code, "({:?}, include_str!({file:?})),", stem(&file))?;
        }
    }
    code.push_str("];\n/// The sources that a plugin outside this repository builds on.\n");
    code.push_str("pub static SDK: &[(&str, &str)] = &[\n");
    for folder in ["wit", "sdk"] {
        list_sources(&root, folder, &mut code)?;
    }
    code.push_str("];\n");
    Ok(fs::write(out.join("embedded.rs"), code)?)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn find_guests(folder: &Path, kind: &'static str) -> Result<Vec<Guest>> {
    let crates = entries(folder)?.into_iter().filter(|folder| folder.join("Cargo.toml").is_file());
    crates
        .map(|folder| {
            let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
            let package = manifest
                .lines()
                .find_map(|line| line.strip_prefix("name = \"")?.split('"').next())
                .ok_or_else(|| format!("{} has no package name", folder.display()))?;
            Ok(Guest { name: stem(&folder), kind, package: package.into() })
        })
        .collect()
}

fn list_sources(root: &Path, folder: &str, code: &mut String) -> Result<()> {
    for path in entries(&root.join(folder))? {
        let name = format!("{folder}/{}", path.file_name().unwrap_or_default().to_string_lossy());
        if path.is_dir() {
            list_sources(root, &name, code)?;
        } else if [".rs", ".wit", "/Cargo.toml"].iter().any(|ending| name.ends_with(ending)) {
            writeln!(code, "({name:?}, include_str!({path:?})),")?;
        }
    }
    Ok(())
}

fn check_target() -> Result<()> {
    let output =
        Command::new(env::var("RUSTC")?).args(["--print=target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir() {
        return Ok(());
    }
    Err(format!("the plugins need Rust's {TARGET} target: run `rustup target add {TARGET}`").into())
}

/// Returns the folder that holds the components.
fn build(root: &Path, out: &Path, guests: &[Guest]) -> Result<PathBuf> {
    let target_dir = out.join("guests");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(root).args(["build", "--profile", "plugin", "--target", TARGET, "--target-dir"]);
    cargo.arg(&target_dir).env("CARGO_BUILD_BUILD_DIR", shared_build_dir(out));
    for guest in guests {
        cargo.args(["-p", &guest.package]);
    }
    // Link flags, coverage and denied warnings are meant for the host.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"] {
        cargo.env_remove(name);
    }
    if !cargo.stdout(std::io::stderr()).status()?.success() {
        return Err("a plugin failed to build; cargo's output follows".into());
    }
    Ok(target_dir.join(TARGET).join("plugin"))
}

/// `guests` beside the profile's folder, so that debug, clippy and release builds compile the plugins once.
fn shared_build_dir(out: &Path) -> PathBuf {
    let builds = out.ancestors().find(|folder| folder.ends_with("build"));
    builds.and_then(|builds| builds.ancestors().nth(2)).unwrap_or(out).join("guests")
}
