//! Definitions of classes, their bases and their fields.

use super::functions::decorators;
use super::scopes::ScopeKind;
use super::{Context, Flow};
use crate::Language;
use crate::calls::Resolution;
use crate::calls::facts::{Action, Class, Member, NOTHING, Name, Purpose, Value, Var};
use crate::calls::outline::Definition;
use crate::calls::outline::heads::{declared, type_name};
use crate::calls::tree::Node;

impl<'t> Flow<'t> {
    /// Adds a class, and reads its members with `read`.
    fn new_class(&mut self, class: Class, read: impl FnOnce(&mut Self)) -> Var {
        let value = Value::Class(self.facts.classes.len() as u32);
        let (own, outer) = (self.constant(value), (self.context, std::mem::take(&mut self.fields)));
        let named = self.union(vec![class.extends, own]);
        self.facts
            .classes
            .push(Class { has_overloads: matches!(self.language, Language::Java | Language::C), ..class });
        let this = self.derive(named, Action::Declare);
        self.context = Context { class: named, this, ..self.context };
        self.within(ScopeKind::Class(value, this), read);
        (self.context, self.fields) = outer;
        own
    }

    /// Reads members that are added to a class from outside it.
    pub(super) fn extension(&mut self, owner: Var, read: impl FnOnce(&mut Self) -> Var) -> Var {
        self.new_class(Class { extends: owner, ..Class::default() }, |flow| _ = read(flow));
        NOTHING
    }

    pub(super) fn class(&mut self, definition: &'t Definition<'t>) -> Var {
        let (head, node) = (&definition.head, definition.head.node);
        let body_kind = head.body.map_or("", Node::kind);
        let read = |flow: &mut Self| {
            flow.type_parameters(node);
            let mut class = Class {
                bases: flow.bases(node),
                is_virtual: !matches!(flow.language, Language::Go | Language::Rust) || node.kind() == "trait_item",
                is_structural: body_kind == "interface_type",
                ..Class::default()
            };
            if node.kind() == "impl_item" {
                class.extends = node
                    .field("type")
                    .map_or(NOTHING, |target| flow.path(target.field("type").unwrap_or(target), Purpose::Type));
            }
            flow.new_class(class, |flow| {
                let components = node.field("parameters").into_iter().flat_map(Node::children);
                components.for_each(|component| flow.record_component(component));
                head.body.into_iter().for_each(|body| flow.members(body));
            })
        };
        let mut own = self.block(read);
        if node.kind() == "type_spec" && matches!(body_kind, "slice_type" | "map_type") {
            let parts = vec![own, head.body.map_or(NOTHING, |body| self.type_of(body))];
            own = self.union(parts);
        }
        let value = self.decorate(own, &decorators(node));
        if node.field("name").is_some() && node.kind() != "class" {
            self.declare(Name::of(head.name), value, Resolution::Scope, definition.is_public);
        }
        value
    }

    fn members(&mut self, body: Node<'t>) {
        if body.kind() == "ordered_field_declaration_list" {
            for field in body.children().filter(|field| field.role() == "type") {
                let var = self.typed(Some(field), NOTHING);
                self.number_field(var);
            }
        } else {
            self.children(body);
        }
    }

    fn bases(&mut self, class: Node<'t>) -> Vec<Var> {
        let is_list = |node: Node| {
            matches!(
                node.kind(),
                "superclass"
                    | "super_interfaces"
                    | "extends_interfaces"
                    | "type_list"
                    | "class_heritage"
                    | "extends_clause"
                    | "implements_clause"
                    | "extends_type_clause"
                    | "base_class_clause"
                    | "trait_bounds"
            ) || node.role() == "superclasses"
        };
        let mut pending =
            class.children().filter(|child| is_list(*child) || child.role() == "trait").collect::<Vec<_>>();
        if class.kind() == "class_body" {
            match class.parent().field("type") {
                Some(base) => pending.push(base),
                None => return vec![self.context.class],
            }
        }
        pending.reverse();
        let mut bases = vec![];
        while let Some(node) = pending.pop() {
            if is_list(node) {
                pending.extend(node.children().collect::<Vec<_>>().into_iter().rev());
            } else {
                bases.push(self.type_of(node));
            }
        }
        bases
    }

    fn add_base(&mut self, base: Node<'t>) {
        let base = self.type_of(base);
        if let ScopeKind::Class(Value::Class(class), _) = self.scopes.kind() {
            self.facts.classes[class as usize].bases.push(base);
        }
    }

    fn add_member(&mut self, name: Name, var: Var) {
        if let ScopeKind::Class(owner, _) = self.scopes.kind() {
            self.facts.members.push(Member { owner, name, var, is_public: false });
        }
    }

    /// Lets a field be reached by its position too, as literals and patterns do.
    pub(super) fn number_field(&mut self, var: Var) {
        if matches!(self.scopes.kind(), ScopeKind::Class(..)) {
            self.add_member(Name(self.fields), var);
            self.fields += 1;
        }
    }

    fn record_component(&mut self, component: Node<'t>) {
        let (name, var) = (Name::of(component.field_text("name")), self.typed(component.field("type"), NOTHING));
        self.add_member(name, var);
    }

    /// Fields, variants and aliases of types.
    pub(super) fn class_member(&mut self, node: Node<'t>) -> Option<Var> {
        let name = Name::of(node.field_text("name"));
        match node.kind() {
            "field_declaration" if self.language == Language::C => self.c_declaration(node),
            "field_declaration" => {
                let declared_type = node.field("type")?;
                let mut names =
                    node.children().filter(|name| name.role() == "name").map(Node::text).collect::<Vec<_>>();
                if names.is_empty() {
                    self.add_base(declared_type);
                    names.push(type_name(declared_type));
                }
                for name in names {
                    let var = self.typed(Some(declared_type), NOTHING);
                    self.add_member(self.field_name(name), var);
                    self.number_field(var);
                }
            }
            "field_definition" | "public_field_definition" | "property_signature" => {
                let value = self.field(node, "value");
                let value = self.typed(node.field("type"), value);
                self.declare(
                    Name::of(node.field("property").or(node.field("name"))?.text()),
                    value,
                    Resolution::Value,
                    true,
                );
            }
            "type_elem" if node.parent().kind() == "interface_type" => self.add_base(node),
            "enum_variant" => {
                let outer = self.context;
                let variant = self.new_class(Class { bases: vec![outer.class], ..Class::default() }, |flow| {
                    flow.context = outer;
                    node.field("body").into_iter().for_each(|body| flow.members(body));
                });
                self.add_member(name, variant);
            }
            "enum_constant" => {
                self.construct(node, self.context.class, node.field("arguments"));
                self.field(node, "body");
                self.add_member(name, self.context.this);
            }
            // What a Rust type dereferences to lends it its methods.
            "type_item" if node.field_text("name") == "Target" && node.parent().parent().kind() == "impl_item" => {
                self.add_base(node.field("type")?)
            }
            "type_item" | "type_alias" | "type_alias_declaration" | "alias_declaration" => {
                let aliased = node.field("type").or(node.field("value"))?;
                let class = self.block(|flow| {
                    flow.type_parameters(node);
                    flow.type_of(aliased)
                });
                self.declare(name, class, Resolution::Scope, true);
            }
            "type_definition" => {
                let class = self.type_of(node.field("type")?);
                for alias in node.children().filter(|child| child.role() == "declarator").filter_map(declared) {
                    self.declare(Name::of(alias.text()), class, Resolution::Scope, true);
                }
            }
            // The definition reads its own decorators.
            "decorator" => {}
            _ => return None,
        }
        Some(NOTHING)
    }
}
