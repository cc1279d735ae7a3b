//! Indexes a folder with gainsay and with codegraph, and compares time and memory. Build with `--release`.
//!
//! Needs GNU `time`. codegraph leaves its database in `FOLDER/.codegraph`, so use a folder that has none.

#![expect(clippy::print_stdout, reason = "printing measurements is this program's job")]

use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, bail, ensure};
use gainsay_index::calls::{CallGraph, FunctionKind};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const MOST_MEGABYTES: f64 = 1000.0;

struct Cost {
    wall: f64,
    cpu: f64,
    megabytes: f64,
}

fn main() -> anyhow::Result<()> {
    let arguments = std::env::args().skip(1).collect::<Vec<_>>();
    match &arguments[..] {
        [mode, folder] if mode == "once" => once(Path::new(folder)),
        [mode, folder, codegraph] if mode == "compare" => compare(folder, codegraph),
        _ => bail!("usage: xtask-calls compare FOLDER CODEGRAPH_PROGRAM | once FOLDER"),
    }
}

/// Builds the graph and writes all of it out, as codegraph stores its own. The counts go to standard error.
fn once(folder: &Path) -> anyhow::Result<()> {
    let graph = CallGraph::build(folder);
    let id = |function: usize| &graph.functions[function].id;
    let calls = graph.calls.iter().map(|call| (id(call.from), id(call.to), call.line, call.resolution));
    let unresolved = graph.unresolved.iter().map(|call| (id(call.from), &call.name, call.line, call.is_external));
    let document = (&graph.functions, calls.collect::<Vec<_>>(), unresolved.collect::<Vec<_>>(), &graph.unread);
    let mut output = BufWriter::new(std::io::stdout().lock());
    serde_json::to_writer(&mut output, &document)?;
    output.flush()?;
    let files = graph.functions.iter().filter(|function| function.kind == FunctionKind::TopLevel);
    let (files, lines) = files.fold((0, 0), |(files, lines), file| (files + 1, lines + file.end_line));
    let (functions, calls) = (graph.functions.len() - files, graph.calls.len());
    Ok(writeln!(std::io::stderr(), "{files} files, {lines} lines, {functions} functions, {calls} calls")?)
}

fn compare(folder: &str, codegraph: &str) -> anyhow::Result<()> {
    ensure!(!Path::new(folder).join(".codegraph").exists(), "remove {folder}/.codegraph first");
    let own = measure("gainsay", &[&std::env::current_exe()?.to_string_lossy(), "once", folder])?;
    let peer = measure("codegraph", &[codegraph, "init", "--yes", folder])?;
    println!("codegraph takes {:.1} times the time, and {:.1} times the CPU", peer.wall / own.wall, peer.cpu / own.cpu);
    ensure!(own.cpu < peer.cpu && own.megabytes < MOST_MEGABYTES, "slower than codegraph, or over 1 GB");
    Ok(())
}

fn measure(name: &str, command: &[&str]) -> anyhow::Result<Cost> {
    let mut time = Command::new("time");
    time.args(["-f", "\n%e %U %S %M"])
        .args(command)
        .env("DO_NOT_TRACK", "1")
        .stdin(Stdio::null())
        .stdout(Stdio::null());
    let output = time.output().context("cannot run GNU time")?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed: {report}");
    let (said, figures) = report.trim_end().rsplit_once('\n').unwrap_or_default();
    let figures = figures.split(' ').map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    let [wall, user, system, kilobytes] = figures[..] else { bail!("GNU time printed {report}") };
    let cost = Cost { wall, cpu: user + system, megabytes: kilobytes / 1024.0 };
    println!("{name}: {wall:.1} s, {:.1} s of CPU, {:.0} MB  {}", cost.cpu, cost.megabytes, said.trim());
    Ok(cost)
}
