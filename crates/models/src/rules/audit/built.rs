//! The audit of code in any language but Python. It takes one build, unless some mutant does not compile.

use std::collections::VecDeque;

use gainsay_driver::{Launch, Run};
use gainsay_repo::{Changes, digest, read_text};
use gainsay_target::{Error as TargetError, Target};

use super::switches::{Change, SwitchedFile};
use super::{
    Doubts, MOST_MUTANTS, RUNS_FOR_EACH_MUTANT, nearness, refuse_imitation, require_trapped, runs_into_trap,
    runs_reporting,
};
use crate::error::{Error, Result, refuse};
use crate::model::Model;

/// How often the mutants are halved in search of some that compile.
const MOST_RETRIES: usize = 8;
const ENTRY: &str = "ENTRY";

/// A change to the file of this index, and the name of its switch.
#[derive(Clone)]
struct Switch {
    name: String,
    file: usize,
    change: Change,
}

pub(super) struct BuiltCode<'a> {
    model: &'a Model,
    runs: &'a [Run],
    files: Vec<(&'a str, SwitchedFile)>,
    /// Depends on the source, so that no driver can be written to look for a switch by name.
    prefix: String,
}

impl<'a> BuiltCode<'a> {
    pub(super) fn read(target: &Target, model: &'a Model, runs: &'a [Run]) -> Result<Self> {
        let mut files = Vec::new();
        for path in super::files_of(model) {
            files.extend(SwitchedFile::parse(path, read_text(&target.root().join(path))?).map(|file| (path, file)));
        }
        let prefix = format!("S{}_", &digest(files.iter().map(|(_, file)| file.text()))[..12]).to_uppercase();
        Ok(Self { model, runs, files, prefix })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub(super) fn has_covered_file(&self) -> bool {
        self.files.iter().any(|(path, _)| self.is_covered(path))
    }

    fn is_covered(&self, path: &str) -> bool {
        self.model.manifest.covers.iter().any(|file| file == path)
    }

    /// A broken file would show only that the build reads the copy. A trap shows that the driver runs it.
    pub(super) fn require_entered(&self, target: &mut Target) -> Result<()> {
        self.with(target, &self.entry_traps(), |launch| self.enter(launch))?.map_err(unbuildable)
    }

    pub(super) fn audit(&self, target: &mut Target, doubts: &mut Doubts, must_enter: bool) -> Result<()> {
        let traps = [self.entry_traps(), self.cited_traps()?].concat();
        let mutants = self.mutants();
        let spring_traps = |launch: &Launch| -> Result<()> {
            if must_enter {
                self.enter(launch)?;
            }
            self.reach_cited_lines(launch)
        };
        let mut try_mutants = |launch: &Launch, mutants: &[Switch]| {
            mutants.iter().any(|mutant| doubts.weigh(&self.turning_on(launch, &mutant.name)))
        };
        let all_at_once = self.with(target, &[traps.as_slice(), &mutants].concat(), |launch| {
            spring_traps(launch).map(|()| try_mutants(launch, &mutants))
        })?;
        if all_at_once.is_ok() {
            return Ok(());
        }

        self.with(target, &traps, spring_traps)?.map_err(unbuildable)?;
        let mut batches = VecDeque::from_iter(halves(&mutants));
        for _ in 0..MOST_RETRIES {
            let Some(batch) = batches.pop_front() else { break };
            match self.with(target, batch, |launch| Ok(try_mutants(launch, batch)))? {
                Ok(true) => break,
                Ok(false) => {}
                Err(_) => batches.extend(halves(batch)),
            }
        }
        Ok(())
    }

    fn enter(&self, launch: &Launch) -> Result<()> {
        let runs = &self.runs[..self.runs.len().min(RUNS_FOR_EACH_MUTANT)];
        if runs_into_trap(&self.turning_on(launch, ENTRY), runs) {
            return Ok(());
        }
        refuse_imitation(&format!("it runs no function of {}", self.model.manifest.covers.join(", ")))
    }

    fn reach_cited_lines(&self, launch: &Launch) -> Result<()> {
        for (index, (action, source)) in self.model.sources.actions.iter().enumerate() {
            let reporting = runs_reporting(self.runs, action);
            if !reporting.is_empty() && self.files.iter().any(|(path, _)| *path == source.place.file) {
                require_trapped(
                    action,
                    source,
                    runs_into_trap(&self.turning_on(launch, &format!("T{index}")), &reporting),
                )?;
            }
        }
        Ok(())
    }

    fn entry_traps(&self) -> Vec<Switch> {
        let covered = self.files.iter().enumerate().filter(|(_, (path, _))| self.is_covered(path));
        let traps =
            covered.flat_map(|(file, (_, source))| source.entry_traps().into_iter().map(move |change| (file, change)));
        traps.map(|(file, change)| Switch { name: ENTRY.to_owned(), file, change }).collect()
    }

    fn cited_traps(&self) -> Result<Vec<Switch>> {
        let mut traps = Vec::new();
        for (index, (action, source)) in self.model.sources.actions.iter().enumerate() {
            let Some(file) = self.files.iter().position(|(path, _)| *path == source.place.file) else { continue };
            match self.files[file].1.trap_at(source.place.line) {
                Some(change) => traps.push(Switch { name: format!("T{index}"), file, change }),
                None if runs_reporting(self.runs, action).is_empty() => {}
                None => refuse!("the action {action} cites {}, which is no statement of a function", source.place),
            }
        }
        Ok(traps)
    }

    /// The nearest to a cited line first.
    fn mutants(&self) -> Vec<Switch> {
        let mut mutants = Vec::new();
        for (file, (path, source)) in self.files.iter().enumerate() {
            let nearness = nearness(self.model, path, source.text());
            mutants.extend(source.mutants().into_iter().map(|change| (nearness(change.line), file, change)));
        }
        mutants.sort_by_key(|(nearness, ..)| *nearness);
        let numbered = mutants.into_iter().take(MOST_MUTANTS).enumerate();
        numbered.map(|(index, (_, file, change))| Switch { name: format!("M{index}"), file, change }).collect()
    }

    fn turning_on(&self, launch: &Launch, switch: &str) -> Launch {
        Launch { command: launch.command.clone().env(format!("{}{switch}", self.prefix), "1"), ..launch.clone() }
    }

    /// Runs `work` on a build with these switches. The inner error is that of a build that failed.
    fn with<T>(
        &self,
        target: &mut Target,
        switches: &[Switch],
        work: impl FnOnce(&Launch) -> Result<T>,
    ) -> Result<Result<T, TargetError>> {
        let names: Vec<String> = switches.iter().map(|switch| format!("{}{}", self.prefix, switch.name)).collect();
        let mut changes = Changes::default();
        for (index, (path, file)) in self.files.iter().enumerate() {
            let own = switches.iter().zip(&names).filter(|(switch, _)| switch.file == index);
            changes = changes.with(path, file.with(own.map(|(switch, name)| (&switch.change, name.as_str()))));
        }
        let outcome = target.with(&changes, |target| {
            let launch = self.model.launch(target)?;
            self.require_unaffected(&launch)?;
            work(&launch)
        });
        match outcome {
            Err(failed @ TargetError::Failed { .. }) | Ok(Err(Error::Target(failed @ TargetError::Failed { .. }))) => {
                Ok(Err(failed))
            }
            outcome => Ok(Ok(outcome??)),
        }
    }

    /// A driver that merely noticed the new text could pass for one that reports what the code does.
    fn require_unaffected(&self, launch: &Launch) -> Result<()> {
        let mut driver = launch.start()?;
        if let Err(error) = self.runs.iter().take(RUNS_FOR_EACH_MUTANT).try_for_each(|run| driver.confirm(run)) {
            refuse!(
                "the driver reacts to a change in the target that does nothing, so what it reports is not the code's doing: {error}"
            );
        }
        Ok(())
    }
}

fn halves(batch: &[Switch]) -> impl Iterator<Item = &[Switch]> {
    batch.chunks(batch.len().div_ceil(2).max(1)).filter(move |half| half.len() < batch.len())
}

fn unbuildable(failed: TargetError) -> Error {
    Error::Refused(format!(
        "the driver cannot be audited, since the code does not build with gainsay's traps in it: {failed}"
    ))
}
