//! What a bare name means.
//!
//! A variable is the union of all that is assigned to it, except where one assignment is sure to be the latest. Names
//! from further out are settled at the end of the file, when every declaration has been seen.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Flow;
use crate::Language;
use crate::calls::Resolution;
use crate::calls::facts::{Action, Member, NOTHING, Name, Purpose, Search, Value, Var};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Module(Value),
    /// A class, and the variable that holds its objects.
    Class(Value, Var),
    Function,
    Block,
}

struct Scope {
    kind: ScopeKind,
    parent: Option<usize>,
    function: u32,
    /// Classes and modules whose members are visible here without a qualifier.
    opened: Vec<Var>,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) all: Var,
    latest: Option<Assignment>,
    /// Whether the latest assignment says nothing: it has a declared type, or another function assigns to it.
    pub(super) is_fixed: bool,
    /// How a call of this name is resolved.
    pub(super) origin: Resolution,
    pub(super) type_name: Option<Name>,
    /// Its position, while it is a parameter that nothing has assigned to.
    pub(super) parameter: Option<usize>,
}

#[derive(Clone, Copy)]
struct Assignment {
    value: Var,
    branch: usize,
    in_loop: usize,
}

#[derive(Default)]
pub(super) struct Scopes {
    all: Vec<Scope>,
    current: Option<usize>,
    variables: FxHashMap<(usize, Name), Variable>,
    /// Python's `global` and `nonlocal` names.
    outer_names: FxHashSet<(usize, Name)>,
    unsettled: Vec<(usize, Name, Purpose, Var)>,
    unsettled_vars: FxHashMap<(usize, Name, Purpose), Var>,
    /// For each branch so far, whether it has ended.
    has_ended: Vec<bool>,
    branch: usize,
    in_loop: usize,
}

impl Scopes {
    fn outwards(&self, from: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(from, |&scope| self.all[scope].parent)
    }

    fn here(&self) -> usize {
        self.current.unwrap_or_default()
    }

    pub(super) fn kind(&self) -> ScopeKind {
        self.all[self.here()].kind
    }
}

