//! Finds the compilers and interpreters that the user has installed outside the system's folders.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Version managers look for their files in the home folder, unless a variable names the place.
const MANAGERS: &[(&str, &str)] = &[
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("VOLTA_HOME", ".volta"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
];
const INSTALLATIONS: &[&str] = &["JAVA_HOME", "GOROOT"];
/// These are often links to an installation that is not on the `PATH`.
const PROGRAMS: &str = "python3 python pytest uv poetry tox node npm yarn pnpm cargo rustc go java javac mvn gradle \
                        cc gcc clang make cmake z3 cvc5";

#[derive(Debug, Default)]
pub(crate) struct Toolchains {
    pub(crate) paths: BTreeSet<PathBuf>,
    /// What lets them be found from another home folder.
    pub(crate) variables: Vec<(&'static str, OsString)>,
    home: PathBuf,
}

pub(crate) fn installed() -> &'static Toolchains {
    static FOUND: OnceLock<Toolchains> = OnceLock::new();
    FOUND.get_or_init(|| Toolchains::find(&std::env::home_dir().unwrap_or_default(), |name| std::env::var_os(name)))
}

impl Toolchains {
    fn find(home: &Path, variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let mut found = Self { home: home.canonicalize().unwrap_or_default(), ..Self::default() };
        for (name, usual) in MANAGERS {
            let folder = variable(name).map_or_else(|| home.join(usual), PathBuf::from);
            if found.add(&folder) {
                found.variables.push((name, folder.into()));
            }
        }
        for folder in INSTALLATIONS.iter().filter_map(|name| variable(name)) {
            found.add(Path::new(&folder));
        }
        // What `pip install --user` installed.
        if found.add(&home.join(".local/lib")) {
            found.variables.push(("PYTHONUSERBASE", home.join(".local").into()));
        }
        for folder in std::env::split_paths(&variable("PATH").unwrap_or_default()) {
            found.add_programs_in(&folder);
            let programs = PROGRAMS.split_whitespace().map(|name| folder.join(name));
            for real in programs.filter(|program| program.is_symlink()).filter_map(|link| link.canonicalize().ok()) {
                found.add(&real);
                if let Some(programs) = real.parent().filter(|folder| folder.ends_with("bin")) {
                    found.add_programs_in(programs);
                }
            }
        }
        found
    }

    /// Adds the whole installation only if it looks like a toolchain's: many other tools keep a login beside their `bin`.
    fn add_programs_in(&mut self, folder: &Path) {
        let Some(prefix) = folder.parent().filter(|_| self.add(folder)) else { return };
        let has = |name: &str| prefix.join(name).exists();
        let is_toolchain = has("libexec") || has("pkg/tool") || (has("lib") && !has(".git"));
        if is_toolchain && (folder.ends_with("bin") || folder.ends_with("shims")) && !prefix.ends_with(".local") {
            self.add(prefix);
        }
    }

    fn add(&mut self, path: &Path) -> bool {
        let is_shared = |real: &Path| self.home.starts_with(real) || real == std::env::temp_dir();
        let is_fit = path.is_absolute() && path.canonicalize().is_ok_and(|real| !is_shared(&real));
        if is_fit {
            self.paths.insert(path.to_owned());
        }
        is_fit
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_toolchains_and_leaves_logins() {
        let home = tempfile::tempdir().unwrap();
        let home = &home.path().canonicalize().unwrap();
        let folders = ".rustup .cargo/bin .cloud/bin .local/bin bin lib node/bin node/lib jdk/bin jdk/lib";
        folders.split(' ').for_each(|folder| std::fs::create_dir_all(home.join(folder)).unwrap());
        std::fs::write(home.join("jdk/bin/java"), "").unwrap();
        std::os::unix::fs::symlink("../../jdk/bin/java", home.join(".local/bin/java")).unwrap();
        let path = [".cargo/bin", ".cloud/bin", ".local/bin", "bin", "node/bin", ""].map(|folder| home.join(folder));
        let found = Toolchains::find(home, |name| (name == "PATH").then(|| std::env::join_paths(&path).unwrap()));

        let is_readable = |path: &str| found.paths.iter().any(|folder| home.join(path).starts_with(folder));
        for path in [".rustup/a", ".cargo/bin/cargo", "node/lib/a", "jdk/lib/a", "bin/a"] {
            assert!(is_readable(path), "{path}");
        }
        for path in [".cargo/credentials.toml", ".cloud/token", ".local/share/keyrings", ".ssh/id"] {
            assert!(!is_readable(path), "{path}");
        }
    }
}
