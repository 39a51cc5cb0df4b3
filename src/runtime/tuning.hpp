#pragma once

#include <cstddef>

#include <copse/context.hpp>

namespace copse::detail {

/// Where a context changes from one way of working to another. Tests and the benchmark change these
/// before use, to take every path on any device and with little data.
struct tuning {
  /// Whether kernels read host batches where they lie. Set where host and device share memory.
  bool search_host_memory = false;
  /// Smaller pieces of a host batch leave the bus idle between copies.
  std::size_t staging_bytes = std::size_t{8} << 20;
  /// NVIDIA's driver keeps the position of a fill in a signed 32-bit number, and past it writes
  /// outside the buffer. Copies stand in for a fill that ends further into a plain buffer.
  std::size_t fill_reach_bytes = std::size_t{1} << 31;

  /// From this many queries on, a batch in an array gets kernels that are built for its query and
  /// key type. Never on CPUs, where the build takes longer than it saves.
  std::size_t fitted_min_queries = std::size_t{1} << 22;
  /// Whether those kernels may keep the start of the index in local memory.
  bool resident_search = true;

  /// Whether large batches are grouped, so that neighbours search the same part of an index.
  /// Set on all but CPUs, where the extra passes cost more than they save.
  bool group_queries = false;
  /// Most searches of a smaller index hit a GPU's cache without grouping. Trees, which a search
  /// reads in many places, are grouped from a fraction of this.
  std::size_t group_min_index_bytes = std::size_t{96} << 20;
  /// What a GPU's cache holds of an index while a batch streams through it.
  std::size_t cache_bytes = std::size_t{30} << 20;
  /// A smaller batch does not pay for three more launches.
  std::size_t group_min_queries = std::size_t{1} << 22;
  /// Queries grouped at a time. This bounds the scratch memory.
  std::size_t group_max_queries = std::size_t{1} << 27;

  /// Keys that a hash table edits at a time. This bounds the scratch memory.
  std::size_t edit_max_keys = std::size_t{1} << 27;

  /// A trip to the device for B+ tree nodes takes about as long as mapping this many bytes.
  std::size_t bytes_per_node_fetch = std::size_t{1} << 20;
};

tuning& tuning_of(const context& device);

}  // namespace copse::detail
