//! The space-time diagram as a picture: a line for each mote, and an arrow for each message.

use super::Replay;
use super::key_moments::Tone;
use super::recording::{ACK, Event, Kind, RETRY, UPKEEP};
use crate::canvas::{
    Align, Area, Color, Dash, Marker, Picture, Point, Stroke, Text, overlap, text_width, widest,
};
use crate::groups::{Interner, sorted_by};
use crate::text::{number, shorten, strings};

const WIDTH: f64 = 1000.0;
const TOP: f64 = 92.0;
const BOTTOM: f64 = 74.0;
const MARGIN: f64 = 20.0;
const LABEL: Text = Text::new(12.0);
/// The picture ends after this many messages. More could not be told apart.
const MOST_MESSAGES: usize = 3000;
const MOST_MESSAGES_NAMED: usize = 80;
const MOST_LEADERS_LISTED: usize = 4;
/// Time in which no message is under way is cut to the length of this many typical flights.
const LONGEST_IDLE: u64 = 2;
/// How much of its way a message gets before it is lost.
const LOST_AT: f64 = 0.7;
/// Red is kept for faults and losses.
const LEADERS: [Color; 5] = [Color::BLUE, Color::ORANGE, Color::GREEN, Color::PURPLE, Color::SKY];
const DELIVERED: Stroke = Stroke::new(Color::INK, 0.9);

/// A message on one link.
struct Flight<'a> {
    send: &'a Event,
    arrival: &'a Event,
}

impl Flight<'_> {
    /// Its meaning in the legend, and its stroke.
    fn look(&self) -> (&'static str, Stroke) {
        match (self.arrival.kind, self.send.extra) {
            (Kind::Lose, _) => ("lost", Stroke { color: Color::RED, ..DELIVERED }),
            (_, flags) if flags & ACK != 0 => {
                ("ack", Stroke::new(Color::GREY, 0.6).dash(Dash::Dotted))
            }
            (_, flags) if flags & RETRY != 0 => ("retry", DELIVERED.dash(Dash::Dashed)),
            _ => ("message", DELIVERED),
        }
    }
}

/// The picture, and where moments and motes go on it.
struct Sheet<'a> {
    replay: &'a Replay<'a>,
    picture: Picture,
    /// By moment, as far as the picture goes.
    xs: Vec<f64>,
    left: f64,
    row: f64,
    /// The boxes of the texts so far.
    taken: Vec<Area>,
}

pub(super) fn draw(replay: &Replay) -> Picture {
    let (mut flights, mut notes) = flights(replay);
    let times = &replay.recording.times;
    let mut last = times.len() - 1;
    if flights.len() > MOST_MESSAGES {
        flights.truncate(MOST_MESSAGES);
        last = flights[MOST_MESSAGES - 1].arrival.moment as usize;
        notes.push(format!("It ends after the first {} messages.", number(MOST_MESSAGES as f64)));
    }
    let (places, cuts) = compress(replay, &flights, last);
    if !cuts.is_empty() {
        notes.push("Idle time is cut short where the axis is broken.".to_owned());
    }

    let names = strings(replay.names.iter().map(|name| shorten(name, 24)));
    let widest = widest(&names, LABEL.size);
    let (left, row) = (MARGIN + widest + 12.0, (600.0 / names.len() as f64).min(48.0));
    let scale = (WIDTH - 2.0 * MARGIN - left) / places[last].max(1.0);
    let mut sheet = Sheet {
        replay,
        picture: Picture::new(WIDTH as u32, (TOP + row * names.len() as f64 + BOTTOM) as u32),
        xs: places.iter().map(|place| left + place * scale).collect(),
        left,
        row,
        taken: Vec::new(),
    };
    sheet.picture.text((MARGIN, 20.0), &shorten(&replay.title, 100), Text::new(17.0));
    sheet.picture.text((MARGIN, 42.0), &notes.join(" "), LABEL.color(Color::GREY));
    for (name, mote) in names.iter().zip(0..).step_by((14.0 / row).ceil() as usize) {
        sheet.picture.text((left - 8.0, sheet.y(mote)), name, LABEL.align(Align::Right));
    }
    sheet.draw_axis(&cuts);
    sheet.draw_key_moments();
    let mut legend = sheet.draw_motes();
    for flight in &flights {
        sheet.draw_flight(flight);
        let (meaning, stroke) = flight.look();
        legend.extend(legend.iter().all(|key| key.0 != meaning).then(|| (meaning.into(), stroke)));
    }
    if flights.len() <= MOST_MESSAGES_NAMED {
        let texts = replay.recording.texts.texts();
        let named = flights.iter().filter(|flight| flight.send.extra & ACK == 0);
        named.for_each(|flight| sheet.name_flight(flight, texts[flight.send.text as usize]));
    }
    sheet.draw_legend(&legend);
    sheet.picture
}

