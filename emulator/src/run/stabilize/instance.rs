//! The states of one rule set. Only this file is compiled once for each; all else works through [`System`].

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use motenet_components::stabilizing::{
    Choose, Goal, Move, Neighbor, Place, Role, Rule, Rules, Shape, Tally, View, Write, decode,
    encode, renumber,
};

use super::system::{Enabled, System};
use super::{Network, text};

/// Stands before each copy in a mote's text.
const COPY_MARK: char = '~';

pub(crate) struct Instance<R: Rules> {
    rules: R,
    network: Arc<Network>,
    variables: Variables<R>,
    staged: Vec<(u32, Change<R>)>,
    remembered: Variables<R>,
}

#[derive(Clone, Default)]
struct Variables<R: Rules> {
    states: Vec<R::State>,
    /// By wire.
    links: Vec<R::Link>,
    /// By wire, under read/write atomicity: what was last read there.
    copies: Vec<Register<R>>,
}

/// What one neighbour can read of a mote.
type Register<R> = (<R as Rules>::State, <R as Rules>::Link);

enum Change<R: Rules> {
    Write(Write<R::State, R::Link>),
    Read(u32, Register<R>),
}

impl<R: Rules> Instance<R> {
    pub(crate) fn new(rules: R, network: Arc<Network>, read_write: bool) -> Self {
        let variables = Variables {
            states: vec![R::State::default(); network.len()],
            links: vec![R::Link::default(); network.port_count()],
            copies: vec![Default::default(); if read_write { network.port_count() } else { 0 }],
        };
        Self { rules, network, variables, staged: Vec::new(), remembered: Default::default() }
    }

    fn view(&self, mote: u32) -> Around<'_, R> {
        Around { instance: self, mote, reads_copies: false }
    }

    /// The wires at which the mote keeps copies of its neighbours, from port 0 on.
    fn copied(&self, mote: u32) -> Range<usize> {
        let wires = self.network.ports(mote);
        match R::NEEDS.shape {
            _ if self.variables.copies.is_empty() => 0..0,
            Shape::OneWayRing => wires.start..wires.start + 1,
            _ => wires,
        }
    }

    /// Calls `offer` with each rule that is enabled, on the true states or on the mote's copies.
    ///
    /// Only a survey is worth its own copy of the rules' code.
    #[inline(never)]
    fn moves(&self, view: Around<'_, R>, mut offer: &mut dyn FnMut(Move<R::State, R::Link>)) {
        self.rules.moves(&view, &mut offer);
    }

    /// The mote's rules on its copies, and a read for each copy that is stale.
    #[inline(never)]
    fn read_write_moves(&self, mote: u32, offer: &mut dyn FnMut(Enabled, Change<R>)) {
        let view = Around { reads_copies: true, ..self.view(mote) };
        self.moves(view, &mut |Move { rule, role, write }| {
            offer(Enabled { rule, role }, Change::Write(write))
        });
        for (port, wire) in (0..).zip(self.copied(mote)) {
            let Neighbor { state, link, .. } = self.view(mote).neighbor(port);
            if self.canonical((state, link)) != self.canonical(self.variables.copies[wire]) {
                let rule = Rule { layer: 0, name: "read", port: Some(port) };
                offer(Enabled { rule, role: Role::Neutral }, Change::Read(port, (state, link)));
            }
        }
    }

    /// Surveys the rules on a mote's copies. Those are a flaw if they allow a move that the true
    /// states do not, or are stale where no news can be on its way.
    #[inline(never)]
    fn survey_copies(&self, mote: u32, enabled: &mut Vec<Enabled>, tally: &mut Tally) {
        let mut rightful = Vec::new();
        self.moves(self.view(mote), &mut |offered| {
            tally.count(offered.role);
            rightful.push((offered.rule, offered.write));
        });
        let awaits_news = R::NEEDS.goal == Goal::Token
            && (R::NEEDS.shape != Shape::OneWayRing || !rightful.is_empty());
        let mut is_amiss = false;
        self.read_write_moves(mote, &mut |own, change| {
            is_amiss |= match change {
                Change::Read(..) => !awaits_news,
                Change::Write(write) => !rightful.contains(&(own.rule, write)),
            };
            enabled.push(own);
        });
        tally.flaws += u64::from(is_amiss);
    }

    fn canonical(&self, (state, link): Register<R>) -> Register<R> {
        (self.rules.representative(state), link)
    }

    /// The neighbour at the far end of a wire.
    fn far_end(&self, wire: usize) -> u32 {
        self.network.wires()[wire].mote
    }

    /// Sets `state` and `links` to what `text` says, and tells whether `owner` can have those.
    fn parse(&self, owner: u32, text: &str, state: &mut R::State, links: &mut [R::Link]) -> bool {
        text::parse(&self.network, owner, text, state, links)
            && self.rules.admits(self.network.place(owner), *state)
            && links.iter().all(|&link| self.rules.admits_link(link))
    }
}

