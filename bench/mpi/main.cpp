// Times copse::mpi::sorted_index by phase, and measures how evenly it spreads skewed keys.
// Ranks must repeat in step, which Google Benchmark's adaptive loop does not do.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include <fmt/core.h>
#include <mpi.h>
#include <copse/mpi/sorted_index.hpp>

#include "cli/command_line.hpp"

namespace {

using key = std::uint64_t;

/// Distinct keys, as a rising function of their place in sorted order, which is `lower_bound`.
struct key_shape {
  const char* name;
  key (*at)(std::uint64_t place, unsigned log2_keys);
  bool arrives_sorted = false;
};

key uniform_key(std::uint64_t place, unsigned log2_keys) { return place << (64 - log2_keys); }

// Half of these lie in the lowest two-billionth of their range.
key exponential_key(std::uint64_t place, unsigned log2_keys) {
  const double share = std::ldexp(static_cast<double>(place), -static_cast<int>(log2_keys));
  return place + static_cast<key>(std::exp2(62 * share));
}

// Each cluster is a run of consecutive keys, and half as large as the one before.
key clustered_key(std::uint64_t place, unsigned log2_keys) {
  return key(std::countl_one(place << (64 - log2_keys))) << 56U | place;
}

constexpr std::array shapes{
    key_shape{"uniform", uniform_key}, key_shape{"exponential", exponential_key},
    key_shape{"exponential, sorted", exponential_key, true}, key_shape{"clusters", clustered_key}};

double over_ranks(double value, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

/// Until the last rank has finished.
template <class Step>
double seconds_for(Step step) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  step();
  return over_ranks(MPI_Wtime() - start, MPI_MAX);
}

struct scaling_run {
  unsigned log2_keys = 24;
  std::uint32_t query_count = 1U << 22U;
  unsigned iterations = 5;
  std::uint64_t rank = 0;
  std::uint64_t ranks = 0;

  [[nodiscard]] std::uint64_t total() const { return std::uint64_t{1} << log2_keys; }

  /// An odd factor shuffles the rows.
  [[nodiscard]] std::uint64_t place_of(const key_shape& shape, copse::mpi::row row) const {
    return shape.arrives_sorted ? row : row * 0x9E3779B97F4A7C15U % total();
  }

  /// Prints a line of the table, and gives whether every answer was right.
  [[nodiscard]] bool measure(const copse::context& device, const key_shape& shape) const {
    std::vector<key> keys;
    for (copse::mpi::row row = total() * rank / ranks; row < total() * (rank + 1) / ranks; ++row) {
      keys.push_back(shape.at(place_of(shape, row), log2_keys));
    }
    std::mt19937_64 random(rank);
    std::vector<key> queries(query_count);
    std::vector<copse::mpi::row> expected(query_count);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      expected[i] = random() % total();
      queries[i] = shape.at(place_of(shape, expected[i]), log2_keys);
    }

    // The first build and the first search compile kernels.
    copse::mpi::sorted_index<key> index(MPI_COMM_WORLD, device, keys);
    const double build = seconds_for([&] { index = {MPI_COMM_WORLD, device, keys}; });
    bool right = index.find(queries) == expected;

    double whole = 0;
    copse::detail::phase_times phases;
    for (unsigned i = 0; i < iterations; ++i) {
      std::vector<copse::mpi::row> rows;
      whole += seconds_for([&] { rows = index.find(queries); }) / iterations;
      right = right && rows == expected;
      const copse::detail::phase_times last = copse::detail::internals::of(index).last_times();
      phases.routing += last.routing;
      phases.exchange += last.exchange;
      phases.search += last.search;
    }

    const auto parts = static_cast<double>(ranks);
    const auto mean_ms = [&](double sum) {
      return over_ranks(sum, MPI_SUM) / parts / iterations * 1e3;
    };
    const std::array times{mean_ms(phases.routing), mean_ms(phases.exchange),
                           mean_ms(phases.search)};
    const double largest = over_ranks(static_cast<double>(index.shard_size()), MPI_MAX);
    right = over_ranks(right ? 1 : 0, MPI_MIN) == 1;
    if (rank == 0) {
      fmt::print("| {} | {:.3f} | {:.0f} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |{}\n", shape.name,
                 largest * parts / static_cast<double>(total()), build * 1e3, times[0], times[1],
                 times[2], query_count * parts / whole / 1e6, right ? "" : " WRONG ANSWERS");
    }
    return right;
  }
};

int scaling_bench(cli::command_line& line) {
  scaling_run run;
  line.option("--log2-keys", run.log2_keys, "All ranks together have 2^N keys", 1, 40);
  line.option("--queries", run.query_count, "Queries from each rank", 1);
  line.option("--iterations", run.iterations, "Searches to time", 1);
  line.parse();

  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  run.rank = static_cast<std::uint64_t>(rank);
  run.ranks = static_cast<std::uint64_t>(ranks);
  const copse::context device = copse::mpi::open_device(MPI_COMM_WORLD, line.device_selector());
  if (rank == 0) {
    fmt::print(
        "find: {} ranks on {}; 2^{} 64-bit keys; {} queries a rank\n\n"
        "| keys | largest shard / mean | build ms | routing ms | exchange ms | search ms "
        "| M queries/s |\n|---|--:|--:|--:|--:|--:|--:|\n",
        ranks, device.device().name, run.log2_keys, run.query_count);
  }
  bool right = true;
  for (const key_shape& shape : shapes) {
    right = run.measure(device, shape) && right;
  }
  return right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  // Copse and the driver run threads of their own, which never call MPI.
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  if (level < MPI_THREAD_FUNNELED) {
    fmt::print(stderr, "error: this MPI does not allow threads; use one that does\n");
    return 1;
  }
  const int status = cli::run(
      argc, argv, "Times an index over MPI ranks by phase. Start it with mpirun.", scaling_bench);
  if (status == 0) {
    MPI_Finalize();
  }
  return status;
}
