//! Carries the condition through a function, along all paths at once, and collects what has to be shown.

mod contracts;
mod formulas;
mod loops;
mod operators;
mod state;

use std::collections::BTreeMap;

use formulas::Frame;
use gainsay_index::Language;
use state::{ELEMENTS, LENGTH, State, Value};

use crate::code::{Code, Form, is_dynamic};
use crate::formula::Operator;
use crate::term::{Doubt, Script, Term};
use crate::types::{Absence, Type, Width};
use crate::{Context, Contract, Function, Kind, Signature};

/// That `holds` is true wherever `path` is.
pub(crate) struct Goal {
    pub kind: Kind,
    pub line: u32,
    pub claim: String,
    pub path: Term,
    pub holds: Term,
}

pub(crate) struct Walker<'a> {
    pub script: Script,
    pub goals: Vec<Goal>,
    /// The precondition.
    pub start: Term,
    /// Each part of the input: its name, whether it is null, its value and its type.
    pub inputs: Vec<(String, Term, Term, Type)>,
    /// Each sequence of the input: its name, its array and its elements' type.
    pub sequences: Vec<(String, String, Type)>,
    /// The array, index and value of each element that is read.
    pub elements_read: Vec<(String, Term, Term)>,
    language: Language,
    state: State,
    entry: Frame<'a>,
    fixed_lengths: BTreeMap<String, Value>,
    words: BTreeMap<(usize, String), Term>,
    /// When an error arises other than by a statement that raises it.
    failures: Vec<Term>,
    /// The states that break from, and continue, each enclosing loop.
    jumps: Vec<[Vec<State>; 2]>,
    /// How many more pieces of code may be walked; loops are walked more than once.
    fuel: usize,
}

/// What stays the same throughout a walk.
pub(crate) struct Task<'a> {
    pub function: &'a Function,
    pub contract: &'a Contract,
    pub context: &'a Context,
}

impl<'a> Walker<'a> {
    /// The state on entry, with the precondition assumed.
    pub(crate) fn enter(signature: &'a Signature, precondition: &crate::Formula) -> Self {
        let (script, goals, inputs, sequences, elements_read, fixed_lengths, words, failures, jumps) =
            Default::default();
        let (language, no) = (signature.language, Term::truth(false));
        let state = State { path: no.not(), variables: Vec::new(), heap: BTreeMap::new() };
        let (arguments, locals, old) = Default::default();
        let entry = Frame { signature, arguments, locals, old, result: None, raises: no.clone(), error: None, call: 0 };
        let mut walker = Self {
            script,
            goals,
            inputs,
            sequences,
            elements_read,
            language,
            state,
            entry,
            fixed_lengths,
            words,
            failures,
            jumps,
            start: no,
            fuel: 50_000,
        };
        for (name, declared) in &signature.parameters {
            let asserted = formulas::asserted_type(&precondition.0, name, language);
            let asserted = asserted.filter(|_| *declared == Type::Unknown && is_dynamic(language));
            let value = walker.input(name, asserted.as_ref().unwrap_or(declared));
            walker.entry.arguments.push(value);
        }
        walker.entry.old = walker.state.heap.clone();
        walker.start = walker.holds(&precondition.0, &walker.entry.clone());
        walker.state.path = walker.start.clone();
        walker
    }

    pub(crate) fn goal(&mut self, kind: Kind, line: u32, claim: String, holds: &Term) {
        self.goals.push(Goal { kind, line, claim, path: self.state.path.clone(), holds: holds.clone() });
    }

    /// A condition without which the code fails here. What follows is about the executions that go on.
    fn require(&mut self, kind: Kind, at: &Code, claim: String, holds: &Term) {
        self.goal(kind, at.line, claim, holds);
        self.failures.push(self.state.path.and(&holds.not()));
        // These go on after the fault, with values that are not modelled.
        let goes_on = matches!(self.language, Language::C | Language::JavaScript)
            || (self.language == Language::Java && kind == Kind::Assertion);
        let holds = if goes_on {
            self.script.doubt(holds.clone(), Doubt::Assumes(self.goals.len() - 1))
        } else {
            holds.clone()
        };
        self.assume(&holds);
    }

