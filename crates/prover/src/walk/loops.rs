//! A loop is one arbitrary round, from any state that its invariant allows.

use std::collections::BTreeMap;

use super::formulas::Frame;
use super::{Task, Walker};
use crate::code::{Code, Loop, Slot};
use crate::term::{Doubt, Term};
use crate::types::Type;
use crate::{Clause, Kind};

impl Walker<'_> {
    /// Guesses that the loop keeps the types of its variables and changes no object, and gives up what a round belies.
    pub(super) fn repeat(&mut self, found: &Loop, at: &Code, task: &Task<'_>) {
        let clauses = task.context.invariants.get(&at.line).map_or(&[][..], Vec::as_slice);
        let range = found.counter.and_then(|(counter, bound)| self.range(counter, bound));
        let first_goal = self.goals.len();
        self.show_invariant(Kind::InvariantEntry, clauses, found, at, task);
        let (before, goals, failures, jumps) =
            (self.state.clone(), self.goals.len(), self.failures.len(), self.jumps.clone());
        let mut types: BTreeMap<Slot, Type> = found
            .changes
            .iter()
            .filter_map(|&slot| Some((slot, before.variables[slot].as_ref()?.of.clone())))
            .collect();
        let mut heap = before.heap.clone();
        let doubt = match clauses {
            [] => Doubt::Unknown(format!("what the loop in line {} changes, as it has no invariant", at.line)),
            _ => Doubt::Described(format!("what the loop in line {} changes, known only by its invariant", at.line)),
        };
        loop {
            self.state.heap = heap.clone();
            for (&slot, of) in &types {
                self.state.variables[slot] = Some(self.fresh(of, Some(&doubt)));
            }
            if let Some(((start, bound), now)) =
                range.as_ref().zip(found.counter.and_then(|it| self.state.variables[it.0].clone()))
            {
                let last = start.with("<", bound).choose(bound, start);
                self.assume(&start.with("<=", &now.term).and(&now.term.with("<=", &last)));
            }
            // An earlier round may have left or failed, whatever this one does.
            let mut premise = self.script.constant("Bool", Some(&doubt));
            for it in clauses {
                let frame = self.loop_frame(found, at, task);
                premise = premise.and(&self.holds(&it.condition().0, &frame));
            }
            let mark = self.script.doubts.len();
            for goal in (first_goal..goals).chain(first_goal..goals) {
                premise = self.script.doubt(premise, Doubt::Assumes(goal));
            }
            self.assume(&premise);
            self.jumps.push(Default::default());
            let goes_on = self.test(&found.condition, task);
            let finished = self.split(&goes_on.not());
            self.run(&found.body, task);
            let [breaks, continues] = self.jumps.pop().unwrap_or_default();
            continues.into_iter().for_each(|state| self.join(state));
            self.run(&found.step, task);
            let guessed = (types.clone(), heap.len());
            if !self.state.path.is(false) {
                heap.retain(|key, value| self.state.heap.get(key) == Some(value));
                for (&slot, of) in &mut types {
                    *of = of.join(self.state.variables[slot].as_ref().map_or(&Type::Unknown, |it| &it.of));
                }
            }
            if guessed == (types.clone(), heap.len()) || self.is_exhausted() {
                // The second half of the premise's assumptions are these goals, which only now have a place.
                for offset in 0..clauses.len() {
                    self.script.doubts[mark + clauses.len() + offset] = Doubt::Assumes(self.goals.len() + offset);
                }
                self.show_invariant(Kind::InvariantPreserved, clauses, found, at, task);
                self.state = finished;
                breaks.into_iter().for_each(|state| self.join(state));
                return;
            }
            self.goals.truncate(goals);
            self.failures.truncate(failures);
            (self.state, self.jumps) = (before.clone(), jumps.clone());
        }
    }

    /// The ends of a counted loop's range, if they are integers. A literal start takes the type of the bound.
    fn range(&mut self, counter: Slot, bound: Slot) -> Option<(Term, Term)> {
        let bound = self.state.variables[bound].clone().filter(|it| matches!(it.of, Type::Int(_)))?;
        let start = self.state.variables[counter].as_mut().filter(|it| matches!(it.of, Type::Int(_)))?;
        start.of = start.of.join(&bound.of);
        Some((start.term.clone(), bound.term))
    }

    fn show_invariant(&mut self, kind: Kind, clauses: &[Clause], found: &Loop, at: &Code, task: &Task<'_>) {
        let when = if kind == Kind::InvariantEntry { "before the loop" } else { "after each round" };
        for it in clauses {
            let frame = self.loop_frame(found, at, task);
            let holds = self.holds(&it.condition().0, &frame);
            self.goal(kind, at.line, format!("{when}: {}", it.text), &holds);
        }
    }
}

impl<'a> Walker<'a> {
    fn loop_frame(&mut self, found: &Loop, at: &Code, task: &Task<'_>) -> Frame<'a> {
        let mut frame = Frame { call: self.script.text.len(), ..self.entry.clone() };
        for (name, slot) in &found.scope {
            let known = self.state.variables[*slot].clone().filter(|_| !task.function.variables[*slot].escapes);
            frame.locals.push((name.clone(), known.unwrap_or_else(|| self.unknown(&Type::Unknown, &at.text))));
        }
        frame
    }
}
