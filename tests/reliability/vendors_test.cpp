// What the drivers of other vendors refuse, or lack.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/launch_count.hpp"
#include "harness/test_device.hpp"
#include "launch/work_size.hpp"
#include "memory/lane.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

namespace {

class posed_device {
  std::size_t number_ = test_device().device().number;
  strict::scoped_pose posed_;

 public:
  explicit posed_device(const strict::pose& lesser)
      : posed_(lesser), device(copse::devices().at(number_)) {}

  const copse::context device;
};

}  // namespace

TEST_CASE("guards that start inside an array work under AMD's rules", "[reliability]") {
  const posed_device amd(strict::pose_named("discrete,amd"));
  copse::array<copse::row> values(amd.device, rows_from(0, 100));
  {
    const auto reading = values.read(10, 20);
    values.write(25, 50)[0] = 7;
    CHECK(reading[15] == 7);
    CHECK(values.read(99, 1)[0] == 99);
  }
  std::vector<copse::row> right = rows_from(0, 100);
  right[25] = 7;
  CHECK(values.clone().to_vector() == right);
}

TEST_CASE("a long copy between scratch and SVM keeps within AMD's rules", "[reliability]") {
  const posed_device amd(strict::pose_named("discrete,amd"));
  // An odd number of bytes is copied by a work-item each.
  const std::vector<copse::row> rows = rows_from(0, 300'000);
  const std::size_t bytes = rows.size() * sizeof(copse::row) - 1;
  const copse::array<copse::row> copy(amd.device, rows.size());
  copse::detail::region(copse::detail::internals::of(copy).memory())
      .copy_from(copse::detail::region::of(amd.device, {rows.data(), nullptr, bytes}, 1), bytes);
  CHECK((copy.to_vector() == rows));
}

TEST_CASE("on NVIDIA's driver a partial guard maps only its own range", "[reliability]") {
  const posed_device nvidia(strict::pose_named("discrete,nvidia"));
  const copse::array<copse::row> values(nvidia.device, rows_from(0, 100));
  const std::size_t before = strict::svm_maps().open;
  const auto first = values.read(10, 1);
  const auto second = values.read(20, 1);
  CHECK(strict::svm_maps().open == before + 2);
}

TEST_CASE("a folded range has all work-groups, few more, and fits the limit", "[reliability]") {
  constexpr std::size_t limit = 0xFFFF'FFFF;
  for (const std::size_t items : {limit - 255, limit + 1, limit + 257, 5 * (limit + 1) + 512}) {
    CAPTURE(items);
    const auto shape = copse::detail::folded({{items, 1, 1}, {256, 1, 1}}, limit).global;
    CHECK(shape[0] <= limit);
    CHECK(shape[0] % 256 == 0);
    CHECK((shape[2] == 1) == (items <= limit));
    CHECK(shape[0] * shape[2] >= items);
    CHECK(shape[0] * shape[2] < items + 256 * shape[2]);
  }
}

TEST_CASE("batches longer than the driver's longest range are answered", "[reliability]") {
  strict::pose lesser = strict::current_pose();
  // The sort has launches of a fixed size, up to half of this.
  lesser.global_size = (std::size_t{1} << 17) - 1;
  const posed_device limited(lesser);
  constexpr std::size_t count = 140'001;
  const keys given = scattered(0, count);
  const std::vector<copse::row> rows = rows_from(0, count);
  const copse::array<key> queries(limited.device, given);
  static_cast<void>(strict::take_longest_range());

  SECTION("gather") {
    const copse::array<copse::row> positions(limited.device, rows);
    CHECK(copse::gather(queries, positions, key{}).to_vector() == given);
  }
  SECTION("edits of a hash table") {
    copse::hash_table<key> table(limited.device);
    CHECK(table.insert(given, rows) == count);
    CHECK(table.find(queries).to_vector() == rows);
    CHECK(table.erase(queries) == count);
    table.verify();
  }
  SECTION("a tree's build, and its matches") {
    const copse::btree<key> tree(limited.device, given);
    CHECK(tree.find(queries).to_vector() == rows);
    const keys low{0, 0};
    const keys high{~0U, ~0U};
    CHECK((tree.range(low, high) == copse::reference<key>(given).range(low, high)));
  }
  CHECK(strict::take_longest_range() > lesser.global_size);
}

TEST_CASE("a large batch takes the plain search if its work-groups are refused", "[reliability]") {
  const posed_device gpu(strict::pose_named("discrete"));
  auto& tuned = copse::detail::tuning_of<copse::detail::search_tuning>(gpu.device);
  tuned.group_min_index_bytes = 0;
  tuned.group_min_queries = 0;
  const copse::hash_table<key> table(gpu.device, scattered(0, 1000));
  const copse::array<key> queries(gpu.device, scattered(0, 2000));
  // A kernel that is built under the limit reports it; one that was built before is just refused.
  if (GENERATE(false, true)) {
    const std::size_t grouped = strict::launches_of("group_tiles");
    REQUIRE(table.find(queries).to_vector() == answers(2000, 0, 1000));
    REQUIRE(strict::launches_of("group_tiles") == grouped + 1);
  }

  const strict::scoped_pose refusing({.discrete = true, .work_group_size = 256});
  const std::size_t plain = strict::launches_of("search");
  CHECK(table.find(queries).to_vector() == answers(2000, 0, 1000));
  CHECK(strict::launches_of("search") == plain + 1);
}

TEST_CASE("narrow keys race only where there are 64-bit atomics", "[reliability]") {
  strict::pose lesser = strict::current_pose();
  lesser.few_features = GENERATE(false, true);
  const posed_device posed(lesser);
  keys given(3000);
  std::ranges::generate(given, [next = 0U]() mutable { return ~(next++ % 100); });
  const launch_count choices("choose_new");

  copse::hash_table<key> table(posed.device);
  table.reserve(2 * given.size());
  CHECK(table.insert(given, rows_from(0, 3000)) == 100);
  CHECK(table.find(keys{~0U, ~99U}) == std::vector<copse::row>{0, 99});
  CHECK(table.insert_or_assign(given, rows_from(0, 3000)) == 0);
  CHECK(table.find(keys{~0U, ~99U}) == std::vector<copse::row>{2900, 2999});
  table.verify();
  CHECK(choices() == (lesser.few_features ? 2 : 0));
}

TEST_CASE("on llvmpipe, host batches use the context's queue", "[reliability]") {
  strict::pose lesser = strict::current_pose();
  lesser.llvmpipe = GENERATE(false, true);
  const posed_device posed(lesser);
  CHECK((copse::detail::lane_loan(posed.device)->queue()() == posed.device.native_queue()) ==
        posed.device.device().name.starts_with("llvmpipe"));
  CHECK((!lesser.llvmpipe || posed.device.device().name.starts_with("llvmpipe")));

  copse::detail::tuning& tuned = copse::detail::tuning_of(posed.device);
  tuned.search_host_memory = false;
  tuned.staging_bytes = 1024;
  const copse::hash_table<key> table(posed.device, scattered(0, 1000));
  CHECK(table.find(scattered(0, 2000)) == answers(2000, 0, 1000));
}
