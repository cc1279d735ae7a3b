//! What is known at one point of a function.

use std::collections::BTreeMap;

use super::Walker;
use crate::term::{Doubt, Term};
use crate::types::{Type, Width};

pub(super) const LENGTH: &str = "#length";
pub(super) const ELEMENTS: &str = "#elements";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Value {
    pub of: Type,
    pub null: Term,
    /// Always an integer: a number, 0 or 1, a member's position, or an object's identity.
    pub term: Term,
}

/// What is known of objects, by identity and field. Two identities may be one object.
pub(super) type Heap = BTreeMap<(String, String), Value>;

#[derive(Clone)]
pub(super) struct State {
    /// The condition under which execution gets here.
    pub path: Term,
    pub variables: Vec<Option<Value>>,
    pub heap: Heap,
}

impl Value {
    pub(super) fn present(of: Type, term: Term) -> Self {
        Self { of, null: Term::truth(false), term }
    }

    pub(super) fn boolean(term: &Term) -> Self {
        Self::present(Type::Bool, term.choose(&Term::int(1), &Term::int(0)))
    }

    pub(super) fn absent(of: Type) -> Self {
        Self { of, null: Term::truth(true), term: Term::int(0) }
    }

    pub(super) fn is_nonzero(&self) -> Term {
        match self.term.text.as_str() {
            "0" | "1" => Term::truth(self.term.text == "1"),
            _ => self.term.with("distinct", &Term::int(0)),
        }
    }
}

fn range(of: &Type) -> Option<(i128, i128)> {
    match of.content() {
        Type::Bool => Some((0, 1)),
        Type::Int(width) => width.range(),
        Type::Enum(it) => Some((0, it.members.len() as i128 - 1)),
        _ => None,
    }
}

