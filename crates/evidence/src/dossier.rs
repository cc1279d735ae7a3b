//! All that a repository says about the order of events, gathered and ranked so that an agent need not wander.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use gainsay_index::calls::{Function, functions_of, is_source};
use gainsay_repo::{git, is_stored, read_text, tree};
use serde::Serialize;

use crate::packs::PACKS;
use crate::statements::{Statement, statements_in};
use crate::tickets::{self, Error, Ticket};
use crate::vocabulary::{CONSTRUCTS, is_fix, ordering, words};

const COMMITS_READ: usize = 3000;
const LARGEST_FILE: u64 = 1 << 20;
/// How many of each are kept.
const FILES: usize = 12;
const FUNCTIONS: usize = 8;
const STATEMENTS: usize = 40;
const TESTS: usize = 20;
const COMMITS: usize = 15;
const TICKETS: usize = 15;
const PACKS_SUGGESTED: usize = 3;

/// Each list has the most telling first.
#[derive(Debug, Serialize)]
pub struct Dossier {
    pub files: Vec<RiskyFile>,
    pub statements: Vec<Statement>,
    /// `file: name` of the tests that are about ordering.
    pub tests: Vec<String>,
    pub commits: Vec<Fix>,
    pub tickets: Vec<Ticket>,
    pub packs: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct RiskyFile {
    pub path: String,
    pub score: usize,
    pub history: History,
    pub functions: Vec<RiskyFunction>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct History {
    pub commits: usize,
    /// Fixes whose message speaks of ordering.
    pub fixes: usize,
    pub tickets: usize,
}

#[derive(Debug, Serialize)]
pub struct RiskyFunction {
    pub name: String,
    pub line: u32,
    pub score: usize,
    /// What it does that makes order matter.
    pub does: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct Fix {
    pub hash: String,
    pub subject: String,
    pub files: Vec<String>,
}

impl Dossier {
    pub fn gather(root: &Path) -> Result<Self, Error> {
        let log = git::log(root, COMMITS_READ);
        let (fixes, mut tickets) = (ordering_fixes(&log), tickets::relevant(tickets::stored(root)?));
        let mut history: BTreeMap<&str, History> = BTreeMap::new();
        log.iter().flat_map(|commit| &commit.files).for_each(|file| history.entry(file).or_default().commits += 1);
        fixes.iter().flat_map(|fix| &fix.files).for_each(|file| history.entry(file).or_default().fixes += 1);

        let (mut files, mut statements, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        let mut pack_signs = vec![0; PACKS.len()];
        for path in tree::list(root)?.into_iter().filter(|path| !is_stored(path)) {
            let is_small =
                root.join(&path).symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_FILE);
            if !is_small || !(is_source(&path) || is_prose(&path)) {
                continue;
            }
            let text = read_text(&root.join(&path))?;
            let functions = if is_source(&path) { functions_of(&path, &text) } else { Vec::new() };
            statements.extend(statements_in(&path, &text, &functions));
            let (own_tests, code): (Vec<_>, Vec<_>) = functions.iter().partition(|function| function.is_test);
            let about_order = own_tests
                .iter()
                .filter(|test| !test.is_nested)
                .map(|test| (ordering(&test.name), format!("{path}: {}", test.name)));
            tests.extend(about_order.filter(|(score, _)| *score > 0));
            if own_tests.is_empty() || !code.is_empty() {
                for word in words(&text) {
                    PACKS
                        .iter()
                        .zip(&mut pack_signs)
                        .for_each(|(pack, count)| *count += usize::from(pack.is_sign(&word)));
                }
            }
            let mentions = tickets.iter().filter(|ticket| ticket.body.contains(&path)).count();
            let history = History { tickets: mentions, ..history.get(path.as_str()).copied().unwrap_or_default() };
            files.extend(RiskyFile::of(path, &text, &code, history));
        }
        files.sort_by_key(|file| Reverse(file.score));
        statements.sort_by_key(|statement| Reverse(statement.score));
        let mut said = BTreeSet::new();
        statements.retain(|statement| said.insert(statement.text.clone()));
        tests.sort_by_key(|(score, _)| Reverse(*score));
        let mut packs: Vec<_> = pack_signs.into_iter().zip(PACKS).filter(|(count, _)| *count > 0).collect();
        packs.sort_by_key(|(count, _)| Reverse(*count));
        files.truncate(FILES);
        statements.truncate(STATEMENTS);
        tickets.truncate(TICKETS);
        Ok(Self {
            files,
            statements,
            tests: tests.into_iter().take(TESTS).map(|(_, test)| test).collect(),
            commits: fixes.into_iter().take(COMMITS).collect(),
            tickets,
            packs: packs.into_iter().take(PACKS_SUGGESTED).map(|(_, pack)| pack.name).collect(),
        })
    }
}

impl RiskyFile {
    /// The riskiest functions set the score, and a history of trouble can triple it.
    fn of(path: String, text: &str, functions: &[&Function], history: History) -> Option<Self> {
        let named = functions.iter().filter(|function| !function.name.is_empty() && !function.is_nested);
        let mut functions: Vec<RiskyFunction> =
            named.filter_map(|function| RiskyFunction::of(function, text)).collect();
        functions.sort_by_key(|function| Reverse(function.score));
        functions.truncate(FUNCTIONS);
        let trouble = 4 * (history.fixes + history.tickets).min(4) + (history.commits + 1).ilog2().min(4) as usize;
        let score = functions.iter().map(|function| function.score).sum::<usize>() * (10 + trouble) / 10;
        let is_shipped =
            !path.split('/').any(|part| ["examples", "benchmarks", "benches", "docs", "vendor"].contains(&part));
        (score > 0 && is_shipped).then_some(Self { path, score, history, functions })
    }
}

impl RiskyFunction {
    /// Bugs of order live where several mechanisms meet, so kinds count for more than repeats.
    fn of(function: &Function, text: &str) -> Option<Self> {
        let source = text.get(function.whole.clone())?;
        let words = words(source);
        let uses = |signs: &[&str]| words.iter().filter(|word| signs.contains(&word.as_str())).count();
        let found: Vec<(&str, usize)> =
            CONSTRUCTS.iter().map(|(does, signs)| (*does, uses(signs))).filter(|(_, uses)| *uses > 0).collect();
        let score = found.iter().map(|(_, uses)| 3 + uses.ilog2() as usize).sum::<usize>() + ordering(source).min(3);
        let does = found.iter().map(|(does, _)| *does).collect();
        (!found.is_empty()).then(|| Self { name: function.name.clone(), line: function.line, score, does })
    }
}

fn ordering_fixes(log: &[git::Commit]) -> Vec<Fix> {
    let mut fixes: Vec<&git::Commit> =
        log.iter().filter(|commit| is_fix(&commit.message) && ordering(&commit.message) > 0).collect();
    fixes.sort_by_cached_key(|commit| Reverse(ordering(&commit.message).min(3)));
    let fix = |commit: &git::Commit| Fix {
        hash: commit.hash.chars().take(12).collect(),
        subject: commit.message.lines().next().unwrap_or_default().to_owned(),
        files: commit.files.iter().filter(|file| is_source(file)).cloned().collect(),
    };
    fixes.into_iter().map(fix).filter(|fix| !fix.files.is_empty()).collect()
}

fn is_prose(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    name == "readme" || [".md", ".rst", ".adoc", ".txt"].iter().any(|ending| name.ends_with(ending))
}
