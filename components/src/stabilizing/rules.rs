//! The interface of a rule set.

use super::{Place, State, View};

/// A self-stabilizing algorithm: states with their domain, named rules, and what is legitimate.
///
/// ```
/// use motenet_components::{prelude::state, stabilizing::*};
///
/// /// Colours a graph: a mote that shares a neighbour's colour takes the least free one.
/// #[state]
/// struct Colouring;
///
/// impl Rules for Colouring {
///     type State = u32;
///     type Link = ();
///     const NEEDS: Needs = Needs::new(Shape::Graph, Goal::Silence).central_daemon();
///
///     fn new(_: &Setting) -> Result<Self, &'static str> {
///         Ok(Self)
///     }
///
///     fn any_state(&self, place: Place, choose: &mut dyn Choose) -> u32 {
///         choose.below(place.degree + 1)
///     }
///
///     fn moves(&self, view: &impl View<u32>, offer: &mut impl FnMut(Move<u32>)) {
///         let taken = |colour| (0..view.place().degree).any(|p| view.neighbor(p).state == colour);
///         if taken(view.state()) {
///             offer(Move::repair("recolour", (0..).find(|&colour| !taken(colour)).unwrap()));
///         }
///     }
/// }
/// ```
pub trait Rules: crate::model::State {
    /// A mote's variables. Every neighbour reads them.
    type State: State;
    /// A mote's variables for each port, or `()`. Only the neighbour there reads them.
    type Link: State;

    /// What the rules assume and promise.
    const NEEDS: Needs;

    /// The rules for one network, or why they cannot run on it.
    fn new(setting: &Setting) -> Result<Self, &'static str>;

    /// The domain: every state that a fault can leave is the result of some series of choices.
    fn any_state(&self, place: Place, choose: &mut dyn Choose) -> Self::State;

    /// The domain of a port's variables.
    fn any_link(&self, _choose: &mut dyn Choose) -> Self::Link {
        Self::Link::default()
    }

    /// Offers a move for each rule whose guard holds. The daemon picks among them.
    fn moves(
        &self,
        view: &impl View<Self::State, Self::Link>,
        offer: &mut impl FnMut(Move<Self::State, Self::Link>),
    );

    /// Whether a neighbour's state matters only to the moves of [`Rules::moves_at`] its port, none
    /// of which is a token. A step beside a mote of high degree is then much cheaper to emulate.
    const BY_PORT: bool = false;

    /// With [`Rules::BY_PORT`]: offers those of the moves that are marked [`Move::at`] this port.
    fn moves_at(
        &self,
        _view: &impl View<Self::State, Self::Link>,
        _port: u32,
        _offer: &mut impl FnMut(Move<Self::State, Self::Link>),
    ) {
    }

    /// For the observer: whether something is amiss here, even if no repair is enabled.
    fn flawed(&self, _view: &impl View<Self::State, Self::Link>) -> bool {
        false
    }

    /// For the observer: whether a network with these totals is legitimate.
    fn legitimate(&self, total: Tally) -> bool {
        total.flaws == 0 && total.tokens == u64::from(Self::NEEDS.goal == Goal::Token)
    }

    /// Whether the mote's variables can hold `state`. Others are refused as a start.
    fn admits(&self, _place: Place, _state: Self::State) -> bool {
        true
    }

    /// Whether a port's variables can hold `link`.
    fn admits_link(&self, _link: Self::Link) -> bool {
        true
    }

    /// Where rules can leave the domain: the state inside it that behaves like `state`.
    fn representative(&self, state: Self::State) -> Self::State {
        state
    }

    /// Where the rules elect a leader: the id that a mote in `state` takes for the leader's.
    fn leader(&self, _state: Self::State) -> Option<u32> {
        None
    }

    /// Where the rules elect a leader: whether a mote in `state` acts as the leader.
    fn leads(&self, _state: Self::State) -> Option<bool> {
        None
    }

    /// Whether the layer above may use the link at `port`.
    fn selects(&self, view: &impl View<Self::State, Self::Link>, port: u32) -> bool {
        view.selected(port)
    }

