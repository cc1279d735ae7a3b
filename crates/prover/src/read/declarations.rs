//! The types that a file declares, and the meaning of a type's name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use gainsay_index::Language;
use gainsay_index::tree_sitter::Node;

use super::{children, descendants, parameters};
use crate::types::{Absence, Enum, Record, Type, Width};

/// How many fields deep a record's types are known.
pub(super) const NESTING: u8 = 2;

pub(crate) struct Declarations {
    language: Language,
    pub(super) enums: Vec<Type>,
    /// Each field's name and written type.
    records: BTreeMap<String, Vec<(String, String)>>,
    /// Names that the file defines or imports, which hide built-in ones.
    pub(super) defined: BTreeSet<String>,
}

impl Declarations {
    pub(crate) fn of(language: Language, text: &str, root: Node<'_>) -> Self {
        let mut found = Self { language, enums: Vec::new(), records: BTreeMap::new(), defined: BTreeSet::new() };
        let source = |node: Node<'_>| &text[node.byte_range()];
        let mut types: BTreeMap<&str, Vec<(Node<'_>, Node<'_>)>> = BTreeMap::new();
        for node in descendants(root) {
            let kind = node.kind();
            if matches!(kind, "import_from_statement" | "import_statement" | "use_declaration" | "type_definition") {
                let words = source(node).split(|it: char| !it.is_alphanumeric() && it != '_');
                found.defined.extend(words.map(str::to_owned));
            }
            let defines = ["_definition", "_item", "function_declaration", "class_declaration", "_spec", "_def"];
            if kind == "assignment" || (kind != "function_item" && defines.iter().any(|end| kind.ends_with(end))) {
                let name = node.child_by_field_name("name").or(node.child_by_field_name("left"));
                found.defined.extend(name.map(|name| source(name).to_owned()));
            }
            if !["class_", "struct_", "enum_", "type_spec", "interface_"].iter().any(|start| kind.starts_with(start)) {
                continue;
            }
            let body = node
                .child_by_field_name("body")
                .or_else(|| node.child_by_field_name("type").filter(|it| it.kind() == "struct_type")?.named_child(0));
            if let (Some(name), Some(body)) = (node.child_by_field_name("name"), body) {
                types.entry(source(name)).or_default().push((node, body));
            }
        }
        for (name, namesakes) in types {
            let [(node, body)] = namesakes[..] else { continue };
            let bases = node.child_by_field_name("superclasses").map_or("", source);
            if node.kind().starts_with("enum_") || matches!(bases, "(Enum)" | "(enum.Enum)") {
                let members = members(language, text, body).map(|members| Enum { name: name.to_owned(), members });
                found.enums.extend(members.map(|it| Type::Enum(Arc::new(it))));
            } else if !["__getattr", "__setattr"].iter().any(|hook| source(body).contains(hook)) {
                found.records.insert(name.to_owned(), fields(language, text, body));
            }
        }
        found
    }

    pub(super) fn resolve(&self, written: &str, nesting: u8) -> Type {
        let written = written.trim().trim_start_matches(':').trim().trim_matches('"');
        let bounded = (written.len() < 200).then(|| self.built_in(written, nesting)).flatten();
        bounded.unwrap_or_else(|| self.named(written, nesting))
    }

    fn named(&self, name: &str, nesting: u8) -> Type {
        if let Some(found) = self.enums.iter().find(|it| matches!(it, Type::Enum(it) if it.name == name)) {
            return found.clone();
        }
        let Some(fields) = self.records.get(name).filter(|_| nesting > 0) else { return Type::Unknown };
        let fields = fields.iter().map(|(name, written)| (name.clone(), self.resolve(written, nesting - 1))).collect();
        Type::Record(Arc::new(Record { name: name.to_owned(), fields }))
    }

