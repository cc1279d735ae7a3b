//! Finds the values of every variable: an inclusion-based points-to analysis after Andersen, with one abstract object
//! for each class or literal, and with sets of bounded size so that the work is linear in the number of rules.
//!
//! Which member hides which cannot be undone once decided. So names and imports are solved first, then the class
//! hierarchy is fixed, and only then are members looked up.

mod edges;
mod hierarchy;
mod members;
mod public;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::CallGraph;
use super::facts::{Action, Facts, NOTHING, Name, Purpose, Rule, Search, Value, Var};
use hierarchy::Hierarchy;

const MOST_VALUES: usize = 48;
const MOST_CONSTANTS: usize = 4;

/// Adds the calls to a graph that has the functions which `facts` number.
pub(super) fn solve(mut facts: Facts, graph: &mut CallGraph) {
    let (rules, searches) = (std::mem::take(&mut facts.rules), std::mem::take(&mut facts.searches));
    let mut solver = Solver::new(&facts, &rules);
    for rule in rules {
        solver.add(rule.on, rule.action, rule.other);
        solver.run();
    }
    let search = |solver: &mut Solver, purposes: &[Purpose]| {
        for search in searches.iter().filter(|search| purposes.contains(&search.purpose)) {
            solver.search(search);
            solver.run();
        }
    };
    search(&mut solver, &[Purpose::Type]);
    solver.fix_hierarchy();
    solver.run();
    search(&mut solver, &[Purpose::Type, Purpose::Read, Purpose::Write]);
    search(&mut solver, &[Purpose::Fallback]);
    for &var in &facts.free {
        if solver.values(var).is_empty() {
            solver.insert(var, Value::External);
            solver.run();
        }
    }
    solver.write_edges(graph);
    solver.refine_publicity(&mut graph.functions);
}

#[derive(Default)]
struct Set {
    values: Vec<Value>,
    /// One more than the index of the latest rule on this variable.
    last_rule: u32,
    is_typed: bool,
}

#[derive(Clone, Copy)]
struct Watcher {
    action: Action,
    other: Var,
    previous: u32,
}

struct Solver<'f> {
    facts: &'f Facts,
    sets: Vec<Set>,
    watchers: Vec<Watcher>,
    work: VecDeque<(Value, Action, Var)>,
    /// Work that must wait for the hierarchy. `None` once that is fixed.
    waiting: Option<Vec<(Value, Action, Var)>>,
    hierarchy: Hierarchy,
    /// What is declared in each module and class.
    declared: FxHashMap<(Value, Name), Vec<Var>>,
    /// What is assigned to each property.
    stored: FxHashMap<(Value, Name), Var>,
    stored_names: FxHashSet<Name>,
    /// What reading each property gives.
    loaded: FxHashMap<(Value, Name), Var>,
    accessors: FxHashMap<(Value, Name), Vec<u32>>,
    /// A variable for each value that a rule must name.
    singletons: FxHashMap<Value, Var>,
    /// Each site with each thing that it calls.
    targets: Vec<(u32, Value)>,
    seen_targets: FxHashSet<(u32, Value)>,
}

impl<'f> Solver<'f> {
    fn new(facts: &'f Facts, rules: &[Rule]) -> Self {
        let stored_name = |rule: &Rule| if let Action::Store(name) = rule.action { Some(name) } else { None };
        let mut solver = Self {
            facts,
            sets: (0..=facts.vars).map(|_| Set::default()).collect(),
            watchers: vec![],
            work: VecDeque::new(),
            waiting: Some(vec![]),
            hierarchy: Hierarchy::default(),
            declared: FxHashMap::default(),
            stored: FxHashMap::default(),
            stored_names: rules.iter().filter_map(stored_name).collect(),
            loaded: FxHashMap::default(),
            accessors: FxHashMap::default(),
            singletons: FxHashMap::default(),
            targets: vec![],
            seen_targets: FxHashSet::default(),
        };
        facts.typed.iter().for_each(|&var| solver.sets[var as usize].is_typed = true);
        facts.seeds.iter().for_each(|&(var, value)| solver.insert(var, value));
        facts
            .members
            .iter()
            .for_each(|member| solver.declared.entry((member.owner, member.name)).or_default().push(member.var));
        solver
    }

