//! Modules, imports and exports.

use super::Flow;
use super::expressions::unquoted;
use super::scopes::ScopeKind;
use crate::Language;
use crate::calls::Resolution;
use crate::calls::facts::{Action, NOTHING, Name, Purpose, Value, Var};
use crate::calls::layout::{self, join, python_key, split};
use crate::calls::outline::Definition;
use crate::calls::tree::Node;

impl<'t> Flow<'t> {
    /// Files that share a key share their top-level names.
    pub(super) fn file_key(&self, root: Node<'t>) -> String {
        let package = |kind: &str| root.child(kind).and_then(|clause| clause.children().last()).map_or("", Node::text);
        match self.language {
            Language::Python => python_key(self.path).to_owned(),
            Language::Go if package("package_clause").ends_with("_test") => format!("{} test", split(self.path).0),
            Language::Go => split(self.path).0.to_owned(),
            Language::Java => package("package_declaration").to_owned(),
            Language::C => String::new(),
            _ => self.path.to_owned(),
        }
    }

    pub(super) fn open_file(&mut self, module: Value) {
        let is_entry = match self.language {
            Language::Rust => self.layout.rust_parent(self.path).is_none(),
            Language::Python => !layout::is_private_python(self.path),
            other => other == Language::JavaScript,
        };
        self.facts.entries.extend(is_entry.then_some(module));
        if self.language == Language::JavaScript {
            // The module is its own `exports`, until something else is assigned to that.
            let own = self.constant(module);
            self.rule(own, Action::Store(Name::of("exports")), own);
            self.declare(Name::of("module"), own, Resolution::Import, false);
            let exports = self.load(own, Name::of("exports"));
            self.declare(Name::of("exports"), exports, Resolution::Import, false);
        }
    }

    pub(super) fn module(&mut self, key: Option<&str>) -> Var {
        self.constant(key.map_or(Value::External, |key| layout::module(self.language, key)))
    }

    pub(super) fn inner_module(&mut self, definition: &'t Definition<'t>) -> Var {
        let head = &definition.head;
        let Some(body) = head.body else {
            let inline = self.module_key[self.path.len()..].replace("::", "/");
            let attributes =
                head.node.preceding().take_while(|above| above.kind() == "attribute_item").filter_map(Node::first);
            let named = attributes
                .filter(|attribute| attribute.text().starts_with("path"))
                .find_map(|attribute| attribute.field("value"));
            let file = named.map(|file| join(split(self.path).0, unquoted(file)));
            let module = self.module(file.or_else(|| self.layout.rust_child(self.path, &inline, head.name)).as_deref());
            self.declare(Name::of(head.name), module, Resolution::Import, definition.is_public);
            return NOTHING;
        };
        let names = head.name.split("::").filter(|name| !name.is_empty()).take(16).collect::<Vec<_>>();
        self.namespace(&names, body, definition.is_public);
        NOTHING
    }

    fn namespace(&mut self, names: &[&str], body: Node<'t>, is_public: bool) {
        let [name, inner @ ..] = names else {
            self.children(body);
            return;
        };
        let key = format!("{}::{}", self.module_key, &name[..name.floor_char_boundary(100)]);
        let (module, outer) = (layout::module(self.language, &key), std::mem::replace(&mut self.module_key, key));
        let var = self.constant(module);
        self.declare(Name::of(name), var, Resolution::Import, is_public);
        self.within(ScopeKind::Module(module), |flow| flow.namespace(inner, body, is_public));
        self.module_key = outer;
    }

    /// The Rust module this many levels up, or else the crate's root.
    pub(super) fn rust_ancestor(&mut self, levels: Option<usize>) -> Var {
        let parent = |key: &String| {
            key.rsplit_once("::").map(|parts| parts.0.to_owned()).or_else(|| self.layout.rust_parent(key))
        };
        let chain = std::iter::successors(Some(self.module_key.clone()), parent);
        let key = chain.take(levels.unwrap_or(64) + 1).last();
        self.module(key.as_deref())
    }

