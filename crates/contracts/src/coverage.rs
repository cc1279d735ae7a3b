//! Says of each function what its result rests on.

use gainsay_finding::{Analysis, Check, Measure, Place, Results, Status, Unknown, Verdict};

use crate::code::Codebase;
use crate::text::counted;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    Proved,
    Argued,
    /// A model looked, and could not tell.
    Undecided(String),
    /// A task has yet to be answered.
    Unchecked,
}

impl Basis {
    const HEADINGS: [&str; 3] = ["proved by the solver", "argued by a model", "not checked"];

    fn heading(&self) -> &'static str {
        Self::HEADINGS[match self {
            Self::Proved => 0,
            Self::Argued => 1,
            Self::Undecided(_) | Self::Unchecked => 2,
        }]
    }
}

/// Adds a check for each file, which names its functions by what they rest on. `bases` are in the order of the units.
pub(crate) fn report(codebase: &Codebase, bases: &[(usize, Basis)], solver: Option<&str>, results: &mut Results) {
    let analysis = Analysis::Contracts;
    for in_file in bases.chunk_by(|(left, _), (right, _)| codebase.units[*left].file == codebase.units[*right].file) {
        let path = &codebase.file_of(in_file[0].0).path;
        let mut detail = tally(in_file);
        for heading in Basis::HEADINGS {
            let units = in_file.iter().filter(|(_, basis)| basis.heading() == heading);
            let names: Vec<&str> = units.map(|(unit, _)| codebase.units[*unit].function.name.as_str()).collect();
            detail.extend((!names.is_empty()).then(|| format!("\n{heading}: {}", names.join(", "))));
        }
        let is_faulty = |&(unit, _): &(usize, Basis)| {
            let mut reproduced =
                results.findings.iter().filter(|it| it.status == Status::Reproduced && it.place.file == *path);
            reproduced.any(|it| codebase.unit_at(path, it.place.line) == Some(unit))
        };
        let is_open = |(_, basis): &(usize, Basis)| *basis == Basis::Unchecked;
        let verdict = match () {
            () if in_file.iter().any(is_faulty) => Verdict::Violated,
            () if in_file.iter().any(is_open) || in_file.iter().all(|(_, it)| matches!(it, Basis::Undecided(_))) => {
                Verdict::Incomplete
            }
            () => Verdict::Holds,
        };
        results.checks.push(Check { analysis, name: path.clone(), verdict, detail });
    }
    for (unit, basis) in bases {
        let (Basis::Undecided(why), function) = (basis, &codebase.units[*unit].function) else { continue };
        let place = Some(Place { file: function.file.clone(), line: function.line });
        results.unknowns.push(Unknown {
            analysis,
            what: format!("`{}` could not be judged: {why}", function.name),
            place,
        });
    }
    let mut detail = format!("{}. An argument is no proof", tally(bases));
    detail.extend(solver.is_none().then_some(". With z3 or cvc5 on the PATH, formulas go to a solver"));
    let unresolved: usize = bases.iter().map(|(unit, _)| codebase.units[*unit].unresolved).sum();
    if unresolved > 0 {
        detail += &format!(
            ". No contract was applied at {}, which `gainsay calls` lists",
            counted(unresolved, "unresolved call")
        );
    }
    results.measures.push(Measure { analysis, name: "contracts".to_owned(), detail });
}

fn tally(bases: &[(usize, Basis)]) -> String {
    let count =
        |heading: &str| format!("{} {heading}", bases.iter().filter(|(_, basis)| basis.heading() == heading).count());
    format!("{}: {}", counted(bases.len(), "function"), Basis::HEADINGS.map(count).join(", "))
}
