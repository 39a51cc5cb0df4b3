#pragma once

// Tests here use CHECK, never REQUIRE: a rank that left a test early would strand the others.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <copse/mpi/sorted_index.hpp>

#include "harness/test_device.hpp"

namespace copse::test {

class mpi_world {
 public:
  mpi_world() {
    int value = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &value);
    MPI_Comm_rank(MPI_COMM_WORLD, &value);
    rank = static_cast<std::size_t>(value);
    MPI_Comm_size(MPI_COMM_WORLD, &value);
    size = static_cast<std::size_t>(value);
  }
  mpi_world(const mpi_world&) = delete;
  mpi_world& operator=(const mpi_world&) = delete;
  ~mpi_world() { MPI_Finalize(); }

  [[nodiscard]] bool is_last() const { return rank + 1 == size; }

  /// This rank's even share of what all ranks hold alike.
  template <class K>
  [[nodiscard]] std::span<const K> share_of(const std::vector<K>& all) const {
    return {all.data() + all.size() * rank / size, all.data() + all.size() * (rank + 1) / size};
  }

  [[nodiscard]] std::uint64_t reduce(std::uint64_t value, MPI_Op operation) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, operation, all);
    return value;
  }

  MPI_Comm all = MPI_COMM_WORLD;
  std::size_t rank = 0;
  std::size_t size = 0;
};

/// Starts MPI on first use.
inline const mpi_world& world() {
  static const mpi_world instance;
  return instance;
}

/// An index whose exchanges bring at most `limit` items to a rank.
template <class K>
mpi::sorted_index<K> index_in_pieces(std::span<const K> keys, std::size_t limit) {
  return detail::internals::make<mpi::sorted_index<K>>(detail::sharded_index(
      world().all, test_device(), detail::key_type_of<K>(), keys.data(), keys.size(), limit));
}

}  // namespace copse::test
