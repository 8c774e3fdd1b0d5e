#![no_std]
#![no_main]

motenet_firmware::main!(motenet_components::apps::SurveyC);
