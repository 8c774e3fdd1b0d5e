//! The motes' true states, on the network that faults have left.

use std::sync::Arc;

use crate::engine::{Motes, World};
use crate::run::stabilize::Model;
use crate::run::stabilize::execution::Execution;

const BOUND: &str = "the rules have taken this setting before";

/// It holds from one fault to the next.
pub(super) struct Configuration {
    /// The rules on what is left of the network, if they can do without the rest.
    pub(super) model: Arc<Model>,
    pub(super) execution: Execution,
    /// Whether motes or links are missing that they cannot do without.
    is_broken: bool,
    seen: Vec<Seen>,
    scratch: Vec<u8>,
}

/// A mote as it was last read.
#[derive(Default)]
struct Seen {
    state: Vec<u8>,
    /// How often it has used the token.
    entries: u64,
    /// Those that it has left, while some links are missing.
    ports: Option<Vec<u32>>,
}

/// What a mote has done since it was last read.
pub(super) struct Step {
    pub(super) mote: u32,
    pub(super) used_token: bool,
    /// A stale cache can make a mote use a token that it does not have.
    pub(super) is_rightful: bool,
}

impl Configuration {
    /// Reads every mote that is up. `intact` is the model of the whole network.
    pub(super) fn read(intact: &Arc<Model>, world: &World, motes: &dyn Motes) -> Self {
        let whole = intact.network();
        let left = whole.surviving(|mote| world.is_up(mote), |a, b| world.are_linked(a, b));
        let lacks_some =
            left.port_count() < whole.port_count() || !left.motes().all(|mote| left.is_up(mote));
        let goes_without = lacks_some && intact.rules.bears_absences();
        let model = match goes_without {
            true => Arc::new(Model::new(&intact.rules, left, intact.setting).expect(BOUND)),
            false => intact.clone(),
        };
        let mut system = model.system();
        let read = |(mote, &origin): (u32, &u32)| {
            let ports = (0..).zip(whole.ends(mote)).filter_map(|(port, end)| {
                world.are_linked(origin, whole.origins()[end.mote as usize]).then_some(port)
            });
            let mut seen = Seen { ports: goes_without.then(|| ports.collect()), ..Seen::default() };
            if world.is_up(origin) {
                let (program, ports) = (motes.get(origin).1, seen.ports.as_deref());
                seen.entries = model.on_motes().read(program, ports, &mut seen.state);
                system.restore(mote, &seen.state);
            }
            seen
        };
        let seen = (0..).zip(whole.origins()).map(read).collect();
        let execution = Execution::new(model.network().clone(), system, false);
        Self { model, execution, is_broken: lacks_some && !goes_without, seen, scratch: Vec::new() }
    }

    /// Reads one mote again, by its number in the layout. None if it has done nothing.
    pub(super) fn update(&mut self, origin: u32, motes: &dyn Motes) -> Option<Step> {
        let (mote, program) = (self.model.network().number(origin), motes.get(origin).1);
        let seen = &mut self.seen[mote as usize];
        self.scratch.clear();
        let entries = self.model.on_motes().read(program, seen.ports.as_deref(), &mut self.scratch);
        let used_token = std::mem::replace(&mut seen.entries, entries) != entries;
        if !used_token && seen.state == self.scratch {
            return None;
        }
        std::mem::swap(&mut seen.state, &mut self.scratch);
        let is_rightful = !used_token || self.execution.holds_token(mote);
        self.execution.system.restore(mote, &seen.state);
        self.execution.follow([mote]);
        Some(Step { mote, used_token, is_rightful })
    }

    pub(super) fn is_legitimate(&self) -> bool {
        self.execution.is_legitimate() && !self.is_broken
    }
}
