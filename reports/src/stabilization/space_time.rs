//! A run as a picture: motes across, steps down.

use motenet_emulator::stabilize::{Recording, Row};

use crate::canvas::{Align, Color, Marker, Picture, Point, Stroke, Text, border, text_width};
use crate::groups::Interner;
use crate::text::number;

/// How many rows a [`Recording`] should keep for the picture.
pub const MOST_ROWS: usize = 300;
const MOST_COLUMNS: usize = 300;

const LEFT: f64 = 84.0;
const TOP: f64 = 116.0;
const LABEL: Text = Text::new(11.0).color(Color::GREY);

/// Where the cells are.
struct Grid {
    /// Each column stands for this many motes, and shows the state of the first.
    motes_per_column: usize,
    columns: usize,
    cell: (f64, f64),
    /// Whether there is room to write the states.
    written: bool,
}

impl Grid {
    fn new(rows: &[Row]) -> Self {
        let motes = rows.first().map_or(1, |row| row.states.len());
        let motes_per_column = motes.div_ceil(MOST_COLUMNS);
        let columns = motes.div_ceil(motes_per_column);
        let states = rows.iter().flat_map(|row| &row.states);
        let longest = states.max_by_key(|state| state.len()).map_or("", String::as_str);
        let width = (text_width(longest, 11.0) + 26.0).ceil();
        let written = width * columns as f64 <= 1300.0 && rows.len() <= 100;
        let share = |room: f64, count: usize, most| (room / count as f64).floor().clamp(2.0, most);
        let cell = match written {
            true => (width, 18.0),
            false => (share(900.0, columns, 60.0), share(900.0, rows.len(), 18.0)),
        };
        Self { motes_per_column, columns, cell, written }
    }

    fn corner(&self, column: usize, row: usize) -> (f64, f64) {
        (LEFT + column as f64 * self.cell.0, TOP + row as f64 * self.cell.1)
    }

    fn center(&self, mote: u32, row: usize) -> (f64, f64) {
        let (x, y) = self.corner(mote as usize / self.motes_per_column, row);
        (x + self.cell.0 / 2.0, y + self.cell.1 / 2.0)
    }
}

/// Draws each mote's state at each step, with the tokens, the moves and the faults.
pub fn space_time(title: &str, recording: &Recording) -> Picture {
    let rows = &recording.rows;
    let grid = Grid::new(rows);
    let (right, bottom) = grid.corner(grid.columns, rows.len());
    let width = (right + 24.0).max(560.0).max(text_width(title, 16.0) + 32.0);
    let picture = Picture::new(width as u32, bottom as u32 + 20);
    picture.text((16.0, 22.0), title, Text::new(16.0));
    let mut note = String::from("Equal counters or roots share a colour.");
    if recording.stride > 1 {
        note += &format!(" One step in {} is shown.", number(recording.stride as f64));
    }
    if grid.motes_per_column > 1 {
        note += &format!(" One mote in {} is shown.", grid.motes_per_column);
    }
    picture.text((16.0, 43.0), &note, LABEL);
    legend(&picture, grid.written);
    fill_cells(&picture, &grid, rows);
    for (index, row) in rows.iter().enumerate() {
        mark_row(&picture, &grid, index, row);
    }
    label_axes(&picture, &grid, rows);
    picture
}

fn legend(picture: &Picture, written: bool) {
    let (mut x, y) = (16.0, 64.0);
    let mut entry = |name: &str, draw: &dyn Fn(f64)| {
        draw(x);
        picture.text((x + 16.0, y), name, Text::new(11.0));
        x += text_width(name, 11.0) + 34.0;
    };
    let swatch = |color| move |x| picture.rectangle((x + 2.0, y - 6.0), (x + 10.0, y + 6.0), color);
    entry("legitimate", &swatch(Color::GREEN));
    entry("not legitimate", &swatch(Color::FAINT));
    entry("token", &|x| picture.circle((x + 6.0, y), 3.0, Some(Color::INK), None));
    if written {
        entry("moves next", &|x| outline(picture, (x, y - 5.0), (x + 12.0, y + 5.0)));
    }
    entry("corrupted", &|x| picture.marker((x + 6.0, y), Marker::Diamond, 4.0, Color::RED));
}

fn outline(picture: &Picture, from: Point, to: Point) {
    picture.line(border([from, to]), Stroke::new(Color::INK, 1.2));
}

