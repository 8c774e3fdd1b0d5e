//! Castalia's path-loss maps: `tx>rx:dB,rx:dB`, with one sender on a line.

use super::{each_line, values};
use crate::error::{Error, Result};
use crate::links::Repeats;
use crate::{Builder, Direction, LinkProperties};

pub(crate) fn is_row(line: &str) -> bool {
    let is_id = |id: &str| id.trim().parse::<u32>().is_ok();
    let ends = line.split_once(':').and_then(|(ends, _)| ends.split_once('>'));
    ends.is_some_and(|(from, to)| is_id(from) && is_id(to))
}

pub(crate) fn read(text: &str, builder: &mut Builder) -> Result<&'static str> {
    builder.links.repeats = Repeats::Last;
    each_line(text, text, &mut |line| {
        let wrong = |part| Error::expected("a sender's losses, as in 0>1:56,2:40", part);
        let mote = |id: &str, builder: &mut Builder| match id.trim().parse::<u32>() {
            Ok(id) => builder.mote(&id.to_string()),
            Err(_) => Err(Error::expected("a mote's number", id)),
        };
        let data = line.split('#').next().unwrap_or_default();
        let (from, losses) = data.split_once('>').ok_or_else(|| wrong(line))?;
        let from = mote(from, builder)?;
        losses.split(',').filter(|entry| !entry.trim().is_empty()).try_for_each(|entry| {
            let (to, loss) = entry.split_once(':').ok_or_else(|| wrong(entry))?;
            let (to, gain) = (mote(to, builder)?, -values::bounded(loss)?.abs());
            builder.link(from, to, Direction::OneWay, LinkProperties::with_gain(gain))
        })
    })?;
    Ok("Castalia path losses")
}
