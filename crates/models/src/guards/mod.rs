//! Mechanical guards against a pass that means nothing.

pub(crate) mod corruption;
pub(crate) mod lines;
pub(crate) mod mutation;

use std::path::Path;

use gainsay_finding::Measure;

use self::mutation::Strength;
use crate::error::Result;
use crate::examination::Examination;
use crate::model::Model;
use crate::spec::Property;
use crate::verdicts::measure;

/// Nothing for a stale model, whose runs were judged only in part.
pub(crate) fn measures(root: &Path, model: &Model, examination: &Examination) -> Result<Vec<Measure>> {
    let Some(corruptions) = &examination.corruptions else { return Ok(Vec::new()) };
    let mut holding = Property::names(&model.always);
    holding.retain(|name| !examination.search.counterexamples.contains_key(name));
    let mut details = vec![corruptions.summary()];
    details.extend(Strength::of(model, &holding)?.map(|strength| strength.summary()));
    let observed = examination.observed_variables();
    let hidden: Vec<&str> =
        model.spec.variables().iter().map(String::as_str).filter(|name| !observed.contains(name)).collect();
    details.extend((!hidden.is_empty()).then(|| format!("no run observes the variables {}", hidden.join(", "))));
    details.extend(lines::summaries(root, &model.manifest.covers, examination)?);
    Ok(details.into_iter().map(|detail| measure(model, detail)).collect())
}
