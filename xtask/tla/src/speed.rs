//! Processor time and peak memory of gainsay and TLC on the same models, one worker each.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use wait4::Wait4;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Each as SPEC.tla,CONFIG.cfg or, to cut it off at a depth and drop its VIEW, as SPEC.tla,CONFIG.cfg,DEPTH
    #[arg(required = true)]
    models: Vec<String>,
    /// A program that passes its arguments to tlc2.TLC
    #[arg(long)]
    tlc: PathBuf,
    #[arg(long, default_value = "target/release/gainsay")]
    gainsay: PathBuf,
    #[arg(long = "library", value_name = "DIR")]
    libraries: Vec<PathBuf>,
}

pub(crate) struct Measurement {
    pub(crate) seconds: f64,
    pub(crate) megabytes: u64,
    output: String,
}

pub(crate) fn measure(command: &mut Command, folder: &Path) -> anyhow::Result<Measurement> {
    let log = folder.join("output.log");
    let mut child = command.current_dir(folder).stdin(Stdio::null()).stdout(std::fs::File::create(&log)?).spawn()?;
    let (usage, output) = (child.wait4()?, std::fs::read_to_string(log)?);
    ensure!(usage.status.success(), "{command:?} did not pass:\n{output}");
    Ok(Measurement {
        seconds: (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        megabytes: usage.rusage.maxrss >> 20,
        output,
    })
}

/// Writes `Bounded.tla` and `Bounded.cfg` into `folder`.
fn bound(folder: &Path, module: &str, config: &str, depth: Option<&str>) -> anyhow::Result<()> {
    let mut config = std::fs::read_to_string(folder.join(config))?;
    let mut text = format!("---- MODULE Bounded ----\nEXTENDS {module}");
    if let Some(depth) = depth {
        text += &format!(", TLC\nWithinBound == TLCGet(\"level\") <= {depth}");
        let kept: Vec<_> = config.lines().filter(|line| !line.trim_start().starts_with("VIEW")).collect();
        config = kept.join("\n") + "\nCONSTRAINT WithinBound\n";
    }
    std::fs::write(folder.join("Bounded.tla"), text + "\n====\n")?;
    Ok(std::fs::write(folder.join("Bounded.cfg"), config)?)
}

pub(crate) fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let mut ratios = Vec::new();
    println!("| Model | States | TLC, s | gainsay, s | Ratio | gainsay, MB |\n|---|--:|--:|--:|--:|--:|");
    for model in &arguments.models {
        let mut parts = model.split(',');
        let (spec, config) = parts.next().map(Path::new).zip(parts.next()).context("expected SPEC.tla,CONFIG.cfg")?;
        let (scratch, module) = (tempfile::tempdir()?, spec.file_stem().unwrap_or_default().to_string_lossy());
        crate::copy_beside(spec, scratch.path())?;
        bound(scratch.path(), &module, config, parts.next())?;

        let mut gainsay = Command::new(std::path::absolute(&arguments.gainsay)?);
        gainsay.args(["tla", "check", "Bounded.tla", "--workers", "1", "--json"]);
        for library in &arguments.libraries {
            gainsay.arg("--library").arg(std::path::absolute(library)?);
        }
        let ours = measure(&mut gainsay, scratch.path())?;
        let mut tlc = Command::new(std::path::absolute(&arguments.tlc)?);
        let theirs = measure(
            tlc.args(["-workers", "1", "-lncheck", "final", "-noGenerateSpecTE", "Bounded.tla"]),
            scratch.path(),
        )?;

        let states = serde_json::from_str::<serde_json::Value>(&ours.output)?["distinct_states"].take();
        ensure!(
            theirs.output.contains(&format!(" {states} distinct states found, 0 ")),
            "{model}: TLC finds other than {states} states"
        );
        let ratio = theirs.seconds / ours.seconds;
        println!(
            "| {} | {states} | {:.1} | {:.2} | {ratio:.1} | {} |",
            spec.display(),
            theirs.seconds,
            ours.seconds,
            ours.megabytes
        );
        ratios.push(ratio);
    }
    println!("geometric mean: {:.1}", (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp());
    Ok(())
}
