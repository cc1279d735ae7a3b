//! Where each function stands: whether its contract and the reasoning on it fit the code as it is.
//!
//! A stored answer holds a hash of what its author was shown. It is current while that hash stays the same, so an edit
//! reopens only what it can affect.

mod batches;
mod layers;

use std::collections::BTreeMap;
use std::path::Path;

use batches::{Room, pack};
use gainsay_index::calls::FunctionKind;
use gainsay_repo::digest;

use crate::code::{Codebase, Definitions, Excerpt, Mentions};
use crate::error::Result;
use crate::stored::contract::Contract;
use crate::stored::reasoning::Reasoning;
use crate::stored::scope::Method;

/// More callers than these seldom expect anything new.
const MOST_CALLERS: usize = 4;
/// A call through an interface can have hundreds of targets.
const MOST_CALLEES: usize = 16;
const FOR_CONTRACTS: Room = Room { functions: 30, bytes: 45_000 };
const FOR_REASONING: Room = Room { functions: 20, bytes: 18_000 };

#[derive(Clone, Debug, Default)]
pub(crate) enum State<T> {
    /// Out of scope, or waiting for other functions' contracts.
    #[default]
    Blocked,
    /// A task is needed. This is the hash of its inputs.
    Needed(String),
    Current(T),
    /// The solver has shown all that a model would be asked.
    Proved,
}

impl<T> State<T> {
    pub(crate) fn current(&self) -> Option<&T> {
        if let Self::Current(value) = self { Some(value) } else { None }
    }

    pub(crate) fn needed(&self) -> Option<&str> {
        if let Self::Needed(inputs) = self { Some(inputs) } else { None }
    }
}

/// The lists by function are indexed like [`Codebase::units`].
pub(crate) struct Plan<'a> {
    pub(crate) codebase: &'a Codebase,
    pub(crate) method: Method,
    pub(crate) units: Vec<usize>,
    pub(crate) definitions: Definitions,
    pub(crate) mentions: Mentions,
    pub(crate) notes: Vec<Excerpt>,
    /// The callers from which a function gets its contract. An entry point has none.
    pub(crate) authors: Vec<Vec<usize>>,
    pub(crate) contracts: Vec<State<Contract>>,
    pub(crate) reasonings: Vec<State<Reasoning>>,
    is_in_scope: Vec<bool>,
    layers: Vec<usize>,
}

impl<'a> Plan<'a> {
    pub(crate) fn make(
        root: &Path,
        codebase: &'a Codebase,
        method: Method,
        units: Vec<usize>,
        notes: Vec<Excerpt>,
    ) -> Result<Self> {
        let count = codebase.units.len();
        let mut plan = Self {
            codebase,
            method,
            definitions: Definitions::of(codebase),
            mentions: Mentions::gather(root, codebase, &units),
            units,
            notes,
            authors: vec![Vec::new(); count],
            contracts: vec![State::Blocked; count],
            reasonings: vec![State::Blocked; count],
            is_in_scope: vec![false; count],
            layers: Vec::new(),
        };
        for &unit in &plan.units {
            plan.is_in_scope[unit] = true;
            if !plan.is_entry_point(unit) {
                plan.authors[unit] = codebase.units[unit].callers.iter().copied().take(MOST_CALLERS).collect();
            }
        }
        let in_scope =
            |callers: &Vec<usize>| callers.iter().copied().filter(|&caller| plan.is_in_scope[caller]).collect();
        plan.layers = layers::layers(&plan.authors.iter().map(in_scope).collect::<Vec<_>>());
        if method == Method::Hoare {
            for unit in plan.by_layer().into_values().flatten() {
                plan.contracts[unit] = plan.contract_state(root, unit)?;
            }
        }
        for unit in plan.units.clone() {
            plan.reasonings[unit] = plan.reasoning_state(root, unit)?;
        }
        Ok(plan)
    }

    /// A public function that nothing describes is best known from its callers, if it has any.
    fn is_entry_point(&self, unit: usize) -> bool {
        let function = &self.codebase.units[unit].function;
        function.is_public && (function.doc.is_some() || !self.mentions.docs(self.codebase, unit).is_empty())
    }

    pub(crate) fn is_in_scope(&self, unit: usize) -> bool {
        self.is_in_scope[unit]
    }

    fn by_layer(&self) -> BTreeMap<usize, Vec<usize>> {
        let mut layers = BTreeMap::<usize, Vec<usize>>::new();
        self.units.iter().for_each(|&unit| layers.entry(self.layers[unit]).or_default().push(unit));
        layers
    }

    /// Whether `caller`'s contract is written before `unit`'s, and shown to its author.
    pub(crate) fn precedes(&self, caller: usize, unit: usize) -> bool {
        self.is_in_scope[caller] && self.layers[caller] < self.layers[unit]
    }

    /// With the constructor of a method's class, which sets up the state that the method finds.
    pub(crate) fn callees(&self, unit: usize) -> Vec<usize> {
        let units = &self.codebase.units;
        let class = |unit: usize| units[unit].function.class.as_ref().map(|class| &class.name);
        let mut callees: Vec<usize> = units[unit].callees().into_iter().take(MOST_CALLEES).collect();
        let mut siblings = class(unit).into_iter().flat_map(|_| self.codebase.file_of(unit).units.clone());
        let constructor =
            siblings.find(|&it| units[it].function.kind == FunctionKind::Constructor && class(it) == class(unit));
        callees.extend(constructor.filter(|it| *it != unit && !callees.contains(it)));
        callees
    }

