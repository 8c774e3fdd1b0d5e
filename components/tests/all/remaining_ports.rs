//! Where `.. -> self;` sends calls, and in which order.

use motenet_components::prelude::*;

#[derive(Default)]
struct Host(Vec<String>);

impl LogProvider for Host {
    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        self.0.push(text.to_string());
    }
}

/// Says its number when it boots.
#[state]
struct Caller<const N: u8>;

#[component(uses(start: Boot, out: Log))]
impl<const N: u8> Caller<N> {
    #[event(start)]
    fn booted(&mut self) {
        self.out().line(format_args!("{N}"));
    }
}

fn said<C: Component>(boot: impl FnOnce(&mut Mote<C>, &mut Host)) -> Vec<String> {
    let mut host = Host::default();
    boot(&mut Mote::default(), &mut host);
    host.0
}

configuration! {
    struct CallersC uses(boot: Boot, log: Log) {
        a: Caller<1>,
        b: Caller<2>,
        deaf: Caller<3>,
        mute: Caller<4>,
        c: Caller<5>,
        written: Caller<6>,
    }
    written.start -> self.boot;
    deaf.start, mute.out -> _;
    .. -> self;
}

#[test]
fn written_wires_win_and_come_first() {
    let lines = said::<CallersC>(|mote, host| mote.enter(host).boot().booted());
    assert_eq!(lines, ["6", "1", "2", "5"]);
}

#[signature(uses(start: Boot, out: Log))]
struct Talker;

configuration! {
    struct PairC<const N: u8> is Talker { first: Caller<N>, second: Caller<0> }
    .. -> self;
}

configuration! {
    struct HolderC<T: Is<Talker>> uses(boot: Boot, log: Log) { inner: T, last: Caller<9> }
    .. -> self;
}

#[test]
fn it_nests_and_serves_generic_parts() {
    let lines = said::<HolderC<PairC<7>>>(|mote, host| mote.enter(host).boot().booted());
    assert_eq!(lines, ["7", "0", "9"]);
}

mod namesake {
    use motenet_components::prelude::*;

    /// It is not the platform's.
    #[interface]
    pub trait Log {
        #[command]
        fn note() {}
    }

    #[state]
    pub struct Noter;

    #[component(uses(log: Log))]
    impl Noter {}
}

configuration! {
    struct NamesakeC uses(boot: Boot, log: Log) { noter: namesake::Noter, caller: Caller<1> }
    .. -> self;
}

#[test]
fn an_interface_is_known_by_its_type_and_not_by_its_name() {
    let users: Vec<_> = NamesakeC::DESCRIPTION.wires.iter().map(|wire| wire.user).collect();
    assert_eq!(users, [("caller", "start"), ("caller", "out")]);
}