    /// Names the values taken from the [`Setting`]: `"K"` for `states` and `"B"` for `bound`.
    fn parameters(&self, _name: &mut dyn FnMut(&'static str, u32)) {}

    /// Names each assumption that `setting` breaks.
    fn broken_assumptions(&self, _setting: &Setting, _name: &mut dyn FnMut(&'static str)) {}
}

/// The source of an arbitrary state: random in a run, and every value in turn in the checker.
pub trait Choose {
    /// One of `0..count`.
    fn below(&mut self, count: u32) -> u32;
    /// The id of some mote, or a phantom that no mote owns.
    fn id(&mut self) -> u32;
}

/// What every mote is told about the network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The number of motes.
    pub motes: u32,
    /// The known bound B on the number of motes.
    pub bound: u32,
    /// The number K of counter values, if the user chose it.
    pub states: Option<u32>,
    /// Whether neighbours can move at the same moment.
    pub concurrent: bool,
    /// How many old copies of a state a link can hold, cached or in flight. 0 under a daemon.
    pub stale_copies: u32,
    /// Whether rules fire on copies of the neighbours' states, which are read in steps of their own.
    pub read_write: bool,
    /// Whether the checker is to try every state of the domain, which must then be small.
    pub exhaustive: bool,
}

impl Setting {
    /// B, for rules that hold distances in 0 to B.
    pub(super) fn distance_bound(&self) -> Result<u32, &'static str> {
        match self.bound {
            0 | u32::MAX => Err("B must be from 1 to 4294967294"),
            bound => Ok(bound),
        }
    }

    /// Names the broken assumption if the network has more motes than `bound`.
    pub(super) fn check_bound(&self, bound: u32, name: &mut dyn FnMut(&'static str)) {
        if bound < self.motes {
            name("B is at least the number of motes");
        }
    }
}

/// The networks that a rule set runs on, from the most general.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Any graph, connected or not.
    Graph,
    /// Any connected graph.
    ConnectedGraph,
    /// A line. A ring is cut between its last mote and its first.
    Chain,
    /// A ring on which a mote reads only its left neighbour.
    OneWayRing,
    /// A ring on which a mote reads both neighbours.
    Ring,
}

/// What a legitimate network does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// No rule is enabled.
    Silence,
    /// There is one token, and every mote gets it again and again.
    Token,
}

/// What a rule set assumes and promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Needs {
    /// The networks that it runs on.
    pub shape: Shape,
    /// What a legitimate network does.
    pub goal: Goal,
    /// Neighbours must never move at the same moment.
    pub central_daemon: bool,
    /// A rule that stays enabled must fire in the end.
    pub fairness: bool,
    /// The rules read ids.
    pub ids: bool,
    /// The rules read [`Place::first`] or [`Place::last`].
    pub leader: bool,
    /// The rules may read [`Setting::motes`] and [`Setting::bound`].
    pub size: bool,
}

impl Needs {
    /// Those of rules that assume nothing more.
    pub const fn new(shape: Shape, goal: Goal) -> Self {
        Self {
            shape,
            goal,
            central_daemon: false,
            fairness: false,
            ids: false,
            leader: false,
            size: true,
        }
    }

    /// Adds that neighbours never move at the same moment.
    pub const fn central_daemon(self) -> Self {
        Self { central_daemon: true, ..self }
    }

    /// Adds that a rule that stays enabled fires in the end.
    pub const fn fairness(self) -> Self {
        Self { fairness: true, ..self }
    }

    /// Adds distinct ids.
    pub const fn ids(self) -> Self {
        Self { ids: true, ..self }
    }

    /// Adds one distinguished mote.
    pub const fn leader(self) -> Self {
        Self { leader: true, ..self }
    }

    /// As an election, the rules are told neither the network's size nor its diameter.
    pub const fn no_size(self) -> Self {
        Self { size: false, ..self }
    }
}

/// Tells one of a mote's rules from its others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Rule {
    /// Keeps the rules of composed layers apart.
    pub layer: u8,
    /// What traces and scripts call it.
    pub name: &'static str,
    /// Set on a rule that exists once for each neighbour.
    pub port: Option<u32>,
}

/// What it means to the observer that a rule is enabled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The mote holds a token and may enter its critical section.
    Token,
    /// A token is passing through, which gives the mote no privilege.
    Transit,
    /// The network is not legitimate.
    Repair,
    /// Nothing.
    Neutral,
}

/// The assignment of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write<S, L> {
    /// A new state for the mote.
    State(S),
    /// New variables for this port.
    Link(u32, L),
}

/// An enabled rule, with what it would write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move<S, L = ()> {
    /// Which rule it is.
    pub rule: Rule,
    /// What it means that the rule is enabled.
    pub role: Role,
    /// What firing it would assign.
    pub write: Write<S, L>,
}

impl<S, L> Move<S, L> {
    /// A move of the rule with this name.
    pub fn new(name: &'static str, role: Role, write: Write<S, L>) -> Self {
        Self { rule: Rule { layer: 0, name, port: None }, role, write }
    }

    /// A move whose guard is the token.
    pub fn token(name: &'static str, state: S) -> Self {
        Self::new(name, Role::Token, Write::State(state))
    }

    /// A move that is never enabled in a legitimate network.
    pub fn repair(name: &'static str, state: S) -> Self {
        Self::new(name, Role::Repair, Write::State(state))
    }

    /// Marks the rule as the one for the neighbour at `port`.
    pub fn at(self, port: u32) -> Self {
        Self { rule: Rule { port: Some(port), ..self.rule }, ..self }
    }
}

/// What the observer counts. Legitimacy is judged on sums, so a step updates it locally.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tally {
    /// Enabled rules whose role is [`Role::Token`] or [`Role::Transit`].
    pub tokens: u64,
    /// Enabled repairs, and motes that are [`Rules::flawed`].
    pub flaws: u64,
}

impl Tally {
    /// Adds one enabled rule.
    #[inline]
    pub fn count(&mut self, role: Role) {
        self.tokens += u64::from(matches!(role, Role::Token | Role::Transit));
        self.flaws += u64::from(role == Role::Repair);
    }
}

impl core::ops::AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.flaws += other.flaws;
    }
}

impl core::ops::SubAssign for Tally {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        self.tokens -= other.tokens;
        self.flaws -= other.flaws;
    }
}