    fn built_in(&self, written: &str, nesting: u8) -> Option<Type> {
        use Language::{C, Go, Java, JavaScript, Python, Rust};
        let resolve = |inner: &str| self.resolve(inner, nesting);
        let within = |open: &str, close: &str| written.strip_prefix(open)?.strip_suffix(close);
        let (signed, unsigned) = (|bits| Type::Int(Width::Signed(bits)), |bits| Type::Int(Width::Unsigned(bits)));
        let sized = |name: &str| Width::named(&name.replace("uint", "u").replace("int", "i")).map(Type::Int);
        let text = Type::sequence(Type::Unknown, true);
        Some(match (self.language.family(), written) {
            (C, "bool") if self.defined.contains(written) => return None,
            (Python | Rust | Go | C, "bool") | (Java | JavaScript, "boolean") => Type::Bool,
            (Python | Rust, "str" | "bytes") | (Go | JavaScript, "string") => text,
            (Python, "int") => Type::Int(Width::Unbounded),
            (Python, "list" | "List") | (Rust, "String") => Type::sequence(Type::Unknown, false),
            (Python, _) if let Some(inner) = within("Optional[", "]").or(within("", "| None")) => {
                resolve(inner).optional(Absence::Null)
            }
            (Python, _) if !written.contains('|') => Type::sequence(resolve(within("list[", "]")?), false),
            (JavaScript, _) if let Some(inner) = within("", "| null").or(within("", "| undefined")) => {
                let absence = if written.ends_with("null") { Absence::Null } else { Absence::Undefined };
                resolve(inner).optional(if inner.contains('|') { Absence::NullOrUndefined } else { absence })
            }
            (JavaScript, _) if !written.contains(['|', '=']) => {
                within("", "[]").map(|_| Type::sequence(Type::Unknown, false))?
            }
            (Rust, "usize") | (Go, "uint") | (C, "size_t" | "std::size_t" | "unsigned long") => unsigned(64),
            (Rust, "isize") | (Go, "int") | (Java | C, "long") | (C, "long long" | "ssize_t") => signed(64),
            (Java | C, "int") => signed(32),
            (Java | C, "short") => signed(16),
            (Java, "byte") => signed(8),
            (Go, "byte") | (C, "unsigned char") => unsigned(8),
            (C, "unsigned" | "unsigned int") => unsigned(32),
            // What is read through `&mut` is not followed, unless it is a record or a sequence.
            (Rust, _) if let Some(inner) = within("&mut ", "") => {
                Some(resolve(inner)).filter(|it| matches!(it, Type::Record(_) | Type::Sequence(_)))?
            }
            (Rust, _) if let Some(inner) = within("&", "") => match resolve(inner) {
                Type::Sequence(it) => Type::sequence(it.element.clone(), true),
                other => other,
            },
            (Rust, _) if let Some(inner) = within("Option<", ">") => resolve(inner).optional(Absence::Null),
            (Rust, _) if let Some(inner) = within("Result<", ">") => {
                resolve(inner.split(',').next()?).optional(Absence::Error)
            }
            (Rust, _) if let Some(inner) = within("Vec<", ">") => Type::sequence(resolve(inner), false),
            (Rust, _) if let Some(inner) = within("[", "]") => Type::sequence(resolve(inner), true),
            (Rust, _) => Type::Int(Width::named(written)?),
            (Go, "error") => Type::Unknown.optional(Absence::Null),
            (Go, _) if let Some(inner) = within("[]", "") => Type::sequence(resolve(inner), true),
            (Go | C, _) if let Some(inner) = within("*", "") => {
                let target = Some(resolve(inner)).filter(|it| matches!(it, Type::Record(_)));
                target.unwrap_or(Type::Unknown).optional(Absence::Null)
            }
            (Go, _) if written.contains("int") => sized(written)?,
            (Java, "String") => text.optional(Absence::Null),
            (Java, _) if let Some(inner) = within("", "[]") => {
                Type::sequence(resolve(inner), true).optional(Absence::Null)
            }
            (Java, _) if written.starts_with(char::is_uppercase) => {
                self.named(written, nesting).optional(Absence::Null)
            }
            (C, _) if let Some(inner) = within("struct ", "") => self.named(inner, nesting),
            (C, _) => sized(within("", "_t")?.trim_start_matches("std::"))?,
            _ => return None,
        })
    }
}

/// `None` unless the members are surely distinct, carry nothing, and compare by identity.
fn members(language: Language, text: &str, body: Node<'_>) -> Option<Vec<String>> {
    let (mut names, mut values) = (Vec::new(), BTreeSet::new());
    for member in children(body) {
        let source = &text[member.byte_range()];
        match (language.family(), member.kind()) {
            (Language::Java, "enum_constant") => {
                names.push(text[member.child_by_field_name("name")?.byte_range()].into())
            }
            (Language::Java, _) | (_, "attribute_item") => {}
            (Language::Rust, _) if !source.contains(['(', '{', '=']) && !text.contains("PartialEq for") => {
                names.push(source.to_owned());
            }
            (Language::Python, _) => {
                let (name, value) = source.split_once(" = ")?;
                values.insert(value.parse::<i64>().ok()?).then(|| names.push(name.to_owned()))?;
            }
            (Language::JavaScript, "property_identifier") => names.push(source.to_owned()),
            _ => return None,
        }
    }
    (!names.is_empty()).then_some(names)
}

fn fields(language: Language, text: &str, body: Node<'_>) -> Vec<(String, String)> {
    let source = |node: Node<'_>| &text[node.byte_range()];
    let mut found = Vec::new();
    for member in children(body) {
        let is_plain = !["static", "volatile", "accessor", "@", "?"].iter().any(|word| source(member).contains(word));
        match member.kind() {
            "field_declaration" | "public_field_definition" | "property_signature"
                if is_plain && children(member).iter().all(|it| it.kind() != "bitfield_clause") =>
            {
                found.extend(parameters(language, text, member));
            }
            "expression_statement" => {
                let annotated = source(member).split_once(": ").filter(|it| !it.1.contains('('));
                found.extend(annotated.map(|(name, rest)| (name.into(), rest.split('=').next().unwrap_or("").into())));
            }
            _ => {}
        }
    }
    found.retain(|(name, _)| !source(body).contains(&format!("def {name}(")));
    found
}