/// The messages to draw, in order of arrival, and a note if some are left out.
fn flights<'a>(replay: &'a Replay) -> (Vec<Flight<'a>>, Vec<String>) {
    let events = &replay.recording.events;
    let (mut upkeep, mut others) = (Vec::new(), Vec::new());
    for (index, arrival) in events.iter().enumerate() {
        if matches!(arrival.kind, Kind::Receive | Kind::Lose) && arrival.extra > 0 {
            let send = &events[index - arrival.extra as usize];
            let flights = if send.extra & UPKEEP == 0 { &mut others } else { &mut upkeep };
            flights.push(Flight { send, arrival });
        }
    }
    match (upkeep.is_empty(), others.is_empty()) {
        (false, false) => (others, vec!["Upkeep is left out.".to_owned()]),
        (false, true) => (upkeep, Vec::new()),
        (true, _) => (others, Vec::new()),
    }
}

/// A place along the axis for each moment up to `last`, and the idle stretches that are cut, by their moments.
fn compress(replay: &Replay, flights: &[Flight], last: usize) -> (Vec<f64>, Vec<[usize; 2]>) {
    let times = &replay.recording.times[..=last];
    let mut busy: Vec<_> =
        flights.iter().map(|it| [it.send.moment as usize, it.arrival.moment as usize]).collect();
    let mut lengths: Vec<_> = busy.iter().map(|&[from, to]| times[to] - times[from]).collect();
    lengths.sort_unstable();
    let longest =
        lengths.get(lengths.len() / 2).map_or(u64::MAX, |&length| length.max(1) * LONGEST_IDLE);

    replay.keys.list.iter().for_each(|key| busy.push([last.min(key.0 as usize); 2]));
    busy.push([last; 2]);
    let (mut places, mut cuts) = (vec![0.0], Vec::new());
    for [from, to] in sorted_by(&busy, &|span| span[0] as f64) {
        let reached = places.len() - 1;
        let idle = times[from].saturating_sub(times[reached]);
        let squeeze = (longest as f64 / idle as f64).min(1.0);
        cuts.extend((idle > longest).then_some([reached, from]));
        for moment in reached + 1..=to {
            let gap = (times[moment] - times[moment - 1]) as f64;
            places.push(places[moment - 1] + gap * if moment <= from { squeeze } else { 1.0 });
        }
    }
    (places, cuts)
}

