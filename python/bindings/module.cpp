#include "bindings.hpp"

NB_MODULE(_core, module) {
  using namespace poise::python;
  // Objects that a program still holds at exit are not worth a warning on its terminal.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = POISE_VERSION;
  bind_core(module);
  bind_tables(module);
  bind_geometry(module);
  bind_problems(module);
  bind_learners(module);
  bind_loss_learners(module);
  bind_streams(module);
  bind_forecast(module);
  bind_solve(module);
  bind_analysis(module);
  bind_games(module);
  bind_vi(module);
  bind_trees(module);
  bind_traffic(module);
  bind_control(module);
}
