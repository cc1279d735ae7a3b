//! What had to be shown of a function, and how each attempt ended.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// In the order of the source.
    pub obligations: Vec<Obligation>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obligation {
    pub kind: Kind,
    /// In the file, from 1.
    pub line: u32,
    /// What has to be shown, as a sentence for a person or a model.
    pub claim: String,
    pub outcome: Outcome,
}

/// `clause` counts within the list that the clause came from; `call` within [`crate::Function::calls`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Precondition {
        call: usize,
        clause: usize,
    },
    Postcondition {
        clause: usize,
    },
    /// An error is raised, and the contract says nothing of errors.
    ErrorExit,
    InvariantEntry,
    InvariantPreserved,
    /// What follows a loop is shown from its invariant and its condition alone. This is open if there is no invariant
    /// and something after the loop was not proved without one.
    LoopExit,
    Assertion,
    DivisionByZero,
    Overflow,
    IndexRange,
    NullUse,
    /// An argument or a result has its declared type, where no compiler sees to that.
    DeclaredType,
    /// The precondition can be met. Listed only if it cannot, since everything would follow from it.
    Satisfiable,
    /// Code that the prover does not read, and whose own obligations are therefore not listed.
    Unread,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Proved,
    Refuted(Counterexample),
    Open { reason: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counterexample {
    /// Such as `("n", "-1")`, `("len(xs)", "0")`, `("self.next", "null")`. What is not listed does not matter.
    pub input: Vec<(String, String)>,
    /// The unknown values that the solver was free to choose. If there are any, the input may not really fail.
    pub rests_on: Vec<String>,
}

impl Report {
    /// Whether a postcondition was shown, and nothing is left.
    pub fn is_proved(&self) -> bool {
        self.obligations.iter().any(|it| matches!(it.kind, Kind::Postcondition { .. }))
            && self.obligations.iter().all(|it| it.outcome == Outcome::Proved)
    }
}

impl Counterexample {
    pub fn is_exact(&self) -> bool {
        self.rests_on.is_empty()
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input: Vec<String> = self.input.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        out.write_str(&if input.is_empty() { "any input".to_owned() } else { input.join(", ") })?;
        if self.is_exact() { Ok(()) } else { write!(out, " (depending on {})", self.rests_on.join("; ")) }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Proved => out.write_str("proved"),
            Self::Refuted(counterexample) => write!(out, "refuted by {counterexample}"),
            Self::Open { reason } => write!(out, "open: {reason}"),
        }
    }
}
