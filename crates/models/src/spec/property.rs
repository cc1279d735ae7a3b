//! A named property of a spec.

use std::collections::BTreeSet;

use gainsay_tla_check::Level;

use super::{Spec, refusal};
use crate::error::{Result, refuse};

pub(crate) struct Property {
    pub(crate) name: String,
    /// Whether it is about two consecutive states.
    pub(crate) is_about_steps: bool,
    /// Positions among the spec's variables.
    pub(crate) reads: BTreeSet<usize>,
    /// Equal in two specs only if the property and all that it uses are the same.
    pub(crate) meaning: String,
}

impl Spec {
    pub(crate) fn property(&self, name: &str) -> Result<Property> {
        let definition = self.model.definition(name).map_err(|error| refusal(&self.root, &error))?;
        if definition.level == Level::Temporal {
            refuse!("the property {name} is temporal. A run can be judged only by a state predicate, or by `[][A]_v`");
        }
        let reads = definition.reads.iter().chain(&definition.reads_primed).copied().collect();
        Ok(Property {
            name: name.to_owned(),
            is_about_steps: definition.level == Level::Action,
            reads,
            meaning: definition.canonical,
        })
    }
}
