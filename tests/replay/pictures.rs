//! `run --draw`.

use super::*;

#[test]
fn a_run_is_drawn_as_its_leds_or_under_faults_as_a_timeline() {
    let desk = Desk::new();
    desk.expect(0, "run lcr ring:5 --draw leds.svg");
    assert_says(&desk.read("leds.svg"), "green");
    desk.expect(
        0,
        "run lcr ring:5 --ids ascending --reelect 30s --crash leader@20s --draw timeline.svg",
    );
    for part in ["follows 5", "follows 4", "5 crashes"] {
        assert_says(&desk.read("timeline.svg"), part);
    }
    assert_says(&desk.expect(2, "run lcr ring:5 --draw picture.bmp"), ".svg");
    fs::write(desk.path("net.html"), "1 2\n").unwrap();
    assert_says(&desk.expect(2, "run lcr net.html --html net.html"), "file being read");
}

#[test]
fn the_space_time_diagram_names_each_message() {
    let desk = Desk::new();
    desk.expect(0, "run lcr ring:4 --ids descending --delay 5ms --draw run.svg --view space-time");
    let picture = desk.read("run.svg");
    // Against descending ids, the token of id k travels k links.
    for id in 1..=4 {
        assert_eq!(picture.matches(&format!(">Token({id})<")).count(), id, "{picture}");
    }
    assert_says(&picture, "all 4 motes agree on 4");
}

#[test]
fn the_space_time_diagram_marks_faults_and_stays_small() {
    let desk = Desk::new();
    desk.expect(0, &format!("{HEALING} --draw run.svg --view space-time"));
    for part in ["8 crashes", ">20 s<", "follows 7", "Upkeep is left out"] {
        assert_says(&desk.read("run.svg"), part);
    }
    desk.expect(0, "run lcr ring:200 --ids descending --draw run.svg --view space-time");
    assert_says(&desk.read("run.svg"), "the first 3,000 messages");
    assert!(desk.read("run.svg").len() < 1_000_000);
    desk.expect(0, "run blink line:1 --draw run.png --view space-time");
}
