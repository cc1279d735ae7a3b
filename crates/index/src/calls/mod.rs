//! A repository's functions, and the calls between them.

mod graph;
mod macros;
mod outline;
mod tree;

use std::path::Path;

pub use graph::{Call, CallGraph, Function, FunctionKind, Owner, Resolution, UnreadFile, UnresolvedCall};

use crate::{Language, list_files, read_text};
use outline::Outline;
use tree::Tree;

/// Whether the call graph covers a file of this name.
pub fn is_source(path: &str) -> bool {
    Language::of_file(path, "")
        .is_some_and(|language| !matches!(language, Language::CSharp | Language::Php | Language::Ruby))
}

/// One file's functions, with the ids that [`CallGraph::build`] gives them if `path` is relative to the same root.
/// `is_public` is only what this file says: it takes the whole graph to see private modules and re-exports.
pub fn functions_of(path: &str, text: &str) -> Vec<Function> {
    let tree =
        Language::of_file(path, text).filter(|_| is_source(path)).and_then(|language| Tree::parse(language, text));
    tree.map(|tree| Outline::read(path, &tree).functions).unwrap_or_default()
}

impl CallGraph {
    /// Reads every source file under `root`. What cannot be read is listed in [`Self::unread`].
    pub fn build(root: &Path) -> Self {
        let mut graph = Self::default();
        for file in list_files(root).files.into_iter().filter(|file| is_source(file)) {
            match read_text(&root.join(&file)) {
                Ok(text) => graph.functions.extend(functions_of(&file, &text)),
                Err(reason) => graph.unread.push(UnreadFile { file, reason: reason.to_string(), is_partial: false }),
            }
        }
        graph
    }
}
