//! Checks a function against its contract with an SMT solver.
#![allow(dead_code)]

mod contract;
mod formula;
mod report;
mod types;

use std::collections::BTreeMap;
use std::ops::Range;

pub use contract::{Clause, Contract};
pub use formula::{FORMULA_GUIDE, Formula, FormulaError, Position};
use gainsay_index::Language;
pub use report::{Counterexample, Kind, Obligation, Outcome, Report};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ReadError(String);

pub struct SourceFile;

impl SourceFile {
    pub fn parse(_language: Language, _text: &str) -> Result<Self, ReadError> {
        Ok(Self)
    }

    /// The function called `name` (unqualified) that starts within these lines, from 1.
    pub fn function(&self, _name: &str, lines: std::ops::RangeInclusive<u32>) -> Result<Function, ReadError> {
        Ok(Function { signature: Signature, whole: Block { first_line: *lines.start(), last_line: *lines.end() } })
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    signature: Signature,
    whole: Block,
}

#[derive(Clone, Debug)]
pub struct Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub name: String,
    pub line: u32,
    pub bytes: Range<usize>,
}

impl Function {
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    pub fn blocks(&self, _most_lines: u32) -> Vec<Block> {
        vec![self.whole]
    }

    pub fn calls(&self) -> &[CallSite] {
        &[]
    }

    pub fn loop_lines(&self) -> Vec<u32> {
        Vec::new()
    }

    pub fn check_invariant(&self, _line: u32, _formula: &Formula) -> Result<(), FormulaError> {
        Ok(())
    }
}

impl Signature {
    pub fn check(&self, _formula: &Formula, _position: Position) -> Result<(), FormulaError> {
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct Callee {
    pub signature: Signature,
    pub contract: Contract,
}

#[derive(Clone, Debug, Default)]
pub struct Context {
    pub callees: BTreeMap<usize, Callee>,
    pub invariants: BTreeMap<u32, Vec<Clause>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Prover;

impl Prover {
    pub fn installed() -> Self {
        Self
    }

    pub fn solver_name(&self) -> Option<&'static str> {
        None
    }

    pub fn check(&self, function: &Function, _contract: &Contract, _context: &Context) -> Report {
        let (line, claim) = (function.whole.first_line, "the function meets its contract".to_owned());
        let outcome = Outcome::Open { reason: "the body is not read".into() };
        Report { obligations: vec![Obligation { kind: Kind::Unread, line, claim, outcome }] }
    }

    pub fn clash(&self, _signature: &Signature, _offered: &Formula, _required: &Formula) -> Outcome {
        Outcome::Open { reason: "the preconditions are not compared".into() }
    }
}