    /// `a.b.C.D`, where by convention the package ends before the first capital.
    pub(super) fn java_path(&mut self, dotted: &str) -> Var {
        let parts = dotted.split('.').collect::<Vec<_>>();
        let classes = parts.iter().position(|part| part.starts_with(char::is_uppercase)).unwrap_or(parts.len());
        let package = self.module(Some(&parts[..classes].join(".")));
        parts[classes..].iter().fold(package, |owner, name| self.load(owner, Name::of(name)))
    }

    /// What a JavaScript module exports.
    pub(super) fn script(&mut self, specifier: Node) -> Var {
        let module = self.module(self.layout.javascript(self.path, unquoted(specifier)).as_deref());
        self.load(module, Name::of("exports"))
    }

    /// Whether Python's `__all__` lists the name.
    pub(super) fn is_exported(&self, name: &str) -> bool {
        matches!(self.scopes.kind(), ScopeKind::Module(_))
            && self.outline.exported.as_ref().is_some_and(|names| names.contains(name))
    }

    pub(super) fn mark_imported(&mut self, pattern: Node) {
        for name in pattern.descendants().chain([pattern]).filter(|name| name.kind().contains("identifier")) {
            self.set_origin(Name::of(name.text()), Resolution::Import);
        }
    }

    fn add_import(&mut self, name: &str, value: Var, is_public: bool) {
        if matches!(self.language, Language::Go | Language::Java) {
            self.declare_private(Name::of(name), value, Resolution::Import);
        } else {
            self.declare(Name::of(name), value, Resolution::Import, is_public);
        }
    }

    pub(super) fn import(&mut self, node: Node<'t>) -> Option<Var> {
        match (self.language, node.kind()) {
            (Language::Python, "import_statement" | "import_from_statement") => self.python_import(node),
            (Language::JavaScript, "import_statement") => self.script_import(node),
            (Language::JavaScript, "export_statement") => self.script_export(node),
            (Language::Rust, "use_declaration") => {
                let is_public = node.child("visibility_modifier").is_some_and(|word| word.text() == "pub");
                self.rust_use(node.field("argument")?, None, is_public);
            }
            (Language::Go, "import_spec") => {
                let path = unquoted(node.field("path")?);
                let package = self.module(self.layout.go(path).as_deref());
                let is_version =
                    |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
                match node.field("name").map(Node::text).or(path.rsplit('/').find(|part| !is_version(part)))? {
                    "." => self.open(package),
                    name => self.add_import(name.trim_start_matches("go-"), package, false),
                }
            }
            (Language::Java, "import_declaration") => {
                let path = node.first()?.text();
                if node.has("asterisk") {
                    let owner = self.java_path(path);
                    self.open(owner);
                } else if let Some((owner, name)) = path.rsplit_once('.') {
                    let owner = self.java_path(owner);
                    for name in [Name::of(name), Name::of(name).other()] {
                        let value = self.load(owner, name);
                        self.declare_private(name, value, Resolution::Import);
                    }
                }
            }
            (Language::C, "using_declaration") => {
                let named = node.first()?;
                let value = self.path(named, Purpose::Type);
                match named.text().rsplit("::").next().filter(|_| !node.has("namespace")) {
                    Some(name) => self.add_import(name, value, false),
                    None => self.open(value),
                }
            }
            _ => return None,
        }
        Some(NOTHING)
    }

    fn python_import(&mut self, node: Node<'t>) {
        let from =
            node.field("module_name").map(|name| self.module(self.layout.python(self.path, name.text()).as_deref()));
        if let Some(module) = from.filter(|_| node.has("wildcard_import")) {
            self.open(module);
            if self.path.ends_with("__init__.py") {
                self.declare(Name::ANY, module, Resolution::Import, true);
            }
        }
        for item in node.children().filter(|item| item.role() == "name") {
            let (name, alias) = (item.field("name").unwrap_or(item).text(), item.field("alias").map(Node::text));
            let name = if alias.is_some() { name } else { name.split('.').next().unwrap_or(name) };
            let value = match from {
                Some(module) => self.load(module, Name::of(name)),
                None => self.module(self.layout.python(self.path, name).as_deref()),
            };
            let local = alias.unwrap_or(name);
            let is_offered =
                self.outline.exported.is_none() && self.path.ends_with("__init__.py") && !local.starts_with('_');
            self.add_import(local, value, from.is_some() && (is_offered || self.is_exported(local)));
        }
    }

