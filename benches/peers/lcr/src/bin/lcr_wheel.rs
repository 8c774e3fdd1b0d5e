//! The limit: a bare timing wheel of append-only buckets, each stably radix-sorted when it comes due.
//! Exact (time, send order) order at 1 ns. Relies on bucket width (2^18 ns) <= min delay and
//! max delay < 64 buckets; both are asserted. Safe Rust but for one prefetch.
use common::*;
const W: u32 = 18;
struct Node {
    id: u32,
    leader: u32,
    last: u64,
}
#[derive(Clone, Copy, Default)]
struct Ev {
    off: u32,
    dst: u32,
    m: u32,
}
struct Wheel {
    b: [Vec<Ev>; 64],
    occ: u64,
    cur: u64,
}
impl Wheel {
    #[inline(always)]
    fn push(&mut self, t: u64, dst: u32, m: u32) {
        let k = t >> W;
        assert!(k.wrapping_sub(self.cur + 1) < 63);
        self.b[k as usize & 63].push(Ev { off: t as u32 & ((1 << W) - 1), dst, m });
        self.occ |= 1 << (k & 63);
    }
}
/// Stable LSD radix sort, P passes of R buckets; result ends in `a`.
#[inline(always)]
fn radix<const P: usize, const R: usize>(a: &mut Vec<Ev>, tmp: &mut Vec<Ev>) {
    let bits = R.trailing_zeros() as usize;
    let mut c = [[0u32; R]; P];
    for e in a.iter() {
        for p in 0..P {
            c[p][(e.off as usize >> (p * bits)) & (R - 1)] += 1
        }
    }
    let mut s = [0; P];
    for r in 0..R {
        for p in 0..P {
            let x = c[p][r];
            c[p][r] = s[p];
            s[p] += x
        }
    }
    tmp.resize(a.len(), Ev::default());
    for p in 0..P {
        let out = &mut tmp[..];
        for e in a.iter() {
            let k = &mut c[p][(e.off as usize >> (p * bits)) & (R - 1)];
            out[*k as usize] = *e;
            *k += 1
        }
        std::mem::swap(a, tmp);
    }
}
fn main() {
    let (ids, exp) = setup();
    let n = ids.len();
    let mut nodes: Vec<Node> = ids.into_iter().map(|id| Node { id, leader: 0, last: 0 }).collect();
    let mut q = Wheel { b: std::array::from_fn(|_| Vec::new()), occ: 0, cur: 0 };
    let (mut rng, mut msgs, mut now) = (Rng(2), 0u64, 0);
    macro_rules! send {
        ($nd:expr, $i:expr, $m:expr) => {{
            $nd.last = $nd.last.max(now + rng.delay());
            q.push($nd.last, if $i + 1 == n { 0 } else { $i as u32 + 1 }, $m);
            msgs += 1;
        }};
    }
    for (i, nd) in nodes.iter_mut().enumerate() {
        send!(nd, i, nd.id)
    }
    let (mut a, mut tmp) = (Vec::<Ev>::new(), Vec::new());
    while q.occ != 0 {
        q.cur += q.occ.rotate_right(q.cur as u32 & 63).trailing_zeros() as u64;
        let s = q.cur as usize & 63;
        q.occ &= !(1 << s);
        a.clear();
        std::mem::swap(&mut a, &mut q.b[s]);
        match a.len() {
            1 => {}
            2..=14 => a.sort_by_key(|e| e.off),
            15..=500 => radix::<3, 64>(&mut a, &mut tmp),
            _ => radix::<2, 512>(&mut a, &mut tmp),
        }
        let base = q.cur << W;
        for (j, e) in a.iter().enumerate() {
            // the batch is known in advance, so the destination node can be prefetched
            #[cfg(target_arch = "x86_64")]
            if let Some(f) = a.get(j + 16) {
                unsafe {
                    std::arch::x86_64::_mm_prefetch::<3>(
                        nodes.as_ptr().wrapping_add(f.dst as usize).cast(),
                    )
                }
            }
            let t = base | e.off as u64;
            assert!(t >= now);
            now = t;
            let i = e.dst as usize;
            let nd = &mut nodes[i];
            if let Some(m) = lcr(nd.id, &mut nd.leader, e.m) {
                send!(nd, i, m)
            }
        }
    }
    report("wheel", n, msgs, exp, nodes.iter().filter(|x| x.leader == n as u32).count(), now)
}
