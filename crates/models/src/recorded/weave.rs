//! One source file with probes between its lines.

use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::probe::is_probe;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Woven {
    /// The project's own lines, with their ends.
    pub(super) lines: Vec<String>,
    /// Each with how many of those lines stand above it. In order.
    pub(super) probes: Vec<(usize, String)>,
}

impl Woven {
    pub(super) fn parse(text: &str) -> Self {
        let mut woven = Self::default();
        for line in text.split_inclusive('\n') {
            match is_probe(line) {
                true => woven.probes.push((woven.lines.len(), line.to_owned())),
                false => woven.lines.push(line.to_owned()),
            }
        }
        woven
    }

    pub(super) fn plain(&self) -> String {
        self.lines.concat()
    }

    pub(super) fn text(&self, rewrite: impl Fn(&str) -> String) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (above, probe) in &self.probes {
            text += &self.lines[done..*above].concat();
            text += &rewrite(probe);
            done = *above;
        }
        text + &self.lines[done..].concat()
    }

    /// The same probes in another version of the file. Each stays below its line, or else above the next.
    pub(super) fn carried_to(&self, plain: &str) -> Self {
        let lines = Self::parse(plain).lines;
        let kept = surviving(&self.lines, &lines);
        let place = |above: usize| {
            let nearest_above = || kept[..above].iter().rev().find_map(|line| Some((*line)? + 1)).unwrap_or(0);
            match (above.checked_sub(1).and_then(|previous| kept[previous]), kept.get(above).copied().flatten()) {
                (None, Some(next)) => next,
                _ => nearest_above(),
            }
        };
        Self { probes: self.probes.iter().map(|(above, probe)| (place(*above), probe.clone())).collect(), lines }
    }

    /// The first probe that is gone from `later`, or has been added or moved where the code did not change.
    pub(super) fn first_tampered<'a>(&'a self, later: &'a Self) -> Option<&'a str> {
        let mut left: Vec<&str> = later.probes.iter().map(|(_, probe)| probe.trim()).collect();
        for (_, probe) in &self.probes {
            match left.iter().position(|other| *other == probe.trim()) {
                Some(at) => drop(left.swap_remove(at)),
                None => return Some(probe.trim()),
            }
        }
        let kept = surviving(&self.lines, &later.lines);
        let unchanged = kept.windows(2).enumerate().filter_map(|(at, pair)| match pair {
            [Some(first), Some(second)] if first + 1 == *second => Some((at + 1, *second)),
            _ => None,
        });
        unchanged.into_iter().find_map(|(old, new)| {
            let (old, new) = (self.probes_below(old), later.probes_below(new));
            (0..old.len().max(new.len()))
                .find(|&at| old.get(at) != new.get(at))
                .and_then(|at| new.get(at).or(old.get(at)).copied())
        })
    }

    fn probes_below(&self, lines: usize) -> Vec<&str> {
        self.probes.iter().filter(|(above, _)| *above == lines).map(|(_, probe)| probe.trim()).collect()
    }
}

/// Where each old line is among the new ones, however it is indented there.
fn surviving(old: &[String], new: &[String]) -> Vec<Option<usize>> {
    fn trimmed(lines: &[String]) -> Vec<&str> {
        lines.iter().map(|line| line.trim()).collect()
    }
    let mut kept = vec![None; old.len()];
    for edit in capture_diff_slices(Algorithm::Patience, &trimmed(old), &trimmed(new)) {
        if let DiffOp::Equal { old_index, new_index, len } = edit {
            (0..len).for_each(|offset| kept[old_index + offset] = Some(new_index + offset));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for each line; capitals are probes.
    fn text(letters: &str) -> String {
        letters.chars().map(|c| if c.is_uppercase() { format!("GAINSAY_{c}\n") } else { format!("{c}\n") }).collect()
    }

    #[test]
    fn probes_follow_their_lines() {
        for (before, plain, after) in
            [("aXbYc", "pabqc", "paXbYqc"), ("abXc", "apqc", "apqXc"), ("abXcd", "apd", "aXpd")]
        {
            assert_eq!(Woven::parse(&text(before)).carried_to(&text(plain)).text(str::to_owned), text(after));
        }
    }

    #[test]
    fn probes_may_change_only_where_the_code_does() {
        let before = Woven::parse(&text("aXbcYd"));
        for (later, tampered) in [
            ("aXbcpYd", None),
            ("aXbcYpZd", None),
            ("abXcpYd", Some("X")),
            ("aXbcpd", Some("Y")),
            ("aXbZcpYd", Some("Z")),
        ] {
            let later = Woven::parse(&text(later));
            assert_eq!(before.first_tampered(&later).map(|probe| &probe[8..]), tampered);
        }
    }
}
