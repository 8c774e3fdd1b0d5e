//! Graphviz's DOT, by the grammar at <https://graphviz.org/doc/info/lang.html>.
//!
//! It is parsed here because `dot-parser` is under the GPL, and `graphviz-rust` lacks anonymous subgraphs, joined
//! strings and ids beyond ASCII.

mod lexer;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
pub(crate) use lexer::skip_comments;
use lexer::{Lexer, Token};

use super::attributes::{Attributes, Field, LinkAttributes, MoteAttributes, graph_attribute};
use super::{LATER_GRAPHS, too_deep};
use crate::error::{Error, Result};
use crate::limits::{MAX_DEPTH, MAX_LINKS};
use crate::links::Repeats;
use crate::{Builder, Direction};

const KEYWORDS: [&str; 6] = ["node", "edge", "graph", "digraph", "subgraph", "strict"];

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<()> {
    let mut parser = Parser {
        text,
        lexer: Lexer::new(text),
        builder,
        directed: false,
        depth: 0,
        mentions: Vec::new(),
        named_subgraphs: HashMap::new(),
        subgraphs: Vec::new(),
        work: 0,
    };
    parser.file().map_err(|error| error.at_part(text, parser.lexer.here))
}

/// Whether the text starts as a DOT file does.
pub(crate) fn opens_graph(text: &str) -> bool {
    header(&mut Lexer::new(text)).is_ok()
}

/// Reads up to the graph's `{`, and returns whether it is strict and whether directed.
fn header(lexer: &mut Lexer) -> Result<(bool, bool)> {
    lexer.advance()?;
    let strict = lexer.accept_keyword("strict")?;
    let directed = lexer.accept_keyword("digraph")?;
    if !directed && !lexer.accept_keyword("graph")? {
        return Err(lexer.expected("`graph` or `digraph`"));
    }
    if lexer.is_text() {
        lexer.advance()?;
    }
    match lexer.token {
        Token::Symbol('{') => Ok((strict, directed)),
        _ => Err(lexer.expected("`{`")),
    }
}

/// What `node [...]` and `edge [...]` have set in a graph or subgraph.
#[derive(Clone, Default)]
struct Defaults {
    mote: Rc<MoteAttributes>,
    link: EdgeAttributes,
}

#[derive(Clone, Copy, Default)]
struct EdgeAttributes {
    properties: LinkAttributes,
    /// `dir=both` or `dir=none`, which is how a digraph shows a two-way link.
    both_ways: bool,
    /// `dir=back`, which points the arrow at the tail.
    backward: bool,
}

/// A subgraph's motes, as ranges of `mentions`. It has several if it is opened again by name.
type Subgraph = Vec<Range<usize>>;

/// One side of an edge.
enum Operand {
    Motes(Range<usize>),
    Subgraph(usize),
}

struct Parser<'a, 'b> {
    text: &'a str,
    lexer: Lexer<'a>,
    builder: &'b mut Builder,
    directed: bool,
    depth: usize,
    /// Every mention of a mote, in order.
    mentions: Vec<u32>,
    /// By enclosing subgraph and name, since a name is local to its parent.
    named_subgraphs: HashMap<(Option<usize>, Cow<'a, str>), usize>,
    subgraphs: Vec<Subgraph>,
    /// Steps spent on expanding subgraphs into links, which a short file could make endless.
    work: usize,
}

impl<'a> Parser<'a, '_> {
    fn file(&mut self) -> Result<()> {
        let (strict, directed) = header(&mut self.lexer)?;
        self.directed = directed;
        // In a strict graph, a repeated edge is the same edge again.
        if strict {
            self.builder.links.repeats = Repeats::Last;
        }
        self.body(None, Defaults::default())?;
        while self.lexer.accept(';')? {}
        if ["strict", "graph", "digraph"].iter().any(|keyword| self.lexer.is_keyword(keyword)) {
            self.builder.note(LATER_GRAPHS);
        } else if self.lexer.token != Token::End {
            return Err(self.lexer.expected("the end of the file after the graph's `}`"));
        }
        Ok(())
    }

