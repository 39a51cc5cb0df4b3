#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/strict_driver.hpp"
#include "harness/catch.hpp"
#include "mpi/communicator.hpp"
#include "mpi/host_fault.hpp"
#include "mpi/world.hpp"

namespace copse::test {
namespace {

std::string last_rank_prefix() { return "rank " + std::to_string(world().size - 1) + ": "; }

/// Builds and searches, in two exchanges each, while the last rank fails its first, second, ...
/// call under `Fault`, until there is none left to fail. Gives how many attempts threw `Error`.
template <class Error, class Fault, class MakeFault>
std::size_t sweep(MakeFault make_fault) {
  std::vector<std::uint32_t> keys(600 * world().size);
  std::iota(keys.rbegin(), keys.rend(), 0U);
  const std::span<const std::uint32_t> own = world().share_of(keys);
  std::vector<mpi::row> expected(own.size());
  std::iota(expected.begin(), expected.end(), world().rank * own.size());
  const auto search = [&] { return index_in_pieces(own, keys.size() / 2).find(own); };
  CHECK(search() == expected);

  for (std::size_t nth = 1, failures = 0;; ++nth) {
    std::optional<Fault> fault;
    std::optional<std::vector<mpi::row>> rows;
    std::string message;
    if (world().is_last()) {
      make_fault(fault, nth);
    }
    try {
      rows = search();
    } catch (const Error& thrown) {
      message = thrown.what();
    }
    const bool struck = fault && fault->struck();
    fault.reset();

    CAPTURE(nth);
    CHECK(world().reduce(rows ? 0 : 1, MPI_SUM) == (rows ? 0 : world().size));
    if (rows) {
      CHECK(*rows == expected);
    } else {
      CHECK_THAT(message, StartsWith(last_rank_prefix()));
      ++failures;
    }
    if (world().reduce(struck ? 1 : 0, MPI_MAX) == 0) {
      return failures;
    }
  }
}

TEST_CASE("a driver that fails on one rank throws on all, at every step", "[mpi]") {
  const strict::fault kind = GENERATE(strict::fault::flush, strict::fault::enqueue);
  CHECK(sweep<device_error, strict::scoped_fault>(
            [&](auto& fault, std::size_t nth) { fault.emplace(kind, nth); }) > 1);
}

TEST_CASE("a host that is out of memory on one rank throws on all, at every step", "[mpi]") {
  CHECK(sweep<out_of_memory, scoped_host_fault>(
            [](auto& fault, std::size_t nth) { fault.emplace(nth); }) > 10);
}

TEST_CASE("an index still answers after one rank's device was too full for a batch", "[mpi]") {
  const std::vector own{static_cast<std::int32_t>(world().rank)};
  const mpi::sorted_index<std::int32_t> index(world().all, test_device(), own);
  {
    const std::vector<std::int32_t> batch(3'000'000, own[0]);
    std::optional<strict::scoped_fault> full;
    if (world().is_last()) {
      full.emplace(strict::fault::allocation, 1, true);
    }
    CHECK_THAT(message_of<out_of_memory>([&] { return index.find(batch); }),
               StartsWith(last_rank_prefix()));
  }
  CHECK(index.find(own) == std::vector<mpi::row>{world().rank});
}

TEST_CASE("an exception keeps its details on every rank", "[mpi]") {
  const detail::communicator ranks(world().all);
  const auto on_last_rank = [&](const auto& failure) {
    ranks.together([&] {
      if (world().is_last()) {
        throw std::remove_cvref_t<decltype(failure)>(failure);
      }
    });
    FAIL_CHECK("nothing was thrown");
  };
  try {
    on_last_rank(device_error("lost", CL_INVALID_EVENT));
  } catch (const device_error& thrown) {
    CHECK(thrown.code() == CL_INVALID_EVENT);
  }
  try {
    on_last_rank(build_error("no good", "line 1\nline 2"));
  } catch (const build_error& thrown) {
    CHECK(thrown.log() == "line 1\nline 2");
  }
  CHECK(message_of<error>([&] { on_last_rank(std::logic_error("100%s")); }) ==
        last_rank_prefix() + "100%s");
  CHECK(message_of<usage_error>([&] { ranks.together([] { throw usage_error("all"); }); }) ==
        "rank 0: all");
}

TEST_CASE("ranks that disagree on the query or the key type all throw", "[mpi]") {
  if (world().size == 1) {
    return;
  }
  const mpi::sorted_index<float> index(world().all, test_device(), {});
  CHECK_THAT(
      message_of<usage_error>([&] { return world().is_last() ? index.floor({}) : index.find({}); }),
      ContainsSubstring("different queries"));
  CHECK_THAT(message_of<usage_error>([] {
               return world().is_last()
                          ? mpi::sorted_index<float>(world().all, test_device(), {}).size()
                          : mpi::sorted_index<std::int32_t>(world().all, test_device(), {}).size();
             }),
             ContainsSubstring("different types"));
}

TEST_CASE("more keys than the shards can hold are refused before any is read", "[mpi]") {
  const std::size_t count = world().is_last() ? world().size << 32U : 0;
  CHECK_THAT(message_of<usage_error>([&] {
               return detail::sharded_index(world().all, test_device(),
                                            detail::key_type_of<float>(), nullptr, count);
             }),
             ContainsSubstring("at most 4294967294"));
}

TEST_CASE("a null communicator and a moved-from index are usage errors", "[mpi]") {
  mpi::sorted_index<float> index(world().all, test_device(), std::vector{1.F});
  const mpi::sorted_index<float> taker = std::move(index);
  CHECK(taker.size() == world().size);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  CHECK_THAT(message_of<usage_error>([&] { return index.find({}); }), ContainsSubstring("moved"));
  CHECK_THAT(message_of<usage_error>([] { return mpi::open_device(MPI_COMM_NULL); }),
             ContainsSubstring("null"));
}

}  // namespace
}  // namespace copse::test
