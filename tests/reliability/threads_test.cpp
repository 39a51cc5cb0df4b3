#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <future>
#include <latch>
#include <vector>

#include "harness/catch.hpp"
#include "harness/child_test.hpp"
#include "harness/scoped_variable.hpp"
#include "harness/test_device.hpp"
#include "memory/dear_svm.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

namespace {

constexpr std::size_t thread_count = 6;
constexpr std::size_t asked = 3000;

/// Starts all threads together, and checks that each gives true. Catch2's assertions are not safe
/// on other threads.
void check_on_threads(const std::function<bool(std::size_t thread)>& work) {
  std::latch start(thread_count);
  std::vector<std::future<bool>> threads;
  threads.reserve(thread_count);
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      return work(thread);
    }));
  }
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    CAPTURE(thread);
    CHECK(threads[thread].get());
  }
}

/// Each thread goes through every kind of const call, starting with a different one.
template <class Index>
void query_from_threads(const Index& index, std::size_t first, std::size_t end) {
  const keys queries = scattered(0, asked);
  const std::vector<copse::row> right = answers(asked, first, end);
  const copse::array<key> shared_queries(index.context(), queries);
  const std::vector<std::function<bool()>> calls{
      [&] { return index.find(queries) == right; },
      [&] { return index.find(shared_queries).to_vector() == right; },
      [&] {
        bool same = true;
        for (std::size_t i = 0; i < asked; i += 97) {
          same = same && index.find(queries[i]) == right[i];
        }
        return same;
      },
      [&] { return index.find(copse::array<key>(index.context(), queries)).to_vector() == right; },
      [&] {
        index.verify();
        return index.entries().keys.size() == end - first;
      },
      [&] { return shared_queries.read(7, 1)[0] == queries[7]; },
      [&] { return index.clone().find(queries) == right && shared_queries.to_vector() == queries; },
  };
  check_on_threads([&](std::size_t thread) {
    bool same = true;
    for (std::size_t turn = 0; turn < 2 * calls.size(); ++turn) {
      same = same && calls[(thread + turn) % calls.size()]();
    }
    return same;
  });
}

template <class Index>
bool edit_and_search(std::size_t step) {
  Index index(test_device());
  bool same = true;
  for (std::size_t round = 0; round < 4; ++round) {
    const std::size_t end = (round + 1) * step;
    same = same && index.insert(scattered(end - step, step), rows_from(end - step, step)) == step &&
           index.erase(scattered(round, 1)[0]) == 1 &&
           index.find(scattered(0, asked)) == answers(asked, round + 1, end);
  }
  index.verify();
  return same;
}

constexpr const char* cached_source = "kernel void answer(global int* out) { *out = 42; }";

}  // namespace

TEMPLATE_TEST_CASE("many threads query one index", "[reliability][threads]", copse::bst<key>,
                   copse::btree<key>, copse::hash_table<key>, copse::sorted_index<key>) {
  const scoped_tuning tuned;
  if (GENERATE(false, true)) {
    tuned->search_host_memory = false;
    tuned->staging_bytes = 4096;
    tuned.search().group_queries = true;
    tuned.search().group_min_index_bytes = 0;
    tuned.search().group_min_queries = 0;
  }
  TestType index(test_device(), scattered(0, 1000));
  query_from_threads(index, 0, 1000);

  // An edit may leave the index open to the host, for the first search to close.
  if constexpr (editable<TestType>) {
    index.insert(scattered(1000, 1000), rows_from(1000, 1000));
    query_from_threads(index, 0, 2000);
    index.erase(scattered(0, 1)[0]);
    query_from_threads(index, 1, 2000);
  }
}

TEMPLATE_TEST_CASE("an index and an array move into SVM while other threads search with them",
                   "[reliability][threads]", copse::hash_table<key>, copse::sorted_index<key>) {
  const dear_svm dear;
  const scoped_tuning tuned(dear.device);
  tuned->search_host_memory = false;
  tuned->staging_bytes = 1024;
  for (int round = 0; round < 3; ++round) {
    query_from_threads(TestType(dear.device, scattered(0, 1000)), 0, 1000);
  }
  CHECK(dear.moves() == 2);  // The later rounds reuse the blocks of the first.
}

TEST_CASE("threads share the copying of several arrays at once", "[reliability][threads]") {
  strict::pose gpu = strict::current_pose();
  gpu.discrete = true;
  const std::size_t number = test_device().device().number;
  const strict::scoped_pose posed(gpu);
  const copse::context device(copse::devices().at(number));
  check_on_threads([&](std::size_t thread) {
    const std::vector<copse::row> rows = rows_from(thread, 1'700'000);
    return copse::array<copse::row>(device, rows).to_vector() == rows;
  });
}

TEST_CASE("separate containers are edited at once on one context", "[reliability][threads]") {
  check_on_threads([](std::size_t thread) {
    const std::size_t step = 300 + 50 * thread;
    const std::vector<std::function<bool(std::size_t)>> jobs{
        edit_and_search<copse::bst<key>>, edit_and_search<copse::btree<key>>,
        edit_and_search<copse::hash_table<key>>, [](std::size_t count) {
          copse::array<copse::row> grown(test_device());
          for (std::size_t first = 0; first < 8 * count; first += count) {
            grown.append(rows_from(first, count));
          }
          return grown.to_vector() == rows_from(0, 8 * count);
        }};
    bool same = true;
    for (std::size_t turn = 0; turn < jobs.size(); ++turn) {
      same = same && jobs[(thread + turn) % jobs.size()](step);
    }
    return same;
  });
}

TEST_CASE("threads build one program and launch one kernel at once", "[reliability][threads]") {
  check_on_threads([](std::size_t thread) {
    const copse::program program(test_device(),
                                 "kernel void put(global ulong* out, ulong n) { *out = n; }");
    const copse::kernel put(program, "put");
    copse::array<std::uint64_t> out(test_device(), 1);
    bool same = true;
    for (std::uint64_t value = thread * 100; value < thread * 100 + 30; ++value) {
      put(copse::ndrange{1}, out, value);
      same = same && out.to_vector()[0] == value;
    }
    return same;
  });
}

TEST_CASE("child that uses the program cache", "[.child]") {
  const char* folder = std::getenv("COPSE_TEST_SHARED_CACHE");
  REQUIRE(folder != nullptr);
  // The driver has chosen the place for its own cache by now.
  const copse::context& device = test_device();
  const scoped_variable cache_home("XDG_CACHE_HOME", folder);
  const scoped_variable cache_on("COPSE_CACHE", std::nullopt);
  copse::array<int> out(device, 1);
  copse::kernel(copse::program(device, cached_source), "answer")(copse::ndrange{1}, out);
  CHECK(out.to_vector()[0] == 42);
}

TEST_CASE("two processes share the program cache", "[reliability][threads]") {
  const scratch_folder cache;
  const scoped_variable shared("COPSE_TEST_SHARED_CACHE", cache.path().string());
  const auto run_two = [&] {
    const child_test one("child that uses the program cache");
    const child_test other("child that uses the program cache");
    for (const child_test::outcome& ended : {one.wait(), other.wait()}) {
      INFO(ended.output);
      CHECK(ended.status == 0);
    }
    std::vector<std::filesystem::file_time_type> written;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(cache / "copse")) {
      if (entry.is_regular_file()) {
        written.push_back(entry.last_write_time());
      }
    }
    return written;
  };
  const auto after_race = run_two();
  CHECK(after_race.size() == 1);
  const bool reused = run_two() == after_race;
  CHECK(reused);
}
