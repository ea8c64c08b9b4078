// A `GameTree` as a tuple of its parts. Like any pickle, that is trusted.
#pragma once

#include <nanobind/stl/tuple.h>

#include <cstring>

#include "bindings.hpp"
#include "poise/core/state.hpp"
#include "poise/games/game_tree.hpp"

namespace poise::python {

template <class T>
nb::bytes to_bytes(const std::vector<T>& items) {
  return nb::bytes(items.data(), items.size() * sizeof(T));
}

template <class T>
void from_bytes(nb::handle saved, std::vector<T>& items) {
  const auto bytes = nb::cast<nb::bytes>(saved);
  items.resize(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
}

/// The parts that nanobind converts by itself.
template <class Data>
auto plain_parts(Data& data) {
  return std::tie(data.action_lists, data.nodes, data.perfect_information, data.roundings,
                  data.range.lower, data.range.upper, data.origin, data.error, data.notes);
}

inline Tuple pickled(const GameTree& tree) {
  const GameTree::Data& data = tree.data();
  nb::list sides;
  for (const GameTree::Side& side : data.sides) {
    nb::list sets;
    for (const auto& [name, actions, start] : side.sets) {
      sets.append(nb::make_tuple(name, actions, start));
    }
    sides.append(nb::make_tuple(sets, side.treeplex, to_bytes(side.depths), to_bytes(side.seen)));
  }
  return nb::make_tuple(state_version, sides, to_bytes(data.leaves), plain_parts(data));
}

template <class... Parts>
void assign(std::tuple<Parts&...> parts, nb::handle saved) {
  parts = nb::cast<std::tuple<Parts...>>(saved);
}

inline void unpickle(GameTree& tree, const Tuple& saved) {
  check_state_version(nb::cast<int>(saved[0]));
  GameTree::Data data;
  for (const Index player : {row_player, column_player}) {
    GameTree::Side& side = data.sides[player];
    const nb::object parts = saved[1][player];
    for (const nb::handle fields : parts[0]) {
      GameTree::Named& set = side.sets.emplace_back();
      assign(std::tie(set.name, set.actions, set.start), fields);
    }
    side.treeplex = nb::cast<TreeplexPtr>(parts[1]);
    from_bytes(parts[2], side.depths);
    from_bytes(parts[3], side.seen);
  }
  from_bytes(saved[2], data.leaves);
  assign(plain_parts(data), saved[3]);
  new (&tree) GameTree(std::move(data));
}

}  // namespace poise::python
