//! A function's body, in the one small language to which every source language is lowered.

use gainsay_index::Language;

use crate::formula::Operator;
use crate::types::Type;

/// An index into [`crate::Function::variables`].
pub(crate) type Slot = usize;

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    /// `None` if it takes the type of its value.
    pub declared: Option<Type>,
    /// A closure, pointer or reference may change it at any time.
    pub escapes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub line: u32,
    /// The start of its source, for messages.
    pub text: String,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Int(i128, Type),
    Bool(bool),
    Null(Type),
    Member(Type, usize),
    Variable(Slot),
    Field(Box<Code>, String),
    Index(Box<Code>, Box<Code>),
    Length(Box<Code>),
    Not(Box<Code>),
    Binary(Operator, Box<Code>, Box<Code>),
    Convert(Box<Code>, Type),
    /// Rust's `Some` and `Ok`.
    Wrap(Box<Code>, crate::types::Absence),
    /// The content of an optional value. Without one, `?` returns and `unwrap` fails.
    Unwrap {
        value: Box<Code>,
        returns: bool,
    },
    IsAbsent(Box<Code>),
    /// `positional` if the arguments can be matched with parameters by their order.
    Call {
        site: usize,
        receiver: Option<Box<Code>>,
        arguments: Vec<Code>,
        positional: bool,
    },
    Assign(Box<Code>, Box<Code>),
    /// Its value is that of the last.
    Sequence(Vec<Code>),
    If(Box<Code>, Box<Code>, Box<Code>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Vec<Code>),
    Raise(Option<String>),
    Assert(Box<Code>),
    /// An unknown value, computed from these parts with no effect of its own.
    Unknown(Vec<Code>),
    /// The same, but it may also raise, and change any object.
    Effect(Vec<Code>),
    /// Source that is not understood: it may change these variables, and leave if it `jumps`.
    Unread {
        changes: Vec<Slot>,
        jumps: bool,
        calls: Vec<usize>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub condition: Code,
    pub body: Code,
    pub step: Code,
    /// A variable that rises by one from its first value, and the one that holds its bound.
    pub counter: Option<(Slot, Slot)>,
    /// The variables that the loop may assign.
    pub changes: Vec<Slot>,
    /// What an invariant may name, innermost last.
    pub scope: Vec<(String, Slot)>,
}

/// Whether a variable can hold a value of any type, whatever was declared.
pub(crate) fn is_dynamic(language: Language) -> bool {
    matches!(language.family(), Language::Python | Language::JavaScript)
}