impl Walker<'_> {
    pub(super) fn fresh(&mut self, of: &Type, doubt: Option<&Doubt>) -> Value {
        let term = self.script.constant("Int", doubt);
        if let Some(range) = range(of) {
            self.script.fact(&term.within(range));
        }
        let may_be_null = matches!(of, Type::Optional(..) | Type::Unknown);
        let null = if may_be_null { self.script.constant("Bool", doubt) } else { Term::truth(false) };
        Value { of: of.clone(), null, term }
    }

    pub(super) fn unknown(&mut self, of: &Type, what: &str) -> Value {
        self.fresh(of, Some(&Doubt::Unknown(format!("`{what}`"))))
    }

    pub(super) fn maybe(&mut self, what: &str) -> Term {
        self.script.constant("Bool", Some(&Doubt::Unknown(what.to_owned())))
    }

    /// A part of the input, with its fields, its length and its elements.
    pub(super) fn input(&mut self, name: &str, of: &Type) -> Value {
        if *of == Type::Unknown {
            return self.fresh(of, Some(&Doubt::Unknown(format!("`{name}`, whose type is not known"))));
        }
        let value = self.fresh(of, None);
        self.inputs.push((name.to_owned(), value.null.clone(), value.term.clone(), of.clone()));
        let mut parts = Vec::new();
        match of.content() {
            Type::Record(record) => parts.extend(
                record.fields.iter().map(|(field, of)| (field.as_str(), self.input(&format!("{name}.{field}"), of))),
            ),
            Type::Sequence(sequence) => {
                let (length, elements) = (self.new_length(None), self.new_elements(None));
                self.inputs.push((format!("len({name})"), Term::truth(false), length.term.clone(), length.of.clone()));
                if sequence.element.is_scalar() {
                    self.sequences.push((name.to_owned(), elements.term.text.clone(), sequence.element.clone()));
                }
                if sequence.fixed {
                    self.fixed_lengths.insert(value.term.text.clone(), length.clone());
                }
                parts = vec![(LENGTH, length), (ELEMENTS, elements)];
            }
            _ => {}
        }
        self.state.heap.extend(parts.into_iter().map(|(part, it)| ((value.term.text.clone(), part.to_owned()), it)));
        value
    }

    fn new_length(&mut self, doubt: Option<&Doubt>) -> Value {
        use gainsay_index::Language::{Go, Java, JavaScript, Python};
        let (width, most) = match self.language {
            Python => (Width::Unbounded, i64::MAX),
            JavaScript => (Width::Safe, u32::MAX.into()),
            Java => (Width::Signed(32), i32::MAX.into()),
            Go => (Width::Signed(64), i64::MAX),
            _ => (Width::Unsigned(64), i64::MAX),
        };
        let length = self.fresh(&Type::Int(width), doubt);
        self.script.fact(&length.term.within((0, most.into())));
        length
    }

    fn new_elements(&mut self, doubt: Option<&Doubt>) -> Value {
        Value::present(Type::Unknown, self.script.constant("(Array Int Int)", doubt))
    }

    /// A field, [`LENGTH`] or [`ELEMENTS`]; `None` if the owner's type has no such thing.
    pub(super) fn load(&mut self, owner: &Value, part: &str) -> Option<Value> {
        let key = (owner.term.text.clone(), part.to_owned());
        let sequence = if let Type::Sequence(it) = owner.of.content() { Some(it) } else { None };
        let is_fixed = part == LENGTH && sequence.is_some_and(|it| it.fixed);
        let declared =
            if sequence.is_some() && matches!(part, LENGTH | ELEMENTS) { None } else { Some(owner.of.field(part)?) };
        if let Some(known) = self.fixed_lengths.get(&key.0).filter(|_| is_fixed).or(self.state.heap.get(&key)) {
            return Some(known.clone());
        }
        let doubt =
            Doubt::Unknown(format!("the {} of an object that other code may have changed", part.replace('#', "")));
        let found = match declared {
            Some(of) => self.fresh(of, Some(&doubt)),
            None if part == LENGTH => self.new_length(Some(&doubt)),
            None => self.new_elements(Some(&doubt)),
        };
        if is_fixed {
            self.fixed_lengths.insert(key.0.clone(), found.clone());
        }
        self.state.heap.insert(key, found.clone());
        Some(found)
    }

    /// An element, and whether the index is in range.
    pub(super) fn element(&mut self, owner: &Value, index: &Value) -> Option<(Value, Term)> {
        let (Type::Sequence(sequence), Type::Int(_)) = (owner.of.content(), index.of.content()) else { return None };
        let (length, elements) = (self.load(owner, LENGTH)?.term, self.load(owner, ELEMENTS)?.term);
        let mut at = index.term.clone();
        if self.language == gainsay_index::Language::Python {
            at = at.with("<", &Term::int(0)).choose(&at.with("+", &length), &at);
        }
        let in_range = Term::int(0).with("<=", &at).and(&at.with("<", &length));
        if !sequence.element.is_scalar() {
            return Some((self.unknown(&Type::Unknown, "an element"), in_range));
        }
        let term = elements.with("select", &at);
        if let Some(range) = range(&sequence.element) {
            self.script.fact(&term.within(range));
        }
        self.elements_read.push((elements.text, at, term.clone()));
        Some((Value::present(sequence.element.clone(), term), in_range))
    }

    pub(super) fn assume(&mut self, condition: &Term) {
        // A path that is plainly false is dropped, and the doubts about that would go with it.
        let doubtful =
            (condition.is(false) && !condition.doubts.is_empty()).then(|| Term::apply("and", &[condition, condition]));
        let condition = doubtful.as_ref().unwrap_or(condition);
        let doubts = self.state.path.doubts.union(&condition.doubts).copied().collect();
        self.state.path = Term { doubts, ..self.script.name("Bool", self.state.path.and(condition)) };
    }

    pub(super) fn choose(&mut self, first: &Term, left: &Value, right: &Value) -> Value {
        if left == right {
            return left.clone();
        }
        let (of, null) = (left.of.join(&right.of), self.script.name("Bool", first.choose(&left.null, &right.null)));
        let term = match (left.of.content(), right.of.content()) {
            (Type::Nothing, _) => right.term.clone(),
            (_, Type::Nothing) => left.term.clone(),
            _ if of.content().is_scalar() => self.script.name("Int", first.choose(&left.term, &right.term)),
            _ => self.unknown(&of, "a value that depends on the branch").term,
        };
        Value { of, null, term }
    }

    /// Adds the executions of `other`, which are not among the present ones.
    pub(super) fn join(&mut self, other: State) {
        if other.path.is(false) {
            return;
        }
        let ours = std::mem::replace(&mut self.state, other);
        if ours.path.is(false) {
            return;
        }
        let theirs = self.state.clone();
        for (slot, pair) in ours.variables.iter().zip(&theirs.variables).enumerate() {
            self.state.variables[slot] =
                pair.0.as_ref().zip(pair.1.as_ref()).map(|(a, b)| self.choose(&ours.path, a, b));
        }
        self.state.heap.clear();
        for (key, left) in &ours.heap {
            if let Some(right) = theirs.heap.get(key).filter(|right| key.1 != ELEMENTS || left == *right) {
                let value = self.choose(&ours.path, left, right);
                self.state.heap.insert(key.clone(), value);
            }
        }
        self.state.path = self.script.name("Bool", ours.path.or(&theirs.path));
    }
}
