//! The k7 traces of 6TiSCH and Mercator: a line of JSON, then a table that measures one direction on each row.

use hashbrown::HashSet;

use super::{Table, columns};
use crate::error::{Error, Result, offset_in};
use crate::limits::MAX_MOTES;
use crate::links::Repeats;
use crate::listing::Listing;
use crate::read::clock::Clock;
use crate::read::{dot, first_line};
use crate::{Builder, Direction, LinkProperties};

/// The name of the format.
pub(crate) const K7: &str = "k7 trace";

#[derive(serde::Deserialize)]
struct Preamble {
    node_count: Option<usize>,
    start_date: Option<String>,
}

/// Whether a whole JSON object on one line is followed by something that is not JSON.
pub(crate) fn is_k7(opening: &str) -> bool {
    let mut lines = opening.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.next().is_some_and(|line| line.starts_with('{') && line.ends_with('}'))
        && lines.next().is_some_and(|line| line.contains("src") && !line.starts_with('{'))
}

pub(crate) fn read_k7(text: &str, builder: &mut Builder) -> Result<&'static str> {
    let first = first_line(dot::skip_comments(text));
    let blame = |error: Error| error.at_part(text, first);
    let preamble: Preamble = serde_json::from_str(first).map_err(|_| {
        blame(Error::expected("k7's JSON header, with node_count and start_date", first))
    })?;
    let table = Table::sniff(text, offset_in(text, first) + first.len());
    let header = table.header().and_then(|(line, header)| Some((line, header.ends()?, header)));
    let Some((line, ends, header)) = header else {
        return Err(blame(Error::new(
            "expected a header such as datetime,src,dst,channel,mean_rssi,pdr next",
        )));
    };
    let rows = table.rows_from(line);

    // Motes that are in no row count too, unless the ids do not run from 0.
    let (count, mut is_numbered) = (preamble.node_count.unwrap_or(0).min(MAX_MOTES + 1), true);
    super::each_under(rows, &header, &mut |cells| {
        let fits =
            |id: &&str| id.is_empty() || super::key(id).parse().is_ok_and(|id: usize| id < count);
        is_numbered &= [ends.0, ends.1].iter().all(|&end| cells.get(end).is_none_or(fits));
        Ok(())
    })?;
    if is_numbered {
        builder.numbered_motes(0, count).map_err(blame)?;
    }
    builder.links.repeats = Repeats::Mean;
    let mut clock = Clock::default();
    preamble.start_date.map(|date| clock.read(&date, None)).transpose().map_err(blame)?;
    columns::read(rows, &header, ends, clock, Some(Direction::OneWay), builder)?;
    if builder.mote_count() < count {
        builder.note(format!(
            "node_count is {count}, and the rows name only {} motes",
            builder.mote_count()
        ));
    }
    add_missed_bursts(builder)?;
    start_with_first_round(&mut builder.links);
    Ok(K7)
}

/// The frames that one mote sent in one turn, and the motes that heard some.
struct Burst {
    from: u32,
    channel: Option<u8>,
    time: Option<u64>,
    heard: HashSet<u32>,
}

fn bursts(links: &Listing) -> Vec<Burst> {
    let mut bursts: Vec<Burst> = Vec::new();
    for (row, &(from, to)) in links.ends.iter().enumerate() {
        let (time, channel) = (links.times.get(row), links.channels.get(row));
        // A late report may come after the next mote's burst has begun.
        let own = bursts.iter_mut().rev().take(2).find(|burst| burst.from == from);
        if !own.is_some_and(|burst| burst.channel == channel && burst.heard.insert(to)) {
            bursts.push(Burst { from, channel, time, heard: HashSet::from([to]) });
        }
    }
    bursts
}

/// On a testbed the motes take turns to send, and some traces have no row for a mote that heard nothing.
fn add_missed_bursts(builder: &mut Builder) -> Result<()> {
    let links = &builder.links;
    if links.properties.losses.values().any(|&loss| loss == 1.0) {
        return Ok(());
    }
    let (bursts, listed) = (bursts(links), links.ends.len());
    if !bursts.is_sorted_by(|a, b| a.time < b.time) {
        return Ok(());
    }
    let mut receivers = vec![Vec::new(); builder.mote_count()];
    let mut known = HashSet::new();
    for &(from, to) in links.ends.iter().filter(|&&ends| known.insert(ends)) {
        receivers[from as usize].push(to);
    }
    let silence = LinkProperties { loss: Some(1.0), ..LinkProperties::default() };
    for Burst { from, channel, time, heard } in bursts {
        for &to in receivers[from as usize].iter().filter(|to| !heard.contains(*to)) {
            builder.link(from, to, Direction::OneWay, silence)?;
            builder.links.stamp(builder.links.ends.len() - 1, time, channel);
        }
    }
    if builder.links.ends.len() > listed {
        builder.note("the trace has no row with pdr 0, so a mote with no row for a burst was taken to hear none of it");
    }
    Ok(())
}

/// The rows before the first that measures a link and channel again all apply from the start, as in the 6TiSCH simulator.
fn start_with_first_round(links: &mut Listing) {
    let mut rows: Vec<_> = (0..links.ends.len()).collect();
    rows.sort_by_key(|&row| links.times.get(row));
    let mut seen = HashSet::new();
    for row in rows {
        if !seen.insert((links.ends[row], links.channels.get(row))) {
            break;
        }
        links.times.set(row, Some(0));
    }
}
