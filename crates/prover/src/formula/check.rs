//! Finds the names and types in a formula that cannot be right.

use gainsay_index::Language;

use super::{Operator, Part, Position};
use crate::Signature;
use crate::code::is_dynamic;
use crate::types::{Type, Width};

const INT: Type = Type::Int(Width::Unbounded);

pub(crate) fn check(part: &Part, signature: &Signature, position: Position) -> Result<(), String> {
    Checker { signature, position }.expect(part, &Type::Bool)
}

#[derive(Clone, Copy)]
struct Checker<'s> {
    signature: &'s Signature,
    position: Position,
}

fn noun(of: &Type) -> Option<&'static str> {
    Some(match of.content() {
        Type::Bool => "a condition",
        Type::Int(_) => "an integer",
        Type::Enum(_) => "an enum",
        Type::Sequence(_) => "a sequence",
        _ => return None,
    })
}

fn choices(name: &str, known: &[&str]) -> String {
    match known.iter().find(|other| strsim::jaro_winkler(name, other) > 0.85) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("use one of [{}], or write a constant's value", known.join(", ")),
    }
}

impl Checker<'_> {
    fn expect(self, part: &Part, wanted: &Type) -> Result<(), String> {
        match (noun(&self.type_of(part)?), noun(wanted)) {
            (Some(found), Some(wanted)) if found != wanted => {
                Err(format!("`{part}` is {found}, where {wanted} is needed"))
            }
            _ => Ok(()),
        }
    }

    fn type_of(self, part: &Part) -> Result<Type, String> {
        let signature = self.signature;
        let at_exit = |found: Type| match self.position {
            Position::Postcondition => Ok(found),
            Position::Precondition => Err(format!("`{part}` exists only in a postcondition, outside `old`")),
        };
        Ok(match part {
            Part::Int(_) => INT,
            Part::Bool(_) | Part::Words(_) => Type::Bool,
            Part::Null => Type::Nothing,
            Part::Raises(_) => at_exit(Type::Bool)?,
            Part::Name(name) => match (signature.parameter(name), signature.receiver_field(name)) {
                (Some(slot), _) => signature.parameters[slot].1.clone(),
                _ if name == "result" => at_exit(signature.result.clone())?,
                (_, Some(field)) => field.clone(),
                _ => {
                    let known: Vec<&str> = signature.parameters.iter().map(|it| &*it.0).chain(["result"]).collect();
                    return Err(format!("`{name}` is not a parameter; {}", choices(name, &known)));
                }
            },
            Part::Field(owner, name) => match &**owner {
                Part::Name(owner) if let Some(found @ Type::Enum(it)) = signature.enumeration(owner) => {
                    if !it.members.contains(name) {
                        let known: Vec<&str> = it.members.iter().map(String::as_str).collect();
                        return Err(format!("`{owner}` has no member `{name}`; {}", choices(name, &known)));
                    }
                    found.clone()
                }
                // A type of another file.
                Part::Name(owner) if owner.starts_with(char::is_uppercase) => Type::Unknown,
                _ => self.type_of(owner)?.field(name).cloned().unwrap_or(Type::Unknown),
            },
            Part::Index(owner, index) => self.type_of(owner).and(self.type_of(index)).map(|_| Type::Unknown)?,
            Part::Not(inner) => self.expect(inner, &Type::Bool).map(|()| Type::Bool)?,
            Part::Apply(name, arguments) => match name.as_str() {
                "old" => Self { position: Position::Precondition, ..self }.type_of(&arguments[0])?,
                "len" => self.expect(&arguments[0], &Type::sequence(Type::Unknown, true)).map(|()| INT)?,
                test if test.starts_with("is_") => self.type_of(&arguments[0]).map(|_| Type::Bool)?,
                _ => arguments.iter().try_for_each(|it| self.expect(it, &INT)).map(|()| INT)?,
            },
            Part::Binary(Operator::Divide, ..) if is_dynamic(signature.language) => {
                let name = if signature.language == Language::Python { "Python" } else { "JavaScript" };
                return Err(format!("`/` gives a fraction in {name}; write `//`, or multiply the other side"));
            }
            Part::Binary(Operator::Equal | Operator::Unequal, left, right) => {
                self.expect(right, &self.type_of(left)?).map(|()| Type::Bool)?
            }
            Part::Binary(operator, left, right) => {
                let operand = if operator.is_logical() { Type::Bool } else { INT };
                self.expect(left, &operand).and(self.expect(right, &operand))?;
                if operator.is_comparison() { Type::Bool } else { operand }
            }
        })
    }
}