    /// The docs and tests that the author of a contract is shown.
    pub(crate) fn excerpts(&self, unit: usize) -> Vec<&Excerpt> {
        let is_known_outside = self.codebase.units[unit].function.is_public || self.authors[unit].is_empty();
        let all = self.mentions.docs(self.codebase, unit).iter().chain(self.mentions.tests(self.codebase, unit));
        all.filter(|_| is_known_outside).collect()
    }

    /// The passages that define what `text`, a part of the function, names.
    pub(crate) fn passages(&self, unit: usize, text: &str) -> Vec<usize> {
        let own = &self.codebase.units[unit];
        let class = own.function.class.as_ref().map_or("", |class| &class.name);
        self.definitions.used_by(own.file, &format!("{class} {text}"))
    }

    /// Those of the signature and the docs, but none from inside the body.
    pub(crate) fn passages_of_head(&self, unit: usize) -> Vec<usize> {
        let own = &self.codebase.units[unit];
        let mut passages = self.passages(unit, &self.codebase.file_of(unit).text[own.function.signature.clone()]);
        passages.retain(|&passage| !self.is_inside(passage, unit));
        passages
    }

    pub(crate) fn is_inside(&self, passage: usize, unit: usize) -> bool {
        let (passage, own) = (&self.definitions.passages[passage], &self.codebase.units[unit]);
        passage.file == own.file && passage.range.start < own.body().end && own.body().start < passage.range.end
    }

    fn texts_of(&self, passages: Vec<usize>) -> impl Iterator<Item = String> {
        passages.into_iter().map(|passage| self.definitions.passages[passage].text.clone())
    }

    fn contract_state(&self, root: &Path, unit: usize) -> Result<State<Contract>> {
        let stored = Contract::read(root, &self.codebase.units[unit].stem)?;
        if let Some(edited) = stored.as_ref().filter(|contract| contract.is_edited) {
            return Ok(State::Current(edited.clone()));
        }
        let mut shown = vec![self.codebase.head(unit)];
        shown.extend(self.texts_of(self.passages_of_head(unit)));
        shown.extend(self.excerpts(unit).into_iter().chain(&self.notes).map(|excerpt| excerpt.text.clone()));
        let mut callers = Vec::new();
        for &caller in &self.authors[unit] {
            let meaning = match self.contracts[caller].current() {
                _ if !self.precedes(caller, unit) => String::new(),
                Some(contract) => contract.meaning(),
                None => return Ok(State::Blocked),
            };
            let id = self.codebase.units[caller].function.id.clone();
            callers.push(digest([id, self.codebase.text_around_calls(caller, &[unit]), meaning]));
        }
        callers.sort();
        let inputs = digest(shown.into_iter().chain(callers));
        Ok(stored.filter(|contract| contract.inputs == inputs).map_or(State::Needed(inputs), State::Current))
    }

    fn reasoning_state(&self, root: &Path, unit: usize) -> Result<State<Reasoning>> {
        let text = self.codebase.text(unit);
        let mut shown: Vec<String> = self.texts_of(self.passages(unit, &text)).collect();
        shown.extend([text, format!("{:?}", self.method)]);
        if self.method == Method::Hoare {
            for other in std::iter::once(unit).chain(self.callees(unit)) {
                shown.push(match self.contracts[other].current() {
                    Some(contract) if other == unit => contract.meaning(),
                    Some(contract) => contract.meaning_for(&self.codebase.units[unit].function.id),
                    None if self.is_in_scope[other] => return Ok(State::Blocked),
                    None => self.codebase.text(other),
                });
            }
        }
        let (inputs, stored) = (digest(shown), Reasoning::read(root, &self.codebase.units[unit].stem)?);
        Ok(stored.filter(|reasoning| reasoning.inputs == inputs).map_or(State::Needed(inputs), State::Current))
    }

    /// The functions of each contract task that can be answered now.
    pub(crate) fn contract_batches(&self) -> Vec<Vec<usize>> {
        let size = |unit: usize| {
            let callers =
                self.authors[unit].iter().map(|&caller| self.codebase.units[caller].extent().len().min(2000) / 2);
            let excerpts = self.excerpts(unit).into_iter().map(|excerpt| excerpt.text.len());
            self.codebase.head(unit).len() + callers.chain(excerpts).sum::<usize>()
        };
        // In a cycle, one member's body is shown for the sake of another, and must not be shown to its own author.
        let clash =
            |left: usize, right: usize| self.authors[left].contains(&right) || self.authors[right].contains(&left);
        let layers = self.by_layer().into_values();
        let unfinished = layers.filter(|layer| layer.iter().any(|&unit| self.contracts[unit].needed().is_some()));
        self.ready(unfinished.flat_map(|layer| pack(layer, FOR_CONTRACTS, size, clash)).collect(), &self.contracts)
    }

    /// Likewise for reasoning. Neighbours in a file stay together, since they explain one another.
    pub(crate) fn reasoning_batches(&self) -> Vec<Vec<usize>> {
        let size = |unit: usize| self.codebase.lines(unit).iter().map(|(_, line)| line.trim_start().len()).sum();
        self.ready(pack(self.units.iter().copied(), FOR_REASONING, size, |_, _| false), &self.reasonings)
    }

    /// The riskiest first.
    fn ready<T>(&self, mut batches: Vec<Vec<usize>>, states: &[State<T>]) -> Vec<Vec<usize>> {
        batches.retain(|batch| !batch.iter().any(|&unit| matches!(states[unit], State::Blocked)));
        batches.iter_mut().for_each(|batch| batch.retain(|&unit| states[unit].needed().is_some()));
        batches.retain(|batch| !batch.is_empty());
        batches.sort_by_cached_key(|batch| std::cmp::Reverse(batch.iter().map(|&unit| self.codebase.risk(unit)).max()));
        batches
    }
}
