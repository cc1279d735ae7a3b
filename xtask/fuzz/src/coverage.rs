//! How many abstract states each guidance reaches.

use anyhow::{Result, ensure};

use crate::median;
use crate::project::{Campaign, Point, Project};

/// The first guidance is the one that the others are compared with.
pub(crate) fn measure(project: &Project, runs: u64, seeds: u64, guidances: &[&str]) -> Result<()> {
    let mut rounds = Vec::new();
    for seed in 1..=seeds {
        let round = project.side_by_side(guidances, seed, runs, 0)?;
        ensure!(!round.iter().any(Campaign::has_failed), "a run fails with seed {seed}");
        let ends = round.iter().map(|Campaign { end, .. }| format!("{} in {:.1} s", end.states, end.seconds));
        println!("seed {seed}: {}", ends.collect::<Vec<_>>().join(", "));
        rounds.push(round);
    }
    println!(
        "\n| At | Guidance | Median states | Against {}: median (least to most) |\n|---|---|---|---|",
        guidances[0]
    );
    for limit in [runs / 4, runs / 2, runs] {
        print_rows(&format!("{limit} runs"), &rounds, guidances, |_, point| point.runs <= limit);
    }
    let is_while_all_run =
        |round: &[Campaign], point: &Point| round.iter().all(|each| point.seconds <= each.end.seconds);
    print_rows("equal time", &rounds, guidances, is_while_all_run);
    Ok(())
}

fn print_rows(at: &str, rounds: &[Vec<Campaign>], guidances: &[&str], counts: impl Fn(&[Campaign], &Point) -> bool) {
    let states = |round: &[Campaign], which: usize| {
        round[which].curve.iter().rfind(|point| counts(round, point)).map_or(0.0, |point| point.states as f64)
    };
    for (which, guidance) in guidances.iter().enumerate() {
        let ratios = || rounds.iter().map(|round| states(round, which) / states(round, 0));
        println!(
            "| {at} | {guidance} | {:.0} | {:.2} ({:.2} to {:.2}) |",
            median(rounds.iter().map(|round| states(round, which))),
            median(ratios()),
            ratios().fold(f64::MAX, f64::min),
            ratios().fold(0.0, f64::max),
        );
    }
}
