//! `gainsay tla step`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use gainsay_finding::Exit;
use gainsay_tla_check::{Error, Model, State, Step, Value};
use serde_json::{Value as Json, json};

use super::{Loading, differences, text};
use crate::output::Output;

const STEP_LIMIT: Duration = Duration::from_secs(60);
const MOST_LISTED: usize = 100;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  gainsay tla step Spec.tla --choices 1,3,2")]
pub(super) struct Arguments {
    spec: PathBuf,
    /// The configuration [default: SPEC with the extension .cfg]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    loading: Loading,
    /// The number of an initial state, then that of each step; without any, the initial states are listed
    #[arg(long, value_name = "N", value_delimiter = ',')]
    choices: Vec<usize>,
}

/// Where the choices lead.
#[derive(Default)]
struct Position {
    state: Option<State>,
    next: Vec<Step>,
    broken: Vec<String>,
    /// Each action that cannot be taken, with the condition that is false.
    disabled: Vec<(String, String)>,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> anyhow::Result<Exit> {
    let config = arguments.config.clone().unwrap_or_else(|| arguments.spec.with_extension("cfg"));
    let walked = Model::load(&arguments.spec, &config, &arguments.loading.options())
        .and_then(|model| Ok((walk(&model, &arguments.choices)?, model)));
    let (position, model) = match walked {
        Ok((position, model)) => (position?, model),
        Err(error) => return super::fail(&error, output),
    };
    output.result(&position.document(model.variables()), || position.text(model.variables()))?;
    Ok(if position.broken.is_empty() { Exit::Clean } else { Exit::Failed })
}

/// The outer error is the spec's, and the inner one a choice that does not exist.
fn walk(model: &Model, choices: &[usize]) -> Result<anyhow::Result<Position>, Error> {
    let mut stepper = model.stepper()?;
    stepper.set_time_limit(Some(STEP_LIMIT));
    let initial = stepper.initial_states()?.into_iter().map(|state| Step { state, actions: Vec::new(), alias: None });
    let mut position = Position { next: initial.collect(), ..Position::default() };
    for (place, choice) in (1..).zip(choices) {
        let count = position.next.len();
        let chosen = choice.checked_sub(1).and_then(|index| position.next.get(index)).map(|step| step.state.clone());
        match chosen.with_context(|| {
            format!("choice {place} is {choice}, and there are {count} to choose from, counted from 1")
        }) {
            Ok(state) => (position.next, position.state) = (stepper.successors(&state)?, Some(state)),
            Err(error) => return Ok(Err(error)),
        }
    }
    if let Some(state) = &position.state {
        for invariant in model.invariants() {
            if !stepper.holds(&invariant, state)? {
                position.broken.push(invariant);
            }
        }
        for action in model.actions() {
            if let Some(blocker) = stepper.why_not(state, &action.name, &[])? {
                let condition = blocker.text.split_whitespace().collect::<Vec<_>>().join(" ");
                position
                    .disabled
                    .push((action.name.clone(), format!("`{condition}` is false at {}", blocker.location)));
            }
        }
    }
    Ok(Ok(position))
}

impl Position {
    fn document(&self, variables: &[String]) -> Json {
        let values =
            |state: &State| Json::Object(variables.iter().cloned().zip(state.iter().map(Value::to_json)).collect());
        let choice = |(number, step): (usize, &Step)| {
            let actions: Vec<String> = step.actions.iter().map(ToString::to_string).collect();
            json!({"choice": number, "actions": actions, "state": values(&step.state)})
        };
        json!({
            "state": self.state.as_ref().map(values),
            "broken_invariants": self.broken,
            "choices": self.next.len(),
            "next": (1..).zip(&self.next).take(MOST_LISTED).map(choice).collect::<Json>(),
            "disabled": self.disabled.iter().map(|(action, why)| json!({"action": action, "why": why})).collect::<Json>(),
        })
    }

    fn text(&self, variables: &[String]) -> String {
        let values = |state: &State| -> Vec<String> {
            variables.iter().zip(state.iter()).map(|(name, value)| format!("{name} = {value}")).collect()
        };
        let mut lines = self.state.as_ref().map(values).unwrap_or_default();
        lines.extend(self.broken.iter().map(|name| format!("The invariant {name} is violated.")));
        lines.push(match (&self.state, self.next.len()) {
            (None, count) => format!("Initial states: {count}"),
            (Some(_), count) => format!("\nSteps from here: {count}"),
        });
        for (number, step) in (1..).zip(&self.next).take(MOST_LISTED) {
            let mut changes = Vec::new();
            match &self.state {
                None => changes = values(&step.state),
                Some(before) => (variables.iter().zip(before.iter()).zip(step.state.iter()))
                    .for_each(|((name, old), new)| differences::describe(name, old, new, &mut changes)),
            }
            let title = if self.state.is_some() { text::actions(&step.actions) } else { "Initial state".to_owned() };
            lines.push(format!("{number:>3}. {title}"));
            lines.extend(changes.iter().map(|change| format!("       {change}")));
        }
        lines.extend((self.next.len() > MOST_LISTED).then(|| format!("Only the first {MOST_LISTED} are listed.")));
        lines.extend(self.disabled.iter().map(|(action, why)| format!("Not {action}: {why}")));
        lines.join("\n")
    }
}
