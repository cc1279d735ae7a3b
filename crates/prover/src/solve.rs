//! Sends a function's goals to the solver, and turns its replies into outcomes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::time::Duration;

use gainsay_smt::{Reply, Solver};

use crate::term::{Doubt, Term};
use crate::types::Type;
use crate::walk::{Goal, Task, Walker};
use crate::{Clause, Contract, Counterexample, Formula, Function, Kind, Obligation, Outcome, Report, Signature};

const GOAL_LIMIT: Duration = Duration::from_secs(2);
const FUNCTION_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Callee {
    pub signature: Signature,
    pub contract: Contract,
}

/// What is known of the code around and within a function.
#[derive(Clone, Debug, Default)]
pub struct Context {
    /// By position in [`Function::calls`]. Only for calls that have one certain target.
    pub callees: BTreeMap<usize, Callee>,
    /// By the loop's first line.
    pub invariants: BTreeMap<u32, Vec<Clause>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Prover {
    solver: Option<Solver>,
}

fn open(reason: impl Into<String>) -> Outcome {
    Outcome::Open { reason: reason.into() }
}

impl Prover {
    /// Uses `z3`, or else `cvc5`, or else leaves everything open.
    pub fn installed() -> Self {
        let works = |solver: &Solver| {
            solver.run("(set-logic ALL)(check-sat)", FUNCTION_LIMIT).is_ok_and(|it| it == [Reply::Sat])
        };
        Self::using([Solver::Z3, Solver::Cvc5].into_iter().find(works))
    }

    /// With `None`, obligations are only listed.
    pub fn using(solver: Option<Solver>) -> Self {
        Self { solver }
    }

    pub fn solver_name(&self) -> Option<&'static str> {
        self.solver.map(Solver::name)
    }

    pub fn check(&self, function: &Function, contract: &Contract, context: &Context) -> Report {
        let mut walker = Walker::enter(&function.signature, &contract.precondition());
        walker.function(&Task { function, contract, context });
        let line = function.outline.lines.first_line;
        let obstacle =
            function.obstacle.clone().or(walker.is_exhausted().then(|| "the function is too large".to_owned()));
        let (outcomes, whole) = match obstacle {
            Some(reason) => (Err(reason.clone()), Some((Kind::Unread, "the function meets its contract", reason))),
            None => match self.solve(&walker) {
                Ok(None) => {
                    let reason = "no input meets the precondition".to_owned();
                    (Err(reason.clone()), Some((Kind::Satisfiable, "the precondition can be met", reason)))
                }
                other => (other.map(Option::unwrap_or_default), None),
            },
        };
        let outcomes = outcomes.unwrap_or_else(|reason| vec![open(reason); walker.goals.len()]);
        let mut obligations: Vec<Obligation> = (walker.goals.into_iter().zip(outcomes))
            .map(|(Goal { kind, line, claim, .. }, outcome)| Obligation { kind, line, claim, outcome })
            .collect();
        obligations.extend(whole.map(|(kind, claim, reason)| Obligation {
            kind,
            line,
            claim: claim.into(),
            outcome: open(reason),
        }));
        for line in function.loop_lines().into_iter().filter(|line| !context.invariants.contains_key(line)) {
            if obligations.iter().any(|it| it.line >= line && it.outcome != Outcome::Proved) {
                let claim = "an invariant holds before the loop and after each round, and gives what follows".into();
                obligations.push(Obligation {
                    kind: Kind::LoopExit,
                    line,
                    claim,
                    outcome: open("the loop has no invariant"),
                });
            }
        }
        obligations.sort_by_key(|it| it.line);
        Report { obligations }
    }

    /// Refuted by an input that callers may pass, under `offered`, and that the function's own `required` forbids.
    pub fn clash(&self, signature: &Signature, offered: &Formula, required: &Formula) -> Outcome {
        let mut walker = Walker::enter(signature, offered);
        walker.show_on_entry(required);
        match self.solve(&walker) {
            Ok(outcomes) => {
                outcomes.and_then(|mut it| it.pop()).unwrap_or(open("no input meets the callers' precondition"))
            }
            Err(reason) => open(reason),
        }
    }

