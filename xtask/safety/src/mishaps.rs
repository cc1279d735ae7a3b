//! What can happen to a run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use gainsay_repo::{STORED_FOLDER, read_text, tree};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::Project;

/// Moves the project to a small disk of its own, fills that during a run, frees it, and runs again.
const FULL_DISK: &str = r#"set -e
outer=$1 delay=$2; shift 2
cp -a "$outer/disk" "$outer/seed"; mount -t tmpfs -o size=32m disk "$outer/disk"; cp -a "$outer/seed/." "$outer/disk"
cd "$outer/disk/project"
"$@" >"$outer/first" 2>&1 & run=$!
sleep "$delay"
while kill -0 $run 2>/dev/null; do cat /dev/zero >>../filler 2>/dev/null || sleep 0.01; done
wait $run && status=0 || status=$?
echo $status >"$outer/status"; rm -f ../filler
"$@" && status=0 || status=$?
cp -a gainsay "$outer/seed/project"; exit $status"#;

#[derive(Debug, PartialEq)]
struct Outcome {
    findings: Value,
    stored: BTreeMap<String, String>,
}

impl Outcome {
    fn of(run: &Output, root: &Path) -> anyhow::Result<Self> {
        let said = || format!("{}{}", String::from_utf8_lossy(&run.stderr), String::from_utf8_lossy(&run.stdout));
        ensure!(run.status.code() == Some(1), "the run ended with {}:\n{}", run.status, said());
        let mut document: Value = serde_json::from_slice(&run.stdout).with_context(said)?;
        ensure!(document["tasks"] == Value::Array(Vec::new()), "tasks are left:\n{}", said());
        let folder = root.join(STORED_FOLDER);
        let stored =
            tree::list_all(&folder)?.into_iter().map(|path| Ok((path.clone(), read_text(&folder.join(path))?)));
        Ok(Self { findings: document["findings"].take(), stored: stored.collect::<anyhow::Result<_>>()? })
    }
}

pub struct Trials {
    program: PathBuf,
    undisturbed: Outcome,
    pub length: Duration,
}

impl Trials {
    /// Makes the undisturbed run.
    pub fn new(program: &Path) -> anyhow::Result<Self> {
        let (program, project, started) = (program.canonicalize()?, Project::new()?, Instant::now());
        let undisturbed = Outcome::of(&project.whole_run(Command::new(&program)).output()?, &project.root)?;
        ensure!(undisturbed.findings[0]["status"] == "reproduced", "the undisturbed run gave {}", undisturbed.findings);
        Ok(Self { program, undisturbed, length: started.elapsed() })
    }

    /// Kills run after run of one project, each at a random moment, until one ends by itself or `most` are killed.
    /// Returns how many were.
    pub fn kill(&self, seed: u64, most: usize) -> anyhow::Result<usize> {
        let (project, mut random, mut kills) = (Project::new()?, ChaCha8Rng::seed_from_u64(seed), 0);
        loop {
            let mut run = project.whole_run(Command::new(&self.program));
            if kills == most {
                self.require_same(&run.output()?, &project.root)?;
                return Ok(kills);
            }
            let mut child = run.spawn()?;
            let moment = Instant::now() + self.length.mul_f64(random.random_range(0.0..0.6));
            while Instant::now() < moment && child.try_wait()?.is_none() {
                std::thread::sleep(Duration::from_millis(1));
            }
            child.kill()?;
            let ended = child.wait_with_output()?;
            if ended.status.code().is_some() {
                self.require_same(&ended, &project.root)?;
                return Ok(kills);
            }
            kills += 1;
            require_no_survivor(&project)?;
        }
    }

    /// Returns the exit status and last words of the run that met the full disk.
    pub fn fill_disk(&self, seed: u64) -> anyhow::Result<String> {
        let project = Project::new()?;
        let delay = self.length.mul_f64(ChaCha8Rng::seed_from_u64(seed).random_range(0.0..0.9)).as_secs_f64();
        let (mut command, outer) = (Command::new("unshare"), project.outer.path());
        command.args(["--map-root-user", "--mount", "sh", "-c", FULL_DISK, "sh"]).arg(outer).arg(delay.to_string());
        command.arg(&self.program);
        let second = project.whole_run(command).output()?;
        let [status, first] = ["status", "first"].map(|name| read_text(&outer.join(name)).unwrap_or_default());
        self.require_same(&second, &outer.join("seed/project")).with_context(|| format!("after this:\n{first}"))?;
        ensure!(["1", "2", "3"].contains(&status.trim()), "on a full disk, the run exited with {status}{first}");
        let cause = first.lines().find(|line| line.starts_with("error")).unwrap_or_default();
        Ok(format!("exit {} {cause}", status.trim()))
    }

    /// Starts two runs in one project, the second after a random part of the first. One that finds every task held by
    /// the other may end early, but never with a pass or an error.
    pub fn run_twice(&self, seed: u64) -> anyhow::Result<()> {
        let project = Project::new()?;
        let run = || project.whole_run(Command::new(&self.program));
        let first = run().spawn()?;
        std::thread::sleep(self.length.mul_f64(ChaCha8Rng::seed_from_u64(seed).random_range(0.0..0.7_f64).powi(2)));
        let both = std::thread::scope(|scope| {
            let first = scope.spawn(|| first.wait_with_output());
            [run().output(), first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))]
        });
        for ended in both {
            let ended = ended?;
            let said = String::from_utf8_lossy(&ended.stderr);
            ensure!(matches!(ended.status.code(), Some(1 | 3)), "a run ended with {}:\n{said}", ended.status);
        }
        self.require_same(&run().output()?, &project.root)
    }

    fn require_same(&self, run: &Output, root: &Path) -> anyhow::Result<()> {
        let (found, expected) = (Outcome::of(run, root)?, &self.undisturbed);
        ensure!(
            found.findings == expected.findings,
            "the findings are {:#}, not {:#}",
            found.findings,
            expected.findings
        );
        for path in found.stored.keys().chain(expected.stored.keys()) {
            let [found, expected] = [&found, expected].map(|outcome| outcome.stored.get(path));
            ensure!(found == expected, "{path} is {found:?}, not {expected:?}");
        }
        Ok(())
    }
}

/// All that a run starts has the project's folder in its environment.
fn require_no_survivor(project: &Project) -> anyhow::Result<()> {
    let (mark, started) = (project.outer.path().to_string_lossy(), Instant::now());
    let has_mark = |entry: &std::fs::DirEntry| {
        std::fs::read(entry.path().join("environ")).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(&*mark))
    };
    while let Some(survivor) = std::fs::read_dir("/proc").into_iter().flatten().flatten().find(has_mark) {
        let line = read_text(&survivor.path().join("cmdline")).unwrap_or_default();
        ensure!(started.elapsed() < Duration::from_secs(30), "`{line}` outlived the run");
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(())
}
