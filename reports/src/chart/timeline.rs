//! Who believed whom: a row for each mote, shaded by the leader that it knew at each time, with the faults marked.

use super::Axis;
use super::frame::{Frame, LABEL_SIZE, Layout};
use crate::canvas::{
    Align, Color, Dash, Look, Picture, PictureError, Stroke, Text, border, text_width,
};
use crate::groups::{Interner, sorted_by};
use crate::text::{number, shorten};

/// Of more motes, the leaders and an even sample are shown.
const MOST_ROWS: usize = 200;
const WIDTH: f64 = 1100.0;
const LEGEND_WIDTH: f64 = 200.0;
const LEGEND_ROW: f64 = 19.0;
const MOST_LEADERS_LISTED: usize = 12;
/// Past this many, faults get a tick but no line or name.
const MOST_FAULTS_NAMED: usize = 12;
const FAULT_LANES: usize = 3;
const LANE: f64 = 15.0;
const FAULT: Stroke = Stroke::new(Color::INK, 1.0).dash(Dash::Dashed);
const DOWN: Color = Color::rgb(70, 70, 70);

/// What a mote makes of the election.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It has crashed, or has not booted.
    Down,
    /// It knows no leader.
    Undecided,
    /// It takes another mote, with this id, for the leader.
    Follows(u32),
    /// It takes itself, with this id, for the leader.
    Leads(u32),
}

/// The beliefs of all motes over a run.
pub struct Timeline {
    names: Vec<String>,
    /// For each mote, its changes and their times in seconds.
    changes: Vec<Vec<(f64, Standing)>>,
    faults: Vec<(f64, String)>,
}

impl Timeline {
    /// Motes start undecided.
    pub fn new(names: Vec<String>) -> Self {
        let changes = vec![vec![(0.0, Standing::Undecided)]; names.len()];
        Self { names, changes, faults: Vec::new() }
    }

    /// Changes must come in order of time.
    pub fn change(&mut self, seconds: f64, mote: usize, standing: Standing) {
        if self.changes[mote].last().is_none_or(|last| last.1 != standing) {
            self.changes[mote].push((seconds, standing));
        }
    }

    /// Marks a fault.
    pub fn fault(&mut self, seconds: f64, text: String) {
        self.faults.push((seconds, text));
    }

    /// Whether any mote ever led.
    pub fn has_leaders(&self) -> bool {
        (0..self.names.len()).any(|mote| self.has_led(mote))
    }

    fn has_led(&self, mote: usize) -> bool {
        self.changes[mote].iter().any(|change| matches!(change.1, Standing::Leads(_)))
    }

    /// The picture, up to `end` seconds.
    pub fn draw(&self, title: &str, end: f64) -> Result<Picture, PictureError> {
        let motes = self.shown();
        let row = (520.0 / motes.len().max(1) as f64).clamp(4.0, 24.0).floor();
        let named = self.faults.len() <= MOST_FAULTS_NAMED;
        let lanes = if named { self.faults.len().min(FAULT_LANES) } else { 1 };
        let rows = motes.len() as f64 + (lanes as f64 * LANE + 4.0) / row;
        let height_of = |index: usize| (motes.len() - index) as f64 - 0.5;
        let mut y = Axis::linear("mote").range(0.0..rows);
        let labelled = motes.iter().enumerate().step_by((LABEL_SIZE / row).ceil() as usize);
        y.ticks = labelled
            .map(|(index, &mote)| (height_of(index), shorten(&self.names[mote], 24)))
            .collect();

        let mut note =
            "Each row is shaded by the leader that the mote knew, and has that leader's id."
                .to_owned();
        if motes.len() < self.names.len() {
            let all = number(self.names.len() as f64);
            note += &format!(" {} of {all} motes are shown.", motes.len());
        }
        let leaders = self.leaders(&motes);
        let legend_height = (leaders.len().min(MOST_LEADERS_LISTED) + 5) as f64 * LEGEND_ROW;
        let layout = Layout {
            width: WIDTH,
            note: &note,
            right_margin: LEGEND_WIDTH,
            horizontal_grid: false,
            ..Layout::panel(title, (rows * row).max(legend_height))
        };
        let x = Axis::linear("time (s)").range(self.span(end));
        let frame = Frame::new(layout, x.fit(&[], false), y.fit(&[], false))?;
        for (index, &mote) in motes.iter().enumerate() {
            draw_row(&frame, &self.changes[mote], height_of(index), &leaders);
        }
        self.draw_faults(&frame, named);
        draw_legend(&frame, &leaders, !self.faults.is_empty());
        Ok(frame.picture)
    }

    /// From a little before anything happens to a little after the end, where the last beliefs need room.
    fn span(&self, end: f64) -> std::ops::Range<f64> {
        let (mut first, mut last) = (end, 0.0f64);
        let mut include = |time: f64| (first, last) = (first.min(time), last.max(time));
        self.faults.iter().for_each(|fault| include(fault.0));
        for changes in &self.changes {
            changes.iter().filter(|it| it.1 != Standing::Undecided).for_each(|it| include(it.0));
        }
        let margin = ((end - first) * 0.08).max(0.001);
        (first - margin).max(0.0)..end.max(last + margin)
    }

