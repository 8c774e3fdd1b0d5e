//! Cuts the lists of motes and links out of a TOML file, in batches.
//!
//! The parser builds a tree some 70 times the size of its text, so a long list is given to it a little at a time.

use toml_parser::Source;
use toml_parser::lexer::TokenKind;

/// A batch ends at the first comma past this many bytes.
const BATCH_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Batches<'a> {
    /// The file with those lists emptied, and everything else on the line where it was.
    pub(crate) rest: String,
    pub(crate) motes: Vec<&'a str>,
    pub(crate) links: Vec<&'a str>,
}

impl<'a> Batches<'a> {
    /// Whatever is not a whole `motes = [...]` or `links = [...]` above the first table stays in `rest`.
    pub(crate) fn of(text: &'a str) -> Self {
        let mut batches = Self::default();
        let (mut key, mut in_value, mut depth, mut copied) = ("", false, 0usize, 0);
        let mut cuts = Vec::new();
        for token in Source::new(text).lex() {
            let (start, end) = (token.span().start(), token.span().end());
            match (token.kind(), depth) {
                (TokenKind::Newline, 0) => (key, in_value) = ("", false),
                (TokenKind::Equals, 0) => in_value = true,
                (TokenKind::LeftSquareBracket, 0) if !in_value => break,
                (TokenKind::Atom, 0) if key.is_empty() => key = &text[start..end],
                (TokenKind::LeftSquareBracket, 0) => (depth, cuts) = (1, vec![end]),
                (TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket, _) => depth += 1,
                (TokenKind::Comma, 1) if cuts.last().is_some_and(|cut| end - cut > BATCH_BYTES) => {
                    cuts.push(end)
                }
                (TokenKind::RightSquareBracket, 1)
                    if !cuts.is_empty() && matches!(key, "motes" | "links") =>
                {
                    let list = if key == "motes" { &mut batches.motes } else { &mut batches.links };
                    cuts.push(start);
                    list.extend(cuts.windows(2).map(|cut| &text[cut[0]..cut[1]]));
                    batches.rest.push_str(&text[copied..cuts[0]]);
                    batches.rest.extend(text[cuts[0]..start].matches('\n'));
                    (depth, copied, cuts) = (0, start, Vec::new());
                }
                (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, 1) => {
                    (depth, cuts) = (0, Vec::new())
                }
                (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, 2..) => depth -= 1,
                _ => {}
            }
        }
        batches.rest.push_str(&text[copied..]);
        batches
    }
}
