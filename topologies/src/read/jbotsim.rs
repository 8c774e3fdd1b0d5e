//! JBotSim's plain and XML files. Motes are linked by wires, and by radio within the sender's range.

use super::xml::Document;
use super::{each_line, values, words};
use crate::error::{Error, ErrorKind, Result};
use crate::{Builder, Direction, Disk, LinkProperties, space};

/// JBotSim's own, for a file that gives none.
const DEFAULT_RANGE: f64 = 100.0;

/// Whether a line is how a plain file starts: with its range, or with a mote.
pub(crate) fn opens_plain(line: &str) -> bool {
    match words(line, |_| false)[..] {
        ["cR", range] => values::number(range).is_some(),
        [_, "[x", "=", ..] => true,
        _ => false,
    }
}

pub(crate) fn read_plain(text: &str, builder: &mut Builder) -> Result<&'static str> {
    let (mut range, mut points) = (DEFAULT_RANGE, Vec::new());
    each_line(text, text, &mut |line| {
        match words(line, |c| "[],=".contains(c))[..] {
            ["cR", value] => range = values::bounded(value)?,
            ["sR", _] => {}
            [id, "x", x, "y", y] => points.push(node(id, [x, y, "0"], builder)?),
            [id, "x", x, "y", y, "z", z] => points.push(node(id, [x, y, z], builder)?),
            [from, "<-->", to] => wire(from, to, Direction::TwoWay, builder)?,
            [from, "-->", to] => wire(from, to, Direction::OneWay, builder)?,
            _ => return Err(Error::expected("`ID [x = X, y = Y]`, `A <--> B` or `A --> B`", line)),
        }
        Ok(())
    })?;
    link_by_radio(&points, &vec![range; points.len()], builder)?;
    Ok("JBotSim")
}

pub(crate) fn read_xml(document: &mut Document, builder: &mut Builder) -> Result<&'static str> {
    let (mut is_wireless, mut range) = (true, DEFAULT_RANGE);
    let (mut points, mut ranges) = (Vec::new(), Vec::new());
    while let Some(element) = document.descendant(1)? {
        let [own_range] = element.attributes(["communication-range"])?;
        let own_range = own_range.map_or(Ok(range), |text| values::bounded(&text))?;
        match element.name() {
            "topology" => {
                let [enabled] = element.attributes(["wireless-enabled"])?;
                (is_wireless, range) =
                    (enabled.is_none_or(|flag| values::is_true(&flag)), own_range);
            }
            "node" => {
                let [id, place @ ..] = element.attributes(["id", "x", "y", "z"])?;
                let id = id.unwrap_or_else(|| points.len().to_string().into());
                let place = place.each_ref().map(|axis| axis.as_deref().unwrap_or("0"));
                points.push(node(&id, place, builder)?);
                ranges.push(own_range);
            }
            "link" => {
                let [from, to, directed] =
                    element.attributes(["src", "dst", "directed"])?.map(Option::unwrap_or_default);
                wire(&from, &to, Direction::one_way_if(values::is_true(&directed)), builder)?;
            }
            "generators" => {
                let cause = "JBotSim's <generators> are not run; save the network that they make";
                return Err(Error::of_kind(ErrorKind::Unsupported, cause));
            }
            "graph" => {}
            _ => document.skip()?,
        }
    }
    if is_wireless {
        link_by_radio(&points, &ranges, builder)?;
    }
    Ok("JBotSim XML")
}

fn node(id: &str, [x, y, z]: [&str; 3], builder: &mut Builder) -> Result<[f64; 3]> {
    let point = [values::bounded(x)?, values::bounded(y)?, values::bounded(z)?];
    let mote = builder.new_mote(id)?;
    builder.y_points_down();
    builder.position(mote, point).map(|()| point)
}

fn wire(from: &str, to: &str, direction: Direction, builder: &mut Builder) -> Result<()> {
    let find = |id| builder.listed_mote(id, "the id of a node above");
    builder.link(find(from)?, find(to)?, direction, LinkProperties::default())
}

fn link_by_radio(points: &[[f64; 3]], ranges: &[f64], builder: &mut Builder) -> Result<()> {
    let longest = ranges.iter().copied().fold(0.0, f64::max);
    if longest == 0.0 {
        return Ok(());
    }
    if builder.links.ends.is_empty() && ranges.iter().all(|&range| range == longest) {
        return builder.disk(Disk::with_range(longest));
    }
    for (a, b) in space::pairs_within(points, longest)? {
        let distance = space::distance(points[a as usize], points[b as usize]);
        for (from, to) in [(a, b), (b, a)] {
            if distance <= space::reach(ranges[from as usize]) {
                builder.link(from, to, Direction::OneWay, LinkProperties::default())?;
            }
        }
    }
    Ok(())
}
