// The peer of `benches/speed/mobility.rs`: beacons under random waypoint in ns-3, with the same motes, radio and range.
//
// mobility_ns3 MOTES SIDE_METRES SECONDS
#include <ns3/core-module.h>
#include <ns3/lr-wpan-module.h>
#include <ns3/mobility-module.h>
#include <ns3/network-module.h>
#include <ns3/propagation-module.h>
#include <ns3/single-model-spectrum-channel.h>

#include <cstdio>
#include <string>

using namespace ns3;

static long received = 0;

static void count(McpsDataIndicationParams, Ptr<Packet>) { received++; }

static void beacon(Ptr<LrWpanNetDevice> device) {
  McpsDataRequestParams request;
  request.m_dstPanId = 1;
  request.m_dstAddr = Mac16Address("ff:ff");
  device->GetMac()->McpsDataRequest(request, Create<Packet>(20));
  Simulator::Schedule(Seconds(1), &beacon, device);
}

int main(int count_of_arguments, char** arguments) {
  if (count_of_arguments != 4) return 2;
  const std::string across = std::string("ns3::UniformRandomVariable[Max=") + arguments[2] + "]";
  auto square = CreateObjectWithAttributes<RandomRectanglePositionAllocator>(
      "X", StringValue(across), "Y", StringValue(across));

  NodeContainer nodes(std::stoi(arguments[1]));
  MobilityHelper mobility;
  mobility.SetPositionAllocator(square);
  mobility.SetMobilityModel("ns3::RandomWaypointMobilityModel", "PositionAllocator", PointerValue(square),
                            "Speed", StringValue("ns3::UniformRandomVariable[Min=1|Max=2]"),
                            "Pause", StringValue("ns3::ConstantRandomVariable[Constant=0]"));
  mobility.Install(nodes);

  // 55 dB over the first metre and an exponent of 3 make 85 dB at the range of 10 m.
  auto loss = CreateObject<LogDistancePropagationLossModel>();
  loss->SetReference(1, 55);
  auto channel = CreateObjectWithAttributes<SingleModelSpectrumChannel>("MaxLossDb", DoubleValue(85));
  channel->AddPropagationLossModel(loss);

  auto phase = CreateObject<UniformRandomVariable>();
  for (auto node = nodes.Begin(); node != nodes.End(); ++node) {
    auto device = CreateObject<LrWpanNetDevice>();
    device->SetChannel(channel);
    (*node)->AddDevice(device);
    device->GetMac()->SetShortAddress(Mac16Address::Allocate());
    device->GetMac()->SetPanId(1);
    device->GetMac()->SetMcpsDataIndicationCallback(MakeCallback(&count));
    device->GetPhy()->SetMobility((*node)->GetObject<MobilityModel>());
    Simulator::Schedule(Seconds(phase->GetValue()), &beacon, device);
  }
  Simulator::Stop(Seconds(std::stod(arguments[3])));
  Simulator::Run();
  std::printf("{\"frames\": {\"received\": %ld}}\n", received);
}
