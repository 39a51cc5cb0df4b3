#pragma once

#include <cstddef>
#include <limits>

#include <copse/context.hpp>

#include "runtime/context_state.hpp"

namespace copse::detail {

/// Where a context changes from one way of working to another. Tests and the benchmark change these
/// before use, to take every path on any device and with little data. Higher layers have their own.
struct tuning {
  explicit tuning(const context_state& state)
      : search_host_memory(state.device().shares_host_memory) {
    if (state.device().kind == device_kind::cpu) {
      fitted_min_queries = std::numeric_limits<std::size_t>::max();
    }
  }

  /// Whether kernels read host batches where they lie. Set where host and device share memory.
  bool search_host_memory;
  /// Smaller pieces of a host batch leave the bus idle between copies.
  std::size_t staging_bytes = std::size_t{8} << 20;
  /// NVIDIA's driver keeps the position of a fill in a signed 32-bit number, and past it writes
  /// outside the buffer. Copies stand in for a fill that ends further into a plain buffer.
  std::size_t fill_reach_bytes = std::size_t{1} << 31;
  /// What a call that streams host columns holds of them on the device. Its waits for each piece
  /// then cost little.
  std::size_t column_piece_bytes = std::size_t{search_host_memory ? 256U : 1024U} << 20;
  /// From so many rows on, a host column that can cross the bus in a narrow form does.
  std::size_t narrowed_min_rows = std::size_t{1} << 22;

  /// Fewer rows are sorted and joined by kernels that are quick to compile, and about as fast
  /// there.
  std::size_t brief_max_rows = std::size_t{1} << 19;
  /// From this many elements on, a call gets kernels that are built for its operation and type.
  /// Never on CPUs, where the build takes longer than it saves.
  std::size_t fitted_min_queries = std::size_t{1} << 22;
};

template <class Tuning = tuning>
Tuning& tuning_of(const context& device) {
  return state_of(device).part<Tuning>();
}

}  // namespace copse::detail
