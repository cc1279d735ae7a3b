//! Rust.

use tree_sitter::Node;

use super::shapes::{NOTHING, at, call, declare, named, positional, variable};
use super::{Lowerer, child_of_kind, children, field, inside, span};
use crate::{Annotation, Argument, Class, Function, Kind, Language, Variable};

pub(super) fn lower(l: &mut Lowerer, node: Node) -> Option<Kind> {
    Some(match node.kind() {
        "identifier" | "type_identifier" | "field_identifier" | "crate" | "super" => l.name(node),
        "self" => Kind::This,
        "integer_literal" => l.number(node),
        "string_literal" | "raw_string_literal" => l.string(node),
        "field_expression" => l.member(node, "value", "field")?,
        "scoped_identifier" | "scoped_type_identifier" => l.member(node, "path", "name")?,
        "index_expression" => l.index(node.named_child(0), node.named_child(1))?,
        "call_expression" => l.call(field(node, "function")?, |l| l.positionals(inside(field(node, "arguments")))),
        "macro_invocation" => {
            let name = field(node, "macro")?;
            let callee = Kind::Name(format!("{}!", l.text(field(name, "name").unwrap_or(name))));
            call(at(name, callee), span(name), token_arguments(l, child_of_kind(node, "token_tree")?))
        }
        "closure_expression" => {
            let head = Function { parameters: parameters(l, node), ..Function::default() };
            let id = l.function(node, head, field(node, "body"));
            l.return_value_of_body(id, true);
            Kind::Lambda(id)
        }
        "parenthesized_expression" | "expression_statement" | "await_expression" | "try_expression" => l.first(node)?,
        "else_clause" | "async_block" | "unsafe_block" | "generic_type" | "generic_function" => l.first(node)?,
        "reference_expression" | "type_cast_expression" => l.through(node, "value")?,
        "mut_pattern" | "tuple_struct_pattern" | "reference_pattern" => l.expr(*children(node).last()?).kind,
        "array_expression" | "tuple_expression" | "tuple_pattern" => l.list(node),
        "struct_expression" => {
            let entries = inside(field(node, "body")).into_iter().filter_map(|entry| match entry.kind() {
                "field_initializer" => Some(l.entry(field(entry, "field")?, field(entry, "value")?)),
                "shorthand_field_initializer" => Some(named(l.text(entry), at(entry, l.name(entry)))),
                _ => Some(positional(at(entry, l.first(entry)?))),
            });
            let entries = entries.collect();
            Kind::Record(l.field_text(node, "name"), entries)
        }
        "binary_expression" => l.binary(node)?,
        "unary_expression" => l.unary(node)?,
        "assignment_expression" | "compound_assignment_expr" => l.assign(node)?,
        "let_declaration" | "let_condition" | "const_item" | "static_item" => binding(l, node)?,
        "block" | "declaration_list" => l.block(node),
        "if_expression" => l.conditional(node, "consequence")?,
        "match_expression" => l.switch(field(node, "value"), field(node, "body")?, &["match_arm"]),
        "while_expression" => l.perhaps(node),
        "for_expression" => l.for_each(field(node, "pattern"), field(node, "value"), field(node, "body"))?,
        "return_expression" => l.returned(node),
        "use_declaration" => {
            import(l, field(node, "argument")?, "");
            NOTHING
        }
        "attribute_item" | "inner_attribute_item" | "macro_definition" | "enum_item" | "type_item" => NOTHING,
        "mod_item" if attribute_nodes(node).iter().any(|attribute| l.text(*attribute) == "cfg(test)") => NOTHING,
        "mod_item" => l.through(node, "body").unwrap_or(NOTHING),
        "struct_item" | "impl_item" | "trait_item" => class(l, node)?,
        "function_item" | "function_signature_item" => {
            let head = Function {
                name: l.field_text(node, "name")?,
                parameters: parameters(l, node),
                returns: l.field_text(node, "return_type"),
                annotations: attributes(l, node),
                ..Function::default()
            };
            let id = l.function(node, head, field(node, "body"));
            l.return_value_of_body(id, true);
            Kind::Define(id)
        }
        _ => return None,
    })
}

fn binding(l: &mut Lowerer, node: Node) -> Option<Kind> {
    let target = field(node, "pattern").or_else(|| field(node, "name"))?;
    let (value, type_name) = (l.field(node, "value"), l.field_text(node, "type"));
    if l.class.is_some() {
        l.add_field(Variable { value, type_name, is_constant: true, ..variable(l.text(target)) });
        return Some(NOTHING);
    }
    let bound = declare(l.expr(target), value, type_name);
    Some(match field(node, "alternative") {
        Some(otherwise) => Kind::Block(vec![at(node, bound), at(otherwise, l.perhaps(otherwise))]),
        None if node.kind() == "let_condition" => Kind::Other(vec![at(node, bound)]),
        None => bound,
    })
}

