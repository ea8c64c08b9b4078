#include "poise/analysis/run.hpp"

#include "analysis/bounds.hpp"
#include "analysis/record.hpp"
#include "poise/analysis/views.hpp"

namespace poise {
namespace {

std::function<const Located&()> locator(Run::Record& record) {
  return [&record]() -> const Located& {
    if (!record.equilibrium)
      record.equilibrium = locate_equilibrium(*record.problem, record.best.x);
    return *record.equilibrium;
  };
}

}  // namespace

Run::Run(std::unique_ptr<Record> record) : record_(std::move(record)) {}
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(Run&& other) noexcept = default;
Run::~Run() = default;

Index Run::rounds() const { return record_->totals.rounds; }
std::optional<Status> Run::stopped() const { return record_->stopped; }
double Run::seconds() const { return record_->seconds; }
const RunTrace& Run::trace() const { return record_->trace; }
const Decision& Run::best() const { return record_->best; }
const Decision& Run::last() const { return record_->last; }
double Run::path_variation() const { return record_->totals.response_path; }

std::optional<double> Run::budget() const {
  return record_->totals.drift_known ? std::optional(record_->totals.drift) : std::nullopt;
}

Measured Run::dynamic_regret(Weighting weighting) const {
  return record_->account(weighting).dynamic;
}

Measured Run::static_regret(Weighting weighting) {
  const std::unique_ptr<Loss> loss = record_->problem->make_loss();
  return record_->hindsight(weighting).regret(*loss, record_->minimizer,
                                              record_->setting.traits.offers);
}

std::optional<double> Run::linearized_regret(Weighting weighting) const {
  Vector scratch(record_->setting.dim);
  return record_->account(weighting).ledger.total(scratch);
}

Decision Run::average() {
  Vector x = record_->account(Weighting::weighted).ledger.average().value_or(record_->last.x);
  const Measured gap = Views(*record_->problem, record_->last_round).gap(x);
  return {std::move(x), gap};
}

Report Run::report(bool with_average) {
  record_->setting.traits.constants = record_->problem->constants();
  const auto locate = locator(*record_);
  const Facts facts(record_->setting, record_->totals, locate);
  Report report;
  bound_dynamic_regret(facts, report);
  bound_other_totals(*record_, facts, report);
  if (with_average) bound_average(*this, *record_, facts, report);
  return report;
}

std::vector<CurvePoint> Run::curves() {
  record_->setting.traits.constants = record_->problem->constants();
  const auto locate = locator(*record_);
  std::vector<CurvePoint> points;
  const auto add = [&](const Totals& totals) {
    Report report;
    bound_dynamic_regret({record_->setting, totals, locate}, report);
    points.push_back({totals.rounds, totals.plain.dynamic.value, std::move(report.bounds)});
  };
  for (const Totals& totals : record_->snapshots) {
    if (totals.rounds < rounds()) add(totals);
  }
  add(record_->totals);
  return points;
}

}  // namespace poise
