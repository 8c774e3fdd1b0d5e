#![no_std]
#![no_main]

use motenet_components::{apps::LeaderAppC, elections::LcrC};

motenet_firmware::main!(LeaderAppC<LcrC>);
