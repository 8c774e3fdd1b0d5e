//! simulacra's bare kernel (typed events, one closure), not its network or task layer.
use common::*;
use simulacra::{Simulation, Time};
struct Node {
    id: u32,
    leader: u32,
    last: u64,
}
fn main() {
    let (ids, exp) = setup();
    let n = ids.len();
    let mut nodes: Vec<Node> = ids.into_iter().map(|id| Node { id, leader: 0, last: 0 }).collect();
    let (mut sim, mut rng) = (Simulation::<(u32, u32)>::new(), Rng(2));
    let mut send = |s: &mut Simulation<(u32, u32)>, nd: &mut Node, i: usize, m: u32| {
        nd.last = nd.last.max(s.now().as_nanos() + rng.delay());
        s.schedule(Time::from_nanos(nd.last), (if i + 1 == n { 0 } else { i as u32 + 1 }, m));
    };
    for (i, nd) in nodes.iter_mut().enumerate() {
        let id = nd.id;
        send(&mut sim, nd, i, id)
    }
    let st = sim.run(|s, (i, m)| {
        let nd = &mut nodes[i as usize];
        if let Some(m) = lcr(nd.id, &mut nd.leader, m) {
            send(s, nd, i as usize, m)
        }
    });
    report(
        "simulacra",
        n,
        st.events_processed,
        exp,
        nodes.iter().filter(|x| x.leader == n as u32).count(),
        st.final_time.as_nanos(),
    )
}
