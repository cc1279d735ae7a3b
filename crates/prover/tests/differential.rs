//! Generated Python functions are run for real: nothing proved may fail, and each exact refutation must.

use std::collections::BTreeMap;
use std::process::Command;

use gainsay_index::Language;
use gainsay_prover::{Clause, Context, Contract, Formula, Kind, Outcome, Prover, SourceFile};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const FUNCTIONS: u64 = 80;

struct Generator(ChaCha8Rng);

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.0).unwrap()
    }

    fn number(&mut self) -> String {
        let atoms = ["a", "b", "a", "b", "c", "1", "-2", "len(xs)"];
        match self.0.random_range(0..10) {
            0..3 => self.pick(&atoms).to_owned(),
            3 => format!("xs[{}]", self.pick(&atoms)),
            4 => self.pick(&["(o + 1)", "(o or b)", "(a if o is None else o)", "(a and b)"]).to_owned(),
            5 => format!("{} {} {}", self.pick(&atoms), self.pick(&["//", "%"]), self.pick(&["b", "3", "-2"])),
            _ => format!("{} {} {}", self.pick(&atoms), self.pick(&["+", "-", "* 2 +"]), self.pick(&atoms)),
        }
    }

    fn condition(&mut self) -> String {
        match self.0.random_range(0..4) {
            0 => self.pick(&["xs", "not b", "o is not None", "o == a", "0 <= a < len(xs)", "o and a > 0"]).to_owned(),
            _ => format!("{} {} {}", self.number(), self.pick(&["<", "<=", "==", "!="]), self.number()),
        }
    }

    fn block(&mut self, depth: usize, in_loop: bool) -> String {
        let indent = " ".repeat(depth);
        let statement = |this: &mut Self| match this.0.random_range(if depth < 3 { 0..11 } else { 4..11 }) {
            0 | 1 => format!("if {}:¶{}", this.condition(), this.block(depth + 1, in_loop)),
            2 => format!(
                "if {}:¶{}{indent}else:¶{}",
                this.condition(),
                this.block(depth + 1, in_loop),
                this.block(depth + 1, in_loop)
            ),
            3 => format!("for c in range({}):¶{}", this.pick(&["3", "len(xs)"]), this.block(depth + 1, true)),
            4 if depth > 1 => format!("return {}¶", this.number()),
            5 if in_loop => format!("{}¶", this.pick(&["break", "continue"])),
            6 => format!("{}¶", this.pick(&["xs.clear()", "xs[0] = a", "o = None", "a, b = b, a"])),
            _ => format!("{} {} {}¶", this.pick(&["a", "b", "c"]), this.pick(&["=", "+="]), this.number()),
        };
        (0..self.0.random_range(1..4)).map(|_| format!("{indent}{}", statement(self))).collect()
    }
}

#[test]
fn real_runs_agree_with_the_prover() {
    let clause = |text: &str| vec![Clause { text: text.into(), formula: Formula::parse(text).ok() }];
    let (prover, mut rows, mut proofs, mut refutations) = (Prover::installed(), String::new(), 0, 0);
    for seed in 0..FUNCTIONS {
        let mut generator = Generator(ChaCha8Rng::seed_from_u64(seed));
        let (body, last) = (generator.block(1, false), generator.number());
        let source = format!("def f(a: int, b: int, o: int | None, xs: list[int]):¶ c = 0¶{body} return {last}¶");
        let ensures = generator.pick(&["result >= 0", "result != a", "result < 3 or a != 0", "result % 2 <= b"]);
        let function = SourceFile::parse(Language::Python, &source.replace('¶', "\n")).unwrap().function("f", 1..=1);
        let contract = Contract { requires: clause("len(xs) < 9"), ensures: clause(ensures) };
        let (mut places, mut inputs) = (BTreeMap::new(), String::new());
        for it in prover.check(&function.unwrap(), &contract, &Context::default()).obligations {
            let kind = if matches!(it.kind, Kind::Postcondition { .. }) {
                "Postcondition".into()
            } else {
                format!("{:?}", it.kind)
            };
            let place = format!("{kind}@{}", it.line);
            *places.entry(place.clone()).or_insert(true) &= it.outcome == Outcome::Proved;
            if let Outcome::Refuted(found) = &it.outcome
                && found.is_exact()
            {
                refutations += 1;
                inputs += &format!("\t{place}");
                inputs.extend(found.input.iter().map(|(name, value)| format!(" {name}={value}")));
            }
        }
        let proved: Vec<String> = places.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        proofs += proved.len();
        rows += &format!("{source}\t{ensures}\t{}{inputs}\n", proved.join(" "));
    }
    assert!(proofs >= 40 && refutations >= 40, "only {proofs} proofs and {refutations} exact refutations");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, rows).unwrap();
    let run = Command::new("python3").arg("tests/differential.py").arg(file.path()).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
}
