#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <copse/detail/columns.hpp>
#include <copse/detail/planned_copies.hpp>
#include <copse/detail/untyped_keys.hpp>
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

class join_index;

struct pair_buffers {
  buffer left;
  buffer right;
};

pair_buffers join_keys(const context& device, std::span<const typed_column> left,
                       std::span<const typed_column> right, how kind);
pair_buffers join_untyped(std::span<const column> left, std::span<const column> right, how kind,
                          bool nulls_equal);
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
  template <class Left, class Right>
  requires some_untyped<Left, Right>
  [[nodiscard]] array_row_pairs operator()(const context& device, Left&& left, Right&& right,
                                           how kind = how::inner, bool nulls_equal = false) const {
    return delivered_pairs<true>(device, [&] {
      return join_untyped(columns_of(device, left), columns_of(device, right), kind, nulls_equal);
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
///
/// `join(device, left_key, right_key, how = how::inner, nulls_equal = false)`: if either key has a
/// `column`, their types need only compare, and the pairs are on the device. A null has no partner,
/// unless `nulls_equal`.
inline constexpr detail::join_function join{};

/// The right side of many joins, prepared once. It keeps nothing of the caller's key, and never
/// changes. Copies share its memory. Safe to use from many threads.
class joiner {
 public:
  template <detail::either_key Key>
  joiner(const copse::context& device, Key&& right_key, bool nulls_equal = false)
      : device_(device), inner_(prepare(detail::columns_of(device, right_key), nulls_equal)) {}
  // Moving copies, so that no joiner is ever empty.
  joiner(const joiner&) = default;
  joiner& operator=(const joiner&) = default;
  ~joiner() = default;

  /// The pairs that `join` gives. The key has any types that compare with the right ones. They are
  /// `row_pairs` for a typed key that starts on the host, and else `array_row_pairs`. Blocks.
  template <detail::either_key Key>
  [[nodiscard]] auto probe(Key&& left_key, how kind = how::inner) const {
    return detail::delivered_pairs<detail::answers_on_device<Key>>(
        device_, [&] { return pairs_for(detail::columns_of(device_, left_key), kind); });
  }

  /// The number of right rows.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] const copse::context& context() const noexcept { return device_; }

 private:
  static std::shared_ptr<const detail::join_index> prepare(std::span<const column> key,
                                                           bool nulls_equal);
  [[nodiscard]] detail::pair_buffers pairs_for(std::span<const column> key, how kind) const;

  copse::context device_;
  std::shared_ptr<const detail::join_index> inner_;
};

/// `pairs_of(device, matches)`: each query's position with each of its rows, from `find_all`,
/// `range` or `overlaps`.
inline constexpr detail::pairs_of_function pairs_of{};

}  // namespace copse
