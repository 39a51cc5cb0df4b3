#pragma once

// The tallies of kernels/algorithms/tallies.h, which any number of pieces add to.

#include <cstddef>
#include <cstdint>
#include <optional>

#include <copse/reduce.hpp>

#include "algorithms/coded_piece.hpp"

namespace copse::detail {

/// Throws `usage_error` if codes cannot name so many.
void check_group_count(std::size_t groups);

/// The first three are those of `operation`.
enum class tallied : std::uint32_t { sum, minimum, maximum, count, lead, product };

/// As the kernels take the type of a number or a wide decimal.
std::uint32_t tallied_type(key_type type);

class group_tally;

/// All are `arranged` by the piece. Without numbers, a sum is of ones, and a minimum or maximum is
/// of the rows' own numbers.
struct tallied_values {
  placed_elements numbers;
  /// The second factor of a product.
  placed_elements others;
  placed_elements nulls;
  /// For floats, the tallies of their leads, to which these rows have been added.
  const group_tally* leads = nullptr;
  const group_tally* other_leads = nullptr;
};

class group_tally {
 public:
  /// It gets at most `rows` rows in all.
  group_tally(const context& device, tallied kind, std::size_t rows, key_type type = {scalar::u32},
              std::optional<key_type> other = std::nullopt);
  /// Adds integers, or without them ones, straight to totals of 64 bits.
  static group_tally wrapping(const buffer& totals, scalar type);

  /// About how often `add` touches a group's memory for each row.
  [[nodiscard]] std::size_t visits() const;
  /// A later piece may have more groups.
  void add(const coded_piece& piece, const tallied_values& values);

  [[nodiscard]] const context& device() const noexcept { return limbs_.owner(); }
  [[nodiscard]] tallied kind() const noexcept { return kind_; }
  [[nodiscard]] key_type type() const noexcept { return type_; }
  [[nodiscard]] std::uint32_t groups() const noexcept {
    return static_cast<std::uint32_t>(limbs_.size());
  }
  /// The limbs of each group.
  [[nodiscard]] std::uint32_t width() const noexcept { return width_; }
  [[nodiscard]] region limbs() const { return region(limbs_.memory()); }
  /// Counts, and sums whose `width` is 2, as numbers of 64 bits.
  [[nodiscard]] shared_column words(key_type type) const {
    return {buffer(limbs_.memory(), sizeof(std::uint64_t), groups()), type};
  }

 private:
  void pass(const coded_piece& piece, const tallied_values& values, std::uint32_t part,
            bool clears) const;
  bool takes_common_lead(const coded_piece& piece, const tallied_values& values);
  void follow(const tallied_values& values) const;
  [[nodiscard]] region copy_of_limbs() const;

  tallied kind_;
  std::size_t rows_;
  key_type type_;
  key_type other_;
  /// The limbs that a work-group needs for a group.
  std::uint32_t slot_limbs_;
  std::uint32_t width_;
  buffer limbs_;
  bool started_ = false;
  /// For leads, what they were before the last piece.
  region before_;
  /// Or the one that all groups have, if not zero.
  std::uint32_t common_lead_ = 0;
};

/// Null if there is no tally.
inline region limbs_of(const context& device, const group_tally* tally) {
  return tally != nullptr ? tally->limbs() : region(device);
}

}  // namespace copse::detail