    fn body(&mut self, subgraph: Option<usize>, mut defaults: Defaults) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(too_deep());
        }
        if !self.lexer.accept('{')? {
            return Err(self.lexer.expected("`{`"));
        }
        self.depth += 1;
        while !self.lexer.accept('}')? {
            if !self.lexer.accept(';')? {
                self.statement(subgraph, &mut defaults)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, within: Option<usize>, defaults: &mut Defaults) -> Result<()> {
        if self.lexer.accept_keyword("node")? {
            return self.mote_attributes(Rc::make_mut(&mut defaults.mote));
        }
        if self.lexer.accept_keyword("edge")? {
            return self.link_attributes(&mut defaults.link);
        }
        if self.lexer.accept_keyword("graph")? {
            return self.attribute_lists(&mut |name, value, builder| {
                graph_attribute(name, &text_of(value), builder)
            });
        }
        let (start, mut id) = (self.lexer.here, None);
        if !self.at_subgraph() {
            let name = self.id("a statement or `}`")?;
            if self.lexer.accept('=')? {
                let value = self.value()?;
                return graph_attribute(&name, &text_of(value), self.builder);
            }
            id = Some(name);
        }
        let first = self.operand(id, within, defaults)?;
        let outcome = if matches!(self.lexer.token, Token::Edge { .. }) {
            self.edges(first, within, defaults)?
        } else {
            let mut attributes = MoteAttributes::default();
            self.mote_attributes(&mut attributes)?;
            let Operand::Motes(motes) = first else { return Ok(()) };
            self.mentions[motes].iter().try_for_each(|&mote| attributes.apply(mote, self.builder))
        };
        outcome.map_err(|error| error.at_part(self.text, start))
    }

    /// Reads the rest of a chain. The outer error is in its syntax, and the inner one in its meaning.
    fn edges(
        &mut self,
        first: Operand,
        within: Option<usize>,
        defaults: &Defaults,
    ) -> Result<Result<()>> {
        let mut chain = vec![first];
        while let Token::Edge { directed } = self.lexer.token {
            if directed != self.directed {
                let what = if self.directed { "`->` in a digraph" } else { "`--` in a graph" };
                return Err(self.lexer.expected(what));
            }
            self.lexer.advance()?;
            let id = if self.at_subgraph() { None } else { Some(self.id("a node or a subgraph")?) };
            chain.push(self.operand(id, within, defaults)?);
        }
        let mut link = defaults.link;
        self.link_attributes(&mut link)?;
        Ok(chain.windows(2).try_for_each(|pair| self.join(&pair[0], &pair[1], link)))
    }

    fn join(&mut self, tails: &Operand, heads: &Operand, link: EdgeAttributes) -> Result<()> {
        let direction = Direction::one_way_if(self.directed && !link.both_ways);
        let (tails, heads) = if link.backward { (heads, tails) } else { (tails, heads) };
        let (tails, tail_work) = members(tails, &self.subgraphs, &self.mentions);
        let (heads, head_work) = members(heads, &self.subgraphs, &self.mentions);
        self.work += (tails.len() * heads.len()).max(tail_work + head_work);
        if self.work > MAX_LINKS {
            return Err(Error::limit(format!(
                "the edges expand to more than {MAX_LINKS} links, which is the limit"
            )));
        }
        for &tail in tails.iter() {
            for &head in heads.iter() {
                link.properties.add(tail, head, direction, self.builder)?;
            }
        }
        Ok(())
    }

    fn at_subgraph(&self) -> bool {
        self.lexer.token == Token::Symbol('{') || self.lexer.is_keyword("subgraph")
    }

    /// Reads the nodes that start with `id`, or a subgraph if there is none.
    fn operand(
        &mut self,
        id: Option<Cow<'a, str>>,
        within: Option<usize>,
        defaults: &Defaults,
    ) -> Result<Operand> {
        let Some(mut id) = id else { return self.subgraph(within, defaults) };
        let start = self.mentions.len();
        loop {
            let known = self.builder.mote_count();
            let mote = self.builder.mote(&id)?;
            if mote as usize == known {
                self.work += defaults.mote.shown_name().map_or(0, |name| name.len() / 8);
                if self.work > MAX_LINKS {
                    return Err(Error::new(
                        "a default label is repeated on too many nodes; shorten it",
                    ));
                }
                defaults.mote.apply(mote, self.builder)?;
            }
            self.mentions.push(mote);
            while self.lexer.accept(':')? {
                self.value()?;
            }
            if !self.lexer.accept(',')? {
                return Ok(Operand::Motes(start..self.mentions.len()));
            }
            id = self.id("a node after `,`")?;
        }
    }

    fn subgraph(&mut self, within: Option<usize>, defaults: &Defaults) -> Result<Operand> {
        let mut index = self.subgraphs.len();
        let is_named =
            self.lexer.accept_keyword("subgraph")? && self.lexer.token != Token::Symbol('{');
        if is_named {
            let name = self.id("the subgraph's name or `{`")?;
            index = *self.named_subgraphs.entry((within, name)).or_insert(index);
        }
        if index == self.subgraphs.len() {
            self.subgraphs.push(Subgraph::new());
        }
        // The older grammar lets a name alone refer to an earlier subgraph.
        if !is_named || self.lexer.token == Token::Symbol('{') {
            let start = self.mentions.len();
            self.body(Some(index), defaults.clone())?;
            self.subgraphs[index].push(start..self.mentions.len());
        }
        Ok(Operand::Subgraph(index))
    }

    fn mote_attributes(&mut self, attributes: &mut MoteAttributes) -> Result<()> {
        self.attribute_lists(&mut |name, value, builder| {
            match Field::named(name) {
                Some(Field::Label) => attributes.label = label_of(value),
                field => attributes.offer_as(name, field, &text_of(value), builder),
            }
            Ok(())
        })
    }

    fn link_attributes(&mut self, link: &mut EdgeAttributes) -> Result<()> {
        self.attribute_lists(&mut |name, value, builder| {
            match name {
                "dir" => {
                    let value = text_of(value);
                    (link.both_ways, link.backward) =
                        (value == "both" || value == "none", value == "back");
                }
                _ => link.properties.offer(name, &text_of(value), builder),
            }
            Ok(())
        })
    }

    fn attribute_lists(
        &mut self,
        take: &mut dyn FnMut(&str, Token, &mut Builder) -> Result<()>,
    ) -> Result<()> {
        while self.lexer.accept('[')? {
            while !self.lexer.accept(']')? {
                let name = self.id("an attribute or `]`")?;
                // The older grammar allows a name with no value.
                if self.lexer.accept('=')? {
                    let value = self.value()?;
                    take(&name, value, self.builder)?;
                }
                while self.lexer.accept(',')? || self.lexer.accept(';')? {}
            }
        }
        Ok(())
    }

    fn id(&mut self, what: &str) -> Result<Cow<'a, str>> {
        if !self.lexer.is_text() || KEYWORDS.iter().any(|keyword| self.lexer.is_keyword(keyword)) {
            return Err(self.lexer.expected(what));
        }
        self.lexer.advance().map(text_of)
    }

    fn value(&mut self) -> Result<Token<'a>> {
        match self.lexer.is_text() {
            true => self.lexer.advance(),
            false => Err(self.lexer.expected("a word, a number or a string")),
        }
    }
}