/// Paints each stretch over which a column keeps its colour as one rectangle.
fn fill_cells(picture: &Picture, grid: &Grid, rows: &[Row]) {
    let mut hues = Interner::default();
    let gap = if grid.cell.0 >= 12.0 { 1.0 } else { 0.0 };
    for column in 0..grid.columns {
        // The last field is the counter of a token ring, or the root of a tree.
        let keys = rows.iter().map(|row| {
            row.states[column * grid.motes_per_column].rsplit('/').next().unwrap_or_default()
        });
        let mut top = 0;
        for stretch in keys.collect::<Vec<_>>().chunk_by(|a, b| a == b) {
            let color = pastel(hues.intern(stretch[0]));
            let (right, bottom) = grid.corner(column + 1, top + stretch.len());
            picture.rectangle(grid.corner(column, top), (right - gap, bottom), color);
            top += stretch.len();
        }
    }
}

/// Light colours, of which any few in a row are far apart.
fn pastel(index: usize) -> Color {
    let angle = 3.9 + index as f64 * 2.399_963;
    let light = [196.0, 211.0, 184.0][index % 3];
    let channel = |third: f64| (light + 44.0 * (angle - third * 2.094_395).cos()) as u8;
    Color::rgb(channel(0.0), channel(1.0), channel(2.0))
}

fn mark_row(picture: &Picture, grid: &Grid, index: usize, row: &Row) {
    let (width, height) = grid.cell;
    let (_, top) = grid.corner(0, index);
    let band = if row.legitimate { Color::GREEN } else { Color::FAINT };
    picture.rectangle((LEFT - 12.0, top), (LEFT - 4.0, top + height), band);
    let shown = |mote: &&u32| (**mote as usize).is_multiple_of(grid.motes_per_column);
    // A few tokens among many motes matter most, wherever they are.
    let few = row.tokens.len() * 4 <= grid.columns;
    let aside = if grid.written { width / 2.0 - 8.0 } else { 0.0 };
    for &mote in row.tokens.iter().filter(|mote| few || shown(mote)) {
        let (x, y) = grid.center(mote, index);
        let radius = (width.min(height) / 2.5).clamp(1.0, 3.0);
        picture.circle((x - aside, y), radius, Some(Color::INK), None);
    }
    let few = row.corrupted.len() <= grid.columns;
    for &mote in row.corrupted.iter().filter(|mote| few || shown(mote)) {
        let (x, y) = grid.center(mote, index + 1);
        picture.marker((x + aside, y), Marker::Diamond, 4.0, Color::RED);
    }
    if grid.written {
        for (state, mote) in row.states.iter().zip(0..) {
            picture.text(grid.center(mote, index), state, Text::new(11.0).align(Align::Center));
        }
        for action in &row.fired {
            let (x, y) = grid.corner(action.mote as usize, index);
            outline(picture, (x + 0.6, y + 0.6), (x + width - 1.6, y + height - 0.6));
        }
    }
}

fn label_axes(picture: &Picture, grid: &Grid, rows: &[Row]) {
    let every = |room: f64, cell: f64| {
        [1, 2, 5, 10, 20, 50].into_iter().find(|&n| n as f64 * cell >= room).unwrap_or(100)
    };
    picture.text((LEFT, TOP - 27.0), "mote", LABEL);
    let unit = if rows.iter().any(|row| row.time.is_some()) { "second" } else { "step" };
    picture.text((LEFT - 18.0, TOP - 10.0), unit, LABEL.align(Align::Right));
    let widest = text_width(&(grid.columns * grid.motes_per_column).to_string(), 11.0);
    for column in (0..grid.columns).step_by(every(widest + 10.0, grid.cell.0)) {
        let mote = (column * grid.motes_per_column) as u32;
        let at = (grid.center(mote, 0).0, TOP - 10.0);
        picture.text(at, &mote.to_string(), LABEL.align(Align::Center));
    }
    for (index, row) in rows.iter().enumerate().step_by(every(18.0, grid.cell.1)) {
        let at = (LEFT - 18.0, grid.center(0, index).1 + 1.0);
        let when = row.time.map_or(row.step as f64, |time| time as f64 / 1e6);
        picture.text(at, &number(when), LABEL.align(Align::Right));
    }
}