    fn shown(&self) -> Vec<usize> {
        let (step, mut leaders) = (self.names.len().div_ceil(MOST_ROWS).max(1), 0);
        let is_shown = |&mote: &usize| {
            let has_led = self.has_led(mote);
            leaders += usize::from(has_led);
            mote % step == 0 || has_led && leaders <= MOST_ROWS / 4
        };
        (0..self.names.len()).filter(is_shown).collect()
    }

    /// The leaders' ids, numbered in the order of their first appearance.
    fn leaders(&self, motes: &[usize]) -> Interner {
        let (mut changes, mut leaders) = (Vec::new(), Interner::default());
        motes.iter().for_each(|&mote| changes.extend_from_slice(&self.changes[mote]));
        for (_, standing) in sorted_by(&changes, &|change| change.0) {
            if let Standing::Follows(id) | Standing::Leads(id) = standing {
                leaders.intern(&id.to_string());
            }
        }
        leaders
    }

    fn draw_faults(&self, frame: &Frame, named: bool) {
        let style = Text::new(12.0);
        let mut drawn = f64::NEG_INFINITY;
        for (index, (time, text)) in self.faults.iter().enumerate() {
            let x = frame.place(*time, 0.0).0;
            if named {
                let y = frame.top + LANE * ((index % FAULT_LANES) as f64 + 0.5);
                frame.picture.line([(x, y - 5.0), (x, frame.bottom)], FAULT);
                let text = shorten(text, 36);
                let fits = x + text_width(&text, style.size) < frame.right;
                let (x, align) =
                    if fits { (x + 4.0, Align::Left) } else { (x - 4.0, Align::Right) };
                frame.picture.text((x, y), &text, style.align(align));
            } else if x >= drawn + 1.0 {
                frame.picture.line([(x, frame.top + 3.0), (x, frame.top + LANE)], FAULT);
                drawn = x;
            }
        }
    }
}

/// A leader's own row has its colour at full strength.
fn color(place: usize, leads: bool) -> Color {
    Look::nth(place % 6).color.alpha(if leads { 1.0 } else { 0.35 })
}

fn draw_row(frame: &Frame, changes: &[(f64, Standing)], height: f64, leaders: &Interner) {
    let [top, middle, bottom] =
        [0.44, 0.0, -0.44].map(|offset| frame.place(0.0, height + offset).1);
    let mut left = frame.left;
    for (index, &(_, standing)) in changes.iter().enumerate() {
        let right = changes.get(index + 1).map_or(frame.right, |next| frame.place(next.0, 0.0).0);
        // A span too brief to see is merged into the next, which bounds the picture's size.
        if right - left < 0.5 {
            continue;
        }
        let corners = border([(left, top), (right, bottom)]);
        match standing {
            Standing::Undecided => {}
            Standing::Down => {
                frame.picture.rectangle((left, middle - 1.0), (right, middle + 1.0), DOWN)
            }
            Standing::Follows(id) | Standing::Leads(id) => {
                let (label, leads) = (id.to_string(), standing == Standing::Leads(id));
                frame.picture.polygon(corners, color(leaders.get(&label).unwrap_or(0), leads));
                if leads {
                    frame.picture.line(corners, Stroke::new(Color::INK, 1.2));
                }
                let size = (bottom - top).min(12.0);
                if size >= 8.0 && text_width(&label, size) + 6.0 < right - left {
                    let ink = if leads { Color::WHITE } else { Color::INK };
                    let style = Text::new(size).color(ink).align(Align::Center);
                    frame.picture.text(((left + right) / 2.0, middle), &label, style);
                }
            }
        }
        left = right;
    }
}

fn draw_legend(frame: &Frame, leaders: &Interner, has_faults: bool) {
    let (picture, left) = (&frame.picture, frame.right + 24.0);
    let mut y = frame.top - LEGEND_ROW / 2.0;
    let mut entry = |meaning: &str| {
        y += LEGEND_ROW;
        picture.text((left + 34.0, y), meaning, Text::new(LABEL_SIZE));
        (y, border([(left, y - 6.0), (left + 26.0, y + 6.0)]))
    };
    for (place, id) in leaders.texts().iter().enumerate().take(MOST_LEADERS_LISTED) {
        picture.polygon(entry(&format!("follows {id}")).1, color(place, false));
    }
    if leaders.len() > MOST_LEADERS_LISTED {
        entry(&format!("and {} more", leaders.len() - MOST_LEADERS_LISTED));
    }
    let (_, key) = entry("leads");
    picture.polygon(key, Color::GREY);
    picture.line(key, Stroke::new(Color::INK, 1.2));
    picture.line(entry("knows no leader").1, Stroke::new(Color::FAINT, 1.0));
    if has_faults {
        let (y, _) = entry("down");
        picture.rectangle((left, y - 1.0), (left + 26.0, y + 1.0), DOWN);
        let (y, _) = entry("fault");
        picture.line([(left + 13.0, y - 8.0), (left + 13.0, y + 8.0)], FAULT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_on_many_motes_makes_a_small_picture_that_has_its_leader() {
        let mut timeline = Timeline::new((0..1000).map(|mote| format!("m{mote}")).collect());
        for step in 0..100_000 {
            timeline.change(f64::from(step), 0, Standing::Follows(step % 2));
            timeline.fault(f64::from(step), "crash".into());
        }
        timeline.change(5.0, 777, Standing::Leads(42));
        let svg = timeline.draw("", 100_000.0).unwrap().svg();
        assert!(svg.contains("201 of 1,000 motes are shown") && svg.contains("follows 42"));
        assert!(svg.lines().count() < 4000);
    }
}
