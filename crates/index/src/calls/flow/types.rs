//! Declared types and qualified paths.

use super::Flow;
use super::expressions::unquoted;
use super::library::{is_pointer, is_wrapper_of_first};
use crate::Language;
use crate::calls::Resolution;
use crate::calls::facts::{Action, NOTHING, Name, Purpose, Value, Var};
use crate::calls::outline::heads::type_name;
use crate::calls::tree::Node;

/// Whether the declaration leaves the type, or a part of it, to the compiler.
pub(super) fn is_inferred(node: Node) -> bool {
    matches!(node.text(), "var" | "auto")
        || (node.text().len() < 80 && node.descendants().any(|part| part.text() == "_"))
}

/// What overloads are told apart by.
pub(super) fn simple_type(node: Node) -> Option<Name> {
    Some(Name::of(match type_name(node) {
        "String" | "CharSequence" | "string" | "string_view" => "string",
        "bool" | "boolean" => "bool",
        "auto" | "var" => return None,
        other => other,
    }))
}

impl<'t> Flow<'t> {
    /// What a variable of this declared type holds when it is given `value`.
    pub(super) fn typed(&mut self, declared: Option<Node<'t>>, value: Var) -> Var {
        let Some(declared) = declared else { return value };
        let class = self.type_of(declared);
        let var = self.declared_var(class);
        self.copy(value, var);
        var
    }

    /// A new variable that holds the objects of a type.
    pub(super) fn declared_var(&mut self, class: Var) -> Var {
        let var = self.var();
        self.rule(class, Action::Declare, var);
        if !self.is_dynamic() {
            self.facts.typed.push(var);
        }
        var
    }

    fn sequence_of(&mut self, element: Option<Node<'t>>) -> Var {
        let class = element.map_or(NOTHING, |element| self.type_of(element));
        let elements = self.declared_var(class);
        self.constant(Value::Sequence(elements))
    }

    /// The classes and collections that a type names.
    pub(super) fn type_of(&mut self, node: Node<'t>) -> Var {
        // Several names may share a type, at every level of a nested one.
        if let Some(&known) = self.types.get(&node.index) {
            return known;
        }
        let var = self.read_type(node);
        self.types.insert(node.index, var);
        var
    }

    fn read_type(&mut self, node: Node<'t>) -> Var {
        match node.kind() {
            "identifier"
            | "type_identifier"
            | "scoped_type_identifier"
            | "scoped_identifier"
            | "nested_type_identifier"
            | "qualified_type"
            | "attribute"
            | "member_expression" => self.path(node, Purpose::Type),
            "qualified_identifier" => {
                match node.descendants().find(|part| part.kind() == "template_type" && part.role() == "name") {
                    Some(generic) => self.generic(node, generic),
                    None => self.path(node, Purpose::Type),
                }
            }
            "generic_type" | "template_type" | "subscript" => self.generic(node, node),
            "string" if self.language == Language::Python => self.read(Name::of(unquoted(node)), Purpose::Type),
            "primitive_type"
            | "predefined_type"
            | "integral_type"
            | "floating_point_type"
            | "boolean_type"
            | "sized_type_specifier"
                if !matches!(node.text(), "void" | "any" | "unknown" | "object") =>
            {
                self.external()
            }
            "array_type" | "slice_type" | "map_type" | "channel_type" | "implicit_length_array_type" => {
                self.sequence_of(node.field("element").or(node.field("value")).or(node.first()))
            }
            "tuple_type" | "parameter_list" => {
                let mut parts = vec![];
                for part in node.children() {
                    let names = part.children().filter(|name| name.role() == "name").count().max(1);
                    let var = self
                        .typed(part.field("type").filter(|_| node.kind() == "parameter_list").or(Some(part)), NOTHING);
                    parts.extend(std::iter::repeat_n(var, names));
                }
                if parts.len() == 1 { parts[0] } else { self.tuple(parts) }
            }
            "struct_specifier" | "class_specifier" | "union_specifier" => match node.field("name") {
                Some(name) if node.field("body").is_none() => self.path(name, Purpose::Type),
                _ => self.expr(node),
            },
            "type" | "type_annotation" | "pointer_type" | "reference_type" | "parenthesized_type" | "dynamic_type"
            | "abstract_type" | "bounded_type" | "trait_bounds" | "type_bound" | "union_type" | "intersection_type"
            | "binary_operator" | "type_descriptor" | "type_elem" | "type_constraint" | "constraint"
            | "readonly_type" | "annotated_type" | "wildcard" | "tuple" => {
                let parts = node.children().map(|part| self.type_of(part)).collect();
                self.union(parts)
            }
            // Only read for the definitions and calls inside.
            "struct_type" | "interface_type" | "call" | "call_expression" => self.expr(node),
            _ => NOTHING,
        }
    }

