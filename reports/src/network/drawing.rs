//! A picture of a network.

use std::collections::HashSet;

use motenet_topologies::Topology;

use super::labels::Labels;
use super::layout::{bounds, layout};
use crate::canvas::{Align, Color, Picture, Point, Stroke, Text, text_width};
use crate::groups::{filtered, sorted_by};
use crate::text::{counted, number, shorten};

const MARGIN: f64 = 60.0;
const HEADING_HEIGHT: f64 = 40.0;
const LEGEND_HEIGHT: f64 = 24.0;
const NARROWEST_PAGE: f64 = 480.0;
/// Larger networks are drawn without names.
const MOST_NAMED: usize = 1000;
/// Past this many motes or links, those that fall on the same pixels are drawn once.
const CROWD: usize = 20_000;
/// Past this many links, an even sample of them is drawn.
const MOST_LINKS: usize = 200_000;

/// The colour and meaning of each state of the three LEDs.
const LEDS: [(Color, &str); 8] = [
    (Color::WHITE, "LEDs off"),
    (Color::RED, "red LED"),
    (Color::GREEN, "green LED"),
    (Color::YELLOW, "red and green"),
    (Color::SKY, "blue LED"),
    (Color::PURPLE, "red and blue"),
    (Color::BLUE, "green and blue"),
    (Color::GREY, "all three"),
];

/// The lowest delivery of each grade of link, its colour and its meaning, from the best down.
const GRADES: [(f64, Color, &str); 4] = [
    (0.9, Color::BLUE, "90% or more"),
    (0.5, Color::GREEN, "50 to 90%"),
    (0.1, Color::YELLOW, "10 to 50%"),
    (0.0, Color::RED, "under 10%"),
];
const GRADES_TITLE: &str = "Delivery, the worse way:";

/// A network with its names, arrows on its one-way links, and the quality of links that lose frames.
pub struct Drawing<'a> {
    topology: &'a Topology,
    title: String,
    /// By mote: an index into `LEDS`. It is empty if they are not shown.
    leds: Vec<u8>,
    name: Box<dyn Fn(u32) -> String + 'a>,
}

/// The motes' places in pixels, and the size of the page.
struct Page {
    points: Vec<Point>,
    size: Point,
    radius: f64,
}

impl<'a> Drawing<'a> {
    /// A plain drawing of `topology`.
    pub fn new(topology: &'a Topology) -> Self {
        let name = Box::new(|mote| topology.name(mote).into_owned());
        Self { topology, title: String::new(), leds: Vec::new(), name }
    }

    /// Adds a title.
    pub fn title(self, title: &str) -> Self {
        Self { title: shorten(title, 50), ..self }
    }

    /// Colours each mote by its LEDs: bit 0 is red, bit 1 green and bit 2 blue. The legend lists those that occur.
    pub fn leds(self, leds: impl Fn(u32) -> u8 + 'a) -> Self {
        Self { leds: self.topology.joined().motes().map(|mote| leds(mote) & 7).collect(), ..self }
    }

    /// Calls the motes something other than their names in the topology, such as their ids.
    pub fn names(self, name: impl Fn(u32) -> String + 'a) -> Self {
        Self { name: Box::new(name), ..self }
    }

    /// Lays it out and draws it.
    pub fn draw(&self) -> Picture {
        let page = self.page();
        let picture = Picture::new(page.size.0 as u32, page.size.1 as u32);
        self.draw_links(&picture, &page);
        self.draw_motes(&picture, &page);
        if page.points.len() <= MOST_NAMED {
            self.draw_names(&picture, &page);
        }
        self.draw_heading(&picture);
        self.draw_legend(&picture, &page);
        if self.topology.has_losses() {
            draw_grades(&picture, page.size.1 - self.legend_height() - LEGEND_HEIGHT * 0.75);
        }
        picture
    }

    /// The states of the LEDs that occur.
    fn legend(&self) -> impl Iterator<Item = (Color, &'static str)> {
        (0..8).filter(|state| self.leds.contains(state)).map(|state| LEDS[usize::from(state)])
    }

    fn legend_height(&self) -> f64 {
        if self.leds.is_empty() { 0.0 } else { LEGEND_HEIGHT }
    }

