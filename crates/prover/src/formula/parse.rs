//! Reads a formula. The usual spellings of each source language are accepted, and printed back in one form.

use super::{ATOM, COMPARISON, NEGATION, Operator, Part};
use crate::types::Width;

/// Bounds the depth of the tree, and so of every recursion over it.
const DEEPEST: usize = 200;
const SYMBOLS: [&str; 30] = [
    "<==>", "===", "!==", "==>", "<=>", "==", "!=", "<=", ">=", "=>", "&&", "||", "//", "::", "->", "**", "<<", ">>",
    "<", ">", "+", "-", "*", "/", "%", "(", ")", "[", "]", ",",
];

type Parsed = Result<Part, String>;

pub(super) fn formula(text: &str) -> Parsed {
    let mut parser = Parser { tokens: tokens(text)?, at: 0, depth: 0 };
    let part = parser.expression(0)?;
    if parser.peek().is_empty() { Ok(part) } else { Err(parser.expected("an operator such as `and`, or the end")) }
}

fn tokens(text: &str) -> Result<Vec<&str>, String> {
    let in_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$' | '#');
    let (mut found, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => rest[1..].find('"').ok_or("a quotation mark is not closed")? + 2,
            _ if in_word(first) => rest.find(|next| !in_word(next)).unwrap_or(rest.len()),
            _ => SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)).map_or(first.len_utf8(), |it| it.len()),
        };
        found.push(match &rest[..length] {
            "<==>" | "<=>" => "iff",
            "==>" | "=>" => "implies",
            "&&" => "and",
            "||" => "or",
            "===" => "==",
            "!==" => "!=",
            "::" | "->" => ".",
            other => other,
        });
        rest = rest[length..].trim_start();
    }
    Ok(found)
}

struct Parser<'t> {
    tokens: Vec<&'t str>,
    at: usize,
    depth: usize,
}

impl<'t> Parser<'t> {
    fn peek(&self) -> &'t str {
        self.tokens.get(self.at).copied().unwrap_or_default()
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn require(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        let hint = match self.peek() {
            "" => return format!("it ends where {what} should follow"),
            "=" => "; compare with `==`",
            "&" | "|" | "^" | "~" | "<<" | ">>" => "; there are no bit operators: use `and`, `or`, `*`, `//` or `%`",
            "**" => "; there are no powers: write the number out",
            "?" | "if" | "else" => "; write each case as `condition implies outcome`, joined by `and`",
            "in" => "; write `x == a or x == b`, or `a <= x < b`",
            text if text.starts_with(['"', '\'']) => "; text cannot be compared: leave this clause without a formula",
            _ => "",
        };
        let place = self.at.checked_sub(1).map_or("at the start".into(), |at| format!("after `{}`", self.tokens[at]));
        format!("expected {what} {place}, but found `{}`{hint}", self.peek())
    }