impl<R: Rules> System for Instance<R> {
    fn fresh(&self) -> Box<dyn System> {
        let read_write = !self.variables.copies.is_empty();
        Box::new(Self::new(self.rules.clone(), self.network.clone(), read_write))
    }

    fn set_network(&mut self, network: Arc<Network>) {
        self.network = network;
    }

    fn survey(&self, mote: u32, enabled: &mut Vec<Enabled>) -> Tally {
        let view = self.view(mote);
        let mut tally = Tally { tokens: 0, flaws: self.rules.flawed(&view).into() };
        enabled.clear();
        if self.variables.copies.is_empty() {
            self.rules.moves(&view, &mut counter(&mut tally, enabled));
        } else {
            self.survey_copies(mote, enabled, &mut tally);
        }
        tally
    }

    fn is_by_port(&self) -> bool {
        R::BY_PORT && self.variables.copies.is_empty()
    }

    fn survey_port(&self, mote: u32, port: u32, enabled: &mut Vec<Enabled>) -> Tally {
        let mut tally = Tally::default();
        enabled.clear();
        self.rules.moves_at(&self.view(mote), port, &mut counter(&mut tally, enabled));
        tally
    }

    fn legitimate(&self, total: Tally) -> bool {
        self.rules.legitimate(total)
    }

    fn belief(&self, mote: u32) -> Option<(u32, bool)> {
        let state = self.variables.states[mote as usize];
        self.rules.leader(state).zip(self.rules.leads(state))
    }

    fn pointer(&self, mote: u32) -> Option<u32> {
        let mut first = None;
        renumber(self.variables.states[mote as usize], |port| Some(*first.get_or_insert(port)));
        first
    }

    fn stage(&mut self, mote: u32, index: usize) {
        let (mut seen, mut chosen) = (0, None);
        let mut offer = |change| {
            if seen == index {
                chosen = Some(change);
            }
            seen += 1;
        };
        if self.variables.copies.is_empty() {
            self.moves(self.view(mote), &mut |offered| offer(Change::Write(offered.write)));
        } else {
            self.read_write_moves(mote, &mut |_, change| offer(change));
        }
        self.staged.push((mote, chosen.expect("rules offer the same moves on the same view")));
    }

    fn swap_staged(&mut self) {
        let Variables { states, links, copies } = &mut self.variables;
        for (mote, change) in &mut self.staged {
            let wires = || self.network.ports(*mote);
            match change {
                Change::Write(Write::State(state)) => mem::swap(state, &mut states[*mote as usize]),
                Change::Write(Write::Link(port, link)) => {
                    mem::swap(link, &mut links[wires()][*port as usize])
                }
                Change::Read(port, copy) => mem::swap(copy, &mut copies[wires()][*port as usize]),
            }
        }
    }

    fn clear_staged(&mut self) {
        self.staged.clear();
    }

    fn scramble(&mut self, mote: u32, choose: &mut dyn Choose) {
        self.variables.states[mote as usize] =
            self.rules.any_state(self.network.place(mote), choose);
        self.variables.links[self.network.ports(mote)].fill_with(|| self.rules.any_link(choose));
        for wire in self.copied(mote) {
            let place = self.network.place(self.far_end(wire));
            self.variables.copies[wire] =
                (self.rules.any_state(place, choose), self.rules.any_link(choose));
        }
    }

