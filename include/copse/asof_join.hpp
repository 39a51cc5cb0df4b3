#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <copse/detail/columns.hpp>
#include <copse/distance.hpp>

namespace copse {

enum class direction {
  /// The latest time that is not later; of equal ones, the last row.
  backward,
  /// The earliest time that is not earlier; of equal ones, the first row.
  forward,
  /// The nearer of those two; on a tie, `backward`.
  nearest,
};

template <class T>
struct asof_options {
  copse::direction direction = copse::direction::backward;
  /// Whether an equal time matches.
  bool exact = true;
  /// The largest distance that matches. A negative one is a `usage_error`.
  std::optional<T> tolerance = std::nullopt;
};

namespace detail {

/// The rows of one side. Without columns in the key, all may match.
struct timed_rows {
  std::span<const typed_column> key;
  typed_column times;
};

buffer match_times(const context& device, const timed_rows& left, const timed_rows& right,
                   const asof_options<distance>& options);

template <class R>
concept time_range = key_range<R> && number_range<R>;

template <class T>
asof_options<distance> rule_of(const asof_options<T>& options) {
  return {options.direction, options.exact, std::optional<distance>(options.tolerance)};
}

struct asof_join_function {
  template <time_range Left, same_key<Left> Right>
  [[nodiscard]] auto operator()(const context& device, Left&& left_times, Right&& right_times,
                                const asof_options<element_t<Left>>& options = {}) const {
    return delivered<device_resident<Left>, array<row>>(
        match_times(device, {{}, batch_of(left_times).get()}, {{}, batch_of(right_times).get()},
                    rule_of(options)));
  }

  template <any_key LeftKey, time_range Left, same_key<LeftKey> RightKey, same_key<Left> Right>
  [[nodiscard]] auto operator()(const context& device, LeftKey&& left_key, Left&& left_times,
                                RightKey&& right_key, Right&& right_times,
                                const asof_options<element_t<Left>>& options = {}) const {
    return with_columns(left_key, [&](const auto& lefts, auto on_device) {
      return delivered<on_device, array<row>>(
          with_columns(right_key, [&](const auto& rights, auto) {
            return match_times(device, {lefts, batch_of(left_times).get()},
                               {rights, batch_of(right_times).get()}, rule_of(options));
          }));
    });
  }
};

}  // namespace detail

/// `asof_join(device, left_times, right_times, options = {})`: for each left row, a right row or
/// `npos`, as `pandas.merge_asof` chooses it. Nothing need be sorted, and a NaN matches nothing.
///
/// `asof_join(device, left_key, left_times, right_key, right_times, options = {})`: the same among
/// the right rows with an equal key.
inline constexpr detail::asof_join_function asof_join{};

}  // namespace copse
