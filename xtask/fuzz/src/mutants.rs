//! Mechanical mutants of Go source. All go into one build, and `$MUTANT` says which one is live.

use std::path::Path;

use anyhow::Result;
use gainsay_repo::{read_text, tree};

use crate::project::System;

/// Each is applied to one place in a condition.
const REPLACEMENTS: &[(&str, &str)] = &[
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" == ", " != "),
    (" != ", " == "),
    (" && ", " || "),
    (" || ", " && "),
    // These two drop the right side and the left.
    (" && ", " || false && "),
    (" && ", " && false || "),
];

const SWITCH: &str = "\nimport (\n\t\"os\"\n\t\"strconv\"\n)\n\nvar mutant, _ = strconv.Atoi(os.Getenv(\"MUTANT\"))\n";

/// Rewrites the system's files. Returns a name for each mutant; the first is number 1.
pub(crate) fn plant(root: &Path, system: &System) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (file, functions) in system.code {
        let (text, mut planted, mut counts) = (read_text(&root.join(file))?, String::new(), false);
        for (line, number) in text.lines().zip(1..) {
            if line.starts_with("func ") {
                counts = functions.is_empty() || functions.iter().any(|name| line.contains(&format!(" {name}(")));
            }
            let mut add = |change: &str| {
                names.push(format!("{}:{number} {change}", file.rsplit('/').next().unwrap_or(file)));
                names.len()
            };
            let mutated = (counts && line.starts_with('\t')).then(|| mutate(line.trim(), &mut add)).flatten();
            planted += mutated.as_deref().unwrap_or(line);
            planted.push('\n');
            counts &= line != "}";
        }
        tree::write(root, file, planted.as_bytes())?;
        let package = text.lines().find(|line| line.starts_with("package ")).unwrap_or_default();
        let switch = Path::new(file).with_file_name("mutant.go");
        tree::write(root, &switch.to_string_lossy(), format!("{package}\n{SWITCH}").as_bytes())?;
    }
    let settings = read_text(&root.join("gainsay.toml")).unwrap_or_else(|_| "version = 1\n".to_owned());
    tree::write(root, "gainsay.toml", format!("{settings}\n[sandbox]\nenv = [\"MUTANT\"]\n").as_bytes())?;
    Ok(names)
}

/// `add` names a mutant, and gives its number.
fn mutate(line: &str, add: &mut impl FnMut(&str) -> usize) -> Option<String> {
    if let Some(head) = line.strip_prefix("if ").and_then(|rest| rest.strip_suffix(" {")) {
        let (start, condition) = head.split_at(head.rfind("; ").map_or(0, |at| at + 2));
        return Some(format!("if {start}{} {{", switched(condition, add)));
    }
    if let Some(result) = line.strip_prefix("return ").filter(|result| result.contains(" == ")) {
        return Some(format!("return {}", switched(result, add)));
    }
    let is_statement = (line.contains(" = ") || line.ends_with(')') || line.ends_with("++"))
        && !line.ends_with([',', '{', ':'])
        && line.matches('(').count() == line.matches(')').count()
        && !["//", ":=", "return", "logger", "panic("].iter().any(|word| line.contains(word));
    is_statement.then(|| format!("if mutant != {} {{ {line} }}", add("statement dropped")))
}

fn switched(condition: &str, add: &mut impl FnMut(&str) -> usize) -> String {
    let mut variants = vec![("always".to_owned(), "true".to_owned()), ("never".to_owned(), "false".to_owned())];
    for (old, new) in REPLACEMENTS {
        for ((at, _), place) in condition.match_indices(old).zip(1..) {
            let changed = format!("{}{new}{}", &condition[..at], &condition[at + old.len()..]);
            variants.push((format!("`{}` no. {place} to `{}`", old.trim(), new.trim()), changed));
        }
    }
    variants.iter().fold(format!("({condition})"), |others, (change, changed)| {
        let number = add(change);
        format!("(mutant == {number} && ({changed}) || mutant != {number} && {others})")
    })
}
