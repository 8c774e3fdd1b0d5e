use crate::prelude::*;

/// At boot, initializes everything wired to `control`, and then starts it.
#[state]
pub struct Startup;

#[component(uses(boot: Boot, control: StdControl, log: Log))]
impl Startup {
    #[event(boot)]
    fn booted(&mut self) {
        if let Err(error) = self.control().init().and_then(|()| self.control().start()) {
            self.log().line(format_args!("could not start: {error}"));
        }
    }
}
