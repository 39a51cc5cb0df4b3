#include <concepts>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "harness/test_device.hpp"
#include "reliability/fault_sweep.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

namespace {

using key_array = copse::array<key>;
using row_array = copse::array<copse::row>;

constexpr std::size_t held = 600;
// Enough more for every container to grow.
constexpr std::size_t grown = 5000;

/// The members of `scattered` that an index holds.
struct content {
  std::size_t first = 0;
  std::size_t end = held;
  /// What is added to each member's number to give its row.
  copse::row shift = 0;

  [[nodiscard]] std::vector<copse::row> rows() const {
    std::vector<copse::row> right = answers(grown, first, end);
    for (copse::row& each : right) {
      each += each == copse::npos ? 0 : shift;
    }
    return right;
  }
};

template <class Index>
void inspect_index(const trial& run, const Index& index, const content& right = {}) {
  const keys queries = scattered(0, grown);
  const std::vector<copse::row> rows = right.rows();
  run.inspect("a batch", [&] { return index.find(queries) == rows; });
  run.inspect("single keys", [&] {
    return index.find(queries[0]) == rows[0] && index.find(queries[held]) == rows[held];
  });
  run.inspect("the invariants", [&] {
    index.verify();
    return index.size() == right.end - right.first;
  });
}

template <class Index>
void sweep_query(const std::string& name,
                 const std::function<bool(const Index&, const copse::context&)>& is_right) {
  for_every_fault(name, [&](trial& run) {
    const Index index(run.device(), scattered(0, held));
    bool right = true;
    run.attempt([&] { right = is_right(index, run.device()); });
    CHECK(right);
    inspect_index(run, index);
  });
}

template <class Index>
void sweep_edit(const std::string& name, const content& after,
                const std::function<bool(Index&)>& edit_counts_right) {
  for_every_fault(name, [&](trial& run) {
    Index index(run.device(), scattered(0, held));
    // A search leaves the index with the device, from where the edit has to fetch it.
    REQUIRE(index.contains(scattered(0, 1))[0] == 1);
    bool right = true;
    const bool edited = run.attempt_edit([&] { right = edit_counts_right(index); });
    CHECK(right);
    inspect_index(run, index, edited ? after : content{});
    if (!edited) {
      run.inspect("the same edit again", [&] {
        return edit_counts_right(index) && index.find(scattered(0, grown)) == after.rows();
      });
    }
  });
}

void take_the_paths_of_a_gpu(const copse::context& device) {
  copse::detail::tuning& tuned = copse::detail::tuning_of(device);
  tuned.search_host_memory = false;
  tuned.staging_bytes = grown * sizeof(key) / 5 + sizeof(key);
  auto& search = copse::detail::tuning_of<copse::detail::search_tuning>(device);
  search.group_queries = true;
  search.group_min_index_bytes = 0;
  search.group_min_queries = 0;
}

}  // namespace

#define EDITABLE_INDEXES copse::bst<key>, copse::btree<key>, copse::hash_table<key>
#define ALL_INDEXES EDITABLE_INDEXES, copse::sorted_index<key>

TEMPLATE_TEST_CASE("a fault in a build throws and leaks nothing", "[reliability][faults]",
                   ALL_INDEXES) {
  const strict::scoped_program_reuse reuse;
  const keys given = scattered(0, held);
  const auto build = [](trial& run, const std::function<TestType()>& make) {
    std::optional<TestType> built;
    if (run.attempt([&] { built.emplace(make()); })) {
      inspect_index(run, *built);
    }
  };
  for_every_fault("from the host",
                  [&](trial& run) { build(run, [&] { return TestType(run.device(), given); }); });
  for_every_fault("from arrays", [&](trial& run) {
    const key_array on_device(run.device(), given);
    const row_array rows(run.device(), rows_from(0, held));
    build(run, [&] { return TestType(run.device(), on_device, rows); });
    run.inspect("the keys", [&] { return on_device.to_vector() == given; });
  });
  for_every_fault("clone", [&](trial& run) {
    const TestType original(run.device(), given);
    build(run, [&] { return original.clone(); });
    inspect_index(run, original);
  });

  const scratch_folder folder;
  TestType(test_device(), given).save(folder / "index");
  for_every_fault("load", [&](trial& run) {
    build(run, [&] { return TestType::load(run.device(), folder / "index"); });
  });
}

