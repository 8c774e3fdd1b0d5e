//! The diagrams on a canvas, one below the other.

use std::f64::consts::{PI, TAU};

use super::diagram::{Diagram, Node, Role};
use super::layers::place;
use crate::canvas::{Align, Color, Picture, Point, Stroke, Text, text_width};

const MARGIN: f64 = 20.0;
const TITLE_HEIGHT: f64 = 34.0;
const NAME: Text = Text::new(11.0).align(Align::Center);
const TYPE: Text = Text::new(14.0).align(Align::Center);
const KEY: &str = "Arrows run from user to provider. Boxes are modules, double boxes configurations, and grey ports lead outside.";
/// Wires take turns with these, by where they lead, so that the eye can follow one over a crossing.
const WIRES: [Color; 5] = [Color::BLUE, Color::RED, Color::GREEN, Color::PURPLE, Color::ORANGE];

pub(super) fn draw(diagrams: &[Diagram]) -> Picture {
    let sizes = |diagram: &Diagram| diagram.nodes.iter().map(size).collect::<Vec<_>>();
    let placed: Vec<_> =
        diagrams.iter().map(|diagram| place(&sizes(diagram), &diagram.edges)).collect();
    let width =
        placed.iter().map(|placed| placed.size.0).fold(text_width(KEY, NAME.size), f64::max);
    let height: f64 = placed.iter().map(|placed| TITLE_HEIGHT + placed.size.1 + MARGIN).sum();
    let picture = Picture::new((width + 2.0 * MARGIN) as u32, (height + 1.5 * MARGIN) as u32);
    let mut top = 0.0;
    for (Diagram { title, nodes, edges }, placed) in diagrams.iter().zip(placed) {
        picture.text((MARGIN, top + MARGIN), title, Text::new(17.0));
        let shifted = move |(x, y): Point| (x + MARGIN, y + top + TITLE_HEIGHT);
        for (&(user, provider), route) in edges.iter().zip(placed.routes) {
            let is_port = |node: usize| matches!(nodes[node].role, Role::Provided | Role::Outer);
            let color = WIRES[if is_port(provider) { provider } else { user } % WIRES.len()];
            let route: Vec<_> = route.into_iter().map(shifted).collect();
            picture.line(curve(&route), Stroke::new(color, 1.2));
            if nodes[provider].role != Role::Provided {
                arrowhead(&picture, &route, color);
            }
        }
        for (node, centre) in nodes.iter().zip(placed.centres) {
            draw_node(&picture, node, shifted(centre));
        }
        top += TITLE_HEIGHT + placed.size.1 + MARGIN;
        picture.line([(MARGIN, top), (MARGIN + width, top)], Stroke::new(Color::FAINT, 1.0));
    }
    picture.text((MARGIN, top + 0.75 * MARGIN), KEY, Text::new(NAME.size).color(Color::GREY));
    picture
}

/// A port's name says nothing new where it is that of its interface.
fn port_label(Node { name, type_name, .. }: &Node) -> String {
    match name.replace('_', "").eq_ignore_ascii_case(type_name) {
        true => type_name.clone(),
        false => format!("{name}: {type_name}"),
    }
}

fn size(node: &Node) -> Point {
    match node.role {
        Role::Module | Role::Configuration => (
            text_width(node.name, NAME.size).max(text_width(&node.type_name, TYPE.size)) + 24.0,
            42.0,
        ),
        Role::Provided => (text_width(&port_label(node), NAME.size) + 8.0, 14.0),
        Role::Outer => (text_width(&port_label(node), NAME.size) + 20.0, 18.0),
    }
}

fn draw_node(picture: &Picture, node: &Node, (x, y): Point) {
    let (width, height) = size(node);
    let frame = |inset: f64| {
        let (right, down) = (width / 2.0 - inset, height / 2.0 - inset);
        let corners = [
            (0.0, -down),
            (right, -down),
            (right, down),
            (-right, down),
            (-right, -down),
            (0.0, -down),
        ];
        let corners = corners.map(|(dx, dy)| (x + dx, y + dy));
        picture.polygon(corners, Color::SKY.alpha(0.1));
        picture.line(corners, Stroke::new(Color::INK, 1.0));
    };
    match node.role {
        Role::Module | Role::Configuration => {
            frame(0.0);
            if node.role == Role::Configuration {
                frame(3.0);
            }
            picture.text((x, y - 8.0), node.name, NAME.color(Color::GREY));
            picture.text((x, y + 7.0), &node.type_name, TYPE);
            return;
        }
        Role::Outer => {
            let rim = (0..32).map(|step| {
                let (sin, cos) = ((f64::from(step) + 0.5) / 32.0 * TAU).sin_cos();
                (x + (cos.signum() * (width - height) + cos * height) / 2.0, y + sin * height / 2.0)
            });
            picture.polygon(Vec::from_iter(rim), Color::FAINT);
        }
        Role::Provided => {}
    }
    picture.text((x, y), &port_label(node), NAME);
}

/// A line that is level at each point of the route.
fn curve(route: &[Point]) -> Vec<Point> {
    let mut points = Vec::new();
    for pair in route.windows(2) {
        let ((left, from), (right, to)) = (pair[0], pair[1]);
        let steps = if from == to { 1 } else { 12 };
        for step in 0..=steps {
            let angle = f64::from(step) / f64::from(steps) * PI;
            let y = from + (to - from) * (1.0 - angle.cos()) / 2.0;
            points.push((left + (right - left) * angle / PI, y));
        }
    }
    points
}

fn arrowhead(picture: &Picture, route: &[Point], color: Color) {
    let (x, y) = route[route.len() - 1];
    let back = x - 7.0 * (x - route[0].0).signum();
    picture.polygon([(x, y), (back, y - 3.0), (back, y + 3.0)], color);
}
