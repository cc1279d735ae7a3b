//! Declarations of variables, assignments, and the patterns on their left.

use super::Flow;
use super::expressions::{is_subscript, member_parts};
use super::scopes::ScopeKind;
use super::types::simple_type;
use crate::Language;
use crate::calls::Resolution;
use crate::calls::facts::{Action, NOTHING, Name, Purpose, Value, Var};
use crate::calls::outline::heads::{declared, function_declarator, inner_declarator};
use crate::calls::tree::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    Assign,
    Declare,
    /// Declares in the function's scope.
    Hoist,
}

impl<'t> Flow<'t> {
    pub(super) fn binding(&mut self, node: Node<'t>) -> Option<Var> {
        let with = |flow: &mut Self, target: &str, value: &str, binding: Binding| {
            let value = flow.field(node, value);
            flow.bind_typed(node.field(target)?, node.field("type"), value, binding);
            Some(value)
        };
        match node.kind() {
            "assignment" | "assignment_expression" | "assignment_statement" => return self.assignment(node),
            "named_expression" => return with(self, "name", "value", Binding::Assign),
            "augmented_assignment" | "augmented_assignment_expression" | "update_expression" => {
                let value = self.children(node);
                let Some(target) = node.first().filter(|target| target.kind() == "identifier" && self.is_dynamic())
                else {
                    return Some(NOTHING);
                };
                let parts = vec![self.expr(target), value, self.external()];
                let value = self.union(parts);
                self.bind(target, value, Binding::Assign);
            }
            "let_declaration" | "let_condition" => {
                self.field(node, "alternative");
                with(self, "pattern", "value", Binding::Declare);
            }
            "const_item" | "static_item" | "resource" if node.field("name").is_some() => {
                with(self, "name", "value", Binding::Declare);
            }
            "short_var_declaration" | "receive_statement" => {
                let value = self.field(node, "right");
                node.field("left").into_iter().for_each(|targets| self.bind_go(targets, node, value, Binding::Declare));
            }
            "var_spec" | "const_spec" => {
                let value = self.field(node, "value");
                let names = node.children().filter(|name| name.role() == "name").collect::<Vec<_>>();
                let declared_type = node.field("type");
                for (position, name) in names.iter().enumerate() {
                    let value = if names.len() > 1 { self.load(value, Name(position as u64)) } else { value };
                    self.bind_typed(*name, declared_type, value, Binding::Declare);
                }
            }
            "lexical_declaration" | "variable_declaration" | "local_variable_declaration" | "constant_declaration" => {
                self.declarators(node)
            }
            "field_declaration" if self.language == Language::Java => self.declarators(node),
            "declaration" => self.c_declaration(node),
            "catch_formal_parameter" => {
                self.bind_typed(node.field("name")?, node.child("catch_type")?.first(), NOTHING, Binding::Declare)
            }
            "instanceof_expression" | "type_pattern" => {
                self.field(node, "left");
                let name = node.field("name").or(node.children().nth(1).filter(|_| node.kind() == "type_pattern"));
                name.into_iter().for_each(|name| {
                    self.bind_typed(name, node.field("right").or(node.first()), NOTHING, Binding::Declare)
                });
            }
            "with_item" => self.with_item(node.first()?),
            "as_pattern" if node.parent().kind() == "except_clause" => {
                self.bind_typed(node.field("alias")?, node.first(), NOTHING, Binding::Assign);
            }
            "global_statement" | "nonlocal_statement" => {
                node.children().for_each(|name| self.mark_outer(Name::of(name.text())))
            }
            _ => return None,
        }
        Some(NOTHING)
    }

    fn assignment(&mut self, node: Node<'t>) -> Option<Var> {
        let (target, source) = (node.field("left")?, node.field("right"));
        if let (Language::JavaScript, Some((object, name)), Some(source)) =
            (self.language, member_parts(target), source)
        {
            let object = self.optional(object);
            let value = self.with_this(object, source);
            self.store(object, name, value);
            return Some(value);
        }
        let value = self.optional(source);
        if self.language == Language::Go {
            self.bind_go(target, node, value, Binding::Assign);
        } else {
            self.bind_typed(target, node.field("type"), value, Binding::Assign);
        }
        Some(value)
    }

    /// In `v, ok := m[k]`, and the like with a channel or a type, the first variable gets the whole value.
    fn bind_go(&mut self, targets: Node<'t>, statement: Node<'t>, value: Var, binding: Binding) {
        let right = statement.field("right");
        let is_tuple = right.is_some_and(|right| right.children().count() > 1 || right.has("call_expression"));
        match targets.first() {
            Some(first) if !is_tuple || targets.children().count() == 1 => self.bind(first, value, binding),
            _ => self.bind(targets, value, binding),
        }
    }

