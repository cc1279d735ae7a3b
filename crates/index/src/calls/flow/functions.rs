//! Definitions of functions: parameters, results and decorators.

use super::patterns::Binding;
use super::scopes::ScopeKind;
use super::types::{is_inferred, simple_type};
use super::{Context, Flow};
use crate::Language;
use crate::calls::facts::{Action, Member, NOTHING, Name, Parameter, Purpose, Search, Signature, Value, Var};
use crate::calls::outline::Definition;
use crate::calls::outline::heads::{declared, parameters};
use crate::calls::tree::Node;
use crate::calls::{FunctionKind, Resolution};

impl<'t> Flow<'t> {
    fn signature(&mut self) -> &mut Signature {
        &mut self.facts.signatures[self.context.function as usize]
    }

    pub(super) fn function(&mut self, definition: &'t Definition<'t>) -> Var {
        let head = &definition.head;
        if head.path.is_empty() || self.is_dynamic() {
            return self.define(definition);
        }
        let owner = head.path[1..]
            .iter()
            .fold(self.read(Name::of(head.path[0]), Purpose::Type), |owner, name| self.load(owner, Name::of(name)));
        self.extension(owner, |flow| {
            // The body also sees the namespaces that its qualifier names.
            let namespace = flow.module(Some(
                &head.path[..head.path.len() - 1]
                    .iter()
                    .fold(flow.module_key.clone(), |key, name| format!("{key}::{name}")),
            ));
            flow.open(namespace);
            flow.define(definition)
        })
    }

    fn define(&mut self, definition: &'t Definition<'t>) -> Var {
        let (head, id) = (&definition.head, definition.function);
        let (node, own) = (head.node, self.constant(Value::Function(id as u32)));
        let decorators = decorators(node);
        let is_marked = |mark: &str| decorators.iter().any(|decorator| decorator.text().ends_with(mark));
        let is_method = matches!(self.scopes.kind(), ScopeKind::Class(..)) && !head.name.is_empty();
        let is_setter = node.has("set") || is_marked(".setter");
        let name = self.method_name(head.name);
        self.facts.signatures[id].name = name;
        self.facts.signatures[id].is_object = self.language == Language::Java;
        self.facts.signatures[id].is_private =
            node.child("accessibility_modifier").is_some_and(|word| word.text() == "private");
        self.facts.signatures[id].is_accessor = is_setter || node.has("get") || is_marked("property");

        let mut list = parameters(node);
        let defaults = list
            .iter()
            .map(|parameter| self.optional(parameter.field("value").or(parameter.field("default_value"))))
            .collect::<Vec<_>>();
        let outer = self.context;
        let has_own_this = matches!(node.kind(), "function_declaration" | "function_expression")
            && self.language == Language::JavaScript;
        let is_property =
            node.parent().kind() == "pair" || node.role() == "right" && node.parent().has("member_expression");
        let this = match () {
            () if has_own_this && !is_property => self.constant(Value::Built(id as u32)),
            () if node.has("static") || is_marked("classmethod") || (is_method && head.name == "__new__") => {
                outer.class
            }
            () => outer.this,
        };
        self.context = Context { function: id as u32, this, ..outer };
        self.within(ScopeKind::Function, |flow| {
            flow.type_parameters(node);
            let receiver = match flow.language {
                Language::Python
                    if is_method
                        && !is_marked("staticmethod")
                        && list.first().is_some_and(|first| !first.text().starts_with('*')) =>
                {
                    Some(list.remove(0))
                }
                Language::Rust
                    if list.first().is_some_and(|first| first.kind() == "self_parameter" || first.has("self")) =>
                {
                    Some(list.remove(0))
                }
                _ => node.field("receiver").and_then(Node::first),
            };
            if let Some(name) = receiver.and_then(|receiver| receiver.child("identifier").or(Some(receiver))) {
                flow.signature().takes_receiver = this != outer.class;
                let var = flow.derive(this, Action::Copy);
                flow.declare_private(Name::of(name.text()), var, Resolution::Value);
            }
            if node.kind() == "function_expression" && node.field("name").is_some() {
                flow.declare(Name::of(node.field_text("name")), own, Resolution::Scope, false);
            }
            let skipped = defaults.len() - list.len();
            list.into_iter()
                .zip(&defaults[skipped..])
                .for_each(|(parameter, &default)| flow.parameter(parameter, default));
            flow.body(node, head.body);
        });
        self.context = outer;

        let value = self.decorate(own, &decorators);
        let is_constructor = self.outline.functions[id].kind == FunctionKind::Constructor;
        let is_declaration = !matches!(node.kind(), "function_expression" | "generator_function" | "arrow_function")
            && node.parent().kind() != "object";
        if let ScopeKind::Class(owner, _) = self.scopes.kind() {
            let special = if is_constructor {
                Some(Name::CONSTRUCTOR)
            } else {
                matches!(head.name, "__call__" | "operator()").then_some(Name::CALL)
            };
            self.facts.members.extend(special.map(|name| Member {
                owner,
                name,
                var: own,
                is_public: definition.is_public,
            }));
        }
        let is_static = node.child("storage_class_specifier").is_some_and(|word| word.text() == "static");
        if is_static && self.is_unit_scope() && !self.is_cpp {
            self.declare_unit_function(name, value);
        } else if is_declaration
            && !head.name.is_empty()
            && (self.is_dynamic() || !is_constructor)
            && !is_marked("overload")
        {
            let is_offered = definition.is_public || (self.is_dynamic() && is_method);
            self.declare(if is_setter { name.other() } else { name }, value, Resolution::Scope, is_offered);
        }
        value
    }

