//! Contracts, and how the expectations of several callers become one.

use crate::Formula;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clause {
    /// In plain language.
    pub text: String,
    pub formula: Option<Formula>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contract {
    pub requires: Vec<Clause>,
    pub ensures: Vec<Clause>,
}

impl Clause {
    /// The formula, or a stand-in for the words.
    pub fn condition(&self) -> Formula {
        self.formula.clone().unwrap_or_else(|| Formula::words(&self.text))
    }
}

impl Contract {
    pub fn precondition(&self) -> Formula {
        Formula::all(self.requires.iter().map(Clause::condition))
    }

    /// What serves every caller: any one's precondition will do, and each is owed its own postconditions.
    ///
    /// The postconditions keep their order: the first caller's, then the second's.
    pub fn merge(expectations: &[Self]) -> Self {
        let Some(first) = expectations.first() else { return Self::default() };
        if expectations.iter().all(|other| other.requires == first.requires) {
            let ensures = expectations.iter().flat_map(|it| it.ensures.clone()).collect();
            return Self { requires: first.requires.clone(), ensures };
        }
        let mut merged = Self::default();
        if expectations.iter().all(|it| !it.requires.is_empty()) {
            let cases: Vec<String> = expectations.iter().map(|it| format!("({})", it.requirement())).collect();
            let formula = Formula::any(expectations.iter().map(Self::precondition));
            merged.requires.push(Clause { text: cases.join(" or "), formula: Some(formula) });
        }
        for expectation in expectations {
            let guard = expectation.precondition();
            merged.ensures.extend(expectation.ensures.iter().map(|clause| match expectation.requires[..] {
                [] => clause.clone(),
                _ => Clause {
                    text: format!("if {}: {}", expectation.requirement(), clause.text),
                    formula: Some(clause.condition().guarded_by(&guard)),
                },
            }));
        }
        merged
    }

    fn requirement(&self) -> String {
        self.requires.iter().map(|clause| clause.text.as_str()).collect::<Vec<_>>().join(" and ")
    }
}