    /// An index into `GRADES`, by the worse of a link's usable directions, if the network has losses.
    fn grade(&self, a: u32, b: u32) -> Option<usize> {
        let topology = Some(self.topology).filter(|topology| topology.has_losses())?;
        let loss = |from, to| topology.reaches(from, to).then(|| topology.link(from, to).loss)?;
        let loss = loss(a, b).unwrap_or(0.0).max(loss(b, a).unwrap_or(0.0));
        GRADES.iter().position(|&(least, ..)| 1.0 - loss + 1e-9 >= least)
    }

    fn page(&self) -> Page {
        let places = layout(self.topology);
        let n = places.len() as f64;
        let (corner, [width, height]) = bounds(places.iter().copied());
        let side = (250.0 + 85.0 * n.sqrt()).min(1400.0);
        let scale = side / width.max(1.2 * height).max(1e-100);
        let legend_width: f64 = self.legend().map(|(_, meaning)| legend_step(meaning)).sum();
        let grades_width = GRADES.iter().map(|grade| legend_step(grade.2)).sum::<f64>()
            + legend_step(GRADES_TITLE);
        let (legend_width, grades_height) = match self.topology.has_losses() {
            true => (legend_width.max(grades_width), LEGEND_HEIGHT),
            false => (legend_width, 0.0),
        };
        let page_width =
            (width * scale + 2.0 * MARGIN).max(NARROWEST_PAGE).max(legend_width + 32.0).ceil();
        let legend_height = self.legend_height() + grades_height;
        let (left, top) = ((page_width - width * scale) / 2.0, HEADING_HEIGHT + MARGIN * 0.75);
        Page {
            points: places
                .iter()
                .map(|[x, y]| (left + (x - corner[0]) * scale, top + (y - corner[1]) * scale))
                .collect(),
            size: (page_width, (top + height * scale + MARGIN * 0.75 + legend_height).ceil()),
            radius: (0.075 * side / n.sqrt()).clamp(1.2, 9.0),
        }
    }

    fn draw_links(&self, picture: &Picture, page: &Page) {
        let graph = self.topology.joined();
        let crowded = graph.edge_count() > CROWD;
        let step = graph.edge_count().div_ceil(MOST_LINKS).max(1);
        let links: Vec<_> = graph.edges().step_by(step).collect();
        let ends_of = |(a, b): (u32, u32)| [page.points[a as usize], page.points[b as usize]];
        // The more of the page the links would cover, the fainter they are.
        let length: f64 = links
            .iter()
            .map(|&it| ends_of(it))
            .map(|[from, to]| (to.0 - from.0).hypot(to.1 - from.1))
            .sum();
        let cover = length / (page.size.0 * page.size.1);
        let stroke = Stroke::new(
            Color::GREY.alpha((0.1 / cover.max(0.01)).clamp(0.14, 0.8)),
            (page.radius / 5.0).clamp(0.5, 1.3),
        );
        let has_arrows = self.topology.one_way_links() > 0 && !crowded;
        let mut drawn = HashSet::new();
        // Good links go on top.
        let quality = |(a, b)| -(self.grade(a, b).unwrap_or(0) as f64);
        for (a, b) in sorted_by(&links, &quality) {
            let colored =
                |color: Color| Stroke { color: color.alpha(stroke.color.alpha.max(0.5)), ..stroke };
            let graded = self.grade(a, b).map(|grade| colored(GRADES[grade].1));
            let one_way = graded.unwrap_or(colored(Color::RED));
            let ends = ends_of((a, b));
            if crowded && (cell(ends[0]) == cell(ends[1]) || !drawn.insert(ends.map(cell))) {
                continue;
            }
            match has_arrows.then(|| (self.topology.reaches(a, b), self.topology.reaches(b, a))) {
                Some((true, false)) => arrow(picture, ends, page.radius, one_way),
                Some((false, true)) => arrow(picture, [ends[1], ends[0]], page.radius, one_way),
                _ => picture.line(ends, graded.unwrap_or(stroke)),
            }
        }
    }