    /// A static C function may be defined twice, under `#if` and `#else`.
    fn declare_unit_function(&mut self, name: Name, value: Var) {
        let earlier = self.declared_here(name).unwrap_or(NOTHING);
        let both = self.union(vec![earlier, value]);
        self.declare_private(name, both, Resolution::Scope).is_fixed = true;
    }

    /// A decorated name means the definition itself as well as its wrapper: its callers' expectations are of it.
    pub(super) fn decorate(&mut self, own: Var, decorators: &[Node<'t>]) -> Var {
        let mut wrapped = own;
        for &decorator in decorators.iter().rev() {
            let callee = self.expr(decorator);
            let given = self.derive(wrapped, Action::Decorate);
            let result = self.apply(decorator, callee, &[given]);
            // A decorator that gives no known wrapper is taken to keep what it was given.
            let otherwise = std::mem::replace(&mut wrapped, self.derive(result, Action::Wrappers));
            self.facts.searches.push(Search {
                owners: vec![],
                name: Name::default(),
                var: wrapped,
                otherwise,
                purpose: Purpose::Fallback,
            });
        }
        self.union(vec![own, wrapped])
    }

    fn parameter(&mut self, node: Node<'t>, default: Var) {
        if node.kind().ends_with("_separator") || node.field_text("pattern") == "this" {
            return;
        }
        let declared_type =
            node.field("type").or(node.child("type_identifier").filter(|_| node.kind() == "spread_parameter"));
        let declared_type = declared_type.filter(|node| !is_inferred(*node));
        let mut targets =
            node.children().filter(|child| matches!(child.role(), "name" | "pattern")).collect::<Vec<_>>();
        if targets.is_empty() || node.kind().ends_with("pattern") {
            targets = vec![match node.kind() {
                "typed_parameter" => node.first().unwrap_or(node),
                "spread_parameter" => node.child("variable_declarator").and_then(Node::first).unwrap_or(node),
                _ => declared(node).unwrap_or(node),
            }];
        }
        let is_field = node.has("accessibility_modifier") || node.has("readonly");
        for target in targets {
            let var = if declared_type.is_some() { self.typed(declared_type, NOTHING) } else { self.var() };
            self.copy(default, var);
            let is_rest =
                |node: Node| ["splat", "rest", "spread", "variadic"].iter().any(|word| node.kind().contains(word));
            if is_rest(node) || is_rest(target) {
                self.signature().rest.get_or_insert(var);
                let all = self.constant(Value::Sequence(var));
                self.bind(target, all, Binding::Declare);
                continue;
            }
            let (name, type_name) = (Name::of(target.text()), declared_type.and_then(simple_type));
            let (position, is_fixed) =
                (self.signature().parameters.len(), declared_type.is_some() && !self.is_dynamic());
            self.signature().parameters.push(Parameter { name, var, type_name });
            if target.kind() == "identifier" {
                let variable = self.declare_private(name, var, Resolution::Value);
                (variable.parameter, variable.type_name, variable.is_fixed) = (Some(position), type_name, is_fixed);
            } else if target.kind().ends_with("pattern") {
                self.bind(target, var, Binding::Declare);
            }
            // TypeScript's `constructor(private a: A)` also declares a field.
            if is_field {
                self.rule(self.context.this, Action::Store(name), var);
            }
        }
    }

    fn body(&mut self, function: Node<'t>, body: Option<Node<'t>>) {
        let declared_type = ["return_type", "result", "type"].iter().find_map(|name| function.field(name));
        let declared_type = declared_type.filter(|node| !is_inferred(*node));
        let result = if declared_type.is_some() { self.typed(declared_type, NOTHING) } else { self.var() };
        self.signature().result = result;
        for named in declared_type.filter(|list| list.kind() == "parameter_list").into_iter().flat_map(Node::children) {
            named
                .field("name")
                .into_iter()
                .for_each(|name| self.bind_typed(name, named.field("type"), NOTHING, Binding::Declare));
        }
        for initializer in function.child("field_initializer_list").into_iter().flat_map(Node::children) {
            let (Some(name), list) = (initializer.first(), initializer.children().nth(1)) else { continue };
            let target = self.path(name, Purpose::Read);
            self.construct(initializer, target, list);
            if let Some(only) = list.and_then(Node::first).filter(|only| only.kind() == "identifier") {
                let value = self.expr(only);
                self.rule(self.context.this, Action::Store(Name::of(name.text())), value);
            }
        }
        let is_block = body.is_some_and(|body| {
            matches!(body.kind(), "block" | "statement_block" | "compound_statement" | "constructor_body")
        });
        match body {
            Some(body) if is_block && self.language != Language::Rust => _ = self.children(body),
            _ => self.give_back(body),
        }
    }

    pub(super) fn give_back(&mut self, value: Option<Node<'t>>) {
        let name = value.filter(|value| value.kind() == "identifier" && self.is_dynamic());
        let position =
            name.and_then(|name| self.local(Name::of(name.text()))?.parameter).filter(|&position| position < 64);
        match position {
            Some(position) if !self.signature().returned.contains(&position) => {
                self.signature().returned.push(position)
            }
            Some(_) => {}
            None => {
                let (value, result) = (self.optional(value), self.signature().result);
                self.copy(value, result);
            }
        }
    }
}

/// The expressions of a definition's decorators, outermost first.
pub(super) fn decorators(definition: Node<'_>) -> Vec<Node<'_>> {
    let mut above =
        definition.preceding().take_while(|node| node.kind() == "decorator" || node.is_comment()).collect::<Vec<_>>();
    above.reverse();
    above
        .into_iter()
        .chain(definition.children())
        .filter(|node| node.kind() == "decorator")
        .filter_map(Node::first)
        .collect()
}