impl Sheet<'_> {
    fn y(&self, mote: u32) -> f64 {
        TOP + (f64::from(mote) + 0.5) * self.row
    }

    fn bottom(&self) -> f64 {
        TOP + self.row * self.replay.names.len() as f64
    }

    /// Writes a text at the first of some points that has room for it, and returns that point.
    fn write(&mut self, text: &str, points: &[Point], style: Text) -> Option<Point> {
        let half = (text_width(text, style.size) / 2.0 + 2.0, style.size * 0.55);
        let (middle, corners) = points.iter().find_map(|&(x, y)| {
            let x = x.min(WIDTH - half.0 - 4.0).max(half.0 + 4.0);
            let area = [(x - half.0, y - half.1), (x + half.0, y + half.1)];
            (!self.taken.iter().any(|other| overlap(other, &area))).then_some(((x, y), area))
        })?;
        self.taken.push(corners);
        self.picture.rectangle(corners[0], corners[1], Color::WHITE.alpha(0.85));
        self.picture.text(middle, text, style.align(Align::Center));
        Some(middle)
    }

    fn draw_axis(&mut self, cuts: &[[usize; 2]]) {
        let (y, last) = (self.bottom() + 8.0, self.xs.len() - 1);
        let pen = Stroke::new(Color::GREY, 1.0);
        self.picture.line([(self.left, y), (WIDTH - MARGIN, y)], pen);
        for &[from, to] in cuts {
            let x = (self.xs[from] + self.xs[to]) / 2.0;
            self.picture.rectangle((x - 1.5, y - 1.0), (x + 1.5, y + 1.0), Color::WHITE);
            for x in [x - 1.5, x + 1.5] {
                self.picture.line([(x - 1.5, y + 4.0), (x + 1.5, y - 4.0)], pen);
            }
        }
        // Times are given where a stretch begins, and then wherever there is room.
        let (mut ticks, recording) = (Vec::<f64>::new(), &self.replay.recording);
        let is_cut = |moment: &usize| {
            let next = cuts.partition_point(|cut| cut[1] <= *moment);
            cuts.get(next).is_some_and(|cut| cut[0] < *moment)
        };
        let rest = (0..last).filter(|moment| !is_cut(moment));
        for moment in cuts.iter().map(|cut| cut[1]).chain([last]).chain(rest) {
            let x = self.xs[moment];
            if ticks.iter().all(|other| (x - other).abs() > 110.0) {
                ticks.push(x);
                self.picture.line([(x, y), (x, y + 5.0)], pen);
                self.write(&recording.clock.read(recording.times[moment]), &[(x, y + 16.0)], LABEL);
            }
        }
    }

    /// Faults are labelled first. A moment whose label does not fit gets no line either.
    fn draw_key_moments(&mut self) {
        let rank = |tone| match tone {
            Tone::Bad => 0.0,
            Tone::Good => 1.0,
            Tone::Plain => 2.0,
        };
        let keys = Vec::from_iter(&self.replay.keys.list);
        for (moment, tone, text) in sorted_by(&keys, &|key| rank(key.1)) {
            let Some(&x) = self.xs.get(*moment as usize) else { continue };
            let color = if *tone == Tone::Bad { Color::RED } else { Color::GREY };
            let lanes = [(x, TOP - 12.0), (x, TOP - 27.0)];
            if let Some((_, y)) = self.write(&shorten(text, 48), &lanes, LABEL.color(color)) {
                let pen = Stroke::new(color, 0.8).dash(Dash::Dashed);
                let top = if y == lanes[0].1 { y + 7.0 } else { TOP - 5.0 };
                self.picture.line([(x, top), (x, self.bottom())], pen);
            }
        }
    }

    /// Draws each mote's line in the colour of its leader, and returns what the colours mean.
    fn draw_motes(&self) -> Vec<(String, Stroke)> {
        let thin = (self.row * 0.3).min(1.0);
        let mut leaders = Interner::default();
        let mut lines = vec![(self.left, None); self.replay.names.len()];
        let finish = |mote: u32, (from, stroke): (f64, Option<Stroke>), to: f64| {
            let ends = [(from, self.y(mote)), (to, self.y(mote))];
            stroke.into_iter().for_each(|stroke| self.picture.line(ends, stroke));
        };
        for event in &self.replay.recording.events {
            let Some(&x) = self.xs.get(event.moment as usize) else { break };
            let stroke = match event.kind {
                Kind::Boot | Kind::Undecided => Some(Stroke::new(Color::GREY.alpha(0.6), thin)),
                Kind::Follows | Kind::Leads => {
                    let color = LEADERS[leaders.intern(&event.detail.to_string()) % LEADERS.len()];
                    let width =
                        if event.kind == Kind::Leads { 6.0 * thin.max(0.4) } else { 2.5 * thin };
                    Some(Stroke::new(color, width))
                }
                Kind::Crash => {
                    self.picture.marker((x, self.y(event.mote)), Marker::Cross, 5.0, Color::RED);
                    None
                }
                _ => continue,
            };
            let line = &mut lines[event.mote as usize];
            if line.1 != stroke {
                finish(event.mote, std::mem::replace(line, (x, stroke)), x);
            }
        }
        lines.into_iter().zip(0..).for_each(|(line, mote)| finish(mote, line, WIDTH - MARGIN));
        let mut legend = Vec::new();
        for (id, color) in leaders.texts().iter().zip(&LEADERS).take(MOST_LEADERS_LISTED) {
            legend.push((format!("follows {id}"), Stroke::new(*color, 2.5)));
        }
        legend.extend((leaders.len() > 0).then(|| ("leads".into(), Stroke::new(Color::GREY, 6.0))));
        legend
    }

    /// The point that is a `share` of the way along a flight's arrow.
    fn along(&self, Flight { send, arrival }: &Flight, share: f64) -> Point {
        let place = |end: &Event| (self.xs[end.moment as usize], self.y(end.mote));
        let (from, to) = (place(send), place(arrival));
        let reach = if arrival.kind == Kind::Lose { LOST_AT } else { 1.0 };
        (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share * reach)
    }

    fn draw_flight(&self, flight: &Flight) {
        let (stroke, size) = (flight.look().1, (self.row / 3.0).min(6.0));
        let (tail, tip) = (self.along(flight, 0.0), self.along(flight, 1.0));
        let width = stroke.width * (self.row / 12.0).clamp(0.4, 1.0);
        self.picture.line([tail, tip], Stroke { width, ..stroke });
        if flight.arrival.kind == Kind::Lose {
            self.picture.marker(tip, Marker::Cross, 3.0, stroke.color);
        } else if size >= 3.0 && flight.send.extra & ACK == 0 {
            let heading = (tip.1 - tail.1).atan2(tip.0 - tail.0);
            let barb = |turn: f64| {
                (tip.0 - size * (heading + turn).cos(), tip.1 - size * (heading + turn).sin())
            };
            self.picture.polygon([tip, barb(-0.4), barb(0.4)], stroke.color);
        }
    }

    fn name_flight(&mut self, flight: &Flight, text: &str) {
        let points = [0.5, 0.3, 0.7, 0.2].map(|share| self.along(flight, share));
        self.write(&shorten(text, 28), &points, Text::new(10.5).color(flight.look().1.color));
    }

    fn draw_legend(&self, legend: &[(String, Stroke)]) {
        let (mut x, y) = (MARGIN, self.bottom() + 54.0);
        for (meaning, stroke) in legend {
            self.picture.line([(x, y), (x + 24.0, y)], *stroke);
            self.picture.text((x + 30.0, y), meaning, LABEL);
            x += 46.0 + text_width(meaning, LABEL.size);
        }
    }
}
