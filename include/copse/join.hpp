#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <copse/detail/columns.hpp>
#include <copse/detail/planned_copies.hpp>
#include <copse/index.hpp>
#include <copse/results.hpp>

namespace copse {

enum class how {
  inner,
  /// Also each left row without a partner, in its place, with `npos`.
  left,
  /// As `left`, and then each right row without a partner.
  outer,
  /// Only `.left`: each row that has a partner, once.
  semi,
  /// Only `.left`: each row that has none.
  anti,
};

/// Pair `i` is `left[i]` and `right[i]`. They go by left row, and then by right row.
struct row_pairs {
  std::vector<row> left;
  std::vector<row> right;

  friend bool operator==(const row_pairs&, const row_pairs&) = default;
};

/// The same on the device.
struct array_row_pairs {
  array<row> left;
  array<row> right;
};

namespace detail {

struct pair_buffers {
  buffer left;
  buffer right;
};

pair_buffers join_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right, how kind);
pair_buffers expand_matches(const context& device, const typed_column& offsets,
                            const typed_column& rows);

template <bool OnDevice, class Join>
auto delivered_pairs(const context& device, Join make_pairs) {
  // The left side's memory is free again before the right side is copied.
  const std::size_t sides = OnDevice ? 0 : device.device().shares_host_memory ? 1 : 2;
  const planned_copies copies({.on_host = sides * sizeof(row)});
  pair_buffers pairs = make_pairs();
  using result = std::conditional_t<OnDevice, array_row_pairs, row_pairs>;
  return result{delivered<OnDevice, array<row>>(std::move(pairs.left)),
                delivered<OnDevice, array<row>>(std::move(pairs.right))};
}

struct join_function {
  template <any_key Left, same_key<Left> Right>
  [[nodiscard]] auto operator()(const context& device, Left&& left, Right&& right,
                                how kind = how::inner) const {
    return with_columns(left, [&](const auto& lefts, auto on_device) {
      return delivered_pairs<on_device>(device, [&] {
        return with_columns(right, [&](const auto& rights, auto) {
          return join_keys(device, lefts, rights, kind);
        });
      });
    });
  }
};

struct pairs_of_function {
  [[nodiscard]] row_pairs operator()(const context& device, const matches& found) const {
    return delivered_pairs<false>(device, [&] {
      return expand_matches(device, batch_of(found.offsets).get(), batch_of(found.rows).get());
    });
  }
  [[nodiscard]] array_row_pairs operator()(const context& device,
                                           const array_matches& found) const {
    return delivered_pairs<true>(device, [&] {
      return expand_matches(device, batch_of(found.offsets).get(), batch_of(found.rows).get());
    });
  }
};

}  // namespace detail

/// `join(device, left_key, right_key, how = how::inner)`: the pairs of rows with equal keys, as
/// `array_row_pairs` if the first column is on the device, or else as `row_pairs`. Both keys have
/// the same types. Blocks. A result too large for the device or the host is `out_of_memory`, which
/// names the number of pairs.
inline constexpr detail::join_function join{};

/// `pairs_of(device, matches)`: each query's position with each of its rows, from `find_all`,
/// `range` or `overlaps`.
inline constexpr detail::pairs_of_function pairs_of{};

}  // namespace copse