impl Flow<'_> {
    pub(super) fn within<T>(&mut self, kind: ScopeKind, read: impl FnOnce(&mut Self) -> T) -> T {
        let parent = self.scopes.current.replace(self.scopes.all.len());
        self.scopes.all.push(Scope { kind, parent, function: self.context.function, opened: vec![] });
        let result = if kind == ScopeKind::Block { read(self) } else { self.perhaps(false, read) };
        self.scopes.current = parent;
        result
    }

    pub(super) fn block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        if self.language == Language::Python { read(self) } else { self.within(ScopeKind::Block, read) }
    }

    /// Reads code that may not run, or may run many times.
    pub(super) fn perhaps<T>(&mut self, repeats: bool, read: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, branch) = ((self.scopes.branch, self.scopes.in_loop), self.scopes.has_ended.len());
        self.scopes.has_ended.push(false);
        (self.scopes.branch, self.scopes.in_loop) = (branch, if repeats { branch } else { outer.1 });
        self.last_store = None;
        let result = read(self);
        self.last_store = None;
        self.scopes.has_ended[branch] = true;
        (self.scopes.branch, self.scopes.in_loop) = outer;
        result
    }

    /// Whether other files add to this language's modules and classes, whose members are visible without a qualifier.
    fn has_open_scopes(&self) -> bool {
        matches!(self.language, Language::Go | Language::Java | Language::C)
    }

    pub(super) fn open(&mut self, owner: Var) {
        if self.has_open_scopes() {
            let here = self.scopes.here();
            self.scopes.all[here].opened.push(owner);
        } else {
            let module = self.this_module();
            self.rule(module, Action::Store(Name::PARENTS), owner);
        }
    }

    pub(super) fn this_module(&mut self) -> Var {
        self.constant(crate::calls::layout::module(self.language, &self.module_key))
    }

    pub(super) fn mark_outer(&mut self, name: Name) {
        self.scopes.outer_names.insert((self.scopes.here(), name));
    }

    pub(super) fn declared_here(&self, name: Name) -> Option<Var> {
        self.scopes.variables.get(&(self.scopes.here(), name)).map(|variable| variable.all)
    }

    pub(super) fn set_origin(&mut self, name: Name, origin: Resolution) {
        self.scopes.variables.entry((self.scopes.here(), name)).and_modify(|variable| variable.origin = origin);
    }

    /// Introduces a name that only this file sees, hiding any namesake.
    pub(super) fn declare_private(&mut self, name: Name, all: Var, origin: Resolution) -> &mut Variable {
        let variable = Variable { all, latest: None, is_fixed: false, origin, type_name: None, parameter: None };
        self.scopes.variables.entry((self.scopes.here(), name)).insert_entry(variable).into_mut()
    }

    /// Introduces a name in the current scope, and as a member of its class or module. A second declaration adds to the first.
    pub(super) fn declare(&mut self, name: Name, value: Var, origin: Resolution, is_public: bool) {
        let owner = match self.scopes.kind() {
            ScopeKind::Module(_) if self.language == Language::JavaScript => None,
            ScopeKind::Module(owner) | ScopeKind::Class(owner, _) => Some(owner),
            ScopeKind::Function | ScopeKind::Block => None,
        };
        if let Some(owner) = owner.filter(|_| self.has_open_scopes()) {
            return self.facts.members.push(Member { owner, name, var: value, is_public });
        }
        let here = self.scopes.here();
        let is_shadowing = owner.is_none() && !self.is_dynamic();
        if is_shadowing || !self.scopes.variables.contains_key(&(here, name)) {
            let var = self.var();
            self.declare_private(name, var, origin);
            self.facts.members.extend(owner.map(|owner| Member { owner, name, var, is_public }));
        }
        self.assign_in(here, name, value);
    }

    /// Introduces a variable that `var` stands for wherever it is used.
    pub(super) fn declare_typed(&mut self, name: Name, var: Var, type_name: Option<Name>) {
        if let ScopeKind::Module(_) | ScopeKind::Class(..) = self.scopes.kind() {
            return self.declare(name, var, Resolution::Value, true);
        }
        let variable = self.declare_private(name, var, Resolution::Value);
        (variable.is_fixed, variable.type_name) = (true, type_name);
    }

    /// Runs `declare` in the function's own scope, as JavaScript's `var` does.
    pub(super) fn hoisted(&mut self, declare: impl FnOnce(&mut Self)) {
        let own =
            self.scopes.outwards(self.scopes.current).find(|&scope| self.scopes.all[scope].kind != ScopeKind::Block);
        let inner = std::mem::replace(&mut self.scopes.current, own);
        declare(self);
        self.scopes.current = inner;
    }

    fn assign_in(&mut self, scope: usize, name: Name, value: Var) {
        let is_own = self.scopes.all[scope].function == self.context.function;
        let assignment = Assignment { value, branch: self.scopes.branch, in_loop: self.scopes.in_loop };
        let Some(variable) = self.scopes.variables.get_mut(&(scope, name)) else { return };
        // Rust's items of one name, under `cfg` or in two namespaces, all stand.
        variable.is_fixed |= !is_own || (self.language == Language::Rust && variable.origin != Resolution::Value);
        (variable.latest, variable.parameter) = (Some(assignment).filter(|_| value != NOTHING), None);
        let all = variable.all;
        self.copy(value, all);
    }

    pub(super) fn assign_name(&mut self, name: Name, value: Var) {
        if self.language == Language::Python && !self.scopes.outer_names.contains(&(self.scopes.here(), name)) {
            return self.declare(name, value, Resolution::Value, false);
        }
        match self.find(self.scopes.here(), name) {
            Some(scope) => self.assign_in(scope, name, value),
            None if value == NOTHING => {}
            None => {
                let target = self.unsettled(name, Purpose::Write);
                self.copy(value, target);
            }
        }
    }

    fn find(&self, from: usize, name: Name) -> Option<usize> {
        self.scopes.outwards(Some(from)).find(|&scope| {
            let is_hidden = matches!(self.scopes.all[scope].kind, ScopeKind::Class(..))
                && !self.has_open_scopes()
                && (scope != from || self.language != Language::Python);
            !is_hidden && self.scopes.variables.contains_key(&(scope, name))
        })
    }

    /// Like `find`, once the whole file is read: a local variable that was declared later is not meant.
    fn find_hoisted(&self, from: usize, name: Name) -> Option<usize> {
        let mut found = self.find(from, name)?;
        while !self.is_dynamic()
            && matches!(self.scopes.all[found].kind, ScopeKind::Function | ScopeKind::Block)
            && self.scopes.variables[&(found, name)].origin == Resolution::Value
        {
            found = self.find(self.scopes.all[found].parent?, name)?;
        }
        // A Rust module does not see the one around it.
        let module =
            self.scopes.outwards(Some(from)).find(|&scope| matches!(self.scopes.all[scope].kind, ScopeKind::Module(_)));
        (self.language != Language::Rust || module <= Some(found)).then_some(found)
    }

    /// The variable that a name surely means, whatever is declared later.
    pub(super) fn local(&self, name: Name) -> Option<Variable> {
        let scope = self.find(self.scopes.here(), name)?;
        let Scope { function, kind, .. } = self.scopes.all[scope];
        let is_sure = match kind {
            _ if self.is_dynamic() => function == self.context.function,
            ScopeKind::Function | ScopeKind::Block => true,
            ScopeKind::Module(_) | ScopeKind::Class(..) => false,
        };
        let mut variable = *self.scopes.variables.get(&(scope, name)).filter(|_| is_sure)?;
        variable.is_fixed |= function != self.context.function;
        variable.parameter = variable.parameter.filter(|_| function == self.context.function);
        Some(variable)
    }

    pub(super) fn read(&mut self, name: Name, purpose: Purpose) -> Var {
        let Some(variable) = self.local(name) else { return self.unsettled(name, purpose) };
        let is_sure =
            |latest: &Assignment| !self.scopes.has_ended[latest.branch] && latest.in_loop == self.scopes.in_loop;
        variable
            .latest
            .filter(|latest| !variable.is_fixed && is_sure(latest))
            .map_or(variable.all, |latest| latest.value)
    }

    fn unsettled(&mut self, name: Name, purpose: Purpose) -> Var {
        let (here, fresh) = (self.scopes.here(), self.facts.vars);
        let var = *self.scopes.unsettled_vars.entry((here, name, purpose)).or_insert(fresh);
        if var == fresh {
            self.facts.vars += 1;
            self.scopes.unsettled.push((here, name, purpose, var));
        }
        var
    }

    pub(super) fn settle_names(&mut self) {
        let mut origins = FxHashMap::default();
        for (from, name, purpose, var) in std::mem::take(&mut self.scopes.unsettled) {
            let found = self.find_hoisted(from, name);
            let variable = found.map(|scope| self.scopes.variables[&(scope, name)]);
            let otherwise = variable.map_or(NOTHING, |variable| variable.all);
            let owners = self.owners_between(from, found);
            let unlisted = if self.has_open_scopes() { Resolution::Scope } else { Resolution::Import };
            origins.insert(var, variable.map_or(unlisted, |variable| variable.origin));
            if purpose != Purpose::Write && variable.is_none_or(|variable| variable.origin == Resolution::Import) {
                self.facts.free.push(var);
            }
            match purpose {
                _ if self.has_open_scopes() => {
                    self.facts.searches.push(Search { owners, name, var, otherwise, purpose })
                }
                Purpose::Write => self.copy(var, otherwise),
                _ if variable.is_some() || self.language == Language::JavaScript => self.copy(otherwise, var),
                _ => self.rule(owners.first().copied().unwrap_or(NOTHING), Action::Load(name), var),
            }
        }
        for site in self.facts.sites.iter_mut().filter(|site| site.resolution == Some(Resolution::Scope)) {
            site.resolution = origins.get(&site.callee).copied().or(site.resolution);
        }
    }

    /// The classes and modules to search from one scope outwards, up to the scope that declares the name itself.
    fn owners_between(&mut self, from: usize, until: Option<usize>) -> Vec<Var> {
        const MOST: usize = 64;
        let mut owners = vec![];
        let mut next = Some(from);
        while let Some(scope) = next.filter(|_| next != until && owners.len() < MOST) {
            match self.scopes.all[scope].kind {
                ScopeKind::Module(module) => owners.push(self.constant(module)),
                ScopeKind::Class(_, objects) if matches!(self.language, Language::Java | Language::C) => {
                    owners.push(objects)
                }
                _ => {}
            }
            owners.extend(self.scopes.all[scope].opened.iter().take(MOST));
            next = self.scopes.all[scope].parent;
        }
        owners
    }
}