    fn var(&mut self) -> Var {
        self.sets.push(Set::default());
        self.sets.len() as Var - 1
    }

    fn values(&self, var: Var) -> &[Value] {
        &self.sets[var as usize].values
    }

    fn insert(&mut self, var: Var, mut value: Value) {
        let set = &mut self.sets[var as usize];
        if var == NOTHING || set.values.contains(&value) {
            return;
        }
        let is_constant = |value: &Value| matches!(value, Value::Constant(_));
        if is_constant(&value) && set.values.iter().filter(|value| is_constant(value)).count() >= MOST_CONSTANTS {
            value = Value::External;
        }
        if set.values.len() >= MOST_VALUES {
            value = Value::TooMany;
        }
        if set.values.contains(&value) {
            return;
        }
        if set.values.is_empty() {
            set.values.reserve_exact(1);
        }
        set.values.push(value);
        let mut next = set.last_rule;
        while let Some(watcher) = next.checked_sub(1).map(|index| self.watchers[index as usize]) {
            self.work.push_back((value, watcher.action, watcher.other));
            next = watcher.previous;
        }
    }

    /// Inserts what the variable's declared type does not already stand for.
    fn flow(&mut self, var: Var, value: Value) {
        if !self.sets[var as usize].is_typed || value.function().is_some() || matches!(value, Value::Object(_)) {
            self.insert(var, value);
        }
    }

    fn add(&mut self, on: Var, action: Action, other: Var) {
        if on == NOTHING || other == NOTHING {
            return;
        }
        let set = &mut self.sets[on as usize];
        self.watchers.push(Watcher { action, other, previous: set.last_rule });
        set.last_rule = self.watchers.len() as u32;
        self.work.extend(set.values.iter().map(|&value| (value, action, other)));
    }

    fn copy(&mut self, from: Var, to: Var) {
        self.add(from, Action::Copy, to);
    }

    fn run(&mut self) {
        while let Some((value, action, other)) = self.work.pop_front() {
            self.step(value, action, other);
        }
    }

    fn step(&mut self, value: Value, action: Action, other: Var) {
        match (action, value) {
            (Action::Bind { is_override: true }, Value::Function(function)) => {
                self.insert(other, Value::Override(function))
            }
            (Action::Bind { .. }, Value::Function(function)) => self.insert(other, Value::Method(function)),
            (Action::Decorate, Value::Function(function)) => self.insert(other, Value::Decorated(function)),
            (Action::Wrappers, Value::Decorated(_)) => {}
            (Action::Copy | Action::Bind { .. } | Action::Decorate | Action::Wrappers, _) => self.flow(other, value),
            (Action::Declare, Value::Class(class)) => self.insert(other, Value::Typed(class)),
            (Action::Declare, _) | (Action::Collections, Value::Object(_) | Value::Sequence(_)) => {
                self.insert(other, value)
            }
            (Action::Super, Value::Class(class)) => self.insert(other, Value::Super(class)),
            (Action::Elements, Value::Object(elements) | Value::Sequence(elements)) => self.copy(elements, other),
            (Action::Super | Action::Collections | Action::Elements, _) => {}
            (Action::Inherit(_), Value::External) => {}
            (Action::Load(name) | Action::Inherit(name), _) => self.load(value, name, other),
            (Action::Store(name), _) => self.store(value, name, other),
            (Action::Index(_), Value::Sequence(elements)) => self.copy(elements, other),
            (Action::StoreIndex(_), Value::Sequence(elements)) => self.copy(other, elements),
            (Action::Index(_) | Action::StoreIndex(_), Value::External | Value::Constant(_) | Value::TooMany) => {}
            (Action::Index(key), _) => {
                let collection = self.singleton(value);
                self.add(key, Action::LoadKey(collection), other);
            }
            (Action::StoreIndex(key), _) => {
                let collection = self.singleton(value);
                self.add(key, Action::StoreKey(collection), other);
            }
            (Action::LoadKey(collection), key) => self.load_key(self.values(collection)[0], key, other),
            (Action::StoreKey(collection), Value::Constant(key)) => self.store(self.values(collection)[0], key, other),
            (Action::StoreKey(collection), _) => self.store(self.values(collection)[0], Name::ANY, other),
            (Action::Call(site), _) => self.call(site, value, other),
        }
    }

