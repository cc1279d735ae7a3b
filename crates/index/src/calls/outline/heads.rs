//! Which nodes define a function, a class or a module in each language, and under what name.

use crate::Language;
use crate::calls::FunctionKind;
use crate::calls::tree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Function,
    /// Also an interface, a trait, an `impl`, and a JavaScript object with a name.
    Class,
    Module,
}

pub(crate) struct Head<'t> {
    pub(crate) shape: Shape,
    pub(crate) node: Node<'t>,
    /// The statement that holds `node` and nothing else of note: an export, a template, a declaration.
    pub(crate) outer: Node<'t>,
    /// The class or namespaces that a definition names as its own while standing outside them.
    pub(crate) path: Vec<&'t str>,
    /// Empty for a nameless one.
    pub(crate) name: &'t str,
    pub(crate) body: Option<Node<'t>>,
}

impl<'t> Head<'t> {
    pub(super) fn new(shape: Shape, node: Node<'t>, name: &'t str) -> Self {
        Self { shape, node, outer: node, path: vec![], name, body: node.field("body") }
    }

    fn named(shape: Shape, node: Node<'t>) -> Self {
        Self::new(shape, node, node.field_text("name"))
    }

    fn within(mut self, wrappers: &[&str]) -> Self {
        while wrappers.contains(&self.outer.parent().kind()) {
            self.outer = self.outer.parent();
        }
        self
    }

    pub(super) fn function_kind(&self, language: Language, outer: &Head) -> FunctionKind {
        let class = self.path.last().copied().or((outer.shape == Shape::Class).then_some(outer.name));
        let constructor = match language.family() {
            Language::Python => Some("__init__"),
            Language::JavaScript => Some("constructor"),
            Language::Java | Language::C => class,
            _ => None,
        };
        match class {
            _ if self.name.is_empty() => FunctionKind::Lambda,
            None => FunctionKind::Function,
            Some(_) if constructor == Some(self.name) => FunctionKind::Constructor,
            Some(_) => FunctionKind::Method,
        }
    }

    /// What is always part of an id, so that it stays the same when an overload is added.
    pub(super) fn overload(&self, language: Language, outer: &Head) -> String {
        let squeezed = |text: &str| text.split_whitespace().take(20).collect::<String>();
        match language {
            _ if self.name.is_empty() => String::new(),
            Language::Rust if outer.shape == Shape::Class => {
                outer.node.field("trait").map_or_else(String::new, |name| {
                    format!("@{}", type_name(name).to_owned() + &squeezed(name.field_text("type_arguments")))
                })
            }
            Language::Java | Language::Cpp => {
                let types = parameters(self.node).into_iter().map(|parameter| {
                    let marks = parameter.field_text("declarator").chars().take_while(|c| "*&".contains(*c));
                    squeezed(parameter.field("type").unwrap_or(parameter).text()) + &marks.collect::<String>()
                });
                format!("({})", types.collect::<Vec<_>>().join(","))
            }
            _ => String::new(),
        }
    }
}