    fn declarators(&mut self, node: Node<'t>) {
        let binding = if node.kind() == "variable_declaration" { Binding::Hoist } else { Binding::Declare };
        let shared_type = node.field("type");
        for declarator in node.children().filter(|child| child.kind() == "variable_declarator") {
            let value = self.field(declarator, "value");
            let Some(name) = declarator.field("name") else { continue };
            self.bind_typed(name, declarator.field("type").or(shared_type), value, binding);
            if declarator.field_text("value").starts_with("require(") {
                self.mark_imported(name);
            } else if self.is_dynamic() && declarator.field("value").is_some_and(|value| value.field("body").is_some())
            {
                self.set_origin(Name::of(name.text()), Resolution::Scope);
            }
        }
    }

    /// Declares a C or C++ statement's variables or fields, and passes over its prototypes.
    pub(super) fn c_declaration(&mut self, node: Node<'t>) {
        let declared_type = node.field("type");
        let is_private =
            node.child("storage_class_specifier").is_some_and(|word| word.text() == "static") && self.is_unit_scope();
        let is_local = matches!(self.scopes.kind(), ScopeKind::Function | ScopeKind::Block);
        let class = declared_type.map_or(NOTHING, |node| self.type_of(node));
        let mut default = node.field("default_value");
        let last_name_end = default
            .and_then(|value| value.preceding().find(|part| part.role() == "declarator"))
            .map_or(0, |name| name.range().end);
        let is_inferred = declared_type.is_some_and(|node| node.kind() == "placeholder_type_specifier");
        for declarator in node.children().filter(|child| child.role() == "declarator") {
            let source =
                declarator.field("value").or_else(|| default.take_if(|_| declarator.range().end >= last_name_end));
            let Some(name) = declared(declarator) else {
                self.optional(source);
                continue;
            };
            let is_prototype = function_declarator(declarator)
                .and_then(inner_declarator)
                .is_some_and(|inner| inner.index == name.index);
            if is_prototype && !(is_local && self.is_cpp) {
                if matches!(self.scopes.kind(), ScopeKind::Class(..)) && declared_type.is_some() {
                    self.declare(Name::of(name.text()), NOTHING, Resolution::Scope, false);
                }
                continue;
            }
            let held = if name.parent().kind() == "array_declarator" {
                let elements = self.declared_var(class);
                self.constant(Value::Sequence(elements))
            } else {
                class
            };
            let var = self.declared_var(held);
            let is_object = self.is_cpp
                && is_local
                && name.parent().kind() != "pointer_declarator"
                && name.parent().kind() != "reference_declarator";
            match source {
                Some(list) if list.kind() == "argument_list" => self.construct(declarator, class, Some(list)),
                Some(list) if list.kind() == "initializer_list" && is_object && !declarator.has("=") => {
                    self.construct(declarator, class, Some(list))
                }
                Some(list) if list.kind() == "initializer_list" => self.fill(var, list),
                Some(source) => {
                    let value = self.expr(source);
                    self.rule(value, if is_inferred { Action::Declare } else { Action::Copy }, var);
                }
                None if is_object => self.construct(declarator, class, declarator.field("parameters")),
                None => {}
            }
            if is_private {
                self.declare_private(Name::of(name.text()), var, Resolution::Value).is_fixed = true;
            } else {
                self.declare_typed(Name::of(name.text()), var, declared_type.and_then(simple_type));
                self.number_field(var);
            }
        }
    }

    /// Whether `static` here hides a name from other files. A header's names belong to whoever includes it.
    pub(super) fn is_unit_scope(&self) -> bool {
        matches!(self.scopes.kind(), ScopeKind::Module(_))
            && self.path.rsplit('.').next().is_some_and(|ending| ending.starts_with('c'))
    }

    fn with_item(&mut self, item: Node<'t>) {
        let source = if item.kind() == "as_pattern" { item.first().unwrap_or(item) } else { item };
        let manager = self.expr(source);
        let is_async = item.parent().parent().parent().has("async");
        let [enter, exit] = if is_async { ["__aenter__", "__aexit__"] } else { ["__enter__", "__exit__"] };
        // A generator under `contextmanager` gives what it yields.
        let parts = vec![self.implicit(source, manager, enter, &[]), self.derive(manager, Action::Elements)];
        let entered = self.union(parts);
        self.implicit(source, manager, exit, &[]);
        item.field("alias").into_iter().for_each(|alias| self.bind(alias, entered, Binding::Assign));
    }

    pub(super) fn bind_typed(
        &mut self,
        target: Node<'t>,
        declared_type: Option<Node<'t>>,
        value: Var,
        binding: Binding,
    ) {
        let target = if self.language == Language::C { declared(target).unwrap_or(target) } else { target };
        let declared_type = declared_type.filter(|node| !super::types::is_inferred(*node));
        let value = self.typed(declared_type, value);
        if declared_type.is_some() && !self.is_dynamic() && target.kind() == "identifier" {
            self.declare_typed(Name::of(target.text()), value, declared_type.and_then(simple_type));
        } else {
            self.bind(target, value, binding);
        }
    }

