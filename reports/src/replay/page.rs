//! The page: the recording as JSON, and the player from `web/replay`.

use serde::Serialize;

use super::key_moments::Tone;
use super::recording::Event;
use super::{Clock, Replay};
use crate::network;
use crate::page::page;
use crate::text::{escape_markup, number};

const BODY: &str = include_str!("../../web/replay.html");
const STYLE: &str = include_str!("../../web/replay.css");
/// The parts share one scope, in this order.
const SCRIPT: &str = concat!(
    include_str!("../../web/replay/recording.js"),
    include_str!("../../web/replay/paint.js"),
    include_str!("../../web/replay/labels.js"),
    include_str!("../../web/replay/network.js"),
    include_str!("../../web/replay/diagram.js"),
    include_str!("../../web/replay/legend.js"),
    include_str!("../../web/replay/listing.js"),
    include_str!("../../web/replay/input.js"),
    include_str!("../../web/replay/player.js"),
);

/// What `web/replay/recording.js` reads.
#[derive(Serialize)]
struct Data<'a> {
    steps: bool,
    dozes: bool,
    names: &'a [String],
    places: Vec<[f64; 2]>,
    moves: Vec<[f64; 2]>,
    links: Vec<(u32, u32)>,
    texts: Vec<&'a str>,
    /// The time between moments. Absolute times can be too large for JavaScript's numbers to hold exactly.
    gaps: Vec<u64>,
    events: Vec<u32>,
    keys: &'a [(u32, Tone, String)],
    r#loop: Option<u32>,
    voters: &'a [u32],
    charges: &'a [(u64, Vec<Option<f32>>)],
}

pub(super) fn html(replay: &Replay) -> String {
    let mut heading = format!("<h1>{}</h1>\n", escape_markup(&replay.title));
    if let Some((ok, verdict)) = &replay.verdict {
        let (class, splits) = match replay.keys.splits {
            _ if !ok => ("failed", String::new()),
            0 if replay.keys.was_ever_apart => ("split", String::new()),
            0 => ("ok", String::new()),
            1 => ("split", " The network split once.".to_owned()),
            splits => ("split", format!(" The network split {} times.", number(splits as f64))),
        };
        let verdict = escape_markup(verdict);
        heading += &format!("<p class=\"verdict {class}\">{verdict}{splits}</p>\n");
    }
    if let Some(omissions) = replay.omissions() {
        heading += &format!(
            "<p class=\"verdict warning\">The trace is cut. This page leaves out {omissions}.</p>\n"
        );
    }
    let json = serde_json::to_string(&data(replay)).expect("every field has a JSON form");
    // JSON can spell `<` so that no text ends the script element.
    let json = json.replace('<', "\\u003c");
    let body = format!(
        "<main>\n<header>{heading}</header>\n{BODY}</main>\n\
         <script type=\"application/json\" id=\"recording\">{json}</script>"
    );
    page(&replay.title, STYLE, &body, SCRIPT)
}

fn data<'a>(replay: &'a Replay) -> Data<'a> {
    let Replay { topology, recording, .. } = replay;
    let project = network::layout::projection(topology).unwrap_or(Box::new(|[x, y, _]| [x, -y]));
    let mut events = Vec::new();
    for &Event { moment, kind, mote, detail, text, note, extra } in &recording.events {
        events.extend_from_slice(&[moment, kind as u32, mote, detail, text, note, extra]);
    }
    Data {
        steps: recording.clock == Clock::Steps,
        dozes: replay.is_duty_cycled,
        names: &replay.names,
        places: network::layout(topology),
        moves: recording.places.iter().copied().map(project).collect(),
        links: topology.joined().edges().collect(),
        texts: recording.texts.texts(),
        gaps: recording.times.windows(2).map(|pair| pair[1] - pair[0]).collect(),
        events,
        keys: &replay.keys.list,
        r#loop: replay.loop_start,
        voters: replay.chronicle.as_ref().map_or(&[], |chronicle| &chronicle.voters),
        charges: &replay.charges.readings,
    }
}
