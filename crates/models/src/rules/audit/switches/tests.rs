use super::*;

/// In each file, `// N` marks a cited line and says on which line its trap must stand.
const SAMPLES: &[(&str, &str, usize)] = &[
    (
        "a.rs",
        "const fn small(x: u8) -> bool { x < 2 }
fn f(v: &mut Vec<u8>, x: Option<u8>) -> bool { // 3
    let y;
    y = 1;
    #[cfg(test)]
    v.clear();
    if let Some(x) = x { v.push(x); } // 7
    if y > 0 {
        v[0] = g(1,
                 2); // 9
    } else { // 12
        return false;
    }
    match y { 0 => true,
        _ => v.len() == 1, // 15
    }
}",
        4,
    ),
    (
        "a.go",
        "package a
const big = 2 > 1
func (c *C) f(x int) bool { // 4
\tif y := x; y > 0 { c.n++ } // 4
\tswitch x {
\tcase 1: // 7
\t\tc.n = 2
\tdefault:
\t\tpanic(x)
\t}
\treturn c.n == x
}",
        4,
    ),
    (
        "A.java",
        "class A extends B {
  final int n;
  A() { // 5
    super();
    n = 1;
  }
  int f(Object o) {
    int y;
    if (o instanceof String s) { y = s.length(); } else { y = 0; }
    if (/* why */ y > 0) { g(); } // 10
    switch (y) { case 1: m = y; }
    return y;
  }
}",
        3,
    ),
    (
        "a.ts",
        "#!/usr/bin/env node
const less = (a: number) => a < 1 // 2
function f(x) { // 5
  'use strict'
  if (x) g()
  x.n++ // 6
  switch (x.n) { case 1: return 2 }
}",
        4,
    ),
    (
        "a.c",
        "int f(int x) { // 3\n  static int big = 2 > 1;\n  if (x) { g(); }\n  switch (x) { case 1: x++; }\n  return x; // 5\n}",
        3,
    ),
    (
        "a.cpp",
        "constexpr bool g(int x) { return x < 1; }\nvoid A::f() {\n  if (auto p = q()) { n++; } // 3\n  if (n) { return; }\n}",
        2,
    ),
];

#[test]
fn traps_stand_before_the_cited_statement() {
    for (path, text, _) in SAMPLES {
        let file = SwitchedFile::parse(path, (*text).to_owned()).unwrap();
        for (cited, line) in (1..).zip(text.lines()) {
            if let Some((_, expected)) = line.split_once("// ") {
                assert_eq!(file.trap_at(cited).map(|trap| trap.line), expected.parse().ok(), "{path}: {line}");
            }
        }
    }
}

#[test]
fn a_line_outside_any_function_takes_no_trap() {
    for (path, text, line) in [("a.go", SAMPLES[1].1, 2), ("A.java", SAMPLES[2].1, 2), ("a.rs", SAMPLES[0].1, 1)] {
        assert!(SwitchedFile::parse(path, text.to_owned()).unwrap().trap_at(line).is_none(), "{path}");
    }
}

#[test]
fn all_changes_at_once_still_parse_and_spare_what_would_not_compile() {
    for (path, text, count) in SAMPLES {
        let file = SwitchedFile::parse(path, (*text).to_owned()).unwrap();
        let mutants = file.mutants();
        let changed: Vec<&str> = mutants.iter().map(|mutant| &text[mutant.range.clone()]).collect();
        assert_eq!(changed.len(), *count, "{path}: {changed:?}");
        let traps: Vec<Change> = (1..20).filter_map(|line| file.trap_at(line)).chain(file.entry_traps()).collect();
        let switched = file.with(mutants.iter().chain(&traps).map(|change| (change, "ON")));
        assert!(!SwitchedFile::parse(path, switched.clone()).unwrap().tree.root_node().has_error(), "{switched}");
    }
}
