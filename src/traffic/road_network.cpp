#include "poise/traffic/road_network.hpp"

#include <cmath>

#include "core/check.hpp"

namespace poise {
namespace {

bool in_range(double value) { return value >= 0 && value <= largest_traffic_value; }

std::string out_of_range(std::string_view name, double value) {
  if (std::isnan(value)) return concat(name, " is missing or not a number; give it a value");
  if (value < 0) return concat(name, " is ", value, "; it cannot be negative");
  return concat(name, " is ", value, "; it can be at most ", largest_traffic_value);
}

}  // namespace

std::optional<std::string> fault(const RoadLink& link) {
  if (link.free_flow_time == infinity) {
    return "free_flow_time is inf; to close a link, leave it out";
  }
  for (const auto& [name, value] : {std::pair("free_flow_time", link.free_flow_time),
                                    {"capacity", std::min(link.capacity, 1.0)},
                                    {"b", link.b},
                                    {"power", link.power},
                                    {"length", link.length},
                                    {"toll", link.toll}}) {
    if (!in_range(value)) return out_of_range(name, value);
  }
  const bool congests = link.free_flow_time > 0 && link.b > 0 && link.power > 0;
  if (congests && link.capacity < 1 / largest_traffic_value) {
    return concat("capacity is ", link.capacity,
                  "; make it positive, set b to 0 for a link that never congests, or leave the "
                  "link out to close it");
  }
  return std::nullopt;
}

std::optional<std::string> fault(const Trips& trips) {
  if (in_range(trips.demand)) return std::nullopt;
  return out_of_range("demand", trips.demand);
}

}  // namespace poise
