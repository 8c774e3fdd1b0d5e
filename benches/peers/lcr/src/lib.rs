//! The ids, delays and check of every LCR peer. `ns3/common.h` has the same in C++.
pub const ANN: u32 = 1 << 31; // announcement flag
pub struct Rng(pub u64);
impl Rng {
    #[inline(always)]
    pub fn next(&mut self) -> u64 {
        // splitmix64
        self.0 = self.0.wrapping_add(0x9E3779B97F4A7C15);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xBF58476D1CE4E5B9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94D049BB133111EB);
        z ^ (z >> 31)
    }
    #[inline(always)]
    pub fn below(&mut self, n: u64) -> u64 {
        ((self.next() >> 32) * n) >> 32
    }
    #[inline(always)]
    pub fn delay(&mut self) -> u64 {
        1_000_000 + self.below(9_000_001)
    }
}
/// argv: worst|random N. Returns ids (1..=n) and the exact expected message count.
pub fn setup() -> (Vec<u32>, u64) {
    let a: Vec<String> = std::env::args().collect();
    let n: usize = a[2].parse().unwrap();
    let mut ids: Vec<u32> = (1..=n as u32).rev().collect();
    match a[1].as_str() {
        "worst" => {}
        "random" => {
            let mut r = Rng(1);
            for i in (1..n).rev() {
                ids.swap(i, r.below(i as u64 + 1) as usize)
            }
        }
        _ => panic!("usage: worst|random N"),
    }
    // each token travels to the next larger id; plus n announcements
    let m = ids.iter().position(|&x| x == n as u32).unwrap();
    let (mut st, mut exp) = (Vec::<(u32, usize)>::new(), 2 * n as u64);
    for k in 1..=n {
        let v = ids[if m + k >= n { m + k - n } else { m + k }];
        while let Some(&(u, j)) = st.last() {
            if u > v {
                break;
            }
            exp += (k - j) as u64;
            st.pop();
        }
        st.push((v, k));
    }
    (ids, exp)
}
/// One LCR step: the message to forward, if any.
#[inline(always)]
pub fn lcr(id: u32, leader: &mut u32, m: u32) -> Option<u32> {
    if m & ANN != 0 {
        *leader = m & !ANN;
        (*leader != id).then_some(m)
    } else if m > id {
        Some(m)
    } else if m == id {
        Some(id | ANN)
    } else {
        None
    }
}
pub fn report(name: &str, n: usize, msgs: u64, exp: u64, agree: usize, end: u64) -> ! {
    let ok = msgs == exp && agree == n;
    println!("{name} n={n} msgs={msgs} end_ns={end} {}", if ok { "OK" } else { "WRONG" });
    std::process::exit(!ok as i32) // No peer is timed while it frees memory.
}
