//! SMT-LIB terms, each with the unknown values that it depends on.

use std::collections::BTreeSet;
use std::fmt::Write;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub text: String,
    /// Indexes into [`Script::doubts`].
    pub doubts: BTreeSet<usize>,
}

/// Why a term may not say what the real code does.
#[derive(Clone, Debug)]
pub(crate) enum Doubt {
    /// A value of which nothing is known.
    Unknown(String),
    /// A value known only through a contract or an invariant.
    Described(String),
    /// It holds only if this goal is proved.
    Assumes(usize),
}

/// The declarations that all goals of one function share. No user's text gets into it.
#[derive(Default)]
pub(crate) struct Script {
    pub text: String,
    pub doubts: Vec<Doubt>,
    names: usize,
}

impl Term {
    fn plain(text: String) -> Self {
        Self { text, doubts: BTreeSet::new() }
    }

    pub(crate) fn truth(value: bool) -> Self {
        Self::plain(value.to_string())
    }

    pub(crate) fn int(value: i128) -> Self {
        Self::plain(if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() })
    }

    pub(crate) fn is(&self, value: bool) -> bool {
        self.text == if value { "true" } else { "false" }
    }

    pub(crate) fn apply(operator: &str, operands: &[&Self]) -> Self {
        let texts: Vec<&str> = operands.iter().map(|it| it.text.as_str()).collect();
        let doubts = operands.iter().flat_map(|it| &it.doubts).copied().collect();
        Self { text: format!("({operator} {})", texts.join(" ")), doubts }
    }

    pub(crate) fn with(&self, operator: &str, other: &Self) -> Self {
        Self::apply(operator, &[self, other])
    }

    pub(crate) fn not(&self) -> Self {
        if self.is(true) || self.is(false) { Self::truth(self.is(false)) } else { Self::apply("not", &[self]) }
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        self.connect("and", true, other)
    }

    pub(crate) fn or(&self, other: &Self) -> Self {
        self.connect("or", false, other)
    }

    pub(crate) fn implies(&self, other: &Self) -> Self {
        self.not().or(other)
    }

    fn connect(&self, operator: &str, neutral: bool, other: &Self) -> Self {
        if self.is(neutral) || other.is(!neutral) {
            other.clone()
        } else if other.is(neutral) || self.is(!neutral) {
            self.clone()
        } else {
            self.with(operator, other)
        }
    }

    pub(crate) fn choose(&self, yes: &Self, no: &Self) -> Self {
        if yes == no || self.is(true) {
            yes.clone()
        } else if self.is(false) {
            no.clone()
        } else {
            Self::apply("ite", &[self, yes, no])
        }
    }

    pub(crate) fn within(&self, (least, most): (i128, i128)) -> Self {
        Self::apply("<=", &[&Self::int(least), self, &Self::int(most)])
    }

    /// The value in `range` that is congruent to this one.
    pub(crate) fn wrap(&self, (least, most): (i128, i128)) -> Self {
        let low = Self::int(least);
        self.with("-", &low).with("mod", &Self::int(most - least + 1)).with("+", &low)
    }

    /// Division that rounds down, or towards zero. SMT-LIB's own leaves a remainder that is never negative.
    pub(crate) fn divide(&self, divisor: &Self, rounds_down: bool) -> Self {
        let (zero, minus) = (Self::int(0), |term: &Self| Self::apply("-", &[term]));
        if rounds_down {
            divisor.with(">", &zero).choose(&self.with("div", divisor), &minus(self).with("div", &minus(divisor)))
        } else {
            self.with(">=", &zero).choose(&self.with("div", divisor), &minus(&minus(self).with("div", divisor)))
        }
    }

    pub(crate) fn remainder(&self, divisor: &Self, rounds_down: bool) -> Self {
        self.with("-", &divisor.with("*", &self.divide(divisor, rounds_down)))
    }
}

impl Script {
    /// A new constant. One without a doubt is part of the input.
    pub(crate) fn constant(&mut self, sort: &str, doubt: Option<&Doubt>) -> Term {
        self.names += 1;
        let _ = writeln!(self.text, "(declare-const v{} {sort})", self.names);
        let term = Term::plain(format!("v{}", self.names));
        doubt.map_or(term.clone(), |doubt| self.doubt(term, doubt.clone()))
    }

    pub(crate) fn doubt(&mut self, mut term: Term, doubt: Doubt) -> Term {
        term.doubts.insert(self.doubts.len());
        self.doubts.push(doubt);
        term
    }

    /// Names a long term, so that copies of it stay short.
    pub(crate) fn name(&mut self, sort: &str, term: Term) -> Term {
        if term.text.len() < 40 {
            return term;
        }
        let name = self.constant(sort, None);
        self.fact(&name.with("=", &term));
        Term { text: name.text, doubts: term.doubts }
    }

    /// States what a new constant is on every path.
    pub(crate) fn fact(&mut self, term: &Term) {
        let _ = writeln!(self.text, "(assert {})", term.text);
    }
}
