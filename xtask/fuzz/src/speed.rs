//! Steps a second and memory, with a driver that does next to nothing. It reads `/proc`.

use std::fs::read_to_string;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::project::{Campaign, Project};

const SAMPLES: u32 = 10;
const TICKS_IN_A_SECOND: f64 = 100.0;

pub(crate) fn measure(project: &Project, duration: Duration) -> Result<()> {
    let child = project.fuzz().args(["--time", &format!("{}ms", duration.as_millis())]).spawn()?;
    let id = child.id();
    let campaign = std::thread::spawn(|| Campaign::of(child));
    let (mut memory, mut ticks) = (Vec::new(), 0);
    while !campaign.is_finished() {
        std::thread::sleep(Duration::from_millis(250));
        memory.extend(resident_kilobytes(id));
        ticks = ticks.max(ticks_with_descendants(id));
    }
    let end = campaign.join().ok().context("the campaign's reader panicked")??.end;
    let (steps, cpu) = (end.steps as f64, ticks as f64 / TICKS_IN_A_SECOND);
    println!("{} steps in {} runs reached {} abstract states", end.steps, end.runs, end.states);
    println!("{:.0} steps a second over {:.0} s", steps / end.seconds, end.seconds);
    println!("{:.0} steps for each of {cpu:.0} CPU seconds, of gainsay and the driver together", steps / cpu);
    let parts = memory.chunks(memory.len().div_ceil(SAMPLES as usize).max(1));
    let peaks: Vec<u64> = parts.filter_map(|part| Some(part.iter().max()? / 1024)).collect();
    println!("most resident MiB of gainsay, in each tenth of the time: {peaks:?}");
    Ok(())
}

fn resident_kilobytes(id: u32) -> Option<u64> {
    let status = read_to_string(format!("/proc/{id}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
}

fn ticks_with_descendants(id: u32) -> u64 {
    let stat = read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    // User and system time are the 12th and 13th fields after the name.
    let times = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(2);
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let children: String = threads.filter_map(|thread| read_to_string(thread.path().join("children")).ok()).collect();
    let children = children.split_whitespace().filter_map(|child| child.parse().ok());
    times.filter_map(|time| time.parse::<u64>().ok()).chain(children.map(ticks_with_descendants)).sum()
}