pub(super) fn head(language: Language, node: Node<'_>) -> Option<Head<'_>> {
    match language.family() {
        Language::Python => python(node),
        Language::Rust => rust(node),
        Language::Go => go(node),
        Language::Java => java(node),
        Language::JavaScript => javascript(node),
        _ => c(node),
    }
}

fn python(node: Node<'_>) -> Option<Head<'_>> {
    let shape = match node.kind() {
        "function_definition" => Shape::Function,
        "lambda" if node.first().is_some() => Shape::Function,
        "class_definition" => Shape::Class,
        _ => return None,
    };
    Some(Head::named(shape, node).within(&["decorated_definition"]))
}

fn rust(node: Node<'_>) -> Option<Head<'_>> {
    Some(match node.kind() {
        "function_item" | "closure_expression" => Head::named(Shape::Function, node),
        "function_signature_item" if node.parent().parent().kind() == "trait_item" => {
            Head::named(Shape::Function, node)
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" => Head::named(Shape::Class, node),
        "impl_item" => Head::new(Shape::Class, node, type_name(node.field("type")?)),
        "mod_item" => Head::named(Shape::Module, node),
        _ => return None,
    })
}

fn go(node: Node<'_>) -> Option<Head<'_>> {
    Some(match node.kind() {
        "function_declaration" | "func_literal" | "method_elem" => Head::named(Shape::Function, node),
        "method_declaration" => {
            let receiver = type_name(node.field("receiver")?.first()?.field("type")?);
            Head { path: vec![receiver], ..Head::named(Shape::Function, node) }
        }
        "type_spec" => Head { body: node.field("type"), ..Head::named(Shape::Class, node) },
        _ => return None,
    })
}

fn java(node: Node<'_>) -> Option<Head<'_>> {
    Some(match node.kind() {
        "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" | "lambda_expression" => {
            Head::named(Shape::Function, node)
        }
        "class_declaration" | "interface_declaration" | "enum_declaration" | "record_declaration" => {
            Head::named(Shape::Class, node)
        }
        "class_body" if matches!(node.parent().kind(), "object_creation_expression" | "enum_constant") => {
            let name = node.parent().field("type").or(node.parent().field("name")).map_or("", type_name);
            Head { body: Some(node), ..Head::new(Shape::Class, node, name) }
        }
        _ => return None,
    })
}

fn javascript(node: Node<'_>) -> Option<Head<'_>> {
    let head = match node.kind() {
        "function_declaration"
        | "generator_function_declaration"
        | "method_definition"
        | "abstract_method_signature" => Head::named(Shape::Function, node),
        "method_signature" if node.parent().kind() == "interface_body" => Head::named(Shape::Function, node),
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" => Head::named(Shape::Class, node),
        "function_expression" | "generator_function" | "arrow_function" => named_by_place(Shape::Function, node),
        "class" if node.first().is_some() => named_by_place(Shape::Class, node),
        "object" if node.first().is_some() => Head { body: Some(node), ..named_by_place(Shape::Class, node) },
        "internal_module" => Head::named(Shape::Module, node).within(&["expression_statement"]),
        _ => return None,
    };
    Some(head.within(&["export_statement"]))
}

/// An expression is named after the variable or property that it is assigned to.
fn named_by_place(shape: Shape, node: Node<'_>) -> Head<'_> {
    let (mut head, parent) = (Head::named(shape, node), node.parent());
    let place = match (parent.kind(), node.role()) {
        ("variable_declarator" | "public_field_definition", "value") => parent.field("name"),
        ("field_definition", "value") => parent.field("property"),
        ("pair", "value") => parent.field("key"),
        ("assignment_expression", "right") => parent.field("left"),
        ("export_statement", _) if head.name.is_empty() => return Head { name: "default", ..head },
        _ => None,
    };
    let is_plain = |c: char| c.is_alphanumeric() || "_$#.-'\"".contains(c);
    let Some(place) = place.filter(|place| place.text().chars().all(is_plain)) else { return head };
    let parts = place.text().trim_matches(['"', '\'']).split('.');
    head.path = parts.filter(|part| !matches!(*part, "module" | "exports" | "prototype" | "this")).collect();
    let is_anonymous_export = head.name.is_empty() && shape == Shape::Function;
    head.name = head.path.pop().unwrap_or(if is_anonymous_export { "default" } else { head.name });
    head.outer = parent;
    if parent.preceding().all(|before| matches!(before.kind(), "const" | "let" | "var")) {
        return head.within(&["lexical_declaration", "variable_declaration", "expression_statement"]);
    }
    head
}

fn c(node: Node<'_>) -> Option<Head<'_>> {
    let (shape, mut name) = match node.kind() {
        "function_definition" if node.field("body").is_some() => (Shape::Function, declared(node)?),
        "lambda_expression" => return Some(Head::new(Shape::Function, node, "")),
        "namespace_definition" => return Some(Head::named(Shape::Module, node)),
        "struct_specifier" | "class_specifier" | "union_specifier" if node.field("body").is_some() => {
            let alias = Some(node.parent()).filter(|parent| parent.kind() == "type_definition").and_then(declared);
            match node.field("name").or(alias) {
                Some(name) => (Shape::Class, name),
                None => return Some(Head::new(Shape::Class, node, "")),
            }
        }
        _ => return None,
    };
    let mut path = vec![];
    while name.kind() == "qualified_identifier" {
        path.extend(name.field("scope").map(type_name));
        name = name.field("name")?;
    }
    let name = if name.kind().starts_with("template_") { type_name(name) } else { name.text() };
    // A macro before `namespace x {` or `class X {` makes it look like a function without parameters.
    let is_misread = shape == Shape::Function && function_declarator(node).is_none() && !name.starts_with("operator");
    (!is_misread).then(|| Head { path, ..Head::new(shape, node, name) }.within(&["template_declaration"]))
}

/// The next declarator inside a C declaration or declarator.
pub(crate) fn inner_declarator(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "parenthesized_declarator" | "reference_declarator" | "variadic_declarator" => node.children().last(),
        "attributed_declarator" => node.first(),
        _ => node.field("declarator"),
    }
}

/// The name that a C declaration or declarator declares.
pub(crate) fn declared(node: Node<'_>) -> Option<Node<'_>> {
    let mut chain = std::iter::successors(Some(node), |node| inner_declarator(*node));
    chain.find(|node| {
        node.kind().ends_with("identifier")
            || matches!(node.kind(), "destructor_name" | "operator_name" | "operator_cast" | "template_function")
    })
}

/// The declarator that holds a C function's own parameters.
pub(crate) fn function_declarator(node: Node<'_>) -> Option<Node<'_>> {
    let chain = std::iter::successors(Some(node), |node| inner_declarator(*node));
    chain.filter(|node| node.kind().ends_with("function_declarator")).last()
}

pub(crate) fn parameters(function: Node<'_>) -> Vec<Node<'_>> {
    let holder = function_declarator(function).unwrap_or(function);
    match holder.field("parameters").or(holder.field("parameter")) {
        Some(only) if only.kind() == "identifier" => vec![only],
        Some(list) => list.children().filter(|node| node.text() != "void" && node.kind() != "attribute_item").collect(),
        None => vec![],
    }
}

/// A type's own name, without pointers, qualifiers and arguments.
pub(crate) fn type_name(mut node: Node<'_>) -> &str {
    loop {
        let inner = match node.kind() {
            "pointer_type" | "generic_type" | "parenthesized_type" => node.field("type").or(node.first()),
            "scoped_type_identifier" => node.children().last(),
            "reference_type" | "dynamic_type" => node.field("type").or(node.field("trait")),
            _ => node.field("name"),
        };
        match inner {
            Some(inner) => node = inner,
            None => return node.text(),
        }
    }
}