    fn singleton(&mut self, value: Value) -> Var {
        *self.singletons.entry(value).or_insert_with(|| {
            self.sets.push(Set { values: vec![value], ..Set::default() });
            self.sets.len() as Var - 1
        })
    }

    fn call(&mut self, index: u32, callee: Value, result: Var) {
        let site = &self.facts.sites[index as usize];
        let is_stray = site.text.is_empty() && matches!(callee, Value::Decorated(_));
        if is_stray || !self.seen_targets.insert((index, callee)) {
            return;
        }
        self.targets.push((index, callee));
        let method = match callee {
            Value::Function(function)
            | Value::Method(function)
            | Value::Override(function)
            | Value::Decorated(function) => {
                if site.constructs && matches!(callee, Value::Function(_)) {
                    self.insert(result, Value::Built(function));
                }
                return self.pass_arguments(index, callee, function, result);
            }
            Value::Class(class) => {
                self.insert(result, Value::Instance(class));
                (Value::Instance(class), Name::CONSTRUCTOR)
            }
            Value::Super(_) => (callee, Name::CONSTRUCTOR),
            Value::Instance(_) | Value::Typed(_) if !site.text.is_empty() => (callee, Name::CALL),
            Value::External if site.constructs => return self.insert(result, Value::External),
            _ => return,
        };
        let methods = self.var();
        self.add(methods, Action::Call(index), result);
        self.load(method.0, method.1, methods);
    }

    fn pass_arguments(&mut self, site: u32, callee: Value, function: u32, result: Var) {
        let signature = &self.facts.signatures[function as usize];
        let skipped =
            usize::from(signature.takes_receiver && matches!(callee, Value::Function(_) | Value::Decorated(_)));
        for (position, argument) in self.facts.sites[site as usize].arguments.iter().skip(skipped).enumerate() {
            let position = match argument.keyword {
                Some(keyword) => signature.parameters.iter().take(256).position(|parameter| parameter.name == keyword),
                None => Some(position),
            };
            let Some(position) = position else { continue };
            let parameter = signature.parameters.get(position).map(|parameter| parameter.var);
            self.copy(argument.value, parameter.or(signature.rest).unwrap_or(NOTHING));
            if signature.returned.contains(&position) {
                self.copy(argument.value, result);
            }
        }
        self.copy(signature.result, result);
    }

    fn search(&mut self, search: &Search) {
        if matches!(search.purpose, Purpose::Type | Purpose::Fallback) && !self.values(search.var).is_empty() {
            return;
        }
        let mut owners = search.owners.iter().flat_map(|&owner| self.values(owner));
        match (owners.find(|&&owner| self.has(owner, search.name)).copied(), search.purpose) {
            (Some(owner), Purpose::Write) => self.store(owner, search.name, search.var),
            (None, Purpose::Write) => self.copy(search.var, search.otherwise),
            (Some(Value::Typed(class)), Purpose::Type) => self.load(Value::Class(class), search.name, search.var),
            (Some(owner), _) => self.load(owner, search.name, search.var),
            (None, _) => self.copy(search.otherwise, search.var),
        }
    }
}