TEMPLATE_TEST_CASE("a fault in a search never gives a wrong answer", "[reliability][faults]",
                   ALL_INDEXES) {
  const strict::scoped_program_reuse reuse;
  const keys queries = scattered(0, grown);
  const std::vector<copse::row> right = content{}.rows();
  for (const bool as_gpu : {false, true}) {
    CAPTURE(as_gpu);
    sweep_query<TestType>("host batch", [&](const TestType& index, const copse::context& device) {
      if (as_gpu) {
        take_the_paths_of_a_gpu(device);
      }
      return index.find(queries) == right;
    });
    sweep_query<TestType>("array", [&](const TestType& index, const copse::context& device) {
      if (as_gpu) {
        take_the_paths_of_a_gpu(device);
      }
      return index.find(key_array(device, queries)).to_vector() == right;
    });
  }
  sweep_query<TestType>("one key", [&](const TestType& index, const copse::context& device) {
    static_cast<void>(index.find(key_array(device, queries)));
    return index.find(queries[7]) == 7;
  });
  if constexpr (!std::same_as<TestType, copse::hash_table<key>>) {
    const keys low{0, 1U << 30};
    const keys high{1U << 31, ~0U};
    const copse::matches found = copse::reference<key>(scattered(0, held)).range(low, high);
    sweep_query<TestType>("range", [&](const TestType& index, const copse::context& /*device*/) {
      return index.range(low, high) == found;
    });
  }
}

TEMPLATE_TEST_CASE("a fault in an edit leaves the old content", "[reliability][faults]",
                   EDITABLE_INDEXES) {
  const strict::scoped_program_reuse reuse;
  const auto insert_up_to = [](std::size_t end) {
    return [end](TestType& index) {
      return index.insert(scattered(0, end), rows_from(0, end)) == end - held;
    };
  };
  sweep_edit<TestType>("insert", {.end = held + 10}, insert_up_to(held + 10));
  sweep_edit<TestType>("growth", {.end = grown}, insert_up_to(grown));
  sweep_edit<TestType>("assign", {.end = grown, .shift = 9}, [](TestType& index) {
    return index.insert_or_assign(key_array(index.context(), scattered(0, grown)),
                                  row_array(index.context(), rows_from(9, grown))) == grown - held;
  });
  sweep_edit<TestType>("erase", {.first = held - 5}, [](TestType& index) {
    return index.erase(scattered(0, held - 5)) == held - 5;
  });
  sweep_edit<TestType>("insert one", {.end = held + 1},
                       [](TestType& index) { return index.insert(scattered(held, 1)[0], held); });
  sweep_edit<TestType>("erase one", {.first = 1},
                       [](TestType& index) { return index.erase(scattered(0, 1)[0]) == 1; });
}

TEMPLATE_TEST_CASE("a fault in a save leaves the old file whole", "[reliability][faults]",
                   ALL_INDEXES) {
  const strict::scoped_program_reuse reuse;
  const scratch_folder folder;
  const auto read_file = [&] {
    std::ostringstream bytes;
    bytes << std::ifstream(folder / "index", std::ios::binary).rdbuf();
    return bytes.str();
  };
  TestType(test_device(), scattered(0, held)).save(folder / "index");
  const std::string complete = read_file();

  for_every_fault("save", [&](trial& run) {
    std::ofstream(folder / "index") << "old";
    const TestType index(run.device(), scattered(0, held));
    REQUIRE(index.contains(scattered(0, 1))[0] == 1);
    const bool saved = run.attempt([&] { index.save(folder / "index"); });
    const bool whole = read_file() == (saved ? complete : "old");
    CHECK(whole);
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
    inspect_index(run, index);
  });
}

TEST_CASE("a fault in a compact index's build throws and leaks nothing", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  for_every_fault("compact", [](trial& run) {
    std::optional<copse::sorted_index<key>> built;
    if (run.attempt([&] {
          built.emplace(run.device(), scattered(0, held), copse::sorted_index_options{true});
        })) {
      inspect_index(run, *built);
    }
  });
}

