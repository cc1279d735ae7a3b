//! A function's text, with its body or without.

use std::ops::Range;

use super::Codebase;
use crate::text::{clipped, words};

const LONGEST_DOC: usize = 3000;
const ASSERTIONS: &[&str] = &["assert", "debug_assert", "requireNonNull", "checkArgument", "checkNotNull"];
/// How many lines on each side of a call are shown of a caller that is too long to show whole.
const AROUND_CALL: usize = 15;
const LONGEST_CALLER: usize = 3500;

impl Codebase {
    /// The function and the comment above it, each line with its number. Inner units are cut down to their signatures.
    pub(crate) fn lines(&self, unit: usize) -> Vec<(u32, &str)> {
        let (own, text) = (&self.units[unit], &self.file_of(unit).text);
        let start = indented(text, own.extent().start);
        let first = own.function.line - text[start..own.function.whole.start].matches('\n').count() as u32;
        let hidden: Vec<Range<usize>> = own.children.iter().map(|&child| self.units[child].body()).collect();
        let (mut lines, mut offset) = (Vec::new(), start);
        for (number, line) in (first..).zip(text[start..own.extent().end].split_inclusive('\n')) {
            let content = offset + line.len() - line.trim_start().len();
            match hidden.iter().find(|body| body.start < offset + line.len() && offset < body.end) {
                Some(body) if body.start > content => lines.push((number, text[offset..body.start].trim_end())),
                Some(_) => {}
                None => lines.push((number, line.trim_end())),
            }
            offset += line.len();
        }
        lines
    }

    pub(crate) fn text(&self, unit: usize) -> String {
        self.lines(unit).into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")
    }

    /// All that the function says of itself: its docs, its signature, and the assertions with which it opens.
    pub(crate) fn head(&self, unit: usize) -> String {
        let (own, text) = (&self.units[unit], &self.file_of(unit).text);
        let (body, signature) = (own.body(), own.function.signature.clone());
        let part = |range: Range<usize>| clipped(text[indented(text, range.start)..range.end].trim_end(), LONGEST_DOC);
        let mut parts = vec![part(signature)];
        let mut code = body.clone();
        match own.function.doc.clone() {
            Some(doc) if body.contains(&doc.start) => {
                code.start = doc.end;
                parts.push(part(doc));
            }
            Some(doc) => parts.insert(0, part(doc)),
            None => {}
        }
        let statements = text[code].trim_start_matches('{').lines().filter(|line| !line.trim().is_empty());
        parts.extend(statements.take_while(|line| is_assertion(line)).map(|line| line.trim_end().to_owned()));
        parts.join("\n")
    }

    /// The caller's text, or of a long one the lines around its calls of `callees`.
    pub(crate) fn text_around_calls(&self, caller: usize, callees: &[usize]) -> String {
        let whole = self.text(caller);
        if whole.len() <= LONGEST_CALLER {
            return whole;
        }
        let sites = self.units[caller].sites.iter().filter(|site| callees.contains(&site.callee));
        let calls: Vec<u32> = sites.map(|site| site.line).collect();
        let mut shown = vec![self.head(caller)];
        let mut is_skipping = false;
        for (number, line) in self.lines(caller) {
            let is_near = calls.iter().any(|call| call.abs_diff(number) as usize <= AROUND_CALL);
            if is_near || !is_skipping {
                shown.push(if is_near { line } else { "..." }.to_owned());
            }
            is_skipping = !is_near;
        }
        clipped(&shown.join("\n"), LONGEST_CALLER * 3)
    }

    /// The line on which `quote` starts within the function, however it is spaced.
    pub(crate) fn line_of(&self, unit: usize, quote: &str) -> Option<u32> {
        let lines = self.lines(unit);
        crate::text::line_holding(lines.iter().map(|&(_, line)| line), quote).map(|at| lines[at].0)
    }

    /// Grows with what tends to go wrong: branches, loops, arithmetic and indexing, and with how many depend on it.
    pub(crate) fn risk(&self, unit: usize) -> usize {
        const BRANCHES: &[&str] = &["if", "elif", "match", "switch", "case", "catch", "except"];
        const LOOPS: &[&str] = &["for", "while", "loop", "unsafe"];
        let own = &self.units[unit];
        let body = if own.children.is_empty() { &self.file_of(unit).text[own.body()] } else { &self.text(unit) };
        let weight = |word: &str| 2 * usize::from(BRANCHES.contains(&word)) + 3 * usize::from(LOOPS.contains(&word));
        words(body).map(weight).sum::<usize>() + body.matches(['[', '+', '%']).count() + own.callers.len().min(10)
    }
}

/// Takes in the spaces before `offset`, if only they stand between it and the start of its line.
fn indented(text: &str, offset: usize) -> usize {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    if before.is_empty() || before.ends_with('\n') { before.len() } else { offset }
}

fn is_assertion(line: &str) -> bool {
    let is_one_statement = !line.trim_end().trim_end_matches(['}', ';', ' ']).contains(';');
    let opening = words(line).find(|word| !matches!(*word, "Objects" | "Preconditions" | "console"));
    is_one_statement
        && opening.is_some_and(|word| ASSERTIONS.contains(&word.trim_end_matches("_eq").trim_end_matches("_ne")))
}
