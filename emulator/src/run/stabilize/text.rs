//! States and rules as people write them.
//!
//! A pointer is `S` (the mote itself), `?` (nowhere), `L` or `R` on a ring, or else the number of
//! the neighbour.

use std::fmt::Write;

use motenet_components::stabilizing::{Fields, Pointer, Rule, State};

use super::Network;

/// Stands before the state of each port.
const PORT_MARK: char = ':';

pub(crate) fn rule_name(network: &Network, mote: u32, rule: Rule) -> String {
    let mut printer = Printer { network, mote, text: rule.name.into() };
    if let Some(port) = rule.port {
        if !network.is_ring() {
            printer.separator('@');
        }
        printer.pointer(&mut Pointer::Port(port));
    }
    printer.text
}

pub(crate) fn print<S: State, L: State>(
    network: &Network,
    mote: u32,
    state: S,
    links: &[L],
) -> String {
    let mut printer = Printer { network, mote, text: String::new() };
    { state }.visit(&mut printer);
    for &link in links {
        visit_link(&mut { link }, &mut printer);
    }
    printer.text
}

/// Reads what [`print`] writes, in either letter case, and says whether `text` is that.
pub(crate) fn parse(
    network: &Network,
    mote: u32,
    text: &str,
    state: &mut impl State,
    links: &mut [impl State],
) -> bool {
    let mut parser = Parser { network, mote, rest: text, failed: false };
    state.visit(&mut parser);
    for link in links {
        visit_link(link, &mut parser);
    }
    !parser.failed && parser.rest.is_empty()
}

fn visit_link<L: State>(link: &mut L, fields: &mut impl Fields) {
    if size_of::<L>() > 0 {
        fields.separator(PORT_MARK);
        link.visit(fields);
    }
}

struct Printer<'a> {
    network: &'a Network,
    mote: u32,
    text: String,
}

impl Fields for Printer<'_> {
    fn flag(&mut self, value: &mut bool) {
        self.number(&mut u32::from(*value));
    }

    fn number(&mut self, value: &mut u32) {
        write!(self.text, "{value}").expect("a string grows");
    }

    fn pointer(&mut self, value: &mut Pointer) {
        let ends = self.network.ends(self.mote);
        match *value {
            Pointer::Own => self.text.push('S'),
            Pointer::Port(0) if self.network.is_ring() => self.text.push('L'),
            Pointer::Port(1) if self.network.is_ring() => self.text.push('R'),
            Pointer::Port(port) if (port as usize) < ends.len() => {
                self.number(&mut { ends[port as usize].mote });
            }
            _ => self.text.push('?'),
        }
    }

    fn separator(&mut self, mark: char) {
        self.text.push(mark);
    }
}

struct Parser<'a> {
    network: &'a Network,
    mote: u32,
    rest: &'a str,
    failed: bool,
}

impl Parser<'_> {
    fn skip(&mut self, mark: char) -> bool {
        let rest = self.rest.strip_prefix([mark, mark.to_ascii_lowercase()]);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }
}

impl Fields for Parser<'_> {
    fn flag(&mut self, value: &mut bool) {
        *value = self.skip('1');
        self.failed |= !*value && !self.skip('0');
    }

    fn number(&mut self, value: &mut u32) {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        match self.rest[..self.rest.len() - rest.len()].parse() {
            Ok(number) => *value = number,
            Err(_) => self.failed = true,
        }
        self.rest = rest;
    }

    fn pointer(&mut self, value: &mut Pointer) {
        *value = if self.skip('S') {
            Pointer::Own
        } else if self.skip('?') {
            Pointer::Nowhere
        } else if self.network.is_ring() && self.skip('L') {
            Pointer::Port(0)
        } else if self.network.is_ring() && self.skip('R') {
            Pointer::Port(1)
        } else {
            let mut target = 0;
            self.number(&mut target);
            match self.network.ends(self.mote).iter().position(|end| end.mote == target) {
                Some(port) => Pointer::Port(port as u32),
                None if target == self.mote => Pointer::Own,
                None => Pointer::Nowhere,
            }
        };
    }

    fn separator(&mut self, mark: char) {
        self.failed |= !self.skip(mark);
    }
}
