//! What a patch must look like, before it is run.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;

use gainsay_repo::{Changes, decode_text, git, is_stored, read_text};
use gainsay_target::{is_manifest, is_test};
use similar::{DiffTag, TextDiff};

use crate::code::Codebase;
use crate::error::{Result, refuse};
use crate::stored::reproducer::{Case, Reproducer};
use crate::text::words;

/// What the patch changes, provided that it is a change to the blamed lines and to no test.
pub(super) fn changes(
    root: &Path,
    codebase: &Codebase,
    reproducer: &Reproducer,
    blamed: RangeInclusive<u32>,
) -> Result<Changes> {
    if reproducer.patch.trim().is_empty() {
        refuse!("there is no patch. Mend the bug in the project's source: that shows that the cause is there");
    }
    let changes = match git::changes_of_patch(root, reproducer.patch.as_bytes()) {
        Err(gainsay_repo::Error::Git(message)) => refuse!("the patch does not apply: {message}"),
        changes => changes?,
    };
    let (mut added, mut known, mut touches_blamed) = (String::new(), String::new(), false);
    for (path, content) in changes.iter() {
        if is_test(path) || is_manifest(path) || is_stored(path) {
            refuse!("the patch changes {path}. The project's tests and manifests are locked: undo that");
        }
        let before = read_text(&root.join(path)).unwrap_or_default();
        let after = decode_text(content.unwrap_or_default());
        if let Some(file) = codebase.file(path)
            && file.tests.iter().any(|test| !after.contains(&file.text[test.clone()].replace("\r\n", "\n")))
        {
            refuse!("the patch changes a test in {path}. The project's tests are locked: undo that");
        }
        let is_blamed_file = path == reproducer.manifest.file();
        let new_lines: Vec<&str> = after.lines().collect();
        for change in TextDiff::from_lines(&before, &after).ops().iter().filter(|change| change.tag() != DiffTag::Equal)
        {
            let old = change.old_range();
            touches_blamed |=
                is_blamed_file && old.start as u32 <= *blamed.end() && old.end as u32 + 1 >= *blamed.start();
            let code = new_lines.get(change.new_range()).unwrap_or_default().iter().map(|line| without_comment(line));
            code.for_each(|line| added += &format!("{line}\n"));
        }
        if is_blamed_file {
            let lines = (1..).zip(before.lines()).filter(|(number, _)| blamed.contains(number));
            lines.for_each(|(_, line)| known += &format!("{line}\n"));
        }
    }
    if !touches_blamed {
        refuse!("the patch does not change the function that `at` points to. Let `at` quote the line that you mend");
    }
    require_general(reproducer, &added, &known)?;
    Ok(changes)
}

fn without_comment(line: &str) -> &str {
    let end = ["// ", "# ", "/* "].iter().filter_map(|mark| line.find(mark)).min();
    if line.trim_start().starts_with("* ") { "" } else { &line[..end.unwrap_or(line.len())] }
}

/// A patch that picks out each failing input by a word or number of its own mends that input, and not the cause.
fn require_general(reproducer: &Reproducer, added: &str, known: &str) -> Result<()> {
    if let Some(word) =
        words(added).find(|word| ["reproducer", "gainsay"].iter().any(|it| word.to_lowercase().contains(it)))
    {
        refuse!("the patch names `{word}`, so it is made for this test and not for the project's users");
    }
    let known: HashSet<&str> = words(known).chain(["0", "1"]).collect();
    let fresh: HashSet<&str> = words(added).filter(|word| !known.contains(word)).collect();
    let manifest = &reproducer.manifest;
    let telltale = |case: &Case| {
        let others = || manifest.cases().filter(|other| other.input != case.input);
        let is_own = |word: &&str| !others().any(|other| words(&other.input).any(|theirs| theirs == *word));
        let whole = case.input.trim();
        let is_spelled_out =
            !whole.is_empty() && ['"', '\''].iter().any(|quote| added.contains(&format!("{quote}{whole}{quote}")));
        let word = words(&case.input).filter(|word| fresh.contains(word)).find(is_own);
        word.or(is_spelled_out.then_some(whole)).map(|word| format!("`{word}`"))
    };
    match manifest.failing.iter().map(telltale).collect::<Option<Vec<_>>>() {
        Some(named) => refuse!(
            "the patch looks like a special case: it names {} from the failing input. Mend the cause. If it does, add \
             another [[failing]] input, which differs in a way that the patch does not spell out",
            named.join(" and ")
        ),
        None => Ok(()),
    }
}
