// LCR on ns-3's scheduler alone, without its network stack.
//
// lcr_ns3 worst|random N [PriorityQueue|Map|Heap|Calendar]
#include "common.h"
#include <ns3/simulator.h>
#include <ns3/object-factory.h>
#include <ns3/nstime.h>
using namespace ns3;
struct N {
  u32 id, leader;
  u64 last;
};
static std::vector<N> v;
static Rng rng{2};
static u64 msgs;
static void rx(u32 i, u32 m);
static void tx(u32 i, u32 m) {
  u64 now = Simulator::Now().GetTimeStep();
  N& d = v[i];
  d.last = std::max(d.last, now + rng.delay());
  msgs++;
  Simulator::Schedule(TimeStep(d.last - now), &rx, u32(i + 1 == v.size() ? 0 : i + 1), m);
}
static void rx(u32 i, u32 m) {
  if ((m = lcr(v[i].id, v[i].leader, m))) tx(i, m);
}
int main(int c, char** a) {
  u64 exp;
  for (u32 id : setup(a, exp)) v.push_back({id, 0, 0});
  std::string s = c > 3 ? a[3] : "PriorityQueue";
  Simulator::SetScheduler(ObjectFactory("ns3::" + s + "Scheduler"));
  Simulator::ScheduleNow([] {
    for (u32 i = 0; i < v.size(); i++) tx(i, v[i].id);
  });  // inside Run: avoids Time's pre-run bookkeeping
  Simulator::Run();
  size_t g = 0;
  for (auto& d : v) g += d.leader == v.size();
  report("ns3-" + s, v.size(), msgs, exp, g, Simulator::Now().GetNanoSeconds());
}
