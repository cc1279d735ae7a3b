//! Functions and calls, read with tree-sitter and with no build.
//!
//! [`list_files`] and [`read_text`] are the only I/O. [`parse`] turns one file into a [`Module`]: its imports, classes
//! and functions, with bodies in one small expression language that all source languages share. Names are left as they
//! were written; resolving them is the caller's job.

pub mod calls;
mod files;
mod language;
mod lower;
mod parser;
mod syntax;

pub use files::{Listing, Unreadable, list_files, read_text};
pub use language::Language;
pub use lower::parse;
pub use parser::syntax_tree;
pub use syntax::{
    Annotation, Argument, Assignment, Branch, Call, Class, ClassId, Expr, Function, FunctionId, Import, Kind, Module,
    Span, Variable,
};
pub use tree_sitter;
