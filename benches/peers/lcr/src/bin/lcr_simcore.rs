//! simcore, callback mode. The f64 clock counts ns so that sums are exact and FIFO ties hold.
use common::*;
use simcore::{cast, Event, EventHandler, Id, Simulation, SimulationContext};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};
#[derive(Clone, serde::Serialize)]
struct Msg {
    m: u32,
}
thread_local!(static RNG: Cell<u64> = const { Cell::new(2) });
struct Node {
    id: u32,
    leader: u32,
    last: f64,
    next: Id,
    ctx: SimulationContext,
}
impl Node {
    fn send(&mut self, m: u32) {
        let mut r = Rng(RNG.get());
        let d = r.delay();
        RNG.set(r.0);
        let now = self.ctx.time();
        self.last = self.last.max(now + d as f64);
        self.ctx.emit(Msg { m }, self.next, self.last - now);
    }
}
impl EventHandler for Node {
    fn on(&mut self, event: Event) {
        cast!(match event.data {
            Msg { m } => {
                if let Some(m) = lcr(self.id, &mut self.leader, m) {
                    self.send(m)
                }
            }
        })
    }
}
fn main() {
    let (ids, exp) = setup();
    let n = ids.len();
    let mut sim = Simulation::new(1);
    let nodes: Vec<_> = ids
        .into_iter()
        .enumerate()
        .map(|(i, id)| {
            let name = format!("n{i}");
            let nd = Rc::new(RefCell::new(Node {
                id,
                leader: 0,
                last: 0.,
                next: ((i + 1) % n) as Id,
                ctx: sim.create_context(&name),
            }));
            assert_eq!(sim.add_handler(&name, nd.clone()), i as Id);
            nd
        })
        .collect();
    for nd in &nodes {
        let mut nd = nd.borrow_mut();
        let id = nd.id;
        nd.send(id)
    }
    sim.step_until_no_events();
    report(
        "simcore",
        n,
        sim.event_count(),
        exp,
        nodes.iter().filter(|x| x.borrow().leader == n as u32).count(),
        sim.time() as u64,
    )
}
