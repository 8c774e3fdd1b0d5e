//! Cut motes, the weakest bridge and the best channel, against brute force.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::{load, read};
use motenet_topologies::Topology;

/// Two motes, and the share of frames delivered each way.
type Link = (usize, usize, f64);

fn draw(random: &mut Random, motes: usize, mut share: impl FnMut(&mut Random) -> f64) -> Vec<Link> {
    let density = random.random_range(0.1..0.6);
    let mut pairs: Vec<_> = (0..motes).flat_map(|b| (0..b).map(move |a| (a, b))).collect();
    pairs.retain(|_| random.random_bool(density));
    pairs.shuffle(random);
    pairs.into_iter().map(|(a, b)| (a, b, share(random))).collect()
}

/// The motes keep their numbers, since each is named first on a row of its own.
fn network(motes: usize, header: &str, rows: impl Iterator<Item = String>) -> Topology {
    let empty = ",".repeat(header.matches(',').count());
    let named: String = (0..motes).map(|mote| format!("{mote}{empty}\n")).collect();
    read("a.csv", &format!("{header}\n{named}{}", rows.collect::<String>()))
}

fn with_deliveries(motes: usize, links: &[Link]) -> Topology {
    network(motes, "from,to,prr", links.iter().map(|(a, b, share)| format!("{a},{b},{share}\n")))
}

/// For each pair, the weakest link on the best way between them, by Floyd and Warshall. 0 is no way.
fn widest(motes: usize, links: &[Link], keep: impl Fn(&Link) -> bool) -> Vec<Vec<f64>> {
    let mut best = vec![vec![0.0; motes]; motes];
    (0..motes).for_each(|mote| best[mote][mote] = 1.0);
    for &(a, b, share) in links.iter().filter(|link| keep(link)) {
        (best[a][b], best[b][a]) = (share, share);
    }
    for via in 0..motes {
        for (a, b) in (0..motes).flat_map(|a| (0..motes).map(move |b| (a, b))) {
            best[a][b] = f64::max(best[a][b], f64::min(best[a][via], best[via][b]));
        }
    }
    best
}

/// The motes without which two others lose each other.
fn cut_motes(motes: usize, links: &[Link]) -> Vec<u32> {
    let before = widest(motes, links, |_| true);
    let splits = |&lost: &usize| {
        let after = widest(motes, links, |&(a, b, _)| a != lost && b != lost);
        let others = || (0..motes).filter(move |&mote| mote != lost);
        others().any(|a| others().any(|b| before[a][b] > 0.0 && after[a][b] == 0.0))
    };
    (0..motes).filter(splits).map(|mote| mote as u32).collect()
}

#[test]
fn a_plain_graph_has_the_cuts_that_removal_finds() {
    let random = &mut Random::seed_from_u64(1);
    let mut with_bridges = 0;
    for _ in 0..1000 {
        let motes = random.random_range(1..11);
        let links = draw(random, motes, |_| 1.0);
        let edges = links.iter().map(|&(a, b, _)| (a as u32, b as u32));
        let found = Topology::from_edges(motes, edges).fragility();
        assert_eq!(found.cut_motes, cut_motes(motes, &links), "{links:?}");
        let hanging = |lost: &Link| {
            let after = widest(motes, &links, |link| link != lost);
            let side = |end: usize| after[end].iter().filter(|&&share| share > 0.0).count();
            (after[lost.0][lost.1] == 0.0).then(|| side(lost.0).min(side(lost.1)))
        };
        let most = links.iter().filter_map(hanging).max();
        assert_eq!(found.weakest_bridge.map(|bridge| bridge.hanging.len()), most, "{links:?}");
        with_bridges += usize::from(most.is_some());
    }
    assert!((300..900).contains(&with_bridges));
}

#[test]
fn a_poor_link_is_no_way_round_a_cut_mote() {
    let random = &mut Random::seed_from_u64(2);
    for _ in 0..1000 {
        let motes = random.random_range(2..11);
        let links = draw(random, motes, |random| random.random_range(0.01..1.0));
        let best = widest(motes, &links, |_| true);
        let mut counted = links.clone();
        counted.retain(|&(a, b, share)| share * share >= 0.1 || share == best[a][b]);
        let found = with_deliveries(motes, &links).fragility().cut_motes;
        assert_eq!(found, cut_motes(motes, &counted), "{links:?}");
    }
    let triangle = |share| with_deliveries(3, &[(0, 1, 1.0), (1, 2, 1.0), (0, 2, share)]);
    assert_eq!(triangle(0.01).fragility().cut_motes, [1]);
    assert_eq!(triangle(0.6).fragility().cut_motes, [0; 0]);
}

