//! The lines that instrumentation may add. Their grammar is what shows that it only logs and delays.

pub(super) const HEADER_NAME: &str = "gainsay_trace.h";
pub(super) const HEADER: &str = include_str!("../../../../sdk/c/gainsay_trace.h");
const INCLUDE: &str = "#include \"gainsay_trace.h\"";
const PURE_FUNCTIONS: [&str; 6] = ["gainsay_self", "gainsay_id", "gainsay_bool", "sizeof", "strlen", "atomic_load"];
const PURE_METHODS: [&str; 4] = ["size", "empty", "load", "c_str"];
const EFFECTFUL_WORDS: [&str; 11] =
    ["new", "delete", "throw", "co_await", "co_yield", "asm", "and_eq", "or_eq", "xor_eq", "operator", "_Pragma"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Probe<'a> {
    Include,
    Begin,
    Reset,
    Event(&'a str),
    Gate(&'a str),
    /// The fault, and the variable that it overwrites.
    Failpoint(&'a str, &'a str),
}

/// Whether a line is meant as a probe, well formed or not.
pub(super) fn is_probe(line: &str) -> bool {
    line.trim() == INCLUDE || line.trim_start().starts_with("GAINSAY_")
}

impl<'a> Probe<'a> {
    pub(super) fn parse(line: &'a str) -> Result<Self, String> {
        let line = line.trim();
        if line == INCLUDE {
            return Ok(Self::Include);
        }
        if line.contains(char::is_control) || ["*/", "/*", "??", "\\"].iter().any(|banned| line.contains(banned)) {
            return Err("it may hold no comment, backslash, trigraph or control character".to_owned());
        }
        let call = line.strip_suffix(");").and_then(|call| call.split_once('('));
        let (name, arguments) = call.ok_or("it must be one statement on one line, with nothing after it")?;
        let literal = arguments.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        match (name, literal) {
            ("GAINSAY_BEGIN", _) if arguments.is_empty() => Ok(Self::Begin),
            ("GAINSAY_RESET", _) if arguments.is_empty() => Ok(Self::Reset),
            ("GAINSAY_GATE", Some((gate, ""))) if !gate.is_empty() => Ok(Self::Gate(gate)),
            ("GAINSAY_EVENT", Some((format, values))) if values.is_empty() || values.starts_with(',') => {
                require_plain_format(format)?;
                require_no_effect(values)?;
                let action = format.split(['(', ' ']).next().filter(|action| is_word(action));
                Ok(Self::Event(action.ok_or("its text must begin with the name of an action")?))
            }
            ("GAINSAY_FAILPOINT", Some((fault, rest))) if is_word(fault) => {
                let assignment = rest.strip_prefix(',').and_then(|assignment| assignment.split_once('='));
                match assignment.map(|(variable, value)| (variable.trim(), value.trim().trim_start_matches('-'))) {
                    Some((variable, value)) if is_word(variable) && is_word(value) => {
                        Ok(Self::Failpoint(fault, variable))
                    }
                    _ => Err("a failpoint can only set a variable to a constant, as in `result = -1`".to_owned()),
                }
            }
            _ => Err("it is none of GAINSAY_EVENT(\"...\", ...), GAINSAY_BEGIN(), GAINSAY_RESET(), \
                      GAINSAY_GATE(\"...\") and GAINSAY_FAILPOINT(\"...\", ...)"
                .to_owned()),
        }
    }

    /// The first word of what it logs, or all of a gate's name.
    pub(super) fn label(self) -> Option<&'a str> {
        match self {
            Self::Event(label) | Self::Gate(label) | Self::Failpoint(label, _) => Some(label),
            Self::Reset => Some("reset"),
            Self::Include | Self::Begin => None,
        }
    }

    /// `before` is the project's own text above the probe.
    pub(super) fn require_safe_place(self, before: &str) -> Result<(), String> {
        let code = without_comments(before).ok_or("it stands inside a comment")?;
        if before.lines().next_back().is_some_and(|line| line.trim_end().ends_with('\\')) {
            return Err("it stands inside a macro".to_owned());
        }
        let mut lines = code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let previous = lines.next_back().unwrap_or_default();
        if self != Self::Include && !previous.ends_with([';', '{', '}', ':']) {
            return Err(format!("it would become the body of `{previous}`, and so change what the code does"));
        }
        let Self::Failpoint(_, variable) = self else { return Ok(()) };
        let assigned = previous.split_once('=').filter(|(_, value)| value.contains('(') && value.ends_with(';'));
        match assigned.and_then(|(target, _)| target.trim_end().rsplit([' ', '*']).next()) {
            Some(target) if target == variable => Ok(()),
            _ => Err(format!("a failpoint must come right after a line that stores a call's result in `{variable}`")),
        }
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word_letter)
}

fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

/// `%n` writes to memory.
fn require_plain_format(format: &str) -> Result<(), String> {
    let is_plain = |rest: &str| rest.trim_start_matches(['l', 'z', 'h']).starts_with(['d', 'i', 'u', 's']);
    match format.split('%').skip(1).all(is_plain) {
        true => Ok(()),
        false => Err("its text may use only %d, %u and %s, with l, z or h".to_owned()),
    }
}

fn require_no_effect(values: &str) -> Result<(), String> {
    let effect = |what: &str| Err(format!("its values may only read the state, and `{what}` could do more"));
    if values.matches('"').count() % 2 == 1 {
        return effect("\"");
    }
    let code: String = values.split('"').step_by(2).collect::<Vec<_>>().join("0");
    let banned = ["++", "--", "<<=", ">>=", ";", "{", "}", "<%", "#", "%:", "'", "//"];
    if let Some(found) = banned.iter().find(|banned| code.contains(**banned)) {
        return effect(found);
    }
    if ["==", "!=", "<=", ">="].iter().fold(code.clone(), |code, test| code.replace(test, " ")).contains('=') {
        return effect("=");
    }
    if let Some(word) = code.split(|letter| !is_word_letter(letter)).find(|word| EFFECTFUL_WORDS.contains(word)) {
        return effect(word);
    }
    let mut depth = 0_usize;
    for (at, bracket) in code.match_indices(['(', ')']) {
        let Some(inner) = (if bracket == "(" { Some(depth + 1) } else { depth.checked_sub(1) }) else {
            return effect(")");
        };
        depth = inner;
        let before = code[..at].trim_end();
        let owner = before.trim_end_matches(is_word_letter);
        let callee = &before[owner.len()..];
        let is_member = owner.trim_end().ends_with(['.', '>']);
        let is_pure = match callee {
            "" => !before.ends_with([')', ']', '>']) && before.is_ascii(),
            _ if is_member && PURE_METHODS.contains(&callee) => true,
            _ => !is_member && PURE_FUNCTIONS.contains(&callee),
        };
        if bracket == "(" && !is_pure {
            return effect(&format!("{callee}("));
        }
    }
    if depth == 0 { Ok(()) } else { effect("(") }
}

/// `None` if the text ends inside a comment.
fn without_comments(text: &str) -> Option<String> {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['"', '\'', '/']) {
        code += &rest[..at];
        rest = &rest[at..];
        if let Some(comment) = rest.strip_prefix("/*") {
            rest = comment.split_once("*/")?.1;
        } else if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else {
            let length = literal_length(rest).unwrap_or(1);
            code += &rest[..length];
            rest = &rest[length..];
        }
    }
    Some(code + rest)
}

