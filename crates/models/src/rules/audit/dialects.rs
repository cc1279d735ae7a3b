//! What the audit needs to know of each language: where a change can go, and how to spell it.

use gainsay_index::Language;
use gainsay_index::tree_sitter::Node;

/// Text for before and after a piece of code. `SWITCH` stands for the test of a switch.
pub(super) type Around = (&'static str, &'static str);

pub(super) struct Dialect {
    /// Whether the variable `NAME` is in the environment.
    pub(super) switch: &'static str,
    /// Goes around the whole file, though after a `#!` line and the node `after`.
    pub(super) file: Around,
    pub(super) after: &'static str,
    /// A statement that ends the process with `STATUS`.
    pub(super) trap: &'static str,
    pub(super) dropped: Around,
    pub(super) negated: Around,
    pub(super) functions: &'static [&'static str],
    /// The nodes whose children are statements.
    pub(super) lists: &'static [&'static str],
    /// A body that may be a bare expression: its parent, its field there, and a trap around it.
    pub(super) bare_body: Option<(&'static str, &'static str, Around)>,
    /// Whether the compiler evaluates this node, so that nothing within can read the environment.
    pub(super) is_constant: fn(Node, &str) -> bool,
    /// Whether code still compiles when this statement may be skipped.
    pub(super) can_drop: fn(Node, &str) -> bool,
}

impl Dialect {
    pub(super) fn of(language: Language) -> Option<&'static Self> {
        match language {
            Language::Rust => Some(&RUST),
            Language::Go => Some(&GO),
            Language::Java => Some(&JAVA),
            Language::JavaScript | Language::TypeScript | Language::Tsx => Some(&JAVASCRIPT),
            Language::C => Some(&C),
            Language::Cpp => Some(&CPP),
            _ => None,
        }
    }
}

/// `extern crate` reaches the standard library from a `no_std` crate too.
const RUST: Dialect = Dialect {
    switch: r#"{ extern crate std as outer; outer::env::var_os("NAME").is_some() }"#,
    file: ("#![allow(unused_parens, unused_braces, unused_extern_crates)] ", ""),
    after: "",
    // Exiting drops the calling thread's locals, which may wait for a lock that the trapped code holds.
    trap: "if SWITCH { extern crate std as outer; let _ = outer::thread::spawn(|| -> () { outer::process::exit(STATUS) }).join(); } ",
    dropped: ("if !SWITCH { ", " }"),
    negated: ("(SWITCH != (", "))"),
    functions: &["function_item"],
    lists: &["block"],
    bare_body: Some(("match_arm", "value", ("{ TRAP", " }"))),
    is_constant: |node, text| {
        let is_const = |part: Node| part.kind() == "function_modifiers" && text[part.byte_range()].contains("const");
        ["const_item", "static_item", "const_block"].contains(&node.kind())
            || node.children(&mut node.walk()).any(is_const)
    },
    can_drop: |statement, text| {
        let ends_here = statement.kind() == "expression_statement" && text[statement.byte_range()].ends_with(';');
        statement.named_child(0).filter(|_| ends_here).is_some_and(|expression| match expression.kind() {
            "call_expression" | "compound_assignment_expr" | "try_expression" | "await_expression" => true,
            // A local variable may have had no value before.
            "assignment_expression" => assigned(expression).is_some_and(|left| left.kind() != "identifier"),
            _ => false,
        })
    },
};

