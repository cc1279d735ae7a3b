//! What a formula means in a state.

use gainsay_index::Language;

use super::Walker;
use super::state::{Heap, LENGTH, Value};
use crate::Signature;
use crate::formula::{Operator, Part};
use crate::term::Term;
use crate::types::{Type, Width};

/// What the names of a formula stand for.
#[derive(Clone)]
pub(super) struct Frame<'s> {
    pub signature: &'s Signature,
    pub arguments: Vec<Value>,
    /// For an invariant: these hide the arguments, outside `old`.
    pub locals: Vec<(String, Value)>,
    pub old: Heap,
    pub result: Option<Value>,
    pub raises: Term,
    pub error: Option<String>,
    /// Tells apart the calls to which the same words apply; 0 is the function's own.
    pub call: usize,
}

/// The type that `is_int(name)` and the like give a parameter in every case of a precondition.
pub(super) fn asserted_type(part: &Part, name: &str, language: Language) -> Option<Type> {
    match part {
        Part::Binary(operator, left, right) => {
            let (left, right) = (asserted_type(left, name, language), asserted_type(right, name, language));
            match operator {
                Operator::And => left.or(right),
                Operator::Or if left == right => left,
                _ => None,
            }
        }
        Part::Apply(test, arguments) if matches!(&arguments[0], Part::Name(it) if it == name) => {
            tested_type(test, language)
        }
        _ => None,
    }
}

fn tested_type(test: &str, language: Language) -> Option<Type> {
    Some(match test {
        "is_int" => Type::Int(if language == Language::JavaScript { Width::Safe } else { Width::Unbounded }),
        "is_bool" => Type::Bool,
        "is_list" | "is_str" => Type::sequence(Type::Unknown, test == "is_str"),
        _ => return None,
    })
}

