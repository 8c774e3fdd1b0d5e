//! ns-2's movement files, as `setdest` writes them. They are Tcl, which is matched line by line and never run.

use std::collections::BTreeMap;

use super::{clock, each_line, values, words};
use crate::Builder;
use crate::error::{Error, Result};
use crate::movement::{Script, Step, Steps};

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<&'static str> {
    let mut motes = BTreeMap::new();
    each_line(text, text, &mut |line| {
        let command = line.split('#').next().unwrap_or_default();
        let words = words(command, |c| "\"{};\\".contains(c));
        let (time, words) = match &words[..] {
            [_, "at", time, words @ ..] => (Some(*time), words),
            words => (None, words),
        };
        let time = || time.map(|time| clock::micros(values::bounded(time)?)).transpose();
        match *words {
            [node, "set", axis @ ("X_" | "Y_" | "Z_"), value] => {
                let (steps, mut place) = (steps_of(node, &mut motes)?, [None; 3]);
                let axis = usize::from(axis.as_bytes()[0] - b'X');
                place[axis] = Some(values::bounded(value)?);
                match (time()?, &mut steps[0].1) {
                    (None, Step::Jump(start)) => start[axis] = place[axis],
                    (time, _) => steps.push((time.unwrap_or(0), Step::Jump(place))),
                }
            }
            [node, "setdest", x, y, speed] => {
                let to = [Some(values::bounded(x)?), Some(values::bounded(y)?), None];
                let step = match values::bounded(speed)? {
                    speed @ 0.0.. => Step::Depart(to, speed),
                    _ => return Err(Error::expected("a speed of 0 or more", speed)),
                };
                steps_of(node, &mut motes)?.push((time()?.unwrap_or(0), step));
            }
            _ if words.iter().any(|word| matches!(*word, "setdest" | "X_" | "Y_" | "Z_")) => {
                let what = "`$node_(0) set X_ 5` or `$ns_ at 1 \"$node_(0) setdest X Y SPEED\"`";
                return Err(Error::expected(what, line));
            }
            // Hop counts that were worked out beforehand.
            [] | ["$god_", ..] | ["set", "god_", ..] => {}
            _ => builder.note("Tcl commands that do not place or move a mote were skipped"),
        }
        Ok(())
    })?;
    for steps in motes.values_mut() {
        if let (_, Step::Jump([None, None, None])) = steps[0] {
            steps.remove(0);
        }
    }
    builder.findings.script = Some(Script::numbered(motes, 0, None));
    Ok("ns-2 movement")
}

/// A mote's steps. The first is a jump to its start, which the commands that have no time fill in.
fn steps_of<'a>(node: &str, motes: &'a mut BTreeMap<u32, Steps>) -> Result<&'a mut Steps> {
    let index = || node.strip_suffix(')')?.split_once('(')?.1.parse().ok();
    let index = index().ok_or_else(|| Error::expected("a mote such as $node_(0)", node))?;
    Ok(motes.entry(index).or_insert_with(|| vec![(0, Step::Jump([None; 3]))]))
}