    fn text(&self, mote: u32) -> String {
        let Variables { states, links, copies } = &self.variables;
        let own_links = &links[self.network.ports(mote)];
        let mut text = text::print(&self.network, mote, states[mote as usize], own_links);
        for wire in self.copied(mote) {
            let (state, link) = copies[wire];
            text.push(COPY_MARK);
            text += &text::print(&self.network, self.far_end(wire), state, &[link]);
        }
        text
    }

    fn set_text(&mut self, mote: u32, text: &str) -> bool {
        let wires = self.copied(mote);
        let (mut variables, mut parts) = (mem::take(&mut self.variables), text.split(COPY_MARK));
        let Variables { states, links, copies } = &mut variables;
        let (own, links) = (parts.next().unwrap_or_default(), &mut links[self.network.ports(mote)]);
        let mut is_valid = self.parse(mote, own, &mut states[mote as usize], links);
        for wire in wires {
            let (Some(text), (state, link)) = (parts.next(), &mut copies[wire]) else { break };
            is_valid &= self.parse(self.far_end(wire), text, state, std::slice::from_mut(link));
        }
        self.variables = variables;
        is_valid && parts.next().is_none()
    }

    fn save(&self, mote: u32, bytes: &mut Vec<u8>) {
        let Variables { states, links, copies } = &self.variables;
        bytes.clear();
        let mut write = |field: &[u8]| bytes.extend_from_slice(field);
        encode(self.rules.representative(states[mote as usize]), &mut write);
        links[self.network.ports(mote)].iter().for_each(|&link| encode(link, &mut write));
        self.copied(mote).for_each(|wire| encode(self.canonical(copies[wire]), &mut write));
    }

    fn restore(&mut self, mote: u32, mut bytes: &[u8]) {
        const SAVED: &str = "the bytes were saved from this mote";
        self.variables.states[mote as usize] = decode(&mut bytes).expect(SAVED);
        self.variables.links[self.network.ports(mote)]
            .fill_with(|| decode(&mut bytes).expect(SAVED));
        self.copied(mote)
            .for_each(|wire| self.variables.copies[wire] = decode(&mut bytes).expect(SAVED));
    }

    fn reset(&mut self, mote: u32) {
        self.variables.states[mote as usize] = Default::default();
        self.variables.links[self.network.ports(mote)].fill(Default::default());
    }

    fn remember(&mut self) {
        self.remembered.clone_from(&self.variables);
    }

    fn is_as_remembered(&self, mote: u32) -> bool {
        let (now, then, wires) = (&self.variables, &self.remembered, self.network.ports(mote));
        let state = |of: &Variables<R>| self.rules.representative(of.states[mote as usize]);
        state(now) == state(then)
            && now.links[wires.clone()] == then.links[wires]
            && self
                .copied(mote)
                .all(|wire| self.canonical(now.copies[wire]) == self.canonical(then.copies[wire]))
    }
}

fn counter<S, L>(tally: &mut Tally, enabled: &mut Vec<Enabled>) -> impl FnMut(Move<S, L>) {
    |Move { rule, role, .. }| {
        tally.count(role);
        enabled.push(Enabled { rule, role });
    }
}

struct Around<'a, R: Rules> {
    instance: &'a Instance<R>,
    mote: u32,
    reads_copies: bool,
}

impl<R: Rules> View<R::State, R::Link> for Around<'_, R> {
    fn place(&self) -> Place {
        self.instance.network.place(self.mote)
    }

    fn state(&self) -> R::State {
        self.instance.variables.states[self.mote as usize]
    }

    fn link(&self, port: u32) -> R::Link {
        self.instance.variables.links[self.instance.network.ports(self.mote)][port as usize]
    }

    #[inline]
    fn neighbor(&self, port: u32) -> Neighbor<R::State, R::Link> {
        let end = self.instance.network.ends(self.mote)[port as usize];
        if self.reads_copies {
            let wire = self.instance.network.ports(self.mote).start + port as usize;
            let (state, link) = self.instance.variables.copies[wire];
            return Neighbor { state, link, port: end.port.into() };
        }
        let other = self.instance.view(end.mote);
        // Without this test, the bounds checks of a link that holds nothing would miss the cache.
        let link =
            if size_of::<R::Link>() > 0 { other.link(end.port.into()) } else { Default::default() };
        Neighbor { state: other.state(), link, port: end.port.into() }
    }
}
