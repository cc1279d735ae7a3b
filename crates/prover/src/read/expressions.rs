//! Literals, operators, assignments and calls.

use gainsay_index::Language;
use gainsay_index::tree_sitter::Node;

use super::{CALLS, Reader, children, descendants, field, is_one_of};
use crate::code::{Code, Form};
use crate::formula::Operator;
use crate::types::{Absence, Type, Width};

const FIELDS: &str = "attribute field_expression selector_expression field_access member_expression";
const INERT: &str = "string string_literal raw_string_literal interpreted_string_literal char_literal float \
    character_literal rune_literal float_literal decimal_floating_point_literal unit_expression sizeof_expression";
const COLLECTIONS: &str = "list tuple array tuple_expression array_expression expression_list await await_expression";

impl<'f> Reader<'f> {
    pub(super) fn expression(&mut self, node: Node<'f>) -> Option<Form> {
        let (source, parts) = (self.source(node), children(node));
        let null = |absence| Form::Null(Type::Nothing.optional(absence));
        Some(match node.kind() {
            "integer" | "integer_literal" | "int_literal" | "decimal_integer_literal" | "number" | "number_literal" => {
                self.number(source).unwrap_or(Form::Unknown(Vec::new()))
            }
            "true" | "false" | "boolean_literal" => Form::Bool(source.eq_ignore_ascii_case("true")),
            "none" | "nil" | "null" | "null_literal" | "nullptr" => null(Absence::Null),
            "undefined" => null(Absence::Undefined),
            "identifier" if source == "None" && self.language == Language::Rust => null(Absence::Null),
            "identifier" | "self" | "this" => self.name(node),
            "scoped_identifier" => self.member(source).unwrap_or(Form::Unknown(Vec::new())),
            "parenthesized_expression" if parts.len() == 1 => self.lower(parts[0]).form,
            "reference_expression" if parts.len() == 1 => self.lower(field(node, "value")?).form,
            _ if is_one_of(node, INERT) && descendants(node).iter().all(|it| it.kind() != "interpolation") => {
                Form::Unknown(Vec::new())
            }
            _ if is_one_of(node, COLLECTIONS) && !source.starts_with("await") && !source.ends_with("await") => {
                Form::Unknown(self.lower_all(parts))
            }
            _ if is_one_of(node, COLLECTIONS) => Form::Effect(self.lower_all(parts)),
            _ if is_one_of(node, FIELDS) && field(node, "optional_chain").is_none() => match self.member(source) {
                Some(member) => member,
                None => Form::Field(self.boxed(parts[0]), self.source(*parts.last()?).to_owned()),
            },
            "subscript" | "index_expression" | "array_access" | "subscript_expression" if parts.len() == 2 => {
                let index =
                    if parts[1].kind() == "subscript_argument_list" { children(parts[1]).pop()? } else { parts[1] };
                Form::Index(self.boxed(parts[0]), self.boxed(index))
            }
            "pointer_expression" if source.starts_with('*') => Form::Field(self.boxed(parts[0]), "*".into()),
            "pointer_expression" | "reference_expression" => Form::Unknown(vec![self.lower(*parts.last()?)]),
            "not_operator" | "unary_operator" | "unary_expression" => {
                let operand = self.boxed(*parts.first()?);
                match self.source(node.child(0)?) {
                    "not" | "!" => Form::Not(operand),
                    "-" => Form::Binary(Operator::Subtract, Box::new(self.code(node, self.number("0")?)), operand),
                    "*" if self.language == Language::Go => Form::Field(operand, "*".into()),
                    _ => Form::Effect(vec![*operand]),
                }
            }
            "binary_operator" | "boolean_operator" | "comparison_operator" | "binary_expression"
                if parts.len() == 2 =>
            {
                let spelling = self.file.text[parts[0].end_byte()..parts[1].start_byte()].trim();
                let (left, right) = (self.lower(parts[0]), self.lower(parts[1]));
                self.is_ordered(node).then(|| self.binary(spelling, left, right))??
            }
            "comparison_operator" if parts.len() == 3 && parts[1].kind() == "identifier" => {
                let mut pair = |at: usize| {
                    let spelling = self.file.text[parts[at].end_byte()..parts[at + 1].start_byte()].trim();
                    let (left, right) = (self.lower(parts[at]), self.lower(parts[at + 1]));
                    Some(Box::new(self.code(node, self.binary(spelling, left, right)?)))
                };
                Form::Binary(Operator::And, pair(0)?, pair(1)?)
            }
            "type_cast_expression" | "cast_expression" => {
                Form::Convert(self.boxed(field(node, "value")?), self.resolve(self.source(field(node, "type")?)))
            }
            "try_expression" => Form::Unwrap { value: self.boxed(parts[0]), returns: true },
            "assignment"
            | "augmented_assignment"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "compound_assignment_expr"
            | "assignment_statement" => {
                let single = |side: Node<'f>| match children(side)[..] {
                    [only] if self.language == Language::Go => only,
                    _ => side,
                };
                let (target, value) = (single(field(node, "left")?), single(field(node, "right")?));
                let operator = field(node, "operator").map_or("=", |it| self.source(it)).strip_suffix('=')?;
                let value = self.lower(value);
                self.is_ordered(node).then(|| self.assignment(node, target, operator, value))??
            }
            // Its value differs between `i++` and `++i`, and is left unknown.
            "update_expression" | "inc_statement" | "dec_statement" => {
                let one = self.code(node, self.number("1")?);
                let update = self.assignment(node, parts[0], if source.contains("++") { "+" } else { "-" }, one)?;
                Form::Unknown(vec![self.code(node, update)])
            }
            "macro_invocation"
                if matches!(self.source(parts[0]), "panic" | "unreachable" | "todo" | "unimplemented") =>
            {
                Form::Sequence(vec![self.code(node, Form::Effect(Vec::new())), self.code(node, Form::Raise(None))])
            }
            _ if is_one_of(node, CALLS) && self.is_ordered(node) => self.call(node)?,
            _ => return None,
        })
    }

    /// C, C++ and Go leave open whether a field is read before or after a call beside it.
    fn is_ordered(&self, node: Node<'_>) -> bool {
        if !matches!(self.language, Language::C | Language::Go)
            || field(node, "operator").is_some_and(|it| matches!(it.kind(), "&&" | "||"))
        {
            return true;
        }
        let operands = field(node, "arguments").map_or(children(node), children);
        let having = |test: &dyn Fn(Node<'_>) -> bool| -> Vec<bool> {
            operands.iter().map(|it| descendants(*it).into_iter().any(test)).collect()
        };
        let calls = having(&|it| is_one_of(it, CALLS) && !self.source(it).starts_with("len("));
        let reads = having(&|it| is_one_of(it, FIELDS) || is_one_of(it, "index_expression subscript_expression"));
        !(0..operands.len()).any(|at| calls[at] && (0..operands.len()).any(|other| other != at && reads[other]))
    }

    fn number(&self, source: &str) -> Option<Form> {
        let digits = source.replace('_', "");
        // A leading zero makes it octal, or something else again.
        let value: i128 =
            digits.parse().ok().filter(|_| digits == "0" || !digits.trim_start_matches('-').starts_with('0'))?;
        let width = match self.language {
            Language::Python => Width::Unbounded,
            Language::Rust | Language::Go => Width::Inferred,
            Language::JavaScript => Width::Safe,
            _ => Width::Signed(32),
        };
        let fits = width.range().is_none_or(|(least, most)| (-most..=most).contains(&value) && least < 0);
        fits.then_some(Form::Int(value, Type::Int(width)))
    }

    fn name(&self, node: Node<'_>) -> Form {
        let name = self.source(node);
        if let Some(slot) = self.lookup(name) {
            return Form::Variable(slot);
        }
        let this = self
            .lookup("this")
            .filter(|it| self.variables[*it].declared.as_ref().is_some_and(|it| it.field(name).is_some()));
        this.map_or(Form::Unknown(Vec::new()), |it| {
            Form::Field(Box::new(self.code(node, Form::Variable(it))), name.into())
        })
    }

    /// An enum's member, or the limit of an integer type.
    fn member(&self, path: &str) -> Option<Form> {
        let (owner, name) = path.split_once("::").or(path.split_once('.')).filter(|it| self.lookup(it.0).is_none())?;
        match self.resolve(owner).content() {
            found @ Type::Enum(it) => Some(Form::Member(found.clone(), it.members.iter().position(|it| it == name)?)),
            found @ Type::Int(width) if self.language == Language::Rust => {
                let (least, most) = width.range()?;
                let limit = [("MIN", least), ("MAX", most)].into_iter().find(|it| it.0 == name)?;
                Some(Form::Int(limit.1, found.clone()))
            }
            _ => None,
        }
    }

    fn binary(&self, spelling: &str, left: Code, right: Code) -> Option<Form> {
        let is_loose = self.language == Language::JavaScript && matches!(spelling, "==" | "!=");
        if is_loose || matches!(spelling, "is" | "is not") {
            if !matches!(right.form, Form::Null(_)) {
                return Some(Form::Effect(vec![left, right]));
            }
            let test = Code { form: Form::IsAbsent(Box::new(left)), ..right };
            return Some(if matches!(spelling, "==" | "is") { test.form } else { Form::Not(Box::new(test)) });
        }
        let operator = match spelling {
            "&&" => "and",
            "||" => "or",
            "===" => "==",
            "!==" => "!=",
            "&" | "|" | "^" | "<<" | ">>" | ">>>" | "**" | "in" | "not in" => {
                return Some(Form::Effect(vec![left, right]));
            }
            other => other,
        };
        Some(Form::Binary(Operator::spelled(operator)?, Box::new(left), Box::new(right)))
    }

    fn assignment(&mut self, node: Node<'f>, target: Node<'f>, operator: &str, mut value: Code) -> Option<Form> {
        let place = self.lower(target);
        match place.form {
            Form::Variable(slot) => self.assigned.push(slot),
            Form::Field(..) | Form::Index(..) => {}
            _ => return None,
        }
        // The place is evaluated after the value, and twice in `x += 1`, so neither may disturb it.
        let disturbs = |it: &Node<'_>| {
            ["update_", "assign", "named_", "block"].iter().any(|word| it.kind().contains(word))
                || (is_one_of(*it, CALLS) && target.kind() != "identifier" && !self.source(*it).starts_with("len("))
        };
        let is_simple =
            matches!(place.form, Form::Variable(_)) && (operator.is_empty() || self.language != Language::Rust);
        if !is_simple && descendants(node).iter().skip(1).any(disturbs) {
            return None;
        }
        if !operator.is_empty() {
            value = self.code(node, self.binary(operator, place.clone(), value)?);
        }
        Some(Form::Assign(Box::new(place), Box::new(value)))
    }

    pub(super) fn is_built_in(&self, callee: Node<'_>, name: &str) -> bool {
        self.source(callee) == name && self.lookup(name).is_none() && !self.file.declarations.defined.contains(name)
    }

    fn call(&mut self, node: Node<'f>) -> Option<Form> {
        use Language::{C, Go, Python, Rust};
        let callee = field(node, "name function constructor type")?;
        let list = field(node, "arguments").filter(|it| it.kind().starts_with("argument"))?;
        let (given, source) = (children(list), self.source(callee));
        if let ([only], true) = (&given[..], self.is_built_in(callee, source)) {
            match (self.language, source) {
                (Python | Go, "len") => return Some(Form::Length(self.boxed(*only))),
                (Rust, "Some") => return Some(Form::Wrap(self.boxed(*only), Absence::Null)),
                (Rust, "Ok") => return Some(Form::Wrap(self.boxed(*only), Absence::Error)),
                (Rust, "Err") => {
                    let error = self.code(node, Form::Null(Type::Nothing.optional(Absence::Error)));
                    return Some(Form::Sequence(vec![self.lower(*only), error]));
                }
                (Go, "panic") => {
                    return Some(Form::Sequence(vec![self.lower(*only), self.code(node, Form::Raise(None))]));
                }
                (Go, _) if let int @ Type::Int(_) = self.resolve(source) => {
                    return Some(Form::Convert(self.boxed(*only), int));
                }
                (C, "assert") => return Some(Form::Assert(self.boxed(*only))),
                _ => {}
            }
        }
        // A macro of C may assign its arguments, or return.
        let is_macro = !source.contains(char::is_lowercase) || self.file.declarations.defined.contains(source);
        if (self.language == C && is_macro)
            || descendants(node).iter().any(|it| is_one_of(*it, "class_body optional_chain"))
        {
            return None;
        }
        let owner = if is_one_of(callee, FIELDS) { children(callee).first().copied() } else { field(node, "object") };
        if let Some(owner) = owner.filter(|_| self.language == Rust && given.is_empty()) {
            match source.rsplit('.').next() {
                Some("len") => return Some(Form::Length(self.boxed(owner))),
                Some("unwrap") => return Some(Form::Unwrap { value: self.boxed(owner), returns: false }),
                _ => {}
            }
        }
        let receiver = match owner {
            Some(owner) => Some(self.boxed(owner)),
            None if is_one_of(callee, "identifier scoped_identifier qualified_identifier type_identifier") => None,
            None => Some(Box::new(Code { form: Form::Unknown(vec![self.lower(callee)]), ..self.nothing(node) })),
        };
        // A method may take its receiver's variable by reference, as `Option::take` does.
        if let Some(Form::Variable(slot)) = receiver.as_ref().map(|it| &it.form) {
            let variable = &mut self.variables[*slot];
            variable.escapes |= match (self.language, &variable.declared) {
                (Rust, Some(Type::Record(_))) => false,
                (Rust, Some(Type::Sequence(it))) if !it.fixed => false,
                (Rust, _) => self.file.text.contains(&format!("mut {}", variable.name)),
                (Go, None | Some(Type::Unknown)) => true,
                _ => false,
            };
        }
        let is_plain = |it: &Node<'_>| !is_one_of(*it, "keyword_argument list_splat dictionary_splat spread_element");
        let positional = given.iter().all(is_plain) && !node.kind().starts_with(['n', 'o']);
        let values =
            given.into_iter().map(|it| field(it, "value").filter(|_| it.kind() == "keyword_argument").unwrap_or(it));
        let arguments = self.lower_all(values.collect());
        Some(Form::Call { site: self.call_site(node), receiver, arguments, positional })
    }
}
