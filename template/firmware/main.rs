#![no_std]
#![no_main]

motenet_firmware::main!(CRATE_NAME::app::AppC);
