//! Traces against one small model.

mod against_search;
mod cases;

use gainsay_tla_check::{Input, LoadOptions, Model};
use gainsay_tla_trace::{Error, Mapping, Options, Reader, Trace, Validator, Verdict};

const SPEC: &str = r#"---- MODULE Cell ----
EXTENDS Naturals
CONSTANT Clients
VARIABLES cell, copy, pc, ticks
Init == cell = 0 /\ copy = [c \in Clients |-> 0] /\ pc = [c \in Clients |-> "idle"] /\ ticks = 0
Read(c) == pc[c] = "idle" /\ copy' = [copy EXCEPT ![c] = cell] /\ pc' = [pc EXCEPT ![c] = "read"] /\ UNCHANGED <<cell, ticks>>
Write(c, n) == pc[c] = "read" /\ cell' = copy[c] + n /\ pc' = [pc EXCEPT ![c] = "idle"] /\ UNCHANGED <<copy, ticks>>
Tick == ticks' = ticks + 1 /\ UNCHANGED <<cell, copy, pc>>
Next == Tick \/ \E c \in Clients : Read(c) \/ \E n \in 1..2 : Write(c, n)
busy == {c \in Clients : pc[c] = "read"}
Small == cell < 2
Rises == [][cell' >= cell]_cell
===="#;

fn model() -> Model {
    let config = Input::text("Cell.cfg", "INIT Init NEXT Next CONSTANT Clients = {a, b}");
    Model::from_inputs(&Input::text("Cell.tla", SPEC), &config, &LoadOptions::default()).unwrap()
}

#[derive(Default)]
struct Setting {
    options: Options,
    properties: Vec<String>,
    mapping: Option<String>,
    is_unordered: bool,
}

/// The logs are called `1`, `2` and so on.
fn validate(model: &Model, logs: &[impl AsRef<str>], setting: &Setting) -> Result<Verdict, Error> {
    let mapping = setting.mapping.as_ref().map(|text| Mapping::parse("map", text)).transpose()?;
    let mut reader = Reader::new(model, mapping)?;
    let logs = (1..).zip(logs).map(|(name, text)| reader.read(&format!("{name}"), text.as_ref()));
    let trace = Trace::merge(logs.collect::<Result<_, _>>()?, setting.is_unordered)?;
    Validator::new(model, setting.options.clone())?.validate(&trace, &setting.properties)
}
