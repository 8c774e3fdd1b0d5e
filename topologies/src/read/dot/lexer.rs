//! The tokens of DOT.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::read::first_line;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A bare word or number, which may be a keyword.
    Word(&'a str),
    /// A quoted string's contents. Backslashes other than those before a quote or a line break are still in it.
    Quoted(Cow<'a, str>),
    Html(&'a str),
    /// `->` or `--`.
    Edge {
        directed: bool,
    },
    Symbol(char),
    End,
}

/// Reads one token ahead.
pub(crate) struct Lexer<'a> {
    pub(crate) token: Token<'a>,
    /// The text from the start of `token` on.
    pub(crate) here: &'a str,
    rest: &'a str,
}

/// Skips space, `/* */`, and lines from `//` or `#`. A comment that is never closed is left.
pub(crate) fn skip_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
            [b'/', b'*', ..] => text[2..].find("*/").map(|end| end + 4),
            _ => None,
        };
        let Some(end) = end else { return text };
        text = &text[end..];
    }
}

impl<'a> Lexer<'a> {
    /// Call [`Self::advance`] once to reach the first token.
    pub(crate) fn new(text: &'a str) -> Self {
        Self { token: Token::End, here: text, rest: text }
    }

    /// Returns the current token and reads the next.
    pub(crate) fn advance(&mut self) -> Result<Token<'a>> {
        self.rest = skip_comments(self.rest);
        self.here = self.rest;
        let is_in_word =
            |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..);
        let next = match self.rest.as_bytes() {
            [] => Token::End,
            [b'"', ..] => Token::Quoted(self.joined_strings()?),
            [b'<', ..] => Token::Html(self.html()?),
            [b'/', b'*', ..] => return Err(Error::new("expected `*/` to close this comment")),
            [b'-', b'>' | b'-', ..] => Token::Edge { directed: self.take(2) == "->" },
            // Graphviz splits `2a` and `10.0.0.1` in two with a warning. Whoever wrote them meant one id.
            [first, rest @ ..]
                if is_in_word(first)
                    || (*first == b'-' && matches!(rest, [b'0'..=b'9' | b'.', ..])) =>
            {
                Token::Word(self.take(1 + rest.iter().take_while(|byte| is_in_word(byte)).count()))
            }
            &[symbol, ..] => {
                self.take(1);
                Token::Symbol(symbol.into())
            }
        };
        Ok(std::mem::replace(&mut self.token, next))
    }

    /// Moves past the symbol if it is next.
    pub(crate) fn accept(&mut self, symbol: char) -> Result<bool> {
        let found = matches!(self.token, Token::Symbol(next) if next == symbol);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    /// Whether the token is a word or a string.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.token, Token::Word(_) | Token::Quoted(_) | Token::Html(_))
    }

    pub(crate) fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self.token, Token::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    /// Moves past the keyword if it is next.
    pub(crate) fn accept_keyword(&mut self, keyword: &str) -> Result<bool> {
        let found = self.is_keyword(keyword);
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub(crate) fn expected(&self, what: &str) -> Error {
        Error::expected(what, first_line(self.here))
    }

    /// Strings joined by `+`.
    fn joined_strings(&mut self) -> Result<Cow<'a, str>> {
        let mut text = self.string()?;
        while let Some(rest) = skip_comments(self.rest).strip_prefix('+') {
            self.rest = skip_comments(rest);
            if !self.rest.starts_with('"') {
                return Err(Error::new("expected a quoted string after `+`"));
            }
            text += self.string()?;
        }
        Ok(text)
    }

    fn string(&mut self) -> Result<Cow<'a, str>> {
        self.take(1);
        let mut text = Cow::default();
        loop {
            let plain = self.rest.find(['"', '\\']);
            text += self.take(plain.ok_or_else(|| Error::new("expected a closing quote"))?);
            match self.rest.as_bytes() {
                [b'"', ..] => {
                    self.take(1);
                    return Ok(text);
                }
                [_, b'"', ..] => text += &self.take(2)[1..],
                [_, b'\\', ..] => text += self.take(2),
                [_, b'\n', ..] => _ = self.take(2),
                [_, b'\r', b'\n', ..] => _ = self.take(3),
                _ => text += self.take(1),
            }
        }
    }

    fn html(&mut self) -> Result<&'a str> {
        let mut open = 0;
        let end = self.rest.bytes().position(|byte| {
            open += i64::from(byte == b'<') - i64::from(byte == b'>');
            open == 0
        });
        let end = end.ok_or_else(|| Error::new("expected `>` to close this HTML string"))?;
        Ok(&self.take(end + 1)[1..end])
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }
}
