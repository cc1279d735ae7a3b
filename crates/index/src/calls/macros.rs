//! Reads what stands between the brackets of a Rust macro call or rule as code, where it is code.

use crate::{Language, syntax_tree};

/// Returns `tokens`, brackets included, rewritten into plain Rust of the same length, and its tree.
pub(super) fn parse(tokens: &str) -> Option<(String, tree_sitter::Tree)> {
    let inside = tokens.get(1..tokens.len().checked_sub(1)?).filter(|inside| inside.contains('('))?;
    let inside = without_repetitions(inside);
    let is_block = tokens.starts_with('{') || inside.contains("fn ") || inside.trim_end().ends_with(';');
    let code = if is_block { format!(" {inside};") } else { format!("[{inside}];") };
    let tree = syntax_tree(Language::Rust, &code)?;
    Some((code, tree))
}

/// Blanks the marks of `$( ... ),*`, which leaves the body as if it stood there once.
fn without_repetitions(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    let mut open = vec![];
    for at in 0..bytes.len() {
        if bytes[at] == b'(' {
            open.push(at);
        } else if bytes[at] == b')'
            && let Some(start) = open.pop().filter(|&start| start > 0 && bytes[start - 1] == b'$')
        {
            let mark = bytes[at + 1..].iter().take(3).position(|byte| b"*+?".contains(byte));
            let end = mark.map(|mark| at + 1 + mark).filter(|&end| bytes[at..end].is_ascii()).unwrap_or(at);
            bytes[start - 1..=start].fill(b' ');
            bytes[at..=end].fill(b' ');
        }
    }
    String::from_utf8(bytes).unwrap_or_default()
}
