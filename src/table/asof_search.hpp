#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include <copse/asof_join.hpp>
#include <copse/detail/any_index.hpp>

#include "column/shared_column.hpp"
#include "table/asof_sweep.hpp"

namespace copse::detail {

/// Finds the right rows of an as-of join, on codes and on times of one type of key. What one of its
/// ways needs is built on first use, and kept. Safe from many threads.
class asof_search {
 public:
  /// The codes are below `groups`, or `npos`, which matches nothing.
  asof_search(timed_codes right, std::size_t groups) : right_(std::move(right)), groups_(groups) {}

  /// `most_apart` is a distance between integers, which their type need not hold, or a float's
  /// bits.
  [[nodiscard]] shared_column match(const timed_codes& left, direction way, bool exact,
                                    std::uint64_t most_apart) const;

 private:
  /// A sweep passes all right rows, so only the first few short probes may have one.
  [[nodiscard]] bool affords_sweep(std::size_t left_rows) const;
  /// These two are as `asof_sweep::closest`, for any order and device. The second is for short
  /// sides on a GPU: it needs no kernels for 128-bit keys, and its few launches take less time than
  /// building an index.
  [[nodiscard]] region search(const timed_codes& left, bool later, bool exact) const;
  [[nodiscard]] region bisect(const timed_codes& left, bool later, bool exact) const;
  [[nodiscard]] any_index indexed_right() const;
  [[nodiscard]] shared_column keys_of(const timed_codes& side, std::int32_t step) const;

  timed_codes right_;
  std::size_t groups_;
  mutable std::atomic<std::size_t> short_probes_ = 0;
  mutable std::mutex building_;
  mutable std::optional<any_index> index_;
  mutable std::optional<timeline> ordered_;
};

}  // namespace copse::detail
