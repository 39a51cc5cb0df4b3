#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include <copse/reference.hpp>

#include "harness/catch.hpp"
#include "mpi/world.hpp"

namespace copse::test {
namespace {

std::vector<mpi::row> widened(const std::vector<row>& rows) {
  std::vector<mpi::row> wide(rows.size());
  std::ranges::transform(rows, wide.begin(), [](row r) { return r == npos ? mpi::npos : r; });
  return wide;
}

/// Each rank asks a different number of the queries, in an order of its own.
template <class K>
void check_answers(const mpi::sorted_index<K>& index, const std::vector<K>& all_keys,
                   std::vector<K> queries) {
  std::shuffle(queries.begin(), queries.end(), std::mt19937_64(world().rank));
  queries.resize(world().rank == 2 ? 0 : queries.size() / (world().rank + 1));
  const reference<K> expected(all_keys);
  CHECK(index.size() == all_keys.size());
  CHECK(world().reduce(index.shard_size(), MPI_SUM) == all_keys.size());
  CHECK(index.find(queries) == widened(expected.find(queries)));
  CHECK(index.floor(queries) == widened(expected.floor(queries)));
  CHECK(index.ceiling(queries) == widened(expected.ceiling(queries)));
  CHECK(index.lower_bound(queries) == widened(expected.lower_bound(queries)));
}

/// The ends of the type and the values round zero; for floats, both zeros and both NaNs too.
template <class K>
std::vector<K> notable_keys() {
  std::vector<K> keys;
  if constexpr (detail::is_pair<K>) {
    for (const auto first : notable_keys<decltype(K::first)>()) {
      for (const auto second : notable_keys<decltype(K::second)>()) {
        keys.push_back({first, second});
      }
    }
  } else {
    using limits = std::numeric_limits<K>;
    keys = {limits::lowest(), static_cast<K>(-2), 0, 1, 2, 77, limits::max()};
    if constexpr (std::floating_point<K>) {
      keys.insert(keys.end(), {-K{0}, limits::denorm_min(), limits::infinity(), -limits::infinity(),
                               limits::quiet_NaN(), -limits::quiet_NaN()});
    }
  }
  return keys;
}

std::vector<std::int32_t> counting(std::int32_t first, std::size_t count) {
  std::vector<std::int32_t> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Multiples of three below `3 * choices`.
std::vector<std::int32_t> drawn(std::size_t count, std::uint32_t choices) {
  std::mt19937 random(choices);
  std::vector<std::int32_t> values(count);
  std::ranges::generate(values, [&] { return static_cast<std::int32_t>(random() % choices * 3); });
  return values;
}

TEMPLATE_TEST_CASE("every key type is routed in the order of one index", "[mpi]", std::int32_t,
                   std::uint32_t, std::int64_t, std::uint64_t, float, double,
                   (pair<float, std::int32_t>), (pair<std::int32_t, double>),
                   (pair<double, std::uint32_t>), (pair<std::uint64_t, std::int64_t>)) {
  const std::vector<TestType> notable = notable_keys<TestType>();
  std::mt19937 random(1);
  for (const std::size_t count : {notable.size() / 2, notable.size() * 9}) {
    std::vector<TestType> keys(count);
    std::ranges::generate(keys, [&] { return notable[random() % notable.size()]; });
    check_answers<TestType>({world().all, test_device(), world().share_of(keys)}, keys, notable);
  }
}

TEST_CASE("queries on and between the ends of shards are answered as by one index", "[mpi]") {
  // Fewer keys than ranks leave shards empty; few choices make equal keys span shards.
  const std::size_t count = GENERATE(0U, 1U, 2U, 3U, 5U, 1000U, 20000U);
  const std::uint32_t choices = GENERATE(1U, 3U, 2000U);
  CAPTURE(count, choices);
  const std::vector<std::int32_t> keys = drawn(count, choices);
  check_answers<std::int32_t>({world().all, test_device(), world().share_of(keys)}, keys,
                              counting(-2, choices * 3 + 4));
}

TEST_CASE("ranks may bring no keys", "[mpi]") {
  const std::vector<std::int32_t> keys = drawn(10000, 500);
  for (std::size_t holder = 0; holder < world().size; ++holder) {
    const auto own = std::span(keys).first(world().rank == holder ? keys.size() : 0);
    check_answers<std::int32_t>({world().all, test_device(), own}, keys, counting(-2, 1504));
  }
}

TEST_CASE("keys and queries that take many exchanges keep their order", "[mpi]") {
  const std::size_t limit = GENERATE(1U, 32U, 199U);
  CAPTURE(limit);
  const std::vector<std::int32_t> keys = drawn(200, 8);
  check_answers(index_in_pieces(world().share_of(keys), limit), keys, counting(-4, 32));
}

TEST_CASE("the largest shard stays within 1.2 times the mean", "[mpi]") {
  constexpr std::size_t count = 100'000;
  using shape = std::uint64_t (*)(std::uint64_t);
  const std::array<shape, 5> shapes{
      [](std::uint64_t i) { return i; }, [](std::uint64_t i) { return ~(i * i * i); },
      [](std::uint64_t i) { return (std::uint64_t{1} << (20 + i % 40)) + i; },
      [](std::uint64_t i) { return i % 100 == 0 ? i << 40U : i; },
      [](std::uint64_t /*i*/) { return std::uint64_t{7}; }};
  for (const shape key_at : shapes) {
    // Rank 0 brings as many keys as all the others.
    std::vector<std::uint64_t> keys(world().rank == 0 ? count : count / world().size);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = key_at(world().rank * count + i);
    }
    const mpi::sorted_index<std::uint64_t> index(world().all, test_device(), keys);
    CHECK(index.shard_size() * world().size * 10 <= index.size() * 12);
  }
}

TEST_CASE("an index spans only its communicator, and outlives it", "[mpi]") {
  MPI_Comm half = MPI_COMM_NULL;
  const auto parity = static_cast<std::int32_t>(world().rank % 2);
  MPI_Comm_split(world().all, parity, 0, &half);
  const mpi::sorted_index<std::int32_t> index(half, test_device(), std::vector{parity});
  MPI_Comm_free(&half);
  CHECK(index.size() == (world().size + 1) / 2);
  CHECK(index.find(std::vector{parity, 1 - parity}) == std::vector<mpi::row>{0, mpi::npos});
}

}  // namespace
}  // namespace copse::test
