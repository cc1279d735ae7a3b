//! What the call graph says of each function.

use gainsay_index::calls::functions_of;

/// Each function's id without the file, then `+` if it is public, `t` if a test and `d` if it has a doc.
fn listed(path: &str, text: &str) -> String {
    let functions = functions_of(path, text).into_iter().skip(1).map(|function| {
        let marks = [(function.is_public, "+"), (function.is_test, "t"), (function.doc.is_some(), "d")];
        let marks = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect::<String>();
        format!("{} {marks}", &function.id[path.len() + 2..]).trim().to_owned()
    });
    functions.collect::<Vec<_>>().join(", ")
}

#[test]
fn functions_are_named_and_marked() {
    let cases = [
        (
            "a.py",
            "__all__ = ['A']\nclass A:\n  def __len__(s):\n    'Doc'\n    def inner(): lambda: 1\n  def _p(s): pass\ndef f(): pass",
            "A.__len__ +d, A.__len__.inner, A.__len__.inner.<lambda1>, A._p, f",
        ),
        (
            "a.rs",
            "/// Doc\n#[inline]\npub fn f() { || 1; }\nimpl<T> Show for S<T> { fn show(&self) {} }\n#[cfg(test)]\nmod tests { fn g() {} }
             macro_rules! m { ($($t:ty),*) => { $(impl $t { pub fn h(x: $t) {} })* } }\nwrap! { pub(crate) fn i() {} }",
            "f +d, f.<lambda1>, S.show@Show +, tests.g t, $t.h +, i",
        ),
        ("a.go", "package a\n// Doc\nfunc (s *S[T]) Get() {}\nfunc f() { func() {}() }", "S.Get +d, f, f.<lambda1>"),
        (
            "A.java",
            "public class A {\n/** Doc */\npublic A(int x) {} void f(String s) {} @Test void t() {} }",
            "A.A(int) +d, A.f(String), A.t() t",
        ),
        ("a.c", "int p(void);\n/* Doc */\nstatic char *f(void) {}\nint (*g(int x))(int) {}", "f d, g +"),
        (
            "a.h",
            "namespace n { class A { void p() {} public: ~A() {} }; template <class T> int &B<T>::get(T &t) {} }",
            "n.A.p(), n.A.~A() +, n.B.get(T&) +",
        ),
        (
            "a.js",
            "(function () {\n/** Doc */\n\nvar f = () => 1; function X() {} X.prototype.m = function () {}; module.exports = X })()",
            "<lambda1>, <lambda1>.f d, <lambda1>.X +, <lambda1>.X.m +",
        ),
        ("a.ts", "export class A { private p() {} m = () => 1 }\nexport default function () {}", "A.p, A.m +, default +"),
    ];
    for (path, text, expected) in cases {
        assert_eq!(listed(path, text), expected, "{path}");
    }
}

#[test]
fn ranges_cut_a_function_into_its_parts() {
    let text = "impl S {\n    /// Doc.\n    #[inline]\n    fn f(x: u8) -> u8 {\n        x\n    }\n}";
    let function = functions_of("a.rs", text).remove(1);
    assert_eq!(&text[function.doc.unwrap()], "/// Doc.");
    assert_eq!(&text[function.signature], "#[inline]\n    fn f(x: u8) -> u8");
    assert_eq!(&text[function.body.unwrap()], "{\n        x\n    }");
    assert_eq!(&text[function.class.unwrap().signature], "impl S");
    assert_eq!((function.line, function.end_line), (3, 6));
}

#[test]
fn an_id_survives_moved_lines_and_swapped_namesakes() {
    let (unix, windows) = ("#[cfg(unix)]\nfn f() { a() }\n", "#[cfg(windows)]\nfn f() { b() }\n");
    let before = functions_of("a.rs", &format!("{unix}{windows}"));
    let after = functions_of("a.rs", &format!("\n\n{windows}fn other() {{}}\n{unix}"));
    assert_ne!(before[1].id, before[2].id);
    assert_eq!((&before[1].id, &before[2].id), (&after[3].id, &after[1].id));
}
