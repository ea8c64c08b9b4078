#include "poise/traffic/tntp.hpp"

#include <sstream>

#include "poise/core/errors.hpp"
#include "support.hpp"

namespace poise {
namespace {

RoadNetwork network_in(const std::string& text) {
  std::istringstream stream(text);
  return read_tntp_network(stream, "net");
}

std::vector<Trips> trips_in(const std::string& text) {
  std::istringstream stream(text);
  return read_tntp_trips(stream, "trips");
}

template <class Read>
void expect_refusals(Read read, const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, message] : cases) {
    try {
      read(text);
      ADD_FAILURE() << "accepted: " << text;
    } catch (const ParseError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, message, error.what());
    }
  }
}

TEST(Tntp, ReadsANetworkAsPeopleWriteIt) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text = "\xef\xbb\xbf";
    for (const char* line :
         {"<NUMBER OF ZONES>\t\t2\t\t", "<First Thru Node> 3", "<SCENARIO> a; b",
          "<NUMBER OF LINKS> 3", "<TOLL FACTOR> 0.02 ~ cents", "<ORIGINAL HEADER>~ tail ; head",
          "<END OF METADATA> ~ text", "", "~ caf\xe9", " \t3 \t1\t1.5e+006 2 0.0 0E+00 0 0 0 1 ; ",
          "1 3 10 4 5 0.15 4 60 25 1;"}) {
      text += line + end;
    }
    const RoadNetwork network = network_in(text + "3.0 2146237932 1 1 1 1 1 0 0 road");
    ASSERT_EQ(network.links.size(), 3);
    EXPECT_EQ(network.links[0].capacity, 1.5e6);
    const auto [from, to, time, capacity, b, power, length, toll] = network.links[1];
    EXPECT_EQ((Vector{time, capacity, b, power, length, toll}), (Vector{5, 10, 0.15, 4, 4, 25}));
    EXPECT_EQ(network.links[2].to, 2146237932);
    EXPECT_EQ(network.zones, (std::vector<NodeId>{1, 2}));
    EXPECT_EQ(network.no_through, std::vector<NodeId>{1});
    EXPECT_EQ(network.toll_factor, 0.02);
  }
}

TEST(Tntp, TheHeadingSaysWhereTheTollIs) {
  const std::string start = "~ init_node term_node capacity length free_flow_time b power ";
  for (const auto& [heading, toll] : std::vector<std::pair<std::string, double>>{
           {start + "speed critical_speed lanes", 0},
           {start + "speed link_type", 0},
           {start + "toll link_type ;", 60},
           {start + "speed lanes toll", 2},
           {start + "speed toll type\n~ capacity and power were recalibrated on critical links",
            45},
           {"~ Init node Term node Capacity (vph) Length Free Flow Time B Power Speed limit Toll",
            45},
           {"~Tail, Head, Capacity, Length (ft), Free-flow time, alpha, beta, speed, toll", 45},
           {"~ i j b to\tTerm node\tCapacity\tLength\tTime\tAlpha\tBeta\tSpeed limit\tToll\t;", 45},
           {"~ length and capacity are from the survey, to be checked", 45}}) {
    EXPECT_EQ(network_in(heading + "\n1 2 9 1 1 1 4 60 45 2").links[0].toll, toll) << heading;
  }
}

TEST(Tntp, NothingIsLostAfterATag) {
  const RoadNetwork network =
      network_in("<NAME> a town <NUMBER OF ZONES> 2<FIRST THRU NODE> 2 1 2 9 1 1 1 4");
  EXPECT_EQ(network.zones.size(), 2);
  EXPECT_EQ(network.no_through, std::vector<NodeId>{1});
  EXPECT_EQ(trips_in("<END OF METADATA> Origin 1 3 : 5;\nOrigin 2\n3 : 1;").size(), 2);
}

TEST(Tntp, ReadsTripsWithAnySpacing) {
  const auto trips = trips_in(
      "<TOTAL OD FLOW> 7\n~ note\nOrigin 4\nOrigin\t2\n1:0.0;3 : 2.5 ;\n\t5 :\t1e0, 6 : 3\norigin "
      "1 2 : 0.1");
  ASSERT_EQ(trips.size(), 5);
  EXPECT_EQ(trips[3].origin, 2);
  EXPECT_EQ(trips[3].destination, 6);
  EXPECT_EQ(trips[1].demand, 2.5);
  EXPECT_EQ(trips[4].origin, 1);
}

TEST(Tntp, CountsLinesAcrossBlocks) {
  std::string text = "Origin 1\r\n";
  for (int k = 0; k < 50'000; ++k) text += "2 : 1; \r\n";
  for (int k = 0; k < 50'000; ++k) text += "2 : 1;";
  EXPECT_EQ(trips_in(text).size(), 100'000);
  expect_refusals(trips_in, {{text + "\n3 : x", "trips:50003: expected a number"}});
}

TEST(Tntp, RefusesADamagedNetwork) {
  const std::string good = "1 2 9 1 1 1 4 0 0 1;\n";
  expect_refusals(
      network_in,
      {{"", "net:1: the file has no links"},
       {good + "1\t2\t9\t1\t\t1\t4\t0\t0\t1;", "net:2: a field between two tabs is empty"},
       {good + "1 2 9 1 1 4 0 0 1;", "net:2: the link has 9 fields"},
       {good + "1 2 9 1", "net:2: expected a number for free_flow_time, and found the end"},
       {good + "1 2 -300 1 1 1 4 0 0 1", "net:2: capacity is -300"},
       {good + "1 2 9 1 inf 1 4 0 0 1", "net:2: free_flow_time is inf"},
       {good + "1 2 9 1 1 nan 4 0 0 1", "net:2: b is missing"},
       {"1 2 9 1 1,5 1 4 0 0 1", "found '1,5'; write numbers with a decimal point"},
       {"1.5 2 9 1 1 1 4 0 0 1", "a whole number"},
       {"1 2 9 1 1 1 4 0 0 1; " + good, "more after a semicolon"},
       {"<NUMBER OF LINKS> 9000000000000\n" + good, "net:1: the file declares 9000000000000 links"},
       {"<NUMBER OF ZONES> 9000000000000\n" + good, "net:1: the file declares 9000000000000 zones"},
       {"<TOLL FACTOR> high\n" + good, "net:1: <toll factor> must be"},
       {"~ from to length capacity time b power\n" + good, "net:1: this heading has capacity out"},
       {"~ link_id from to capacity length time b power\n" + good, "out of place"},
       {"1.23457E+11 2 9 1 1 1 4", "every digit"},
       {"Origin 1\n", "give the network first"},
       {std::string("\xff\xfe<\0N\0", 6), "--encoding"}});
}

TEST(Tntp, RefusesDamagedTrips) {
  expect_refusals(trips_in,
                  {{"2 : 5;", "trips:1: expected 'Origin'"},
                   {"Origin 1\n2 : -5;", "trips:2: from 1 to 2, demand is -5"},
                   {"Origin 1\n2 : ; 3 : 4;", "trips:2: expected a number for the demand"},
                   {"Origin 1\n2 : 1,500;", "found '1,500'"},
                   {"<TOLL FACTOR> 1\nOrigin 1\n2 : 5;", "trips:1: <toll factor> is not read"},
                   {"Origin 1\n2 5;", "a colon"},
                   {"<TOTAL OD FLOW> 100\nOrigin 1\n2 : 99;", "declares 100 trips and holds 99"}});
}

}  // namespace
}  // namespace poise
