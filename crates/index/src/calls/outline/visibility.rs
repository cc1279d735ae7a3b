//! What one file says of who can call its functions, and of which are tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Definition;
use super::heads::{Head, Shape};
use crate::Language;
use crate::calls::tree::{Node, Tree};

pub(super) struct Visibility<'t> {
    language: Language,
    /// The names in Python's `__all__`, or in JavaScript's export statements and assignments.
    pub(super) exported: Option<FxHashSet<&'t str>>,
    /// For the body of each C++ class, whether its latest access label opens it.
    is_open: FxHashMap<u32, bool>,
}

impl<'t> Visibility<'t> {
    pub(super) fn new(tree: &'t Tree<'t>) -> Self {
        let mut exported = None::<FxHashSet<&str>>;
        if matches!(tree.language.family(), Language::Python | Language::JavaScript) {
            let mut last = None::<Node>;
            for node in tree.root().descendants() {
                if !last.is_some_and(|last| last.contains(node)) && is_export(node) {
                    last = Some(node);
                    exported.get_or_insert_default().extend(exported_names(node));
                }
            }
        }
        Self { language: tree.language, exported, is_open: FxHashMap::default() }
    }

    /// Must see every node, in source order.
    pub(super) fn notice(&mut self, node: Node) {
        if node.kind() == "access_specifier" {
            self.is_open.insert(node.parent().index, node.text() != "private");
        }
    }

    pub(super) fn is_public(&self, head: &Head, outer: &Definition) -> bool {
        let (name, node, is_member) = (head.name, head.node, outer.head.shape == Shape::Class);
        let says = |kind: &str, word: &str| {
            node.tokens().any(|child| child.kind() == kind && (child.text() == word || child.has(word)))
        };
        let is_listed = self.exported.as_ref().map(|names| names.contains(head.path.first().unwrap_or(&name)));
        if self.language.family() == Language::JavaScript && !is_member {
            return head.outer.kind() == "export_statement" || is_export(node.parent()) || is_listed == Some(true);
        }
        let is_open = match self.language.family() {
            Language::Python if is_member => !name.starts_with('_') || name.ends_with("__"),
            Language::Python => is_listed.unwrap_or(!name.starts_with('_')),
            Language::JavaScript => {
                return outer.is_public && !name.starts_with(['#', '_']) && !says("accessibility_modifier", "private");
            }
            Language::Rust => {
                let is_of_trait =
                    is_member && (outer.head.node.kind() == "trait_item" || outer.head.node.field("trait").is_some());
                node.child("visibility_modifier").is_some_and(|word| word.text() == "pub")
                    || is_of_trait
                    || node.kind() == "impl_item"
                    || name == "main"
            }
            Language::Go => name.starts_with(char::is_uppercase) || name == "main",
            Language::Java => {
                let is_of_interface =
                    outer.head.node.kind() == "interface_declaration" && !says("modifiers", "private");
                says("modifiers", "public") || says("modifiers", "protected") || is_of_interface
            }
            _ if is_member => {
                let label = outer.head.body.and_then(|body| self.is_open.get(&body.index));
                label.copied().unwrap_or(outer.head.node.kind() != "class_specifier")
            }
            _ => !says("storage_class_specifier", "static"),
        };
        // A Rust item in a private module may be re-exported, which only the whole graph shows.
        let is_inside_open = outer.is_public || (self.language == Language::Rust && outer.head.shape == Shape::Module);
        is_open && is_inside_open && outer.head.shape != Shape::Function && !name.is_empty()
    }
}

fn is_export(node: Node) -> bool {
    let target = || node.field_text("left");
    match node.kind() {
        "assignment" | "augmented_assignment" => target() == "__all__",
        "call" => matches!(node.field_text("function"), "__all__.extend" | "__all__.append"),
        "assignment_expression" => target().trim_start_matches("module.").split('.').next() == Some("exports"),
        "export_statement" => node.field("declaration").is_none() && node.field("source").is_none(),
        _ => false,
    }
}

/// The names that an export mentions outside the functions in it.
fn exported_names(export: Node<'_>) -> Vec<&str> {
    let (mut names, mut pending) = (vec![], vec![export]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "identifier" | "shorthand_property_identifier" | "string_content" => names.push(node.text()),
            _ if node.field("body").is_some() => {}
            _ => pending.extend(node.children()),
        }
    }
    names
}

pub(super) fn is_test_file(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    folders.split('/').any(|folder| matches!(folder, "test" | "tests" | "__tests__" | "testdata" | "benches"))
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || ["_test", "_tests", "_unittest", ".test", ".spec", "Test", "Tests"].iter().any(|end| stem.ends_with(end))
}

/// `attributes` is what stands between the start of the definition and its own node.
pub(super) fn is_test(language: Language, head: &Head, attributes: &str) -> bool {
    match language.family() {
        Language::Rust => ["[test]", "::test]", "::test(", "cfg(test)", "cfg(all(test", "[bench]"]
            .iter()
            .any(|mark| attributes.contains(mark)),
        Language::Python => head.node.field_text("superclasses").contains("TestCase"),
        Language::Java => head
            .node
            .child("modifiers")
            .is_some_and(|all| all.children().any(|one| one.field_text("name").ends_with("Test"))),
        Language::C => matches!(head.name, "TEST" | "TEST_F" | "TEST_P"),
        _ => false,
    }
}