    fn script_import(&mut self, node: Node<'t>) {
        let Some(source) = node.descendants().find(|part| part.role() == "source") else { return };
        let exports = self.script(source);
        for part in node.descendants() {
            let (name, value) = match (part.kind(), part.parent().kind()) {
                ("import_specifier", _) => {
                    (part.children().last().unwrap_or(part), self.load(exports, Name::of(part.field_text("name"))))
                }
                ("identifier", "namespace_import" | "import_require_clause") => (part, exports),
                ("identifier", "import_clause") => {
                    let parts = vec![self.load(exports, Name::of("default")), exports];
                    (part, self.union(parts))
                }
                _ => continue,
            };
            self.add_import(name.text(), value, false);
        }
    }

    fn script_export(&mut self, node: Node<'t>) {
        let (module, source) = (self.this_module(), node.field("source").map(|source| self.script(source)));
        let export = |flow: &mut Self, name: &str, value: Var| flow.rule(module, Action::Store(Name::of(name)), value);
        if let Some(declaration) =
            node.field("declaration").or(node.field("value")).or(node.first().filter(|_| node.has("=")))
        {
            let value = self.expr(declaration);
            if node.has("default") || node.has("=") {
                return export(self, if node.has("=") { "exports" } else { "default" }, value);
            }
            for name in [declaration].into_iter().chain(declaration.children()).filter_map(|part| part.field("name")) {
                let value = self.declared_here(Name::of(name.text())).unwrap_or(NOTHING);
                export(self, name.text(), value);
            }
        } else if let Some(clause) = node.child("export_clause") {
            for specifier in clause.children() {
                let name = Name::of(specifier.field_text("name"));
                let value = match source {
                    Some(source) => self.load(source, name),
                    None => self.read(name, Purpose::Read),
                };
                export(self, specifier.children().last().unwrap_or(specifier).text(), value);
            }
        } else if let Some(source) = source {
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => export(self, name.text(), source),
                None => self.open(source),
            }
        }
    }

    /// `prefix` is what the path before the enclosing braces means, with its last name.
    fn rust_use(&mut self, tree: Node<'t>, prefix: Option<(Var, &'t str)>, is_public: bool) {
        let resolve = |flow: &mut Self, path: Option<Node<'t>>| match (prefix, path) {
            (Some(prefix), Some(path)) => {
                let names = path.text().split("::").map(str::trim).filter(|name| *name != "self");
                names.fold(prefix, |owner, name| (flow.load(owner.0, Name::of(name)), name))
            }
            (None, Some(path)) => (flow.path(path, Purpose::Type), path.field("name").unwrap_or(path).text()),
            (prefix, None) => prefix.unwrap_or_default(),
        };
        match tree.kind() {
            "use_list" => tree.children().for_each(|item| self.rust_use(item, prefix, is_public)),
            "scoped_use_list" => {
                let inner = tree.field("path").map(|path| resolve(self, Some(path))).or(prefix);
                tree.field("list").into_iter().for_each(|list| self.rust_use(list, inner, is_public));
            }
            "use_wildcard" => {
                let owner = resolve(self, tree.first()).0;
                self.open(owner);
                if is_public {
                    self.declare(Name::ANY, owner, Resolution::Import, true);
                }
            }
            _ => {
                let (value, name) =
                    resolve(self, tree.field("path").filter(|_| tree.kind() == "use_as_clause").or(Some(tree)));
                self.add_import(tree.field("alias").map_or(name, Node::text), value, is_public);
            }
        }
    }
}
