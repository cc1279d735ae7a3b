//! Builds a value that the model never had, for judging a run that the model cannot explain.
//!
//! It reads JSON by the kinds of value that the model has had in the same place. Where those leave any doubt it gives
//! no value, since a wrong guess could turn a property false.

use std::collections::{BTreeMap, BTreeSet};

use gainsay_tla_check::Value;
use serde_json::Value as Json;

use super::Reported;

/// All that has stood in one place.
#[derive(Default)]
pub struct Shape {
    /// Booleans, integers, strings and model values.
    atoms: BTreeSet<Value>,
    elements: Option<Box<Shape>>,
    function: Option<Box<FunctionShape>>,
}

#[derive(Default)]
struct FunctionShape {
    keys: Shape,
    values: Shape,
    /// The fields of a record differ in kind, and so do the places of a tuple.
    by_key: BTreeMap<Value, Shape>,
}

impl Shape {
    pub fn learn(&mut self, value: &Value) {
        match value {
            Value::Set(elements) => {
                let shape = self.elements.get_or_insert_default();
                elements.iter().for_each(|element| shape.learn(element));
            }
            Value::Function(pairs) => {
                let shape = self.function.get_or_insert_default();
                for (key, value) in pairs.iter() {
                    shape.keys.learn(key);
                    shape.values.learn(value);
                    shape.by_key.entry(key.clone()).or_default().learn(value);
                }
            }
            atom => drop(self.atoms.insert(atom.clone())),
        }
    }

    /// `constants` holds the model values of the configuration.
    pub fn decode(&self, json: &Json, constants: &BTreeSet<Value>) -> Option<Value> {
        let set = |items: &[Json]| {
            let shape = self.elements.as_ref()?;
            let set = Value::set(items.iter().map(|item| shape.decode(item, constants)).collect::<Option<Vec<_>>>()?);
            // A repeated item is no set.
            super::compare(&set, json).is_ok().then(|| set.clone())
        };
        let function = |pairs: &mut dyn Iterator<Item = (Option<Value>, &Json)>| {
            let shape = self.function.as_ref()?;
            let pair = |(key, value): (Option<Value>, &Json)| {
                let key = key?;
                let value = shape.by_key.get(&key).unwrap_or(&shape.values).decode(value, constants)?;
                Some((key, value))
            };
            Some(Value::function(pairs.map(pair).collect::<Option<Vec<_>>>()?))
        };
        let sequence = |items: &[Json]| function(&mut (1..).map(|index| Some(Value::Int(index))).zip(items));
        let keys = || self.function.as_ref().map(|shape| &shape.keys);
        let has_had = |kind: fn(&Value) -> bool| self.atoms.is_empty() || self.atoms.iter().any(kind);
        match Reported::of(json) {
            Reported::Bool(value) => has_had(|atom| matches!(atom, Value::Bool(_))).then_some(Value::Bool(value)),
            Reported::Int(value) => has_had(|atom| matches!(atom, Value::Int(_))).then_some(Value::Int(value)),
            Reported::Text(text) => self.named(text, constants),
            Reported::Array(_) if self.elements.is_some() && self.function.is_some() => None,
            Reported::Array(items) => set(items).or_else(|| sequence(items)),
            Reported::Set(items) => set(items),
            Reported::Sequence(items) => sequence(items),
            Reported::Object(fields) => {
                let keys = keys()?;
                function(&mut fields.iter().map(|(name, value)| (keys.key(name, constants), value)))
            }
            Reported::Pairs(pairs) => {
                let keys = keys()?;
                function(&mut pairs.into_iter().map(|(key, value)| (keys.decode(key, constants), value)))
            }
            Reported::Meaningless => None,
        }
    }

    fn named(&self, text: &str, constants: &BTreeSet<Value>) -> Option<Value> {
        let (string, model_value) = (Value::string(text), Value::model_value(text));
        let has_had_strings = self.atoms.iter().any(|atom| matches!(atom, Value::String(_)));
        match (self.atoms.contains(&string), self.atoms.contains(&model_value)) {
            (true, true) => None,
            (true, false) => Some(string),
            (false, true) => Some(model_value),
            _ if constants.contains(&model_value) => (!has_had_strings).then_some(model_value),
            _ => (has_had_strings || self.atoms.is_empty()).then_some(string),
        }
    }

    fn key(&self, name: &str, constants: &BTreeSet<Value>) -> Option<Value> {
        let has_had_numbers = self.atoms.iter().any(|atom| matches!(atom, Value::Int(_)));
        name.parse().ok().filter(|_| has_had_numbers).map(Value::Int).or_else(|| self.named(name, constants))
    }
}

/// The model values within a configuration's constants.
pub fn model_values(constants: &[(String, Value)]) -> BTreeSet<Value> {
    let mut pending: Vec<&Value> = constants.iter().map(|(_, value)| value).collect();
    let mut found = BTreeSet::new();
    while let Some(value) = pending.pop() {
        match value {
            Value::ModelValue(_) => drop(found.insert(value.clone())),
            Value::Set(elements) => pending.extend(elements.iter()),
            Value::Function(pairs) => pending.extend(pairs.iter().flat_map(|(key, value)| [key, value])),
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_is_read_by_the_kinds_that_the_model_had_there() {
        let (a, b) = (Value::model_value("a"), Value::model_value("b"));
        let constants = BTreeSet::from([a.clone(), b]);
        let record = Value::record([("held", Value::set([a.clone()])), ("log", Value::sequence([Value::string("x")]))]);
        let either = vec![Value::set([]), Value::sequence([])];
        for (examples, json, expected) in [
            (
                vec![record.clone()],
                json!({"held": ["b", "a"], "log": ["y", "x"]}),
                Some(r#"[held |-> {a, b}, log |-> <<"y", "x">>]"#),
            ),
            (vec![record.clone()], json!({"held": ["a", "a"], "log": []}), None),
            (vec![record.clone()], json!({"held": ["stranger"], "log": []}), None),
            (vec![record], json!({"held": null, "log": []}), None),
            (vec![Value::function([(Value::Int(0), a)])], json!({"7": "b"}), Some("(7 :> b)")),
            (vec![Value::Int(0)], json!("0"), None),
            (either.clone(), json!([]), None),
            (either, json!({"#set": [1]}), Some("{1}")),
        ] {
            let mut shape = Shape::default();
            examples.iter().for_each(|example| shape.learn(example));
            assert_eq!(shape.decode(&json, &constants).map(|value| value.to_string()).as_deref(), expected, "{json}");
        }
    }
}
