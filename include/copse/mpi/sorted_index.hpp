#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <mpi.h>

#include <copse/context.hpp>
#include <copse/error.hpp>
#include <copse/key.hpp>
#include <copse/mpi/detail/sharded_index.hpp>
#include <copse/mpi/device.hpp>

namespace copse::mpi {

/// A key's position among the keys of all ranks, taken in rank order.
using row = std::uint64_t;

/// The answer where there is no row.
inline constexpr row npos = ~row{0};

/// One `copse::sorted_index` over the keys of all ranks, cut by key range into a shard for each.
///
/// The constructor, the queries and the destructor are collective: every rank makes the same calls
/// in the same order, from one thread at a time. Each passes a batch of its own, which may be
/// empty, and gets its answers in the same order. If a call fails on one rank, it throws the same
/// exception on all. A query travels to one shard, and its answer travels back.
template <detail::key K>
class sorted_index {
 public:
  using key_type = K;

  /// From this rank's share of the keys, in any order. A shard holds up to 2^32 - 2 entries.
  sorted_index(MPI_Comm ranks, const copse::context& device, std::span<const K> keys)
      : inner_(ranks, device, detail::key_type_of<K>(), keys.data(), keys.size()) {}

  /// For each query, the row of the first equal key, or `npos`.
  [[nodiscard]] std::vector<row> find(std::span<const K> keys) const {
    return inner_.answer(detail::query::find, keys.data(), keys.size());
  }
  /// For each query, the row of the last entry whose key is not greater, or `npos`.
  [[nodiscard]] std::vector<row> floor(std::span<const K> keys) const {
    return inner_.answer(detail::query::floor, keys.data(), keys.size());
  }
  /// For each query, the row of the first entry whose key is not less, or `npos`.
  [[nodiscard]] std::vector<row> ceiling(std::span<const K> keys) const {
    return inner_.answer(detail::query::ceiling, keys.data(), keys.size());
  }
  /// For each query, the number of keys that are less.
  [[nodiscard]] std::vector<std::uint64_t> lower_bound(std::span<const K> keys) const {
    return inner_.answer(detail::query::lower_bound, keys.data(), keys.size());
  }

  /// The number of keys on all ranks together.
  [[nodiscard]] std::uint64_t size() const noexcept { return inner_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }
  /// The number of keys on this rank's device.
  [[nodiscard]] std::size_t shard_size() const noexcept { return inner_.shard_size(); }

 private:
  friend detail::internals;
  explicit sorted_index(detail::sharded_index index) : inner_(std::move(index)) {}

  detail::sharded_index inner_;
};

}  // namespace copse::mpi
