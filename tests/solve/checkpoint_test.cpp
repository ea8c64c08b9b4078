#include <fstream>
#include <sstream>

#include "geometry/examples.hpp"
#include "poise/core/state_file.hpp"
#include "poise/learners/make_learner.hpp"
#include "poise/problems/bifunction.hpp"
#include "poise/solve/play.hpp"
#include "solve/resume.hpp"

namespace poise::test {
namespace {

// A rotation about (0.3, centre), whose operator fails after `lifetime` calls.
Result run(const char* name, const StopRule& stop, double centre = -0.2,
           Index lifetime = SIZE_MAX) {
  const Bifunction problem(ball(2), {.gradient = [&](In x, In, Out g) {
                             if (lifetime-- == 0) throw std::runtime_error("died");
                             g[0] = x[1] - centre;
                             g[1] = 0.3 - x[0];
                           }});
  const std::unique_ptr<Learner> learner = make_learner(name, problem.set());
  Play play(problem, *learner);
  return solve(problem, play, {stop});
}

TEST(Checkpoint, LearnersResumeToTheSameBits) {
  for (const char* name : {"optimistic", "mirror-prox", "mirror-descent"}) {
    const auto by_name = [&](const StopRule& stop) { return run(name, stop); };
    EXPECT_TRUE(resumes_exactly(by_name, {.max_calls = 600})) << name;
  }
}

TEST(Checkpoint, ARunThatDiesGoesOnFromItsLastSave) {
  const ScratchFile file;
  const StopRule stop{.checkpoint = file.path, .checkpoint_seconds = 0};
  EXPECT_THROW(run("optimistic", stop, -0.2, 40), std::runtime_error);
  EXPECT_GT(load_state(file.path).value().fields.at("run.calls").at(0), 5);
  EXPECT_EQ(run("optimistic", {.checkpoint = file.path}).x, run("optimistic", {}).x);
}

TEST(Checkpoint, AFinishedRunIsGivenAgainOrTakenFurther) {
  const ScratchFile file;
  const Result rough = run("optimistic", {.tol = 1e-3, .checkpoint = file.path});
  const Result again = run("optimistic", {.tol = 1e-3, .checkpoint = file.path});
  EXPECT_TRUE(again.converged());
  EXPECT_EQ(again.x, rough.x);
  EXPECT_EQ(again.calls, rough.calls);
  const Result fine = run("optimistic", {.checkpoint = file.path});
  EXPECT_TRUE(near(fine.x, {0.3, -0.2}, 1e-8));
}

TEST(Checkpoint, AnotherProblemOrMethodIsRefused) {
  const ScratchFile file;
  const StopRule stop{.max_calls = 20, .checkpoint = file.path};
  run("optimistic", stop);
  EXPECT_TRUE(refuses([&] { run("optimistic", stop, -0.21); }, "another problem"));
  EXPECT_TRUE(refuses([&] { run("mirror-descent", stop); }, "same kind"));
}

TEST(Checkpoint, AForgedBestPointIsCertifiedAfresh) {
  const ScratchFile file;
  const StopRule stop{.max_calls = 20, .checkpoint = file.path};
  run("optimistic", stop);
  State state = load_state(file.path).value();
  state.fields.at("run.lowest") = {0};
  state.fields.at("run.x") = {0.9, 0};
  save_state(state, file.path);
  EXPECT_FALSE(run("optimistic", stop).converged());
}

TEST(Checkpoint, ABadPathIsFoundAtOnceAndNoOtherFileIsReplaced) {
  const ScratchFile file;
  EXPECT_TRUE(
      refuses([&] { run("optimistic", {.checkpoint = file.path + "/x"}); }, "cannot write"));
  std::ofstream(file.path) << "1,2\n3,4\n";
  EXPECT_TRUE(refuses([&] { run("optimistic", {.checkpoint = file.path}); }, "not a checkpoint"));
  std::string line;
  std::ifstream(file.path) >> line;
  EXPECT_EQ(line, "1,2");
}

TEST(StateFile, EveryCutAndEveryChangedByteIsRefused) {
  const State state{.fields = {{"a", {1.5, -infinity}}, {"empty", {}}, {"long", Vector(5, 2)}}};
  std::ostringstream out;
  write_state(state, out);
  const auto read = [](const std::string& bytes) {
    std::istringstream in(bytes);
    return read_state(in);
  };
  const std::string whole = out.str();
  EXPECT_EQ(read(whole).fields, state.fields);
  for (Index k = 0; k < whole.size(); ++k) {
    std::string changed = whole;
    ++changed[k];
    EXPECT_THROW(read(changed), InvalidArgument) << k;
    EXPECT_THROW(read(whole.substr(0, k)), InvalidArgument) << k;
  }
  std::string newer = whole;
  newer[16] = 2;
  EXPECT_TRUE(refuses([&] { read(newer); }, "upgrade poise"));
}

}  // namespace
}  // namespace poise::test