/// Of the string or character that `text` begins with, if it ends on its line.
fn literal_length(text: &str) -> Option<usize> {
    let mut letters = text.char_indices();
    let quote = letters.next().map(|(_, quote)| quote).filter(|quote| *quote != '/')?;
    while let Some((at, letter)) = letters.next().filter(|(_, letter)| *letter != '\n') {
        if letter == '\\' {
            letters.next();
        } else if letter == quote {
            return Some(at + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lines_that_log_or_delay_are_probes() {
        for line in [
            r#"GAINSAY_EVENT("Put(%d) n=%zu full=%s", gainsay_self("a;b"), q->v.size(), gainsay_bool(q->n >= 2 * (m)));"#,
            r#"  GAINSAY_GATE("before wait");"#,
            r#"GAINSAY_FAILPOINT("DiskFull", written = -1);"#,
            "GAINSAY_RESET();",
        ] {
            assert!(Probe::parse(line).is_ok(), "{line}: {:?}", Probe::parse(line));
        }
        for values in [
            "n++",
            "n = 1",
            "n |= 1",
            "n <<= 1",
            "n <== 1; x",
            "unlock(m)",
            "q->stop ()",
            "(*f)(1)",
            "f[0](1)",
            "f<int>()",
            "q->strlen(s)",
            "({ 1 })",
            "1), stop(m",
            "1); stop(m",
            "'\"', stop(m), '\"'",
            "throw 1",
            "1 /* */",
        ] {
            assert!(Probe::parse(&format!("GAINSAY_EVENT(\"Put n=%d\", {values});")).is_err(), "{values}");
        }
        for line in [
            r#"GAINSAY_EVENT("Put %n", &n);"#,
            r#"GAINSAY_EVENT("Put " "%n", &n);"#,
            r#"GAINSAY_EVENT("%s", name);"#,
            r#"GAINSAY_GATE("a"); stop(m);"#,
            r#"GAINSAY_FAILPOINT("Fault", return -1);"#,
            r#"GAINSAY_FAILPOINT("Fault", n = stop(m));"#,
            r#"GAINSAY_SET_(q->n, 0);"#,
        ] {
            assert!(Probe::parse(line).is_err(), "{line}");
        }
    }

    #[test]
    fn a_probe_may_not_change_what_a_statement_belongs_to() {
        let (gate, failpoint) = (Probe::Gate("g"), Probe::Failpoint("Fault", "n"));
        for (probe, before, is_safe) in [
            (gate, "lock(m); // why\n\n", true),
            (gate, "puts(\"/*\");\n", true),
            (gate, "if (n == 1)\n", false),
            (gate, "if (n == 1) /* so; */ // then;\n#ifdef A\n", false),
            (gate, "} else\n", false),
            (gate, "/* lock(m);\n", false),
            (Probe::Include, "#define A \\\n", false),
            (failpoint, "long n = write(f, b, 1);\n", true),
            (failpoint, "n = 3;\n", false),
            (failpoint, "other = write(f, b, 1);\n", false),
        ] {
            assert_eq!(probe.require_safe_place(before).is_ok(), is_safe, "{before}");
        }
    }
}
