//! The schemas of the answers that are one JSON document.

use serde_json::{Map, Value as Json, json};

fn object(required: &[&str], optional: &[&str], lists: &[(&str, Json)]) -> Json {
    let texts = required.iter().chain(optional).map(|name| ((*name).to_owned(), json!({"type": "string"})));
    let lists = lists.iter().map(|(name, item)| ((*name).to_owned(), json!({"type": "array", "items": item})));
    json!({"type": "object", "properties": texts.chain(lists).collect::<Map<_, _>>(), "required": required})
}

fn document(function: Json) -> Json {
    json!({"type": "object", "properties": {"functions": {"type": "array", "items": function}}, "required": ["functions"]})
}

pub(super) fn contracts() -> Json {
    let clause = || object(&["says"], &["quote", "formula"], &[]);
    let caller = object(&["caller"], &["clash"], &[("gives", clause()), ("expects", clause())]);
    document(object(&["label"], &[], &[("requires", clause()), ("ensures", clause()), ("callers", caller)]))
}

pub(super) fn reasoning() -> Json {
    let failure = object(&["at", "input", "why"], &["breaks"], &[]);
    let invariant = json!({
        "type": "object", "properties": {"loop": {"type": "integer"}, "formula": {"type": "string"}},
        "required": ["loop", "formula"],
    });
    let lists = [("argument", json!({"type": "string"})), ("fails", failure), ("invariants", invariant)];
    document(object(&["label"], &["undecided"], &lists))
}

pub(super) fn review() -> Json {
    document(object(&["label"], &["undecided"], &[("fails", object(&["at", "input", "why"], &[], &[]))]))
}
