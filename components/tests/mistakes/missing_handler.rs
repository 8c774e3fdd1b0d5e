use motenet_components::prelude::*;

#[state]
pub struct Deaf;

#[component(uses(
    boot: Boot,
    timer: Timer, // error: no handler for the event `fired` of `Timer`
))]
impl Deaf {
    #[event(boot)]
    fn booted(&mut self) {
        self.timer().start_one_shot(10);
    }
}

fn main() {}
