//! The types that the prover tells apart.

use std::sync::Arc;

/// The range of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    /// Python's integers, and the arithmetic of formulas.
    Unbounded,
    /// A literal of Rust or Go, which takes the type of what it meets.
    Inferred,
    /// A JavaScript number that is an exact integer.
    Safe,
    Signed(u32),
    Unsigned(u32),
}

impl Width {
    /// `i8` to `u64`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let bits = name.get(1..)?.parse().ok().filter(|bits| [8, 16, 32, 64].contains(bits))?;
        match name.as_bytes()[0] {
            b'i' => Some(Self::Signed(bits)),
            b'u' => Some(Self::Unsigned(bits)),
            _ => None,
        }
    }

    pub(crate) fn range(self) -> Option<(i128, i128)> {
        match self {
            Self::Unbounded | Self::Inferred => None,
            Self::Safe => Some((1 - (1 << 53), (1 << 53) - 1)),
            Self::Signed(bits) => Some((-(1 << (bits - 1)), (1 << (bits - 1)) - 1)),
            Self::Unsigned(bits) => Some((0, (1 << bits) - 1)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Type {
    /// Anything else, floats included. Such a value may be null.
    Unknown,
    /// The content of the null literal: there is none.
    Nothing,
    Bool,
    Int(Width),
    Enum(Arc<Enum>),
    Sequence(Arc<Sequence>),
    Record(Arc<Record>),
    /// Never holds another `Optional`.
    Optional(Arc<Type>, Absence),
}

/// What an optional value is when it has no content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Absence {
    Null,
    Undefined,
    NullOrUndefined,
    /// Rust's `Err`.
    Error,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Enum {
    pub name: String,
    pub members: Vec<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Sequence {
    pub element: Type,
    /// Nothing can change the length of a value of this type.
    pub fixed: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Record {
    pub name: String,
    /// Only plain stored fields: no property, and nothing volatile.
    pub fields: Vec<(String, Type)>,
}

impl Type {
    pub(crate) fn sequence(element: Self, fixed: bool) -> Self {
        let element = if element.is_scalar() { element } else { Self::Unknown };
        Self::Sequence(Arc::new(Sequence { element, fixed }))
    }

    pub(crate) fn optional(self, absence: Absence) -> Self {
        let content = if matches!(self, Self::Optional(..)) { Self::Unknown } else { self };
        Self::Optional(Arc::new(content), absence)
    }

    /// The type when the value is not null.
    pub(crate) fn content(&self) -> &Self {
        if let Self::Optional(content, _) = self { content } else { self }
    }

    pub(crate) fn absence(&self) -> Option<Absence> {
        if let Self::Optional(_, absence) = self { Some(*absence) } else { None }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        matches!(self, Self::Bool | Self::Int(_) | Self::Enum(_))
    }

    pub(crate) fn width(&self) -> Option<Width> {
        if let Self::Int(width) = self.content() { Some(*width) } else { None }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        let Self::Record(record) = self.content() else { return None };
        record.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// A type that has the values of both.
    pub(crate) fn join(&self, other: &Self) -> Self {
        let content = match (self.content(), other.content()) {
            (left, right) if left == right => left.clone(),
            (Self::Nothing, it) | (it, Self::Nothing) => it.clone(),
            (Self::Int(Width::Inferred), it @ Self::Int(_)) | (it @ Self::Int(_), Self::Int(Width::Inferred)) => {
                it.clone()
            }
            (Self::Sequence(left), Self::Sequence(right)) if left.fixed == right.fixed => {
                Self::sequence(Self::Unknown, left.fixed)
            }
            _ => Self::Unknown,
        };
        let absence = match (self.absence(), other.absence()) {
            (None, None) => return content,
            (Some(left), Some(right)) if left != right => Absence::NullOrUndefined,
            // In JavaScript a value of unknown type may be absent in either way.
            _ if [self, other].contains(&&Self::Unknown) => {
                let is_error = [self, other].iter().any(|it| it.absence() == Some(Absence::Error));
                if is_error { Absence::Error } else { Absence::NullOrUndefined }
            }
            (Some(absence), _) | (_, Some(absence)) => absence,
        };
        content.optional(absence)
    }
}
