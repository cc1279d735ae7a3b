//! The cases in `tests/calls`, and source that is written to hurt.
//!
//! In a case file, `=== name` starts a small repository and `--- path` one of its files. A line that makes calls ends
//! with ` => ` and every edge from that line: a function's name and its resolution, or `? name` for an unresolved call
//! that is not external. `=> public` marks a public function, in the cases that are named after that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use gainsay_index::calls::CallGraph;

type Marks = BTreeMap<(String, u32), BTreeSet<String>>;

fn build<'a>(files: impl IntoIterator<Item = (&'a str, String)>) -> CallGraph {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    CallGraph::build(root.path())
}

fn found(graph: &CallGraph, is_of_publicity: bool) -> Marks {
    let mut marks = Marks::new();
    let mut mark = |function: usize, line: u32, text: String| {
        marks.entry((graph.functions[function].file.clone(), line)).or_default().insert(text);
    };
    if is_of_publicity {
        let public = graph.functions.iter().enumerate().filter(|(_, function)| function.is_public);
        public.for_each(|(index, function)| mark(index, function.line, "public".to_owned()));
        return marks;
    }
    for call in &graph.calls {
        let (callee, how) = (&graph.functions[call.to].id, format!("{:?}", call.resolution).to_lowercase());
        mark(call.from, call.line, format!("{} {how}", callee.split_once("::").unwrap().1));
    }
    for call in graph.unresolved.iter().filter(|call| !call.is_external) {
        mark(call.from, call.line, format!("? {}", call.name));
    }
    marks
}

/// Where the graph differs from the marks.
fn faults(case: &str) -> Vec<String> {
    let mut parts = case.split("\n--- ");
    let name = parts.next().unwrap();
    let mut expected = Marks::new();
    let graph = build(parts.map(|file| {
        let (path, text) = file.split_once('\n').unwrap_or((file, ""));
        let lines = (1..).zip(text.lines()).map(|(number, line)| {
            let Some((code, marks)) = line.split_once("  => ") else { return format!("{line}\n") };
            expected.insert((path.to_owned(), number), marks.split(", ").map(str::to_owned).collect());
            format!("{code}\n")
        });
        (path, lines.collect())
    }));
    assert!(!expected.is_empty() && graph.unread.is_empty(), "{name}: {:?}", graph.unread);
    let found = found(&graph, name.contains("public"));
    let places = expected.keys().chain(found.keys()).collect::<BTreeSet<_>>();
    let differing = places.into_iter().filter(|place| expected.get(place) != found.get(place));
    differing
        .map(|at| format!("{name}: {}:{}: expected {:?}, found {:?}", at.0, at.1, expected.get(at), found.get(at)))
        .collect()
}

#[test]
fn every_case_has_exactly_its_marked_edges() {
    let mut all = vec![];
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/calls")).unwrap() {
        let text = format!("\n{}", fs::read_to_string(entry.unwrap().path()).unwrap());
        all.extend(text.split("\n=== ").skip(1).flat_map(faults));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}

#[test]
fn deep_source_is_reported_and_the_rest_is_read() {
    let nested = |open: &str, close: &str| format!("{}x{}", open.repeat(3000), close.repeat(3000));
    let files = [
        ("a.py", format!("def f(): pass\nf()\ny = {}", nested("lambda: ", ""))),
        ("a.js", format!("function f() {{}}\nf();\n{}", nested("g(() => ", ")"))),
        ("a.c", format!("void f() {{}}\nvoid g() {{ f(); {}; }}", nested("if (x) y(); else ", ""))),
        ("a.rs", format!("fn f() {{}}\nfn g(a: {}) {{ f(); {}; }}", nested("Vec<", ">"), nested("m!(", ")"))),
        ("a.go", format!("package a\nfunc f() {{}}\nfunc g() {{ f(); {} }}", nested("", ".y()"))),
        ("A.java", format!("class A {{ void f() {{ f(); int y = {}; }} }}", nested("1 + (", ")"))),
    ];
    let graph = build(files.clone());
    for (path, _) in files {
        assert!(graph.unread.iter().any(|file| file.file == path && file.is_partial), "{path}");
        assert!(graph.calls.iter().any(|call| graph.functions[call.to].file == path), "{path}");
    }
}

#[test]
fn nothing_is_read_twice_at_each_level() {
    let sums = format!("{}f()", "a.b += ".repeat(60));
    let types = format!("package a\ntype T {}int{}\n", "struct { a, b ".repeat(60), " }".repeat(60));
    let graph = build([("a.js", sums), ("a.go", types)]);
    assert_eq!((graph.unresolved.len(), graph.unread.len()), (1, 0));
}

#[test]
fn what_cannot_be_read_is_listed() {
    let graph = build([("a.py", "\0".to_owned()), ("b.rb", "def f; end".to_owned()), ("c.go", "func (".to_owned())]);
    let listed = graph.unread.iter().map(|file| (file.file.as_str(), file.is_partial)).collect::<Vec<_>>();
    assert_eq!(listed, [("a.py", false), ("b.rb", false), ("c.go", true)]);
}

#[test]
fn a_call_with_too_many_targets_is_unresolved() {
    let functions = (0..200).map(|number| format!("def f{number}(): pass\nrun(f{number})\n")).collect::<String>();
    let graph = build([("a.py", format!("def run(task): task()\n{functions}"))]);
    assert!(graph.calls_from(1).is_empty());
    assert!(matches!(&graph.unresolved[..], [call] if call.name == "task" && !call.is_external));
}

#[test]
fn cycles_of_bases_and_imports_end() {
    let a = "from b import *\nclass A(B): pass\nA().m()\nmissing()";
    let graph = build([("a.py", a.to_owned()), ("b.py", "from a import *\nclass B(A):\n  def m(s): pass".to_owned())]);
    assert_eq!(graph.calls.iter().map(|call| graph.functions[call.to].name.as_str()).collect::<Vec<_>>(), ["B.m"]);
}
