//! Judges one run. The program only prints what it sees; it never says whether that is right.

use std::path::Path;

use gainsay_repo::read_text;
use gainsay_sandbox::{Ending, Finished};

use crate::stored::reproducer::Oracle;
use crate::text::{clipped, literal, words};

const SANITIZER_REPORTS: &[&str] = &["ERROR: AddressSanitizer", "ERROR: LeakSanitizer", ": runtime error: "];
/// A line with one of these fails on purpose.
const DELIBERATE: &[&str] = &["raise", "throw", "panic", "assert", "assert_eq", "assert_ne", "unimplemented"];
const LONGEST_OUTPUT: usize = 600;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Passes,
    Fails(String),
    /// Something went wrong, and not what the oracle names.
    Unfit(String),
}

/// `root` is the scratch copy, in which the run took place.
pub(super) fn judge(oracle: Oracle, expected: Option<&str>, run: &Finished, root: &Path) -> Outcome {
    let is_right = expected.is_none_or(|expected| tidied(expected) == tidied(&run.stdout));
    if run.succeeded() && is_right {
        return Outcome::Passes;
    }
    let seen = describe(expected, run, root);
    let timed_out = matches!(run.ending, Ending::TimedOut(_));
    let objection = match oracle {
        Oracle::Hang => (!timed_out).then_some("that is no hang"),
        _ if matches!(run.ending, Ending::OverLimit(_)) => Some("a limit of the sandbox is no failure of the project"),
        _ if timed_out => Some("for that, the oracle is \"hang\""),
        Oracle::Expected | Oracle::Reference => None,
        Oracle::Sanitizer => {
            (!SANITIZER_REPORTS.iter().any(|report| run.stderr.contains(report))).then_some("no sanitizer reports it")
        }
        Oracle::Crash => objection_to_crash(run, root),
    };
    match objection {
        Some(objection) => Outcome::Unfit(format!("{seen}\n({objection})")),
        None => Outcome::Fails(seen),
    }
}

/// Spaces at the ends of lines, and blank lines around the text, do not count.
fn tidied(text: &str) -> String {
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

fn describe(expected: Option<&str>, run: &Finished, root: &Path) -> String {
    let shown = |text: &str| literal(&clipped(&tidied(text), LONGEST_OUTPUT));
    let wanted = expected.map(|expected| format!(", where {} is expected", shown(expected))).unwrap_or_default();
    if run.succeeded() {
        return format!("it printed {}{wanted}", shown(&run.stdout));
    }
    let report = SANITIZER_REPORTS.iter().find_map(|report| run.stderr.find(report));
    let said = report.map_or_else(|| run.last_lines(), |at| clipped(&run.stderr[at..], LONGEST_OUTPUT));
    format!("it {}{wanted}\n{}", run.ending, said.replace(&format!("{}/", root.display()), "")).trim_end().to_owned()
}

/// A crash needs no citation, so it must be the project's own, and one that its author did not mean.
fn objection_to_crash(run: &Finished, root: &Path) -> Option<&'static str> {
    let is_rust_panic = run.stderr.contains(" panicked at ");
    match crash_site(&run.stderr, root) {
        Some((file, _)) if file.rsplit('/').next().is_some_and(|name| name.starts_with("reproducer.")) => {
            Some("that error comes from the reproducer itself; print the value, and use the oracle \"expected\"")
        }
        Some((file, line)) => {
            let text = read_text(&root.join(file)).unwrap_or_default();
            let line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
            words(line).any(|word| DELIBERATE.contains(&word)).then_some(
                "the project raises that error on purpose; use the oracle \"expected\", with a source that says that \
                 the input is valid",
            )
        }
        None if matches!(run.ending, Ending::Signalled(_)) || is_rust_panic => None,
        None => Some("that is no crash"),
    }
}

/// The innermost frame of a stack trace that is in the project or the reproducer.
fn crash_site(trace: &str, root: &Path) -> Option<(String, usize)> {
    let number = |text: &str| text.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok();
    let prefix = format!("{}/", root.display());
    let is_foreign = |file: &str| file.contains("node_modules/");
    // Python lists the innermost frame last.
    let python = trace.lines().rev().find_map(|line| {
        let (file, rest) = line.trim().strip_prefix("File \"")?.split_once("\", line ")?;
        Some((file.strip_prefix(&prefix).or(file.contains("reproducer.").then_some(file))?.to_owned(), number(rest)?))
    });
    let frame = |line: &str| {
        let line = line.trim();
        // Java names a file without its folder.
        let java = line.strip_prefix("at ").filter(|rest| rest.contains(".java:") && !rest.starts_with("java."));
        let place = match java {
            Some(rest) => rest.rsplit_once('(')?.1,
            None => {
                line.split_once(&prefix).or(line.split_once(" panicked at ").filter(|(_, at)| !at.starts_with('/')))?.1
            }
        };
        let (file, rest) = place.split_once(':').filter(|(file, _)| !is_foreign(file))?;
        let full = || gainsay_repo::tree::list(root).ok()?.into_iter().find(|path| path.ends_with(&format!("/{file}")));
        Some((java.and_then(|_| full()).unwrap_or_else(|| file.to_owned()), number(rest)?))
    };
    python.or_else(|| trace.lines().find_map(frame))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unintended_error_of_the_project_is_a_crash() {
        let root = tempfile::tempdir().unwrap();
        gainsay_repo::tree::write(root.path(), "src/a.x", b"x = y[0]\nraise Bad()\n").unwrap();
        for (trace, is_crash) in [
            ("  File \"@/reproducer.py\", line 1\n  File \"@/src/a.x\", line 1, in f\nIndexError", true),
            ("  File \"@/src/a.x\", line 1, in f\n  File \"/lib/json.py\", line 2, in g\nValueError", true),
            ("  File \"@/src/a.x\", line 2, in f\nBad", false),
            ("  File \"@/.gainsay/reproducer/reproducer.py\", line 1, in <module>\nAssertionError", false),
            ("TypeError\n    at f (@/src/a.x:1:3)\n    at @/reproducer.js:1:1", true),
            ("Error\n    at f (@/src/a.x:2:3)", false),
            ("thread 'main' panicked at @/src/a.x:1:5:", true),
            ("thread 'main' panicked at /rustc/library/core/src/str.rs:1:5:", true),
            ("thread 'main' panicked at reproducer.rs:1:5:", false),
            ("Exception in thread \"main\"\n\tat Reproducer.main(reproducer.java:3)", false),
            ("wrong value", false),
        ] {
            let stderr = trace.replace('@', &root.path().to_string_lossy());
            let run = Finished { ending: Ending::Exited(1), stdout: String::new(), stderr };
            assert_eq!(matches!(judge(Oracle::Crash, None, &run, root.path()), Outcome::Fails(_)), is_crash, "{trace}");
        }
    }
}