    /// An outcome for each goal, or `None` if the precondition cannot be met.
    fn solve(&self, walker: &Walker<'_>) -> Result<Option<Vec<Outcome>>, String> {
        let solver = self.solver.ok_or("neither z3 nor cvc5 is installed")?;
        let limit = if solver == Solver::Z3 { "timeout" } else { "tlimit-per" };
        let mut script = format!(
            "(set-option :produce-models true)\n(set-option :{limit} {})\n(set-logic ALL)\n",
            GOAL_LIMIT.as_millis()
        );
        script.push_str(&walker.script.text);
        let inputs = walker.inputs.iter().flat_map(|it| [&it.1, &it.2]);
        let shown = inputs.chain(walker.elements_read.iter().flat_map(|it| [&it.1, &it.2]));
        let shown: String = shown.map(|it| format!("{} ", it.text)).collect();
        let failing = walker.goals.iter().map(|goal| goal.path.and(&goal.holds.not()));
        for case in [walker.start.clone()].into_iter().chain(failing) {
            let _ = writeln!(script, "(push 1)(assert {})(check-sat)(get-value ({shown}true))(pop 1)", case.text);
        }
        let replies = solver.run(&script, FUNCTION_LIMIT).map_err(|error| error.to_string())?;
        // Any other reply means that a command was refused, and then no answer can be trusted.
        let answers: Vec<&[Reply]> = replies.chunks(2).collect();
        let is_answer = |pair: &&[Reply]| {
            matches!(
                pair,
                [Reply::Sat, Reply::Values(_)] | [Reply::Unsat | Reply::Unknown, Reply::Values(_) | Reply::Error(_)]
            )
        };
        if answers.len() != walker.goals.len() + 1 || !answers.iter().all(is_answer) {
            return Err(format!("{} refused the problem: {:?}", solver.name(), replies.first()));
        }
        if answers[0][0] == Reply::Unsat {
            return Ok(None);
        }
        let outcome = |(goal, answer): (&Goal, &&[Reply])| match answer {
            [Reply::Unsat, _] => Outcome::Proved,
            [Reply::Sat, Reply::Values(values)] => refutation(walker, goal, values),
            _ => open(format!("{} did not decide it in {} s", solver.name(), GOAL_LIMIT.as_secs())),
        };
        let mut outcomes: Vec<Outcome> = walker.goals.iter().zip(&answers[1..]).map(outcome).collect();
        withdraw_unfounded(walker, &mut outcomes);
        Ok(Some(outcomes))
    }
}

/// A proof that assumed another goal, such as an invariant, stands only if that one does.
fn withdraw_unfounded(walker: &Walker<'_>, outcomes: &mut [Outcome]) {
    let unproved = |goal: &Goal, outcomes: &[Outcome]| {
        goal.path.doubts.iter().find_map(|&doubt| match walker.script.doubts[doubt] {
            Doubt::Assumes(other) if outcomes.get(other) != Some(&Outcome::Proved) => Some(other),
            _ => None,
        })
    };
    while let Some((at, other)) = (walker.goals.iter().enumerate())
        .find_map(|(at, goal)| (outcomes[at] == Outcome::Proved).then(|| Some((at, unproved(goal, outcomes)?)))?)
    {
        let claim = walker.goals.get(other).map_or("an invariant", |it| &it.claim);
        outcomes[at] = open(format!("it follows only from what is not proved: {claim}"));
    }
}

fn refutation(walker: &Walker<'_>, goal: &Goal, values: &[(String, String)]) -> Outcome {
    let doubts = |term: &Term| term.doubts.iter().map(|&it| &walker.script.doubts[it]).collect::<Vec<_>>();
    if let Some(Doubt::Unknown(what)) = doubts(&goal.holds).into_iter().find(|it| matches!(it, Doubt::Unknown(_))) {
        return open(format!("it depends on {what}"));
    }
    let rests_on: BTreeSet<String> = [doubts(&goal.holds), doubts(&goal.path)]
        .concat()
        .into_iter()
        .filter_map(|it| if let Doubt::Unknown(what) | Doubt::Described(what) = it { Some(what.clone()) } else { None })
        .collect();
    let show = |value: &str, of: &Type| {
        let number = value.replace(['(', ')', ' '], "");
        match of.content() {
            Type::Bool => Some((number != "0").to_string()),
            Type::Int(_) => Some(number),
            Type::Enum(it) => Some(format!("{}.{}", it.name, it.members.get(number.parse::<usize>().ok()?)?)),
            _ => None,
        }
    };
    let (mut pairs, mut input) = (values.as_chunks::<2>().0.iter(), Vec::<(String, String)>::new());
    for ((name, _, _, of), [null, value]) in walker.inputs.iter().zip(&mut pairs) {
        let is_within_null = input.iter().any(|(owner, value)| {
            value == "null" && (name.starts_with(&format!("{owner}.")) || *name == format!("len({owner})"))
        });
        let shown = if null.1 == "true" { Some("null".to_owned()) } else { show(&value.1, of) };
        input.extend(shown.filter(|_| !is_within_null).map(|shown| (name.clone(), shown)));
    }
    for ((array, ..), [index, value]) in walker.elements_read.iter().zip(pairs) {
        let Some((name, _, of)) = walker.sequences.iter().find(|it| it.1 == *array) else { continue };
        let length = input.iter().find(|it| it.0 == format!("len({name})")).and_then(|it| it.1.parse::<u64>().ok());
        let index = index.1.parse::<u64>().ok().filter(|it| Some(*it) < length);
        let element = index.zip(show(&value.1, of)).map(|(index, value)| (format!("{name}[{index}]"), value));
        input.extend(element.filter(|it| !input.contains(it)));
    }
    Outcome::Refuted(Counterexample { input, rests_on: rests_on.into_iter().collect() })
}
