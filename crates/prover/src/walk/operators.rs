//! Each language's operators and conversions.

use gainsay_index::Language::{C, Go, Java, JavaScript, Python, Rust};

use super::Walker;
use super::formulas::{arithmetic, equality};
use super::state::{LENGTH, Value};
use crate::Kind;
use crate::code::{Code, is_dynamic};
use crate::formula::Operator;
use crate::term::Term;
use crate::types::{Absence, Type, Width};

impl Walker<'_> {
    pub(super) fn truth(&mut self, value: &Value, at: &Code) -> Term {
        let content = match value.of.content() {
            Type::Nothing => return Term::truth(false),
            Type::Bool | Type::Int(_) => value.is_nonzero(),
            Type::Sequence(_)
                if self.language == Python
                    && let Some(length) = self.load(value, LENGTH) =>
            {
                length.is_nonzero()
            }
            _ if self.language == C && value.of.absence().is_some() => Term::truth(true),
            _ => {
                self.effect(at);
                let unknown = self.maybe(&format!("`{}`", at.text));
                if !is_dynamic(self.language) {
                    return unknown;
                }
                unknown
            }
        };
        value.null.not().and(&content)
    }

    /// The value as a place of a declared type holds it.
    pub(super) fn convert(&mut self, value: Value, to: &Type, at: &Code) -> Value {
        match (&value.of, to) {
            (Type::Int(from), Type::Int(width)) if let Some(range) = width.range() => {
                let term = if from == width { value.term } else { self.script.name("Int", value.term.wrap(range)) };
                Value::present(to.clone(), term)
            }
            // Go's interfaces are not nil when they hold a nil pointer.
            (from, _) if self.language == Go && *from.content() == Type::Unknown => self.unknown(to, &at.text),
            (from, _) if from == to => value,
            (from, Type::Optional(content, _))
                if from.absence().is_some()
                    || (self.language == Java && matches!(from, Type::Record(_) | Type::Enum(_))) =>
            {
                let is_literal = *from.content() == Type::Nothing;
                let is_same =
                    from.content() == &**content || (from.width() == Some(Width::Inferred) && to.width().is_some());
                if is_literal || is_same { Value { of: to.clone(), ..value } } else { self.unknown(to, &at.text) }
            }
            _ => self.unknown(to, &at.text),
        }
    }

    /// Where assignment copies an object, the copy is another object.
    pub(super) fn copy(&mut self, value: Value, at: &Code) -> Value {
        let is_copied = matches!(self.language, Go | C | Rust) && matches!(value.of, Type::Record(_))
            || self.language == Rust && matches!(value.of.content(), Type::Record(_));
        if is_copied { Value { null: value.null, ..self.unknown(&value.of, &at.text) } } else { value }
    }

    pub(super) fn operate(&mut self, operator: Operator, left: Value, right: Value, at: &Code) -> Value {
        let common = self.common_width(&left, &right);
        let [left, right] = [left, right].map(|it| match common {
            Some(width) if matches!(self.language, C | Java) => self.convert(it, &Type::Int(width), at),
            _ => it,
        });
        if matches!(operator, Operator::Equal | Operator::Unequal) {
            let equal = self.equal(&left, &right, at);
            return Value::boolean(&if operator == Operator::Equal { equal } else { equal.not() });
        }
        // Elsewhere null is a fair operand: Rust orders options, and Java adds null to text.
        let operands = [&left, &right];
        let common =
            common.filter(|_| is_dynamic(self.language) || operands.iter().all(|it| it.of.absence().is_none()));
        for operand in operands.into_iter().filter(|_| common.is_some()) {
            self.require_present(operand, at);
        }
        if operator.divides() {
            let divisor = right.of.width().filter(|_| common.is_some() || left.of == Type::Bool);
            let nonzero =
                if divisor.is_some() { right.is_nonzero() } else { self.maybe(&format!("the types in `{}`", at.text)) };
            self.require(Kind::DivisionByZero, at, format!("`{}` does not divide by zero", at.text), &nonzero);
        }
        let Some((width, term)) = common.zip(arithmetic(operator, &left.term, &right.term, self.language)) else {
            self.effect(at);
            return self.unknown(&Type::Unknown, &at.text);
        };
        if operator.is_comparison() {
            return Value::boolean(&term);
        }
        let term = self.script.name("Int", term);
        // The least integer's remainder by -1 fails as its quotient does.
        let checked = match operator {
            Operator::Remainder if matches!(self.language, Rust | C) => left.term.divide(&right.term, false),
            _ => term.clone(),
        };
        let claim = format!("`{}` does not overflow", at.text);
        let term = match (width, width.range()) {
            (Width::Unbounded, _) => term,
            (Width::Unsigned(_), Some(range)) if self.language != Rust => term.wrap(range),
            (_, Some(range)) if matches!(self.language, Go | Java) => {
                self.goal(Kind::Overflow, at.line, claim, &term.within(range));
                term.wrap(range)
            }
            (_, Some(range)) => {
                self.require(Kind::Overflow, at, claim, &checked.within(range));
                term
            }
            // Go computes constants exactly.
            (_, None) if self.language == Go => term,
            (_, None) => {
                let is_small = term.within((0, 127));
                let is_negated = operator == Operator::Subtract
                    && at.text.starts_with('-')
                    && right.term.text.parse::<u64>().is_ok();
                if !is_negated {
                    let fits = is_small.or(&self.maybe("an integer whose type is not written"));
                    self.require(Kind::Overflow, at, claim, &fits);
                }
                term
            }
        };
        Value::present(Type::Int(width), self.script.name("Int", term))
    }

    /// The type in which an operation on two integers is done.
    fn common_width(&self, left: &Value, right: &Value) -> Option<Width> {
        let promote = |width| match width {
            Width::Signed(bits) | Width::Unsigned(bits) if bits < 32 && matches!(self.language, C | Java) => {
                Width::Signed(32)
            }
            other => other,
        };
        Some(match (promote(left.of.width()?), promote(right.of.width()?)) {
            (Width::Inferred, width) | (width, Width::Inferred) => width,
            (one, other) if one == other => one,
            _ if !matches!(self.language, C | Java) => return None,
            (one, other) => std::cmp::max_by_key(one, other, |it| it.range().map(|range| range.1)),
        })
    }

    fn equal(&mut self, left: &Value, right: &Value, at: &Code) -> Term {
        let types = [&left.of, &right.of];
        // An unknown object may define equality with null as it likes; JavaScript has two kinds of null.
        let is_doubtful = match self.language {
            Python => types.iter().any(|it| matches!(it.content(), Type::Unknown | Type::Record(_))),
            JavaScript => {
                types.contains(&&Type::Unknown)
                    || left
                        .of
                        .absence()
                        .zip(right.of.absence())
                        .is_some_and(|it| it.0 != it.1 || it.0 == Absence::NullOrUndefined)
            }
            Go | Java => types.iter().any(|it| matches!(it, Type::Sequence(_))),
            C => types.iter().any(|it| matches!(it, Type::Unknown | Type::Record(_))),
            _ => types.iter().any(|it| it.absence() == Some(Absence::Error) || **it == Type::Unknown),
        };
        equality(left, right).filter(|_| !is_doubtful).unwrap_or_else(|| {
            self.effect(at);
            self.maybe(&format!("`{}`", at.text))
        })
    }

    pub(super) fn require_present(&mut self, value: &Value, at: &Code) {
        // Python's None has special attributes of its own.
        if value.of.absence().is_some() && !at.text.contains(".__") {
            self.require(Kind::NullUse, at, format!("`{}` uses no null", at.text), &value.null.not());
        }
    }
}
