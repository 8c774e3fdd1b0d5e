#![no_std]
#![no_main]

use motenet_components::{apps::LeaderAppC, elections::LcrC, reelection::Reelecting};

motenet_firmware::main!(LeaderAppC<Reelecting<LcrC>>);
