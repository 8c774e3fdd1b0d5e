// The ids, delays and check of `../lcr/src/lib.rs`, so that every LCR peer does the same work.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <unistd.h>
#include <vector>
typedef uint64_t u64;
typedef uint32_t u32;
const u32 ANN = 1u << 31;
struct Rng {
  u64 s;
  u64 next() {
    u64 z = (s += 0x9E3779B97F4A7C15ull);
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
    return z ^ (z >> 31);
  }
  u64 below(u64 n) { return ((next() >> 32) * n) >> 32; }
  u64 delay() { return 1000000 + below(9000001); }
};
inline std::vector<u32> setup(char** a, u64& exp) {
  size_t n = atol(a[2]);
  std::vector<u32> ids(n);
  for (size_t i = 0; i < n; i++) ids[i] = n - i;
  if (std::string(a[1]) == "random") {
    Rng r{1};
    for (size_t i = n - 1; i > 0; i--) std::swap(ids[i], ids[r.below(i + 1)]);
  }
  size_t m = std::find(ids.begin(), ids.end(), n) - ids.begin();
  exp = 2 * n;
  std::vector<std::pair<u32, size_t>> st;
  for (size_t k = 1; k <= n; k++) {
    u32 v = ids[(m + k) % n];
    while (!st.empty() && st.back().first < v) {
      exp += k - st.back().second;
      st.pop_back();
    }
    st.push_back({v, k});
  }
  return ids;
}
inline u32 lcr(u32 id, u32& leader, u32 m) {
  if (m & ANN) {
    leader = m & ~ANN;
    return leader != id ? m : 0;
  }
  return m > id ? m : m == id ? id | ANN : 0;
}
inline void report(std::string name, size_t n, u64 msgs, u64 exp, size_t agree, u64 end) {
  bool ok = msgs == exp && agree == n;
  printf("%s n=%zu msgs=%lu end_ns=%lu %s\n", name.c_str(), n, msgs, end, ok ? "OK" : "WRONG");
  fflush(stdout);
  _exit(!ok);
}
