//! Runs tree-sitter, within a budget of work.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use crate::Language;

/// The parser gets the text in pieces of this size, so that reading it again and again can be counted.
const PIECE: usize = 1024;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Parses a text; what does not parse becomes `ERROR` nodes. `None` means that the work was out of all proportion to
/// the text's length. The tree may be very deep: whoever walks it by recursion must set a limit.
pub fn syntax_tree(language: Language, source: &str) -> Option<Tree> {
    let own = parse_within_budget(language, source)?;
    if language != Language::JavaScript || !own.root_node().has_error() {
        return Some(own);
    }
    // JavaScript with Flow's type annotations is nearly TypeScript, so that grammar is tried where its own fails.
    let reach = |tree: &Tree| first_error(tree.root_node()).unwrap_or(u32::MAX);
    Some(parse_within_budget(Language::Tsx, source).filter(|typed| reach(typed) > reach(&own)).unwrap_or(own))
}

/// Recovery from errors can take quadratic time. The budget counts steps, so that no result depends on the clock.
fn parse_within_budget(language: Language, source: &str) -> Option<Tree> {
    let budget = 1000 + source.len() / 2;
    let spent = Cell::new(0);
    let is_spent = || spent.replace(spent.get() + 1) > budget;
    let mut read = |start: usize, _| {
        let piece = source.as_bytes().get(start..source.ceil_char_boundary(start + PIECE));
        piece.filter(|_| !is_spent()).unwrap_or_default()
    };
    let mut progress = |_: &ParseState| if is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.reset();
        parser.set_language(&language.grammar()).ok()?;
        parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut progress)))
    });
    tree.filter(|_| !is_spent())
}

/// The line of the first thing that did not parse.
pub(crate) fn first_error(root: Node) -> Option<u32> {
    let mut node = Some(root).filter(Node::has_error)?;
    while let Some(child) = node.children(&mut node.walk()).find(Node::has_error) {
        node = child;
    }
    Some(node.start_position().row as u32 + 1)
}
