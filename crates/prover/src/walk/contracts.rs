//! Where contracts meet the code: at calls and at exits.

use gainsay_index::Language;

use super::formulas::Frame;
use super::state::Value;
use super::{Task, Walker};
use crate::code::{Code, Form, is_dynamic};
use crate::formula::Part;
use crate::term::{Doubt, Term};
use crate::types::{Absence, Type};
use crate::{Clause, Formula, Kind};

fn speaks_of_errors(clause: &Clause) -> bool {
    clause.condition().0.contains(&|part| matches!(part, Part::Raises(_)))
}

impl Walker<'_> {
    pub(crate) fn function(&mut self, task: &Task<'_>) {
        let Task { function, contract, .. } = task;
        self.state.variables = self.entry.arguments.iter().cloned().map(Some).collect();
        self.state.variables.resize(function.variables.len(), None);
        // The contract speaks of the caller's record, and Go and C pass a copy.
        for slot in (0..self.entry.arguments.len())
            .filter(|_| matches!(function.signature.language, Language::Go | Language::C))
        {
            if function.variables[slot].name != "this" {
                self.state.variables[slot] = Some(self.copy(self.entry.arguments[slot].clone(), &function.body));
            }
        }
        self.run(&function.body, task);
        let failure = std::mem::take(&mut self.failures)
            .iter()
            .fold(Term::truth(false), |all, it| self.script.name("Bool", all.or(it)));
        if !failure.is(false) && contract.ensures.iter().any(speaks_of_errors) {
            self.state.path = failure;
            self.state.heap.clear();
            let at = Code {
                text: "an error from a call or an operation".into(),
                form: Form::Break,
                line: function.body.line,
            };
            self.exit(None, Term::truth(true), None, &at, task);
        }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        self.fuel == 0
    }

    pub(crate) fn show_on_entry(&mut self, formula: &Formula) {
        let holds = self.holds(&formula.0, &self.entry.clone());
        self.goal(Kind::Assertion, 0, String::new(), &holds);
    }

    /// Returns these values.
    pub(super) fn leave(&mut self, values: Vec<Value>, at: &Code, task: &Task<'_>) {
        let signature = &task.function.signature;
        let mut result = match values.first() {
            Some(value) if is_dynamic(self.language) => value.clone(),
            Some(value) => self.convert(value.clone(), &signature.result, at),
            None if is_dynamic(self.language) => Value::absent(Type::Nothing.optional(Absence::Null)),
            None => self.unknown(&signature.result, &at.text),
        };
        if is_dynamic(self.language) && !signature.is_indirect {
            let fits = self.conforms(&result, &signature.result);
            if !fits.is(true) {
                self.goal(
                    Kind::DeclaredType,
                    at.line,
                    format!("the result at `{}` has its declared type", at.text),
                    &fits,
                );
            }
        }
        // Destructors run after the result is computed.
        if self.language == Language::C && task.function.variables.iter().any(|it| it.declared.is_none()) {
            self.state.heap.clear();
        }
        let raises = match values.last() {
            Some(error) if signature.returns_error && *error.of.content() == Type::Nothing => Term::truth(false),
            _ if signature.returns_error => self.maybe(&format!("the error of `{}`", at.text)),
            _ if signature.result.absence() == Some(Absence::Error) => {
                std::mem::replace(&mut result.null, Term::truth(false))
            }
            _ => Term::truth(false),
        };
        self.exit(Some(result), raises, None, at, task);
    }

    pub(super) fn exit(
        &mut self,
        result: Option<Value>,
        raises: Term,
        error: Option<String>,
        at: &Code,
        task: &Task<'_>,
    ) {
        if self.state.path.is(false) {
            return;
        }
        let result = Some(result.unwrap_or_else(|| self.unknown(&Type::Unknown, "result")));
        let frame = Frame { result, raises: raises.clone(), error, ..self.entry.clone() };
        for (clause, it) in task.contract.ensures.iter().enumerate() {
            let guard = if speaks_of_errors(it) { Term::truth(true) } else { raises.not() };
            if !guard.is(false) {
                let holds = guard.implies(&self.holds(&it.condition().0, &frame));
                self.goal(Kind::Postcondition { clause }, at.line, format!("at `{}`: {}", at.text, it.text), &holds);
            }
        }
        if !raises.is(false) && !task.contract.ensures.iter().any(speaks_of_errors) {
            let allowed = raises.implies(&self.maybe("whether the error is wanted, which no formula says"));
            self.goal(Kind::ErrorExit, at.line, format!("the contract allows the error at `{}`", at.text), &allowed);
        }
        self.state.path = Term::truth(false);
    }

    /// Shows the callee's precondition, and assumes its postcondition where the precondition held.
    pub(super) fn call(&mut self, code: &Code, task: &Task<'_>) -> Option<Value> {
        let Form::Call { site, receiver, arguments, positional } = &code.form else { return None };
        let receiver = receiver.as_ref().map(|it| self.run(it, task));
        let mut given: Vec<Value> = arguments.iter().map(|it| self.run(it, task)).collect();
        // In these languages a method can be called on nothing.
        if let Some(receiver) = receiver.as_ref().filter(|_| !matches!(self.language, Language::Rust | Language::Go)) {
            self.require_present(receiver, code);
        }
        let callee = task.context.callees.get(site).filter(|it| it.signature.language == self.language);
        let Some(callee) = callee else { return self.unknown_effect(code) };
        let signature = &callee.signature;
        if signature.has_receiver && given.len() + 1 == signature.parameters.len() {
            given.insert(0, receiver.unwrap_or_else(|| self.unknown(&Type::Unknown, &code.text)));
        }
        let is_matched = *positional && !signature.is_indirect && given.len() == signature.parameters.len();
        let (mut bound, mut met) = (Vec::new(), Term::truth(true));
        for (at, (_, declared)) in signature.parameters.iter().enumerate() {
            let value = given
                .get(at)
                .filter(|_| is_matched)
                .cloned()
                .unwrap_or_else(|| self.unknown(&Type::Unknown, &code.text));
            if is_dynamic(self.language) {
                met = met.and(&self.conforms(&value, declared));
            }
            bound.push(if is_dynamic(self.language) { value } else { self.convert(value, declared, code) });
        }
        let (old, call) = (self.state.heap.clone(), self.script.text.len());
        let mut frame = Frame { signature, arguments: bound, old, call, ..self.entry.clone() };
        let name = &task.function.calls[*site].name;
        let typed = met.is(true) && is_matched;
        for (clause, it) in callee.contract.requires.iter().enumerate() {
            let holds = self.holds(&it.condition().0, &frame);
            self.goal(
                Kind::Precondition { call: *site, clause },
                code.line,
                format!("`{name}` requires: {}", it.text),
                &holds,
            );
            met = met.and(&holds);
        }
        self.state.heap.clear();
        if !is_matched || signature.returns_error {
            return self.unknown_effect(code);
        }
        let doubt = Doubt::Described(format!("what `{}` does, known only by its contract", code.text));
        let result = self.fresh(if typed { &signature.result } else { &Type::Unknown }, Some(&doubt));
        let throws = self.script.constant("Bool", Some(&doubt));
        let is_fallible = signature.result.absence() == Some(Absence::Error);
        frame.raises = if is_fallible { throws.or(&result.null) } else { throws.clone() };
        frame.result = Some(result.clone());
        for it in &callee.contract.ensures {
            let guard = if speaks_of_errors(it) { met.clone() } else { met.and(&frame.raises.not()) };
            let promise = guard.implies(&self.holds(&it.condition().0, &frame));
            self.assume(&promise);
        }
        self.failures.push(self.state.path.and(&throws));
        self.assume(&throws.not());
        Some(result)
    }
}
