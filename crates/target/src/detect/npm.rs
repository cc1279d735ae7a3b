//! npm packages, as checkouts and as published tarballs.

use gainsay_repo::Changes;
use serde_json::Value;

use super::Sources;
use crate::Package;

const SCRIPTS: &[&str] = &[".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".coffee"];

pub(super) fn defaults(sources: &Sources) -> Package {
    let manifest: Value = serde_json::from_str(&sources.text("package.json")).unwrap_or_default();
    let script = |name: &str| manifest["scripts"][name].as_str();
    let has_test_files = sources.has_tests(SCRIPTS) || sources.ending_in(SCRIPTS).any(|path| is_in_spec_folder(path));
    let has_test_script = script("test").is_some_and(|line| !line.contains("no test specified"));
    let test = (has_test_script && has_test_files).then_some("npm test");
    let build: &[&str] = if script("build").is_some() { &["npm run build"] } else { &[] };

    // A tarball never holds a lock file, so this is a checkout, whose failures are its owner's to hear of.
    if sources.has("package-lock.json") {
        return Package::of(&["npm ci"], build, has_test_script.then_some("npm test"));
    }
    // A tarball comes built, and mostly without the files that its build needs.
    let main = manifest["main"].as_str().unwrap_or("index.js");
    let is_built = ["", ".js", "/index.js"].iter().any(|ending| sources.has(&format!("{main}{ending}")))
        || (manifest["main"].is_null() && !manifest["exports"].is_null());
    let can_build = ["tsconfig.json", "yarn.lock", "pnpm-lock.yaml"].iter().any(|name| sources.has(name))
        || (sources.has(".gitignore") && !crate::vendor::is_fetched(sources.folder));
    let build = if is_built && !can_build { &[] } else { build };

    let as_installed = as_installed(&manifest);
    if test.is_none() && build.is_empty() {
        return as_installed;
    }
    let installing = |line: &str| Package::of(&[&[line], build].concat(), build, test);
    let package = installing("npm install").or(installing("npm install --legacy-peer-deps"));
    match (is_built, test) {
        (false, _) => package,
        (true, None) => package.or(as_installed),
        (true, Some(_)) => package.or(as_installed.without_tests("its development dependencies do not install")),
    }
}

fn is_in_spec_folder(path: &str) -> bool {
    path.starts_with("spec/") || path.contains("/spec/")
}

/// The package as its users get it. `--omit=dev` is not enough: npm still resolves what it omits, and runs `prepare`.
fn as_installed(manifest: &Value) -> Package {
    let mut manifest = manifest.clone();
    let mut removed = manifest.as_object_mut().and_then(|fields| fields.remove("devDependencies")).is_some();
    if let Some(scripts) = manifest.get_mut("scripts").and_then(Value::as_object_mut) {
        for name in ["prepublish", "preprepare", "prepare", "postprepare"] {
            removed |= scripts.remove(name).is_some();
        }
    }
    let adapted = if removed { Changes::of("package.json", format!("{manifest:#}\n")) } else { Changes::default() };
    Package { adapted, ..Package::of(&["npm install --no-package-lock"], &[], None) }
}
