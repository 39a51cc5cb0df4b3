#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include <mpi.h>

#include <copse/context.hpp>
#include <copse/detail/any_index.hpp>
#include <copse/detail/type_name.hpp>

namespace copse::detail {

class shard_core;

/// Where this rank spent a query, in seconds. Waiting for slower ranks counts as exchange.
struct phase_times {
  double routing = 0;
  double exchange = 0;
  double search = 0;
};

/// A `mpi::sorted_index` without its key type.
class sharded_index {
 public:
  /// The most items that one exchange can bring to a rank. Even the widest, of 24 bytes, then stay
  /// below 2^31 bytes.
  static constexpr std::size_t default_exchange_limit = std::size_t{1} << 25;

  sharded_index(MPI_Comm native, const context& device, key_type type, const void* keys,
                std::size_t count, std::size_t exchange_limit = default_exchange_limit);
  sharded_index(sharded_index&&) noexcept;
  sharded_index& operator=(sharded_index&&) noexcept;
  ~sharded_index();

  [[nodiscard]] std::vector<std::uint64_t> answer(query asked, const void* keys,
                                                  std::size_t count) const;
  [[nodiscard]] std::uint64_t size() const noexcept;
  [[nodiscard]] std::size_t shard_size() const noexcept;
  [[nodiscard]] phase_times last_times() const;

 private:
  [[nodiscard]] shard_core& core() const;

  std::unique_ptr<shard_core> core_;
};

}  // namespace copse::detail
