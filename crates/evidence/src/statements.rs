//! Sentences of docs and comments that promise something about the order of events.

use gainsay_index::calls::Function;
use serde::Serialize;

use crate::vocabulary::{ordering, promises};

const COMMENT_LEADERS: &[&str] = &["///", "//!", "//", "/**", "/*", "*", "#"];
/// Anything longer is a table or a listing.
const LONGEST: usize = 300;

#[derive(Debug, Serialize)]
pub struct Statement {
    pub file: String,
    /// Where its paragraph starts.
    pub line: u32,
    pub text: String,
    #[serde(skip)]
    pub(crate) score: usize,
}

/// `functions` is empty for a file of prose.
pub(crate) fn statements_in(file: &str, text: &str, functions: &[Function]) -> Vec<Statement> {
    let docs = functions.iter().flat_map(|function| [&function.doc, function.class.as_ref().map_or(&None, |c| &c.doc)]);
    let mut is_doc = vec![functions.is_empty(); text.len() + 1];
    docs.flatten().filter_map(|range| is_doc.get_mut(range.clone()).map(|bytes| bytes.fill(true))).for_each(drop);

    let mut paragraphs: Vec<(u32, String)> = Vec::new();
    let mut goes_on = false;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        let comment = COMMENT_LEADERS.iter().find_map(|leader| line.strip_prefix(leader)?.strip_prefix(' '));
        let prose = comment.or(is_doc[line.as_ptr().addr() - text.as_ptr().addr()].then_some(line));
        let prose = prose.map(|prose| prose.trim_matches('"')).filter(|prose| prose.contains(char::is_alphabetic));
        match (prose, paragraphs.last_mut()) {
            (Some(prose), Some((_, paragraph))) if goes_on && !line.starts_with(['-', '*', ':']) => {
                paragraph.push(' ');
                paragraph.push_str(prose);
            }
            (Some(prose), _) => paragraphs.push((number, prose.to_owned())),
            (None, _) => {}
        }
        goes_on = prose.is_some();
    }
    let sentences =
        paragraphs.iter().flat_map(|(line, text)| text.split_inclusive(". ").map(move |one| (*line, one.trim())));
    let statement = |(line, sentence): (u32, &str)| {
        let score = ordering(sentence).min(3) * (1 + 2 * promises(sentence).min(2));
        let is_telling = score > 1 && sentence.len() <= LONGEST && sentence.split(' ').count() >= 3;
        is_telling.then(|| Statement { file: file.to_owned(), line, text: sentence.to_owned(), score })
    };
    sentences.filter_map(statement).collect()
}