TEST_CASE("a fault in an array leaves the old elements", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const std::vector<copse::row> before = rows_from(0, held);
  const auto sweep = [&](const char* name, const std::vector<copse::row>& after,
                         const std::function<void(row_array&)>& change) {
    for_every_fault(name, [&](trial& run) {
      row_array values(run.device(), before);
      const bool changed = run.attempt([&] { change(values); });
      run.inspect("a copy",
                  [&] { return values.clone().to_vector() == (changed ? after : before); });
    });
  };
  sweep("append", rows_from(0, grown),
        [](row_array& values) { values.append(rows_from(held, grown - held)); });
  std::vector<copse::row> padded = before;
  padded.resize(grown);
  sweep("resize", padded, [](row_array& values) { values.resize(grown); });
  sweep("write", rows_from(1, held), [](row_array& values) {
    const auto part = values.read(10, 10);
    for (copse::row& each : values.write()) {
      ++each;
    }
  });
  sweep("gather", rows_from(1, held - 1), [](row_array& values) {
    const row_array rows(values.context(), rows_from(1, held - 1));
    row_array gathered = copse::gather(values, rows, 0U);
    values = std::move(gathered);
  });
}

TEST_CASE("a fault in an arena leaves the old objects", "[reliability][faults]") {
  for_every_fault("growth", [](trial& run) {
    copse::arena memory(run.device());
    const int* old = nullptr;
    {
      auto guard = memory.write();
      old = guard.make<int>(7);
    }
    const int* added = nullptr;
    run.attempt([&] {
      auto guard = memory.write();
      guard.make_array<char>(100'000);
      added = guard.make<int>(8);
    });
    run.inspect("the objects", [&] {
      const auto guard = memory.read();
      return *old == 7 && (added == nullptr || *added == 8);
    });
  });
}

TEST_CASE("a fault in a map's edit leaves the old values", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  // With most values dead, the next insert first drops them.
  const std::size_t at_first = GENERATE(held, grown);
  for_every_fault("assign", [&](trial& run) {
    copse::map<key, copse::row> values(run.device(), scattered(0, at_first),
                                       rows_from(0, at_first));
    values.erase(scattered(held, grown - held));
    const bool edited = run.attempt_edit(
        [&] { values.insert_or_assign(scattered(0, grown), rows_from(9, grown)); });
    const content right = edited ? content{.end = grown, .shift = 9} : content{};
    run.inspect("the values", [&] {
      values.verify();
      return values.find(scattered(0, grown), copse::npos) == right.rows();
    });
  });
}

TEST_CASE("a kernel that fails late surfaces at every wait and read", "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const std::vector<std::function<void(const copse::event&, const row_array&)>> ways{
      [](const copse::event& done, const row_array& /*rows*/) { done.wait(); },
      [](const copse::event& done, const row_array& /*rows*/) {
        static_cast<void>(done.duration());
      },
      [](const copse::event& /*done*/, const row_array& rows) { rows.context().wait(); },
      [](const copse::event& /*done*/, const row_array& rows) { static_cast<void>(rows.read()); },
      [](const copse::event& /*done*/, const row_array& rows) {
        static_cast<void>(copse::gather(rows, rows, 0U).to_vector());
      },
  };
  for (std::size_t way = 0; way < ways.size(); ++way) {
    CAPTURE(way);
    const copse::context device = new_context_on_test_device();
    const copse::sorted_index<key> index(device, scattered(0, held));
    const key_array queries(device, scattered(0, held));
    row_array rows(device, held);

    const strict::scoped_fault late(strict::fault::kernel, 1);
    const copse::event done = index.find(queries, rows);
    CHECK_THAT(
        message_of<copse::device_error>([&] { ways[way](done, rows); }),
        ContainsSubstring("clEnqueueNDRangeKernel") && ContainsSubstring("CL_OUT_OF_RESOURCES"));
    CHECK_THROWS_AS(rows.to_vector(), copse::device_error);
  }
}
