#pragma once

#include <filesystem>
#include <iosfwd>
#include <string_view>

#include "poise/traffic/road_network.hpp"

namespace poise {

/// Read the two files of the TNTP format. They throw `ParseError` for a damaged file, a bad value,
/// or fewer links or trips than the file's tags declare. `name` is for messages.
///
/// Nodes below <FIRST THRU NODE> cannot be crossed. <TOLL FACTOR> and <DISTANCE FACTOR> are read if
/// they are there.
RoadNetwork read_tntp_network(std::istream& stream, std::string_view name);
RoadNetwork read_tntp_network(const std::filesystem::path& path);

std::vector<Trips> read_tntp_trips(std::istream& stream, std::string_view name);
std::vector<Trips> read_tntp_trips(const std::filesystem::path& path);

/// The longest line, in bytes.
inline constexpr Index longest_tntp_line = Index{1} << 26U;

}  // namespace poise
