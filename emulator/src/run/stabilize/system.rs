//! The states of a whole network, behind a trait that hides which rule set they belong to.

use std::sync::Arc;

use motenet_components::stabilizing::{Choose, Role, Rule, Tally};

use super::{Network, text};

/// A rule whose guard holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Enabled {
    pub(crate) rule: Rule,
    pub(crate) role: Role,
}

pub(crate) trait System: Send + Sync {
    /// The same rules and network, with default states.
    fn fresh(&self) -> Box<dyn System>;
    /// Takes the same network with other absences.
    fn set_network(&mut self, network: Arc<Network>);

    /// Replaces `enabled` by the rules enabled at `mote`, and returns what the observer counts there.
    fn survey(&self, mote: u32, enabled: &mut Vec<Enabled>) -> Tally;
    /// Whether a neighbour matters only to the rules at its port.
    fn is_by_port(&self) -> bool;
    /// If so, [`System::survey`] of those rules alone.
    fn survey_port(&self, mote: u32, port: u32, enabled: &mut Vec<Enabled>) -> Tally;
    fn legitimate(&self, total: Tally) -> bool;
    /// The id that `mote` takes for the leader's, and whether it acts as the leader.
    fn belief(&self, mote: u32) -> Option<(u32, bool)>;

    /// The first port that the state of `mote` points to.
    fn pointer(&self, mote: u32) -> Option<u32>;

    /// Works out the result of the `index`th enabled rule, without writing it yet.
    fn stage(&mut self, mote: u32, index: usize);
    /// Writes all staged results at once. A second call takes them back.
    fn swap_staged(&mut self);
    fn clear_staged(&mut self);

    /// Gives `mote` the state of its domain that `choose` picks.
    fn scramble(&mut self, mote: u32, choose: &mut dyn Choose);
    fn text(&self, mote: u32) -> String;
    /// Says whether the mote can have that state. If not, its variables are left in any state.
    fn set_text(&mut self, mote: u32, text: &str) -> bool;
    /// Replaces `bytes` by those of the representative of the mote's state.
    fn save(&self, mote: u32, bytes: &mut Vec<u8>);
    fn restore(&mut self, mote: u32, bytes: &[u8]);
    /// Gives the mote's variables their defaults.
    fn reset(&mut self, mote: u32);

    /// Keeps a copy of every state.
    fn remember(&mut self);
    /// Whether the mote's state has the representative that it had when remembered.
    fn is_as_remembered(&self, mote: u32) -> bool;
}

/// The names of the rules in `enabled`. Layers may reuse a name, so a repeat gains a prime.
pub(crate) fn rule_names(network: &Network, mote: u32, enabled: &[Enabled]) -> Vec<String> {
    let mut names: Vec<String> = Vec::with_capacity(enabled.len());
    for Enabled { rule, .. } in enabled {
        let mut name = text::rule_name(network, mote, *rule);
        while names.contains(&name) {
            name.push('\'');
        }
        names.push(name);
    }
    names
}