    fn store(&mut self, object: Var, name: Node<'t>, value: Var) {
        let field = self.field_name(name.text());
        self.access(object, field.other(), name.parent());
        self.rule(object, Action::Store(field), value);
    }

    pub(super) fn bind(&mut self, target: Node<'t>, value: Var, binding: Binding) {
        self.last_store = None;
        if let Some((object, name)) = member_parts(target) {
            let object = self.optional(object);
            return self.store(object, name, value);
        }
        if is_subscript(target) {
            let (collection, key) = self.subscript_parts(target);
            self.rule(collection, Action::StoreIndex(key), value);
            if self.language == Language::Python {
                self.implicit(target, collection, "__setitem__", &[key, value]);
            }
            self.last_store = Some((target.text(), value)).filter(|_| value != NOTHING && !target.text().contains('('));
            return;
        }
        match target.kind() {
            "identifier"
                if self.language == Language::Rust
                    && target.role() != "name"
                    && target.text().starts_with(char::is_uppercase) => {}
            "identifier" | "shorthand_property_identifier_pattern" | "shorthand_field_identifier" => {
                let name = Name::of(target.text());
                match binding {
                    Binding::Declare if self.language != Language::Python => {
                        self.declare(name, value, Resolution::Value, true)
                    }
                    Binding::Hoist => self.hoisted(|flow| flow.declare(name, value, Resolution::Value, true)),
                    _ if self.language == Language::Python && self.is_exported(target.text()) => {
                        self.declare(name, value, Resolution::Value, true)
                    }
                    _ => self.assign_name(name, value),
                }
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "array_pattern" | "slice_pattern"
            | "expression_list" | "tuple" | "list" | "tuple_expression" => self.bind_positions(target, value, binding),
            "tuple_struct_pattern" if matches!(target.field_text("type"), "Some" | "Ok") => {
                let inner = self.derive(value, Action::Elements);
                target.children().skip(1).for_each(|part| self.bind(part, inner, binding));
            }
            "tuple_struct_pattern" | "struct_pattern" => {
                let class = target.field("type").map_or(NOTHING, |class| self.path(class, Purpose::Read));
                let object = self.derive(class, Action::Declare);
                if target.kind() == "struct_pattern" {
                    self.bind_fields(target, object, binding)
                } else {
                    self.bind_positions(target, object, binding)
                }
            }
            "object_pattern" => self.bind_fields(target, value, binding),
            "assignment_pattern" | "object_assignment_pattern" => {
                let parts = vec![value, self.field(target, "right")];
                let value = self.union(parts);
                target.field("left").into_iter().for_each(|left| self.bind(left, value, binding));
            }
            "as_pattern_target" if target.first().is_none() => self.assign_name(Name::of(target.text()), value),
            kind if kind.ends_with("pattern") || matches!(kind, "as_pattern_target" | "parenthesized_expression") => {
                target.children().for_each(|part| self.bind(part, value, binding));
            }
            _ => _ = self.expr(target),
        }
    }

    fn bind_positions(&mut self, pattern: Node<'t>, value: Var, binding: Binding) {
        // After a rest, or a hole in JavaScript's `[, a]`, positions are not known.
        let mut is_counted = true;
        let parts = pattern.tokens().filter(|part| part.role() != "type" && !part.is_comment());
        let mut end = pattern.range().start;
        for (position, part) in parts.enumerate() {
            let gap = pattern
                .text()
                .get(end - pattern.range().start..part.range().start - pattern.range().start)
                .unwrap_or_default();
            is_counted &= gap.matches(',').count() <= position.min(1);
            end = part.range().end;
            let is_rest = matches!(part.kind(), "list_splat_pattern" | "rest_pattern" | "remaining_field_pattern");
            is_counted &= !is_rest;
            let element = if !is_counted {
                self.derive(value, Action::Elements)
            } else if self.is_dynamic() {
                let key = self.constant(Value::Constant(Name(position as u64)));
                self.derive(value, Action::Index(key))
            } else {
                self.load(value, Name(position as u64))
            };
            let element = if is_rest { self.sequence(element) } else { element };
            self.bind(part, element, binding);
        }
    }

    fn bind_fields(&mut self, pattern: Node<'t>, object: Var, binding: Binding) {
        for entry in pattern.children().filter(|entry| entry.role() != "type") {
            let key = entry.field("key").or(entry.field("name")).or(entry.field("left")).unwrap_or(entry);
            let target = entry.field("value").or(entry.field("pattern")).or(entry.field("name")).unwrap_or(entry);
            let value =
                if entry.kind() == "rest_pattern" { object } else { self.load(object, self.field_name(key.text())) };
            self.bind(target, value, binding);
        }
    }
}
