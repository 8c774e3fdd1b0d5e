//! What `motenet topology` says is fragile.

use std::borrow::Cow;

use motenet_reports::text::{counted, number};
use motenet_topologies::{Bridge, Fragility, Topology};
use serde_json::{Value, json};

use super::{listed, name};

pub(super) struct Fragile<'a> {
    topology: &'a Topology,
    fragility: Fragility,
    /// The one that was judged, if a trace has channels: that on which radios boot.
    channel: Option<u8>,
    /// The best channel, with the network as it is there.
    best: Option<(u8, Topology)>,
}

impl<'a> Fragile<'a> {
    /// `topology` is `whole`, or one moment of it.
    pub(super) fn of(topology: &'a Topology, whole: &Topology) -> Self {
        let trace = topology.trace().filter(|trace| !trace.channels().is_empty());
        let channel = trace.map(|trace| trace.default_channel());
        let judged = channel.map_or(Cow::Borrowed(topology), |it| Cow::Owned(whole.on_channel(it)));
        let best = whole.channels_best_first().first().map(|&it| (it, whole.on_channel(it)));
        Self { topology, fragility: judged.fragility(), channel, best }
    }

    /// Adds its keys to an object.
    pub(super) fn add_to(&self, object: &mut Value) {
        let own_ids = self.topology.own_ids();
        let id = |&mote: &u32| match &own_ids {
            Some(ids) => json!(ids[mote as usize]),
            None if self.topology.format().is_none() => json!(mote + 1),
            None => json!(self.topology.key(mote)),
        };
        let ids = |motes: &[u32]| motes.iter().map(id).collect::<Value>();
        let bridge = |bridge: &Bridge| {
            json!({
                "ends": ids(&bridge.ends),
                "delivery": worse_delivery(bridge),
                "gain": bridge.gain,
                "channel": self.channel,
                "hanging": bridge.hanging.len(),
                "motes": ids(&bridge.hanging),
            })
        };
        object["cut_motes"] = ids(&self.fragility.cut_motes);
        object["weakest_bridge"] = self.fragility.weakest_bridge.as_ref().map(bridge).into();
        object["best_channel"] = self.best.as_ref().map(|best| best.0).into();
    }

    /// Names and values for the description.
    pub(super) fn rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = Vec::new();
        let Fragility { cut_motes, weakest_bridge } = &self.fragility;
        if !cut_motes.is_empty() {
            let (count, names) = (number(cut_motes.len() as f64), listed(self.topology, cut_motes));
            let on = self.on_channel();
            rows.push(("cut motes", format!("{count} whose loss splits the network{on} {names}")));
        }
        rows.extend(weakest_bridge.iter().map(|bridge| ("weakest", self.in_words(bridge))));
        if let Some((channel, network)) = &self.best {
            let weakest = network.fragility().weakest_bridge.and_then(|bridge| {
                Some(format!(", where {} on a link that {}", hang(&bridge, ""), quality(&bridge)?))
            });
            rows.push(("best", format!("channel {channel}{}", weakest.unwrap_or_default())));
        }
        rows
    }

    fn on_channel(&self) -> String {
        self.channel.map(|channel| format!(" on channel {channel}")).unwrap_or_default()
    }

    fn in_words(&self, bridge: &Bridge) -> String {
        let Bridge { ends: [a, b], hanging, .. } = bridge;
        let mut words = format!(
            "{} on the link between {} and {}",
            hang(bridge, &format!(" {}", listed(self.topology, hanging))),
            name(self.topology, *a),
            name(self.topology, *b),
        );
        let Some([there, back]) = bridge.delivery else {
            words.extend(quality(bridge).map(|it| format!(", which {it}{}", self.on_channel())));
            return words;
        };
        let best = self.best.as_ref().filter(|best| self.channel.is_some_and(|it| it != best.0));
        let delivers = |(from, to, share): (u32, u32, f64)| {
            let elsewhere = best.map(|(channel, network)| {
                format!(" and {} on channel {channel}", percent(network.delivery(from, to)))
            });
            format!("{}{}{}", percent(share), self.on_channel(), elsewhere.unwrap_or_default())
        };
        let mut ways = [(*a, *b, there), (*b, *a, back)];
        ways.sort_by(|one, other| one.2.total_cmp(&other.2));
        let (sender, [worse, better]) = (name(self.topology, ways[0].0), ways.map(delivers));
        match worse == better {
            true => format!("{words}, which delivers {worse}"),
            false => {
                format!("{words}, which delivers {worse} from {sender}; the other way, {better}")
            }
        }
    }
}

/// As in `2 motes (a, b) hang`.
fn hang(bridge: &Bridge, names: &str) -> String {
    let verb = if bridge.hanging.len() == 1 { "hangs" } else { "hang" };
    format!("{}{names} {verb}", counted(bridge.hanging.len() as u64, "mote"))
}

fn worse_delivery(bridge: &Bridge) -> Option<f64> {
    // Rounded, so that a loss of 0.9 is a delivery of 0.1 and not 0.09999999999999998.
    bridge.delivery.map(|[there, back]| (there.min(back) * 1e12).round() / 1e12)
}

fn quality(bridge: &Bridge) -> Option<String> {
    let delivery = worse_delivery(bridge).map(|share| format!("delivers {}", percent(share)));
    delivery.or_else(|| bridge.gain.map(|gain| format!("has a gain of {gain:.1} dB")))
}

fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    format!("{}%", number(if percent < 1.0 { percent } else { percent.round() }))
}
