//! Turns a tree-sitter tree into a [`Module`].
//!
//! Each language's file maps the node kinds that it knows, with the help of `shapes`. Every other node becomes
//! [`Kind::Other`] around its children.

mod csharp;
mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;
mod shapes;

use std::collections::HashMap;

use tree_sitter::Node;

use crate::parser::{first_error, syntax_tree};
use crate::{Class, ClassId, Expr, Function, FunctionId, Import, Kind, Language, Module, Span, Variable};

/// Deeper nesting counts as a parse error, so that nothing that walks the result can overflow its stack.
const DEEPEST: usize = 200;

/// Never fails: what cannot be parsed is left out, and [`Module::first_error`] says so.
pub fn parse(language: Language, source: &str) -> Module {
    let top_level = Function::default();
    let module = Module { language, imports: vec![], classes: vec![], functions: vec![top_level], first_error: None };
    let mut lowerer =
        Lowerer { source, module, function: Module::TOP_LEVEL, class: None, lambdas: HashMap::new(), depth: 0 };
    match syntax_tree(language, source) {
        Some(tree) => {
            let root = tree.root_node();
            lowerer.module.first_error = first_error(root);
            let body = Expr { kind: lowerer.block(root), span: span(root) };
            lowerer.module.functions[Module::TOP_LEVEL].span = body.span;
            lowerer.module.functions[Module::TOP_LEVEL].body = Some(body);
        }
        None => lowerer.module.first_error = Some(1),
    }
    lowerer.module
}

fn span(node: Node) -> Span {
    Span { start: node.start_byte() as u32, end: node.end_byte() as u32, line: node.start_position().row as u32 + 1 }
}

/// The named children, without comments.
fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

fn children_of_kind<'t>(node: Node<'t>, kind: &str) -> Vec<Node<'t>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() == kind).collect()
}

fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// The children of a node that may be absent.
fn inside(node: Option<Node<'_>>) -> Vec<Node<'_>> {
    node.map(children).unwrap_or_default()
}

struct Lowerer<'s> {
    source: &'s str,
    module: Module,
    function: FunctionId,
    /// The class whose body is being read, until a function's body starts.
    class: Option<ClassId>,
    /// How many nameless functions each function has had so far.
    lambdas: HashMap<FunctionId, usize>,
    depth: usize,
}

impl<'s> Lowerer<'s> {
    fn text(&self, node: Node) -> &'s str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn field_text(&self, node: Node, name: &str) -> Option<String> {
        field(node, name).map(|child| self.text(child).to_owned())
    }

    fn expr(&mut self, node: Node) -> Expr {
        if self.depth >= DEEPEST {
            self.module.first_error.get_or_insert(span(node).line);
            return Expr { kind: Kind::Other(vec![]), span: span(node) };
        }
        self.depth += 1;
        let lower = match self.module.language {
            Language::C | Language::Cpp => |_: &mut Lowerer, _: Node| None,
            Language::CSharp => csharp::lower,
            Language::Go => go::lower,
            Language::Java => java::lower,
            Language::JavaScript | Language::TypeScript | Language::Tsx => javascript::lower,
            Language::Php => php::lower,
            Language::Python => python::lower,
            Language::Ruby => ruby::lower,
            Language::Rust => rust::lower,
        };
        let mut kind = lower(self, node).unwrap_or_else(|| Kind::Other(self.all(children(node))));
        if let Kind::Call(call) = &mut kind
            && call.span.start == call.span.end
        {
            call.span.end = span(node).end;
        }
        self.depth -= 1;
        Expr { kind, span: span(node) }
    }

    fn all(&mut self, nodes: Vec<Node>) -> Vec<Expr> {
        nodes.into_iter().map(|node| self.expr(node)).collect()
    }

    fn field(&mut self, node: Node, name: &str) -> Option<Expr> {
        field(node, name).map(|child| self.expr(child))
    }

    fn import(&mut self, local: &str, module: &str, member: Option<&str>) {
        let import = Import { local: local.to_owned(), module: module.to_owned(), member: member.map(str::to_owned) };
        self.module.imports.push(import);
    }

    /// Adds a function, as a method if a class's body is being read. An empty name makes it a lambda.
    fn function(&mut self, node: Node, mut head: Function, body: Option<Node>) -> FunctionId {
        if head.name.is_empty() {
            let count = self.lambdas.entry(self.function).or_default();
            *count += 1;
            head.name = format!("<lambda{count}>");
        } else {
            head.class = self.class;
        }
        head.parent = Some(self.function);
        head.span = span(node);
        let id = self.module.functions.len();
        self.module.functions.push(head);
        let outer = (std::mem::replace(&mut self.function, id), self.class.take());
        self.module.functions[id].body = body.map(|body| self.expr(body));
        (self.function, self.class) = outer;
        id
    }

    /// A lambda whose body, if it is no block, is also its result.
    fn lambda(&mut self, node: Node, parameters: Vec<Variable>, body: Option<Node>) -> Kind {
        let id = self.function(node, Function { parameters, ..Function::default() }, body);
        self.return_value_of_body(id, false);
        Kind::Lambda(id)
    }

    /// Makes a body's value the function's result. Only Rust and Ruby do that with a block.
    fn return_value_of_body(&mut self, id: FunctionId, even_of_block: bool) {
        let slot = &mut self.module.functions[id].body;
        if let Some(body) = slot.take_if(|body| even_of_block || !matches!(body.kind, Kind::Block(_))) {
            *slot = Some(Expr { span: body.span, kind: Kind::Return(Some(Box::new(body))) });
        }
    }

    /// Adds a class, and lets `members` read its body.
    fn class(&mut self, node: Node, head: Class, members: impl FnOnce(&mut Self)) -> ClassId {
        let id = self.module.classes.len();
        self.module.classes.push(Class { outer: self.class, span: span(node), ..head });
        let outer = self.class.replace(id);
        members(self);
        self.class = outer;
        id
    }

    fn add_field(&mut self, variable: Variable) {
        if let Some(class) = self.class {
            self.module.classes[class].fields.push(variable);
        }
    }
}
