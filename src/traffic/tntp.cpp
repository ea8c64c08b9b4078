#include "poise/traffic/tntp.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <istream>
#include <memory>

#include "traffic/tntp_lines.hpp"

namespace poise {
namespace {

constexpr Index usual_fields = 10;

struct LinkRow {
  RoadLink link;
  Index fields;
};

// The fields are: from, to, capacity, length, free-flow time, B, power, and then usually speed,
// toll and type.
LinkRow read_link(const TntpLines& lines, std::string_view text, Index toll_field) {
  const Index semicolon = std::min(text.find(';'), text.size());
  if (text.find_first_not_of("; \t", semicolon) != std::string_view::npos) {
    lines.fail(
        "found more after a semicolon; put each link on a line of its own, with spaces or "
        "tabs between its fields");
  }
  std::string_view rest = text.substr(0, semicolon);
  LinkRow row{{}, 7};
  RoadLink& link = row.link;
  link.from = lines.take_node(rest, "the link's first node");
  link.to = lines.take_node(rest, "the link's second node");
  link.capacity = lines.take_number(rest, "capacity");
  link.length = lines.take_number(rest, "length");
  link.free_flow_time = lines.take_number(rest, "free_flow_time");
  link.b = lines.take_number(rest, "b");
  link.power = lines.take_number(rest, "power");
  while (!rest.empty()) {
    if (++row.fields == toll_field) {
      link.toll = lines.take_number(rest, "toll");
    } else {
      rest = without_blanks({std::find_if(rest.begin(), rest.end(), is_blank), rest.end()});
    }
  }
  // A missing field would shift the rest into the wrong columns.
  if (row.fields < usual_fields &&
      text.substr(0, text.find_last_not_of("; \t")).find("\t\t") != std::string_view::npos) {
    lines.fail("a field between two tabs is empty; give it a value");
  }
  return row;
}

void read_links(TntpLines& lines, std::vector<RoadLink>& links) {
  std::optional<std::pair<Index, std::string>> first_fault;
  Index fields = 0;
  Index toll_field = 0;
  while (const auto text = lines.next()) {
    if (without_blanks(text->substr(text->starts_with(';') ? 1 : 0)).empty()) continue;
    if (links.empty()) {
      if (in_lower_case(*text).starts_with("origin")) {
        lines.fail("this looks like the trips; give the network first, and then the trips");
      }
      const auto& [line, heading] = lines.heading();
      if (!heading.misplaced.empty()) {
        lines.fail_at(line, "this heading has ", heading.misplaced,
                      " out of place; put the columns in the order from, to, "
                      "capacity, length, time, b, power, or save the links as a CSV table. If it "
                      "is no heading, delete it");
      }
      toll_field = heading.toll_field;
    }
    const LinkRow row = read_link(lines, *text, toll_field);
    if (links.empty()) fields = row.fields;
    if (row.fields != fields) {
      lines.fail("the link has ", row.fields, " fields, and the first link has ", fields,
                 "; give every link the same fields");
    }
    if (auto found = first_fault ? std::nullopt : fault(row.link)) {
      first_fault = {lines.line(), std::move(*found)};
    }
    links.push_back(row.link);
  }
  // Damage to the file comes first, since it may be what makes a value look wrong.
  if (first_fault) lines.fail_at(first_fault->first, first_fault->second);
  if (links.empty()) lines.fail_at(1, "the file has no links");
}

void apply_tags(const TntpLines& lines, RoadNetwork& network) {
  const auto& links = network.links;
  const auto count = static_cast<double>(links.size());
  if (const auto tag = lines.tag("number of links"); tag && tag->value > count) {
    lines.fail_at(tag->line, "the file declares ", tag->text, " links and holds ", links.size(),
                  "; if it is not cut short, correct <NUMBER OF LINKS>");
  }
  if (const auto tag = lines.tag("number of zones")) {
    if (tag->value > 2 * count + 1000) {
      lines.fail_at(tag->line, "the file declares ", tag->text, " zones and holds only ",
                    links.size(), " links; correct <NUMBER OF ZONES>");
    }
    // A file that numbers its nodes in some other way leaves it to the trips to name the zones.
    const auto zones = static_cast<NodeId>(tag->value);
    const auto at_zone = [&](const RoadLink& link) {
      return std::min(link.from, link.to) <= zones;
    };
    if (std::ranges::any_of(links, at_zone)) {
      for (NodeId zone = 1; zone <= zones; ++zone) network.zones.push_back(zone);
    }
  }
  if (const auto tag = lines.tag("first thru node"); tag && tag->value > 1) {
    auto& closed = network.no_through;
    for (const RoadLink& link : links) {
      if (static_cast<double>(link.from) < tag->value) closed.push_back(link.from);
    }
    std::ranges::sort(closed);
    closed.erase(std::unique(closed.begin(), closed.end()), closed.end());
  }
  if (const auto tag = lines.tag("toll factor")) network.toll_factor = tag->value;
  if (const auto tag = lines.tag("distance factor")) network.distance_factor = tag->value;
}

void check_total(const TntpLines& lines, double total) {
  const auto tag = lines.tag("total od flow");
  if (!tag) return;
  // Totals are rounded, to six digits or to a whole number.
  const bool whole = tag->value == std::trunc(tag->value);
  if (total < tag->value * (1 - 1e-5) - (whole ? 0.5 : 0.05)) {
    lines.fail_at(tag->line, "the file declares ", tag->text, " trips and holds ",
                  to_text(total, 12), "; if it is not cut short, correct <TOTAL OD FLOW>");
  }
}

// Some programs read these from the trips, which here have nowhere to keep them.
void refuse_factors(const TntpLines& lines) {
  for (const auto& [name, neutral] :
       {std::pair("toll factor", 0), {"distance factor", 0}, {"demand multiplier", 1}}) {
    if (const auto tag = lines.tag(name); tag && tag->value != neutral) {
      lines.fail_at(tag->line, "<", name,
                    "> is not read from the trips; delete it, and give that factor as an option");
    }
  }
}

bool take_mark(std::string_view& rest, char mark) {
  if (!rest.starts_with(mark)) return false;
  rest = without_blanks(rest.substr(1));
  return true;
}

TntpLines lines_of(std::istream& stream, std::string_view name) {
  const auto read = [&stream](std::span<char> block) {
    stream.read(block.data(), std::ssize(block));
    return stream.bad() ? std::nullopt : std::optional(static_cast<Index>(stream.gcount()));
  };
  return {read, name};
}

// Unlike a stream, this does not bring half a megabyte of the standard library into memory.
TntpLines lines_of(const std::filesystem::path& path) {
  std::FILE* const opened = std::fopen(path.c_str(), "rb");
  if (opened == nullptr) refuse(path.string(), ": cannot open the file");
  const std::shared_ptr<std::FILE> file(opened, std::fclose);
  const auto read = [file](std::span<char> block) {
    const Index count = std::fread(block.data(), 1, block.size(), file.get());
    return std::ferror(file.get()) != 0 ? std::nullopt : std::optional(count);
  };
  return {read, path.string()};
}

RoadNetwork read_network(TntpLines lines) {
  RoadNetwork network;
  read_links(lines, network.links);
  apply_tags(lines, network);
  return network;
}

std::vector<Trips> read_trips(TntpLines lines) {
  constexpr std::string_view keyword = "origin";
  std::vector<Trips> all;
  std::optional<NodeId> origin;
  double total = 0;
  while (const auto text = lines.next()) {
    for (std::string_view rest = *text; !rest.empty();) {
      if (take_mark(rest, ';') || take_mark(rest, ',')) continue;
      if (rest.front() > '9' && in_lower_case(rest.substr(0, keyword.size())) == keyword) {
        rest = without_blanks(rest.substr(keyword.size()));
        origin = lines.take_node(rest, "the origin");
        continue;
      }
      if (!origin) lines.expected("'Origin' and its number, as trips start", rest);
      Trips trips{*origin, lines.take_node(rest, "a destination")};
      if (!take_mark(rest, ':')) lines.expected("a colon after the destination", rest);
      trips.demand = lines.take_number(rest, "the demand");
      if (const auto found = fault(trips)) {
        lines.fail("from ", trips.origin, " to ", trips.destination, ", ", *found);
      }
      total += trips.demand;
      all.push_back(trips);
    }
  }
  if (!origin) lines.fail_at(1, "the file has no trips; they start with 'Origin' and its number");
  refuse_factors(lines);
  check_total(lines, total);
  return all;
}

}  // namespace

RoadNetwork read_tntp_network(std::istream& stream, std::string_view name) {
  return read_network(lines_of(stream, name));
}

RoadNetwork read_tntp_network(const std::filesystem::path& path) {
  return read_network(lines_of(path));
}

std::vector<Trips> read_tntp_trips(std::istream& stream, std::string_view name) {
  return read_trips(lines_of(stream, name));
}

std::vector<Trips> read_tntp_trips(const std::filesystem::path& path) {
  return read_trips(lines_of(path));
}

}  // namespace poise
