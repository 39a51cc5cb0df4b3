// Searches an index that is spread over MPI ranks.

#include <cstdint>
#include <cstdio>
#include <vector>

#include <copse/mpi/sorted_index.hpp>

int main() try {
  int level = MPI_THREAD_SINGLE;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  const std::vector<std::int32_t> keys{30, 10, 20};
  const copse::mpi::sorted_index<std::int32_t> index(MPI_COMM_WORLD,
                                                     copse::mpi::open_device(MPI_COMM_WORLD), keys);
  const std::vector<copse::mpi::row> rows = index.find(std::vector{20, 25});
  MPI_Finalize();
  return rows == std::vector<copse::mpi::row>{2, copse::mpi::npos} ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
