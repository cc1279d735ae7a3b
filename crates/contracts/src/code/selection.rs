//! Which functions a scope names.

use std::path::Path;

use super::{Codebase, Unit};
use crate::stored::scope::Scope;

/// No user calls what is in these. They are analysed only when named.
const NOT_THE_PRODUCT: &[&str] = &["example", "examples", "doc", "docs", "bench", "benchmark", "benchmarks", "fuzz"];

#[derive(Default)]
pub(crate) struct Selection {
    pub(crate) units: Vec<usize>,
    /// The files and functions of the scope that name nothing.
    pub(crate) strays: Vec<String>,
}

impl Scope {
    pub(crate) fn covers(&self, file: &str) -> bool {
        match self.files.as_slice() {
            [] => {
                let is_aside = file.split('/').rev().skip(1).any(|folder| NOT_THE_PRODUCT.contains(&folder));
                !is_aside && !file.contains(".min.") && file != "setup.py"
            }
            named => named.iter().any(|named| Path::new(file).starts_with(named)),
        }
    }
}

impl Codebase {
    pub(crate) fn select(&self, scope: &Scope) -> Selection {
        let files = self.files.iter().filter(|file| scope.covers(&file.path));
        let mut units: Vec<usize> = files.flat_map(|file| file.units.clone()).collect();
        let is_empty =
            |named: &&String| !units.iter().any(|&unit| Path::new(&self.file_of(unit).path).starts_with(named));
        let mut strays: Vec<String> = scope.files.iter().filter(is_empty).cloned().collect();
        if !scope.functions.is_empty() {
            let is_stray = |name: &&String| !units.iter().any(|&unit| self.units[unit].answers_to(name));
            strays.extend(scope.functions.iter().filter(is_stray).cloned());
            units.retain(|&unit| scope.functions.iter().any(|name| self.units[unit].answers_to(name)));
        }
        Selection { units, strays }
    }
}

impl Unit {
    /// By its id, or by any end of its name or of the name of a function that is a part of it.
    pub(crate) fn answers_to(&self, wanted: &str) -> bool {
        if wanted == self.function.id {
            return true;
        }
        let in_file = wanted.strip_prefix(&self.function.file).and_then(|rest| rest.strip_prefix("::"));
        let wanted = in_file.unwrap_or(wanted).replace("::", ".");
        let is_named =
            |name: &String| name.strip_suffix(&wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        is_named(&self.function.name) || self.parts.iter().any(is_named)
    }
}
