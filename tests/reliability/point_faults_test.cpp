#include <vector>

#include <copse/point_index.hpp>
#include <copse/point_reference.hpp>

#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "index/point_index/tuning.hpp"
#include "reliability/fault_sweep.hpp"
#include "runtime/tuning.hpp"

namespace copse::test::spatial {
namespace {

TEST_CASE("a fault in a call of a point_index throws and leaks nothing", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const scratch_folder folder;
  using index_type = point_index<float, 3>;
  const std::vector<point<float, 3>> points{{0, 0, 0}, {1, 0, 0}, {0, 2, 0}, {5, 5, 5}};
  const point_reference<float, 3> plain(points);
  for_every_fault("build, search, save and load", [&](trial& run) {
    bool right = true;
    run.attempt([&] {
      index_type(run.device(), points).save(folder / "file");
      right = index_type::load(run.device(), folder / "file").neighbours(2) == plain.neighbours(2);
    });
    CHECK(right);
  });
  for_every_fault("hard queries", [&](trial& run) {
    const std::vector<point<float, 3>> equal(5);
    const index_type index(run.device(), equal);
    auto& tuned = detail::tuning_of<detail::point_tuning>(run.device());
    tuned.least_tried_queries = 1;
    tuned.easy_effort = tuned.easy_effort_per_neighbour = 0;
    tuned.aid_effort = -1;
    bool right = true;
    run.attempt(
        [&] { right = index.nearest(points) == point_reference<float, 3>(equal).nearest(points); });
    CHECK(right);
  });
  for_every_fault("list", [&](trial& run) {
    const index_type index(run.device(), points);
    auto& tuned = detail::tuning_of<detail::point_tuning>(run.device());
    tuned.least_ordered_queries = 0;
    tuned.most_counted_matches = 2;
    bool right = true;
    run.attempt([&] { right = index.within(points, 2) == plain.within(points, 2); });
    CHECK(right);
    run.inspect("the counts", [&] { return index.count_within(points[0], 2) == 3; });
  });
}

}  // namespace
}  // namespace copse::test::spatial