    /// Unknown code runs: it may raise, and may change any object.
    fn effect(&mut self, at: &Code) {
        let raises = self.maybe(&format!("whether `{}` raises an error", at.text));
        self.failures.push(self.state.path.and(&raises));
        self.assume(&raises.not());
        self.state.heap.clear();
    }

    /// Takes the executions in which `condition` holds out of the state.
    fn split(&mut self, condition: &Term) -> State {
        let before = self.state.clone();
        self.assume(condition);
        let taken = std::mem::replace(&mut self.state, before);
        self.assume(&condition.not());
        taken
    }

    fn test(&mut self, code: &Code, task: &Task<'_>) -> Term {
        let value = self.run(code, task);
        let truth = self.truth(&value, code);
        self.script.name("Bool", truth)
    }

    fn branch(&mut self, condition: &Term, mut arm: impl FnMut(&mut Self, bool) -> Value) -> Value {
        let taken = self.split(condition);
        let other = std::mem::replace(&mut self.state, taken);
        let yes = arm(self, true);
        let taken = std::mem::replace(&mut self.state, other);
        let no = arm(self, false);
        let value = match (taken.path.is(false), self.state.path.is(false)) {
            (true, _) => no,
            (_, true) => yes,
            _ => self.choose(condition, &yes, &no),
        };
        self.join(taken);
        value
    }

    fn run(&mut self, code: &Code, task: &Task<'_>) -> Value {
        self.fuel = self.fuel.saturating_sub(1);
        let known = if self.state.path.is(false) || self.fuel == 0 { None } else { self.step(code, task) };
        known.unwrap_or_else(|| self.unknown(&Type::Unknown, &code.text))
    }

