// Links, trips and routes cross to Python as the bytes of NumPy records; see _traffic/records.py.
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

#include <algorithm>
#include <istream>

#include "poise/core/interrupt.hpp"
#include "poise/traffic/assign_traffic.hpp"
#include "poise/traffic/built_in.hpp"
#include "poise/traffic/tntp.hpp"
#include "solve.hpp"

namespace poise::python {
namespace {

using Bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

using Blocks = nb::typed<nb::callable, nb::bytes()>;

/// A bush among all, whose links, flows and arrivals lie in one array each.
struct BushRecord {
  NodeId origin;
  Index links;
  Index arrivals;
};

/// A route among those of all origins, whose links lie in one array.
struct RouteRecord {
  NodeId origin;
  NodeId destination;
  double flow;
  Index start;
  Index size;
};

static_assert(sizeof(RoadLink) == 64 && sizeof(Trips) == 24 && sizeof(RouteRecord) == 40);

template <class T>
std::span<const T> records(const Bytes& bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

template <class T>
std::vector<T> copied(const Bytes& bytes) {
  return {records<T>(bytes).begin(), records<T>(bytes).end()};
}

template <class T>
auto to_bytes(std::vector<T> values) {
  values.reserve(1);
  auto* const held = new std::vector<T>(std::move(values));
  const nb::capsule owner(
      held, [](void* vector) noexcept { delete static_cast<std::vector<T>*>(vector); });
  return nb::ndarray<nb::numpy, std::uint8_t>(held->data(), {held->size() * sizeof(T)}, owner);
}

/// The bytes that a Python function gives, until it gives none.
class BlockSource final : public std::streambuf {
 public:
  explicit BlockSource(nb::callable read) : read_(std::move(read)) {}

 protected:
  int_type underflow() override {
    const auto bytes = nb::cast<nb::bytes>(read_());
    block_.assign(bytes.c_str(), bytes.size());
    setg(block_.data(), block_.data(), block_.data() + block_.size());
    return block_.empty() ? traits_type::eof() : traits_type::to_int_type(block_.front());
  }

 private:
  nb::callable read_;
  std::string block_;
};

template <class Read>
auto from_blocks(const Blocks& blocks, const Read& read) {
  BlockSource source(blocks);
  std::istream stream(&source);
  stream.exceptions(std::ios::badbit);
  return read(stream);
}

Keywords to_keywords(RoadNetwork network) {
  nb::dict fields;
  fields["links"] = to_bytes(std::move(network.links));
  fields["zones"] = to_bytes(std::move(network.zones));
  fields["no_through"] = to_bytes(std::move(network.no_through));
  fields["toll_factor"] = network.toll_factor;
  fields["distance_factor"] = network.distance_factor;
  return nb::borrow<Keywords>(fields);
}

nb::object flattened(std::vector<Bush> bushes) {
  std::vector<BushRecord> sizes;
  BushRecord total{};
  for (const Bush& bush : bushes) {
    sizes.push_back({bush.origin, bush.links.size(), bush.arrivals.size()});
    total.links += bush.links.size();
    total.arrivals += bush.arrivals.size();
  }
  const auto joined = [&]<class T>(std::vector<T> Bush::* part, Index size) {
    std::vector<T> all;
    all.reserve(size);
    for (Bush& bush : bushes) {
      const std::vector<T> values = std::move(bush.*part);
      all.insert(all.end(), values.begin(), values.end());
    }
    return to_bytes(std::move(all));
  };
  return nb::make_tuple(to_bytes(std::move(sizes)), joined(&Bush::links, total.links),
                        joined(&Bush::flows, total.links), joined(&Bush::arrivals, total.arrivals));
}

template <class T>
std::vector<T> next_values(const Bytes& bytes, Index start, Index size) {
  if (size > records<T>(bytes).size() - start) throw InvalidArgument("the routes are damaged");
  const auto values = records<T>(bytes).subspan(start, size);
  return {values.begin(), values.end()};
}

Routes unflattened(const Bytes& sizes, const Bytes& links, const Bytes& flows,
                   const Bytes& arrivals, const Bytes& ends) {
  Routes routes;
  BushRecord used{};
  for (const BushRecord& bush : records<BushRecord>(sizes)) {
    routes.bushes.push_back({bush.origin, next_values<std::uint32_t>(links, used.links, bush.links),
                             next_values<double>(flows, used.links, bush.links),
                             next_values<Bush::Arrival>(arrivals, used.arrivals, bush.arrivals)});
    used.links += bush.links;
    used.arrivals += bush.arrivals;
  }
  for (const auto& [from, to] : records<std::array<NodeId, 2>>(ends)) {
    routes.link_ends.emplace_back(from, to);
  }
  return routes;
}

auto listed(const Routes& routes) {
  std::vector<RouteRecord> all;
  std::vector<std::uint32_t> links;
  without_gil(true, [&] {
    for (const Bush& bush : routes.bushes) {
      heed_interrupt();
      for (const Route& route : routes.of(bush)) {
        all.push_back(
            {bush.origin, route.destination, route.flow, links.size(), route.links.size()});
        links.insert(links.end(), route.links.begin(), route.links.end());
      }
    }
  });
  return std::pair(to_bytes(std::move(all)), to_bytes(std::move(links)));
}

Keywords assign(const RoadNetwork& network, const Bytes& trips, bool system_optimum,
                const std::string& method, const std::optional<Routes*>& start, int threads,
                const StopRule& stop, nb::handle report) {
  const TrafficOptions options{.system_optimum = system_optimum,
                               .method = method,
                               .start = start.value_or(nullptr),
                               .threads = threads,
                               .stop = stop,
                               .observer = observer_for(report)};
  TrafficResult result;
  try {
    result =
        without_gil(true, [&] { return assign_traffic(network, records<Trips>(trips), options); });
  } catch (const Interrupt&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
  }
  Keywords fields = python::to_keywords(result);
  fields["flows"] = to_array(result.flows);
  fields["costs"] = to_array(result.costs);
  fields["gap"] = result.gap;
  fields["beckmann"] = result.beckmann;
  fields["total_cost"] = result.total_cost;
  fields["demand"] = result.demand;
  fields["intrazonal_demand"] = result.intrazonal_demand;
  fields["zones"] = to_bytes(std::move(result.zones));
  fields["routes"] = result.routes ? flattened(std::move(result.routes->bushes)) : nb::none();
  return fields;
}

template <class T>
std::optional<std::pair<Index, std::string>> first_fault(const Bytes& bytes) {
  Index row = 0;
  for (const T& entry : records<T>(bytes)) {
    if (auto found = fault(entry)) return std::pair(row, std::move(*found));
    ++row;
  }
  return std::nullopt;
}

void bind_readers(nb::module_& module) {
  module.def("read_tntp_network", [](const Blocks& blocks, std::string_view name) {
    return to_keywords(
        from_blocks(blocks, [&](std::istream& in) { return read_tntp_network(in, name); }));
  });
  module.def("read_tntp_trips", [](const Blocks& blocks, std::string_view name) {
    return to_bytes(
        from_blocks(blocks, [&](std::istream& in) { return read_tntp_trips(in, name); }));
  });
  module.def("built_in_networks", &built_in_networks);
  module.def("built_in_network", [](std::string_view name) {
    TrafficExample example = built_in_network(name).value();
    return std::pair(to_keywords(std::move(example.network)), to_bytes(std::move(example.trips)));
  });
  module.def("first_link_fault", &first_fault<RoadLink>);
  module.def("first_trips_fault", &first_fault<Trips>);
}

}  // namespace

void bind_traffic(nb::module_& module) {
  bind_readers(module);
  nb::class_<RoadNetwork>(module, "RoadNetwork")
      .def(nb::new_([](const Bytes& links, const Bytes& zones, const Bytes& no_through,
                       double toll_factor, double distance_factor, std::vector<std::string> names) {
        return RoadNetwork{
            copied<RoadLink>(links), copied<NodeId>(zones), copied<NodeId>(no_through), toll_factor,
            distance_factor,         std::move(names)};
      }));
  nb::class_<Routes>(module, "Bushes").def(nb::new_(&unflattened)).def("listed", &listed);
  module.def("assign_traffic", &assign, "network"_a, "trips"_a, "system_optimum"_a, "method"_a,
             "start"_a.none(), "threads"_a, "stop"_a, "report"_a.none());
  module.def("skims", [](const RoadNetwork& network, const Bytes& zones, const ArrayLike& costs,
                         int threads) {
    const Numbers numbers(costs, "the costs");
    return to_bytes(without_gil(
        true, [&] { return skims(network, records<NodeId>(zones), numbers.view(), threads); }));
  });
}

}  // namespace poise::python