/// An operand's motes, and the steps it took to find them.
fn members<'m>(
    operand: &Operand,
    subgraphs: &[Subgraph],
    mentions: &'m [u32],
) -> (Cow<'m, [u32]>, usize) {
    match operand {
        Operand::Motes(range) => (mentions[range.clone()].into(), 0),
        Operand::Subgraph(index) => {
            let parts = &subgraphs[*index];
            let (mut motes, mut seen) = (Vec::new(), HashSet::new());
            for part in parts {
                motes.extend(mentions[part.clone()].iter().filter(|&&mote| seen.insert(mote)));
            }
            (motes.into(), parts.iter().map(|part| part.len() + 1).sum())
        }
    }
}

fn text_of(token: Token<'_>) -> Cow<'_, str> {
    match token {
        Token::Quoted(text) if text.contains("\\\\") => text.replace("\\\\", "\\").into(),
        Token::Quoted(text) => text,
        Token::Word(text) | Token::Html(text) => text.into(),
        _ => Cow::default(),
    }
}

/// The text that Graphviz would show, or `None` if that is built on the node's id.
fn label_of(token: Token) -> Option<String> {
    let text = match token {
        Token::Html(markup) => markup
            .split('<')
            .map(|part| part.split_once('>').map_or(part, |(_, text)| text))
            .collect::<Vec<_>>()
            .join(" "),
        Token::Quoted(escaped) => {
            let (mut text, mut characters) = (String::new(), escaped.chars());
            while let Some(character) = characters.next() {
                text.push(match character {
                    '\\' => match characters.next() {
                        Some('N') => return None,
                        Some('n' | 'l' | 'r') | None => ' ',
                        Some(other) => other,
                    },
                    _ => character,
                });
            }
            text
        }
        other => text_of(other).into_owned(),
    };
    Some(html_escape::decode_html_entities(&text).into_owned())
}
