//! JSON against the values of a model.

#[allow(unused_imports)]
pub(crate) use gainsay_tla_trace::values::*;
