//! Measures how gainsay bears kills, full disks and a second run, and what its sandbox costs.
#![allow(clippy::print_stdout)]

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Parser;
use gainsay_sandbox::{Command, Enclosure, Limits, Network};
use xtask_safety::Trials;

#[derive(Parser)]
struct Cli {
    job: Job,
    #[arg(long, default_value_t = 100)]
    times: usize,
    /// Of the first trial; each further one adds 1
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value = "target/debug/gainsay")]
    gainsay: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Job {
    /// `kill -9` at random moments
    Kill,
    /// A disk that fills up at a random moment
    FullDisk,
    /// Two runs in one repository
    TwoRuns,
    /// The CPU time to run `true`: plainly, in the sandbox, and in bubblewrap if that is installed
    StartUp,
}

fn main() -> anyhow::Result<()> {
    let cli = Cli::parse();
    if cli.job == Job::StartUp {
        return start_up(cli.times);
    }
    let trials = Trials::new(&cli.gainsay).with_context(|| cli.gainsay.display().to_string())?;
    println!("an undisturbed run takes {:.1?}", trials.length);
    let (mut done, mut seed) = (0, cli.seed);
    while done < cli.times {
        let trial = match cli.job {
            Job::Kill => trials.kill(seed, cli.times - done).map(|kills| (kills, String::new())),
            Job::FullDisk => trials.fill_disk(seed).map(|said| (1, said)),
            _ => trials.run_twice(seed).map(|()| (1, String::new())),
        };
        let (count, said) = trial.with_context(|| format!("seed {seed}"))?;
        done += count;
        println!("seed {seed}: the same findings and files; {done} of {} {said}", cli.times);
        seed += 1;
    }
    Ok(())
}

fn start_up(times: usize) -> anyhow::Result<()> {
    let (enclosure, plain) = (Enclosure::new(Limits::default())?, Command::new("true"));
    let bubblewrap = "--unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /tmp true";
    let mut ways = vec![
        ("unconfined", plain.clone(), 0),
        ("sandbox", plain.enclosed(&enclosure, Network::Private), 0),
        ("bubblewrap", Command::new("bwrap").args(bubblewrap.split(' ')), 0),
    ];
    ways.retain(|(_, command, _)| !command.run().is_err_and(|error| error.is_missing_program()));
    // In turns, so that other load falls on all alike.
    for _ in 0..times {
        for (name, command, ticks) in &mut ways {
            let before = cpu_ticks()?;
            ensure!(command.run()?.succeeded(), "`true` failed: {name}");
            *ticks += cpu_ticks()? - before;
        }
    }
    for (name, _, ticks) in ways {
        println!("{name:11}{:.1} ms", ticks as f64 * 10.0 / times as f64);
    }
    Ok(())
}

/// Hundredths of a second that this process and its ended children have used.
fn cpu_ticks() -> anyhow::Result<u64> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
    Ok(fields.skip(11).take(4).map(str::parse::<u64>).sum::<Result<u64, _>>()?)
}
