//! `gainsay run --estimate`.

use std::collections::BTreeMap;

use gainsay_agents::{Estimate, Tokens};
use gainsay_finding::Exit;
use gainsay_tasks::{Queue, Standing, Usage};
use serde_json::json;

use super::rounds::Run;

pub(super) fn print(run: &Run) -> anyhow::Result<Exit> {
    let queue = Queue::open(run.repository)?;
    let results = run.survey(&queue)?;
    let mut past: BTreeMap<String, Vec<Usage>> = BTreeMap::new();
    for entry in queue.entries()?.into_iter().filter(|entry| entry.standing == Standing::Accepted) {
        past.entry(entry.task.kind).or_default().extend(Some(entry.effort.usage).filter(|usage| !usage.estimated));
    }
    past.values_mut().for_each(|usages| usages.sort_by_key(Usage::tokens));
    let (mut kinds, mut total) = (BTreeMap::<String, Estimate>::new(), Estimate::default());
    for waiting in &results.tasks {
        let task = queue.entry(&waiting.id)?.task;
        let estimate =
            Estimate::of(&task, run.backends.for_kind(&task.kind), past.get(&task.kind).map_or(&[], Vec::as_slice));
        total.add(&estimate);
        kinds.entry(task.kind).or_default().add(&estimate);
    }
    let budget = run.budget;
    let limits = json!({"usd": budget.usd, "tokens": budget.tokens, "seconds": budget.time.as_secs()});
    run.output.result(&json!({"kinds": kinds, "total": total, "budget": limits}), || text(run, &kinds, &total))?;
    Ok(Exit::Clean)
}

fn text(run: &Run, kinds: &BTreeMap<String, Estimate>, total: &Estimate) -> String {
    if kinds.is_empty() {
        return "No task waits, so a run would spend nothing.".to_owned();
    }
    let row = |(kind, Estimate { tasks, tokens, usd }): (&str, &Estimate)| {
        let tokens = format!("{} to {}", Tokens(tokens[0]), Tokens(tokens[1]));
        format!("{kind:10} {tasks:6}  {tokens:16}  ${:.2} to ${:.2}\n", usd[0], usd[1])
    };
    let rows: String =
        kinds.iter().map(|(kind, estimate)| (kind.as_str(), estimate)).chain([("total", total)]).map(row).collect();
    let mut notes: Vec<String> = run.backends.all().filter_map(|backend| backend.caveat()).collect();
    if run.backends.all().next().is_none() {
        notes.push("no --agent or --model is named, so the dollars are those of a dear model".to_owned());
    }
    let notes: String = notes.iter().map(|note| format!("Note: {note}.\n")).collect();
    format!(
        "kind        tasks  tokens            cost\n{rows}\nThese are the tasks that wait now; answers can lead to more. \
         A run stops at {}.\n{notes}",
        run.budget
    )
}
