#include "bindings.hpp"
#include "poise/games/built_in_trees.hpp"
#include "poise/games/efg.hpp"
#include "poise/games/sequence_form.hpp"
#include "poise/games/tree_builder.hpp"
#include "state.hpp"
#include "tree_pickle.hpp"

namespace poise::python {
namespace {

using NoGil = nb::call_guard<nb::gil_scoped_release>;
using Mix = nb::typed<nb::dict, nb::str, nb::float_>;

// A number would be read as Gambit's by some and as OpenSpiel's by others.
Index to_player(nb::handle player) {
  if (player.equal(nb::str("row"))) return row_player;
  if (player.equal(nb::str("column"))) return column_player;
  throw InvalidArgument(std::string("the player is ") + nb::repr(player).c_str() +
                        "; use 'row', who wants high payoffs, or 'column'");
}

Mix mix_of(const GameTree& tree, const nb::str& who, Index k, const ArrayLike& behaviour) {
  const Index player = to_player(who);
  const Numbers numbers(behaviour, "the behaviour");
  const In probabilities = tree.mix(player, k, numbers.view());
  const nb::dict mix;
  for (Index a = 0; a < probabilities.size(); ++a) {
    mix[nb::cast(tree.information_set(player, k).actions[a])] = probabilities[a];
  }
  return nb::borrow<Mix>(mix);
}

void bind_game_tree(const nb::module_& module) {
  nb::class_<GameTree>(module, "GameTree", "A two-player constant-sum game with perfect recall.")
      .def_prop_ro("nodes", &GameTree::nodes)
      .def_prop_ro("notes", &GameTree::notes, "Sentences on what was adjusted in the input.")
      .def_prop_ro(
          "over", [](const GameTree& tree) { return SequenceForm(tree).set(); },
          "The product of the two players' treeplexes.")
      .def(
          "treeplex",
          [](const GameTree& tree, const nb::str& player) {
            return tree.treeplex(to_player(player));
          },
          "player"_a)
      .def("information_set_count",
           [](const GameTree& tree, const nb::str& player) {
             return tree.information_set_count(to_player(player));
           })
      .def("information_set_name",
           [](const GameTree& tree, const nb::str& player, Index k) {
             return tree.information_set(to_player(player), k).name;
           })
      .def("mix", &mix_of, "player"_a, "k"_a, "behaviour"_a,
           "The probabilities at the k-th information set, within a behaviour on the treeplex.")
      .def("__reduce__",
           [](nb::pointer_and_handle<GameTree> self) {
             const nb::object make = nb::module_::import_("copyreg").attr("__newobj__");
             return Tuple(nb::make_tuple(make, nb::make_tuple(self.h.type()), pickled(*self.p)));
           })
      .def("__setstate__", &unpickle)
      .def("__repr__", [](const GameTree& tree) {
        return nb::str("<GameTree of {} nodes, with {} and {} information sets>")
            .format(tree.nodes(), tree.information_set_count(row_player),
                    tree.information_set_count(column_player));
      });
}

void bind_builder(const nb::module_& module) {
  nb::class_<TreeBuilder>(module, "TreeBuilder",
                          "Makes a GameTree from its nodes: each before its children, and those in "
                          "the order of its actions.")
      .def(nb::init<>())
      .def(
          "chance",
          [](TreeBuilder& self, const ArrayLike& probabilities) {
            self.chance(Numbers(probabilities, "the probabilities").view());
          },
          "probabilities"_a)
      .def(
          "move",
          [](TreeBuilder& self, const nb::object& player, const std::string& name,
             const std::vector<std::string>& actions) {
            self.move(to_player(player), name, actions);
          },
          "player"_a, "name"_a, "actions"_a,
          "The player is 'row' or 'column'. Their nodes with one name form an information set.")
      .def(
          "leaf",
          [](TreeBuilder& self, const ArrayLike& payoff, const std::optional<ArrayLike>& other) {
            const double row = to_number(payoff, "a leaf's payoff");
            self.leaf(row, other ? to_number(*other, "a leaf's payoff") : -row);
          },
          "payoff"_a, "column_payoff"_a = nb::none(),
          "What the row player receives. By default the column player loses as much.")
      .def(
          "build", [](TreeBuilder& self) { return std::move(self).build(); },
          "The tree. The builder is then empty again.");
}

}  // namespace

void bind_trees(nb::module_& module) {
  bind_game_tree(module);
  bind_builder(module);
  module.def("parse_efg", &parse_efg, NoGil());
  module.attr("MOST_TREE_NODES") = most_tree_nodes;
  module.def("built_in_trees", &built_in_trees);
  module.def("built_in_tree", &built_in_tree, NoGil());
  module.def("kuhn_poker", &kuhn_poker, "Three cards, an ante of 1 and one bet of 1.");
  module.def(
      "leduc_poker", [](std::int64_t ranks) { return leduc_poker(to_count(ranks, "ranks")); },
      "ranks"_a = 3, NoGil(), "Two suits of up to 13 ranks, and two rounds of betting.");
  module.def(
      "liars_dice", [](std::int64_t sides) { return liars_dice(to_count(sides, "sides")); },
      "sides"_a = 6, NoGil(), "One die each, with up to 8 sides, of which the highest is wild.");
}

}  // namespace poise::python
