#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "algorithms/overflow_check.hpp"
#include "algorithms/scan.hpp"

namespace copse::detail {

/// Throws `usage_error` if codes cannot name so many.
void check_group_count(std::size_t groups);

enum class with_counts : bool { no, yes };

/// The tallies of kernels/algorithms/reduce_by.cl, which any number of pieces add to. There is at
/// least one group.
class group_tallies {
 public:
  /// Integers sum exactly. With counts, sums finish as means, and minima and maxima know their
  /// empty groups.
  group_tallies(const context& device, std::size_t groups, scalar type, operation wanted,
                with_counts counted = with_counts::no);
  /// Adds integers straight to totals of 64 bits, which need no finish.
  static group_tallies wrapping(const region& totals, std::size_t groups, scalar type);

  [[nodiscard]] std::size_t scratch_per_row() const;
  /// Null values are all one. If there is one group, null codes are all zero.
  void add(const region& codes, const region& values, std::size_t count);

  /// For all but sums of integers. The first `known` totals have values to combine with.
  void finish(const region& totals, std::size_t known = 0) const;
  /// For sums of integers. Blocks, and an `overflow_error` leaves the known totals as they were.
  void finish_checked(const region& totals, std::size_t known, const overflow_check& check) const;
  /// For minima and maxima with counts. `empty` gets a byte for each group.
  void finish_with_nulls(const region& results, const region& empty) const;

  /// Each group's sum of integers in 128 bits, and its rows in 64; null without counts.
  [[nodiscard]] const region& exact_sums() const noexcept { return limbs_; }
  [[nodiscard]] const region& counts() const noexcept { return counts_; }

 private:
  enum class step { leads, limbs, wrapping_sums };

  struct windowed_rows {
    region codes;
    number_column values;
    /// Null if there is one window.
    region starts;
  };

  group_tallies(const context& device, std::size_t groups, scalar type, operation wanted,
                const region& wrapping_totals);

  [[nodiscard]] region zeroed_limbs(std::size_t count) const;
  [[nodiscard]] library_program kernels(const std::vector<library_program::number>& defines) const;
  [[nodiscard]] windowed_rows partition(windowed_rows rows) const;
  void tally(const windowed_rows& rows, operation wanted, step taken, const region& tallies) const;
  void finish(const region& totals, std::size_t known, const region& empty,
              const overflow_check* check) const;

  context device_;
  std::uint32_t groups_;
  scalar type_;
  operation wanted_;
  bool exact_;
  std::uint32_t shift_;
  std::uint32_t spread_;
  std::uint32_t windows_;
  region leads_;
  region limbs_;
  region counts_;
  /// Not zero for a group that has a row.
  region seen_;
  bool started_ = false;
};

}  // namespace copse::detail
