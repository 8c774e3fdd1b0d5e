// IEEE 802.15.4 radios in ns-3.
//
// wpan_ns3 beacon K [SECONDS] [SCHEDULER]   each mote of a K x K grid broadcasts once a second
// wpan_ns3 prr [FRAMES]                     the share of frames received, by signal strength
// wpan_ns3 goodput [SECONDS]                1 to 16 senders saturate one receiver
#include <ns3/constant-position-mobility-model.h>
#include <ns3/double.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/node.h>
#include <ns3/packet.h>
#include <ns3/propagation-delay-model.h>
#include <ns3/propagation-loss-model.h>
#include <ns3/random-variable-stream.h>
#include <ns3/simulator.h>
#include <ns3/single-model-spectrum-channel.h>
#include <cmath>
#include <unistd.h>
using namespace ns3;
typedef Ptr<LrWpanNetDevice> Dev;
static std::vector<Dev> D;
static Ptr<SingleModelSpectrumChannel> ch;
static bool saturate;
static struct {
  long req, tx, rx, uniq, ok, caf, noack;
} S;
static std::map<Mac16Address, int> lastDsn;
static Mac16Address addr(int i) {
  uint8_t b[2] = {uint8_t((i + 1) >> 8), uint8_t(i + 1)};
  Mac16Address a;
  a.CopyFrom(b);
  return a;
}
static void tx(int i, int dst) {
  McpsDataRequestParams p;
  p.m_dstPanId = 1;
  p.m_dstAddr = dst < 0 ? Mac16Address("ff:ff") : addr(dst);
  p.m_txOptions = dst < 0 ? TX_OPTION_NONE : TX_OPTION_ACK;
  S.req++;
  D[i]->GetMac()->McpsDataRequest(p, Create<Packet>(20));
}
static void conf(int i, McpsDataConfirmParams p) {
  S.ok += p.m_status == IEEE_802_15_4_SUCCESS;
  S.caf += p.m_status == IEEE_802_15_4_CHANNEL_ACCESS_FAILURE;
  S.noack += p.m_status == IEEE_802_15_4_NO_ACK;
  if (saturate) Simulator::ScheduleNow(&tx, i, 0);
}
static void ind(McpsDataIndicationParams p, Ptr<Packet>) {
  S.rx++;
  if (saturate) {
    int& l = lastDsn[p.m_srcAddr];
    S.uniq += l != p.m_dsn + 1;
    l = p.m_dsn + 1;
  }
}
static unsigned psdu;
static void phytx(Ptr<const Packet> p) {
  if (p->GetSize() > 20) {
    S.tx++;
    psdu = p->GetSize();
  }
}
static void every(int i, Time t, int left) {
  tx(i, -1);
  if (left > 1) Simulator::Schedule(t, &every, i, t, left - 1);
}
static void reset(Ptr<PropagationLossModel> l) {
  D.clear();
  S = {};
  lastDsn.clear();
  ch = CreateObject<SingleModelSpectrumChannel>();
  ch->AddPropagationLossModel(l);
  ch->SetPropagationDelayModel(CreateObject<ConstantSpeedPropagationDelayModel>());
}
static void add(double x, double y) {
  int i = D.size();
  auto n = CreateObject<Node>();
  auto d = CreateObject<LrWpanNetDevice>();
  d->SetChannel(ch);
  n->AddDevice(d);
  d->GetMac()->SetShortAddress(addr(i));
  d->GetMac()->SetPanId(1);
  auto m = CreateObject<ConstantPositionMobilityModel>();
  m->SetPosition({x, y, 0});
  d->GetPhy()->SetMobility(m);
  d->GetMac()->SetMcpsDataConfirmCallback(MakeBoundCallback(&conf, i));
  d->GetMac()->SetMcpsDataIndicationCallback(MakeCallback(&ind));
  d->GetPhy()->TraceConnectWithoutContext("PhyTxBegin", MakeCallback(&phytx));
  D.push_back(d);
}
static Ptr<PropagationLossModel> rss(double p) {
  auto l = CreateObject<FixedRssLossModel>();
  l->SetRss(p);
  return l;
}
int main(int c, char** a) {
  std::string mode = a[1];
  auto u = CreateObject<UniformRandomVariable>();
  if (mode == "beacon") {
    int k = atoi(a[2]), secs = c > 3 ? atoi(a[3]) : 60;
    Simulator::SetScheduler(
        ObjectFactory(std::string("ns3::") + (c > 4 ? a[4] : "PriorityQueue") + "Scheduler"));
    auto l = CreateObject<LogDistancePropagationLossModel>();
    l->SetPathLossExponent(3);
    l->SetReference(1, 60);
    reset(l);  // tx power 0 dBm
    ch->SetAttribute("MaxLossDb", DoubleValue(60 + 30 * log10(3.0) + 0.01));
    for (int i = 0; i < k * k; i++) add(i % k, i / k);
    long links = 0;
    for (int i = 0; i < k * k; i++)
      for (int x = -3; x <= 3; x++)
        for (int y = -3; y <= 3; y++)
          links += (x || y) && x * x + y * y <= 9 && unsigned(i % k + x) < unsigned(k) &&
                   unsigned(i / k + y) < unsigned(k);
    for (int i = 0; i < k * k; i++)
      Simulator::Schedule(Seconds(u->GetValue()), &every, i, Seconds(1), secs);
    Simulator::Run();
    printf(
        "beacon k=%d requested=%ld sent=%ld access_fail=%ld received=%ld possible=%ld psdu=%u "
        "events=%lu\n",
        k, S.req, S.tx, S.caf, S.rx, links * secs, psdu, Simulator::GetEventCount());
  } else if (mode == "prr") {
    int f = c > 2 ? atoi(a[2]) : 5000;
    puts("rx_dbm,noise_dbm,snr_db,psdu_bytes,sent,received,prr");
    for (int p = -114; p <= -100; p++) {
      reset(rss(p));
      add(0, 0);
      add(1, 0);
      Simulator::Schedule(MilliSeconds(1), &every, 1, MilliSeconds(10), f);
      Simulator::Run();
      double nz = 10 * log10(LrWpanSpectrumValueHelper::TotalAvgPower(
                           D[0]->GetPhy()->GetNoisePowerSpectralDensity(), 11)) +
                  30;
      printf("%d,%.3f,%.3f,%u,%ld,%ld,%.4f\n", p, nz, p - nz, psdu, S.tx, S.rx, 1. * S.rx / S.tx);
      Simulator::Destroy();
    }
  } else {
    int secs = c > 2 ? atoi(a[2]) : 60;
    saturate = true;
    puts(
        "senders,sim_s,data_tx,delivered_unique,duplicates,acked,access_fail,no_ack,frames_per_s,"
        "goodput_kbps");
    for (int n : {1, 2, 4, 8, 16}) {
      reset(rss(-60));
      add(0, 0);
      for (int i = 1; i <= n; i++) {
        add(cos(2 * M_PI * i / n), sin(2 * M_PI * i / n));
        Simulator::Schedule(Seconds(u->GetValue(0, 0.005)), &tx, i, 0);
      }
      Simulator::Stop(Seconds(secs));
      Simulator::Run();
      printf("%d,%d,%ld,%ld,%ld,%ld,%ld,%ld,%.1f,%.2f\n", n, secs, S.tx, S.uniq, S.rx - S.uniq,
             S.ok, S.caf, S.noack, 1. * S.uniq / secs, S.uniq * .16 / secs);
      Simulator::Destroy();
    }
  }
  fflush(stdout);
  _exit(0);
}
