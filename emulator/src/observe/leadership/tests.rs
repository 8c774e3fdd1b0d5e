//! What the observer keeps up to date, against the same worked out from nothing.

use motenet_topologies::Graph;
use rand::Rng;

use super::*;
use crate::Scenario;
use crate::network::Links;
use crate::observe::Shape;
use crate::observe::components::Change;

const MOTES: u32 = 40;
const VOTERS: [u32; 5] = [3, 4, 11, 20, 37];

struct Network {
    layout: Arc<Layout>,
    links: Links,
    is_up: Vec<bool>,
    beliefs: Vec<Option<Belief>>,
}

/// A fault has these links down.
fn is_joined(a: u32, b: u32) -> bool {
    !(a + b).is_multiple_of(11)
}

impl Network {
    fn components(&self) -> Vec<Vec<u32>> {
        let is_up = |mote: u32| self.is_up[mote as usize];
        let works = |&(a, b): &(u32, u32)| is_up(a) && is_up(b) && is_joined(a, b);
        let graph = Graph::from_edges(MOTES as usize, self.links.pairs(&self.layout).filter(works));
        graph.components().members().into_iter().filter(|motes| is_up(motes[0])).collect()
    }

    fn tell(&self, leadership: &mut Leadership, change: Change) {
        leadership.relabel(change, &self.links, |mote| self.is_up[mote as usize], is_joined, 0);
        leadership.reshape(&[], Spent::default());
    }

    fn believe(&mut self, leadership: &mut Leadership, mote: u32, leader: Option<u32>) {
        let belief = leader.map(|it| Belief { leader: self.layout.id(it), is_leader: it == mote });
        self.beliefs[mote as usize] = belief;
        leadership.believe(mote, belief, Spent::default());
    }

    fn compare(&self, leadership: &Leadership) {
        let (mut totals, mut labels) = (Totals::default(), Vec::new());
        for motes in self.components() {
            let label = leadership.label(motes[0]);
            assert!(motes.iter().all(|&mote| leadership.label(mote) == label));
            assert!(!labels.contains(&label));
            labels.push(label);

            let candidates = motes.iter().filter(|&&mote| leadership.candidates.include(mote));
            let best = leadership.winner.among(candidates.map(|&mote| self.layout.id(mote)));
            assert_eq!(leadership.polls[label].promised, best);
            let votes = motes.iter().filter(|mote| VOTERS.contains(mote)).count();
            let owed = best.filter(|_| leadership.voters.is_empty() || votes >= 3);
            let beliefs = || motes.iter().map(|&mote| self.beliefs[mote as usize]);
            let leaders = beliefs().flatten().filter(|belief| belief.is_leader).count();
            totals.live += motes.len() as u32;
            totals.led += if leaders == 1 { motes.len() as u32 } else { 0 };
            totals.troubles.unsettled +=
                u32::from(beliefs().any(|it| it.map(|it| it.leader) != owed));
            totals.troubles.leaderless += u32::from(leaders == 0);
            totals.troubles.contested += u32::from(leaders > 1);
        }
        assert_eq!(leadership.polls.totals(), totals);
        assert_eq!(leadership.components().count(), labels.len());
        let leads = |&mote: &u32| self.beliefs[mote as usize].is_some_and(|it| it.is_leader);
        let mut leaders: Vec<_> = (0..MOTES).filter(leads).map(|it| self.layout.id(it)).collect();
        leaders.sort_unstable();
        assert_eq!(leadership.leaders(), leaders);
    }
}

#[test]
fn components_and_polls_are_those_found_anew_after_every_change() {
    for seed in 0..120 {
        let random = &mut crate::stream(seed, "changes");
        let spec = ["ring:40", "line:40", "grid:5x8", "star:40", "random:40"][seed as usize % 5];
        let mut scenario = Scenario::new("lease", spec).with("seed", seed).unwrap();
        if random.random() {
            scenario.set("candidates", "2,3,5,7,11,13,17,19,23,29,31,37").unwrap();
        }
        let layout = Arc::new(Layout::new(scenario.load_topology().unwrap(), None, seed).unwrap());
        let winner = if random.random() { Winner::Largest } else { Winner::Smallest };
        let voters = if random.random() { VOTERS.to_vec() } else { Vec::new() };
        let electors = (Candidates::new(&scenario, &layout).unwrap(), voters);
        let claims = Claims { winner, ..Claims::on(Shape::Graph) };
        let leadership = &mut Leadership::new(layout.clone(), claims, electors, true);
        let (is_up, beliefs) = (vec![true; MOTES as usize], vec![None; MOTES as usize]);
        let mut network =
            Network { layout: layout.clone(), links: Links::default(), is_up, beliefs };
        network.tell(leadership, Change::Any);

        for _ in 0..300 {
            let mote = random.random_range(0..MOTES);
            match random.random_range(0..4) {
                0 | 1 => {
                    network.is_up[mote as usize] = random.random_bool(0.75);
                    network.beliefs[mote as usize].take_if(|_| !network.is_up[mote as usize]);
                    network.tell(leadership, Change::Mote(mote));
                }
                2 => {
                    let mut changes = Vec::new();
                    for mote in (mote..MOTES).take(random.random_range(1..4)) {
                        let linked = network.links.neighbours(&layout, mote);
                        let mut is_next = |other: u32| {
                            random.random_bool(if linked.contains(&other) { 0.6 } else { 0.025 })
                        };
                        let now = (0..MOTES).filter(|&it| it != mote && is_next(it)).collect();
                        network.links.set_neighbours(&layout, mote, now, &mut changes);
                    }
                    network.tell(leadership, Change::Links(&changes));
                }
                _ => {
                    let components = network.components();
                    let motes = components.iter().find(|motes| motes.contains(&mote));
                    let promised = leadership.polls.get(leadership.label(mote));
                    let rightful = promised.and_then(|poll| layout.with_id(poll.promised?));
                    let rival = Some(mote).filter(|&mote| leadership.candidates.include(mote));
                    let leader = [rightful, rival, None][random.random_range(0..3)];
                    motes
                        .into_iter()
                        .flatten()
                        .for_each(|&it| network.believe(leadership, it, leader));
                }
            }
            network.compare(leadership);
        }
    }
}