/// The grammar leaves a macro's arguments as tokens. Most read as a tuple or an array, so they are parsed again.
fn token_arguments(l: &mut Lowerer, tokens: Node) -> Vec<Argument> {
    let mut parser = tree_sitter::Parser::new();
    let tree = parser.set_language(&Language::Rust.grammar()).ok().and_then(|()| {
        parser.set_included_ranges(&[tokens.range()]).ok()?;
        parser.parse(l.source, None)
    });
    let Some(tree) = tree else { return vec![] };
    let mut list = tree.root_node();
    while matches!(list.kind(), "source_file" | "expression_statement" | "ERROR") {
        let Some(inner) = list.named_child(0) else { return vec![] };
        list = inner;
    }
    let argument = |node: Node| match (node.kind(), field(node, "left"), field(node, "right")) {
        ("assignment_expression", Some(name), Some(value)) => l.entry(name, value),
        _ => positional(l.expr(node)),
    };
    children(list).into_iter().map(argument).collect()
}

fn attribute_nodes(item: Node<'_>) -> Vec<Node<'_>> {
    let earlier = std::iter::successors(item.prev_named_sibling(), Node::prev_named_sibling);
    let attached = earlier.take_while(|node| node.kind() == "attribute_item" || node.kind().ends_with("comment"));
    attached.filter_map(|node| child_of_kind(node, "attribute")).collect()
}

fn attributes(l: &mut Lowerer, item: Node) -> Vec<Annotation> {
    let attribute = |node: Node| {
        let callee = l.expr(node.named_child(0)?);
        let arguments = field(node, "arguments").map(|tokens| token_arguments(l, tokens)).unwrap_or_default();
        Some(Annotation { callee, arguments, span: span(node) })
    };
    attribute_nodes(item).into_iter().rev().filter_map(attribute).collect()
}

fn parameters(l: &mut Lowerer, function: Node) -> Vec<Variable> {
    let parameter = |node: Node| {
        let target = l.expr(field(node, "pattern").unwrap_or(node));
        let name = variable(target.last_name().unwrap_or_default());
        Variable { type_name: l.field_text(node, "type"), ..name }
    };
    let nodes = inside(field(function, "parameters")).into_iter();
    nodes.filter(|node| !matches!(node.kind(), "self_parameter" | "attribute_item")).map(parameter).collect()
}

fn class(l: &mut Lowerer, node: Node) -> Option<Kind> {
    let written = l.field_text(node, "name").or_else(|| l.field_text(node, "type"))?;
    let head = Class {
        name: written.split('<').next()?.rsplit("::").next()?.to_owned(),
        bases: l.field_text(node, "trait").into_iter().collect(),
        is_interface: node.kind() == "trait_item",
        ..Class::default()
    };
    let members = |l: &mut Lowerer| {
        for member in inside(field(node, "body")) {
            match field(member, "name").filter(|_| member.kind() == "field_declaration") {
                Some(name) => {
                    l.add_field(Variable { type_name: l.field_text(member, "type"), ..variable(l.text(name)) })
                }
                None => drop(l.expr(member)),
            }
        }
    };
    Some(Kind::DefineClass(l.class(node, head, members)))
}

fn import(l: &mut Lowerer, node: Node, prefix: &str) {
    let join = |path: &str| if prefix.is_empty() { path.to_owned() } else { format!("{prefix}::{path}") };
    match node.kind() {
        "use_list" | "scoped_use_list" if l.depth < super::DEEPEST => {
            let prefix = l.field_text(node, "path").map_or_else(|| prefix.to_owned(), |path| join(&path));
            l.depth += 1;
            children(field(node, "list").unwrap_or(node)).into_iter().for_each(|item| import(l, item, &prefix));
            l.depth -= 1;
        }
        "use_wildcard" => l.import("*", join(l.text(node)).trim_end_matches("::*"), None),
        _ => {
            let path = join(l.text(field(node, "path").filter(|_| node.kind() == "use_as_clause").unwrap_or(node)));
            let path = path.trim_end_matches("::self");
            let (module, member) = path.rsplit_once("::").map_or((path, None), |(module, name)| (module, Some(name)));
            l.import(l.field_text(node, "alias").as_deref().or(member).unwrap_or(module), module, member);
        }
    }
}
