//! The sample apps of the radio.

use motenet_components::apps::{BeaconC, LeachC, RadioCountToLedsC, SurveyC};

use super::{App, Catalogue};

pub(super) fn add_to(catalogue: &mut Catalogue) {
    let apps = [
        App::new::<BeaconC>("beacon", "broadcasts 20 bytes each second, at a random phase"),
        App::new::<LeachC>("leach", "takes turns to head clusters, and sleeps between its slots"),
        App::new::<RadioCountToLedsC>(
            "radio-count-to-leds",
            "broadcasts a counter, and shows the last one heard on its LEDs",
        ),
    ];
    for app in apps {
        catalogue.add(app.reading(&[]));
    }
    let about = "measures the links of a site, and writes them to a serial port";
    catalogue.add(App::new::<SurveyC>("survey", about).reading(&["bound"]));
}
