//! Measures how gainsay bears kills, full disks and a second run, and what its sandbox costs.
#![allow(clippy::print_stdout)]

use std::path::PathBuf;
use std::time::{Duration, Instant};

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
    /// The time to run `true`: plainly, in the sandbox, and in bubblewrap if that is installed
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
        ("unconfined", plain.clone(), Vec::new()),
        ("sandbox", plain.enclosed(&enclosure, Network::Private), Vec::new()),
        ("bubblewrap", Command::new("bwrap").args(bubblewrap.split(' ')), Vec::new()),
    ];
    ways.retain(|(_, command, _)| !command.run().is_err_and(|error| error.is_missing_program()));
    // In turns, so that other load falls on all alike.
    for _ in 0..times {
        for (name, command, lengths) in &mut ways {
            let started = Instant::now();
            ensure!(command.run()?.succeeded(), "`true` failed: {name}");
            lengths.push(started.elapsed());
        }
    }
    for (name, _, mut lengths) in ways {
        lengths.sort();
        let at = |index: usize| lengths.get(index).copied().unwrap_or(Duration::ZERO);
        println!("{name:11} least {:.1?}, median {:.1?}", at(0), at(times / 2));
    }
    Ok(())
}
