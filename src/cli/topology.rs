//! `motenet topology`.

mod fragile;

use std::io::Write;
use std::path::{Path, PathBuf};

use motenet_emulator::output;
use motenet_emulator::scenario::Time;
use motenet_reports::canvas;
use motenet_reports::network::Drawing;
use motenet_reports::text::{counted, number, shorten};
use motenet_topologies::{Format, Graph, LINK_MARGIN, LoadOptions, Mobility, Topology};
use serde_json::json;

use self::fragile::Fragile;
use super::Status;

/// How many motes are named in the description.
const NAMES_SHOWN: usize = 12;

/// Say what a topology holds, draw it or convert it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  motenet topology topologies/campus.toml --draw campus.svg
  motenet topology positions.csv --range 6 --to network.graphml
  motenet topology grid:5x5 --mobility waypoint:1..2 --at 30s --draw later.svg
  motenet topology random:200 --seed 7 --json")]
pub(super) struct Args {
    /// A file (a graph, a table, a Cooja simulation, a trace of links or of movement), or a generator such as ring:64
    topology: String,
    /// Link the motes within this distance of each other, in place of any listed links
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    range: Option<f64>,
    /// Make one-way links two-way
    #[arg(long)]
    undirected: bool,
    /// What a table's columns are, as in from,to,prr or id,lat,lon, with - for one to skip
    #[arg(long, value_name = "NAMES", allow_hyphen_values = true)]
    columns: Option<String>,
    /// Move the motes by a file (Cooja, BonnMotion, ns-2), or at random, in metres a second
    #[arg(long, value_name = "FILE|waypoint:MIN..MAX")]
    mobility: Option<Mobility>,
    /// Take the network at one moment of its trace or movement
    #[arg(long, value_name = "TIME")]
    at: Option<Time>,
    /// The seed of random:N and of random waypoint
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Draw the network to a .svg, .png or .pdf file
    #[arg(long, value_name = "FILE")]
    draw: Option<PathBuf>,
    /// Convert the network to .toml, .graphml, .dot, or .txt for TOSSIM gains
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
    /// Leave out the diameter, which can take minutes on a large network with no outskirts
    #[arg(long)]
    no_diameter: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn execute(args: Args, out: &mut dyn Write) -> anyhow::Result<Status> {
    let format = args.to.as_deref().map(Format::of_path).transpose()?;
    args.draw.as_deref().map(canvas::Format::of).transpose()?;
    let movement_file = match &args.mobility {
        Some(Mobility::File(path)) => Some(path),
        _ => None,
    };
    output::check(
        [&args.topology].into_iter().chain(movement_file),
        args.to.iter().chain(&args.draw),
    )?;
    let options = LoadOptions {
        range: args.range,
        undirected: args.undirected,
        seed: args.seed,
        columns: args.columns,
        mobility: args.mobility,
        radio_makes_links: false,
    };
    let whole = Topology::load(&args.topology, &options)?;
    whole.notes().iter().for_each(|note| eprintln!("note: {note}"));
    let moment = args.at.map(|Time(time)| whole.at(time, args.seed)).transpose()?;
    let topology = moment.as_ref().unwrap_or(&whole);
    let when = args.at.map(|time| format!(" at {time}")).unwrap_or_default();

    if let Some((path, format)) = args.to.as_deref().zip(format) {
        output::save_with(path, |file| topology.write(format, file))?;
        let lost = topology.lost_in(format);
        if !lost.is_empty() {
            let kept = match (topology.trace(), topology.movement()) {
                (Some(_), _) => "; it holds each link's mean, and --at TIME saves one moment",
                (_, Some(_)) => "; it holds the start, and --at TIME saves another moment",
                _ if format == Format::Tossim => "; .toml keeps more",
                _ => "; it holds the loss of each link",
            };
            eprintln!("warning: {} has no place for {}{kept}", path.display(), lost.join(", "));
        }
        eprintln!("wrote {}", path.display());
    }
    if let Some(path) = &args.draw {
        let title = Path::new(&args.topology).file_name().unwrap_or_default().to_string_lossy();
        Drawing::new(topology)
            .title(&format!("{}{when}", shorten(&title, 36)))
            .draw()
            .save(path)?;
        eprintln!("wrote {}", path.display());
    }

    let diameter = || (!args.no_diameter).then(|| topology.joined().diameter());
    if args.json {
        let mut object = as_json(topology, &whole, diameter());
        Fragile::of(topology, &whole).add_to(&mut object);
        writeln!(out, "{object:#}")?;
    } else {
        writeln!(out, "{}{when}: {}", args.topology, topology.format().unwrap_or("generated"))?;
        describe(topology, &whole, out)?;
        // Everything else is on the screen before the one step that may be slow.
        out.flush()?;
        if let Some(hops) = diameter() {
            writeln!(out, "  {:<11} {}", "diameter", counted(hops.into(), "hop"))?;
        }
    }
    Ok(Status::Ok)
}

/// `topology` is `whole`, or one moment of it.
fn as_json(topology: &Topology, whole: &Topology, diameter: Option<u32>) -> serde_json::Value {
    let joined = topology.joined();
    json!({
        "format": topology.format(),
        "nodes": topology.len(),
        "links": joined.edge_count(),
        "one_way_links": topology.one_way_links(),
        "components": joined.components().count,
        "diameter": diameter,
        "two_way_components": topology.two_way().components().count,
        "weak_links": weak_links(topology),
        "max_degree": joined.max_degree(),
        "ring": topology.ring().is_some(),
        "has": held(topology),
        "poor_links": poor_links(topology),
        "trace": whole.trace().map(|trace| json!({
            "measurements": trace.measurements().len(),
            "end_us": trace.end(),
            "channels": trace.channels(),
        })),
        "movement": whole.movement().map(|movement| json!({
            "moving": movement.moving_motes(),
            "end_us": movement.end(),
            "repeats": movement.repeats(),
        })),
        "notes": topology.notes(),
    })
}

fn describe(topology: &Topology, whole: &Topology, out: &mut dyn Write) -> std::io::Result<()> {
    let mut row = |name: &str, value: String| writeln!(out, "  {name:<11} {value}");
    let joined = topology.joined();
    let first: Vec<_> = joined.motes().take(NAMES_SHOWN + 1).collect();
    let names = topology.format().map(|_| format!(" {}", listed(topology, &first)));
    row("motes", format!("{}{}", number(topology.len() as f64), names.unwrap_or_default()))?;
    let within = topology.disk().map(|disk| format!(", within a range of {} m", disk.range));
    row("links", format!("{}{}", number(joined.edge_count() as f64), within.unwrap_or_default()))?;
    match topology.one_way_links() {
        0 => {}
        _ if topology.is_one_way_ring() => row("ring", "one-way".to_owned())?,
        one_way => {
            let advice = "elections use two-way links only, and --undirected makes these two-way";
            row("one-way", format!("{} of them; {advice}", number(one_way as f64)))?;
        }
    }
    if topology.one_way_links() == 0 && topology.ring().is_some() {
        row("ring", "two-way".to_owned())?;
    }
    let weak = weak_links(topology);
    if weak > 0 {
        let why = format!("under {LINK_MARGIN} dB above the noise floor, or losing every frame");
        row("too weak", format!("{} ({why})", counted(weak as u64, "direction")))?;
    }
    if let Some(deliveries) = deliveries(topology) {
        row("delivery", deliveries)?;
    }
    let poor = poor_links(topology);
    if poor > 0 {
        row(
            "poor",
            format!(
                "{} that elections leave out, as better ones connect the same motes",
                counted(poor as u64, "two-way link")
            ),
        )?;
    }
    if let Some(trace) = whole.trace() {
        let channels: Vec<_> = trace.channels().iter().map(u8::to_string).collect();
        let span =
            if trace.end() > 0 { format!(" over {}", Time(trace.end())) } else { String::new() };
        row(
            "trace",
            format!("{}{span}", counted(trace.measurements().len() as u64, "measurement")),
        )?;
        if !channels.is_empty() {
            row(
                "channels",
                format!("{} (the figures here are means over them)", channels.join(", ")),
            )?;
        }
    }
    if let Some(movement) = whole.movement() {
        let span = match movement.end().map(Time) {
            Some(end) if movement.repeats() => format!("starting again every {end}"),
            Some(end) => format!("until {end}"),
            None => "by random waypoint".to_owned(),
        };
        row("moving", format!("{}, {span}", counted(movement.moving_motes() as u64, "mote")))?;
    }
    let held = held(topology);
    if !held.is_empty() {
        row("has", held.join(", "))?;
    }
    let least = joined.motes().map(|mote| joined.degree(mote)).min().unwrap_or(0);
    let mean = number(2.0 * joined.edge_count() as f64 / joined.len() as f64);
    row("neighbours", format!("{least} to {}, mean {mean}", number(joined.max_degree() as f64)))?;
    let (either_way, two_way) =
        (components(joined), topology.one_way_links() > 0 && !topology.is_one_way_ring());
    match two_way.then(|| components(topology.two_way())).filter(|two_way| *two_way != either_way) {
        Some(two_way) => row("components", format!("{either_way}; over two-way links {two_way}"))?,
        None => row("components", either_way)?,
    }
    Fragile::of(topology, whole).rows().into_iter().try_for_each(|(name, value)| row(name, value))
}

/// A mote's name, with anything that a terminal would act on escaped.
fn name(topology: &Topology, mote: u32) -> String {
    let printable =
        |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    shorten(&topology.name(mote), 30).chars().map(printable).collect()
}

/// The names of the first few, in brackets.
fn listed(topology: &Topology, motes: &[u32]) -> String {
    let names: Vec<_> = motes.iter().take(NAMES_SHOWN).map(|&mote| name(topology, mote)).collect();
    format!("({}{})", names.join(", "), if motes.len() > NAMES_SHOWN { ", ..." } else { "" })
}

fn components(graph: &Graph) -> String {
    let sizes = graph.components().sizes();
    match sizes.iter().max() {
        Some(&largest) if sizes.len() > 1 => {
            format!(
                "{} (the largest has {})",
                number(sizes.len() as f64),
                counted(largest as u64, "mote")
            )
        }
        _ => sizes.len().to_string(),
    }
}

/// The spread of delivery over the usable directions, if any has a loss.
fn deliveries(topology: &Topology) -> Option<String> {
    let usable = topology.has_losses().then(|| topology.links().filter(|link| link.usable))?;
    let mut shares: Vec<_> = usable.map(|link| 1.0 - link.properties.loss.unwrap_or(0.0)).collect();
    shares.sort_unstable_by(f64::total_cmp);
    let last = shares.len().checked_sub(1)?;
    let [least, median, most] = [0, last / 2, last].map(|rank| number(100.0 * shares[rank]));
    Some(format!("{least}% to {most}%, median {median}%"))
}

fn poor_links(topology: &Topology) -> usize {
    topology.two_way().edge_count() - topology.good_links().edge_count()
}

fn weak_links(topology: &Topology) -> usize {
    if topology.has_gains() || topology.has_losses() {
        topology.links().filter(|link| !link.usable).count()
    } else {
        0
    }
}

fn held(topology: &Topology) -> Vec<&'static str> {
    let any = |has: &dyn Fn(u32) -> bool| topology.two_way().motes().any(has);
    let held = [
        ("names", topology.has_names()),
        ("positions", any(&|mote| topology.coordinates(mote).is_some())),
        ("noise floors", any(&|mote| topology.noise_floor(mote).is_some())),
        ("gains", topology.has_gains()),
        ("losses", topology.has_losses()),
        ("delays", topology.has_delays()),
        ("weights", topology.has_weights()),
        ("a trace", topology.trace().is_some()),
        ("movement", topology.movement().is_some()),
    ];
    held.into_iter().filter_map(|(what, held)| held.then_some(what)).collect()
}