impl Walker<'_> {
    /// Whether the value is of a declared type.
    pub(super) fn conforms(&mut self, value: &Value, declared: &Type) -> Term {
        let fits = match (value.of.content(), declared.content()) {
            (_, Type::Unknown) if declared.absence().is_none() => return Term::truth(true),
            (_, Type::Unknown) | (Type::Nothing, _) | (Type::Int(_), Type::Int(_)) => true,
            (Type::Sequence(found), Type::Sequence(it)) => {
                found.fixed == it.fixed && (found == it || it.element == Type::Unknown)
            }
            (found, wanted) => found == wanted,
        };
        let fits = if fits { Term::truth(true) } else { self.maybe("the type of a value") };
        if declared.absence().is_some() { value.null.or(&fits) } else { value.null.not().and(&fits) }
    }

    pub(super) fn holds(&mut self, part: &Part, frame: &Frame<'_>) -> Term {
        let value = self.meaning(part, frame);
        if *value.of.content() != Type::Bool {
            return self.maybe(&format!("`{part}`, whose type is not known"));
        }
        self.script.name("Bool", value.null.not().and(&value.is_nonzero()))
    }

    fn meaning(&mut self, part: &Part, frame: &Frame<'_>) -> Value {
        self.known_meaning(part, frame).unwrap_or_else(|| self.unknown(&Type::Unknown, &part.to_string()))
    }

    fn integer(&mut self, part: &Part, frame: &Frame<'_>) -> Option<Value> {
        Some(self.meaning(part, frame)).filter(|it| matches!(it.of.content(), Type::Int(_) | Type::Nothing))
    }

    fn known_meaning(&mut self, part: &Part, frame: &Frame<'_>) -> Option<Value> {
        let int = |null: Term, term: Term| Value { of: Type::Int(Width::Unbounded), null, term };
        let unless = |null: &Term, value: Value| Value { null: null.or(&value.null), ..value };
        Some(match part {
            Part::Int(number) => int(Term::truth(false), Term::int(*number)),
            Part::Bool(truth) => Value::boolean(&Term::truth(*truth)),
            Part::Null => Value::absent(Type::Nothing),
            Part::Raises(error) if error.is_none() || *error == frame.error => Value::boolean(&frame.raises),
            Part::Raises(_) => Value::boolean(&frame.raises.and(&self.maybe("the type of the error"))),
            Part::Words(text) => {
                let fresh = self.maybe(&format!("\"{text}\", which has no formula"));
                let is_at_entry = frame.result.is_none() && frame.locals.is_empty();
                Value::boolean(if is_at_entry {
                    self.words.entry((frame.call, text.clone())).or_insert(fresh)
                } else {
                    &fresh
                })
            }
            Part::Name(name) => match frame.locals.iter().rev().find(|it| it.0 == *name) {
                Some((_, local)) => local.clone(),
                None if name == "result" && frame.result.is_some() => frame.result.clone()?,
                None if let Some(slot) = frame.signature.parameter(name) => frame.arguments[slot].clone(),
                None => frame.signature.receiver_field(name).and_then(|_| self.load(&frame.arguments[0], name))?,
            },
            Part::Field(owner, name) => {
                if let Part::Name(owner) = &**owner
                    && let Some(of @ Type::Enum(it)) = frame.signature.enumeration(owner)
                {
                    return Some(Value::present(
                        of.clone(),
                        Term::int(it.members.iter().position(|it| it == name)? as i128),
                    ));
                }
                let owner = self.meaning(owner, frame);
                let length = (name == "length").then(|| self.load(&owner, LENGTH)).flatten();
                unless(&owner.null, length.or_else(|| self.load(&owner, name))?)
            }
            Part::Index(owner, index) => {
                let (owner, index) = (self.meaning(owner, frame), self.meaning(index, frame));
                let (element, in_range) = self.element(&owner, &index)?;
                unless(&owner.null.or(&index.null).or(&in_range.not()), element)
            }
            Part::Not(inner) => Value::boolean(&self.holds(inner, frame).not()),
            Part::Apply(name, arguments) if name == "old" => {
                let now = std::mem::replace(&mut self.state.heap, frame.old.clone());
                let value = self.meaning(&arguments[0], &Frame { locals: Vec::new(), result: None, ..frame.clone() });
                self.state.heap = now;
                // An object is compared as it was, so it must not be read in the present heap.
                if value.of.content().is_scalar() { value } else { Value { of: Type::Unknown, ..value } }
            }
            Part::Apply(name, arguments) => {
                let first = self.meaning(&arguments[0], frame);
                if let Some(tested) = tested_type(name, self.language) {
                    return Some(Value::boolean(&self.conforms(&first, &tested)));
                }
                if name == "len" {
                    return Some(unless(&first.null, self.load(&first, LENGTH)?));
                }
                let last = first.of.width().and(self.integer(arguments.last()?, frame))?;
                let term = match name.as_str() {
                    "abs" => Term::apply("abs", &[&first.term]),
                    "min" | "max" => first
                        .term
                        .with(if name == "min" { "<" } else { ">" }, &last.term)
                        .choose(&first.term, &last.term),
                    _ => first.term.wrap(Width::named(name)?.range()?),
                };
                int(first.null.or(&last.null), self.script.name("Int", term))
            }
            Part::Binary(operator, left, right) if operator.is_logical() => {
                let (left, right) = (self.holds(left, frame), self.holds(right, frame));
                Value::boolean(&match operator {
                    Operator::And => left.and(&right),
                    Operator::Or => left.or(&right),
                    Operator::Implies => left.implies(&right),
                    _ => left.with("=", &right),
                })
            }
            Part::Binary(operator @ (Operator::Equal | Operator::Unequal), left, right) => {
                let (left, right) = (self.meaning(left, frame), self.meaning(right, frame));
                let equal = equality(&left, &right)
                    .or_else(|| Some(self.maybe(&format!("`{part}`, whose types are not known"))))?;
                Value::boolean(&if *operator == Operator::Equal { equal } else { equal.not() })
            }
            Part::Binary(operator, left, right) => {
                let (left, right) = (self.integer(left, frame)?, self.integer(right, frame)?);
                let null = left.null.or(&right.null);
                let term = arithmetic(*operator, &left.term, &right.term, frame.signature.language)?;
                if operator.is_comparison() {
                    return Some(Value::boolean(&null.not().and(&term)));
                }
                let null = if operator.divides() { null.or(&right.is_nonzero().not()) } else { null };
                int(null, self.script.name("Int", term))
            }
        })
    }
}

/// `None` unless both are scalars of one kind, or one is the null literal.
pub(super) fn equality(left: &Value, right: &Value) -> Option<Term> {
    let both_null = left.null.and(&right.null);
    match (left.of.content(), right.of.content()) {
        (Type::Nothing, _) | (_, Type::Nothing) => return Some(both_null),
        (Type::Int(_), Type::Int(_)) => {}
        (one, other) if one == other && one.is_scalar() => {}
        _ => return None,
    }
    Some(both_null.or(&left.null.or(&right.null).not().and(&left.term.with("=", &right.term))))
}

/// An ordering or an operation on integers without bounds; `None` if it gives a fraction.
pub(super) fn arithmetic(operator: Operator, left: &Term, right: &Term, language: Language) -> Option<Term> {
    Some(match operator {
        Operator::Divide if crate::code::is_dynamic(language) => return None,
        Operator::Divide | Operator::FloorDivide => left.divide(right, operator == Operator::FloorDivide),
        Operator::Remainder => left.remainder(right, language == Language::Python),
        _ => left.with(operator.syntax().0, right),
    })
}
