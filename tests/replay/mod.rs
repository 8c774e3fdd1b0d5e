//! The replay in a browser, and the pictures of one run. What they show is compared with `--trace`.

mod controls;
mod parts;
mod pictures;
mod views;

use std::fs;

use serde_json::{Value, json};

use crate::common::assert_says;
use crate::common::browser::{self, DESKTOP, PHONE, Screen};
use crate::common::desk::Desk;

const HEALING: &str = "run lcr ring:8 --reelect 30s --crash leader@20s+20s --duration 60s";
const ROAMING: &str = "run lease random:20 --mobility waypoint:1..2 --medium sinr --mac lpl --battery 3J \
                       --reelect 20s --duration 300s";

/// What a script can do in the replay. `drawn()` gives each text in the network's last picture, with its box.
const HELPERS: &str = "
    const press = (key, shiftKey = false) => document.activeElement
        .dispatchEvent(new KeyboardEvent('keydown', { key, shiftKey, bubbles: true, cancelable: true }));
    const type = (text) => { $('#mote').focus(); $('#mote').value = text; $('#mote').dispatchEvent(new Event('input')) };
    const texts = (query) => all(query).map((element) => element.textContent);
    const clock = () => $('#clock').value;
    const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
    let written = [];
    const context = $('#network').getContext('2d'), { reset, fillText } = context;
    context.reset = () => { written = []; reset.call(context) };
    context.fillText = (text, x, y) => {
        written.push({ text, x, y, half: context.measureText(text).width / 2 });
        fillText.call(context, text, x, y);
    };
    const redraw = () => $('#colour').dispatchEvent(new Event('change'));
    const drawn = () => (redraw(), written);
    const words = () => drawn().map(({ text }) => text);
    const where = (name) => drawn().find(({ text }) => text === name);
    const pixels = (x, y, size) => {
        const copy = new OffscreenCanvas(size, size).getContext('2d');
        redraw();
        copy.drawImage($('#network'), Math.round(size / 2 - x), Math.round(size / 2 - y));
        return [...copy.getImageData(0, 0, size, size).data];
    };
    const hasRed = (x, y) => pixels(x, y, 6).some((red, at, all) => at % 4 === 0 && red - all[at + 1] > 80);
";

impl Desk {
    /// Writes a run's replay, and returns its trace with single spaces.
    fn record(&self, status: i32, line: &str) -> Vec<String> {
        let printed = self.expect(status, &format!("{line} --trace --html replay.html"));
        printed.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }

    fn browse(&self, body: &str) -> Value {
        self.browse_on(DESKTOP, "", body)
    }

    fn browse_on(&self, screen: Screen, link: &str, body: &str) -> Value {
        let page = format!("replay.html{link}");
        browser::browse(&self.path(""), &page, screen, &format!("{HELPERS}{body}"))
    }
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}
