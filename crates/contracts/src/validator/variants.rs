//! Changed copies of the project's source, by which gainsay finds out what a reproducer really depends on.

use gainsay_index::Language;
use gainsay_index::calls::{Function, functions_of};

/// `text` with a statement at the start of each function that prints `mark` and ends the process.
pub(super) fn probed(text: &str, functions: &[&Function], mark: &str) -> String {
    let mut insertions: Vec<(usize, String)> =
        functions.iter().flat_map(|function| probe(text, function, mark)).collect();
    insertions.sort_by_key(|&(offset, _)| std::cmp::Reverse(offset));
    let mut text = text.to_owned();
    insertions.into_iter().for_each(|(offset, insertion)| text.insert_str(offset, &insertion));
    text
}

fn probe(text: &str, function: &Function, mark: &str) -> Vec<(usize, String)> {
    let Some(body) = function.body.clone() else { return Vec::new() };
    let code = &text[body.clone()];
    let wrapped = |before: String, after: &str| vec![(body.start, before), (body.end, after.to_owned())];
    let statement = match function.language.family() {
        Language::Python => {
            let call = format!("(__import__('os').write(2, b'{mark}'), __import__('os')._exit(97))");
            let line_start = text[..body.start].rfind('\n').map_or(0, |end| end + 1);
            let margin = &text[line_start..body.start];
            return match function.doc.as_ref().filter(|doc| body.contains(&doc.start)) {
                _ if text[function.signature.clone()].starts_with("lambda") => wrapped(format!("{call} or ("), ")"),
                Some(doc) => vec![(doc.end, format!("; {call}"))],
                None if margin.trim().is_empty() => vec![(body.start, format!("{call}\n{margin}"))],
                None => vec![(body.start, format!("{call}; "))],
            };
        }
        // Through `eval`, it needs no type declarations.
        Language::JavaScript => format!("eval(\"globalThis.console.error('{mark}'); globalThis.process.exit(97)\")"),
        // Unlike an exit, a panic is there without the standard library, and in a `const fn`.
        Language::Rust => format!("if true {{ panic!(\"{mark}\") }}"),
        Language::Go => format!("if true {{ println(\"{mark}\"); panic(97) }}"),
        Language::Java => format!("System.err.println(\"{mark}\"); System.exit(97)"),
        _ => format!("__builtin_puts(\"{mark}\"); __builtin_exit(97)"),
    };
    let Some(inside) = code.strip_prefix('{') else {
        return match function.language.family() {
            Language::JavaScript => wrapped(format!("({statement}, "), ")"),
            Language::Rust => wrapped(format!("{{ {statement}; "), " }"),
            _ => Vec::new(),
        };
    };
    // In Java, nothing may come before a constructor's call of another.
    let delegates = function.language == Language::Java
        && ["super(", "this("].iter().any(|call| inside.trim_start().starts_with(call));
    let skipped = inside.find(';').filter(|_| delegates).map_or(0, |end| end + 1);
    vec![(body.start + 1 + skipped, format!(" {statement}; "))]
}

/// `text`, holding as comments the lines that only `other` has. It behaves as before, and reads like both.
pub(super) fn disguised(path: &str, text: &str, other: &str, function: &str) -> String {
    let Some(language) = Language::of_file(path, text) else { return text.to_owned() };
    let mark = if language == Language::Python { "#" } else { "//" };
    let foreign = other.lines().filter(|line| !text.lines().any(|own| own == *line));
    // The full stop keeps a backslash from continuing the comment.
    let comments: String = foreign.map(|line| format!("{mark} {line} .\n")).chain([format!("{mark} .\n")]).collect();
    let body = functions_of(path, text).into_iter().find(|found| found.id == function).and_then(|found| found.body);
    let inside = body.and_then(|body| match language {
        Language::Python => text[..body.start].trim_end_matches([' ', '\t']).strip_suffix('\n').map(str::len),
        _ => text[body.start..].starts_with('{').then_some(body.start + 1),
    });
    let (before, after) = text.split_at(inside.unwrap_or(text.len()));
    format!("{before}\n{comments}{after}")
}