const GO: Dialect = Dialect {
    switch: r#"(gainsayOS.Getenv("NAME") != "")"#,
    file: (r#"; import gainsayOS "os""#, "\nvar _ = gainsayOS.Exit\n"),
    after: "package_clause",
    trap: "if SWITCH { gainsayOS.Exit(STATUS) }; ",
    dropped: ("if !SWITCH { ", " }"),
    negated: ("(SWITCH != (", "))"),
    functions: &["function_declaration", "method_declaration", "func_literal"],
    lists: &["statement_list"],
    bare_body: None,
    is_constant: |node, _| node.kind() == "const_declaration",
    can_drop: |statement, text| {
        let kinds =
            ["expression_statement", "assignment_statement", "inc_statement", "dec_statement", "send_statement"];
        kinds.contains(&statement.kind()) && !text[statement.byte_range()].starts_with("panic(")
    },
};

const JAVA: Dialect = Dialect {
    switch: r#"(System.getenv("NAME") != null)"#,
    file: ("", ""),
    after: "",
    trap: "if (SWITCH) { java.lang.Runtime.getRuntime().halt(STATUS); } ",
    dropped: ("if (!SWITCH) { ", " }"),
    negated: ("(SWITCH != (", "))"),
    functions: &["method_declaration", "constructor_declaration", "lambda_expression"],
    lists: &["block", "constructor_body", "switch_block_statement_group"],
    bare_body: None,
    is_constant: |node, _| ["static_initializer", "switch_label", "annotation"].contains(&node.kind()),
    can_drop: |statement, text| {
        // A final field, or a local variable that is declared with no value, must be assigned on every path.
        let must_assign = |left: Node| {
            let declaration = format!(" {};", &text[left.byte_range()]);
            let declares = |line: &str| line.contains(&declaration) && !line.contains("return ") && !line.contains('=');
            std::iter::successors(statement.parent(), Node::parent).any(|outer| match outer.kind() {
                "method_declaration" => text[outer.byte_range()].lines().any(declares),
                kind => kind == "constructor_declaration",
            })
        };
        statement.kind() == "expression_statement"
            && !statement.named_child(0).and_then(assigned).is_some_and(must_assign)
    },
};

/// A changed condition narrows no type, so TypeScript is told not to check the file.
const JAVASCRIPT: Dialect = Dialect {
    switch: "!!globalThis.process.env.NAME",
    file: ("// @ts-nocheck\n", ""),
    after: "",
    trap: "if (SWITCH) globalThis.process.exit(STATUS); ",
    // A statement with no semicolon may end in a comment.
    dropped: ("if (!SWITCH) { ", "\n}"),
    negated: ("Boolean(SWITCH !== !!(", "))"),
    functions: &[
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
        "arrow_function",
    ],
    lists: &["statement_block", "switch_case", "switch_default"],
    bare_body: Some(("arrow_function", "body", ("(SWITCH && globalThis.process.exit(STATUS), ", ")"))),
    // A directive must stay first, and so must a call to `super` for some compilers.
    is_constant: |node, text| {
        node.kind() == "expression_statement"
            && ["\"", "'", "super("].iter().any(|start| text[node.byte_range()].starts_with(start))
    },
    can_drop: |statement, _| ["expression_statement", "return_statement"].contains(&statement.kind()),
};

/// Including a header would fix the feature macros before the file has defined them.
const C: Dialect = Dialect {
    switch: r#"(getenv("NAME") != 0)"#,
    file: ("extern char *getenv(const char *); extern void _Exit(int);\n", ""),
    after: "",
    trap: "if (SWITCH) { _Exit(STATUS); } ",
    dropped: ("if (!SWITCH) { ", " }"),
    negated: ("(SWITCH != !!(", "))"),
    functions: &["function_definition"],
    lists: &["compound_statement", "case_statement"],
    bare_body: None,
    is_constant: |node, text| {
        let opening = text[node.byte_range()].split(['(', '=', '{']).next().unwrap_or_default();
        match node.kind() {
            "function_definition" => opening.contains("constexpr") || opening.contains("consteval"),
            "declaration" => opening.contains("static") || opening.contains("constexpr"),
            "if_statement" => opening.contains("constexpr"),
            kind if kind.starts_with("preproc") => {
                node.parent().is_some_and(|parent| parent.kind() == "compound_statement")
            }
            kind => ["static_assert_declaration", "template_argument_list"].contains(&kind),
        }
    },
    can_drop: |statement, _| statement.kind() == "expression_statement",
};

const CPP: Dialect = Dialect {
    switch: r#"(::getenv("NAME") != nullptr)"#,
    file: ("#include <stdlib.h>\n", ""),
    trap: "if (SWITCH) { ::_Exit(STATUS); } ",
    ..C
};

fn assigned(expression: Node) -> Option<Node> {
    expression.child_by_field_name("left").filter(|_| expression.kind() == "assignment_expression")
}
