//! Accepts contracts whose quotes are there, and outside the bodies that were withheld.

use std::collections::BTreeMap;
use std::path::Path;

use gainsay_evidence::{Citation, Library};
use gainsay_index::Language;
use gainsay_prover::{self as prover, Formula, Outcome, Position, Prover, Signature};
use gainsay_repo::{Changes, read_text};
use serde::Deserialize;

use super::{Accepted, entries, require_none};
use crate::error::Result;
use crate::specification::converted;
use crate::stored::contract::{Clause, Contract, Expectation};
use crate::text::{counted, words};
use crate::ticket::{Member, Ticket};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Draft {
    label: String,
    requires: Vec<Clause>,
    ensures: Vec<Clause>,
    callers: Vec<CallerDraft>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct CallerDraft {
    caller: String,
    gives: Vec<Clause>,
    expects: Vec<Clause>,
    clash: Option<String>,
}

struct Checker<'a> {
    root: &'a Path,
    brief: &'a str,
    sources: Vec<(&'a str, String)>,
    trees: BTreeMap<&'a str, Option<prover::SourceFile>>,
    prover: Option<Prover>,
    problems: Vec<String>,
    /// What was dropped from a clause that is still of use without it.
    remarks: Vec<String>,
}

pub(super) fn accept(root: &Path, ticket: &Ticket, brief: &str, answer: &Changes) -> Result<Accepted> {
    let sources =
        ticket.sources.iter().map(|file| (file.as_str(), read_text(&root.join(file)).unwrap_or_default())).collect();
    let mut checker = Checker {
        root,
        brief,
        sources,
        trees: BTreeMap::new(),
        prover: None,
        problems: Vec::new(),
        remarks: Vec::new(),
    };
    let (mut store, mut clauses, mut cited) = (Changes::default(), 0, 0);
    for (member, draft) in entries(ticket, answer, |draft: &Draft| &draft.label)? {
        let contract = checker.contract(member, draft);
        clauses += contract.clauses().count();
        cited += contract.clauses().filter(|clause| clause.quote.is_some()).count();
        // A person may have written one since the task was posted.
        if Contract::read(root, &member.stem).is_ok_and(|stored| stored.is_none_or(|stored| !stored.is_edited)) {
            store = store.with(&Contract::path(&member.stem), contract.to_text()?);
        }
    }
    require_none(&checker.problems)?;
    let counts = format!(
        "{} with {}, {cited} of them cited.",
        counted(ticket.members.len(), "contract"),
        counted(clauses, "clause")
    );
    Ok(Accepted { summary: [vec![counts], checker.remarks].concat().join("\n"), store })
}

impl<'a> Checker<'a> {
    fn contract(&mut self, member: &'a Member, mut draft: Draft) -> Contract {
        let label = &member.label;
        let mut contract =
            Contract { function: member.id.clone(), inputs: member.inputs.clone(), ..Contract::default() };
        contract.requires = self.clauses(member, draft.requires, Position::Precondition);
        contract.ensures = self.clauses(member, draft.ensures, Position::Postcondition);
        for (caller, id) in &member.callers {
            let Some(at) = draft.callers.iter().position(|it| it.caller == *caller) else {
                self.problems.push(format!("{label}: `callers` lacks {caller}, whose entry may be empty"));
                continue;
            };
            let expectation = draft.callers.remove(at);
            let gives = self.clauses(member, expectation.gives, Position::Precondition);
            let expects = self.clauses(member, expectation.expects, Position::Postcondition);
            let clash = expectation.clash.filter(|why| !why.trim().is_empty());
            let clash = clash.or_else(|| self.clash(member, &gives, &contract.requires));
            contract.callers.push(Expectation { function: id.clone(), clash, gives, expects });
        }
        self.remarks
            .extend(draft.callers.iter().map(|it| format!("{label}: the extra entry for {} is left out.", it.caller)));
        if contract.ensures.is_empty() && contract.callers.iter().all(|caller| caller.expects.is_empty()) {
            self.problems.push(format!("{label} has no `ensures` and no `expects`, so nothing could be checked"));
        }
        contract
    }

    fn clauses(&mut self, member: &'a Member, mut clauses: Vec<Clause>, position: Position) -> Vec<Clause> {
        let label = &member.label;
        for clause in &mut clauses {
            if clause.says.trim().is_empty() {
                self.problems.push(format!("{label}: a clause has an empty `says`"));
            }
            let quote = clause.quote.take().filter(|quote| !quote.trim().is_empty());
            clause.file = quote.as_ref().and_then(|quote| self.source_of(member, quote));
            clause.quote = quote.filter(|_| clause.file.is_some());
            clause.formula.take_if(|text| text.trim().is_empty());
            let Some(text) = &clause.formula else { continue };
            let signature = self.signature(member);
            let checked =
                Formula::parse(text).and_then(|formula| signature.map_or(Ok(()), |it| it.check(&formula, position)));
            if let Err(error) = checked {
                self.remarks.push(format!("{label}: the formula `{text}` is left out: {error}"));
                clause.formula = None;
            }
        }
        clauses
    }

    /// The file that holds the quote. One that is too short to support anything leaves its clause uncited.
    fn source_of(&mut self, member: &Member, quote: &str) -> Option<String> {
        let (label, library) = (&member.label, Library { files: self.root, history: self.root });
        if quote.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).count() < 3
            && quote.is_ascii()
        {
            self.remarks.push(format!("{label}: the quote {quote:?} is under three words, so its clause is uncited."));
            return None;
        }
        let mut likely: Vec<_> =
            self.sources.iter().filter(|(_, text)| words(quote).all(|word| text.contains(word))).collect();
        likely.sort_by_key(|(file, _)| *file != member.file);
        let cite = |file: &str| Citation {
            file: Some(file.to_owned()),
            commit: None,
            pack: None,
            ticket: None,
            symbol: None,
            quote: quote.to_owned(),
        };
        let Some(source) = likely.into_iter().find_map(|(file, _)| library.support(&cite(file)).ok()) else {
            self.problems.push(format!(
                "{label}: the quote {quote:?} is in no file that the task shows; copy it exactly, or leave it out"
            ));
            return None;
        };
        let is_own = source.place.file == member.file && (member.lines.0..=member.lines.1).contains(&source.place.line);
        let bare = |text: &str| words(text).collect::<String>();
        if is_own && !self.brief.contains(quote) && !bare(self.brief).contains(&bare(quote)) {
            self.problems
                .push(format!("{label}: the quote {quote:?} is from its body, which a contract must not rest on"));
        }
        Some(source.place.file)
    }

    fn signature(&mut self, member: &'a Member) -> Option<Signature> {
        let tree = self.trees.entry(&member.file).or_insert_with(|| {
            let (_, text) = self.sources.iter().find(|(file, _)| *file == member.file)?;
            prover::SourceFile::parse(Language::of_file(&member.file, text)?, text).ok()
        });
        Some(tree.as_ref()?.function(&member.name, member.lines.0..=member.lines.1).ok()?.signature().clone())
    }

    /// Where all that a caller gives is exact, the solver can tell whether it is enough.
    fn clash(&mut self, member: &'a Member, gives: &[Clause], requires: &[Clause]) -> Option<String> {
        let formula = |clauses| Formula::all(converted(clauses).map(|clause| clause.condition()));
        let (offered, required) = (formula(gives), formula(requires));
        if gives.is_empty() || requires.is_empty() || !offered.is_exact() {
            return None;
        }
        let signature = self.signature(member)?;
        match self.prover.get_or_insert_with(Prover::installed).clash(&signature, &offered, &required) {
            Outcome::Refuted(input) if input.is_exact() => {
                Some(format!("the caller may pass {input}, which the callee forbids"))
            }
            _ => None,
        }
    }
}
