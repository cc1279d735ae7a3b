//! The outside programs that gainsay can use, tried in the sandbox where they will run.

use std::time::Duration;

use gainsay_sandbox::{Command, Enclosure, Limits, Network};

use super::{Item, State};

struct Tool {
    program: &'static str,
    /// Prints the version, and fails if gainsay cannot use it.
    probe: &'static str,
    /// The repository needs it if a file's name ends in one of these.
    needed_for: &'static [&'static str],
    cost: &'static str,
}

const PYTHON: &str = "python3 -c 'import sys, venv, ensurepip; \
    sys.exit(\"older than 3.9\") if sys.version_info < (3, 9) else print(\"Python\", sys.version.split()[0])'";

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    Tool { program: "git", probe: "git --version", needed_for: &[""], cost: "no fix can be verified, and history is no evidence" },
    Tool { program: "python3", probe: PYTHON, needed_for: &[".py"], cost: "bugs in Python cannot be reproduced; it takes 3.9 or later, with venv" },
    Tool { program: "cargo", probe: "cargo --version", needed_for: &["Cargo.toml"], cost: "bugs in Rust cannot be reproduced" },
    Tool { program: "node", probe: "node --version", needed_for: &["package.json"], cost: "bugs in JavaScript and TypeScript cannot be reproduced" },
    Tool { program: "npm", probe: "npm --version", needed_for: &["package.json"], cost: "npm packages need a `setup` and a `test` in gainsay.toml" },
    Tool { program: "go", probe: "go version", needed_for: &["go.mod"], cost: "bugs in Go cannot be reproduced" },
    Tool { program: "javac", probe: "javac -version", needed_for: &[".java"], cost: "bugs in Java cannot be reproduced" },
    Tool { program: "mvn", probe: "mvn -B -q --version", needed_for: &["pom.xml"], cost: "Maven projects need a `setup`, a `build` and a `test` in gainsay.toml" },
    Tool { program: "cc", probe: "cc --version", needed_for: &[".c", "Cargo.toml"], cost: "bugs in C cannot be reproduced, and Rust cannot be linked" },
    Tool { program: "make", probe: "make --version", needed_for: &[".c"], cost: "C projects need a `build` and a `test` in gainsay.toml" },
    Tool { program: "z3", probe: "z3 --version", needed_for: &[], cost: "without it or cvc5, no contract is proved by a solver; `pip install z3-solver` provides it" },
    Tool { program: "cvc5", probe: "cvc5 --version", needed_for: &[], cost: "`--solver cvc5` cannot be used" },
];

pub(super) fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

pub(super) fn examine(files: &[String]) -> Vec<Item> {
    let enclosure = gainsay_sandbox::support().require().and_then(|()| Enclosure::new(Limits::default())).ok();
    std::thread::scope(|scope| {
        let probes: Vec<_> = TOOLS.iter().map(|tool| scope.spawn(|| tool.examine(files, enclosure.as_ref()))).collect();
        probes.into_iter().map(|probe| probe.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

impl Tool {
    fn examine(&self, files: &[String], enclosure: Option<&Enclosure>) -> Item {
        let is_needed = self.needed_for.iter().any(|ending| files.iter().any(|file| file.ends_with(ending)));
        let lacking = |why: String| {
            Item::new(self.program, if is_needed { State::Missing } else { State::Absent }, why, self.cost)
        };
        if !is_on_path(self.program) {
            return lacking("not on the PATH".to_owned());
        }
        let plain = Command::shell(self.probe).folder("/").timeout(Duration::from_secs(60));
        let enclose = |enclosure: &Enclosure| {
            plain.clone().enclosed(enclosure, Network::Private).env("HOME", enclosure.temporary())
        };
        match version(&enclosure.map_or_else(|| plain.clone(), enclose)) {
            Ok(version) => Item::new(self.program, State::Ok, version, ""),
            Err(why) if version(&plain).is_ok() => {
                lacking(format!("works only outside the sandbox ({why}); add its folder to `read` under [sandbox]"))
            }
            Err(why) => lacking(format!("does not work: {why}")),
        }
    }
}

fn version(probe: &Command) -> Result<String, String> {
    let finished = probe.run().map_err(|error| error.to_string())?;
    // Maven colours its output even in a pipe.
    let plain = |text: &str| anstream::adapter::strip_str(text).to_string();
    let text = plain(&finished.last_lines());
    match finished.succeeded() {
        true => Ok(plain(finished.stdout.lines().chain(finished.stderr.lines()).next().unwrap_or_default())),
        false => Err(text.lines().last().map_or_else(|| finished.ending.to_string(), str::to_owned)),
    }
}
