//! How soon each guidance finds seeded bugs.

use anyhow::{Context, Result};
use gainsay_repo::{digest, read_text};

use crate::project::{Campaign, Project, System, source};
use crate::{median, mutants};

const GUIDANCES: [&str; 2] = ["random", "model"];
/// Not one of the seeds that are measured.
const PILOT_SEED: u64 = 1000;
/// No guidance can act within this many runs, so a bug that they find tells nothing.
const BLIND_RUNS: u64 = 16;

fn list(system: &System) -> String {
    format!("xtask/fuzz/bugs/{}.txt", system.name)
}

/// Goes through the mutants in the order of their hashes. It keeps those that a pilot campaign of either guidance finds,
/// but not at once.
pub(crate) fn choose(project: &Project, system: &System, runs: u64, count: u64) -> Result<()> {
    let mut mutants: Vec<(String, usize)> = mutants::plant(project.root(), system)?.into_iter().zip(1..).collect();
    mutants.sort_by_key(|(name, _)| digest([name]));
    println!("{} mutants", mutants.len());
    let mut chosen = Vec::new();
    for (name, number) in mutants {
        let finds = |guidance, runs| -> Result<bool> {
            Ok(project.side_by_side(&[guidance], PILOT_SEED, runs, number)?.iter().any(Campaign::has_failed))
        };
        let fate = if finds("random", BLIND_RUNS)? {
            "found at once"
        } else if finds("random", runs)? || finds("model", runs)? {
            chosen.push(format!("{name}\n"));
            "chosen"
        } else {
            "not found"
        };
        println!("{fate}: {name}");
        if chosen.len() as u64 == count {
            break;
        }
    }
    chosen.sort();
    Ok(gainsay_repo::tree::write(&source(""), &list(system), chosen.concat().as_bytes())?)
}

pub(crate) fn measure(project: &Project, system: &System, runs: u64, seeds: u64) -> Result<()> {
    let mutants = mutants::plant(project.root(), system)?;
    println!("Of {GUIDANCES:?}; a campaign that finds nothing counts as endless.\n");
    println!("| Bug | Seeds that find it | Median runs | Median seconds |\n|---|---|---|---|");
    for name in read_text(&source(&list(system)))?.lines() {
        let number = 1 + mutants.iter().position(|known| known == name).with_context(|| format!("no mutant {name}"))?;
        let rounds = (1..=seeds).map(|seed| project.side_by_side(&GUIDANCES, seed, runs, number));
        let rounds: Vec<Vec<Campaign>> = rounds.collect::<Result<_>>()?;
        let campaigns = |which: usize| rounds.iter().map(move |round| &round[which]);
        let typical = |which: usize, cost: fn(&Campaign) -> f64| {
            median(campaigns(which).map(|each| if each.has_failed() { cost(each) } else { f64::INFINITY }))
        };
        let [random, model] = [0, 1].map(|which| {
            let found = campaigns(which).filter(|each| each.has_failed()).count();
            (found, typical(which, |each| each.end.runs as f64), typical(which, |each| each.end.seconds))
        });
        let name = name.replace('|', "\\|");
        println!(
            "| {name} | {}, {} | {:.0}, {:.0} | {:.1}, {:.1} |",
            random.0, model.0, random.1, model.1, random.2, model.2
        );
    }
    Ok(())
}
