//! Lists the files of each SDK, so that the binary cannot be built with one of them forgotten.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each SDK's constant, its folder, and the endings of the files that a driver needs.
const SDKS: &[(&str, &str, &[&str])] = &[
    ("PYTHON", "python", &[".py"]),
    ("RUST", "rust", &[".rs", "Cargo.toml"]),
    ("JAVASCRIPT", "javascript", &[".js", ".mjs", ".d.ts", "package.json"]),
    ("JAVA", "java", &[".java"]),
    ("GO", "go", &[".go", "go.mod"]),
];
const LEFT_OUT: &[&str] = &["example", "examples", "tests", "testdata", "target", "node_modules"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../../sdk");
    println!("cargo::rerun-if-changed=../../sdk");
    let mut code = String::new();
    for (constant, folder, endings) in SDKS {
        writeln!(code, "pub const {constant}: Files = &[")?;
        for file in files_below(&root.join(folder))? {
            let path = file.strip_prefix(root.join(folder))?.to_string_lossy();
            if endings.iter().any(|ending| path.ends_with(ending)) && !path.ends_with("_test.go") {
                let within = format!("/../../sdk/{folder}/{path}");
                writeln!(code, "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {within:?}))),")?;
            }
        }
        writeln!(code, "];")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sdks.rs"), code)?)
}

fn files_below(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry?.path();
        if !path.is_dir() {
            files.push(path);
        } else if !LEFT_OUT.iter().any(|name| path.ends_with(name)) {
            files.extend(files_below(&path)?);
        }
    }
    files.sort();
    Ok(files)
}