    fn draw_motes(&self, picture: &Picture, page: &Page) {
        let fill =
            |mote: usize| self.leds.get(mote).map_or(Color::SKY, |&lit| LEDS[lit as usize].0);
        // Rare colours go on top, and larger in a large network, so that one leader shows among thousands.
        let mut colors = Vec::new();
        for mote in 0..page.points.len() {
            colors.extend(Some(fill(mote)).filter(|color| !colors.contains(color)));
        }
        let all = Vec::from_iter(0..page.points.len());
        let motes_of = |color| filtered(&all, &|mote| fill(mote) == color);
        for color in sorted_by(&colors, &|color| -(motes_of(color).len() as f64)) {
            let motes = motes_of(color);
            let is_rare = motes.len() <= 3 && page.points.len() > 50;
            let radius = if is_rare { (1.4 * page.radius).max(7.0) } else { page.radius };
            let outline = Stroke::new(Color::INK, radius / 7.0);
            let outline = Some(outline).filter(|_| radius > 2.0 || color == Color::WHITE);
            let mut drawn = HashSet::new();
            for point in motes.iter().map(|&mote| page.points[mote]) {
                if motes.len() <= CROWD || drawn.insert([cell(point); 2]) {
                    picture.circle(point, radius, Some(color), outline);
                }
            }
        }
    }

    /// The best linked motes choose first, and a name with no room is left out.
    fn draw_names(&self, picture: &Picture, page: &Page) {
        let graph = self.topology.joined();
        let size = (page.radius + 4.5).clamp(9.0, 13.0);
        let mut labels = Labels::around(&page.points, page.radius, page.size.0);
        for mote in sorted_by(&Vec::from_iter(graph.motes()), &|mote| -(graph.degree(mote) as f64))
        {
            let name = shorten(&(self.name)(mote), 24);
            let neighbours: Vec<_> =
                graph.neighbours(mote).iter().map(|&other| page.points[other as usize]).collect();
            if let Some(at) = labels.place(page.points[mote as usize], &neighbours, &name, size) {
                picture.text(at, &name, Text::new(size).align(Align::Center));
            }
        }
    }

    fn draw_heading(&self, picture: &Picture) {
        let links = self.topology.joined().edge_count();
        let motes = counted(self.topology.len() as u64, "mote");
        let mut facts = format!("{motes}, {}", counted(links as u64, "link"));
        if self.topology.one_way_links() > 0 {
            facts += &format!(", {} of them one-way", number(self.topology.one_way_links() as f64));
        }
        if links > MOST_LINKS {
            facts += &format!(" (one link in {} is drawn)", links.div_ceil(MOST_LINKS));
        }
        picture.text((16.0, 20.0), &self.title, Text::new(16.0));
        picture.text((16.0, 40.0), &facts, Text::new(12.0).color(Color::GREY));
    }

    fn draw_legend(&self, picture: &Picture, page: &Page) {
        let (mut x, y) = (24.0, page.size.1 - LEGEND_HEIGHT * 0.75);
        for (color, meaning) in self.legend() {
            picture.circle((x, y), 6.0, Some(color), Some(Stroke::new(Color::INK, 0.9)));
            picture.text((x + 11.0, y), meaning, Text::new(12.0));
            x += legend_step(meaning);
        }
    }
}

fn draw_grades(picture: &Picture, y: f64) {
    picture.text((16.0, y), GRADES_TITLE, Text::new(12.0));
    let mut x = legend_step(GRADES_TITLE);
    for (_, color, meaning) in GRADES {
        picture.line([(x - 8.0, y), (x + 8.0, y)], Stroke::new(color, 2.5));
        picture.text((x + 13.0, y), meaning, Text::new(12.0));
        x += legend_step(meaning);
    }
}

fn legend_step(meaning: &str) -> f64 {
    text_width(meaning, 12.0) + 36.0
}

/// The square of 3 by 3 pixels that a point is in.
fn cell((x, y): Point) -> (u16, u16) {
    ((x / 3.0) as u16, (y / 3.0) as u16)
}

/// A line whose head touches the mote it points at.
fn arrow(picture: &Picture, [from, to]: [Point; 2], radius: f64, stroke: Stroke) {
    picture.line([from, to], stroke);
    let length = (to.0 - from.0).hypot(to.1 - from.1);
    if length > 2.0 * radius {
        let (dx, dy, head) =
            ((to.0 - from.0) / length, (to.1 - from.1) / length, radius.max(4.0) * 1.2);
        let back = |along: f64, across: f64| {
            (to.0 - along * dx - across * dy, to.1 - along * dy + across * dx)
        };
        picture.polygon(
            [back(radius, 0.0), back(radius + head, 0.4 * head), back(radius + head, -0.4 * head)],
            stroke.color,
        );
    }
}