/// Motes with such numbers hear each other faintly.
fn is_faint(a: u32, b: u32, rarity: u32) -> bool {
    a != b && (a * b + 3 * (a + b)) % rarity == 1
}

#[test]
fn guests_are_those_found_anew_after_every_change() {
    let mut guests_seen = 0;
    for seed in 0..80 {
        let random = &mut crate::stream(seed, "guests");
        let spec = ["ring:40", "line:40", "grid:5x8", "tree:40"][seed as usize % 4];
        let (scenario, rarity) = (Scenario::new("lease", spec), random.random_range(11..200));
        let layout = Arc::new(Layout::new(scenario.load_topology().unwrap(), None, seed).unwrap());
        let voters = if random.random() { VOTERS.to_vec() } else { Vec::new() };
        let electors = (Candidates::new(&scenario, &layout).unwrap(), voters);
        let claims = Claims { winner: Winner::Any, ..Claims::on(Shape::Graph) };
        let leadership = &mut Leadership::new(layout.clone(), claims, electors, true);
        let (is_up, beliefs) = (vec![true; MOTES as usize], vec![None; MOTES as usize]);
        let mut network = Network { layout, links: Links::default(), is_up, beliefs };
        let bridges = |leadership: &Leadership, motes: &[u32]| -> Vec<_> {
            let pairs = motes.iter().flat_map(|&a| (0..MOTES).map(move |b| (a, b)));
            let components = leadership.true_components();
            pairs.filter(|&(a, b)| is_faint(a, b, rarity) && components.are_apart(a, b)).collect()
        };
        let all: Vec<_> = (0..MOTES).collect();
        network.tell(leadership, Change::Any);
        leadership.reshape(&bridges(leadership, &all), Spent::default());

        for _ in 0..300 {
            let mote = random.random_range(0..MOTES);
            if random.random() {
                network.is_up[mote as usize] = random.random_bool(0.7);
                network.beliefs[mote as usize].take_if(|_| !network.is_up[mote as usize]);
                let (links, is_there) = (&network.links, |it| network.is_up[it as usize]);
                let moved = leadership.relabel(Change::Mote(mote), links, is_there, is_joined, 0);
                let moved = moved.unwrap();
                let found = bridges(leadership, &moved.motes);
                leadership.reshape_around(
                    mote,
                    (moved, &found),
                    links,
                    is_joined,
                    Spent::default(),
                );
            } else {
                let leaders: Vec<_> = leadership.leading.values().copied().chain([mote]).collect();
                let leader = Some(leaders[random.random_range(0..leaders.len())]);
                let own = network.components().into_iter().find(|motes| motes.contains(&mote));
                own.into_iter().flatten().for_each(|it| network.believe(leadership, it, leader));
            }

            let components = network.components();
            let within = components.iter().flat_map(|motes| motes.iter().map(|&it| (motes[0], it)));
            let reach = Graph::from_edges(MOTES as usize, within.chain(bridges(leadership, &all)));
            let groups = reach.components().labels;
            for motes in &components {
                let is_in_reach = |other: u32| groups[other as usize] == groups[motes[0] as usize];
                let is_followed = |(&id, &leader): (&Id, &u32)| {
                    let belief = Some(Belief { leader: id, is_leader: false });
                    is_in_reach(leader)
                        && motes.iter().all(|&it| network.beliefs[it as usize] == belief)
                };
                let poll = &leadership.polls[leadership.label(motes[0])];
                assert_eq!(poll.is_guest, leadership.leading.iter().any(is_followed));
                let votes = leadership.voters.iter().filter(|&&it| is_in_reach(it)).count();
                assert_eq!(poll.may_borrow_votes, votes >= 3);
            }
            let guests = leadership.polls.iter().filter(|poll| poll.is_guest).count();
            assert_eq!(leadership.guests(), guests);
            guests_seen += guests;
        }
    }
    assert!(guests_seen > 10_000, "only {guests_seen} guests were seen");
}
