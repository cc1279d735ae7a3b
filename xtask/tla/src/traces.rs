//! Processor time of `gainsay tla validate`, and of TLC with an equivalent trace spec, on fully observed traces.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use gainsay_tla_check::{LoadOptions, Model, Value};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde_json::{Value as Json, json};

use crate::speed::measure;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The lengths of the traces
    #[arg(default_values_t = [25_000, 50_000, 100_000, 200_000])]
    events: Vec<usize>,
    /// A program that passes its arguments to tlc2.TLC
    #[arg(long)]
    tlc: Option<PathBuf>,
    #[arg(long, default_value = "target/release/gainsay")]
    gainsay: PathBuf,
    /// Each figure is the median of so many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

/// A seeded random behaviour, with every argument and every variable on each line.
fn random_trace(model: &Model, events: usize) -> anyhow::Result<Vec<String>> {
    let (mut stepper, mut random) = (model.stepper()?, ChaCha8Rng::seed_from_u64(0));
    let (mut state, mut lines) = (stepper.initial_states()?.remove(0), Vec::new());
    while lines.len() < events {
        let step = stepper.successors(&state)?.choose(&mut random).context("the model is stuck")?.clone();
        let args: Json = step.actions[0].arguments.iter().flatten().map(Value::to_json).collect();
        let seen = Json::Object(model.variables().iter().cloned().zip(step.state.iter().map(Value::to_json)).collect());
        lines.push(format!("{}\n", json!({"action": step.actions[0].name, "args": args, "state": seen})));
        state = step.state;
    }
    Ok(lines)
}

/// Seconds and megabytes.
fn median(command: &mut Command, folder: &Path, runs: u8) -> anyhow::Result<(f64, u64)> {
    let mut all = (0..runs).map(|_| measure(command, folder)).collect::<anyhow::Result<Vec<_>>>()?;
    all.sort_by(|left, right| left.seconds.total_cmp(&right.seconds));
    Ok((all[all.len() / 2].seconds, all[all.len() / 2].megabytes))
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let (folder, spec) = (scratch.path(), Path::new(env!("CARGO_MANIFEST_DIR")).join("traces/Store.tla"));
    crate::copy_beside(&spec, folder)?;
    let model = Model::load(&spec, &spec.with_extension("cfg"), &LoadOptions::default())?;
    let lines = random_trace(&model, arguments.events.iter().copied().max().unwrap_or(0).max(20))?;
    let mut gainsay = Command::new(std::path::absolute(&arguments.gainsay)?);
    gainsay.args(["tla", "validate", "Store.tla", "trace.ndjson"]);
    let mut tlc = arguments.tlc.as_ref().map(std::path::absolute).transpose()?.map(Command::new);
    tlc.iter_mut().for_each(|tlc| _ = tlc.args(["-workers", "1", "-noGenerateSpecTE", "StoreTrace.tla"]));

    std::fs::write(folder.join("trace.ndjson"), [&lines[..10], &lines[11..20]].concat().concat())?;
    for command in tlc.iter_mut().chain([&mut gainsay]) {
        ensure!(measure(command, folder).is_err(), "{command:?} accepts a trace that lacks an event");
    }
    println!("| Events | gainsay, s | µs an event | MB | TLC, s | MB | Ratio |\n|--:|--:|--:|--:|--:|--:|--:|");
    for &events in &arguments.events {
        std::fs::write(folder.join("trace.ndjson"), lines[..events].concat())?;
        let (ours, memory) = median(&mut gainsay, folder, arguments.runs)?;
        let theirs = tlc.as_mut().map(|tlc| median(tlc, folder, arguments.runs)).transpose()?;
        let theirs = theirs.map_or("| |".into(), |(time, memory)| format!("{time:.1} | {memory} | {:.1}", time / ours));
        println!("| {events} | {ours:.2} | {:.1} | {memory} | {theirs} |", ours * 1e6 / events as f64);
    }
    Ok(())
}