    fn descend(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            Err("it is too long or too deep; split it into several clauses".into())
        } else {
            Ok(())
        }
    }

    fn expression(&mut self, least: u8) -> Parsed {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.operand()?;
        // In `a <= b < c`, the second comparison starts from `b`.
        let mut compared: Option<Part> = None;
        while let Some(mut operator) = Operator::spelled(if self.peek() == "is" { "==" } else { self.peek() }) {
            let binding = operator.syntax().1;
            if binding < least {
                break;
            }
            self.descend()?;
            if !self.take("is") {
                self.at += 1;
            } else if self.take("not") {
                operator = Operator::Unequal;
            }
            let right = self.expression(binding + u8::from(operator != Operator::Implies))?;
            let chained = compared.take().filter(|_| binding == COMPARISON);
            compared = (binding == COMPARISON).then(|| right.clone());
            left = match chained {
                Some(_) if matches!(operator, Operator::Equal | Operator::Unequal) => {
                    return Err("a chain of comparisons with `==` or `!=` is ambiguous; add brackets or `and`".into());
                }
                Some(middle) => Part::binary(Operator::And, left, Part::binary(operator, middle, right)),
                None => Part::binary(operator, left, right),
            };
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Parsed {
        for (spelling, binding) in [("not", NEGATION), ("!", ATOM)] {
            if self.take(spelling) {
                return Ok(Part::Not(Box::new(self.expression(binding)?)));
            }
        }
        if self.take("-") {
            return Ok(match self.expression(ATOM)? {
                Part::Int(number) if number != i128::MIN => Part::Int(-number),
                other => Part::binary(Operator::Subtract, Part::Int(0), other),
            });
        }
        let mut part = self.atom()?;
        loop {
            if self.take("[") {
                part = Part::Index(Box::new(part), Box::new(self.expression(0)?));
                self.require("]")?;
            } else if self.take(".") {
                part = self.member(part)?;
            } else {
                return Ok(part);
            }
            self.descend()?;
        }
    }

    fn word(&mut self, what: &str) -> Result<&'t str, String> {
        let word = self.peek();
        let is_word = word.starts_with(|first: char| first.is_alphanumeric() || matches!(first, '_' | '$' | '#'));
        if !is_word || Operator::spelled(word).is_some() {
            return Err(self.expected(what));
        }
        self.at += 1;
        Ok(word)
    }

    fn member(&mut self, owner: Part) -> Parsed {
        if matches!(owner, Part::Int(_)) {
            return Err("numbers must be integers; leave a clause about fractions without a formula".into());
        }
        let name = self.word("the name of a field")?;
        if !self.take("(") {
            let width = if let Part::Name(owner) = &owner { Width::named(owner) } else { None };
            return Ok(match (width.and_then(Width::range), name) {
                (Some((least, _)), "MIN") => Part::Int(least),
                (Some((_, most)), "MAX") => Part::Int(most),
                _ => Part::Field(Box::new(owner), name.to_owned()),
            });
        }
        let length = |owner| Part::Apply("len".into(), vec![owner]);
        let part = match name {
            "len" | "size" | "length" => length(owner),
            "is_empty" | "isEmpty" | "empty" => Part::binary(Operator::Equal, length(owner), Part::Int(0)),
            "is_none" => Part::binary(Operator::Equal, owner, Part::Null),
            "is_some" => Part::binary(Operator::Unequal, owner, Part::Null),
            "unwrap" => owner,
            "is_err" | "is_ok" => return Err("write `raises` for an `Err`, and `not raises` for an `Ok`".into()),
            _ => return Err(format!("a formula cannot call `{name}`; use fields, or leave the clause without one")),
        };
        self.require(")").map(|()| part)
    }

    fn atom(&mut self) -> Parsed {
        if self.take("(") {
            let inner = self.expression(0)?;
            return self.require(")").map(|()| inner);
        }
        Ok(match self.word("a value")? {
            "true" | "True" => Part::Bool(true),
            "false" | "False" => Part::Bool(false),
            "null" | "None" | "nil" | "NULL" | "nullptr" | "undefined" => Part::Null,
            "forall" | "exists" => return Err("there are no quantifiers; leave this clause without a formula".into()),
            "raises" if self.take("(") => {
                let mut error = self.word("the type of an error")?;
                while self.take(".") {
                    error = self.word("the type of an error")?;
                }
                self.require(")")?;
                Part::Raises(Some(error.to_owned()))
            }
            "raises" => Part::Raises(None),
            number if number.starts_with(|first: char| first.is_ascii_digit()) => {
                let digits = number.replace('_', "");
                let value = digits.strip_prefix("0x").map_or(digits.parse(), |hex| i128::from_str_radix(hex, 16));
                Part::Int(value.map_err(|_| format!("`{number}` is not a decimal or 0x integer of up to 127 bits"))?)
            }
            name if self.take("(") => self.application(name)?,
            name => Part::Name(name.to_owned()),
        })
    }

    fn application(&mut self, name: &str) -> Parsed {
        let arity = match name {
            "words" if self.peek().starts_with('"') => {
                let text = self.peek().trim_matches('"').to_owned();
                self.at += 1;
                return self.require(")").map(|()| Part::Words(text));
            }
            "len" | "old" | "abs" | "is_int" | "is_bool" | "is_list" | "is_str" => 1,
            "min" | "max" => 2,
            "Some" | "Ok" => return Err(format!("drop `{name}`: `result == 1` already says that a value is there")),
            _ if Width::named(name).is_some() => 1,
            _ => {
                return Err(format!(
                    "a formula cannot call `{name}`, only len, old, abs, min, max, is_int, is_bool, is_list, is_str and \
                     i8 to u64; if those cannot say it, leave the clause without a formula"
                ));
            }
        };
        let mut arguments = vec![self.expression(0)?];
        while self.take(",") {
            arguments.push(self.expression(0)?);
        }
        self.require(")")?;
        if arguments.len() != arity {
            return Err(format!("`{name}` takes {}", if arity == 1 { "one argument" } else { "two arguments" }));
        }
        Ok(Part::Apply(name.to_owned(), arguments))
    }
}