    /// `None` is an unknown value.
    fn step(&mut self, code: &Code, task: &Task<'_>) -> Option<Value> {
        match &code.form {
            Form::Int(number, of) => return Some(Value::present(of.clone(), Term::int(*number))),
            Form::Bool(truth) => return Some(Value::boolean(&Term::truth(*truth))),
            Form::Null(of) => return Some(Value::absent(of.clone())),
            Form::Member(of, position) => return Some(Value::present(of.clone(), Term::int(*position as i128))),
            Form::Variable(slot) => {
                let variable = &task.function.variables[*slot];
                if variable.escapes {
                    return variable.declared.as_ref().map(|of| self.unknown(of, &code.text));
                }
                if self.state.variables[*slot].is_none() {
                    self.effect(code);
                }
                return self.state.variables[*slot].clone();
            }
            Form::Field(owner, name) => {
                let owner = self.run(owner, task);
                self.require_present(&owner, code);
                let is_length = name == "length" && matches!(self.language, Language::Java | Language::JavaScript);
                let length = is_length.then(|| self.load(&owner, LENGTH)).flatten();
                return length.or_else(|| self.load(&owner, name)).or_else(|| self.unknown_effect(code));
            }
            Form::Index(owner, index) => return self.index(owner, index, code, task),
            Form::Length(owner) => {
                let owner = self.run(owner, task);
                self.require_present(&owner, code);
                return self.load(&owner, LENGTH).or_else(|| self.unknown_effect(code));
            }
            Form::Not(inner) => {
                let value = self.run(inner, task);
                // Rust's `!` also inverts bits, and C++'s can be overloaded.
                if matches!(self.language, Language::Rust | Language::C) && value.of == Type::Unknown
                    || self.language == Language::Rust && value.of != Type::Bool
                {
                    return self.unknown_effect(code);
                }
                return Some(Value::boolean(&self.truth(&value, inner).not()));
            }
            Form::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                let first = self.run(left, task);
                let (truth, is_and) = (self.truth(&first, left), *operator == Operator::And);
                let truth = self.script.name("Bool", truth);
                return Some(self.branch(&truth, |this, holds| match (holds == is_and, is_dynamic(this.language)) {
                    (true, true) => this.run(right, task),
                    (true, false) => Value::boolean(&this.test(right, task)),
                    (false, true) => first.clone(),
                    (false, false) => Value::boolean(&Term::truth(holds)),
                }));
            }
            Form::Binary(operator, left, right) => {
                let (left, right) = (self.run(left, task), self.run(right, task));
                return Some(self.operate(*operator, left, right, code));
            }
            Form::Convert(inner, to) => {
                let value = self.run(inner, task);
                if value.of.is_scalar() && to.is_scalar() {
                    return Some(self.convert(value, to, code));
                }
                self.effect(code);
            }
            Form::Wrap(inner, absence) => {
                let value = self.run(inner, task);
                return Some(Value::present(value.of.optional(*absence), value.term));
            }
            Form::Unwrap { value, returns } => {
                let value = self.run(value, task);
                if value.of.absence().is_none() {
                    self.effect(code);
                }
                let null =
                    if value.of.absence().is_some() { value.null } else { self.maybe(&format!("`{}`", code.text)) };
                if *returns {
                    let leaving = self.split(&null);
                    let staying = std::mem::replace(&mut self.state, leaving);
                    let absence = task.function.signature.result.absence();
                    let result = absence.map(|it| Value::absent(Type::Nothing.optional(it)));
                    self.state.heap.clear();
                    self.leave(result.into_iter().collect(), code, task);
                    self.state = staying;
                } else {
                    self.require(Kind::NullUse, code, format!("`{}` has a value", code.text), &null.not());
                }
                let content = value.of.content().clone();
                return (value.of.absence().is_some() && content != Type::Unknown)
                    .then(|| Value::present(content, value.term));
            }
            Form::IsAbsent(inner) => {
                let value = self.run(inner, task);
                // A Rust enum of the project may have a `None` or an `Ok` of its own.
                if self.language != Language::Rust || value.of.absence().is_some() {
                    return Some(Value::boolean(&value.null));
                }
            }
            Form::Call { .. } => return self.call(code, task),
            Form::Assign(place, value) => {
                let value = self.run(value, task);
                return self.assign(place, value, task);
            }
            Form::Sequence(steps) => return steps.iter().fold(None, |_, step| Some(self.run(step, task))),
            Form::If(test, yes, no) => {
                let condition = self.test(test, task);
                return Some(self.branch(&condition, |this, holds| this.run(if holds { yes } else { no }, task)));
            }
            Form::Loop(found) => self.repeat(found, code, task),
            Form::Break | Form::Continue => {
                let state = self.split(&Term::truth(true));
                self.jumps.last_mut()?[usize::from(matches!(code.form, Form::Continue))].push(state);
            }
            Form::Return(values) => {
                let values = values.iter().map(|it| self.run(it, task)).collect();
                self.leave(values, code, task);
            }
            Form::Raise(error) => self.exit(None, Term::truth(true), error.clone(), code, task),
            Form::Assert(test) => {
                let holds = self.test(test, task);
                self.require(Kind::Assertion, code, format!("`{}` holds", test.text), &holds);
            }
            Form::Unknown(parts) | Form::Effect(parts) => {
                parts.iter().for_each(|part| drop(self.run(part, task)));
                if matches!(code.form, Form::Effect(_)) {
                    self.effect(code);
                }
            }
            Form::Unread { changes, jumps, calls } => self.skip(changes, *jumps, calls, code, task),
        }
        None
    }

    fn unknown_effect(&mut self, at: &Code) -> Option<Value> {
        self.effect(at);
        None
    }

    fn index(&mut self, owner: &Code, index: &Code, at: &Code, task: &Task<'_>) -> Option<Value> {
        let (owner, index) = (self.run(owner, task), self.run(index, task));
        self.require_present(&owner, at);
        self.require_present(&index, at);
        let claim = format!("the index of `{}` is in range", at.text);
        let Some((element, in_range)) = self.element(&owner, &index) else {
            let unknown = self.maybe(&format!("the types in `{}`", at.text));
            self.goal(Kind::IndexRange, at.line, claim, &unknown);
            return self.unknown_effect(at);
        };
        self.require(Kind::IndexRange, at, claim, &in_range);
        Some(element)
    }

    fn assign(&mut self, place: &Code, value: Value, task: &Task<'_>) -> Option<Value> {
        let value = self.copy(value, place);
        match &place.form {
            Form::Variable(slot) => {
                let variable = &task.function.variables[*slot];
                let earlier = self.state.variables[*slot].as_ref().map(|it| it.of.clone());
                // In Go and Java a variable keeps the type of its first value, and Go's constants start as `int`.
                let inferred = match self.language {
                    Language::Go | Language::Java => {
                        earlier.or((value.of == Type::Int(Width::Inferred)).then_some(Type::Int(Width::Signed(64))))
                    }
                    _ => None,
                };
                let value = match variable.declared.clone().or(inferred) {
                    Some(to) => self.convert(value, &to, place),
                    None => value,
                };
                if variable.escapes
                    || (self.language == Language::C && !value.of.is_scalar() && value.of.absence().is_none())
                {
                    self.state.heap.clear();
                }
                self.state.variables[*slot] = Some(value.clone());
                return Some(value);
            }
            Form::Field(owner, name) => {
                let owner = self.run(owner, task);
                self.require_present(&owner, place);
                let Some(declared) = owner.of.field(name).cloned() else { return self.unknown_effect(place) };
                let value = if is_dynamic(self.language) {
                    let fits = self.conforms(&value, &declared);
                    self.declared_type(&fits, place);
                    value
                } else {
                    self.convert(value, &declared, place)
                };
                // Any other object may be this one, and a copied record overwrites its parts.
                self.state.heap.retain(|key, _| key.1 != *name && declared.content().is_scalar());
                self.state.heap.insert((owner.term.text, name.clone()), value);
            }
            Form::Index(owner, index) => match self.index(owner, index, place, task) {
                Some(old) if old.of.is_scalar() => {
                    if is_dynamic(self.language) {
                        let fits = self.conforms(&value, &old.of);
                        self.declared_type(&fits, place);
                    }
                    self.state.heap.retain(|key, _| key.1 != ELEMENTS);
                }
                _ => self.effect(place),
            },
            _ => self.effect(place),
        }
        None
    }

    /// What follows takes a declared type on trust, so it is proved only if the value has that type.
    fn declared_type(&mut self, fits: &Term, at: &Code) {
        if !fits.is(true) {
            self.goal(Kind::DeclaredType, at.line, format!("`{}` keeps to the declared types", at.text), fits);
            let assumption = self.script.doubt(Term::truth(true), Doubt::Assumes(self.goals.len() - 1));
            self.assume(&assumption);
        }
    }

    /// Passes over code that is not understood.
    fn skip(&mut self, changes: &[usize], jumps: bool, calls: &[usize], at: &Code, task: &Task<'_>) {
        let unknown = self.maybe(&format!("`{}`, which the prover does not read", at.text));
        self.goal(Kind::Unread, at.line, format!("`{}` does not fail", at.text), &unknown);
        for (&call, callee) in calls.iter().filter_map(|call| task.context.callees.get_key_value(call)) {
            let site = &task.function.calls[call];
            for (clause, it) in callee.contract.requires.iter().enumerate() {
                self.goal(
                    Kind::Precondition { call, clause },
                    site.line,
                    format!("`{}` requires: {}", site.name, it.text),
                    &unknown,
                );
            }
        }
        self.effect(at);
        for &slot in changes {
            let of = task.function.variables[slot].declared.clone().unwrap_or(Type::Unknown);
            self.state.variables[slot] = Some(self.unknown(&of, &at.text));
        }
        if !jumps {
            return;
        }
        for (depth, kind) in (0..self.jumps.len()).flat_map(|depth| [(depth, 0), (depth, 1)]) {
            let taken = self.maybe(&format!("where `{}` goes on", at.text));
            let state = self.split(&taken);
            self.jumps[depth][kind].push(state);
        }
        let returns = self.maybe(&format!("whether `{}` returns", at.text));
        let leaving = self.split(&returns);
        let staying = std::mem::replace(&mut self.state, leaving);
        let result = self.unknown(&task.function.signature.result, &at.text);
        let is_error = task.function.signature.result.absence() == Some(Absence::Error);
        let raises = if is_error { result.null.clone() } else { Term::truth(false) };
        self.exit(Some(result), raises, None, at, task);
        self.state = staying;
    }
}
