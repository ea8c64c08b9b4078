#include <nanobind/stl/pair.h>

#include "bindings.hpp"
#include "poise/games/built_in_trees.hpp"
#include "poise/games/efg.hpp"
#include "poise/games/sequence_form.hpp"
#include "poise/games/tree_builder.hpp"
#include "poise/learners/counterfactual_regret.hpp"
#include "poise/learners/per_factor.hpp"
#include "poise/learners/regret_matching.hpp"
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

void bind_treeplex(const nb::module_& module) {
  nb::class_<Treeplex, Set> bound(
      module, "Treeplex",
      "One player's strategies in a game tree. Coordinate 0 is always 1. Each fork, a pair "
      "(parent, actions), splits an earlier coordinate among the next `actions` ones.");
  bound
      .def(
          "__init__",
          [](Treeplex* self, const std::vector<std::pair<std::int64_t, std::int64_t>>& given) {
            std::vector<Treeplex::Fork> forks;
            forks.reserve(given.size());
            for (const auto& [parent, actions] : given) {
              forks.push_back({to_count(parent, "a parent"), to_count(actions, "actions")});
            }
            new (self) Treeplex(forks);
          },
          "forks"_a)
      .def_prop_ro("behaviours", &Treeplex::behaviours,
                   "The product of a simplex for coordinate 0 and one for each fork.");
  define_by_arguments(bound, [](const Treeplex& set) {
    nb::list forks;
    for (Index k = 0; k < set.forks(); ++k) {
      forks.append(nb::make_tuple(set.parent(k), set.actions(k).size));
    }
    return nb::make_tuple(forks);
  });
}

void bind_tree_learners(nb::module_& module) {
  nb::class_<RegretMatching, Learner> matching(
      module, "RegretMatching",
      "Plays in proportion to the positive regrets, on a Simplex or a Product of them.");
  matching.def(
      "__init__",
      [](RegretMatching* self, SetPtr over, double alpha, double beta, double gamma,
         bool predictive) {
        new (self) RegretMatching(std::move(over), {alpha, beta, gamma, predictive});
      },
      "over"_a, "alpha"_a.sig("float('inf')") = infinity, "beta"_a.sig("float('inf')") = infinity,
      "gamma"_a = 0.0, "predictive"_a = false,
      "After round t, positive regrets are multiplied by t^alpha / (t^alpha + 1) and negative ones "
      "likewise with beta, and the round has weight t^gamma. A predictive learner expects the last "
      "round's regrets again.");
  define_by_state(matching, [](const RegretMatching& self) {
    const auto& [alpha, beta, gamma, predictive] = self.rule();
    return nb::make_tuple(self.set(), alpha, beta, gamma, predictive);
  });
  module.def("regret_rule_names", &regret_rule_names);

  nb::class_<CounterfactualRegret, Learner> counterfactual(
      module, "CounterfactualRegret",
      "Learns on a Treeplex through `local`, any learner on `over.behaviours`.");
  counterfactual.def(nb::init<TreeplexPtr, std::shared_ptr<Learner>>(), "over"_a, "local"_a);
  define_by_state(counterfactual, [](const CounterfactualRegret& self) {
    return nb::make_tuple(self.set(), self.local());
  });

  nb::class_<PerFactor, Learner> per_factor(
      module, "PerFactor", "Learns on the product of the learners' sets, each on its own factor.");
  per_factor.def(nb::init<std::vector<std::shared_ptr<Learner>>>(), "learners"_a);
  define_by_state(per_factor,
                  [](const PerFactor& self) { return nb::make_tuple(self.learners()); });
}

nb::typed<nb::list, nb::str> names_of(const GameTree& tree, const nb::str& who) {
  const Index player = to_player(who);
  nb::list names;
  for (Index k = 0; k < tree.information_sets(player); ++k) {
    names.append(tree.information_set(player, k).name);
  }
  return nb::borrow<nb::typed<nb::list, nb::str>>(names);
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
      .def("information_sets", &names_of, "player"_a, "Their names, for 'row' or 'column'.")
      .def("information_set_count",
           [](const GameTree& tree, const nb::str& player) {
             return tree.information_sets(to_player(player));
           })
      .def("information_set_name",
           [](const GameTree& tree, const nb::str& player, Index k) {
             return tree.information_set(to_player(player), k).name;
           })
      .def("mix", &mix_of, "player"_a, "k"_a, "behaviour"_a,
           "The probabilities at the k-th information set, within a behaviour on the treeplex.")
      .def("__getstate__", &pickled)
      .def("__setstate__", &unpickle)
      .def("__repr__", [](const GameTree& tree) {
        return nb::str("<GameTree of {} nodes, with {} and {} information sets>")
            .format(tree.nodes(), tree.information_sets(row_player),
                    tree.information_sets(column_player));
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
  bind_treeplex(module);
  bind_tree_learners(module);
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
