//! What a function is checked against: its own clauses, and its callers' expectations merged into one.

use gainsay_prover::{self as prover, Formula};

use crate::plan::Plan;
use crate::stored::contract::{Clause, Contract};

pub(crate) struct Specification<'a> {
    pub(crate) merged: prover::Contract,
    /// The clause from which each postcondition comes.
    pub(crate) origins: Vec<&'a Clause>,
}

impl Plan<'_> {
    pub(crate) fn specification(&self, unit: usize) -> Option<Specification<'_>> {
        let (contract, own) = (self.contracts[unit].current()?, &self.codebase.units[unit]);
        let mut expectations: Vec<_> = contract.callers.iter().map(|it| pair(&it.gives, &it.expects)).collect();
        // Callers whom nobody asked may pass anything that the function itself allows.
        if own.function.is_public || own.callers.len() > expectations.len() {
            expectations.push(prover::Contract::default());
        }
        let (mut merged, of_callers) =
            (pair(&contract.requires, &contract.ensures), prover::Contract::merge(&expectations));
        merged.requires.extend(of_callers.requires);
        merged.ensures.extend(of_callers.ensures);
        let origins = contract.ensures.iter().chain(contract.callers.iter().flat_map(|it| &it.expects)).collect();
        Some(Specification { merged, origins })
    }
}

impl Contract {
    /// What `caller` must show at a call, and may then assume.
    ///
    /// That includes what it was said to pass, since the callee was checked on that assumption.
    pub(crate) fn at_call(&self, caller: &str) -> prover::Contract {
        let mut contract = pair(&self.requires, &self.ensures);
        if let Some(expectation) = self.of_caller(caller) {
            contract.requires.extend(converted(&expectation.gives));
            contract.ensures.extend(converted(&expectation.expects));
        }
        contract
    }
}

fn pair(requires: &[Clause], ensures: &[Clause]) -> prover::Contract {
    prover::Contract { requires: converted(requires).collect(), ensures: converted(ensures).collect() }
}

/// A formula that cannot be read counts as words. The survey reports it.
pub(crate) fn converted(clauses: &[Clause]) -> impl Iterator<Item = prover::Clause> {
    clauses.iter().map(|clause| prover::Clause {
        text: clause.says.clone(),
        formula: clause.formula.as_deref().and_then(|formula| Formula::parse(formula).ok()),
    })
}