    /// A generic type is its own class, if the repository has that, and a collection of its argument.
    fn generic(&mut self, whole: Node<'t>, generic: Node<'t>) -> Var {
        let Some(head) = generic.first() else { return NOTHING };
        let list = generic.children().nth(1).filter(|_| generic.kind() != "subscript");
        let arguments = match list {
            Some(list) => list.children().filter(|argument| argument.kind() != "lifetime").collect::<Vec<_>>(),
            None => generic.children().skip(1).collect(),
        };
        let name = head.text().rsplit(['.', ':']).next().unwrap_or_default();
        if is_pointer(self.language, name) {
            let parts = arguments.into_iter().map(|argument| self.type_of(argument)).collect();
            return self.union(parts);
        }
        let element = if is_wrapper_of_first(name) { arguments.first() } else { arguments.last() };
        let element = element
            .map(|element| element.field("type").filter(|_| element.kind() == "type_binding").unwrap_or(*element));
        let parts = vec![self.path(whole, Purpose::Type), self.sequence_of(element)];
        self.union(parts)
    }

    /// What a name with qualifiers means.
    pub(super) fn path(&mut self, node: Node<'t>, purpose: Purpose) -> Var {
        let (qualifier, name) = match node.kind() {
            "generic_type" | "template_type" | "template_function" | "subscript" | "generic_type_with_turbofish" => {
                return node.first().map_or(NOTHING, |head| self.path(head, purpose));
            }
            "bracketed_type" | "qualified_type" if self.language == Language::Rust => {
                return node.first().map_or(NOTHING, |inner| self.path(inner, purpose));
            }
            "qualified_identifier" => return self.cpp_path(node),
            _ if self.language == Language::Java
                && node.text().starts_with(char::is_lowercase)
                && node.text().contains('.') =>
            {
                return self.java_path(node.text());
            }
            _ if node.children().nth(1).is_some() => (node.first(), node.children().last().unwrap_or(node)),
            _ => (None, node.first().unwrap_or(node)),
        };
        match (qualifier, name.text()) {
            (Some(qualifier), "self") if self.language == Language::Rust => self.path(qualifier, Purpose::Type),
            (_, "super") if self.language == Language::Rust => {
                self.rust_ancestor(Some(node.text().matches("super").count()))
            }
            (Some(qualifier), name) => {
                let owner = self.path(qualifier, Purpose::Type);
                self.load(owner, Name::of(name))
            }
            (None, "Self") => self.context.class,
            (None, "self") if self.language == Language::Rust => self.this_module(),
            (None, "crate" | "$crate") if self.language == Language::Rust => self.rust_ancestor(None),
            (None, name) => {
                let library = self
                    .layout
                    .rust_crate(self.path, name)
                    .filter(|_| self.language == Language::Rust && purpose == Purpose::Type);
                let parts =
                    vec![self.read(Name::of(name), purpose), library.map_or(NOTHING, |root| self.module(Some(root)))];
                self.union(parts)
            }
        }
    }

    /// C++ nests its qualifiers to the right.
    fn cpp_path(&mut self, mut node: Node<'t>) -> Var {
        let mut owner = match node.field("scope") {
            Some(scope) => self.path(scope, Purpose::Type),
            None => self.module(Some("")),
        };
        while let Some(name) = node.field("name") {
            let is_last = name.kind() != "qualified_identifier";
            let part = if is_last { name } else { name.field("scope").unwrap_or(name) };
            owner = self.load(owner, Name::of(type_name(part)));
            if is_last {
                break;
            }
            node = name;
        }
        owner
    }

    /// A type parameter stands for its bounds.
    pub(super) fn type_parameters(&mut self, definition: Node<'t>) {
        let template = Some(definition.parent()).filter(|parent| parent.kind() == "template_declaration");
        let list = definition.field("type_parameters").or(template.and_then(|template| template.field("parameters")));
        for parameter in list.into_iter().flat_map(Node::children) {
            let Some(name) = parameter.field("name").or(parameter.child("type_identifier")) else { continue };
            let var = self.var();
            self.declare_private(Name::of(name.text()), var, Resolution::Scope);
            let bounds = parameter.children().last().filter(|bounds| bounds.index != name.index);
            let bounds = bounds.map_or(NOTHING, |bounds| self.type_of(bounds));
            self.copy(bounds, var);
        }
        for predicate in definition.child("where_clause").into_iter().flat_map(Node::children) {
            let bounds = predicate.field("bounds").map_or(NOTHING, |bounds| self.type_of(bounds));
            if let Some(parameter) = self.local(Name::of(predicate.field_text("left"))) {
                self.copy(bounds, parameter.all);
            }
        }
    }
}