#[test]
fn no_better_link_leads_to_the_motes_that_hang_on_the_weakest_bridge() {
    let random = &mut Random::seed_from_u64(3);
    for round in 0..2000 {
        let motes = random.random_range(2..11);
        // Every other network has links that are equally good.
        let links = draw(random, motes, |random| match round % 2 {
            0 => random.random_range(0.01..1.0),
            _ => *[0.1, 0.5, 0.9].choose(random).unwrap(),
        });
        let best = widest(motes, &links, |_| true);
        let weakest = best.iter().flatten().copied().filter(|&it| it > 0.0).fold(1.0, f64::min);
        let Some(bridge) = with_deliveries(motes, &links).fragility().weakest_bridge else {
            assert_eq!(links, []);
            continue;
        };
        assert!(bridge.delivery.unwrap().iter().all(|it| (it - weakest).abs() < 1e-9), "{links:?}");
        let hangs = |mote: usize| bridge.hanging.contains(&(mote as u32));
        let [rest, hanging] = bridge.ends.map(|mote| mote as usize);
        let across = links.iter().filter(|&&(a, b, _)| hangs(a) != hangs(b));
        assert_eq!(across.map(|link| link.2).reduce(f64::max), Some(weakest), "{links:?}");
        let component = best[rest].iter().filter(|&&share| share > 0.0).count();
        assert!(hangs(hanging) && !hangs(rest) && 2 * bridge.hanging.len() <= component);
        assert!((0..motes).all(|mote| !hangs(mote) || best[hanging][mote] >= weakest));
    }
}

#[test]
fn gains_rank_by_their_margin_over_the_receivers_noise() {
    let gains = "gain 1 2 -85\ngain 2 1 -80\ngain 2 3 -70\ngain 3 2 -72\n";
    let weakest = |text: &str| read("a.txt", text).fragility().weakest_bridge.unwrap();
    let quiet = weakest(gains);
    assert_eq!((quiet.ends, quiet.gain, quiet.delivery), ([1, 0], Some(-85.0), None));
    assert_eq!(weakest(&format!("{gains}noise 3 -78 0\n")).hanging, [2]);
}

#[test]
fn channels_rank_by_the_best_ways_between_all_pairs() {
    let random = &mut Random::seed_from_u64(4);
    for _ in 0..300 {
        let motes = random.random_range(5..9);
        let channels = [11, 15, 26].map(|channel| {
            let mut links = draw(random, motes, |random| random.random_range(0.01..1.0));
            links.retain(|&(a, b, _)| (a, b) != (0, 1));
            links.push((0, 1, 0.5));
            (channel, links)
        });
        let rows = channels.iter().flat_map(|(channel, links)| {
            links.iter().map(move |(a, b, share)| format!("{a},{b},{share},{channel}\n"))
        });
        let ranked = network(motes, "from,to,prr,channel", rows).channels_best_first();
        let merit = |channel| {
            let best =
                widest(motes, &channels.iter().find(|it| it.0 == channel).unwrap().1, |_| true);
            let pairs = (0..motes).flat_map(|a| &best[a][..a]).filter(|&&share| share > 0.0);
            let count = pairs.clone().count();
            (count, pairs.map(|share| share * share).sum::<f64>() / count as f64)
        };
        assert_eq!(ranked.len(), 3);
        for pair in ranked.windows(2) {
            let (better, worse) = (merit(pair[0]), merit(pair[1]));
            assert!((better.0, better.1 + 0.01) >= worse, "{channels:?}");
        }
    }
    assert_eq!(load("ring:4").channels_best_first(), [0; 0]);
}

#[test]
fn a_line_of_a_million_motes_takes_no_stack() {
    let found = load("line:1000000").fragility();
    assert!(found.cut_motes.iter().copied().eq(1..999_999));
    assert_eq!(found.weakest_bridge.unwrap().hanging.len(), 500_000);
}
