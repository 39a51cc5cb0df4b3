// Spreads one index over the devices of several ranks: mpirun -n 4 distributed_search

#include <cstdint>
#include <random>
#include <vector>

#include <fmt/core.h>
#include <mpi.h>
#include <copse/mpi/sorted_index.hpp>

#include "cli/command_line.hpp"

namespace {

using key = std::uint64_t;

// Twice an odd factor makes the keys scattered, distinct and even. So any rank knows the right
// answer to a query without holding the keys.
key key_of(copse::mpi::row row) { return row * 0x9E3779B97F4A7C15U * 2; }

int distributed_search(cli::command_line& line) {
  std::uint32_t key_count = 1U << 20U;
  std::uint32_t query_count = 1U << 20U;
  std::uint32_t seed = 1;
  line.option("--keys", key_count, "Keys that each rank brings", 1, 1U << 31U);
  line.option("--queries", query_count, "Keys that each rank searches for; about half are present");
  line.option("--seed", seed, "Seed of the random queries");
  line.parse();

  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const copse::context device = copse::mpi::open_device(MPI_COMM_WORLD, line.device_selector());

  // Rows count through rank 0's keys, then rank 1's, and so on.
  std::vector<key> keys(key_count);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = key_of(static_cast<std::size_t>(rank) * keys.size() + i);
  }
  const copse::mpi::sorted_index<key> index(MPI_COMM_WORLD, device, keys);
  fmt::print(stderr, "Rank {}: {} keys on device {}, {}\n", rank, index.shard_size(),
             device.device().number, device.device().name);

  std::mt19937_64 random(std::uint64_t{seed} << 32U | static_cast<std::uint32_t>(rank));
  std::vector<key> queries(query_count);
  std::vector<copse::mpi::row> expected(query_count);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const copse::mpi::row row = random() % index.size();
    const bool hit = random() % 2 == 0;
    queries[i] = hit ? key_of(row) : key_of(row) + 1;
    expected[i] = hit ? row : copse::mpi::npos;
  }

  // Every rank asks at once, and gets the answers to its own queries.
  int passed = index.find(queries) == expected ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &passed, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  if (rank == 0) {
    fmt::print("Searched {} keys from each of {} ranks in an index having {} keys\n{}\n",
               queries.size(), ranks, index.size(), passed != 0 ? "Passed!" : "Failed!");
  }
  return passed != 0 ? 0 : 1;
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
  const int status = cli::run(argc, argv,
                              "Builds one index from the keys of all MPI ranks, searches it "
                              "from each, and checks every answer.",
                              distributed_search);
  // A rank that fails by itself must not wait for the others; its exit makes mpirun end them.
  if (status == 0) {
    MPI_Finalize();
  }
  return status;
}
