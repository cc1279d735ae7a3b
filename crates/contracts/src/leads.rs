//! Reasons to think that there is a bug. Each becomes a task for the validator.

use gainsay_finding::Place;
use gainsay_prover::{Kind, Outcome, Report};
use gainsay_repo::digest;

use crate::plan::Plan;
use crate::stored::contract::Clause;
use crate::stored::reasoning::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Model,
    Solver,
    /// A caller and its callee disagree.
    Clash,
}

#[derive(Clone, Debug)]
pub(crate) struct Lead {
    pub(crate) origin: Origin,
    pub(crate) function: String,
    /// Where its reproducer or its dismissal is stored.
    pub(crate) folder: String,
    pub(crate) place: Place,
    pub(crate) failure: Failure,
    pub(crate) clause: Option<Clause>,
}

impl Plan<'_> {
    /// `report` is the solver's, with no invariants. Once the model has had its say, a counterexample to a
    /// postcondition or a callee's precondition that it passed over is a lead all the same.
    pub(crate) fn leads(&self, unit: usize, report: Option<&Report>) -> Vec<Lead> {
        let Some(reasoning) = self.reasonings[unit].current() else { return Vec::new() };
        let mut leads: Vec<Lead> =
            reasoning.fails.iter().map(|failure| self.lead(Origin::Model, unit, failure.clone())).collect();
        if leads.is_empty() {
            leads.extend(report.and_then(|report| self.refutation(unit, report)));
        }
        leads
    }

    pub(crate) fn clashes(&self, unit: usize) -> Vec<Lead> {
        let expectations = self.contracts[unit].current().into_iter().flat_map(|contract| &contract.callers);
        let lead = |(id, why): (&String, &String)| {
            let units = &self.codebase.units;
            let caller = units[unit].callers.iter().copied().find(|&caller| units[caller].function.id == *id)?;
            let site = units[caller].sites.iter().find(|site| site.callee == unit)?;
            let at = self.codebase.file_of(caller).text.get(site.range.clone())?.to_owned();
            let why = format!("`{}` and `{}` disagree: {why}", units[caller].function.name, units[unit].function.name);
            Some(self.lead(Origin::Clash, caller, Failure { at, why, ..Failure::default() }))
        };
        expectations.filter_map(|it| Some((&it.function, it.clash.as_ref()?))).filter_map(lead).collect()
    }

    fn refutation(&self, unit: usize, report: &Report) -> Option<Lead> {
        report.obligations.iter().find_map(|obligation| {
            let Outcome::Refuted(counterexample) = &obligation.outcome else { return None };
            let breaks = match obligation.kind {
                _ if !counterexample.is_exact() => return None,
                Kind::Postcondition { clause } => Some(format!("Q{}", clause + 1)),
                Kind::Precondition { .. } => None,
                _ => return None,
            };
            let at =
                self.codebase.lines(unit).into_iter().find(|&(line, _)| line == obligation.line)?.1.trim().to_owned();
            let why = format!("The solver refutes this: {}", obligation.claim);
            let mut lead =
                self.lead(Origin::Solver, unit, Failure { at, breaks, input: counterexample.to_string(), why });
            lead.place.line = obligation.line;
            Some(lead)
        })
    }

    fn lead(&self, origin: Origin, unit: usize, failure: Failure) -> Lead {
        let own = &self.codebase.units[unit];
        let number = failure.breaks.as_deref().and_then(|label| label.strip_prefix('Q')?.parse::<usize>().ok());
        let clause =
            number.and_then(|number| Some((*self.specification(unit)?.origins.get(number.checked_sub(1)?)?).clone()));
        let line = self.codebase.line_of(unit, &failure.at).unwrap_or(own.function.line);
        // Solvers differ in the inputs that they choose.
        let input = if origin == Origin::Solver { "" } else { &failure.input };
        Lead {
            origin,
            function: own.function.id.clone(),
            folder: format!("{}.{}", own.stem, &digest([&failure.at, input])[..6]),
            place: Place { file: own.function.file.clone(), line },
            failure,
            clause,
        }
    }
}
